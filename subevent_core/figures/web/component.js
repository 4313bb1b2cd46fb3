// Streamlit's side of the view. The frame outlives reruns, so the libraries load once.
const ABOVE = 190;

function tell(type, message) {
  parent.postMessage({ isStreamlitMessage: true, type: `streamlit:${type}`, ...message }, "*");
}

function load(src) {
  return new Promise((onload, onerror) => {
    document.head.append(Object.assign(element("script"), { src, onload, onerror }));
  });
}

async function start({ libraries, editable }) {
  const [markup] = await Promise.all([fetch("view.html"), ...libraries.map(load)]);
  document.body.insertAdjacentHTML("beforeend", await markup.text());
  const root = document.body.appendChild(element("section"));
  new ResizeObserver(() => tell("setFrameHeight", { height: root.offsetHeight + 2 })).observe(root);
  // The panes are as tall as lets them share the window with what lies above this frame.
  const fit = () => root.style.setProperty("--screen", `${parent.innerHeight - ABOVE}px`);
  parent.addEventListener("resize", fit);
  addEventListener("pagehide", () => parent.removeEventListener("resize", fit));
  fit();
  // `at` makes the same change, asked for twice, a new value.
  const send = (change) =>
    tell("setComponentValue", { value: { ...change, at: Date.now() }, dataType: "json" });
  return new View(root, editable ? send : null);
}

function unpacked(bytes) {
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

let view;
let wanted;
let drawing = Promise.resolve();

addEventListener("message", ({ source, data: { type, args, theme } }) => {
  if (source !== parent || type !== "streamlit:render") return;
  const dark = theme?.base === "dark";
  const asked = `${dark} ${args.digest}`;
  if (asked === wanted) return;
  wanted = asked;
  const draw = async () => {
    view ??= await start(args);
    const data = asked === wanted && (await unpacked(args.view));
    if (asked === wanted && data) await view.show(data, dark);
  };
  drawing = drawing.then(draw).catch(reportError);
});
tell("componentReady", { apiVersion: 1 });
