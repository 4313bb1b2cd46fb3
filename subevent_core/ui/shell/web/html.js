// Draws HTML that figures/ escaped, and reports clicks on elements that have a data-id.

export default function ({ data, parentElement, setTriggerValue }) {
  let box = parentElement.querySelector(".lens-html");
  if (!box) {
    box = parentElement.appendChild(document.createElement("div"));
    box.className = "lens-html";
  }
  if (box.html !== data.html) {
    const focused = box.contains(document.activeElement) && document.activeElement.dataset.id;
    box.innerHTML = box.html = data.html;
    for (const mark of box.querySelectorAll("span[data-id], mark[data-id]")) {
      mark.tabIndex = mark.matches("mark") ? 0 : -1;
      if (mark.matches("mark")) mark.role = "button";
      if (mark.dataset.id === focused) mark.focus({ preventScroll: true });
    }
    requestAnimationFrame(() => reveal(box));
  }
  const report = (first, last) =>
    first && setTriggerValue("click", { kind: "span", id: first.dataset.id, last: last?.dataset.id });
  box.onclick = (event) => {
    const selection = getSelection();
    const dragged = selection.isCollapsed
      ? []
      : [...box.querySelectorAll("[data-id]")].filter((span) => selected(selection, span));
    if (dragged.length > 1) report(dragged[0], dragged.at(-1));
    else report(dragged[0] ?? event.target.closest("[data-id]"));
  };
  box.onkeydown = (event) => {
    if (!event.target.matches("[data-id]")) return;
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step) {
      // Tab visits the marks, and the arrows visit every word.
      const spans = [...box.querySelectorAll("span[data-id], mark[data-id]")];
      const forward = getComputedStyle(event.target).direction === "rtl" ? -step : step;
      spans[spans.indexOf(event.target) + forward]?.focus();
    } else if (["Enter", " "].includes(event.key)) {
      report(event.target);
    } else return;
    event.preventDefault();
  };
}

// Bring a newly chosen element in sight. A row scrolls only its list, so the open pair stays put.
function reveal(box) {
  const chosen = box.querySelector(".chosen");
  const known = box.revealed;
  box.revealed = chosen?.dataset.id;
  if (!chosen || known === box.revealed) return;
  if (chosen.matches("mark")) {
    chosen.scrollIntoView({ block: "nearest" });
    return;
  }
  let panel = box;
  while (panel && !(panel.scrollHeight > panel.clientHeight && scrolls(panel))) {
    panel = panel.parentElement;
  }
  if (!panel?.closest('[data-testid="stMainBlockContainer"]')) return;
  const [inner, outer] = [chosen, panel].map((element) => element.getBoundingClientRect());
  if (inner.top < outer.top || inner.bottom > Math.min(outer.bottom, innerHeight)) {
    panel.scrollTop += inner.top - outer.top - 32;
  }
}

function scrolls(element) {
  return getComputedStyle(element).overflowY === "auto";
}

// Whether any of the element's characters is selected, and not just a point at its edge.
function selected(selection, element) {
  const range = selection.getRangeAt(0);
  const text = element.firstChild;
  if (!text || !range.intersectsNode(text)) return false;
  const before = range.startContainer === text && range.startOffset === text.length;
  return !before && !(range.endContainer === text && range.endOffset === 0);
}
