// The small print: what was not judged, how the check ran, and what it cannot show.
import { h } from "./dom.js";
import { block, prose, table } from "./parts.js";
import { DEPTHS, count, when } from "./words.js";

// The flow says this in its column of criteria.
const isAboutNoCriteria = (note) => note.startsWith("There are no criteria");

const ONLY_FOR_PYTEST = ["plugins", "fork"];

function howItRan({ at, depth, python, options }, projects) {
  const otherRunners = projects.map(({ runner }) => runner).filter((runner) => runner !== "pytest");
  const tools = [...new Set([python, ...otherRunners])].filter(Boolean).join(" and ");
  const used = Object.entries(options).filter(([name, value]) => (value || value === 0) && (python || !ONLY_FOR_PYTEST.includes(name)));
  const inWords = used.map(([name, value]) => (value === true ? name : `${name} ${value}`));
  return `${when(at)}: ${DEPTHS[depth]}${tools && `, with ${tools}`} (${inWords.join(", ")}).`;
}

export function smallPrint(proof) {
  const list = (texts) => texts.length > 0 && h("ul.plain", texts.map((text) => h("li", text)));
  const notRun = proof.related_not_run > 0 && !proof.suite ? [`${count(proof.related_not_run, "more related test")} did not run; \`--related all\` runs them.`] : [];
  return h("section.small-print",
    block("Named in the summary", proof.claims.length > 0 && h("div.card", table(["Name", "What is known"], proof.claims.map((row) => [h("code", row.text), row.known])))),
    block("Needs no test", list(proof.not_judged.map((row) => [h("code", row.id), ` ${row.why}`]))),
    block("How it ran", list(proof.observed.passes.map((pass) => howItRan(pass, proof.projects)))),
    block("Notes and limits", list([...proof.notes.filter((note) => !isAboutNoCriteria(note)), ...notRun, ...proof.limits].map(prose))));
}
