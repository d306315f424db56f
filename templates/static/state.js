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
