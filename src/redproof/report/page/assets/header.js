// The top bar: the views, what to prove, and the theme.
import { fill, h } from "./dom.js";
import { embedded } from "./embedded.js";
import { link } from "./parts.js";
import { chooseTarget, chosen, state, targetQuery } from "./state.js";

const VIEWS = { proof: "Proof", issue: "Issue", bench: "ProofBench" };
const GROUPS = { live: "Now", run: "Runs", session: "Sessions", range: "Commits" };
const OTHER_RANGE = "other";

export const currentView = () => (!embedded && Object.hasOwn(VIEWS, chosen("view")) ? chosen("view") : "proof");

export function drawHeader() {
  const about = state.choices ?? state.proof;
  const tab = ([view, label]) =>
    link({ view: view === "proof" ? null : view }, { "aria-current": view === currentView() && "page", "data-key": view }, label);
  fill(document.getElementById("top"),
    h("div.brand", h("span.logo"), h("strong", "redproof"), about && h("span.muted.clipped", about.repository),
      about?.sample && h("span.sample", { title: "A repository that redproof made for the demo" }, "SAMPLE")),
    !embedded && h("nav", { "aria-label": "Views" }, Object.entries(VIEWS).map(tab)),
    state.choices && currentView() === "proof" && picker(state.choices.targets),
    h("button.theme", { onclick: switchTheme, "data-key": "theme", "aria-label": "Switch between light and dark" }, "◐"));
}

function picker(targets) {
  const query = targetQuery();
  const isListed = targets.some((target) => target.query === query);
  const option = (value, label) => h("option", { value, selected: value === query }, label);
  const groups = Object.entries(GROUPS).map(([kind, label]) => {
    const ofKind = targets.filter((target) => target.kind === kind);
    return ofKind.length > 0 && h("optgroup", { label }, ofKind.map((target) => option(target.query, target.label)));
  });
  const form = rangeForm();
  const onchange = ({ target }) => {
    if (target.value !== OTHER_RANGE) return chooseTarget(target.value);
    form.hidden = false;
    form.elements.base.focus();
  };
  const typed = chosen("base") ? `${chosen("base")} → ${chosen("head") ?? "working tree"}` : query;
  return h("div.picker",
    h("label", h("span.muted", "Prove"), h("select", { onchange, "aria-label": "What to prove", "data-key": "picker" },
      !isListed && option(query, typed), groups, option(OTHER_RANGE, "Another commit range…"))),
    form);
}

function rangeForm() {
  const onsubmit = (event) => {
    event.preventDefault();
    const refs = [...new FormData(event.target)].map(([name, ref]) => [name, ref.trim()]);
    chooseTarget(new URLSearchParams(refs.filter(([, ref]) => ref)).toString());
  };
  const field = (name, label, placeholder) =>
    h("label", label, h("input", { name, placeholder, required: name === "base", value: chosen(name), spellcheck: "false" }));
  return h("form.card.range", { hidden: true, onsubmit, onkeydown: ({ key }) => key === "Escape" && drawHeader() },
    field("base", "Base", "main"), field("head", "Head", "empty: the working tree"),
    h("div.row", h("button.primary", "Show"), h("button", { type: "button", onclick: drawHeader }, "Close")));
}

function switchTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  if (!embedded) localStorage.setItem("theme", root.dataset.theme);
}

export function restoreTheme() {
  const theme = !embedded && localStorage.getItem("theme");
  if (theme) document.documentElement.dataset.theme = theme;
}
