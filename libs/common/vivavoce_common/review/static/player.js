// This much of a skipped pause is still played at each end, since a word's edges are not exact.
const PAUSE_MARGIN_SECONDS = 0.2;

/** One answer's video, which can seek in any recording and skip its pauses. */
class Player {
  /** Pairs of start and end, which are passed over while `skips` is on. */
  silences = [];
  skips = false;
  #video;
  #source;
  #listeners = [];
  #wanted = null;
  #chosen = null;
  #playing = false;
  #frame = 0;

  constructor(answer, video) {
    this.#video = video;
    answer.classList.add("playable");
    for (const type of ["loadedmetadata", "loadeddata", "durationchange"]) {
      video.addEventListener(type, () => this.#resumeSeek());
    }
    video.addEventListener("play", () => this.#started());
    // A browser pauses a video that fails, and that one should go on once it has recovered.
    video.addEventListener("pause", () => (this.#playing &&= Boolean(video.error)));
    video.addEventListener("seeking", () => this.#announce(true));
    // A tab that is out of sight draws no frames, but can still be listened to.
    video.addEventListener("timeupdate", () => this.#skipPause());
    const button = answer.querySelector("[data-action=toggleHere]");
    for (const type of ["play", "pause", "emptied", "seeked", "volumechange", "ratechange"]) {
      video.addEventListener(type, () => {
        button.textContent = say(video.paused ? "play" : "pause");
        // A click leaves the focus on one of Chromium's own controls, where no shortcut is heard.
        if (document.activeElement === video) video.focus({ preventScroll: true });
      });
    }
    const notice = answer.querySelector(".player [role=status]");
    const show = (message) => {
      if (notice.textContent !== message) notice.textContent = message;
      notice.hidden = !message;
      answer.classList.toggle("playable", !video.hidden);
    };
    this.#source = new Source(video, (url, seconds) => this.#reload(url, seconds), show);
  }

  get time() {
    return this.#wanted ?? this.#video.currentTime;
  }

  get playing() {
    return this.#playing;
  }

  set speed(rate) {
    this.#video.defaultPlaybackRate = this.#video.playbackRate = rate;
  }

  /** Replaces the listeners. Each is called with the seconds, and whether it was a seek. */
  follow(listeners) {
    this.#listeners = listeners;
    if (this.time) this.#announce();
    this.#source.report();
  }

  seek(seconds) {
    const video = this.#video;
    this.#chosen = seconds;
    // In a browser's WebM, which has no index, Firefox takes what it has read so far for the
    // duration. Going to that end makes it read on, and the seek is repeated as the duration grows.
    // It can also know the duration a moment before it can seek, and then ignores the seek.
    const canGo = seconds <= video.duration && video.seekable.length && !video.error;
    this.#wanted = canGo ? null : seconds;
    if (video.readyState) video.currentTime = seconds;
  }

  play() {
    this.#playing = true;
    // A media error gets its own notice, and a browser may refuse to start a video unasked.
    this.#video.play().catch(({ name }) => (this.#playing &&= name !== "NotAllowedError"));
  }

  pause() {
    this.#playing = false;
    this.#video.pause();
  }

  toggle() {
    if (this.#playing) this.pause();
    else this.play();
  }

  toggleSound() {
    this.#video.muted = !this.#video.muted;
  }

  toggleFullScreen() {
    if (document.fullscreenElement) document.exitFullscreen();
    else if (document.fullscreenEnabled) this.#video.requestFullscreen();
  }

  /** Loads the video again at that time, or else stopped at its start. */
  #reload(url, seconds) {
    this.#wanted = seconds === null ? null : (this.#wanted ?? (seconds || null));
    this.#playing &&= seconds !== null;
    this.#video.src = url;
    if (this.#playing) this.play();
  }

  #resumeSeek() {
    if (this.#wanted !== null) this.seek(this.#wanted);
  }

  #started() {
    this.#playing = !this.#video.paused;
    this.#announce();
  }

  #skipPause() {
    const video = this.#video;
    if (!this.skips || video.paused || video.seeking) return;
    const within = (seconds, [start, end]) => start <= seconds && seconds < end;
    const silence = this.silences.find((each) => within(video.currentTime, each));
    // Someone who went to a moment in a pause wants to see it.
    if (!silence || (this.#chosen && within(this.#chosen, silence))) return;
    const [start, end] = silence;
    const skipped = [start + PAUSE_MARGIN_SECONDS, end - 2 * PAUSE_MARGIN_SECONDS];
    if (within(video.currentTime, skipped)) video.currentTime = end - PAUSE_MARGIN_SECONDS;
  }

  // The timeupdate event comes four times a second, which would skip short words.
  #announce(jumped = false) {
    cancelAnimationFrame(this.#frame);
    this.#skipPause();
    for (const listener of this.#listeners) listener(this.#video.currentTime, jumped);
    if (!this.#video.paused) this.#frame = requestAnimationFrame(() => this.#announce());
  }
}
