// Jobs: starting them, watching them, and cancelling them.
import { call } from "./api.js";
import { announce, fill, h } from "./dom.js";
import { embedded } from "./embedded.js";
import { splitId } from "./ids.js";
import { prose, sign } from "./parts.js";
import { state, targetQuery } from "./state.js";
import { count, number } from "./words.js";

const MILLISECONDS_BETWEEN_POLLS = 300;
const MILLISECONDS_FINISHED = 4000;
const ENDINGS = { done: ["good", "Finished"], failed: ["bad", "Failed"], cancelled: ["idle", "Cancelled"] };
const watched = new Map(); // by id: the job as last seen, and its card
let timer = null;
let whenEnded = () => {};

export function onJobEnd(listener) {
  whenEnded = listener;
}

/** A button that runs these tests or, without `tests`, the whole check. A self-contained file has no server, so no button. */
export function rerunButton(label, tests, name = "button.small") {
  const onclick = async () => {
    try {
      dismiss("refused");
      show(await call("jobs", "POST", { query: targetQuery(), tests }));
      watch();
    } catch (error) {
      show({ id: "refused", kind: "check", state: "failed", error, progress: { recent: [] } });
    }
  };
  return !embedded && h(name, { onclick, "data-key": `run:${name}:${tests ?? label}` }, label);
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
  watched.get(id)?.card.remove();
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
  fill(entry.body, progressOf(job));
  if (job.state === "running") return;
  entry.button.textContent = "Dismiss";
  announce(`${titleOf(job)}: ${job.state}`);
  if (job.kind === "read") return dismiss(job.id);
  if (job.error?.code !== "offline") whenEnded(); // one that failed or was cancelled may have stored results too
  if (job.state === "done") setTimeout(() => dismiss(job.id), MILLISECONDS_FINISHED);
}

// The button is made once: one that was replaced at every poll could lose a click.
function newCard({ id, ...job }) {
  const onclick = async () => {
    if (watched.get(id).job.state !== "running") dismiss(id);
    else show(await call(`jobs/${id}`, "DELETE").catch((error) => ({ ...job, id, state: "failed", error })));
  };
  const button = h("button.small", { onclick }, "Cancel");
  const body = h("div");
  const card = h("div.card.job", h("div.row", h("strong.clipped", titleOf(job)), button), body);
  document.getElementById("activity").append(card);
  return { card, body, button };
}

function progressOf({ state: now, progress, error }) {
  if (now !== "running") {
    const [tone, word] = ENDINGS[now];
    return [h(`p.status.${tone}`, sign(tone), word), error && h("p", prose(`${error.message}. ${error.hint}`))];
  }
  const tally = progress.exact ? `${number(progress.done)} of ${number(progress.total)}` : progress.done || "";
  return [
    h("progress", { "aria-label": progress.stage, ...(progress.exact && { value: progress.done, max: progress.total }) }),
    h("div.row.muted", h("span", progress.stage), h("span", tally)),
    h("ul.recent", progress.recent.slice(-3).map((item) => h("li.mono.clipped", item))),
  ];
}
