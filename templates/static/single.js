// A report in one file: pages, data and downloads come from embedded copies, and the fragment names the page.

/**
 * @typedef {object} Address
 * @property {string} page A kernel page's name, or empty for the index.
 * @property {string} fragment What the page's own fragment would be in a folder.
 */

/** @returns {Address} */
function currentAddress() {
  const match = location.hash.match(/^#page=([^&]*)&?(.*)/);
  if (!match) return { page: "", fragment: location.hash.slice(1) };
  const [, page, fragment] = match;
  return { page, fragment };
}

/** @param {Address} address */
function hashOf({ page, fragment }) {
  if (!page) return `#${fragment}`;
  return fragment ? `#page=${page}&${fragment}` : `#page=${page}`;
}

/** @param {string} page */
function pathOf(page) {
  return page ? `kernels/${page}.html` : "index.html";
}

/** @implements {Host} */
class SingleFile {
  #files = new Map(
    findAll(document, "script[data-file]", HTMLScriptElement).map((script) => [script.dataset.file, script]),
  );
  #shownPage = "";
  /** @type {Explorer | null} */
  #explorer = null;

  start() {
    document.addEventListener("click", (event) => this.#followLink(event));
    addEventListener("hashchange", () => this.#route());
    if (currentAddress().page) this.#route();
    else this.#explorer = setUpPage(this);
  }

  fragment() {
    return currentAddress().fragment;
  }

  /** @param {string} fragment */
  setFragment(fragment) {
    history.replaceState(null, "", hashOf({ page: this.#shownPage, fragment }));
  }

  /**
   * @param {string} path
   * @returns {Promise<unknown>} The object that the data file would pass to tp.loaded.
   */
  async load(path) {
    const script = await this.#read(path).text();
    return JSON.parse(script.slice(script.indexOf("{"), script.lastIndexOf("}") + 1));
  }

  /** @param {string} path */
  #read(path) {
    return inflate(required(this.#files.get(path)).textContent);
  }

  async #route() {
    const { page } = currentAddress();
    if (!this.#files.has(pathOf(page))) {
      showNotice(`This report has no page ${page}.`);
      return;
    }
    if (page === this.#shownPage) {
      followFragment(this, this.#explorer);
      return;
    }
    const loaded = new DOMParser().parseFromString(await this.#read(pathOf(page)).text(), "text/html");
    const readerMovedOn = page !== currentAddress().page;
    if (readerMovedOn) return;
    this.#shownPage = page;
    document.title = loaded.title;
    required(document.getElementById("page")).replaceWith(required(loaded.getElementById("page")));
    scrollTo(0, 0);
    this.#explorer = setUpPage(this);
  }

  /** @param {MouseEvent} event */
  async #followLink(event) {
    const href = eventWithin(event, "a[href]")?.getAttribute("href");
    if (!href) return;
    // A made-up protocol resolves relative links, and tells them from links that leave the report.
    const url = new URL(href, `report:/${pathOf(this.#shownPage)}`);
    const path = url.pathname.slice(1);
    if (url.protocol !== "report:" || !this.#files.has(path)) return;
    event.preventDefault();
    const name = path.slice(path.lastIndexOf("/") + 1);
    if (path.endsWith(".html")) {
      const page = path === "index.html" ? "" : name.slice(0, -".html".length);
      location.hash = hashOf({ page, fragment: url.hash.slice(1) });
    } else {
      saveFile(name, await this.#read(path).blob());
    }
  }
}
