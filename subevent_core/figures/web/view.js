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
    this.choices = { graph: "pruned", scale: "shares", order: "kept" };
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
    for (const choice of root.querySelectorAll("[data-choice]")) {
      choice.onclick = () => {
        this.choices[choice.dataset.choice] = choice.value;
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
    if (name === "graph") return graphSvg(this.graph, this.part("graph-legend"));
    if (name === "text") return textSvg(this.part("text"), this.part("legend"));
    return plotSvg(name === "heatmap" ? this.heatmap.figure : this.data[name]);
  }

  async show(data, dark = false) {
    if (dark) data = darkened(data);
    const moved = data.pair !== this.data?.pair;
    if (moved || !data.words[this.selected]) this.selected = null;
    Object.assign(this, { data, choosingHead: false });
    this.root.classList.toggle("dark", dark);
    this.root.classList.toggle("compact", data.compact);
    for (const [name, text] of Object.entries(data.sentences)) {
      this.part(name).textContent = text ?? "";
    }
    this.part("cautions").replaceChildren(...data.cautions.map((text) => element("p", "", text)));
    this.part("bars").replaceChildren(...data.bars.flatMap((bar) => this.bar(bar)));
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
    const { texts, legend, links, graphs } = this.data;
    this.part("text").innerHTML = texts[this.choices.graph];
    this.part("text").dir = this.part("text").firstChild.dir;
    this.revealInText(graphs.pruned.focus);
    for (const mark of this.part("text").querySelectorAll("[data-id]")) mark.tabIndex = 0;
    const lines = links.map(({ name, mark, colour }) => {
      const sample = element("b", "", mark);
      sample.style.color = colour;
      return element("span", "link", sample, element("span", "", name));
    });
    this.part("legend").innerHTML = this.part("graph-legend").innerHTML = legend;
    this.part("graph-legend").firstChild.append(...lines);
  }

  async draw() {
    const { data, choices } = this;
    delete this.root.dataset.drawn;
    this.writeText();
    for (const choice of this.root.querySelectorAll("[data-choice]")) {
      choice.setAttribute("aria-pressed", choices[choice.dataset.choice] === choice.value);
    }
    const heatmap = data.heatmaps?.[`${choices.scale} ${choices.order}`];
    const figures = { heatmap, influence: data.influence, convergence: data.convergence };
    for (const [name, figure] of Object.entries(figures)) {
      const panel = this.part(name).closest("figure");
      panel.hidden = !figure;
      if (figure) panel.style.flexBasis = `${figure.layout.width + 18}px`;
    }
    const graph = data.graphs[choices.graph];
    const narrowest = data.graphs.pruned.width * GraphPane.SMALLEST + 18;
    this.part("graph").closest("figure").style.flexBasis = `${narrowest}px`;
    this.graph.draw(graph);
    this.describe();
    // Each pause lets the browser show what is ready, from the top of the view down.
    const pause = () => new Promise((resume) => setTimeout(resume));
    if (heatmap) await pause().then(() => this.heatmap.draw(heatmap));
    this.select(this.selected);
    for (const name of ["influence", "convergence"]) {
      if (figures[name]) await pause().then(() => drawPlot(this.part(name), figures[name]));
    }
    this.root.dataset.drawn = data.pair;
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
    this.graph.select(word);
    if (this.heatmap.meta) this.heatmap.select(word);
    this.describe();
  }

  revealInText(word) {
    const chip = this.part("text").querySelector(`[data-id="${word}"]`);
    if (chip) scrollWithin(this.part("text").parentElement, null, chip.offsetTop);
  }

  describe() {
    const word = this.data.words[this.selected];
    if (!word) {
      const hint = "Select a word in any figure to see why it was kept or dropped";
      const more = this.send ? ", to force it in or out, or to correct its head." : ".";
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

  actions({ role, forced, root }) {
    const act = (text, action, more) =>
      button(text, () => this.send({ action, word: this.selected, ...more }));
    const choose = (text, choosingHead) =>
      button(text, () => Object.assign(this, { choosingHead }).describe());
    if (this.choosingHead) {
      const toRoot = root ? [] : [act("Make it the root", "head", { head: null })];
      return [...toRoot, choose("Cancel", false)];
    }
    const found = [choose("Correct head", true)];
    if (forced) return [act("Stop forcing", "force", { inside: null }), ...found];
    if (role === "event" || role === "path") return found;
    const inside = role !== "kept";
    return [act(inside ? "Force in" : "Force out", "force", { inside }), ...found];
  }
}
