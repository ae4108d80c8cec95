// The curves between the flow's nodes. They are measured from the nodes, and drawn again whenever those move.

const SVG = "http://www.w3.org/2000/svg";
let watcher = null;

export function wire(picture, edges, lit) {
  const canvas = document.createElementNS(SVG, "svg");
  canvas.setAttribute("aria-hidden", "true");
  picture.prepend(canvas);
  watcher?.disconnect();
  watcher = new ResizeObserver(() => {
    const origin = picture.getBoundingClientRect();
    const boxes = new Map([...picture.querySelectorAll(".node")].map((node) => [node.dataset.key, node.getBoundingClientRect()]));
    canvas.replaceChildren(...edges.map((edge) => curve(edge, boxes, origin, lit)));
  });
  watcher.observe(picture);
}

function curve({ from, to, style, isQuiet }, boxes, origin, lit) {
  const [left, right] = [boxes.get(from), boxes.get(to)];
  const middle = (box) => box.top + box.height / 2 - origin.top;
  const [x1, x2] = [left.right - origin.left, right.left - origin.left];
  const bend = (x1 + x2) / 2;
  const path = document.createElementNS(SVG, "path");
  path.setAttribute("d", `M${x1} ${middle(left)}C${bend} ${middle(left)} ${bend} ${middle(right)} ${x2} ${middle(right)}`);
  path.classList.add("wire", style);
  path.classList.toggle("quiet", isQuiet === true);
  if (lit) path.classList.add(lit.has(from) && lit.has(to) ? "lit" : "dim");
  return path;
}
