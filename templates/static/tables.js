// Sorting and filtering.
tp.setups.push(() => {
  const collator = new Intl.Collator("en", { numeric: true });

  const sort = (table, head) => {
    const numeric = head.classList.contains("n") || "sort" in (table.tBodies[0].rows[0]?.cells[head.cellIndex].dataset ?? {});
    const descending = head.ariaSort ? head.ariaSort === "ascending" : numeric;
    for (const other of head.parentNode.cells) other.removeAttribute("aria-sort");
    head.setAttribute("aria-sort", descending ? "descending" : "ascending");
    const keyed = [...table.tBodies[0].rows].map((row) => {
      const cell = row.cells[head.cellIndex];
      return [numeric ? Number(cell.dataset.sort) : cell.textContent, row];
    });
    keyed.sort(([a], [b]) => (numeric ? a - b : collator.compare(a, b)) * (descending ? -1 : 1));
    table.tBodies[0].replaceChildren(...keyed.map(([, row]) => row));
  };

  for (const table of document.querySelectorAll("table.sortable")) {
    for (const head of table.tHead.rows[0].cells) {
      if (head.textContent) head.append(tp.element("button", { type: "button", onclick: () => sort(table, head) }, ...head.childNodes));
    }
  }

  for (const input of document.querySelectorAll("[data-filter]")) {
    input.oninput = () => {
      const words = input.value.toLowerCase().split(/\s+/);
      const rows = [...document.getElementById(input.dataset.filter).tBodies[0].rows];
      for (const row of rows) {
        row.words ??= `${row.firstChild.textContent} ${row.lastChild.textContent}`.toLowerCase();
        row.hidden = !words.every((word) => row.words.includes(word));
      }
      const shown = rows.filter((row) => !row.hidden).length;
      document.getElementById(`${input.dataset.filter}-count`).value = input.value ? `${shown} of ${rows.length}` : "";
    };
  }
});
