// Sorting and filtering.

const naturalOrder = new Intl.Collator("en", { numeric: true });

function setUpTables() {
  for (const table of findAll(document, "table.sortable", HTMLTableElement)) {
    for (const head of required(table.tHead).rows[0].cells) {
      if (!head.textContent) continue;
      const onclick = () => sortTable(table, head);
      head.append(makeElement("button", { type: "button", onclick }, ...head.childNodes));
    }
  }
  for (const input of findAll(document, "[data-filter]", HTMLInputElement)) setUpFilter(input);
}

/**
 * Numbers start with the largest and text with A. Sorting by the same column again reverses it.
 * @param {HTMLTableElement} table
 * @param {HTMLTableCellElement} head
 */
function sortTable(table, head) {
  const body = table.tBodies[0];
  const column = head.cellIndex;
  const numeric = head.classList.contains("n") || body.rows[0]?.cells[column].dataset.sort !== undefined;
  const descending = head.ariaSort ? head.ariaSort === "ascending" : numeric;
  for (const other of required(head.parentElement).children) other.removeAttribute("aria-sort");
  head.setAttribute("aria-sort", descending ? "descending" : "ascending");

  const direction = descending ? -1 : 1;
  const keyed = [...body.rows].map((row) => {
    const cell = row.cells[column];
    return { row, number: Number(cell.dataset.sort), text: cell.textContent };
  });
  keyed.sort((a, b) => direction * (numeric ? a.number - b.number : naturalOrder.compare(a.text, b.text)));
  body.replaceChildren(...keyed.map(({ row }) => row));
}

/**
 * Keeps the rows whose first and last cells hold every word typed.
 * @param {HTMLInputElement} input Its data-filter is the table's id.
 */
function setUpFilter(input) {
  /** @type {{row: HTMLTableRowElement, text: string}[] | undefined} */
  let searchable;
  input.oninput = () => {
    const id = input.dataset.filter;
    searchable ??= [...findOne(document, `#${id}`, HTMLTableElement).tBodies[0].rows].map((row) => ({
      row,
      text: `${row.firstChild?.textContent} ${row.lastChild?.textContent}`.toLowerCase(),
    }));
    const words = input.value.toLowerCase().split(/\s+/);
    for (const { row, text } of searchable) row.hidden = !words.every((word) => text.includes(word));
    const shown = searchable.filter(({ row }) => !row.hidden).length;
    findOne(document, `#${id}-count`, HTMLOutputElement).value = input.value ? `${shown} of ${searchable.length}` : "";
  };
}
