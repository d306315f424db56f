"use strict";
const SYNTAX = {"rules": {"mlir": [["//.*|\\bloc\\((?:#loc\\d*\\)|.*\\)$)", "c"], ["\"(?:[^\"\\\\\\n]|\\\\.)*\"", "s"], ["%[\\w.$#-]+", "nv"], ["[#@^][\\w.$]+", "no"], ["![\\w.]+|\\b(?:tensor|[ifu]\\d+\\w*|bf16|index)\\b", "kt"], ["\\b(?:[a-z_]+\\.[\\w.]+|module)", "nf"], ["\\b\\d+(?=x)", "m"], ["\\b(?:0[xfdFD][0-9A-Fa-f]+|\\d+(?:\\.\\d+)?(?:[eE][-+]?\\d+)?)\\b", "m"], ["x(?=\\d|[!if]|bf)", ""], ["[A-Za-z_]\\w*", ""]], "llir": [[";.*|!dbg !\\d+", "c"], ["\"(?:[^\"\\\\\\n]|\\\\.)*\"", "s"], ["%[\\w.$-]+", "nv"], ["@[\\w.$]+", "nf"], ["[!#][\\w.]+", "no"], ["\\b(?:i\\d+|half|bfloat|float|double|ptr|void|label)\\b", "kt"], ["(?\u003c== )(?:tail )?[a-z]+|^ *(?:define|declare|store|br|ret|(?:tail )?call|fence|switch|unreachable)\\b", "k"], ["\\b(?:0[xfdFD][0-9A-Fa-f]+|\\d+(?:\\.\\d+)?(?:[eE][-+]?\\d+)?)\\b", "m"], ["[A-Za-z_]\\w*", ""]], "ptx": [["//.*|^[ \\t]*\\.loc\\b.*", "c"], ["\"(?:[^\"\\\\\\n]|\\\\.)*\"", "s"], ["@!?%?\\w+", "no"], ["%[\\w.]+", "nv"], ["\\$[\\w$]+", "no"], ["\\b[a-z]\\w*(?:\\.[\\w:]+)+|\\b(?:bra|ret|trap|exit)\\b", "nf"], ["\\.\\w+", "k"], ["\\b(?:0[xfdFD][0-9A-Fa-f]+|\\d+(?:\\.\\d+)?(?:[eE][-+]?\\d+)?)\\b", "m"], ["[A-Za-z_]\\w*", ""]], "amdgcn": [[";.*|^[ \\t]*\\.loc\\b.*", "c"], ["\"(?:[^\"\\\\\\n]|\\\\.)*\"", "s"], ["\\b(?:[vsa](?:\\d+\\b|\\[\\d+:\\d+\\])|vcc\\w*|exec\\w*|m0\\b)", "nv"], ["\\b(?:[vs]|ds|buffer|global|flat|scratch|tensor)_\\w+", "nf"], ["\\.L\\w+", "no"], ["\\.\\w+", "k"], ["\\b(?:0[xfdFD][0-9A-Fa-f]+|\\d+(?:\\.\\d+)?(?:[eE][-+]?\\d+)?)\\b", "m"], ["[A-Za-z_]\\w*", ""]], "sass": [["//.*|/\\*.*?\\*/", "c"], ["@!?\\w+|\\.L_\\w+", "no"], ["\\b(?:U?[RP](?:\\d+|Z|T)|SR\\w+)\\b", "nv"], ["\\b[A-Z][\\w.]*", "nf"], ["\\b(?:0[xfdFD][0-9A-Fa-f]+|\\d+(?:\\.\\d+)?(?:[eE][-+]?\\d+)?)\\b", "m"], ["[A-Za-z_]\\w*", ""]], "python": [["#.*", "c"], ["\\\"\\\"\\\"[\\s\\S]*?\\\"\\\"\\\"|'''[\\s\\S]*?'''|'(?:[^'\\\\\\n]|\\\\.)*'", "s"], ["\"(?:[^\"\\\\\\n]|\\\\.)*\"", "s"], ["^[ \\t]*@[\\w.]+", "no"], ["\\b(?:and|as|assert|break|class|continue|def|elif|else|except|finally|for|from|if|import|in|is|lambda|not|or|pass|raise|return|try|while|with|yield|None|True|False)\\b", "k"], ["[A-Za-z_]\\w*(?=\\()", "nf"], ["\\b(?:0[xfdFD][0-9A-Fa-f]+|\\d+(?:\\.\\d+)?(?:[eE][-+]?\\d+)?)\\b", "m"], ["[A-Za-z_]\\w*", ""]]}, "noise": {"mlir": "^#loc", "llir": "^!|^\\s*#dbg_|^\\s*$", "ptx": "^\\s*(?:\\.loc|\\.file|\\.b(?:8|16|32|64) |\\.section|// (?:begin|end) inline|\\$L__(?:tmp|func)|//\\s*$|$)", "amdgcn": "^\\s*(?:\\.(?:loc|file|cfi_|Ltmp|Lfunc|byte|long|short|quad|asci|uleb|Linfo|Ldebug|Lcu)|$)", "sass": "^\\s*(?://## |$)"}, "numbering": {"mlir": [[" loc\\((?:[^()\\n]|\\((?:[^()\\n]|\\([^()\\n]*\\))*\\))*\\)", ""], ["%[\\w.$-]+", "%_"], ["(#[a-z]+)\\d+", "\\1"]], "llir": [[",? !dbg !\\d+", ""], ["([%!#])[\\w.]*\\d+", "\\1_"], ["^\\d+:.*", "_:"], ["^(@assertFile).*", "\\1"]], "ptx": [["[ \\t]*//.*", ""], ["(%[a-z]+|\\$L__BB)[\\d_]+", "\\1"], ["(assertFile).*", "\\1"]], "amdgcn": [["[ \\t]*;.*", ""], ["\\b([vsa])(?:\\d+|\\[\\d+:\\d+\\])", "\\1"], ["(\\.LBB)[\\d_]+", "\\1"]], "sass": [["/\\*\\w+\\*/ *", ""], ["\\b(U?[RP])\\d+", "\\1"], ["(\\.L_x_)\\d+", "\\1"]]}};
// Finding and making elements, and giving the reader a notice, a copy or a download.

