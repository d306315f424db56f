// One variant's documents: its stages, unpacked when first shown, and its Python.
tp.Variant = class {
  constructor(entry, data) {
    this.entry = entry;
    this.stages = new Map(data.stages.map((stage) => [stage.name, stage]));
    this.chains = data.chains.map((chain) => chain.map(([file, line]) => `${data.files[file]}:${line}`));
    this.python = this.joinSources();
  }

  stage(name) {
    const stage = this.stages.get(name);
    return stage ? (stage.doc ??= this.unpack(stage)) : null;
  }

  async unpack({ name, title, language, text, locations }) {
    const [whole, ids] = await Promise.all([tp.inflate(text).text(), tp.inflate(locations).arrayBuffer()]);
    const lines = whole.split("\n");
    const noise = new RegExp(tp.noise[language] ?? "(?!)");
    const quiet = [];
    lines.forEach((line, at) => noise.test(line) || quiet.push(at));
    return { name, title, language, lines, quiet, locations: new Uint32Array(ids), fileName: `${this.entry.id}.${name}` };
  }

  // All sources in one list. A line that the IR names but the log lacks gets a stand-in, so that it can be picked.
  joinSources() {
    const doc = { name: "python", title: "Python", fileName: `${this.entry.id}.py`, lines: [], tokens: [], kinds: [], numbers: [], places: [] };
    const used = new Set(this.chains.flat());
    let current;
    const add = (file, number, text, tokens) => {
      if (file !== current) push(`# ${(current = file)}`, [[file, ""]], "file", "", null);
      push(text, tokens, used.has(`${file}:${number}`) ? "linked" : "", number, `${file}:${number}`);
    };
    const push = (...values) => ["lines", "tokens", "kinds", "numbers", "places"].forEach((list, at) => doc[list].push(values[at]));
    const sources = document.querySelectorAll("#sources pre");
    for (const { dataset, textContent } of this.entry.sources.map((at) => sources[at])) {
      const lines = `${textContent.trimEnd()}\n`.split("\n");
      tp.tokenise(lines.join("\n"), "python").forEach((tokens, at) => add(dataset.file, Number(dataset.line) + at, lines[at], tokens));
    }
    const known = new Set(doc.places);
    for (const place of [...used].filter((place) => !known.has(place)).sort(new Intl.Collator("en", { numeric: true }).compare)) {
      const cut = place.lastIndexOf(":");
      add(place.slice(0, cut), place.slice(cut + 1), "# source not recorded", [["# source not recorded", "c"]]);
    }
    return doc;
  }

  // The Python with, beside each line, the number of lines that it became in a stage, inlined callees included.
  counted(stage) {
    const byLocation = new Uint32Array(this.chains.length);
    for (const location of stage?.locations ?? []) byLocation[location]++;
    const byPlace = new Map();
    this.chains.forEach((chain, at) => new Set(chain).forEach((place) => byPlace.set(place, (byPlace.get(place) ?? 0) + byLocation[at])));
    return { ...this.python, counts: this.python.places.map((place) => byPlace.get(place)), countTitle: `Instructions in ${stage?.title}` };
  }
};
