// Small pieces that every view uses.
import { h } from "./dom.js";
import { piecesOf, splitId } from "./ids.js";
import { addressWith, choose, keyOf } from "./state.js";
import { GATES, capitalised, when } from "./words.js";

const SIGNS = { good: "✓", bad: "✕", warn: "!", idle: "=", open: "?" };

export const sign = (tone) => h(`span.sign.${tone}`, { "aria-hidden": "true" }, SIGNS[tone]);
export const status = ([tone, label]) => h(`span.status.${tone}`, sign(tone), label);

export function evidence(kind) {
  const title = kind === "observed" ? "redproof saw it run" : "Someone said so; redproof did not see it";
  return kind && h(`span.tag.${kind}`, { title }, kind);
}

/** Text, with what stands in backticks shown as code. */
export function prose(text) {
  // As in Markdown, a run of backticks is closed by one of the same length. One that is not closed stays as it is.
  const pieces = text.split(/(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)/s); // text, backticks, code, text…
  return pieces.filter((_, index) => index % 3 !== 1).map((piece, index) => (index % 2 ? h("code", piece.replace(/^ (.+) $/s, "$1")) : piece));
}

export function link(changes, attributes, ...children) {
  const onclick = (event) => {
    if (event.metaKey || event.ctrlKey) return;
    event.preventDefault();
    choose(changes);
  };
  return h("a", { href: addressWith(changes), onclick, ...attributes }, children);
}

/** A long name breaks between its words, not within one. */
export const breakable = (name) => piecesOf(name).map((piece, index) => [index > 0 && h("wbr"), piece]);

export function linkTo(kind, id, label = id) {
  return link({ select: keyOf(kind, id) }, { class: "mono", title: id, "data-key": `link:${kind}:${id}` }, breakable(label));
}

export function namedLink(kind, id) {
  const { path, name } = splitId(id);
  return h("span.named", linkTo(kind, id, name), path && h("span.path", path));
}

export function gateChip(gate) {
  const [tone, word] = GATES[gate.status];
  return h(`span.chip.${tone}`, sign(tone), `gate ${gate.name} ${word}`, gate.outdated && " (on older code)");
}

export function approvalChip(approval) {
  const tone = approval.stale ? "warn" : "good";
  const label = `${approval.kind === "spec" ? "spec " : ""}approved by ${approval.by}`;
  return h(`span.chip.${tone}`, { title: when(approval.at) }, sign(tone), label, approval.stale && " (stale)");
}

export function failure(error, retry) {
  const message = prose(capitalised(error.message));
  return h("div.card.empty", { role: "alert" },
    h("h2", sign(error.code === "cancelled" ? "idle" : "bad"), h("span", message)),
    h("p", prose(error.hint ?? "")),
    retry && h("button", { onclick: retry }, "Try again"));
}

export const waiting = (text) => h("div.card.empty", { role: "status" }, h("h2", h("span.spinner"), text));

export function table(headings, rows) {
  return h("div.scroller", { tabindex: 0 }, h("table",
    h("thead", h("tr", headings.map((heading) => h("th", { scope: "col" }, heading)))),
    h("tbody", rows.map((cells) => h("tr", cells.map((cell) => h("td", cell)))))));
}

export function block(title, ...children) {
  return children.flat(Infinity).some(Boolean) && h("section.block", h("h3", title), children);
}