const COPIED_MILLISECONDS = 1200;
const DOWNLOAD_MILLISECONDS = 60000;

/**
 * A value that the templates always provide.
 * @template T
 * @param {T | null | undefined} value
 * @returns {T}
 */
function required(value) {
  if (value === null || value === undefined) throw new Error("The page lacks a part that its script needs.");
  return value;
}

/**
 * The first match of a selector, which must exist and be of the given type.
 * @template {Element} T
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
function findOne(root, selector, type) {
  const element = root.querySelector(selector);
  if (element instanceof type) return element;
  throw new Error(`The page has no ${selector}.`);
}

/**
 * @template {Element} T
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T[]}
 */
function findAll(root, selector, type) {
  return [...root.querySelectorAll(selector)].flatMap((element) => (element instanceof type ? [element] : []));
}

/**
 * The nearest match of a selector at or around an event's target.
 * @param {Event} event
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
function eventWithin({ target }, selector) {
  return target instanceof Element ? target.closest(selector) : null;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function makeElement(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {string} text Empty to hide the notice. */
function showNotice(text) {
  const notice = required(document.getElementById("notice"));
  notice.textContent = text;
  notice.hidden = !text;
}

/** @param {unknown} error */
function showError(error) {
  showNotice(error instanceof Error ? error.message : String(error));
}

/**
 * @param {string} text
 * @param {HTMLElement} button Shows for a moment that it worked.
 */
async function copyText(text, button) {
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(text);
  } else {
    // Plain HTTP has no clipboard API.
    const area = document.body.appendChild(makeElement("textarea", { value: text }));
    area.select();
    document.execCommand("copy");
    area.remove();
  }
  button.classList.add("done");
  setTimeout(() => button.classList.remove("done"), COPIED_MILLISECONDS);
}

/**
 * @param {string} name
 * @param {BlobPart} content
 */
