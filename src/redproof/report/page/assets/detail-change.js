// A change in full: its diff, its tests, and its callers.
import { h } from "./dom.js";
import { splitId } from "./ids.js";
import { block, linkTo, namedLink, sign } from "./parts.js";
import { count } from "./words.js";

const MARKS = {
  pinned: ["good", "pinned: a test fails when this change is undone"],
  run: ["idle", "run by a test"],
  unrun: ["warn", "no test ran it"],
};
const SIGNS = { added: "+", removed: "−", same: " " };

export function changeDetail({ change, diff }) {
  const marks = new Set(diff.lines.map(([, , , mark]) => mark));
  const unlisted = change.status === "reached" ? change.tests_not_run - change.links.length : change.tests_run - change.links.length;
  return [
    change.pinned_by && h("p", "Undoing it alone turns ", linkTo("test", change.pinned_by, splitId(change.pinned_by).name), " red."),
    change.reason && h("p", change.reason),
    block("Diff",
      diff.lines.length > 0 && h("div.scroller.diff", { tabindex: 0 }, h("table", h("tbody", diff.lines.map(diffLine)))),
      diff.note && h("p.muted", diff.note),
      h("p.legend", Object.entries(MARKS).map(([mark, [tone, text]]) => marks.has(mark) && h("span", sign(tone), text)))),
    block("Tests", change.links.length ? h("ul.plain", change.links.map(linkItem)) : h("p.muted", change.status === "unreached" ? "None runs it." : "None is known to run it."),
      unlisted > 0 && h("p.muted", `And ${count(unlisted, "other")}.`)),
    block("Callers", change.callers.length ? h("ul.plain", change.callers.map((id) => h("li.mono", id))) : h("p.muted", "None found in the source.")),
  ];
}

function linkItem({ test, method, distance }) {
  const how = method === "observed" ? h("span.tag.observed", "observed") : h("span.tag", `static: ${method}, ${count(distance, "step")}`);
  return h("li.row", namedLink("test", test), how);
}

function diffLine([edit, old, now, mark, tokens]) {
  if (edit === "gap") return h("tr.gap", h("td", { colspan: 4 }, "⋯"));
  return h(`tr.${edit}`, { "data-mark": mark },
    h("td.line", old), h("td.line", now),
    h("td.state", mark && [sign(MARKS[mark][0]), h("span.unseen", mark)]),
    h("td.code", h("span.edit", SIGNS[edit]), tokens.map(([kind, text]) => (kind ? h(`span.t-${kind}`, text) : text))));
}
