// What is shown. The choice lives in the URL, so that it can be bookmarked, shared and gone back to.

const TARGET_KEYS = ["live", "run", "session", "base", "head"];
const listeners = [];
// A file's address cannot take a new query, so there the choice is kept after the "#".
const place = document.getElementById("embedded") ? "hash" : "search";

export const state = { choices: null, proof: null, error: null, loading: false };

// Up to this width, the details go inside the page and not beside it.
const narrow = matchMedia("(max-width: 1000px)");
export const isNarrow = () => narrow.matches;

const parameters = () => new URLSearchParams(location[place].slice(1));
export const chosen = (key) => parameters().get(key);

export function targetQuery() {
  return new URLSearchParams([...parameters()].filter(([key]) => TARGET_KEYS.includes(key))).toString();
}

export function selection() {
  const [, kind, id] = /^(\w+):(.*)$/s.exec(chosen("select") ?? "") ?? [];
  return kind ? { kind, id } : null;
}

export const keyOf = (kind, id) => `${kind}:${id}`;

/** The address with these parameters changed; null removes one. */
export function addressWith(changes, from = parameters()) {
  for (const [key, value] of Object.entries(changes)) {
    if (value == null) from.delete(key);
    else from.set(key, value);
  }
  return `${place === "hash" ? "#" : "?"}${from}`;
}

function visit(address, replace) {
  history[replace ? "replaceState" : "pushState"](null, "", address);
  for (const listener of listeners) listener();
}

export const choose = (changes, replace = false) => visit(addressWith(changes), replace);
export const chooseTarget = (query) => visit(addressWith({}, new URLSearchParams(query)), false);

export function onChoice(listener) {
  listeners.push(listener);
  addEventListener("popstate", listener);
  narrow.addEventListener("change", listener);
}
