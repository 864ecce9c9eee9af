/** The playback speed and the skipping of pauses, which hold for every answer of the page. */
class Pace {
  #players;
  #menus = [...document.querySelectorAll(".speed")];
  #skips = false;

  constructor(players) {
    this.#players = players;
    for (const menu of this.#menus) {
      menu.addEventListener("change", () => this.#setSpeed(menu.value));
    }
    this.#setSpeed(recall("speed") ?? "1");
    this.#setSkips(recall("skips") === "true");
  }

  /** Goes one step slower (-1) or faster (1). */
  stepSpeed(direction) {
    const [menu] = this.#menus;
    if (!menu) return;
    const option = menu.options[menu.selectedIndex + direction] ?? menu.selectedOptions[0];
    this.#setSpeed(option.value);
    toast(say("speed", { speed: option.text }));
  }

  toggleSkipping() {
    this.#setSkips(!this.#skips);
    toast(say(this.#skips ? "skipping" : "not_skipping"));
  }

  #setSpeed(speed) {
    for (const menu of this.#menus) menu.value = speed;
    for (const player of this.#players) player.speed = Number(speed);
    remember("speed", speed);
  }

  #setSkips(skips) {
    this.#skips = skips;
    for (const player of this.#players) player.skips = skips;
    for (const button of document.querySelectorAll("[data-action=skip]")) {
      button.setAttribute("aria-pressed", skips);
    }
    remember("skips", skips);
  }
}
