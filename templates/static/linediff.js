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
