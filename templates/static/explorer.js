// The linked panes. The whole view is a function of the state.

const MOST_CHAINS = 3;

class Explorer {
  /** @type {{state: State, variant: Variant} | null} */
  #shown = null;
  /** @type {string | undefined} The Python behind the picked line, which outlasts a change of stage or variant. */
  #pickedPlace;
  /** @type {Map<string, Promise<Variant>>} */
  #variants = new Map();
  #renderings = 0;

  /**
   * @param {HTMLElement} root
   * @param {Host} host
   */
  constructor(root, host) {
    this.root = root;
    this.host = host;
    /** @type {VariantEntry[]} */
    const entries = JSON.parse(required(root.dataset.variants));
    this.entries = new Map(entries.map((entry) => [entry.id, entry]));

    const makePane = () => new Pane((pane, line) => this.#pick(pane, line));
    this.python = makePane();
    this.a = makePane();
    this.b = makePane();
    this.panes = [this.python, this.a, this.b];
    this.python.select.remove();
    findOne(this.python.root, "b", HTMLElement).textContent = "Python";
    this.b.select.ariaLabel = "Second stage";
    const left = new Splitter(this.python, this.a, this.panes);
    const right = new Splitter(this.a, this.b, this.panes);
    this.splitters = [left, right];
    findOne(root, ".panes", HTMLElement).append(this.python.root, left.root, this.a.root, right.root, this.b.root);

    const tools = findOne(root, ".tools", HTMLElement);
    this.controls = {
      variant: findOne(tools, "[name=variant]", HTMLSelectElement),
      diff: findOne(tools, "[name=diff]", HTMLSelectElement),
      quiet: findOne(tools, "[name=quiet]", HTMLInputElement),
      search: findOne(tools, "[name=search]", HTMLInputElement),
      // Stands in for the second pane's own menu while that pane is hidden.
      secondStage: makeElement("select"),
    };
    this.controls.search.before(makeElement("label", {}, "Second stage ", this.controls.secondStage));
    this.#listen();
  }

  #listen() {
    const { variant, diff, quiet, search, secondStage } = this.controls;
    variant.onchange = () => this.#change({ v: variant.value });
    diff.onchange = () => this.#change({ diff: diff.value });
    this.a.select.onchange = () => this.#change({ a: this.a.select.value });
    this.b.select.onchange = () => this.#change({ b: this.b.select.value });
    secondStage.onchange = () => this.#change({ b: secondStage.value });
    quiet.onchange = () => this.#change({});
    search.oninput = () => this.#search();
    search.onkeydown = (event) => {
      if (event.key !== "Enter") return;
      for (const pane of this.panes) pane.step(event.shiftKey ? -1 : 1);
    };
  }

