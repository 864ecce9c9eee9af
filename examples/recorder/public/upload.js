// Uploads a recording while it is made. The browser keeps each piece until the answer has arrived,
// so a page that was reloaded or closed can send the rest.

const TAKE = "take";
const PIECE_MS = 500;
/** About a second of video, so that little is left to send after the last word. */
const CHUNK_BYTES = 256 * 1024;
/** An hour of tries, a second apart. The count starts again after any progress. */
const RETRY_DELAYS = Array(3600).fill(1000);
/** A request on a connection that died without a word would otherwise never end. */
const TIMEOUT_MS = 60_000;

/** Starts the MediaRecorder, and resolves once it has been stopped and the answer has arrived. */
export async function recordAndUpload(recorder, endpoint, onConnection) {
  await caches.delete(TAKE);
  const kept = await caches.open(TAKE);
  localStorage.setItem(TAKE, JSON.stringify({ endpoint }));
  let stream;
  const pieces = new ReadableStream({ start: (controller) => (stream = controller) });
  let saving = Promise.resolve();
  let count = 0;
  recorder.ondataavailable = ({ data }) => {
    // Kept before it is sent, so the server is never ahead. A full disk stops only the keeping.
    saving = saving
      .then(() => localStorage.getItem(TAKE) && kept.put(`/${count++}`, new Response(data)))
      .catch(() => localStorage.removeItem(TAKE))
      .then(() => stream.enqueue(data));
  };
  const recorded = new Promise((resolve) => (recorder.onstop = resolve))
    .then(() => saving)
    .then(() => stream.close());
  recorder.start(PIECE_MS);
  // If the upload is refused, the candidate still finishes, and the take can be sent again.
  await upload(pieces.getReader(), { endpoint }, onConnection).finally(() => recorded);
}

/** What an earlier visit recorded and did not deliver, if anything. */
export async function unsentTake() {
  if (!localStorage.getItem(TAKE)) return null;
  const pieces = await (await caches.open(TAKE)).matchAll();
  const take = new Blob(await Promise.all(pieces.map((piece) => piece.blob())));
  return take.size ? take : null;
}

/** Goes on with the take's upload, or else sends it whole to this new link. */
export function uploadUnsent(take, newEndpoint, onConnection) {
  const address = newEndpoint ? { endpoint: newEndpoint } : JSON.parse(localStorage.getItem(TAKE));
  return upload(take, address, onConnection);
}

async function upload(source, address, onConnection) {
  await new Promise((resolve, reject) => {
    const sending = new tus.Upload(source, {
      ...address,
      uploadLengthDeferred: true,
      chunkSize: CHUNK_BYTES,
      retryDelays: RETRY_DELAYS,
      storeFingerprintForResuming: false,
      onUploadUrlAvailable() {
        // Given an endpoint, tus starts from the first byte after a proxy's 502. A stream cannot.
        sending.options.endpoint = null;
        const address = JSON.stringify({ uploadUrl: sending.url });
        if (localStorage.getItem(TAKE)) localStorage.setItem(TAKE, address);
      },
      onBeforeRequest(request) {
        const xhr = request.getUnderlyingObject();
        xhr.timeout = TIMEOUT_MS;
        xhr.ontimeout = (event) => xhr.onerror(event);
      },
      onAfterResponse: (_, response) => onConnection(response.getStatus() < 500),
      // By default tus gives up while the browser is offline.
      onShouldRetry(error) {
        if (!error.originalResponse) onConnection(false);
        const status = error.originalResponse?.getStatus() ?? 500;
        const passing = [408, 423, 429].includes(status) || problem(error).code === "wrong_offset";
        return status >= 500 || passing;
      },
      onSuccess: resolve,
      onError: (error) => reject(new Error(problem(error).detail ?? "The upload was refused.")),
    });
    sending.start();
  });
  localStorage.removeItem(TAKE);
  await caches.delete(TAKE);
}

function problem({ originalResponse: response }) {
  const isProblem = response?.getHeader("Content-Type") === "application/problem+json";
  return isProblem ? JSON.parse(response.getBody() || "{}") : {};
}
