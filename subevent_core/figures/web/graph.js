// A pyvis network with fixed positions. It scrolls like a page, on a canvas no larger than its pane.
class GraphPane {
  static SMALLEST = 0.8;

  constructor(pane, onPick) {
    Object.assign(this, { pane, selected: null });
    this.canvas = element("div", "canvas");
    this.extent = element("div", "extent", this.canvas);
    pane.append(this.extent);
    this.network = new vis.Network(this.canvas, {}, {});
    this.network.on("click", ({ nodes }) => {
      // A tag of evidence stands for its first word.
      onPick(this.graph.nodes.find(({ id }) => id === nodes[0])?.word ?? nodes[0] ?? null);
    });
    this.network.on("hoverNode", () => (this.canvas.style.cursor = "pointer"));
    this.network.on("blurNode", () => (this.canvas.style.cursor = ""));
    pane.addEventListener("scroll", () => this.follow());
    new ResizeObserver(() => this.fit()).observe(pane);
  }

  draw(graph) {
    this.graph = graph;
    this.network.setOptions({ ...graph.options, autoResize: false });
    this.network.setData({ nodes: graph.nodes, edges: graph.edges });
    this.network.off("afterDrawing", this.ring);
    this.network.on("afterDrawing", (this.ring = (context) => this.drawRing(context)));
    this.fit();
    this.reveal(graph.focus);
  }

  fit() {
    if (!this.graph || !this.pane.clientWidth) return;
    const { width, height } = this.graph;
    this.scale = Math.max(GraphPane.SMALLEST, Math.min(1, this.pane.clientWidth / width));
    this.extent.style.width = `${Math.floor(width * this.scale)}px`;
    this.extent.style.height = `${Math.floor(height * this.scale)}px`;
    this.size = [
      Math.min(this.pane.clientWidth, this.extent.offsetWidth),
      Math.min(this.pane.clientHeight, this.extent.offsetHeight),
    ];
    [this.canvas.style.width, this.canvas.style.height] = this.size.map((side) => `${side}px`);
    this.network.setSize(this.canvas.style.width, this.canvas.style.height);
    this.follow();
  }

  follow() {
    if (!this.size) return;
    const x = (this.pane.scrollLeft + this.size[0] / 2) / this.scale;
    const y = (this.pane.scrollTop + this.size[1] / 2) / this.scale;
    this.network.moveTo({ position: { x, y }, scale: this.scale });
  }

  reveal(word) {
    const node = this.network.body.nodes[word];
    if (node && this.size) scrollWithin(this.pane, node.x * this.scale, node.y * this.scale);
  }

  select(word) {
    const selected = this.network.body.nodes[word] ? word : null;
    if (selected === null && this.selected === null) return; // A large graph is slow to redraw.
    this.selected = selected;
    this.network.selectNodes(this.selected === null ? [] : [word]);
    this.reveal(word);
    this.network.redraw();
  }

  drawRing(context) {
    const node = this.network.body.nodes[this.selected];
    if (!node) return;
    const { width, height } = node.shape;
    context.strokeStyle = getComputedStyle(this.pane).color;
    context.lineWidth = 2.5;
    context.strokeRect(node.x - width / 2 - 4, node.y - height / 2 - 4, width + 8, height + 8);
  }
}
