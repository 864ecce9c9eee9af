// A form.filters leads to another address. The reader keeps their place in it.

const FOCUS_NOTE = "vivavoce-filter-focus";
const filterControls = () => [...document.querySelectorAll(".filters :is(input, select, button)")];

/** On a closed list, each arrow key or letter is a change, and the reader may not be done yet. */
let keyIsDown = false;
addEventListener("keydown", () => (keyIsDown = true));
addEventListener("keyup", () => (keyIsDown = false));
addEventListener("pointerdown", () => (keyIsDown = false));

addEventListener("change", ({ target }) => {
  if (target.matches(".filters select") && !keyIsDown) target.form.requestSubmit();
});

addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches(".filters select")) return;
  event.preventDefault();
  event.target.form.requestSubmit();
});

addEventListener("submit", ({ target }) => {
  if (!target.matches(".filters")) return;
  sessionStorage.setItem(FOCUS_NOTE, filterControls().indexOf(document.activeElement));
});

function restoreFilterFocus() {
  const control = filterControls()[sessionStorage.getItem(FOCUS_NOTE)];
  sessionStorage.removeItem(FOCUS_NOTE);
  control?.focus();
  if (control?.type === "search") control.selectionStart = control.value.length;
}

restoreFilterFocus();
