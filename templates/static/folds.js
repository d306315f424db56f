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
