// The bar between two panes, which resizes them by pointer or arrow keys.

const HIDDEN_PANE_PIXELS = 400;
const NARROWEST_PANE_PIXELS = 80;
const ARROW_KEY_PIXELS = 40;
const HALF_SPLITTER_PIXELS = 3; // as .splitter in explorer.css

class Splitter {
  /**
   * @param {Pane} left
   * @param {Pane} right
   * @param {Pane[]} panes All that share the row.
   */
  constructor(left, right, panes) {
    this.left = left;
    this.right = right;
    this.panes = panes;
    const bar = makeElement("div", {
      className: "splitter",
      tabIndex: 0,
      role: "separator",
      ariaLabel: "Resize panes",
      ariaValueNow: "50",
    });
    this.root = bar;
    bar.onpointerdown = (event) => bar.setPointerCapture(event.pointerId);
    bar.onpointermove = (event) => {
      if (!bar.hasPointerCapture(event.pointerId)) return;
      this.#move(event.clientX - bar.getBoundingClientRect().x - HALF_SPLITTER_PIXELS);
    };
    bar.onkeydown = ({ key }) => {
      if (key === "ArrowLeft") this.#move(-ARROW_KEY_PIXELS);
      if (key === "ArrowRight") this.#move(ARROW_KEY_PIXELS);
    };
  }

  showIfBetweenPanes() {
    this.root.hidden = !this.left.listing || !this.right.listing;
  }

  /** @param {number} pixels */
  #move(pixels) {
    /** @param {Pane} pane */
    const widthOf = (pane) => pane.root.offsetWidth || HIDDEN_PANE_PIXELS;
    const both = widthOf(this.left) + widthOf(this.right);
    const wanted = widthOf(this.left) + pixels;
    const left = Math.min(Math.max(wanted, NARROWEST_PANE_PIXELS), both - NARROWEST_PANE_PIXELS);
    const widths = new Map(this.panes.map((pane) => [pane, widthOf(pane)]));
    widths.set(this.left, left);
    widths.set(this.right, both - left);
    for (const [pane, width] of widths) pane.root.style.flexGrow = String(width);
    this.root.ariaValueNow = String(Math.round((100 * left) / both));
  }
}