  /** @param {string} fragment Empty to keep what is shown, or to start with the leading variant. */
  async open(fragment) {
    if (!fragment && this.#shown) return;
    const { state, unknown } = parseState(fragment, [...this.entries.keys()], required(this.root.dataset.lead));
    if (fragment) this.root.previousElementSibling?.scrollIntoView();
    unknown.push(...(await this.#render(state)));
    if (unknown.length > 0) showNotice(`This page has no ${unknown.join(", ")}. The link may be from another build.`);
  }

  /** @param {Partial<State>} changes */
  async #change(changes) {
    if (!this.#shown) return;
    const { state, variant } = this.#shown;
    const pickedInStage = state.line && variant.stages.has(splitPlace(state.line).file);
    const moved = changes.v || changes.a || changes.b;
    await this.#render({ ...state, ...changes, line: pickedInStage && moved ? this.#pickedPlace : state.line });
    this.#remember();
  }

  #remember() {
    this.host.setFragment(formatState(required(this.#shown).state));
    showNotice("");
  }

  /** @param {string} id */
  #variant(id) {
    let variant = this.#variants.get(id);
    if (!variant) {
      const entry = required(this.entries.get(id));
      variant = this.host.load(entry.data).then((data) => new Variant(entry, /** @type {VariantData} */ (data)));
      this.#variants.set(id, variant);
    }
    return variant;
  }

  /**
   * @param {State} asked
   * @returns {Promise<string[]>} What the state asks for that does not exist.
   */
  async #render(asked) {
    const rendering = ++this.#renderings;
    let variants;
    try {
      variants = await Promise.all([this.#variant(asked.v), asked.diff ? this.#variant(asked.diff) : null]);
    } catch (error) {
      showError(error);
      return [];
    }
    const [variant, other] = variants;
    const state = withKnownStages(asked, [...variant.stages.keys()]);
    const [a, b, old] = await Promise.all([variant.stage(state.a), variant.stage(state.b), other?.stage(state.a)]);
    const overtaken = rendering !== this.#renderings;
    if (overtaken) return [];

    const unknown = [asked.a, asked.b]
      .filter((name) => name && name !== NO_STAGE && !variant.stages.has(name))
      .map((name) => `stage ${name}`);
    this.#shown = { state, variant };
    this.#showControls(variant, state);
    if (other && a) {
      this.#showDiff(state, lineDiff(old ?? { lines: [], quiet: [] }, a));
    } else {
      const lineFound = this.#showStages(variant, a, b, state.line);
      if (state.line && !lineFound) unknown.push(`line ${state.line}`);
    }
    for (const splitter of this.splitters) splitter.showIfBetweenPanes();
    this.root.dataset.shown = [state.v, state.a, state.b, state.diff].join(" ").trim();
    return unknown;
  }

  /**
   * @param {Variant} variant
   * @param {State} state
   */
  #showControls(variant, state) {
    const { controls } = this;
    const stageOptions = () => [...variant.stages.values()].map((stage) => new Option(stage.title, stage.name));
    this.a.select.replaceChildren(...stageOptions());
    this.a.select.value = state.a ?? "";
    for (const select of [this.b.select, controls.secondStage]) {
      select.replaceChildren(...stageOptions(), new Option(NO_STAGE, NO_STAGE));
      select.value = state.b ?? NO_STAGE;
    }
    required(controls.secondStage.parentElement).hidden = state.b !== NO_STAGE || variant.stages.size < 2;
    controls.variant.value = state.v;
    controls.diff.value = state.diff ?? "";
    for (const details of findAll(document, "details.variant", HTMLDetailsElement)) {
      if (details.dataset.variant === state.v) details.open = true;
    }
  }

  /**
   * @param {State} state
   * @param {DiffListing} diff
   */
  #showDiff(state, diff) {
    this.python.show(null);
    this.b.show(null);
    this.a.show(diff);
    /** @param {number} line */
    const startsChange = (line) => Boolean(diff.kinds[line]) && !diff.kinds[line - 1];
    this.a.mark(startsChange, { highlight: false });
    const removed = diff.kinds.filter((kind) => kind === "removed").length;
    const added = diff.kinds.filter((kind) => kind === "added").length;
    const counts = `${removed} lines removed, ${added} added`;
    this.#say(`From ${state.diff} to ${state.v}: ${counts}. Locations and numbering are ignored.`);
  }

  /**
   * @param {Variant} variant
   * @param {StageListing | null} a
   * @param {StageListing | null} b
   * @param {State["line"]} line
   * @returns {boolean} Whether the line was found.
   */
  #showStages(variant, a, b, line) {
    const picked = this.#locate(variant, a, b, line);
    /** @type {(pane: Pane, stage: StageListing | null) => void} */
    const showStage = (pane, stage) => {
      const wouldHidePick = picked?.pane === pane && !stage?.quiet.includes(picked.at);
      pane.show(stage, this.controls.quiet.checked && !wouldHidePick ? stage?.quiet : undefined);
    };
    const last = b ?? a;
    this.python.show(variant.countedPython(last));
    showStage(this.a, a);
    showStage(this.b, b);
    if (last) {
      const figures = `The figure beside a Python line counts its ${last.title} instructions.`;
      this.#say(`Pick a line to mark its counterparts. ${figures}`);
    } else {
      this.#say("No stage was finished.");
    }
    if (picked) {
      this.#mark(picked.pane, picked.at);
      picked.pane.go(picked.at, { centre: true });
    } else if (this.controls.search.value) {
      this.#search();
    }
    return picked !== null;
  }

  /**
   * @param {Variant} variant
   * @param {StageListing | null} a
   * @param {StageListing | null} b
   * @param {State["line"]} line
   * @returns {{pane: Pane, at: number} | null}
   */
  #locate(variant, a, b, line) {
    if (line === undefined) return null;
    const { file, number } = splitPlace(line ?? "");
    const stage = [a, b].find((one) => one?.name === file);
    if (stage) {
      const at = Number(number) - 1;
      if (stage.lines[at] === undefined) return null;
      return { pane: stage === a ? this.a : this.b, at };
    }
    const at = variant.python.places.indexOf(line);
    return at < 0 ? null : { pane: this.python, at };
  }

  /**
   * @param {Pane} pane
   * @param {number} line
   */
  #pick(pane, line) {
    const { state, variant } = required(this.#shown);
    if (state.diff) {
      pane.go(line, { centre: false });
      return;
    }
    this.#mark(pane, line);
    state.line = pane === this.python ? variant.python.places[line] : `${pane.listing?.name}:${line + 1}`;
    this.#remember();
  }

  /**
   * @param {Pane} pane
   * @param {number} line
   */
  #mark(pane, line) {
    const { variant } = required(this.#shown);
    if (pane === this.python) this.#markFromPython(variant, line);
    else this.#markFromStage(variant, pane, line);
  }

  /**
   * Marks all that a Python line became, callees included.
   * @param {Variant} variant
   * @param {number} line
   */
  #markFromPython({ chains, python }, line) {
    const place = python.places[line];
    const fromPlace = chains.map((chain) =>
      place && chain.includes(place) ? chain.slice(chain.indexOf(place)) : null,
    );
    this.#pickedPlace = place ?? undefined;
    this.python.mark((at) => place !== null && python.places[at] === place, { current: line, sayIfNone: true });
    this.#markStages((location) => Boolean(fromPlace[location]), this.python, line);
    const callers = fromPlace.filter((chain) => chain !== null);
    this.#say(describeChains(callers) || "This line became no code.");
  }

