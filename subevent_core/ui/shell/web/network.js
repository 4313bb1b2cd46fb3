// Draws a pyvis network with the vis-network library that the app serves.

// A drawing that is placed by hand stays legible. What does not fit can be dragged into view.
const SMALLEST_SCALE = 0.6;

export default function ({ data, parentElement, setTriggerValue }) {
  let box = parentElement.querySelector(".lens-network");
  if (!box) {
    box = parentElement.appendChild(document.createElement("div"));
    box.className = "lens-network";
    // app.css gives the text colour a transition, so a change of theme ends in this event.
    box.ontransitionend = (event) => event.target === box && box.network?.setOptions(themed(box));
    new ResizeObserver(() => fit(box)).observe(box);
  }
  box.report = (click) => data.clickable && setTriggerValue("click", click);
  const drawing = JSON.stringify(data);
  if (box.drawing !== drawing) {
    box.drawing = drawing;
    loaded(data.library).then(() => draw(box, JSON.parse(drawing, (_, value) => value ?? undefined)));
  }
}

function loaded(library) {
  return (globalThis.visLoaded ??= new Promise((onload) => {
    const source = { src: `component/${library}`, onload };
    document.head.append(Object.assign(document.createElement("script"), source));
  }));
}

function draw(box, { nodes, edges, options, height, clickable }) {
  box.network?.destroy();
  box.style.height = typeof height === "number" ? `${height}px` : height;
  box.options = options;
  const ids = edges.map((edge) => edge.id ?? [edge.from, edge.to]);
  const network = (box.network = new vis.Network(
    box,
    { nodes, edges: edges.map((edge, id) => ({ ...edge, id })) },
    { ...options, configure: { enabled: false }, ...themed(box) },
  ));
  network.on("click", ({ pointer }) => {
    const node = network.getNodeAt(pointer.DOM);
    const edge = network.getEdgeAt(pointer.DOM);
    if (node !== undefined) box.report({ kind: "node", id: node });
    else if (edge !== undefined) box.report({ kind: "edge", id: ids[edge] });
  });
  if (clickable) {
    network.on("hoverNode", () => (box.style.cursor = "pointer"));
    network.on("hoverEdge", () => (box.style.cursor = "pointer"));
    network.on("blurNode", () => (box.style.cursor = ""));
    network.on("blurEdge", () => (box.style.cursor = ""));
  }
  // The wheel scrolls the page, and zooms only with Ctrl or a pinch.
  box.firstChild.addEventListener(
    "wheel",
    (event) => event.ctrlKey || event.metaKey || event.stopPropagation(),
    { capture: true },
  );
  network.once("afterDrawing", () => fit(box));
}

// The figure's own options, over defaults in the colours of the page.
function themed(box) {
  const style = getComputedStyle(box);
  const colour = (name) => style.getPropertyValue(`--st-${name}-color`).trim();
  const font = { color: style.color, face: style.fontFamily, strokeWidth: 0 };
  const fill = { background: colour("secondary-background"), border: colour("gray") };
  const active = { ...fill, border: colour("primary") };
  const { nodes = {}, edges = {}, interaction = {} } = box.options;
  const halo = { strokeWidth: 4, strokeColor: colour("background") };
  return {
    nodes: {
      color: { ...fill, hover: active, highlight: active },
      ...nodes,
      font: { ...font, ...nodes.font },
    },
    edges: { ...edges, font: { ...font, ...halo, ...edges.font } },
    interaction: { hover: true, tooltipDelay: 150, ...interaction },
  };
}

// Fit it to the box, never larger than life. A drawing that is placed by hand starts at the top left.
function fit(box) {
  const { network, clientWidth, clientHeight } = box;
  if (!network || !clientWidth) return;
  network.setSize("100%", "100%");
  if (box.options.layout?.improvedLayout !== false || box.options.layout.hierarchical) {
    network.fit({ maxZoomLevel: 1 });
    return;
  }
  const bounds = Object.keys(network.getPositions()).map((id) => network.getBoundingBox(id));
  if (!bounds.length) return;
  const edge = (side, pick) => pick(...bounds.map((bound) => bound[side]));
  const [left, top] = [edge("left", Math.min), edge("top", Math.min)];
  const [width, height] = [edge("right", Math.max) - left, edge("bottom", Math.max) - top];
  const scale = Math.max(SMALLEST_SCALE, Math.min(1, clientWidth / width, clientHeight / height));
  const position = { x: left + clientWidth / scale / 2, y: top + clientHeight / scale / 2 };
  network.moveTo({ scale, position });
  reveal(box);
}

// Scroll the frame around the drawing, and never the page, until the selected node shows.
function reveal(box) {
  const node = box.network.body.data.nodes.get().find((node) => node.borderWidth > 1);
  let frame = box.parentElement;
  while (frame && getComputedStyle(frame).overflowY !== "auto") frame = frame.parentElement;
  if (!node || !frame || frame.clientHeight >= innerHeight) return;
  const { top, height } = frame.getBoundingClientRect();
  const y = box.getBoundingClientRect().top + box.network.canvasToDOM(node).y - top;
  if (y < 20 || y > height - 20) frame.scrollTop += y - height / 2;
}
