// A seek can land a little before its target, which must not light the word before.
const SEEK_SLACK_SECONDS = 0.005;
// The highlight bridges the gaps between words, and goes out in a pause.
const LINGER_SECONDS = 0.3;

/** The words of one answer. */
class Transcript {
  /** Makes a word the transcript's tab stop. */
  choose;
  #box;
  #words;
  #starts;
  #latest;
  #spoken = null;

  constructor(box) {
    this.#box = box;
    this.#words = [...box.querySelectorAll("[data-start]")];
    this.#starts = this.#words.map((word) => Number(word.dataset.start));
    this.#latest = this.#words[0];
    this.choose = shareTabStop(box, this.#words, (word, direction) => {
      const line = word.closest(".line");
      const next = direction < 0 ? line.previousElementSibling : line.nextElementSibling;
      return next?.querySelector("[data-start]");
    });
  }

  /** Chooses the last word that began by this time, and gives it. */
  chooseAt(seconds) {
    const word = this.#wordAt(seconds) ?? this.#words[0];
    this.choose(word);
    return word;
  }

  /** Highlights the word being spoken and keeps it in view. */
  highlight(seconds, jumped) {
    const word = this.#wordAt(seconds);
    const reached = word ?? this.#words[0];
    // Someone who has scrolled off to read ahead is not pulled back.
    const follows = jumped || (reached !== this.#latest && this.#inView(this.#latest));
    if (follows && !reached.hidden && !this.#inView(reached)) {
      // Unlike scrollIntoView, this leaves the page itself where it is.
      this.#box.scrollTop = reached.offsetTop - this.#box.clientHeight / 3;
    }
    this.#latest = reached;

    const heard = word && seconds < Number(word.dataset.end) + LINGER_SECONDS ? word : null;
    if (heard === this.#spoken) return;
    this.#spoken?.removeAttribute("aria-current");
    heard?.setAttribute("aria-current", "true");
    this.#spoken = heard;
  }

  #wordAt(seconds) {
    return this.#words[this.#starts.findLastIndex((s) => s <= seconds + SEEK_SLACK_SECONDS)];
  }

  #inView(word) {
    const top = word.offsetTop - this.#box.scrollTop;
    return top >= 0 && top + word.offsetHeight <= this.#box.clientHeight;
  }
}