function saveFile(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  makeElement("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MILLISECONDS);
}

// How a page reaches its data and its URL fragment. This is a folder's way, and single.js has a single file's.

/**
 * @typedef {object} Host
 * @property {() => string} fragment
 * @property {(fragment: string) => void} setFragment
 * @property {(path: string) => Promise<unknown>} load Takes a data file's path within the report.
 */

/** @type {Map<string, (data: unknown) => void>} */
const waitingForData = new Map();

// `fetch` does not work on file://, so a data file is a script that calls tp.loaded.
const tp = {
  /**
   * @param {string} path
   * @param {unknown} data
   */
  loaded(path, data) {
    waitingForData.get(path)?.(data);
  },
};

/** @type {Host} */
const folderHost = {
  fragment() {
    return location.hash.slice(1);
  },
  setFragment(fragment) {
    history.replaceState(null, "", `#${fragment}`);
  },
  load(path) {
    return new Promise((resolve, reject) => {
      waitingForData.set(path, resolve);
      const onerror = () => reject(new Error(`${path} is missing. Is this page still inside its report's folder?`));
      document.head.append(makeElement("script", { src: `../${path}`, onerror }));
    });
  },
};

/**
 * Unpacks what `deflated` in site/stage_data.py packed.
 * @param {string} base64
 * @returns {Response}
 */
function inflate(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

// The light and dark colour schemes, which Material calls "default" and "slate".

const SCHEME_KEY = "tpreport-scheme";

/** @param {string | null} chosen Null for the reader's earlier choice, or else the system's. */
function applyScheme(chosen) {
  let scheme = chosen;
  try {
    if (chosen) localStorage.setItem(SCHEME_KEY, chosen);
    scheme = localStorage.getItem(SCHEME_KEY);
  } catch {
    // Storage may be blocked; the choice then lasts for this page.
  }
  scheme ??= matchMedia("(prefers-color-scheme: dark)").matches ? "slate" : "default";
  document.body.dataset.mdColorScheme = scheme;
}

function setUpScheme() {
  applyScheme(null);
  document.addEventListener("click", (event) => {
    if (!eventWithin(event, "[data-action=theme]")) return;
    applyScheme(document.body.dataset.mdColorScheme === "slate" ? "default" : "slate");
  });
}

// Sorting and filtering.

const naturalOrder = new Intl.Collator("en", { numeric: true });

function setUpTables() {
  for (const table of findAll(document, "table.sortable", HTMLTableElement)) {
    for (const head of required(table.tHead).rows[0].cells) {
      if (!head.textContent) continue;
      const onclick = () => sortTable(table, head);
      head.append(makeElement("button", { type: "button", onclick }, ...head.childNodes));
    }
  }
  for (const input of findAll(document, "[data-filter]", HTMLInputElement)) setUpFilter(input);
}

/**
 * Numbers start with the largest and text with A. Sorting by the same column again reverses it.
 * @param {HTMLTableElement} table
 * @param {HTMLTableCellElement} head
 */
function sortTable(table, head) {
  const body = table.tBodies[0];
  const column = head.cellIndex;
  const numeric = head.classList.contains("n") || body.rows[0]?.cells[column].dataset.sort !== undefined;
  const descending = head.ariaSort ? head.ariaSort === "ascending" : numeric;
  for (const other of required(head.parentElement).children) other.removeAttribute("aria-sort");
  head.setAttribute("aria-sort", descending ? "descending" : "ascending");

  const direction = descending ? -1 : 1;
  const keyed = [...body.rows].map((row) => {
    const cell = row.cells[column];
    return { row, number: Number(cell.dataset.sort), text: cell.textContent };
  });
  keyed.sort((a, b) => direction * (numeric ? a.number - b.number : naturalOrder.compare(a.text, b.text)));
  body.replaceChildren(...keyed.map(({ row }) => row));
}

/**
 * Keeps the rows whose first and last cells hold every word typed.
 * @param {HTMLInputElement} input Its data-filter is the table's id.
 */
function setUpFilter(input) {
  /** @type {{row: HTMLTableRowElement, text: string}[] | undefined} */
  let searchable;
  input.oninput = () => {
    const id = input.dataset.filter;
    searchable ??= [...findOne(document, `#${id}`, HTMLTableElement).tBodies[0].rows].map((row) => ({
      row,
      text: `${row.firstChild?.textContent} ${row.lastChild?.textContent}`.toLowerCase(),
    }));
    const words = input.value.toLowerCase().split(/\s+/);
    for (const { row, text } of searchable) row.hidden = !words.every((word) => text.includes(word));
    const shown = searchable.filter(({ row }) => !row.hidden).length;
    findOne(document, `#${id}-count`, HTMLOutputElement).value = input.value ? `${shown} of ${searchable.length}` : "";
  };
}

// Colours text with the token rules that also define the Pygments lexers.

/**
 * @typedef {object} Token
 * @property {string} text
 * @property {string} className Empty for plain text.
 */

/**
 * One pattern per language, with a group for each rule.
 * @type {Record<string, RegExp>}
 */
const lexers = {};

/**
 * @param {string} text
 * @param {string} language
 * @returns {Token[][]} The tokens of each line.
 */
function tokenise(text, language) {
  /** @type {Token[][]} */
  const lines = [[]];
  const rules = SYNTAX.rules[language];
  let position = 0;
  if (rules) {
    lexers[language] ??= new RegExp(rules.map(([pattern]) => `(${pattern})`).join("|"), "gm");
    for (const match of text.matchAll(lexers[language])) {
      const group = match.findIndex((matched, index) => index > 0 && matched !== undefined);
      const [, className] = rules[group - 1];
      if (!className) continue;
      appendTokens(lines, text.slice(position, match.index), "");
      appendTokens(lines, match[0], className);
      position = match.index + match[0].length;
    }
  }
  appendTokens(lines, text.slice(position), "");
  return lines;
}

/**
 * @param {Token[][]} lines
 * @param {string} text May span lines.
 * @param {string} className
 */
function appendTokens(lines, text, className) {
  text.split("\n").forEach((piece, index) => {
    if (index > 0) lines.push([]);
    if (piece) lines[lines.length - 1].push({ text: piece, className });
  });
}

/**
 * @param {Token[]} tokens
 * @returns {(HTMLElement | string)[]}
 */
function paint(tokens) {
  return tokens.map(({ text, className }) => (className ? makeElement("span", { className }, text) : text));
}

// Folded sections fill themselves when first opened, and copy buttons copy.

/**
 * The packed HTML of the folds that did not fit into their page.
 * @typedef {{parts: string[]}} DeferredFolds
 */

class Folds {
  /** @type {Promise<DeferredFolds> | undefined} */
  #deferred;
  /** @type {WeakMap<HTMLDetailsElement, Promise<void>>} */
  #filled = new WeakMap();

  /** @param {Host} host */
  constructor(host) {
    this.host = host;
  }

  /** @param {HTMLDetailsElement} details */
  async fillOnce(details) {
    if (!this.#filled.has(details)) this.#filled.set(details, this.#fill(details).catch(showError));
    await this.#filled.get(details);
  }

  /** @param {HTMLDetailsElement} details */
  async #fill(details) {
    const { part, file } = details.dataset;
    if (part) {
      this.#deferred ??= /** @type {Promise<DeferredFolds>} */ (this.host.load(required(file)));
      const { parts } = await this.#deferred;
      details.insertAdjacentHTML("beforeend", await inflate(parts[Number(part)]).text());
    }
    for (const script of details.querySelectorAll(":scope > pre.script")) {
      const lines = tokenise(script.textContent, "python");
      script.replaceChildren(...lines.map((tokens, at) => makeElement("span", {}, at ? "\n" : "", ...paint(tokens))));
    }
  }
}

/**
 * @param {HTMLElement} button Its data-copy is the id of the element to copy.
 * @param {Folds} folds
 */
async function copyFromPage(button, folds) {
  const fold = required(button.parentNode).querySelector("details");
  if (fold) await folds.fillOnce(fold);
  let text = required(document.getElementById(required(button.dataset.copy))).textContent;
  // A file:// address would give away the reader's folders, and help nobody else.
  if ("link" in button.dataset && location.protocol.startsWith("http")) {
    text = `${text.slice(0, text.lastIndexOf("Report: "))}Report: ${location.href}\n`;
  }
  await copyText(text, button);
}

/** @param {Host} host */
function setUpFolds(host) {
  const page = required(document.getElementById("page"));
  const folds = new Folds(host);
  /** @param {Event} event */
  const onToggle = ({ target }) => {
    if (target instanceof HTMLDetailsElement && target.open) folds.fillOnce(target);
  };
  // The event does not bubble.
  page.addEventListener("toggle", onToggle, { capture: true });
  page.addEventListener("click", (event) => {
    const button = eventWithin(event, "[data-copy]");
    if (button) copyFromPage(button, folds);
  });
}

// One scrolling list of code lines. Only the lines on screen are in the document.

/**
 * What a pane shows. Each list has one item per line, and a line is known by its index.
 * @typedef {object} Listing
 * @property {string} title
 * @property {string} language
 * @property {string} fileName For downloads.
 * @property {string[]} lines
 * @property {string} [name] A stage's name.
 * @property {Uint32Array} [locations] Indices into the variant's chains, 0 for none.
 * @property {Token[][]} [tokens] Without them, each line is coloured when drawn.
 * @property {string[]} [kinds] CSS classes.
 * @property {(number | string)[]} [numbers] Without them, lines count from 1.
 * @property {(number | undefined)[]} [counts] Figures to show beside the lines.
 * @property {string} [countTitle]
 * @property {string[]} [lowerCase] Filled by the first search.
 */

const ROW_PIXELS = 18; // as .row in explorer.css
const SPARE_ROWS = 5;
const GUTTER_CHARACTERS = 24;
const MOST_COLOURED_CHARACTERS = 400;
const MOST_SHOWN_CHARACTERS = 20000;

class Pane {
  /** @type {Listing | null} */
  listing = null;
  /** @type {number[]} */
  #visible = [];
  /** @type {number[]} The lines that "next" and "previous" go through. */
  #marks = [];
  /** @type {Set<number>} */
  #highlighted = new Set();
  #current = -1;
  #sayIfNone = false;
  /** @type {Map<number, HTMLElement>} */
  #drawn = new Map();

  /** @param {(pane: Pane, line: number) => void} onPick */
  constructor(onPick) {
    const template = findOne(document, "#pane", HTMLTemplateElement);
    this.root = /** @type {HTMLElement} */ (required(template.content.firstElementChild).cloneNode(true));
    this.view = findOne(this.root, ".view", HTMLElement);
    this.sheet = findOne(this.root, ".sheet", HTMLElement);
    this.rows = findOne(this.root, ".rows", HTMLElement);
    this.select = findOne(this.root, "select", HTMLSelectElement);
    this.position = findOne(this.root, "output", HTMLOutputElement);
    this.onPick = onPick;
    this.show(null);
    this.#listen();
  }

  #listen() {
    /** @param {string} name */
    const button = (name) => findOne(this.root, `[name=${name}]`, HTMLButtonElement);
    const text = () => required(this.listing).lines.join("\n");
    button("previous").onclick = () => this.step(-1);
    button("next").onclick = () => this.step(1);
    button("copy").onclick = () => copyText(text(), button("copy"));
    button("download").onclick = () => saveFile(required(this.listing).fileName, `${text()}\n`);
    this.view.onscroll = () => this.#draw();
    this.view.onkeydown = (event) => this.#onKey(event);
    this.rows.onclick = (event) => {
      const row = eventWithin(event, ".row");
      if (row && getSelection()?.isCollapsed) this.onPick(this, Number(row.dataset.line));
    };
    new ResizeObserver(() => this.#draw()).observe(this.view);
  }

  /**
   * @param {Listing | null} listing Null hides the pane.
   * @param {number[]} [visible] By default, every line.
   */
  show(listing, visible) {
    if (listing !== this.listing) {
      this.view.scrollTo(0, 0);
      this.#drawn = new Map();
    }
    const lines = listing?.lines ?? [];
    this.listing = listing;
    this.#visible = visible ?? Array.from(lines.keys());
    this.root.hidden = !listing;
    this.view.ariaLabel = listing?.title ?? "";
    const widest = this.#visible.reduce((most, line) => Math.max(most, lines[line].length), 0);
    this.sheet.style.height = `${this.#visible.length * ROW_PIXELS}px`;
    this.sheet.style.width = `${Math.min(widest, MOST_SHOWN_CHARACTERS) + GUTTER_CHARACTERS}ch`;
    this.mark(() => false);
  }

  /**
   * Marks the lines that pass a test, and goes to `current`, or else centres the first of them.
   * @param {(line: number) => boolean} test
   * @param {{current?: number, sayIfNone?: boolean, highlight?: boolean}} options
   */
  mark(test, { current, sayIfNone = false, highlight = true } = {}) {
    this.#marks = this.#visible.filter(test);
    this.#highlighted = new Set(highlight ? this.#marks : []);
    this.#sayIfNone = sayIfNone;
    this.go(current ?? this.#marks[0] ?? -1, { centre: current === undefined });
  }

  /** @param {string} text In lower case. */
  search(text) {
    if (!this.listing) return;
    this.listing.lowerCase ??= this.listing.lines.map((line) => line.toLowerCase());
    const { lowerCase } = this.listing;
    const searching = text !== "";
    this.mark((line) => searching && lowerCase[line].includes(text), { sayIfNone: searching });
  }

  /**
   * Goes to the next or the previous mark, wrapping around.
   * @param {1 | -1} direction
   */
  step(direction) {
    const marks = this.#marks;
    if (marks.length === 0) return;
    const ahead = direction > 0 ? marks : marks.toReversed();
    const next = ahead.find((line) => Math.sign(line - this.#current) === direction);
    this.go(next ?? ahead[0], { centre: true });
  }

  /**
   * @param {number} line
   * @param {{centre: boolean}} options Without `centre`, the pane scrolls only if the line is off screen.
   */
  go(line, { centre }) {
    this.#current = line;
    this.position.value = this.#describePosition();
    const top = this.#visible.indexOf(line) * ROW_PIXELS;
    const { scrollTop, clientHeight } = this.view;
    const offScreen = top < scrollTop || top > scrollTop + clientHeight - ROW_PIXELS;
    if (top >= 0 && (centre || offScreen)) this.view.scrollTop = top - clientHeight / 2;
    this.#draw();
  }

  #describePosition() {
    const at = this.#marks.indexOf(this.#current);
    const total = this.#marks.length;
    if (at >= 0) return `${at + 1} of ${total}`;
    if (total > 0) return `${total} lines`;
    return this.#sayIfNone ? "no lines" : "";
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "ArrowDown") this.#pickNeighbour(1);
    else if (event.key === "ArrowUp") this.#pickNeighbour(-1);
    else if (event.key === "n") this.step(1);
    else if (event.key === "p") this.step(-1);
    else return;
    event.preventDefault();
  }

  /** @param {1 | -1} direction */
  #pickNeighbour(direction) {
    const at = this.#visible.indexOf(this.#current);
    const line = this.#visible[at < 0 ? this.#firstOnScreen() : at + direction];
    if (line !== undefined) this.onPick(this, line);
  }

  #firstOnScreen() {
    return Math.floor(this.view.scrollTop / ROW_PIXELS);
  }

  #draw() {
    if (!this.listing) return;
    const first = Math.max(this.#firstOnScreen() - SPARE_ROWS, 0);
    const count = Math.ceil(this.view.clientHeight / ROW_PIXELS) + 2 * SPARE_ROWS;
    /** @type {Map<number, HTMLElement>} */
    const rows = new Map();
    for (const line of this.#visible.slice(first, first + count)) {
      const row = this.#drawn.get(line) ?? makeRow(this.listing, line);
      row.classList.toggle("marked", this.#highlighted.has(line));
      row.classList.toggle("current", line === this.#current);
      rows.set(line, row);
    }
    updateChildren(this.rows, new Set(rows.values()));
    this.rows.style.top = `${first * ROW_PIXELS}px`;
    this.#drawn = rows;
  }
}

/**
 * Children that stay are not moved, so that a text selection survives scrolling.
 * @param {HTMLElement} parent
 * @param {Set<Element>} children
 */
function updateChildren(parent, children) {
  for (const child of [...parent.children]) {
    if (!children.has(child)) child.remove();
  }
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = child.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

/**
 * @param {Listing} listing
 * @param {number} line
 */
function makeRow(listing, line) {
  const kind = listing.kinds?.[line] ?? (listing.locations?.[line] ? "linked" : "");
  const row = makeElement("div", { className: `row ${kind}` }, ...paintLine(listing, line));
  row.dataset.line = String(line);
  row.dataset.number = String(listing.numbers?.[line] ?? line + 1);
  if (listing.counts && kind !== "file") {
    const count = makeElement("span", { className: "count", title: listing.countTitle });
    count.dataset.count = String(listing.counts[line] || "");
    row.prepend(count);
  }
  return row;
}

/**
 * @param {Listing} listing
 * @param {number} line
 */
function paintLine(listing, line) {
  if (listing.tokens) return paint(listing.tokens[line]);
  const text = listing.lines[line];
  const [tokens] = tokenise(text.slice(0, MOST_COLOURED_CHARACTERS), listing.language);
  const ellipsis = text.length > MOST_SHOWN_CHARACTERS ? "…" : "";
  return [...paint(tokens), text.slice(MOST_COLOURED_CHARACTERS, MOST_SHOWN_CHARACTERS) + ellipsis];
}

// The bar between two panes, which resizes them by pointer or arrow keys.

const HIDDEN_PANE_PIXELS = 400;
const NARROWEST_PANE_PIXELS = 80;
const ARROW_KEY_PIXELS = 40;
const HALF_SPLITTER_PIXELS = 3; // as .splitter in explorer.css

class Splitter {
  /**
   * @param {Pane} left
   * @param {Pane} right
   * @param {Pane[]} panes All that share the row.
   */
  constructor(left, right, panes) {
    this.left = left;
    this.right = right;
    this.panes = panes;
    const bar = makeElement("div", {
      className: "splitter",
      tabIndex: 0,
      role: "separator",
      ariaLabel: "Resize panes",
      ariaValueNow: "50",
    });
    this.root = bar;
    bar.onpointerdown = (event) => bar.setPointerCapture(event.pointerId);
    bar.onpointermove = (event) => {
      if (!bar.hasPointerCapture(event.pointerId)) return;
      this.#move(event.clientX - bar.getBoundingClientRect().x - HALF_SPLITTER_PIXELS);
    };
    bar.onkeydown = ({ key }) => {
      if (key === "ArrowLeft") this.#move(-ARROW_KEY_PIXELS);
      if (key === "ArrowRight") this.#move(ARROW_KEY_PIXELS);
    };
  }

  showIfBetweenPanes() {
    this.root.hidden = !this.left.listing || !this.right.listing;
  }

  /** @param {number} pixels */
  #move(pixels) {
    /** @param {Pane} pane */
    const widthOf = (pane) => pane.root.offsetWidth || HIDDEN_PANE_PIXELS;
    const both = widthOf(this.left) + widthOf(this.right);
    const wanted = widthOf(this.left) + pixels;
    const left = Math.min(Math.max(wanted, NARROWEST_PANE_PIXELS), both - NARROWEST_PANE_PIXELS);
    const widths = new Map(this.panes.map((pane) => [pane, widthOf(pane)]));
    widths.set(this.left, left);
    widths.set(this.right, both - left);
    for (const [pane, width] of widths) pane.root.style.flexGrow = String(width);
    this.root.ariaValueNow = String(Math.round((100 * left) / both));
  }
}

// A line diff of two stages that ignores locations and the numbering of values.

const MOST_EDITS = 4000;

/**
 * @typedef {{x: number, y: number}} Match Index x of the old list equals index y of the new one.
 * @typedef {Pick<StageListing, "lines" | "quiet">} DiffSide
 * @typedef {Listing & {kinds: string[], numbers: number[]}} DiffListing
 */

/**
 * @param {DiffSide} old
 * @param {StageListing} now
 * @returns {DiffListing}
 */
function lineDiff(old, now) {
  /** @type {DiffListing} */
  const diff = {
    title: `${now.title} diff`,
    language: now.language,
    fileName: `${now.fileName}.diff`,
    lines: [],
    kinds: [],
    numbers: [],
  };
  /** @type {(side: DiffSide, at: number, sign: string, kind: string) => void} */
  const add = (side, at, sign, kind) => {
    const line = side.quiet[at];
    diff.lines.push(sign + side.lines[line]);
    diff.kinds.push(kind);
    diff.numbers.push(line + 1);
  };
  const end = { x: old.quiet.length, y: now.quiet.length };
  const [oldKeys, newKeys] = comparisonKeys([old, now], now.language);
  let x = 0;
  let y = 0;
  for (const match of [...matchingLines(oldKeys, newKeys), end]) {
    for (; x < match.x; x++) add(old, x, "-", "removed");
    for (; y < match.y; y++) add(now, y, "+", "added");
    if (match !== end) add(now, y, " ", "");
    x++;
    y++;
  }
  return diff;
}

/**
 * A number for each line of each side. Lines that differ only in locations and numbering get the same one.
 * @param {DiffSide[]} sides
 * @param {string} language
 * @returns {number[][]}
 */
function comparisonKeys(sides, language) {
  const rules = (SYNTAX.numbering[language] ?? []).map(([pattern, replacement]) => ({
    pattern: new RegExp(pattern, "g"),
    replacement: replacement.replaceAll("\\", "$"), // Python's \1 is $1 here.
  }));
  /** @type {Map<string, number>} */
  const keys = new Map();
  /** @param {string} line */
  const keyOf = (line) => {
    const plain = rules.reduce((text, { pattern, replacement }) => text.replace(pattern, replacement), line);
    const key = keys.get(plain) ?? keys.size;
    keys.set(plain, key);
    return key;
  };
  return sides.map(({ lines, quiet }) => quiet.map((at) => keyOf(lines[at])));
}

/**
 * Myers' algorithm. `reaches[edits][removals]` is how far into `a` a path gets with so many edits, of which so many
 * are removals and the rest additions.
 * @param {number[]} a
 * @param {number[]} b
 * @returns {Match[]} Past MOST_EDITS, only the common start and end.
 */
function matchingLines(a, b) {
  /** @type {Int32Array[]} */
  const reaches = [];
  for (let edits = 0; edits <= MOST_EDITS; edits++) {
    const reach = new Int32Array(edits + 1);
    reaches.push(reach);
    for (let removals = 0; removals <= edits; removals++) {
      const diagonal = 2 * removals - edits;
      let x = afterLastEdit(reaches, edits, removals);
      while (x < a.length && x - diagonal < b.length && a[x] === b[x - diagonal]) x++;
      reach[removals] = x;
      if (x >= a.length && x - diagonal >= b.length) return traceBack(reaches, removals);
    }
  }
  return commonEnds(a, b);
}

/**
 * @param {Int32Array[]} reaches
 * @param {number} edits At least one.
 * @param {number} removals
 */
function lastEditAdds(reaches, edits, removals) {
  const before = reaches[edits - 1];
  return removals === 0 || (removals < edits && before[removals - 1] < before[removals]);
}

/**
 * How far into the old list the best such path is just after its last edit.
 * @param {Int32Array[]} reaches
 * @param {number} edits
 * @param {number} removals
 */
function afterLastEdit(reaches, edits, removals) {
  if (edits === 0) return 0;
  const before = reaches[edits - 1];
  return lastEditAdds(reaches, edits, removals) ? before[removals] : before[removals - 1] + 1;
}

/**
 * @param {Int32Array[]} reaches
 * @param {number} allRemovals Those of the path that reached the end.
 * @returns {Match[]}
 */
function traceBack(reaches, allRemovals) {
  const matches = [];
  let removals = allRemovals;
  for (let edits = reaches.length - 1; edits >= 0; edits--) {
    const diagonal = 2 * removals - edits;
    const first = afterLastEdit(reaches, edits, removals);
    for (let x = reaches[edits][removals] - 1; x >= first; x--) matches.push({ x, y: x - diagonal });
    if (edits > 0 && !lastEditAdds(reaches, edits, removals)) removals--;
  }
  return matches.reverse();
}

/**
 * @param {number[]} a
 * @param {number[]} b
 * @returns {Match[]}
 */
function commonEnds(a, b) {
  const most = Math.min(a.length, b.length);
  const head = [];
  for (let at = 0; at < most && a[at] === b[at]; at++) head.push({ x: at, y: at });
  const tail = [];
  for (let back = 1; head.length + back <= most && a.at(-back) === b.at(-back); back++) {
    tail.push({ x: a.length - back, y: b.length - back });
  }
  return [...head, ...tail.reverse()];
}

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

// The explorer's state, and the URL fragment that holds it under the same names.

/**
 * @typedef {object} State
 * @property {string} v The variant's id.
 * @property {string} [a] The first stage.
 * @property {string} [b] The second stage, or NO_STAGE.
 * @property {string} [diff] The id of a variant to compare with.
 * @property {string | null} [line] The picked line: a place in the Python, or "stage:line".
 */

const STATE_KEYS = /** @type {const} */ (["v", "a", "b", "diff", "line"]);
const NO_STAGE = "none";
const MACHINE_STAGES = ["ptx", "amdgcn"];
const SHORT_ID_CHARACTERS = 8;

/**
 * @param {string} fragment
 * @param {string[]} ids The page's variants.
 * @param {string} lead The variant to show unless the fragment names another.
 * @returns {{state: State, unknown: string[]}} `unknown` is what the fragment asks for in vain.
 */
function parseState(fragment, ids, lead) {
  const asked = Object.fromEntries(new URLSearchParams(fragment));
  const unknown = Object.keys(asked).filter((key) => !STATE_KEYS.some((known) => known === key));
  /** @param {string | undefined} wanted */
  const findVariant = (wanted) => {
    if (wanted === undefined) return undefined;
    const found = ids.find((id) => wanted && id.startsWith(wanted.slice(0, SHORT_ID_CHARACTERS)));
    if (!found) unknown.push(`variant ${wanted}`);
    return found;
  };
  const v = findVariant(asked.v) ?? lead;
  const diff = findVariant(asked.diff);
  return { state: { v, diff, a: asked.a, b: asked.b, line: asked.line }, unknown };
}

/** @param {State} state */
function formatState(state) {
  const parts = [];
  for (const key of STATE_KEYS) {
    const value = state[key];
    if (value) parts.push(`${key}=${encodeURIComponent(value)}`);
  }
  return parts.join("&").replaceAll("%3A", ":").replaceAll("%2F", "/");
}

/**
 * The state with two different stages that exist, one of which holds the picked line.
 * @param {State} state
 * @param {string[]} names The variant's stages.
 * @returns {State}
 */
function withKnownStages(state, names) {
  const machine = MACHINE_STAGES.filter((name) => names.includes(name));
  let { a, b } = state;
  if (!a || !names.includes(a)) a = names.includes("ttgir") ? "ttgir" : names.at(-1);
  if (!b || (b !== NO_STAGE && !names.includes(b))) b = machine[0] ?? NO_STAGE;
  const ofLine = names.find((name) => state.line?.startsWith(`${name}:`));
  if (ofLine && ofLine !== a) b = ofLine;
  if (a === b) b = machine.find((name) => name !== a) ?? NO_STAGE;
  return { ...state, a, b };
}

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

// A report in one file: pages, data and downloads come from embedded copies, and the fragment names the page.

/**
 * @typedef {object} Address
 * @property {string} page A kernel page's name, or empty for the index.
 * @property {string} fragment What the page's own fragment would be in a folder.
 */

/** @returns {Address} */
function currentAddress() {
  const match = location.hash.match(/^#page=([^&]*)&?(.*)/);
  if (!match) return { page: "", fragment: location.hash.slice(1) };
  const [, page, fragment] = match;
  return { page, fragment };
}

/** @param {Address} address */
function hashOf({ page, fragment }) {
  if (!page) return `#${fragment}`;
  return fragment ? `#page=${page}&${fragment}` : `#page=${page}`;
}

/** @param {string} page */
function pathOf(page) {
  return page ? `kernels/${page}.html` : "index.html";
}

/** @implements {Host} */
class SingleFile {
  #files = new Map(
    findAll(document, "script[data-file]", HTMLScriptElement).map((script) => [script.dataset.file, script]),
  );
  #shownPage = "";
  /** @type {Explorer | null} */
  #explorer = null;

  start() {
    document.addEventListener("click", (event) => this.#followLink(event));
    addEventListener("hashchange", () => this.#route());
    if (currentAddress().page) this.#route();
    else this.#explorer = setUpPage(this);
  }

  fragment() {
    return currentAddress().fragment;
  }

  /** @param {string} fragment */
  setFragment(fragment) {
    history.replaceState(null, "", hashOf({ page: this.#shownPage, fragment }));
  }

  /**
   * @param {string} path
   * @returns {Promise<unknown>} The object that the data file would pass to tp.loaded.
   */
  async load(path) {
    const script = await this.#read(path).text();
    return JSON.parse(script.slice(script.indexOf("{"), script.lastIndexOf("}") + 1));
  }

  /** @param {string} path */
  #read(path) {
    return inflate(required(this.#files.get(path)).textContent);
  }

  async #route() {
    const { page } = currentAddress();
    if (!this.#files.has(pathOf(page))) {
      showNotice(`This report has no page ${page}.`);
      return;
    }
    if (page === this.#shownPage) {
      followFragment(this, this.#explorer);
      return;
    }
    const loaded = new DOMParser().parseFromString(await this.#read(pathOf(page)).text(), "text/html");
    const readerMovedOn = page !== currentAddress().page;
    if (readerMovedOn) return;
    this.#shownPage = page;
    document.title = loaded.title;
    required(document.getElementById("page")).replaceWith(required(loaded.getElementById("page")));
    scrollTo(0, 0);
    this.#explorer = setUpPage(this);
  }

  /** @param {MouseEvent} event */
  async #followLink(event) {
    const href = eventWithin(event, "a[href]")?.getAttribute("href");
    if (!href) return;
    // A made-up protocol resolves relative links, and tells them from links that leave the report.
    const url = new URL(href, `report:/${pathOf(this.#shownPage)}`);
    const path = url.pathname.slice(1);
    if (url.protocol !== "report:" || !this.#files.has(path)) return;
    event.preventDefault();
    const name = path.slice(path.lastIndexOf("/") + 1);
    if (path.endsWith(".html")) {
      const page = path === "index.html" ? "" : name.slice(0, -".html".length);
      location.hash = hashOf({ page, fragment: url.hash.slice(1) });
    } else {
      saveFile(name, await this.#read(path).blob());
    }
  }
}

// Start-up. site/assets.py joins the scripts into one, since modules fail on file://, and ends it with `start()`.

function start() {
  document.documentElement.classList.add("js");
  setUpScheme();
  if (document.querySelector("script[data-file]")) {
    new SingleFile().start();
    return;
  }
  const explorer = setUpPage(folderHost);
  addEventListener("hashchange", () => followFragment(folderHost, explorer));
}

/**
 * @param {Host} host
 * @returns {Explorer | null} The page's explorer, if it has one.
 */
function setUpPage(host) {
  setUpTables();
  const root = document.getElementById("explorer");
  const explorer = root && new Explorer(root, host);
  setUpFolds(host);
  followFragment(host, explorer);
  return explorer;
}

/**
 * A fragment names a section, or holds the explorer's state.
 * @param {Host} host
 * @param {Explorer | null} explorer
 */
function followFragment(host, explorer) {
  const fragment = host.fragment();
  const section = fragment ? document.getElementById(fragment) : null;
  const forExplorer = explorer && fragment.includes("=");
  const leadsNowhere = fragment && !section && !forExplorer;
  showNotice(leadsNowhere ? `This page has nothing at #${fragment}.` : "");
  explorer?.open(forExplorer ? fragment : "");
  section?.scrollIntoView();
}

start();
