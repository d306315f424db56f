// The linked panes. The whole view is a function of the state, which the URL fragment holds.
tp.Explorer = class {
  constructor(root) {
    this.root = root;
    this.entries = new Map(JSON.parse(root.dataset.variants).map((entry) => [entry.id, entry]));
    this.panes = [0, 1, 2].map(() => new tp.Pane((pane, line) => this.pick(pane, line)));
    [this.python, this.a, this.b] = this.panes;
    this.python.select.remove();
    this.python.root.querySelector("b").textContent = "Python";
    this.splitters = [this.splitter(this.python, this.a), this.splitter(this.a, this.b)];
    root.querySelector(".panes").append(this.python.root, this.splitters[0], this.a.root, this.splitters[1], this.b.root);
    this.controls = Object.fromEntries([...root.querySelectorAll(".tools [name]")].map((control) => [control.name, control]));
    const { variant, diff, quiet, search } = this.controls;
    this.b.select.ariaLabel = "Second stage";
    root.querySelector(".tools").insertBefore(tp.element("label", {}, "Second stage ", (this.second = tp.element("select"))), search);
    for (const [key, control] of [["v", variant], ["diff", diff], ["a", this.a.select], ["b", this.b.select], ["b", this.second]]) {
      control.onchange = () => this.change({ [key]: control.value });
    }
    quiet.onchange = () => this.change({});
    search.oninput = () => this.search();
    search.onkeydown = (event) => event.key === "Enter" && this.panes.forEach((pane) => pane.step(event.shiftKey ? -1 : 1));
  }

  splitter(left, right) {
    const bar = tp.element("div", { className: "splitter", tabIndex: 0, role: "separator", ariaLabel: "Resize panes", ariaValueNow: 50 });
    const move = (pixels) => {
      const widths = new Map(this.panes.map((pane) => [pane, pane.root.offsetWidth || 400]));
      const both = widths.get(left) + widths.get(right);
      const width = Math.min(Math.max(widths.get(left) + pixels, 80), both - 80);
      widths.set(left, width).set(right, both - width).forEach((grow, pane) => (pane.root.style.flexGrow = grow));
      bar.ariaValueNow = Math.round((100 * width) / both);
    };
    bar.onpointerdown = (event) => bar.setPointerCapture(event.pointerId);
    bar.onpointermove = (event) => bar.hasPointerCapture(event.pointerId) && move(event.clientX - bar.getBoundingClientRect().x - 3);
    bar.onkeydown = ({ key }) => void (/Left|Right/.test(key) && move(key === "ArrowLeft" ? -40 : 40));
    return bar;
  }

  variant(id) {
    const entry = this.entries.get(id);
    return (entry.loaded ??= tp.load(entry.data).then((data) => new tp.Variant(entry, data)));
  }

  async open(fragment) {
    if (!fragment && this.state) return;
    const asked = Object.fromEntries(new URLSearchParams(fragment));
    const unknown = Object.keys(asked).filter((key) => !["v", "a", "b", "diff", "line"].includes(key));
    for (const key of ["v", "diff"].filter((key) => key in asked)) {
      const id = [...this.entries.keys()].find((id) => asked[key] && id.startsWith(asked[key].slice(0, 8)));
      if (!id) unknown.push(`variant ${asked[key]}`);
      asked[key] = id;
    }
    if (fragment) this.root.previousElementSibling.scrollIntoView();
    unknown.push(...(await this.render({ ...asked, v: asked.v ?? this.root.dataset.lead })));
    if (unknown.length) tp.notice(`This page has no ${unknown.join(", ")}. The link may be from another build.`);
  }

  async change(changes) {
    const { line } = this.state;
    const ofStage = this.current?.stages.has(line?.slice(0, line.lastIndexOf(":")));
    const moved = changes.v || changes.a || changes.b;
    await this.render({ ...this.state, ...changes, line: ofStage && moved ? this.place : line });
    this.remember();
  }

  remember() {
    const parts = ["v", "a", "b", "diff", "line"].filter((key) => this.state[key]).map((key) => `${key}=${encodeURIComponent(this.state[key])}`);
    tp.setFragment(parts.join("&").replaceAll("%3A", ":").replaceAll("%2F", "/"));
    tp.notice("");
  }

  // Shows a state, and returns what it asks for that does not exist.
  async render(state) {
    const turn = (this.turn = {});
    let variant, other;
    try {
      [variant, other] = await Promise.all([this.variant(state.v), state.diff && this.variant(state.diff)]);
    } catch (error) {
      tp.notice(error.message);
      return [];
    }
    const names = [...variant.stages.keys()];
    const unknown = [state.a, state.b].filter((name) => name && name !== "none" && !names.includes(name)).map((name) => `stage ${name}`);
    const lined = names.find((name) => state.line?.startsWith(`${name}:`));
    if (!names.includes(state.a)) state.a = names.includes("ttgir") ? "ttgir" : names.at(-1);
    if (!names.includes(state.b) && state.b !== "none") state.b = ["ptx", "amdgcn"].find((name) => names.includes(name)) ?? "none";
    if (lined && lined !== state.a) state.b = lined;
    if (state.a === state.b) state.b = ["ptx", "amdgcn"].find((name) => names.includes(name) && name !== state.a) ?? "none";
    const [a, b, old] = await Promise.all([variant.stage(state.a), variant.stage(state.b), other && other.stage(state.a)]);
    if (turn !== this.turn) return [];
    Object.assign(this, { state, current: variant });
    this.showControls(variant, state);
    if (other && a) this.showDiff(old, a);
    else if (!this.showStages(variant, a, b)) unknown.push(`line ${state.line}`);
    this.splitters.forEach((bar, at) => (bar.hidden = this.panes[at].root.hidden || this.panes[at + 1].root.hidden));
    this.root.dataset.shown = [state.v, state.a, state.b, state.diff].join(" ").trim();
    return unknown;
  }

  showControls(variant, state) {
    for (const [select, value] of [[this.a.select, state.a], [this.b.select, state.b], [this.second, state.b]]) {
      select.replaceChildren(...[...variant.stages.values()].map((stage) => new Option(stage.title, stage.name)));
      if (select !== this.a.select) select.append(new Option("none", "none"));
      select.value = value;
    }
    this.second.parentNode.hidden = state.b !== "none" || variant.stages.size < 2;
    this.controls.variant.value = state.v;
    this.controls.diff.value = state.diff ?? "";
    for (const details of document.querySelectorAll("details.variant")) details.open ||= details.dataset.variant === state.v;
  }

  showDiff(old, now) {
    const { v, diff: other } = this.state;
    const diff = tp.lineDiff(old ?? { lines: [], quiet: [] }, now);
    [this.python, this.b].forEach((pane) => pane.show(null));
    this.a.show(diff);
    this.a.mark((line) => diff.kinds[line] && !diff.kinds[line - 1]);
    this.a.marked.clear();
    this.a.draw();
    const count = (kind) => diff.kinds.filter((each) => each === kind).length;
    this.say(`From ${other} to ${v}: ${count("removed")} lines removed, ${count("added")} added. Locations and numbering are ignored.`);
  }

  // False if the state's line does not exist.
  showStages(variant, a, b) {
    const { line } = this.state;
    const cut = line?.lastIndexOf(":");
    const pane = [a, b].some((doc) => doc && doc.name === line?.slice(0, cut)) ? (a.name === line.slice(0, cut) ? this.a : this.b) : this.python;
    const at = pane === this.python ? variant.python.places.indexOf(line) : Number(line.slice(cut + 1)) - 1;
    this.python.show(variant.counted(b ?? a));
    for (const [each, doc] of [[this.a, a], [this.b, b]]) {
      const wanted = each === pane && doc.lines[at] !== undefined && !doc.quiet.includes(at);
      each.show(doc, doc && this.controls.quiet.checked && !wanted ? doc.quiet : undefined);
    }
    this.say(a ? `Pick a line to mark its counterparts. The figure beside a Python line counts its ${(b ?? a).title} instructions.` : "No stage was finished.");
    if (pane.doc.lines[at] === undefined) {
      if (this.controls.search.value) this.search();
      return !line;
    }
    this.mark(pane, at);
    pane.go(at, true);
    return true;
  }

  pick(pane, line) {
    if (this.state.diff) return pane.go(line, false);
    this.mark(pane, line);
    this.state.line = pane === this.python ? pane.doc.places[line] : `${pane.doc.name}:${line + 1}`;
    this.remember();
  }

  // A Python line marks all that it became, callees included. An IR line marks the lines with its own call chain.
  mark(from, line) {
    const { chains } = this.current;
    const picked = from === this.python ? null : from.doc.locations[line];
    const places = picked === null ? [from.doc.places[line]].filter(Boolean) : chains[picked];
    const wanted = chains.map((chain, at) => (picked === null ? chain.includes(places[0]) : at > 0 && at === picked));
    const own = this.python.doc.places;
    const recorded = places.map((place) => own.indexOf(place)).find((at) => !this.python.doc.lines[at].startsWith("# source not"));
    this.place = places[0];
    this.python.mark((at) => places.includes(own[at]), from === this.python ? line : undefined, true);
    if (from !== this.python && recorded !== undefined) this.python.go(recorded, true);
    for (const pane of [this.a, this.b].filter((pane) => pane.doc)) {
      pane.mark((at) => wanted[pane.doc.locations[at]], pane === from ? line : undefined, true);
    }
    const callers = picked === null ? chains.filter((_, at) => wanted[at]).map((chain) => chain.slice(chain.indexOf(places[0]))) : [places];
    const paths = [...new Set(callers.map((chain) => chain.join(" ← inlined at ")))];
    this.say(paths.slice(0, 3).join("; ") || (picked === null ? "This line became no code." : "This line has no source location."));
  }

  search() {
    const text = this.controls.search.value.toLowerCase();
    for (const pane of this.panes.filter((pane) => pane.doc)) {
      pane.doc.lower ??= pane.doc.lines.map((line) => line.toLowerCase());
      pane.mark((at) => text && pane.doc.lower[at].includes(text), undefined, Boolean(text));
    }
  }

  say(text) {
    this.root.querySelector(".chain").textContent = text;
  }
};

tp.setups.push(() => {
  const root = document.getElementById("explorer");
  if (!root) return;
  const explorer = new tp.Explorer(root);
  tp.onFragment = (fragment) => explorer.open(fragment);
});
