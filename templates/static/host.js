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
