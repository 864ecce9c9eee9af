const ACTS_ON_SPACE = "button:not([data-start]), input, select, summary, video";

/**
 * Runs `actions[keys[key]]` for a key that is pressed anywhere but in a field.
 * The switch turns letters and signs off, for those whose dictation would set them off.
 */
function setUpShortcuts(keys, actions, onOffSwitch) {
  onOffSwitch.checked = recall("shortcuts") !== "false";
  onOffSwitch.addEventListener("change", () => remember("shortcuts", onOffSwitch.checked));

  addEventListener("keydown", (event) => {
    const { key, target } = event;
    const action = actions[keys[key.toLowerCase()]];
    const modified = event.altKey || event.ctrlKey || event.metaKey;
    if (!action || modified || event.defaultPrevented || event.isComposing) return;
    if (key !== "Escape" && target.matches("input:not([type=checkbox])")) return;
    if (key === " " && target.matches(ACTS_ON_SPACE)) return;
    if (key.trim().length === 1 && !onOffSwitch.checked) return;
    event.preventDefault();
    action();
  });
}
