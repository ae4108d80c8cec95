// Loads what the URL asks for, and draws it.
import { onJobEnd, watch } from "./activity.js";
import { call, getProof } from "./api.js";
import { benchView } from "./bench.js";
import { closeDetail, drawDetail, followTab, placeDetail } from "./detail.js";
import { fill, h } from "./dom.js";
import { embedded } from "./embedded.js";
import { flowSection } from "./flow.js";
import { bookmark, refocus } from "./focus.js";
import { gapList } from "./gaps.js";
import { testsByCriterion } from "./groups.js";
import { currentView, drawHeader, restoreTheme } from "./header.js";
import { issueView } from "./issue.js";
import { smallPrint } from "./notes.js";
import { failure, waiting } from "./parts.js";
import { riskList } from "./risks.js";
import { choose, chosen, onChoice, state, targetQuery } from "./state.js";
import { pager } from "./tables.js";
import { verdictCard } from "./verdict.js";

const main = document.getElementById("main");
let asked = null; // the arguments of the latest request for a page
let isBehind = false; // the window was focused while that request was under way

/** Draws everything. Opening the panel reflows the page, so it scrolls to keep the focused control where it was. */
function draw() {
  const mark = bookmark();
  const topBefore = main.contains(mark.element) && mark.key && mark.element.getBoundingClientRect().top;
  const proof = currentView() === "proof" && !state.error ? state.proof : null;
  drawViews();
  placeDetail(proof);
  const control = refocus(mark);
  if (topBefore && control) scrollBy(0, control.getBoundingClientRect().top - topBefore);
  drawDetail(proof, mark);
}

function drawViews() {
  const { proof, error } = state;
  const view = currentView();
  drawHeader();
  main.setAttribute("aria-busy", view === "proof" && state.loading);
  if (view !== "proof") fill(main, view === "issue" ? issueView() : benchView());
  else if (error) fill(main, failure(error, () => (state.choices || embedded ? load() : start())));
  else if (!proof) fill(main, waiting("Reading the change"));
  else {
    fill(main, verdictCard(proof), riskList(proof), gapList(proof), h("div.stack", pager(proof, "top"), flowSection(proof)),
      testsByCriterion(proof), pager(proof, "bottom"), smallPrint(proof));
  }
  document.title = [proof?.sample && "SAMPLE", proof?.verdict_word, proof?.repository, "redproof"].filter(Boolean).join(" · ");
}

const wanted = () => [targetQuery(), chosen("page") ?? 1, chosen("size") ?? 100, chosen("only") === "risks"];

/** Fetches the page that the URL asks for, and draws it. A `quiet` load draws only if the answer has changed. */
async function load(quiet = false) {
  const request = wanted();
  if (request[0] !== asked?.[0]) state.proof = null; // one target's verdict must never stand under another's name
  asked = request;
  state.loading = true;
  if (!quiet) {
    state.error = null;
    draw();
  }
  main.setAttribute("aria-busy", currentView() === "proof");
  watch();
  const answer = await getProof(...request).then((proof) => ({ proof, error: null }), (error) => ({ proof: null, error }));
  if (asked !== request) return;
  const isSame = quiet && JSON.stringify(answer) === JSON.stringify({ proof: state.proof, error: state.error });
  Object.assign(state, { loading: false }, !isSame && answer);
  if (!isSame && currentView() === "proof") draw();
  else main.setAttribute("aria-busy", false);
  if (isBehind) refresh();
}

async function start() {
  try {
    if (!embedded) state.choices = await call("proof/targets");
  } catch (error) {
    state.error = error;
    return draw();
  }
  const first = !embedded && !targetQuery() ? new URLSearchParams(state.choices.targets[0].query) : [];
  if (embedded) load();
  else choose({ token: null, ...Object.fromEntries(first) }, true);
}

// Coming back from the editor or the terminal is when the evidence may have changed.
async function refresh() {
  isBehind = state.loading;
  if (!state.choices || state.loading || state.error?.code === "cancelled") return;
  await load(true);
  const choices = await call("proof/targets").catch(() => state.choices);
  if (JSON.stringify(choices) === JSON.stringify(state.choices)) return;
  state.choices = choices;
  drawHeader();
}

restoreTheme();
onChoice(() => (String(wanted()) === String(asked) ? draw() : load()));
onJobEnd(() => load(true));
addEventListener("focus", refresh);
addEventListener("keydown", (event) => {
  if (event.key === "Escape") closeDetail();
  else if (event.key === "Tab") followTab(event);
});
start();
