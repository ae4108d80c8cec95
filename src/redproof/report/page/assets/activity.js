// Jobs: starting them, watching them, and cancelling them.
import { call } from "./api.js";
import { announce, fill, h } from "./dom.js";
import { embedded } from "./embedded.js";
import { splitId } from "./ids.js";
import { prose, sign } from "./parts.js";
import { state, targetQuery } from "./state.js";
import { RESULTS, VERDICTS, count, number } from "./words.js";

const MILLISECONDS_BETWEEN_POLLS = 300;
const MILLISECONDS_FINISHED = 4000;
const WORST_FIRST = ["fails_on_new", "already_failing", "inconclusive", "not_run", "witness", "passes_on_both"];
const drawer = document.getElementById("activity");
const watched = new Map(); // by id: the job as last seen, and its card
let timer = null;
let whenEnded = () => {};

const cancelAll = h("button.small.cancel-all", { hidden: true, onclick: () => running().reverse().forEach(cancel) });
drawer.append(cancelAll);
// The page leaves room for the drawer, so that it hides neither the last rows nor the focus.
new ResizeObserver(() => document.documentElement.style.setProperty("--drawer", `${drawer.offsetHeight}px`)).observe(drawer);

const running = () => [...watched.values()].map(({ job }) => job).filter((job) => job.state === "running");

export function onJobEnd(listener) {
  whenEnded = listener;
}

/**
 * A button that runs these tests or, without `tests`, the whole check. `place` tells it from the other such buttons.
 * A self-contained file has no server, so no button.
 */
export function rerunButton(label, tests, place = label, name = "button.small") {
  const onclick = async () => {
    try {
      dismiss("refused");
      show(await call("jobs", "POST", { query: targetQuery(), tests }));
      watch();
    } catch (error) {
      show({ id: "refused", kind: tests ? "tests" : "check", tests, state: "failed", error });
    }
  };
  return !embedded && h(name, { onclick, "data-key": `run:${place}` }, label);
}

/** Polls the jobs for as long as one runs or the page is loading. */
export function watch() {
  if (embedded || timer) return;
  timer = setTimeout(async () => {
    const lost = (error) => ({ jobs: [...watched.values()].map(({ job }) => ({ ...job, state: "failed", error })) });
    const { jobs } = await call("jobs").catch(lost);
    timer = null;
    for (const job of jobs) {
      if (job.state === "running" || watched.get(job.id)?.job.state === "running") show(job);
    }
    if (state.loading || jobs.some((job) => job.state === "running")) watch();
  }, MILLISECONDS_BETWEEN_POLLS);
}

function dismiss(id) {
  const card = watched.get(id)?.card;
  if (card?.contains(document.activeElement)) {
    const next = (card.nextElementSibling ?? card.previousElementSibling).querySelector("button");
    (next ?? document.getElementById("main")).focus({ preventScroll: true });
  }
  card?.remove();
  watched.delete(id);
}

function titleOf(job) {
  if (job.kind === "read") return "Reading the change";
  if (job.kind === "check") return "Running the check";
  return `Re-running ${job.tests.length === 1 ? splitId(job.tests[0]).name : count(job.tests.length, "test")}`;
}

function show(job) {
  const known = watched.get(job.id);
  if (known && known.job.state !== "running") return;
  const entry = known ?? newCard(job);
  watched.set(job.id, Object.assign(entry, { job }));
  fill(entry.body, job.state === "running" ? progressOf(job) : endOf(job));
  offerCancelAll();
  if (job.state === "running") return;
  entry.button.textContent = "Dismiss";
  const [tone, words] = outcomeOf(job);
  announce(`${titleOf(job)}: ${words}`);
  if (job.kind === "read") return dismiss(job.id);
  if (job.error?.code !== "offline") whenEnded(); // one that failed or was cancelled may have stored results too
  const needsNoLook = job.state === "done" && ["good", "idle"].includes(tone) && !job.left_out.length;
  if (needsNoLook) setTimeout(() => dismiss(job.id), MILLISECONDS_FINISHED);
}

function offerCancelAll() {
  const jobs = running().length;
  if (jobs < 2 && document.activeElement === cancelAll) drawer.focus();
  cancelAll.hidden = jobs < 2;
  cancelAll.textContent = `Cancel all ${number(jobs)} jobs`;
}

async function cancel(job) {
  show(await call(`jobs/${job.id}`, "DELETE").catch((error) => ({ ...job, state: "failed", error })));
}

// The button is made once: one that was replaced at every poll could lose a click.
function newCard(job) {
  const onclick = () => (watched.get(job.id).job.state === "running" ? cancel(job) : dismiss(job.id));
  const button = h("button.small", { onclick }, "Cancel");
  const body = h("div");
  const card = h("div.job", h("div.row", h("strong.clipped", titleOf(job)), button), body);
  drawer.append(card);
  return { card, body, button };
}

function progressOf({ kind, progress: { stage, exact, done, total, recent } }) {
  const tally = exact ? `${number(done)} of ${number(total)}` : done > 0 && number(done);
  return [
    h("progress", { "aria-label": stage, ...(exact && { value: done, max: total }) }),
    h("div.row.muted", h("span", stage), h("span", tally && `${kind === "read" ? "files" : "test runs"}: ${tally}`)),
    h("ul.recent", [...new Set(recent)].slice(-3).map((item) => h("li.mono.clipped", item))),
  ];
}

function endOf(job) {
  const [tone, words] = outcomeOf(job);
  return [
    h(`p.status.${tone}`, sign(tone), words),
    job.error && h("p", prose(`${job.error.message}. ${job.error.hint}`)),
    job.left_out?.length > 0 && h("p", "Left out, as the head has no such test: ", h("span.mono", job.left_out.join(", "))),
  ];
}

/** The tone and the words for a job that has ended. That it ran to its end does not mean that its tests passed. */
function outcomeOf({ state: ending, outcome }) {
  if (ending !== "done") return ending === "failed" ? ["bad", "Failed"] : ["idle", "Cancelled"];
  if (!outcome) return ["idle", "Finished"];
  const { results, verdict, gaps } = outcome;
  const resultInWords = (result) => `${number(results[result])} ${RESULTS[result][1]}`;
  if (!verdict) {
    const present = WORST_FIRST.filter((result) => results[result]);
    return [RESULTS[present[0] ?? "not_run"][0], present.map(resultInWords).join(", ") || "Nothing ran"];
  }
  const [tone, word] = verdict === "proven" ? ["good", "Finished"] : VERDICTS[verdict];
  if (results.fails_on_new) return ["bad", `${word}: ${resultInWords("fails_on_new")}`];
  return verdict === "proven" && gaps ? ["warn", `${word}, with ${count(gaps, "gap")}`] : [tone, word];
}
