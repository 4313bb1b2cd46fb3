// One pair's figures, with one selected word shared between them.

// The figures come in the light theme's colours (COLOURS in view_page.py).
const DARK = { "#ffffff": "#12161c", "#1d2530": "#e4e8ee", "#59626e": "#a3adba" };

function darkened(data) {
  const swap = (key, value) => (/color$|^background$/i.test(key) && DARK[value]) || value;
  return JSON.parse(JSON.stringify(data), swap);
}

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function button(text, onclick) {
  return Object.assign(element("button", "", text), { onclick });
}

// Bring a point into a pane's view without moving the page. `covered` is a held header's height.
function scrollWithin(pane, x, y, covered = 0) {
  const beyond = (at, start, size) => at < start + 10 || at > start + size - 30;
  const height = pane.clientHeight - covered;
  if (beyond(y, pane.scrollTop + covered, height)) pane.scrollTop = y - covered - height / 2;
  if (x !== null && beyond(x, pane.scrollLeft, pane.clientWidth)) {
    pane.scrollLeft = x - pane.clientWidth / 2;
  }
}

class View {
  // `send` takes the user's changes to the server. Without it, the view is read-only.
  constructor(root, send) {
    Object.assign(this, { root, send, selected: null, choosingHead: false });
    this.choices = { graph: "pruned", scale: "shares", order: "kept", cost: null };
    root.className = "view";
    root.append(document.getElementById("view").content.cloneNode(true));
    root.view = this;
    const pick = (word) => this.pick(word);
    this.graph = new GraphPane(this.part("graph"), pick);
    this.heatmap = new HeatmapPane(this.part("heatmap"), pick);
    const pickWord = ({ target }) => target.dataset.id && pick(Number(target.dataset.id));
    this.part("text").onclick = pickWord;
    this.part("text").onkeydown = (event) => event.key === "Enter" && pickWord(event);
    this.part("influence").onclick = ({ clientY }) => {
      const { top, row, rows } = this.data.influence.layout.meta;
      const y = clientY - this.part("influence").getBoundingClientRect().top;
      pick(rows[Math.floor((y - top) / row)] ?? null);
    };
    root.querySelector("details").ontoggle = () => this.drawCharts();
    for (const choice of root.querySelectorAll("[data-choice]")) {
      choice.onclick = () => {
        const name = choice.dataset.choice;
        this.choices[name] = name === "cost" && this.choices.cost ? null : choice.value;
        this.draw();
      };
    }
    for (const place of root.querySelectorAll("[data-export]")) {
      const name = place.dataset.export;
      for (const format of ["svg", "png"]) {
        const download = async () => save(await this.svg(name), name, format);
        place.append(button(format.toUpperCase(), download));
      }
    }
  }

  part(name) {
    return this.root.querySelector(`[data-part="${name}"]`);
  }

  svg(name) {
    if (name === "text") return textSvg(this.part("text"), this.part("legend"));
    const { svgs, [name]: chart } = this.light;
    return svgs[name === "graph" ? this.choices.graph : name] ?? plotSvg(chart);
  }

  async show(data, dark = false) {
    this.light = data;
    if (dark) data = darkened(data);
    const moved = data.pair !== this.data?.pair;
    if (moved || !data.words[this.selected]) {
      Object.assign(this, { selected: null, choosingHead: false });
    }
    this.data = data;
    this.root.toggleAttribute("data-measuring", data.measuring);
    this.root.classList.toggle("dark", dark);
    this.root.classList.toggle("compact", data.compact);
    for (const [name, text] of Object.entries(data.sentences)) {
      this.part(name).textContent = text ?? "";
    }
    this.part("cautions").replaceChildren(...data.cautions.map((text) => element("p", "", text)));
    this.part("bars").replaceChildren(...data.bars.flatMap((bar) => this.bar(bar)));
    this.part("ranking").replaceChildren(
      ...data.evidence.map(({ words, text, badge, colour }) => {
        const chip = button(element("bdi", "", text), () => this.pick(words[0]));
        chip.append(" ", element("b", "", badge));
        chip.style.background = colour;
        return chip;
      }),
    );
    if (moved) this.part("heatmap").scrollTop = 0;
    await this.draw();
  }

  bar({ label, colour, now, before }) {
    const percent = (share) => `${(100 * share).toFixed(before === null ? 0 : 1)}%`;
    const track = element("span", "track", element("span", "fill"));
    track.firstChild.style.cssText = `width:${100 * now}%;background:${colour}`;
    if (before !== null) {
      track.append(element("span", "tick"));
      track.lastChild.style.left = `${100 * before}%`;
    }
    const chosen = label === this.data.sentences.label ? "chosen" : "";
    const value = before === null ? percent(now) : `${percent(before)} → ${percent(now)}`;
    return [element("span", chosen, label), track, element("span", `value ${chosen}`, value)];
  }

  writeText() {
    const { texts, legend, links, graphs, evidence } = this.data;
    this.part("text").innerHTML = texts[this.choices.graph];
    this.part("text").dir = this.part("text").firstChild.dir;
    for (const { words, badge, colour } of evidence) {
      const chips = words.map((word) => this.chip(word)).filter(Boolean);
      const sign = element("span", "badge", badge);
      for (const part of [...chips, sign]) part.style.background = colour;
      chips.at(-1)?.after(sign);
    }
    this.revealInText(evidence[0]?.words[0] ?? graphs.pruned.focus);
    for (const mark of this.part("text").querySelectorAll("[data-id]")) mark.tabIndex = 0;
    const lines = links.map(({ name, mark, colour }) => {
      const sample = element("b", "", mark);
      sample.style.color = colour;
      return element("span", "link", sample, " ", name);
    });
    this.part("legend").innerHTML = legend;
    this.part("links").replaceChildren(...lines.flatMap((line) => [line, " "]));
  }

