// The risks, the blocking ones first, each with what to do and a link to its place.
import { h } from "./dom.js";
import { splitId } from "./ids.js";
import { link, linkTo, prose, sign } from "./parts.js";
import { ADVICE, RISKS, count, number, spaced } from "./words.js";

const SHOWN_AT_FIRST = 6;
let isUnfolded = false;

export function riskItem(risk, place, isInFull = false) {
  const versions = [risk.before && h("pre.removed", risk.before), risk.after && h("pre.added", risk.after)];
  const tone = risk.blocking ? "bad" : "warn";
  const subject = risk.subject ?? place?.id;
  return h(`li.risk.${tone}`,
    h("div.what", sign(tone), h("strong", RISKS[risk.kind] ?? spaced(risk.kind)), risk.blocking && h("span.tag.bad", "blocks")),
    h("div.where", place ? linkTo(place.kind, place.id, splitId(subject).name) : subject && h("span.mono", subject)),
    h("div.why", prose(risk.message), " ", h("span.muted", "→\u00a0", prose(risk.hint ?? ADVICE[risk.kind] ?? "Check that this is intended.")),
      risk.waiver && h("span.muted", ` Waived by ${risk.waiver.by}: ${risk.waiver.reason}`),
      versions.some(Boolean) && h("details.versions", { open: isInFull }, h("summary.more", "What changed in the test"), versions)));
}

export function riskList(proof) {
  const { risks, places, totals, statuses, page } = proof;
  if (!totals.risks) return h("section.risks", h("h2", "Risks", h("span.muted", proof.depth === "static" ? "none found before running the check" : "none found")));
  const items = risks.map((risk, index) => riskItem(risk, places[index]));
  const rest = items.length > SHOWN_AT_FIRST + 1 ? items.splice(SHOWN_AT_FIRST) : [];
  const blocking = statuses.risks.blocking ?? 0;
  const share = risks.length < totals.risks ? ` · ${number(risks.length)} on page ${page.number}` : "";
  return h("section.risks",
    h("h2", "Risks", h("span.muted", `${number(blocking)} blocking, ${number(totals.risks - blocking)} to look at${share}`)),
    !items.length && h("p.muted", link({ page: null }, {}, "They begin on the first page.")),
    items.length > 0 && h("div.card", h("ul.risk-list", items), rest.length > 0 &&
      h("details.rest", { open: isUnfolded, ontoggle: ({ target }) => (isUnfolded = target.open) },
        h("summary", count(rest.length, "more risk")), h("ul.risk-list", rest))));
}
