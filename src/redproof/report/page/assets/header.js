// The top bar: the views, what to prove, and the theme.
import { fill, h } from "./dom.js";
import { embedded } from "./embedded.js";
import { link } from "./parts.js";
import { drawPicker, picker } from "./picker.js";
import { chosen, state } from "./state.js";

const VIEWS = { proof: "Proof", issue: "Issue", bench: "ProofBench" };

const brand = h("div.brand");
const views = h("nav", { "aria-label": "Views" });
const theme = h("button.theme", { onclick: switchTheme, "aria-label": "Switch between light and dark" }, "◐");
fill(document.getElementById("top"), brand, !embedded && [views, picker], theme);

export const currentView = () => (!embedded && Object.hasOwn(VIEWS, chosen("view")) ? chosen("view") : "proof");

export function drawHeader() {
  const about = state.choices ?? state.proof;
  const tab = ([view, label]) =>
    link({ view: view === "proof" ? null : view }, { "aria-current": view === currentView() && "page", "data-key": view }, label);
  fill(brand, h("span.logo"), h("strong", "redproof"), about && h("span.muted.clipped", about.repository),
    about?.sample && h("span.sample", { title: "A repository that redproof made for the demo" }, "SAMPLE"));
  fill(views, Object.entries(VIEWS).map(tab));
  picker.hidden = !state.choices || currentView() !== "proof";
  if (state.choices) drawPicker(state.choices.targets);
}

function switchTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  if (!embedded) localStorage.setItem("theme", root.dataset.theme);
}

export function restoreTheme() {
  const stored = !embedded && localStorage.getItem("theme");
  if (stored) document.documentElement.dataset.theme = stored;
}
