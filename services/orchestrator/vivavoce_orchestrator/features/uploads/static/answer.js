// The candidate's page: record an answer or choose a file, look at it, and send it.

import { Upload } from "./tus.js";

const form = document.querySelector("form");
const texts = JSON.parse(form.dataset.texts);
const [video, picker, fields, recordButton, sendButton, bar, status] = [
  "video", "[type=file]", "fieldset", "#record", "#send", "progress", "[role=status]",
].map((selector) => document.querySelector(selector));
let [recorder, upload, isSending] = [null, null, false];

function say(name) {
  status.textContent = texts[name] ?? "";
}

function offer(file) {
  upload = file && new Upload(location.pathname, file);
  URL.revokeObjectURL(video.src);
  Object.assign(video, { srcObject: null, muted: false, controls: true, hidden: !file });
  if (file) video.src = URL.createObjectURL(file);
  say(file && "ready");
}

async function record() {
  const camera = await navigator.mediaDevices.getUserMedia({ video: true, audio: true });
  const chunks = [];
  picker.value = "";
  upload = null;
  recorder = new MediaRecorder(camera);
  recorder.ondataavailable = ({ data }) => chunks.push(data);
  recorder.onstop = () => {
    for (const track of camera.getTracks()) track.stop();
    [recorder, picker.disabled, recordButton.textContent] = [null, false, texts.record_again];
    offer(new Blob(chunks, { type: chunks[0]?.type }));
  };
  recorder.start();
  Object.assign(video, { srcObject: camera, muted: true, controls: false, hidden: false });
  [picker.disabled, recordButton.textContent] = [true, texts.stop];
  say("recording");
  video.play().catch(() => {}); // Stopping at once interrupts it.
}

function showProgress(share) {
  bar.value = share;
  say("sending");
}

async function send() {
  [isSending, fields.disabled, bar.hidden] = [true, true, false];
  showProgress(0);
  try {
    await upload.send({ onProgress: showProgress, onWait: () => say("waiting") });
    [upload, form.hidden] = [null, true];
    video.pause();
    say("received");
  } catch ({ status, code }) {
    const byStatus = { 404: "gone", 409: "closed", 410: "gone", 413: "too_large" }[status];
    say(code === "link_used" ? "used" : (byStatus ?? "failed"));
  } finally {
    [isSending, fields.disabled, bar.hidden] = [false, false, true];
  }
}

// A browser offers the camera only to a page on https or on its own machine.
recordButton.hidden = !navigator.mediaDevices || !window.MediaRecorder;
recordButton.addEventListener("click", async ({ detail: clicks }) => {
  if (clicks > 1 || recordButton.ariaDisabled) return;
  if (recorder) return recorder.stop();
  recordButton.ariaDisabled = "true";
  await record().catch(() => say("no_camera"));
  recordButton.ariaDisabled = null;
});
picker.addEventListener("change", () => offer(picker.files[0]));
sendButton.addEventListener("click", () => {
  if (!upload) say(recorder ? "recording" : "nothing");
  else if (!isSending) send();
});
addEventListener("beforeunload", (event) => (upload || recorder) && event.preventDefault());