  /**
   * Marks the lines that share an IR line's chain, and the Python along it.
   * @param {Variant} variant
   * @param {Pane} pane
   * @param {number} line
   */
  #markFromStage({ chains, python }, pane, line) {
    const picked = required(pane.listing?.locations)[line];
    const chain = chains[picked];
    const pythonLines = chain.map((place) => python.places.indexOf(place));
    const recorded = pythonLines.find((at) => python.lines[at] !== NOT_RECORDED);
    this.#pickedPlace = chain[0];
    this.python.mark((at) => chain.some((place) => place === python.places[at]), { sayIfNone: true });
    if (recorded !== undefined) this.python.go(recorded, { centre: true });
    this.#markStages((location) => location > 0 && location === picked, pane, line);
    this.#say(describeChains([chain]) || "This line has no source location.");
  }

  /**
   * @param {(location: number) => boolean} isWanted
   * @param {Pane} pickedPane
   * @param {number} pickedLine
   */
  #markStages(isWanted, pickedPane, pickedLine) {
    for (const pane of [this.a, this.b]) {
      const locations = pane.listing?.locations;
      if (!locations) continue;
      const current = pane === pickedPane ? pickedLine : undefined;
      pane.mark((at) => isWanted(locations[at]), { current, sayIfNone: true });
    }
  }

  #search() {
    const text = this.controls.search.value.toLowerCase();
    for (const pane of this.panes) pane.search(text);
  }

  /** @param {string} text */
  #say(text) {
    findOne(this.root, ".chain", HTMLElement).textContent = text;
  }
}

/** @param {string[][]} chains */
function describeChains(chains) {
  const distinct = new Set(chains.map((chain) => chain.join(" ← inlined at ")));
  return [...distinct].slice(0, MOST_CHAINS).join("; ");
}
