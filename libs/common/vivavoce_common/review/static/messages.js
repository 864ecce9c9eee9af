const MESSAGES = JSON.parse(document.querySelector("main").dataset.messages);
const TOAST_MS = 5000;

/** The message of this name in the page's language, with its blanks filled. */
function say(name, values = {}) {
  return MESSAGES[name].replace(/{(\w+)}/g, (_, blank) => values[blank]);
}

/** An offset as a player shows it: `1:05`, or `1:02:05`. */
function clock(seconds) {
  return new Date(seconds * 1000).toISOString().slice(11, 19).replace(/^(00:)?0/, "");
}

let toastTimer = 0;

/** Shows a line at the foot of the window for a while, or for as long as it has the focus. */
function toast(...content) {
  const place = document.querySelector(".toast");
  const clear = () => {
    if (place.contains(document.activeElement)) toastTimer = setTimeout(clear, TOAST_MS);
    else place.replaceChildren();
  };
  place.replaceChildren(...content);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(clear, TOAST_MS);
}