  chip(word) {
    return this.part("text").querySelector(`[data-id="${word}"]`);
  }

  async draw() {
    const { data, choices } = this;
    delete this.root.dataset.drawn;
    this.writeText();
    for (const choice of this.root.querySelectorAll("[data-choice]")) {
      choice.setAttribute("aria-pressed", choices[choice.dataset.choice] === choice.value);
    }
    this.root.classList.toggle("costs", Boolean(choices.cost));
    let heatmap = data.heatmaps?.[choices.scale];
    if (heatmap && choices.order === "text") heatmap = inTextOrder(heatmap);
    const figures = { heatmap, influence: data.influence, convergence: data.convergence };
    for (const [name, figure] of Object.entries(figures)) {
      const panel = this.part(name).closest("figure");
      panel.hidden = !figure;
      if (!figure) continue;
      const width = figure === heatmap ? HeatmapPane.width(figure, choices.cost) : figure.layout.width;
      panel.style.flexBasis = `${Math.max(width + 18, 500)}px`;
    }
    this.part("graph").closest("figure").hidden = data.graphless;
    this.drawGraph(true);
    this.describe();
    // The pause lets the browser show what is ready, from the top of the view down.
    await new Promise((resume) => setTimeout(resume));
    if (heatmap) await this.heatmap.draw(heatmap, choices.cost);
    this.select(this.selected);
    await this.drawCharts();
    this.root.dataset.drawn = data.pair;
  }

  async drawCharts() {
    if (!this.root.querySelector("details").open) return;
    for (const name of ["influence", "convergence"]) {
      if (this.data[name]) await drawPlot(this.part(name), this.data[name]);
    }
  }

  // A selected word that the pruned graph lacks is drawn under it, tied to its nearest word there.
  drawGraph(anew = false) {
    const { graphs, words } = this.data;
    let graph = graphs[this.choices.graph];
    const node = ({ nodes }, word) => nodes.find(({ id }) => id === word);
    const guest = !node(graph, this.selected) && node(graphs.full, this.selected);
    if (guest) {
      const host = node(graph, words[guest.id].near);
      const label = `${guest.label} (not in the graph)`;
      const room = 3.6 * label.length + 20;
      const width = Math.max(graph.width, 2 * room);
      const x = Math.max(room, Math.min(host.x + 60, width - room));
      const tie = { from: host.id, to: guest.id, dashes: [2, 3], smooth: false, color: guest.color.border };
      const nodes = [...graph.nodes, { ...guest, label, x, y: graph.height + 8, borderWidth: 1 }];
      graph = { ...graph, nodes, edges: [...graph.edges, tie], width, height: graph.height + 34 };
    }
    if (anew || graph !== this.graph.graph) this.graph.draw(graph);
  }

  pick(word) {
    if (!this.choosingHead) return this.select(word);
    if (word === null) return;
    this.choosingHead = false;
    this.send({ action: "head", word: this.selected, head: word });
    this.describe();
  }

  select(word) {
    this.selected = word;
    this.root.dataset.selected = word;
    for (const chip of this.part("text").querySelectorAll("[data-id]")) {
      chip.classList.toggle("selected", chip.dataset.id === String(word));
    }
    this.revealInText(word);
    this.drawGraph();
    this.graph.select(word);
    [...this.part("ranking").children].forEach((chip, rank) => {
      chip.classList.toggle("selected", this.data.evidence[rank].words.includes(word));
    });
    const { top, row, rows } = this.data.influence?.layout.meta ?? { rows: [] };
    const mark = this.part("influence").nextElementSibling;
    mark.hidden = !rows.includes(word);
    mark.dataset.word = word;
    mark.style.cssText = `left:1px;right:1px;top:${top + rows.indexOf(word) * row}px;height:${row}px`;
    if (this.heatmap.meta) this.heatmap.select(word);
    this.describe();
  }

  revealInText(word) {
    const chip = this.chip(word);
    if (chip) scrollWithin(this.part("text").parentElement, null, chip.offsetTop);
  }

  describe() {
    const word = this.data.words[this.selected];
    if (!word) {
      const hint = "Select a word in any figure to see why it was kept or dropped";
      const more = this.send ? ", to hide it from the encoder, to force it in or out, or to correct its head." : ".";
      return this.part("word").replaceChildren(element("p", "muted", hint + more));
    }
    const reason = this.choosingHead ? "Now select its new head, in the same sentence." : word.reason;
    const facts = word.facts.map(([name, value]) =>
      element("span", "", element("span", "muted", `${name} `), value),
    );
    this.part("word").replaceChildren(
      element("span", "actions", ...(this.send ? this.actions(word) : [])),
      element("p", "", element("bdi", "chosen", word.name), " ", reason),
      element("p", "facts", ...facts),
    );
  }

  actions({ role, forced, hidden, root }) {
    const act = (text, action, more) =>
      button(text, () => this.send({ action, word: this.selected, ...more }));
    const choose = (text, choosingHead) =>
      button(text, () => Object.assign(this, { choosingHead }).describe());
    if (this.choosingHead) {
      const toRoot = root ? [] : [act("Make it the root", "head", { head: null })];
      return [...toRoot, choose("Cancel", false)];
    }
    const found = [act(hidden ? "Stop hiding" : "Hide", "hide"), choose("Correct head", true)];
    if (forced) return [act("Stop forcing", "force", { inside: null }), ...found];
    if (role === "event" || role === "path") return found;
    const inside = role !== "kept";
    return [act(inside ? "Force in" : "Force out", "force", { inside }), ...found];
  }
}
