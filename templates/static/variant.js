// One variant's listings: its stages, unpacked when first shown, and its Python.
// A place is "file:line". A chain is the place that code came from, followed by the places that it was inlined at.

/**
 * An item of the explorer's data-variants.
 * @typedef {object} VariantEntry
 * @property {string} id
 * @property {string} data The path of its data file.
 * @property {number[]} sources Indices into the page's #sources.
 */

/**
 * A data file, as site/stage_data.py writes it.
 * @typedef {object} VariantData
 * @property {string[]} files
 * @property {[file: number, line: number][][]} chains
 * @property {PackedStage[]} stages
 */

/**
 * @typedef {{name: string, title: string, language: string, text: string, locations: string}} PackedStage
 */

/**
 * `quiet` has the lines that hold more than debug information.
 * @typedef {Listing & {name: string, locations: Uint32Array, quiet: number[]}} StageListing
 */

/**
 * A heading that names a file has no place.
 * @typedef {Listing & {places: (string | null)[]}} PythonListing
 */

const NOT_RECORDED = "# source not recorded";

/** @param {string} place Or "stage:line". */
function splitPlace(place) {
  const colon = place.lastIndexOf(":");
  return { file: place.slice(0, colon), number: place.slice(colon + 1) };
}

class Variant {
  /** @type {Map<string, Promise<StageListing>>} */
  #unpacked = new Map();

  /**
   * @param {VariantEntry} entry
   * @param {VariantData} data
   */
  constructor(entry, data) {
    this.entry = entry;
    this.stages = new Map(data.stages.map((stage) => [stage.name, stage]));
    this.chains = data.chains.map((chain) => chain.map(([file, line]) => `${data.files[file]}:${line}`));
    this.python = pythonListing(entry, new Set(this.chains.flat()));
  }

  /**
   * @param {string | undefined} name
   * @returns {Promise<StageListing> | null}
   */
  stage(name) {
    const stage = this.stages.get(name ?? "");
    if (!stage) return null;
    const listing = this.#unpacked.get(stage.name) ?? this.#unpack(stage);
    this.#unpacked.set(stage.name, listing);
    return listing;
  }

  /**
   * @param {PackedStage} stage
   * @returns {Promise<StageListing>}
   */
  async #unpack(stage) {
    const { name, title, language } = stage;
    const [text, locations] = await Promise.all([inflate(stage.text).text(), inflate(stage.locations).arrayBuffer()]);
    const lines = text.split("\n");
    const pattern = SYNTAX.noise[language];
    const noise = pattern ? new RegExp(pattern) : null;
    const quiet = Array.from(lines.keys()).filter((at) => !noise?.test(lines[at]));
    const fileName = `${this.entry.id}.${name}`;
    return { name, title, language, fileName, lines, quiet, locations: new Uint32Array(locations) };
  }

  /**
   * The Python with, beside each line, the number of lines that it became in a stage, inlined callees included.
   * @param {StageListing | null} stage
   * @returns {Listing}
   */
  countedPython(stage) {
    const byChain = new Uint32Array(this.chains.length);
    for (const location of stage?.locations ?? []) byChain[location]++;
    /** @type {Map<string | null, number>} */
    const byPlace = new Map();
    this.chains.forEach((chain, at) => {
      for (const place of new Set(chain)) byPlace.set(place, (byPlace.get(place) ?? 0) + byChain[at]);
    });
    const counts = this.python.places.map((place) => byPlace.get(place));
    return { ...this.python, counts, countTitle: `Instructions in ${stage?.title}` };
  }
}

/** @typedef {{file: string, number: number | string, text: string, tokens: Token[]}} SourceLine */

/**
 * @param {VariantEntry} entry
 * @returns {SourceLine[]} Each function's lines, and an empty one after it.
 */
function recordedLines(entry) {
  const sources = findAll(document, "#sources pre", HTMLElement);
  return entry.sources.flatMap((index) => {
    const { dataset, textContent } = sources[index];
    const text = `${textContent.trimEnd()}\n`;
    const lines = text.split("\n");
    const file = required(dataset.file);
    return tokenise(text, "python").map((tokens, at) => ({
      file,
      number: Number(dataset.line) + at,
      text: lines[at],
      tokens,
    }));
  });
}

/**
 * A line that the IR names but the log lacks gets a stand-in, so that it can be picked.
 * @param {SourceLine[]} recorded
 * @param {Set<string>} used
 * @returns {SourceLine[]}
 */
function standInLines(recorded, used) {
  const known = new Set(recorded.map(({ file, number }) => `${file}:${number}`));
  const missing = [...used].filter((place) => !known.has(place)).sort(naturalOrder.compare);
  const tokens = [{ text: NOT_RECORDED, className: "c" }];
  return missing.map((place) => ({ ...splitPlace(place), text: NOT_RECORDED, tokens }));
}

/**
 * All of a variant's sources in one listing, with a heading wherever the file changes.
 * @param {VariantEntry} entry
 * @param {Set<string>} used The places that the IR names.
 * @returns {PythonListing}
 */
function pythonListing(entry, used) {
  const recorded = recordedLines(entry);
  const rows = [];
  let lastFile = null;
  for (const { file, number, text, tokens } of [...recorded, ...standInLines(recorded, used)]) {
    if (file !== lastFile) {
      rows.push({ text: `# ${file}`, tokens: [{ text: file, className: "" }], kind: "file", number: "", place: null });
      lastFile = file;
    }
    const place = `${file}:${number}`;
    rows.push({ text, tokens, kind: used.has(place) ? "linked" : "", number, place });
  }
  return {
    title: "Python",
    language: "python",
    fileName: `${entry.id}.py`,
    lines: rows.map((row) => row.text),
    tokens: rows.map((row) => row.tokens),
    kinds: rows.map((row) => row.kind),
    numbers: rows.map((row) => row.number),
    places: rows.map((row) => row.place),
  };
}
