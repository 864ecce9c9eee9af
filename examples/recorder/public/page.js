// The candidate's steps: the check, the question, the answer and its retakes.
import { recordAndUpload, unsentTake, uploadUnsent } from "./upload.js";

const CHECK_MS = 4000;
const CAMERA = { audio: true, video: { width: 1280, height: 720, facingMode: "user" } };
const element = (id) => document.getElementById(id);

let camera, recorder;
/** The link for the next take. The checks use it too. */
let link;

/** Shows the parts of the page that name this step, and says what is happening. */
function show(step, status = "") {
  for (const part of document.querySelectorAll("[data-steps]")) {
    part.hidden = !part.dataset.steps.split(" ").includes(step);
  }
  element("status").textContent = status;
}

function showConnection(connected) {
  element("offline").hidden = connected;
}

async function post(url, body) {
  const response = await fetch(url, { method: "POST", body });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.detail);
  return reply;
}

async function prepare() {
  if (!camera?.getTracks().every((track) => track.readyState === "live")) {
    element("preview").srcObject = camera = await navigator.mediaDevices.getUserMedia(CAMERA);
  }
  link ??= await post("/link");
  element("question").textContent = link.question;
}

async function check() {
  await prepare();
  show("busy", "Look at the camera, and say a sentence or two…");
  const test = new MediaRecorder(camera);
  const recorded = new Promise((resolve) => (test.ondataavailable = ({ data }) => resolve(data)));
  test.start();
  setTimeout(() => test.stop(), CHECK_MS);
  const recording = await recorded;

  show("busy", "Checking…");
  // The advice comes in the browser's language. A check that fails keeps nobody from answering.
  const { usable, problems = [] } = await post(link.checkUrl, recording).catch(() => ({}));
  const item = ({ advice }) => Object.assign(document.createElement("li"), { textContent: advice });
  element("advice").replaceChildren(...problems.map(item));
  if (usable === undefined) show("checked", "We could not check, but you can go on.");
  else if (!usable) show("checked", "Please mend this, and check again.");
  else show("checked", problems.length ? "Usable. It could be better:" : "All is well.");
}

async function record() {
  await prepare();
  const { url } = link;
  link = null;
  recorder = new MediaRecorder(camera);
  recorder.addEventListener("start", () => show("recording", "Recording"));
  recorder.addEventListener("stop", () => show("sending", "Sending the last of your answer…"));
  await deliver(recordAndUpload(recorder, url, showConnection));
}

async function sendAgain() {
  show("sending", "Sending your answer…");
  await deliver(uploadUnsent(await unsentTake(), (await post("/link")).url, showConnection));
}

async function deliver(upload) {
  try {
    await upload;
    show("answered", "Your answer has arrived.");
  } catch (error) {
    element("error").textContent = error.message;
    show((await unsentTake()) ? "unsent" : "question", "Your answer has not arrived.");
  }
}

async function finish() {
  await post("/finish");
  camera?.getTracks().forEach((track) => track.stop());
  show("finished", "Thank you. You can close this page.");
}

async function ask() {
  await prepare();
  show("question");
}

const actions = { check, ask, record, stop: () => recorder.stop(), sendAgain, finish };
for (const button of document.querySelectorAll("button")) {
  button.onclick = async () => {
    element("error").textContent = "";
    button.disabled = true;
    try {
      await actions[button.value]();
    } catch (error) {
      element("error").textContent = error.message;
    }
    button.disabled = false;
  };
}

const unsent = await unsentTake();
if (unsent) {
  show("sending", "Sending what you had recorded…");
  await deliver(uploadUnsent(unsent, null, showConnection));
} else {
  show("start", "First, a few seconds to test your camera and microphone.");
}
