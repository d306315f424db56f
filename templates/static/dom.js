// Finding and making elements, and giving the reader a notice, a copy or a download.

const COPIED_MILLISECONDS = 1200;
const DOWNLOAD_MILLISECONDS = 60000;

/**
 * A value that the templates always provide.
 * @template T
 * @param {T | null | undefined} value
 * @returns {T}
 */
function required(value) {
  if (value === null || value === undefined) throw new Error("The page lacks a part that its script needs.");
  return value;
}

/**
 * The first match of a selector, which must exist and be of the given type.
 * @template {Element} T
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
function findOne(root, selector, type) {
  const element = root.querySelector(selector);
  if (element instanceof type) return element;
  throw new Error(`The page has no ${selector}.`);
}

/**
 * @template {Element} T
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T[]}
 */
function findAll(root, selector, type) {
  return [...root.querySelectorAll(selector)].flatMap((element) => (element instanceof type ? [element] : []));
}

/**
 * The nearest match of a selector at or around an event's target.
 * @param {Event} event
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
function eventWithin({ target }, selector) {
  return target instanceof Element ? target.closest(selector) : null;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function makeElement(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {string} text Empty to hide the notice. */
function showNotice(text) {
  const notice = required(document.getElementById("notice"));
  notice.textContent = text;
  notice.hidden = !text;
}

/** @param {unknown} error */
function showError(error) {
  showNotice(error instanceof Error ? error.message : String(error));
}

/**
 * @param {string} text
 * @param {HTMLElement} button Shows for a moment that it worked.
 */
async function copyText(text, button) {
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(text);
  } else {
    // Plain HTTP has no clipboard API.
    const area = document.body.appendChild(makeElement("textarea", { value: text }));
    area.select();
    document.execCommand("copy");
    area.remove();
  }
  button.classList.add("done");
  setTimeout(() => button.classList.remove("done"), COPIED_MILLISECONDS);
}

/**
 * @param {string} name
 * @param {BlobPart} content
 */
function saveFile(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  makeElement("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MILLISECONDS);
}
