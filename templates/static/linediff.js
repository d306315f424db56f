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
