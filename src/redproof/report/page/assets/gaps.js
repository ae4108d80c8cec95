// The gaps: wrong versions of the change that pass the tests, and changed lines that no test runs.
import { h } from "./dom.js";
import { splitId } from "./ids.js";
import { link, linkTo, prose, status } from "./parts.js";
import { LINES, count, number } from "./words.js";

const SHOWN_AT_FIRST = 7;
let isUnfolded = false;

const linesOf = (gap) => (gap.end_line > gap.line ? `${gap.line}–${gap.end_line}` : gap.line);

/** As in "2 of 3 lines held". Nothing for a row that is no change, or while none of its lines has an answer. */
export function linesHeld({ statements = [] }) {
  const held = statements.filter((statement) => statement.status === "held").length;
  const hasAnswers = statements.some((statement) => statement.status !== "untried");
  return hasAnswers && h("span.lines-held", `${number(held)} of ${count(statements.length, "line")} held`);
}

/** The wrong version that the tests accept, and what to test. */
export function variant(gap) {
  const versions = [["removed", "−", gap.before], ["added", "+", gap.after]];
  const lines = versions.flatMap(([edit, sign, text]) =>
    (text ?? "").split("\n").filter((line) => line.trim()).map((line) => ({ edit, sign, line })));
  const indent = Math.min(...lines.map(({ line }) => line.search(/\S/)));
  return h("div.variant",
    h("p", prose(gap.message), gap.hint && h("span.muted", " →\u00a0", prose(gap.hint))),
    lines.length > 0 && h("div.versions", lines.map(({ edit, sign, line }) => h(`pre.${edit}`, `${sign} ${line.slice(indent)}`))));
}

export function gapList({ gaps, totals, statuses, page }) {
  if (!totals.gaps) return null;
  const unrun = statuses.gaps.not_run ?? 0;
  const weak = totals.gaps - unrun;
  const summary = [
    weak && `${count(weak, "wrong version")} that the tests accept`,
    unrun && `${count(unrun, "line")} that no test runs`,
    gaps.length < totals.gaps && `${number(gaps.length)} on page ${page.number}`,
  ];
  const unrunByChange = Map.groupBy(gaps.filter((gap) => gap.kind === "not_run"), (gap) => gap.change);
  const items = [...gaps.filter((gap) => gap.kind !== "not_run").map(weakItem), ...[...unrunByChange.values()].map(unrunItem)];
  const rest = items.length > SHOWN_AT_FIRST + 1 ? items.splice(SHOWN_AT_FIRST) : [];
  return h("section.gaps",
    h("h2", "Gaps", h("span.muted", summary.filter(Boolean).join(" · "))),
    !items.length && h("p.muted", link({ page: null }, {}, "They begin on the first page.")),
    items.length > 0 && h("div.card", h("ul", items), rest.length > 0 &&
      h("details.rest", { open: isUnfolded, ontoggle: ({ target }) => (isUnfolded = target.open) },
        h("summary", { "data-key": "more gaps" }, `${number(rest.length)} more`), h("ul", rest))));
}

function item(lineStatus, gap, place, content) {
  return h("li.gap-item", status(LINES[lineStatus]),
    h("div.where", linkTo("change", gap.change, splitId(gap.change).name), h("div.path", place)), content);
}

const weakItem = (gap) => item("weak", gap, `${gap.path}:${linesOf(gap)}`, variant(gap));

/** One item for all of a definition's lines that no test runs. */
function unrunItem(gaps) {
  const [first] = gaps;
  if (gaps.length === 1) return item("not_run", first, `${first.path}:${linesOf(first)}`, variant(first));
  const lines = gaps.toSorted((a, b) => a.line - b.line).map(linesOf).join(", ");
  return item("not_run", first, first.path, h("p", `No test runs lines ${lines}.`));
}
