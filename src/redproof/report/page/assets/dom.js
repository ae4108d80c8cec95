// Making elements. Strings always become text nodes, so nothing a project wrote is ever read as markup.
import { bookmark, refocus } from "./focus.js";

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

// Control characters show as boxes or not at all, and those that turn the writing's direction can disguise code.
const INVISIBLE = /(?![\t\n\r])[\p{Control}\u202a-\u202e\u2066-\u2069]/gu;
const escaped = (character) => (character <= "\xff" ? "\\x" : "\\u") + character.charCodeAt().toString(16).padStart(2, "0");

/** h("button.primary", { onclick }, "Run") */
export function h(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.className = classes.filter(Boolean).join(" ");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  for (const child of present(children)) element.append(typeof child === "string" ? child.replace(INVISIBLE, escaped) : child);
  return element;
}

/** Replaces a region's content. The focus stays on its control or, if that is gone, goes to the region. */
export function fill(region, ...children) {
  const mark = region.contains(document.activeElement) && bookmark();
  region.replaceChildren(...present(children));
  if (mark && !refocus(mark)) region.focus({ preventScroll: true });
}

export function announce(text) {
  document.getElementById("announcer").textContent = text;
}
