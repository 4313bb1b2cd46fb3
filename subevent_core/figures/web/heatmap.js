// The Plotly heatmap, with its header held in place. `layout.meta` says where each word lies.
class HeatmapPane {
  static width({ layout }, costs) {
    return costs ? layout.width : layout.meta.lefts[1] - 2;
  }

  constructor(pane, onPick) {
    this.pane = pane;
    this.plot = element("div", "plot");
    this.header = element("div", "header");
    this.marks = element("div", "marks");
    this.labels = element("div", "labels");
    this.gaps = element("div", "gaps");
    const layers = [this.plot, this.gaps, this.labels, this.marks];
    this.sheet = element("div", "sheet", element("div", "held", this.header), ...layers);
    pane.append(this.sheet);
    this.sheet.addEventListener("click", (event) => onPick(this.wordAt(event)));
  }

  // Without `costs`, the colour keys above and the cost matrix beside the plan are left out.
  async draw(figure, costs) {
    this.figure = figure;
    this.meta = figure.layout.meta;
    this.cropped = costs ? 0 : this.meta.key;
    this.sheet.style.width = `${HeatmapPane.width(figure, costs)}px`;
    this.sheet.style.marginTop = this.header.parentElement.style.top = `${-this.cropped}px`;
    this.header.style.height = `${this.meta.top}px`;
    // Plotly takes seconds over a few hundred tick labels, so on screen they are plain elements.
    const { top, row, cell, lefts, labels, columns } = this.meta;
    this.labels.style.cssText = `top:${top}px;width:${lefts[0] - 2}px;line-height:${row}px`;
    this.labels.replaceChildren(
      ...labels.map(([name, mark, colour]) => {
        const sign = element("span", "", mark);
        sign.style.color = colour;
        const label = element("div", "", name, " ", sign);
        label.style.height = `${row}px`;
        return label;
      }),
    );
    // Cells without gaps take a pixel each, and not a bitmap as large as the plan.
    this.gaps.replaceChildren(
      ...lefts.slice(0, costs ? 2 : 1).map((left) => {
        const grid = element("div");
        const size = `width:${cell * columns.length}px;height:${row * labels.length}px`;
        grid.style.cssText = `left:${left}px;top:${top}px;${size};background-size:${cell}px ${row}px`;
        return grid;
      }),
    );
    const data = figure.data
      .filter(({ xaxis }) => costs || xaxis !== "x2")
      .map((trace) => (trace.z ? { ...trace, xgap: 0, ygap: 0, showscale: Boolean(costs) } : trace));
    const { xaxis2, ...layout } = figure.layout;
    layout.yaxis = { ...layout.yaxis, showticklabels: false };
    await drawPlot(this.plot, { data, layout: costs ? { ...layout, xaxis2 } : layout });
    this.header.replaceChildren(...[...this.plot.querySelectorAll(".main-svg")].map(withoutRows));
  }

  wordAt({ clientX, clientY }) {
    const { top, row, cell, rows, columns, lefts } = this.meta;
    const box = this.sheet.getBoundingClientRect();
    if (clientY > this.header.getBoundingClientRect().bottom) {
      return rows[Math.floor((clientY - box.top - top) / row)] ?? null;
    }
    const hits = lefts.map((left) => columns[Math.floor((clientX - box.left - left) / cell)]);
    return hits.find((word) => word != null) ?? null;
  }

  select(word) {
    const { top, row, cell, rows, columns, lefts } = this.meta;
    const boxes = [];
    if (rows.includes(word)) {
      const y = top + rows.indexOf(word) * row;
      boxes.push([1, y, this.sheet.offsetWidth - 2, row]);
      scrollWithin(this.pane, null, y - this.cropped, top - this.cropped);
    } else if (word !== null && columns.includes(word)) {
      const x = columns.indexOf(word) * cell;
      boxes.push(...lefts.map((left) => [left + x, top, cell, rows.length * row]));
    }
    this.marks.replaceChildren(
      ...boxes.map(([left, top, width, height]) => {
        const mark = element("div", "mark");
        mark.dataset.word = word;
        mark.style.cssText = `left:${left}px;top:${top}px;width:${width}px;height:${height}px`;
        return mark;
      }),
    );
  }
}

// The same figure as `specification` in transport_heatmap.py gives without `kept_first`.
function inTextOrder({ data, layout }) {
  const { meta, yaxis } = layout;
  const order = [...meta.rows.keys()].sort((a, b) => meta.rows[a] - meta.rows[b]);
  const sorted = (values) => order.map((row) => values[row]);
  const moved = ({ name, x, y, z }) => {
    if (z) return { z: sorted(z) };
    if (name === "evidence") return { y: y.map((row) => order.indexOf(row)) };
    return name === "column mass" ? {} : { x: sorted(x) };
  };
  return {
    data: data.map((trace) => ({ ...trace, ...moved(trace) })),
    layout: {
      ...layout,
      yaxis: { ...yaxis, ticktext: sorted(yaxis.ticktext) },
      meta: { ...meta, rows: sorted(meta.rows), labels: sorted(meta.labels) },
    },
  };
}

function withoutRows(svg) {
  const copy = svg.cloneNode(true);
  for (const rows of copy.querySelectorAll(".scatterlayer, .heatmaplayer, .x3y")) rows.remove();
  return copy;
}

// Plotly writes into the figure that it is given, so it gets a copy.
function drawPlot(plot, figure) {
  const { data, layout } = structuredClone(figure);
  return Plotly.react(plot, data, layout, { displayModeBar: false, doubleClick: false });
}
