// Keeping the keyboard's place while the page is drawn anew. A control is known again by its data-key.

const allByKey = (key) => [...document.querySelectorAll(`[data-key="${CSS.escape(key)}"]`)];
export const byKey = (key) => allByKey(key)[0];

/** A note of the control that has the focus. */
export function bookmark() {
  const element = document.activeElement;
  const key = element.dataset.key;
  return { element, key, index: key && allByKey(key).indexOf(element) };
}

/** The bookmarked control, or the one that took its place. Undefined if it is gone or hidden. */
export function controlAt({ element, key, index }) {
  const namesakes = key ? allByKey(key) : [];
  const control = element.isConnected ? element : namesakes[index] ?? namesakes[0];
  return control !== document.body && control?.checkVisibility() ? control : undefined;
}

export function refocus(mark) {
  const control = controlAt(mark);
  control?.focus({ preventScroll: true });
  return control;
}
