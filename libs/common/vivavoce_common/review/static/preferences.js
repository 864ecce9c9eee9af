// A reader's choices carry over to the next candidate. A browser may deny storage to a frame.

function recall(name) {
  try {
    return localStorage.getItem(`vivavoce.${name}`);
  } catch {
    return null;
  }
}

function remember(name, value) {
  try {
    localStorage.setItem(`vivavoce.${name}`, value);
  } catch {
    // The choice then lasts as long as the page.
  }
}
