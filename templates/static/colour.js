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
