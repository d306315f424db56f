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
