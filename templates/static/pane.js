// One scrolling list of code lines. Only the lines on screen are in the document.
tp.Pane = class {
  static ROW = 18;
  static COLOURED = 400;
  static LONGEST = 20000;

  constructor(onPick) {
    this.root = document.getElementById("pane").content.firstElementChild.cloneNode(true);
    for (const part of ["view", "sheet", "rows"]) this[part] = this.root.querySelector(`.${part}`);
    this.select = this.root.querySelector("select");
    this.onPick = onPick;
    this.show(null);
    const button = (name) => this.root.querySelector(`[name=${name}]`);
    button("previous").onclick = () => this.step(-1);
    button("next").onclick = () => this.step(1);
    button("copy").onclick = () => tp.copy(this.doc.lines.join("\n"), button("copy"));
    button("download").onclick = () => tp.save(this.doc.fileName, `${this.doc.lines.join("\n")}\n`);
    this.view.onscroll = () => this.draw();
    this.view.onkeydown = (event) => this.key(event);
    this.rows.onclick = ({ target }) => {
      const row = target.closest(".row");
      if (row && getSelection().isCollapsed) onPick(this, Number(row.dataset.line));
    };
    new ResizeObserver(() => this.draw()).observe(this.view);
  }

  // A doc has lines and a language, and may have `visible` line indices and per-line numbers, counts, kinds and tokens.
  show(doc, visible) {
    if (doc !== this.doc) this.view.scrollTo(0, 0);
    this.doc = doc;
    this.visible = visible ?? (doc ? Array.from(doc.lines.keys()) : []);
    this.root.hidden = !doc;
    this.view.ariaLabel = doc?.title ?? "";
    const widest = this.visible.reduce((most, line) => Math.max(most, doc.lines[line].length), 0);
    this.sheet.style.height = `${this.visible.length * tp.Pane.ROW}px`;
    this.sheet.style.width = `${Math.min(widest, tp.Pane.LONGEST) + 24}ch`;
    this.mark(() => false);
  }

  // Marks the lines that pass the test, and centres `current`, or else the first of them.
  mark(test, current, active = false) {
    this.marks = this.visible.filter(test);
    this.marked = new Set(this.marks);
    this.active = active;
    this.go(current ?? this.marks[0] ?? -1, current === undefined);
  }

  step(direction) {
    const { marks, current } = this;
    const next = direction > 0 ? marks.find((line) => line > current) ?? marks[0] : marks.findLast((line) => line < current) ?? marks.at(-1);
    if (next !== undefined) this.go(next, true);
  }

  go(line, centre) {
    this.current = line;
    const at = this.marks.indexOf(line);
    const total = this.marks.length;
    this.root.querySelector("output").value = at >= 0 ? `${at + 1} of ${total}` : total ? `${total} lines` : this.active ? "no lines" : "";
    const top = this.visible.indexOf(line) * tp.Pane.ROW;
    const { scrollTop, clientHeight } = this.view;
    if (top >= 0 && (centre || top < scrollTop || top > scrollTop + clientHeight - tp.Pane.ROW)) this.view.scrollTop = top - clientHeight / 2;
    this.draw();
  }

  key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const jump = { n: 1, p: -1 }[event.key];
    if (move) {
      const at = this.visible.indexOf(this.current);
      const line = this.visible[at < 0 ? Math.floor(this.view.scrollTop / tp.Pane.ROW) : at + move];
      if (line !== undefined) this.onPick(this, line);
    } else if (jump) {
      this.step(jump);
    } else {
      return;
    }
    event.preventDefault();
  }

  draw() {
    if (!this.doc) return;
    const first = Math.max(Math.floor(this.view.scrollTop / tp.Pane.ROW) - 5, 0);
    const count = Math.ceil(this.view.clientHeight / tp.Pane.ROW) + 10;
    const before = this.drawn?.doc === this.doc ? this.drawn.rows : new Map();
    const rows = new Map(this.visible.slice(first, first + count).map((line) => [line, before.get(line) ?? this.row(line)]));
    for (const [line, row] of rows) {
      row.classList.toggle("marked", this.marked.has(line));
      row.classList.toggle("current", line === this.current);
    }
    // Rows that stay are not moved, so that a text selection survives scrolling.
    for (const row of [...this.rows.children]) if (rows.get(Number(row.dataset.line)) !== row) row.remove();
    let next = this.rows.firstChild;
    for (const row of rows.values()) row === next ? (next = next.nextSibling) : this.rows.insertBefore(row, next);
    this.rows.style.top = `${first * tp.Pane.ROW}px`;
    this.drawn = { doc: this.doc, rows };
  }

  row(line) {
    const { doc } = this;
    const { COLOURED, LONGEST } = tp.Pane;
    const text = doc.lines[line];
    const rest = text.slice(COLOURED, LONGEST) + (text.length > LONGEST ? "…" : "");
    const parts = doc.tokens ? tp.paint(doc.tokens[line]) : [...tp.paint(tp.tokenise(text.slice(0, COLOURED), doc.language)[0]), rest];
    const row = tp.element("div", { className: `row ${doc.kinds?.[line] ?? (doc.locations[line] ? "linked" : "")}` }, ...parts);
    Object.assign(row.dataset, { line, number: doc.numbers ? doc.numbers[line] : line + 1 });
    if (doc.counts && doc.kinds[line] !== "file") {
      const count = tp.element("span", { className: "count", title: doc.countTitle });
      count.dataset.count = doc.counts[line] || "";
      row.prepend(count);
    }
    return row;
  }
};
