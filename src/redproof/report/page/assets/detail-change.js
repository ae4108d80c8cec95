// A change in full: its diff with the status of each line, its tests, and its callers.
import { h } from "./dom.js";
import { variant } from "./gaps.js";
import { splitId } from "./ids.js";
import { block, linkTo, namedLink, status } from "./parts.js";
import { LINES, count } from "./words.js";

const MEANINGS = {
  held: "every wrong version that was tried turned a test red",
  weak: "the tests pass with a wrong version",
  not_run: "no test runs it",
  untried: "no wrong version gave an answer",
};
const SIGNS = { added: "+", removed: "−", same: " " };
const TESTS_SHOWN_AT_FIRST = 20;

export function changeDetail({ change, diff, links, gaps }) {
  return [
    change.pinned_by && h("p", "Undoing it alone turns ", linkTo("test", change.pinned_by, splitId(change.pinned_by).name), " red."),
    change.reason && h("p", change.reason),
    block("Diff", diffTable(diff, gaps.filter((gap) => gap.kind !== "not_run")), diff.note && h("p.muted", diff.note), legend(diff, change)),
    block("Tests", testList(change, links)),
    // Not every language's callers are searched for, so an empty list says nothing.
    block("Callers", change.callers.length > 0 && h("ul.plain", change.callers.map((id) => h("li.mono", id)))),
  ];
}

/** The diff, with each wrong version below the last line that it concerns. */
function diffTable({ lines, statuses }, gaps) {
  if (!lines.length) return gaps.map(variant);
  const gapsBelow = Map.groupBy(gaps, (gap) => Math.max(0, lines.findLastIndex(([, , now]) => now && now <= gap.end_line)));
  const survivor = (gap) => h("tr.survivor", h("td", { colspan: 4 }, variant(gap)));
  const rows = lines.map((line, index) => [diffLine(line, statuses[index]), gapsBelow.get(index)?.map(survivor)]);
  return h("div.scroller.diff", { tabindex: 0 }, h("table", h("tbody", rows)));
}

function diffLine([edit, old, now, , tokens], lineStatus) {
  if (edit === "gap") return h("tr.gap", h("td", { colspan: 4 }, "⋯"));
  return h(`tr.${edit}`, { "data-status": lineStatus },
    h("td.line", old), h("td.line", now),
    h("td.state", lineStatus && status(LINES[lineStatus])),
    h("td.code", h("span.edit", SIGNS[edit]), tokens.map(([kind, text]) => (kind ? h(`span.t-${kind}`, text) : text))));
}

function legend({ statuses }, { statements }) {
  const reasons = new Set(statements.filter((statement) => statement.status === "untried").map((statement) => statement.reason));
  const meanings = { ...MEANINGS, untried: [...reasons].filter(Boolean).join("; ") || MEANINGS.untried };
  const shown = Object.keys(LINES).filter((lineStatus) => statuses.includes(lineStatus));
  return shown.length > 0 && h("p.legend", shown.map((lineStatus) => h("span", status(LINES[lineStatus]), meanings[lineStatus])));
}

function testList(change, links) {
  if (!links.length) return h("p.muted", change.status === "unreached" ? "None runs it." : "None is known to run it.");
  const items = links.map(linkItem);
  const rest = items.splice(TESTS_SHOWN_AT_FIRST);
  return [h("ul.plain", items), rest.length > 0 && h("details", h("summary.more", count(rest.length, "more test")), h("ul.plain", rest))];
}

function linkItem({ test, method, distance }) {
  const how = method === "observed" ? h("span.tag.observed", "observed") : h("span.tag", `static: ${method}, ${count(distance, "step")}`);
  return h("li.row", namedLink("test", test), how);
}
