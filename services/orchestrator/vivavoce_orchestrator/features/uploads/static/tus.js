// A tus 1.0 client for our own pages. It outlasts any loss of the connection.

const CHUNK_BYTES = 8 * 2 ** 20;
/** A connection on which nothing moves for this long is dead, though the browser cannot tell. */
const STALL_MS = 60_000;
const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 5000;
const TUS = { "Tus-Resumable": "1.0.0" };
const TRY_LATER = new Set([408, 423, 502, 503, 504]);

/** A request that failed. `status` is 0 where no reply came, and `code` is the server's. */
class Failure extends Error {
  constructor(status, { code, detail } = {}) {
    super(detail ?? (status === 413 ? "The file is too large." : "The server refused it."));
    Object.assign(this, { status, code });
  }

  get mayPass() {
    return this.status === 0 || TRY_LATER.has(this.status) || this.code === "wrong_offset";
  }
}

/** Resolves to the XMLHttpRequest, which unlike fetch tells how far a body has come. */
export function request(method, url, { headers, body, signal, onProgress } = {}) {
  signal?.throwIfAborted();
  const call = new XMLHttpRequest();
  const abort = () => call.abort();
  let stall = setTimeout(abort, STALL_MS);
  signal?.addEventListener("abort", abort);
  call.open(method, url);
  call.responseType = "json";
  for (const [name, value] of Object.entries(headers ?? {})) call.setRequestHeader(name, value);
  call.upload.onprogress = ({ loaded }) => {
    clearTimeout(stall);
    stall = setTimeout(abort, STALL_MS);
    onProgress?.(loaded);
  };
  return new Promise((resolve, reject) => {
    call.onloadend = () => {
      clearTimeout(stall);
      signal?.removeEventListener("abort", abort);
      if (call.status >= 200 && call.status < 300) resolve(call);
      else reject(new Failure(call.status, call.response ?? {}));
    };
    call.send(body);
  });
}

/** Repeats an attempt until it succeeds, is refused for good, or the signal stops it. */
export async function persist(attempt, { signal, onWait }) {
  for (let wait = FIRST_WAIT_MS; ; wait = Math.min(2 * wait, LONGEST_WAIT_MS)) {
    signal?.throwIfAborted();
    try {
      return await attempt();
    } catch (failure) {
      signal?.throwIfAborted();
      if (!failure.mayPass) throw failure;
    }
    onWait();
    await new Promise((resume) => {
      setTimeout(resume, wait);
      addEventListener("online", resume, { once: true });
    });
  }
}

/** One file's way through one link. `send` goes on from where an earlier call stopped. */
export class Upload {
  #link;
  #file;
  #address = null;

  constructor(link, file) {
    [this.#link, this.#file] = [link, file];
  }

  /** Resolves to the recording's id, where the link is for no interview. */
  send({ signal, onProgress, onWait }) {
    return persist(() => this.#attempt(signal, onProgress), { signal, onWait });
  }

  async #attempt(signal, onProgress) {
    const { size } = this.#file;
    await this.#checkReadable();
    let reply = (await this.#resume(signal)) ?? (await this.#create(signal));
    for (let offset; (offset = Number(reply.getResponseHeader("Upload-Offset"))) < size; ) {
      reply = await request("PATCH", this.#address, {
        headers: { ...TUS, "Upload-Offset": offset, "Content-Type": "application/offset+octet-stream" },
        body: this.#file.slice(offset, offset + CHUNK_BYTES),
        signal,
        onProgress: (sent) => onProgress((offset + sent) / size),
      });
    }
    return reply.getResponseHeader("Upload-Media-Id");
  }

  /** A file that was moved or changed fails as a lost connection does, and would be tried for ever. */
  async #checkReadable() {
    try {
      await this.#file.slice(0, 1).arrayBuffer();
    } catch {
      const detail = `${this.#file.name} was moved or changed. Choose it again.`;
      throw new Failure(null, { code: "unreadable", detail });
    }
  }

  async #resume(signal) {
    try {
      return this.#address && (await request("HEAD", this.#address, { headers: TUS, signal }));
    } catch (failure) {
      if (failure.status === 404 || failure.status === 410) return null;
      throw failure;
    }
  }

  async #create(signal) {
    const headers = { ...TUS, "Upload-Length": this.#file.size };
    const reply = await request("POST", this.#link, { headers, signal });
    // The reply names the public address, which need not be the one that this page came from.
    this.#address = `${this.#link}/files/${reply.getResponseHeader("Location").split("/").pop()}`;
    return reply;
  }
}
