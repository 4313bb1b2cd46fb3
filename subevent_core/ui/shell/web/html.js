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
    for (const mark of box.querySelectorAll("mark[data-id]")) {
      mark.tabIndex = 0;
      mark.role = "button";
      if (mark.dataset.id === focused) mark.focus({ preventScroll: true });
    }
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
    if (event.target.matches("mark") && ["Enter", " "].includes(event.key)) {
      event.preventDefault();
      report(event.target);
    }
  };
}

// Whether any of the element's characters is selected, and not just a point at its edge.
function selected(selection, element) {
  const range = selection.getRangeAt(0);
  const text = element.firstChild;
  if (!text || !range.intersectsNode(text)) return false;
  const before = range.startContainer === text && range.startOffset === text.length;
  return !before && !(range.endContainer === text && range.endOffset === 0);
}
