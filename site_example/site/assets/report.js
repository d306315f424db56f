"use strict";
const tp = {"rules": {"mlir": [["//.*|\\bloc\\((?:#loc\\d*\\)|.*\\)$)", "c"], ["\"(?:[^\"\\\\\\n]|\\\\.)*\"", "s"], ["%[\\w.$#-]+", "nv"], ["[#@^][\\w.$]+", "no"], ["![\\w.]+|\\b(?:tensor|[ifu]\\d+\\w*|bf16|index)\\b", "kt"], ["\\b(?:[a-z_]+\\.[\\w.]+|module)", "nf"], ["\\b\\d+(?=x)", "m"], ["\\b(?:0[xfdFD][0-9A-Fa-f]+|\\d+(?:\\.\\d+)?(?:[eE][-+]?\\d+)?)\\b", "m"], ["x(?=\\d|[!if]|bf)", ""], ["[A-Za-z_]\\w*", ""]], "llir": [[";.*|!dbg !\\d+", "c"], ["\"(?:[^\"\\\\\\n]|\\\\.)*\"", "s"], ["%[\\w.$-]+", "nv"], ["@[\\w.$]+", "nf"], ["[!#][\\w.]+", "no"], ["\\b(?:i\\d+|half|bfloat|float|double|ptr|void|label)\\b", "kt"], ["(?\u003c== )(?:tail )?[a-z]+|^ *(?:define|declare|store|br|ret|(?:tail )?call|fence|switch|unreachable)\\b", "k"], ["\\b(?:0[xfdFD][0-9A-Fa-f]+|\\d+(?:\\.\\d+)?(?:[eE][-+]?\\d+)?)\\b", "m"], ["[A-Za-z_]\\w*", ""]], "ptx": [["//.*|^[ \\t]*\\.loc\\b.*", "c"], ["\"(?:[^\"\\\\\\n]|\\\\.)*\"", "s"], ["@!?%?\\w+", "no"], ["%[\\w.]+", "nv"], ["\\$[\\w$]+", "no"], ["\\b[a-z]\\w*(?:\\.[\\w:]+)+|\\b(?:bra|ret|trap|exit)\\b", "nf"], ["\\.\\w+", "k"], ["\\b(?:0[xfdFD][0-9A-Fa-f]+|\\d+(?:\\.\\d+)?(?:[eE][-+]?\\d+)?)\\b", "m"], ["[A-Za-z_]\\w*", ""]], "amdgcn": [[";.*|^[ \\t]*\\.loc\\b.*", "c"], ["\"(?:[^\"\\\\\\n]|\\\\.)*\"", "s"], ["\\b(?:[vsa](?:\\d+\\b|\\[\\d+:\\d+\\])|vcc\\w*|exec\\w*|m0\\b)", "nv"], ["\\b(?:[vs]|ds|buffer|global|flat|scratch|tensor)_\\w+", "nf"], ["\\.L\\w+", "no"], ["\\.\\w+", "k"], ["\\b(?:0[xfdFD][0-9A-Fa-f]+|\\d+(?:\\.\\d+)?(?:[eE][-+]?\\d+)?)\\b", "m"], ["[A-Za-z_]\\w*", ""]], "sass": [["//.*|/\\*.*?\\*/", "c"], ["@!?\\w+|\\.L_\\w+", "no"], ["\\b(?:U?[RP](?:\\d+|Z|T)|SR\\w+)\\b", "nv"], ["\\b[A-Z][\\w.]*", "nf"], ["\\b(?:0[xfdFD][0-9A-Fa-f]+|\\d+(?:\\.\\d+)?(?:[eE][-+]?\\d+)?)\\b", "m"], ["[A-Za-z_]\\w*", ""]], "python": [["#.*", "c"], ["\\\"\\\"\\\"[\\s\\S]*?\\\"\\\"\\\"|'''[\\s\\S]*?'''|'(?:[^'\\\\\\n]|\\\\.)*'", "s"], ["\"(?:[^\"\\\\\\n]|\\\\.)*\"", "s"], ["^[ \\t]*@[\\w.]+", "no"], ["\\b(?:and|as|assert|break|class|continue|def|elif|else|except|finally|for|from|if|import|in|is|lambda|not|or|pass|raise|return|try|while|with|yield|None|True|False)\\b", "k"], ["[A-Za-z_]\\w*(?=\\()", "nf"], ["\\b(?:0[xfdFD][0-9A-Fa-f]+|\\d+(?:\\.\\d+)?(?:[eE][-+]?\\d+)?)\\b", "m"], ["[A-Za-z_]\\w*", ""]]}, "noise": {"mlir": "^#loc", "llir": "^!|^\\s*#dbg_|^\\s*$", "ptx": "^\\s*(?:\\.loc|\\.file|\\.b(?:8|16|32|64) |\\.section|// (?:begin|end) inline|\\$L__(?:tmp|func)|//\\s*$|$)", "amdgcn": "^\\s*(?:\\.(?:loc|file|cfi_|Ltmp|Lfunc|byte|long|short|quad|asci|uleb|Linfo|Ldebug|Lcu)|$)", "sass": "^\\s*(?://## |$)"}, "numbering": {"mlir": [[" loc\\((?:[^()\\n]|\\((?:[^()\\n]|\\([^()\\n]*\\))*\\))*\\)", ""], ["%[\\w.$-]+", "%_"], ["(#[a-z]+)\\d+", "\\1"]], "llir": [[",? !dbg !\\d+", ""], ["([%!#])[\\w.]*\\d+", "\\1_"], ["^\\d+:.*", "_:"], ["^(@assertFile).*", "\\1"]], "ptx": [["[ \\t]*//.*", ""], ["(%[a-z]+|\\$L__BB)[\\d_]+", "\\1"], ["(assertFile).*", "\\1"]], "amdgcn": [["[ \\t]*;.*", ""], ["\\b([vsa])(?:\\d+|\\[\\d+:\\d+\\])", "\\1"], ["(\\.LBB)[\\d_]+", "\\1"]], "sass": [["/\\*\\w+\\*/ *", ""], ["\\b(U?[RP])\\d+", "\\1"], ["(\\.L_x_)\\d+", "\\1"]]}};
// Start-up, the colour scheme, and how a page reaches its fragment and its data. single.js replaces the last two.
tp.setups = [];
tp.onFragment = null;

