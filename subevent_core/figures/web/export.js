// The text and the charts as SVG, made in the browser. A PNG is an SVG, drawn at three times the size.
const SVG = "http://www.w3.org/2000/svg";
const LARGEST_CANVAS = 16000;

function shape(tag, attributes, ...children) {
  const node = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) {
    // Drawing programs read SVG 1.1, which has no rgba().
    const [, colour, opacity] = /^rgba\((.+), ?([\d.]+)\)$/.exec(value) ?? [];
    node.setAttribute(name, colour ? `rgb(${colour})` : value);
    if (colour) node.setAttribute(`${name}-opacity`, opacity);
  }
  node.append(...children);
  return node;
}

function label(text, x, y, attributes) {
  const centred = { x, y, "text-anchor": "middle", "dominant-baseline": "central" };
  return shape("text", { ...centred, ...attributes }, text);
}

// A copy of the words in `container` as they are laid out, moved down by `top`.
function wordShapes(container, top) {
  const origin = container.getBoundingClientRect();
  const range = document.createRange();
  const walker = document.createTreeWalker(container, NodeFilter.SHOW_TEXT);
  const shapes = [];
  const place = ({ left, top: y, width, height }) => ({
    x: left - origin.left + 8,
    y: y - origin.top + top,
    width,
    height,
  });
  while (walker.nextNode()) {
    const { data: text, parentElement: span } = walker.currentNode;
    if (!text.trim()) continue;
    const style = getComputedStyle(span);
    const box = place(span.getBoundingClientRect());
    if (span.style.background) shapes.push(shape("rect", { ...box, fill: style.backgroundColor }));
    if (style.borderBottomStyle !== "none") {
      const y = box.y + box.height - 1;
      const underline = {
        stroke: style.borderBottomColor,
        "stroke-width": style.borderBottomWidth,
        "stroke-dasharray": { dashed: "5 3", dotted: "2 2" }[style.borderBottomStyle] ?? "none",
      };
      shapes.push(shape("line", { x1: box.x, x2: box.x + box.width, y1: y, y2: y, ...underline }));
    }
    range.selectNodeContents(walker.currentNode);
    const { x, y, width, height } = place(range.getBoundingClientRect());
    const ink = { fill: style.color, opacity: style.opacity };
    const font = { "font-size": style.fontSize, "font-weight": style.fontWeight };
    shapes.push(label(text, x + width / 2, y + height / 2, { ...ink, ...font }));
  }
  return shapes;
}

function sheetWithLegend(shapes, width, height, legend) {
  const { backgroundColor, fontFamily } = getComputedStyle(legend.closest(".view"));
  const size = {
    width: Math.ceil(Math.max(width, legend.offsetWidth + 16)),
    height: Math.ceil(height + legend.offsetHeight + 16),
  };
  const paper = shape("rect", { ...size, fill: backgroundColor });
  const all = [paper, ...shapes, ...wordShapes(legend, height + 8)];
  const frame = { ...size, viewBox: `0 0 ${size.width} ${size.height}`, "font-family": fontFamily };
  return new XMLSerializer().serializeToString(shape("svg", frame, ...all));
}

// A figure is saved for paper, so a dark page turns light for as long as its colours are read.
function textSvg(text, legend) {
  const { classList } = text.closest(".view");
  const dark = classList.contains("dark");
  classList.remove("dark");
  const size = [text.offsetWidth + 16, text.offsetHeight + 8];
  const svg = sheetWithLegend(wordShapes(text, 8), ...size, legend);
  classList.toggle("dark", dark);
  return svg;
}

function plotSvg(figure) {
  const { width, height } = figure.layout;
  const options = { format: "svg", imageDataOnly: true, width, height };
  return Plotly.toImage(structuredClone(figure), options);
}

async function save(svg, name, format) {
  let blob = new Blob([svg], { type: "image/svg+xml" });
  if (format === "png") {
    const image = new Image();
    image.src = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg)}`;
    await image.decode();
    const scale = Math.min(3, LARGEST_CANVAS / Math.max(image.width, image.height));
    const canvas = new OffscreenCanvas(image.width * scale, image.height * scale);
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    blob = await canvas.convertToBlob();
  }
  const link = Object.assign(element("a"), { href: URL.createObjectURL(blob) });
  link.download = `${name}.${format}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}
