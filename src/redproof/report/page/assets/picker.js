// The choice of what to prove. Its elements are made once: a new drawing must not close the list, or the form being filled in.
import { fill, h } from "./dom.js";
import { chooseTarget, chosen, targetQuery } from "./state.js";

const GROUPS = { live: "Now", run: "Runs", session: "Sessions", range: "Commits" };
const OTHER_RANGE = "other";

const field = (name, placeholder) => h("input", { name, placeholder, spellcheck: "false", autocomplete: "off" });
const [base, head] = [field("base", "main, or main..topic"), field("head", "empty: the working tree")];
const problem = h("p.problem", { role: "alert", hidden: true });
const form = h("form.card.range", { hidden: true, onsubmit: showRange, onkeydown: closeOnEscape },
  h("label", "Base", base), h("label", "Head", head), problem,
  h("div.row", h("button.primary", "Show"), h("button", { type: "button", onclick: closeForm }, "Close")));
const select = h("select", { "aria-label": "What to prove", onchange: pick });
export const picker = h("div.picker", h("label", h("span.muted", "Prove"), select), form);
let drawn = null; // what the list was last drawn from

export function drawPicker(targets) {
  const query = targetQuery();
  if (drawn?.targets === targets && drawn.query === query) return;
  drawn = { targets, query };
  const option = (value, label) => h("option", { value }, label);
  const groups = Object.entries(GROUPS).map(([kind, label]) => {
    const ofKind = targets.filter((target) => target.kind === kind);
    return ofKind.length > 0 && h("optgroup", { label }, ofKind.map((target) => option(target.query, target.label)));
  });
  const isListed = targets.some((target) => target.query === query);
  const typed = chosen("base") ? `${chosen("base")} → ${chosen("head") ?? "working tree"}` : query;
  fill(select, !isListed && option(query, typed), groups, option(OTHER_RANGE, "Another commit range…"));
  select.value = form.hidden ? query : OTHER_RANGE;
}

function pick() {
  form.hidden = select.value !== OTHER_RANGE;
  if (form.hidden) return chooseTarget(select.value);
  [base.value, head.value, problem.hidden] = [chosen("base"), chosen("head"), true];
  base.focus();
  base.select();
}

function closeForm() {
  form.hidden = true;
  select.value = targetQuery();
  select.focus();
}

function closeOnEscape(event) {
  if (event.key !== "Escape") return;
  event.stopPropagation(); // the details stay open
  closeForm();
}

function showRange(event) {
  event.preventDefault();
  const { refs, mistake } = rangeFrom(base.value.trim(), head.value.trim());
  problem.hidden = !mistake;
  if (mistake) {
    fill(problem, mistake);
    base.focus();
  } else {
    closeForm();
    chooseTarget(new URLSearchParams(refs).toString());
  }
}

/** The `refs` that the two fields name, or their `mistake`. As in git, an end of `A..B` that is left out is HEAD. */
function rangeFrom(baseText, headText) {
  const ends = baseText.split(/\.{2,3}/).map((end) => end.trim() || "HEAD");
  if (!baseText) return { mistake: "Name a base: a branch, a tag or a commit." };
  if (ends.length > 2 || headText.includes("..")) return { mistake: "Write a range once, in the first field, such as main..topic." };
  if (ends.length === 2) return { refs: { base: ends[0], head: ends[1] } };
  return { refs: headText ? { base: baseText, head: headText } : { base: baseText } };
}