tp.element = (tag, properties = {}, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};

tp.inflate = (base64) => {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
};

tp.fragment = () => location.hash.slice(1);
tp.setFragment = (fragment) => history.replaceState(null, "", `#${fragment}`);

tp.waiting = new Map();
tp.loaded = (path, data) => tp.waiting.get(path)?.(data);
tp.load = (path) =>
  new Promise((resolve, reject) => {
    tp.waiting.set(path, resolve);
    const onerror = () => reject(new Error(`${path} is missing. Is this page still inside its report's folder?`));
    document.head.append(tp.element("script", { src: `../${path}`, onerror }));
  });

tp.notice = (text) => Object.assign(document.getElementById("notice"), { textContent: text, hidden: !text });

tp.copy = async (text, button) => {
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(text);
  } else {
    // Plain HTTP has no clipboard API.
    const area = document.body.appendChild(tp.element("textarea", { value: text }));
    area.select();
    document.execCommand("copy");
    area.remove();
  }
  button.classList.add("done");
  setTimeout(() => button.classList.remove("done"), 1200);
};

tp.save = (name, content) => {
  const href = URL.createObjectURL(new Blob([content]));
  tp.element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
};

tp.scheme = (chosen) => {
  try {
    if (chosen) localStorage.setItem("tpreport-scheme", chosen);
    chosen = localStorage.getItem("tpreport-scheme");
  } catch {
    // Storage may be blocked; the choice then lasts for this page.
  }
  document.body.dataset.mdColorScheme = chosen ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "slate" : "default");
};

tp.followFragment = () => {
  const fragment = tp.fragment();
  const section = fragment && document.getElementById(fragment);
  const forExplorer = fragment.includes("=") && tp.onFragment;
  tp.notice(fragment && !section && !forExplorer ? `This page has nothing at #${fragment}.` : "");
  tp.onFragment?.(forExplorer ? fragment : "");
  if (section) section.scrollIntoView();
};

tp.setUpPage = () => {
  tp.onFragment = null;
  tp.setups.forEach((setup) => setup());
  tp.followFragment();
};

tp.start = () => {
  document.documentElement.classList.add("js");
  tp.scheme();
  document.addEventListener("click", ({ target }) => {
    if (target.closest("[data-action=theme]")) tp.scheme(document.body.dataset.mdColorScheme === "slate" ? "default" : "slate");
  });
  if (document.querySelector("script[data-file]")) return tp.startSingleFile();
  addEventListener("hashchange", tp.followFragment);
  tp.setUpPage();
};

