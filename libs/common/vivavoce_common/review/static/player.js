// The wait between looks for a playable copy grows from the first of these to the second.
const FIRST_POLL_MS = 500;
const LONGEST_POLL_MS = 15000;

/** One answer's video: seeks in any recording, and says so when the browser cannot play it. */
class Player {
  #answer;
  #video;
  #listeners = [];
  #wanted = null;
  #frame = 0;

  constructor(answer, video) {
    this.#answer = answer;
    this.#video = video;
    answer.classList.add("playable");
    video.addEventListener("error", () => this.#showState());
    video.addEventListener("loadedmetadata", () => this.#loaded());
    video.addEventListener("durationchange", () => this.#resumeSeek());
    video.addEventListener("play", () => this.#started());
    video.addEventListener("seeking", () => this.#announce(true));
    // A local file can load or fail before this script runs.
    if (video.error) this.#showState();
    else if (video.readyState) this.#loaded();
    if (video.dataset.preparing) this.#awaitCopy(FIRST_POLL_MS);
  }

  /** Calls the listener whenever the time changes, with the seconds and whether it was a seek. */
  onTime(listener) {
    this.#listeners.push(listener);
  }

  seek(seconds) {
    const video = this.#video;
    // In a browser's WebM, which has no index, Firefox takes what it has read so far for the
    // duration. Going to that end makes it read on, and the seek is repeated as the duration grows.
    this.#wanted = seconds <= video.duration ? null : seconds;
    if (video.readyState) video.currentTime = seconds;
  }

  playFrom(seconds) {
    this.seek(seconds);
    // A refusal needs no handling: the player is in place, and a media error shows its own note.
    this.#video.play().catch(() => {});
  }

  #loaded() {
    this.#showState();
    this.#resumeSeek();
  }

  async #awaitCopy(pause) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    const video = this.#video;
    const state = await readState(video.dataset.preparing);
    if (state.preparing) return this.#awaitCopy(Math.min(pause * 1.5, LONGEST_POLL_MS));
    delete video.dataset.preparing;
    if (state.posterUrl) video.poster = state.posterUrl;
    if (state.url) this.#switchTo(state.url);
    this.#showState();
  }

  #switchTo(url) {
    const video = this.#video;
    const playing = !video.paused && !video.error;
    this.#wanted ??= video.currentTime || null;
    video.src = url;
    if (playing) video.play().catch(() => {});
  }

  #resumeSeek() {
    if (this.#wanted !== null) this.seek(this.#wanted);
  }

  #started() {
    for (const other of document.querySelectorAll("video")) {
      if (other !== this.#video) other.pause();
    }
    this.#announce();
  }

  // The timeupdate event comes four times a second, which would skip short words.
  #announce(jumped = false) {
    cancelAnimationFrame(this.#frame);
    for (const listener of this.#listeners) listener(this.#video.currentTime, jumped);
    if (!this.#video.paused) this.#frame = requestAnimationFrame(() => this.#announce());
  }

  /** Says what the browser cannot play, or that a copy which it can is on its way. */
  #showState() {
    const video = this.#video;
    const failed = Boolean(video.error);
    const soundOnly = !failed && video.readyState > 0 && !video.videoWidth;
    const lacksPicture = soundOnly && "hasPicture" in video.dataset;
    const preparing = "preparing" in video.dataset;
    video.hidden = failed;
    video.classList.toggle("sound-only", soundOnly);
    this.#answer.classList.toggle("playable", !failed);
    this.#answer.querySelector(".preparing").hidden = !(preparing && (failed || lacksPicture));
    this.#answer.querySelector(".unplayable").hidden = preparing || !failed;
    this.#answer.querySelector(".no-picture").hidden = preparing || !lacksPicture;
  }
}

/** The state of a video's copy. An outage reads as still preparing, and a dead link as no copy. */
async function readState(url) {
  try {
    const reply = await fetch(url);
    if (reply.ok) return await reply.json();
    return { preparing: reply.status >= 500 };
  } catch {
    return { preparing: true };
  }
}
