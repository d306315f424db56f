// The light and dark colour schemes, which Material calls "default" and "slate".

const SCHEME_KEY = "tpreport-scheme";

/** @param {string | null} chosen Null for the reader's earlier choice, or else the system's. */
function applyScheme(chosen) {
  let scheme = chosen;
  try {
    if (chosen) localStorage.setItem(SCHEME_KEY, chosen);
    scheme = localStorage.getItem(SCHEME_KEY);
  } catch {
    // Storage may be blocked; the choice then lasts for this page.
  }
  scheme ??= matchMedia("(prefers-color-scheme: dark)").matches ? "slate" : "default";
  document.body.dataset.mdColorScheme = scheme;
}

function setUpScheme() {
  applyScheme(null);
  document.addEventListener("click", (event) => {
    if (!eventWithin(event, "[data-action=theme]")) return;
    applyScheme(document.body.dataset.mdColorScheme === "slate" ? "default" : "slate");
  });
}