// Sorting and filtering.
tp.setups.push(() => {
  const collator = new Intl.Collator("en", { numeric: true });

  const sort = (table, head) => {
    const numeric = head.classList.contains("n") || "sort" in (table.tBodies[0].rows[0]?.cells[head.cellIndex].dataset ?? {});
    const descending = head.ariaSort ? head.ariaSort === "ascending" : numeric;
    for (const other of head.parentNode.cells) other.removeAttribute("aria-sort");
    head.setAttribute("aria-sort", descending ? "descending" : "ascending");
    const keyed = [...table.tBodies[0].rows].map((row) => {
      const cell = row.cells[head.cellIndex];
      return [numeric ? Number(cell.dataset.sort) : cell.textContent, row];
    });
    keyed.sort(([a], [b]) => (numeric ? a - b : collator.compare(a, b)) * (descending ? -1 : 1));
    table.tBodies[0].replaceChildren(...keyed.map(([, row]) => row));
  };

  for (const table of document.querySelectorAll("table.sortable")) {
    for (const head of table.tHead.rows[0].cells) {
      if (head.textContent) head.append(tp.element("button", { type: "button", onclick: () => sort(table, head) }, ...head.childNodes));
    }
  }

  for (const input of document.querySelectorAll("[data-filter]")) {
    input.oninput = () => {
      const words = input.value.toLowerCase().split(/\s+/);
      const rows = [...document.getElementById(input.dataset.filter).tBodies[0].rows];
      for (const row of rows) {
        row.words ??= `${row.firstChild.textContent} ${row.lastChild.textContent}`.toLowerCase();
        row.hidden = !words.every((word) => row.words.includes(word));
      }
      const shown = rows.filter((row) => !row.hidden).length;
      document.getElementById(`${input.dataset.filter}-count`).value = input.value ? `${shown} of ${rows.length}` : "";
    };
  }
});

// Colours text with the token rules that also define the Pygments lexers.
tp.lexers = {};

// The text's lines, each a list of [text, class].
tp.tokenise = (text, language) => {
  const rules = tp.rules[language];
  const lines = [[]];
  const add = (part, kind) =>
    part.split("\n").forEach((piece, index) => {
      if (index) lines.push([]);
      if (piece) lines.at(-1).push([piece, kind]);
    });
  let position = 0;
  if (rules) {
    tp.lexers[language] ??= new RegExp(rules.map(([pattern]) => `(${pattern})`).join("|"), "gm");
    for (const match of text.matchAll(tp.lexers[language])) {
      const kind = rules[match.findIndex((group, index) => index && group !== undefined) - 1][1];
      if (!kind) continue;
      add(text.slice(position, match.index), "");
      add(match[0], kind);
      position = match.index + match[0].length;
    }
  }
  add(text.slice(position), "");
  return lines;
};

tp.paint = (tokens) => tokens.map(([text, className]) => (className ? tp.element("span", { className }, text) : text));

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

