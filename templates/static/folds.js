// Folded sections fill themselves when first opened, and copy buttons copy.
tp.setups.push(() => {
  const page = document.getElementById("page");
  let deferred;

  const fill = async (details) => {
    if (details.dataset.part) {
      const { parts } = await (deferred ??= tp.load(details.dataset.file));
      details.insertAdjacentHTML("beforeend", await tp.inflate(parts[details.dataset.part]).text());
    }
    for (const pre of details.querySelectorAll(":scope > pre.script")) {
      const lines = tp.tokenise(pre.textContent, "python");
      pre.replaceChildren(...lines.map((tokens, at) => tp.element("span", {}, at ? "\n" : "", ...tp.paint(tokens))));
    }
  };
  const filled = (details) => (details.filled ??= fill(details).catch((error) => tp.notice(error.message)));
  page.addEventListener("toggle", ({ target }) => target.open && filled(target), true);

  page.addEventListener("click", async ({ target }) => {
    const button = target.closest("[data-copy]");
    if (!button) return;
    const script = button.parentNode.querySelector("details");
    if (script) await filled(script);
    const text = document.getElementById(button.dataset.copy).textContent;
    // A file:// address would give away the reader's folders, and help nobody else.
    const linked = "link" in button.dataset && location.protocol.startsWith("http");
    tp.copy(linked ? `${text.slice(0, text.lastIndexOf("Report: "))}Report: ${location.href}\n` : text, button);
  });
});
