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
