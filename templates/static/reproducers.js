// Copy buttons, and the colouring of a script once it is unfolded.
tp.setups.push(() => {
  for (const button of document.querySelectorAll("[data-copy]")) {
    button.onclick = () => {
      const text = document.getElementById(button.dataset.copy).textContent;
      // A file:// address would give away the reader's folders, and help nobody else.
      const linked = "link" in button.dataset && location.protocol.startsWith("http");
      tp.copy(linked ? `${text.slice(0, text.lastIndexOf("Report: "))}Report: ${location.href}\n` : text, button);
    };
  }
  for (const details of document.querySelectorAll("[data-script]")) {
    const pre = details.querySelector("pre");
    const colour = () => {
      const lines = tp.tokenise(pre.textContent, "python");
      pre.replaceChildren(...lines.map((tokens, at) => tp.element("span", {}, at ? "\n" : "", ...tp.paint(tokens))));
    };
    details.addEventListener("toggle", colour, { once: true });
  }
});
