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