// A line diff of two stages that ignores locations and the numbering of values.
{
  const MOST_EDITS = 4000;

  // Myers' algorithm: the pairs of indices that match. Past MOST_EDITS only the common start and end do.
  const matches = (a, b) => {
    const history = [];
    for (let edits = 0; edits <= MOST_EDITS; edits++) {
      const before = history.at(-1);
      const reach = new Int32Array(edits + 1);
      history.push(reach);
      for (let i = 0; i <= edits; i++) {
        const diagonal = 2 * i - edits;
        let x = !edits ? 0 : i === 0 || (i < edits && before[i - 1] < before[i]) ? before[i] : before[i - 1] + 1;
        while (x < a.length && x - diagonal < b.length && a[x] === b[x - diagonal]) x++;
        reach[i] = x;
        if (x >= a.length && x - diagonal >= b.length) return trace(history, i);
      }
    }
    const most = Math.min(a.length, b.length);
    let [head, tail] = [0, 0];
    while (head < most && a[head] === b[head]) head++;
    while (head + tail < most && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
    return [...Array.from({ length: head }, (_, i) => [i, i]), ...Array.from({ length: tail }, (_, i) => [a.length - tail + i, b.length - tail + i])];
  };

  const trace = (history, i) => {
    const pairs = [];
    for (let edits = history.length - 1; edits >= 0; edits--) {
      const before = history[edits - 1];
      const down = edits && (i === 0 || (i < edits && before[i - 1] < before[i]));
      const start = !edits ? 0 : down ? before[i] : before[i - 1] + 1;
      for (let x = history[edits][i] - 1; x >= start; x--) pairs.push([x, x - (2 * i - edits)]);
      if (!down) i--;
    }
    return pairs.reverse();
  };

  tp.lineDiff = (old, now) => {
    const rules = (tp.numbering[now.language] ?? []).map(([pattern, by]) => [new RegExp(pattern, "g"), by.replaceAll("\\", "$")]);
    const ids = new Map();
    const keys = (doc) =>
      doc.quiet.map((line) => {
        const key = rules.reduce((text, [pattern, by]) => text.replace(pattern, by), doc.lines[line]);
        return ids.get(key) ?? ids.set(key, ids.size).size - 1;
      });
    const diff = { title: `${now.title} diff`, language: now.language, fileName: `${now.fileName}.diff`, lines: [], kinds: [], numbers: [] };
    const add = (doc, at, sign, kind) => {
      diff.lines.push(sign + doc.lines[doc.quiet[at]]);
      diff.kinds.push(kind);
      diff.numbers.push(doc.quiet[at] + 1);
    };
    let [x, y] = [0, 0];
    for (const [i, j] of [...matches(keys(old), keys(now)), [old.quiet.length, now.quiet.length]]) {
      while (x < i) add(old, x++, "-", "removed");
      while (y < j) add(now, y++, "+", "added");
      if (j < now.quiet.length) add(now, y, " ", "");
      [x, y] = [i + 1, j + 1];
    }
    return diff;
  };
}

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

// Folded sections fill themselves when first opened, and copy buttons copy.
tp.setups.push(() => {
  const page = document.getElementById("page");
  let deferred;

  const fill = async (details) => {
    if (details.dataset.part) {
      const { parts } = await (deferred ??= tp.load(details.dataset.file));
      details.insertAdjacentHTML("beforeend", await tp.inflate(parts[details.dataset.part]).text());
    }
    for (const pre of details.querySelectorAll(":scope > pre.script")) {
      const lines = tp.tokenise(pre.textContent, "python");
      pre.replaceChildren(...lines.map((tokens, at) => tp.element("span", {}, at ? "\n" : "", ...tp.paint(tokens))));
    }
  };
  const filled = (details) => (details.filled ??= fill(details).catch((error) => tp.notice(error.message)));
  page.addEventListener("toggle", ({ target }) => target.open && filled(target), true);

  page.addEventListener("click", async ({ target }) => {
    const button = target.closest("[data-copy]");
    if (!button) return;
    const script = button.parentNode.querySelector("details");
    if (script) await filled(script);
    const text = document.getElementById(button.dataset.copy).textContent;
    // A file:// address would give away the reader's folders, and help nobody else.
    const linked = "link" in button.dataset && location.protocol.startsWith("http");
    tp.copy(linked ? `${text.slice(0, text.lastIndexOf("Report: "))}Report: ${location.href}\n` : text, button);
  });
});

// A report in one file: pages, data and downloads come from embedded copies, and the fragment names the page.
tp.startSingleFile = () => {
  const files = new Map([...document.querySelectorAll("script[data-file]")].map((script) => [script.dataset.file, script]));
  const read = (path) => tp.inflate(files.get(path).textContent);
  const parse = () => location.hash.match(/^#page=([^&]*)&?(.*)/)?.slice(1) ?? ["", location.hash.slice(1)];
  const pathOf = (page) => (page ? `kernels/${page}.html` : "index.html");
  const hashOf = (page, fragment) => `#${[page && `page=${page}`, fragment].filter(Boolean).join("&")}`;
  let shown = "";

  tp.fragment = () => parse()[1];
  tp.setFragment = (fragment) => history.replaceState(null, "", hashOf(shown, fragment));
  tp.load = async (path) => {
    const script = await read(path).text();
    return JSON.parse(script.slice(script.indexOf("{"), script.lastIndexOf("}") + 1));
  };

  const route = async () => {
    const [page] = parse();
    if (!files.has(pathOf(page))) return tp.notice(`This report has no page ${page}.`);
    if (page === shown) return tp.followFragment();
    const loaded = new DOMParser().parseFromString(await read(pathOf(page)).text(), "text/html");
    if (page !== parse()[0]) return;
    shown = page;
    document.title = loaded.title;
    document.getElementById("page").replaceWith(loaded.getElementById("page"));
    scrollTo(0, 0);
    tp.setUpPage();
  };

  document.addEventListener("click", async (event) => {
    const href = event.target.closest("a[href]")?.getAttribute("href");
    const url = href && new URL(href, `report:/${pathOf(shown)}`);
    if (url?.protocol !== "report:" || !files.has(url.pathname.slice(1))) return;
    event.preventDefault();
    const [path, name] = [url.pathname.slice(1), url.pathname.split("/").at(-1)];
    if (path.endsWith(".html")) location.hash = hashOf(path === "index.html" ? "" : name.slice(0, -5), url.hash.slice(1));
    else tp.save(name, await read(path).blob());
  });
  addEventListener("hashchange", route);
  if (parse()[0]) route();
  else tp.setUpPage();
};

tp.start();
