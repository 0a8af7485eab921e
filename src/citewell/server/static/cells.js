// A grid's rows, which can be sorted and filtered while more come in. A cell opens its source.

import { DOUBTFUL } from "./answer.js";
import { button, h, icon, keep } from "./dom.js";
import { openCitation, openDocument } from "./source.js";
import { scroller } from "./tables.js";
import { dotted, origin, withoutUploads } from "./words.js";

const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });
const FIGURE = /^\D{0,4}?([-−]?\d[\d,]*(?:\.\d+)?)(\D*)$/;

export class GridTable {
  #rows = [];
  #body = h("tbody");
  #headers;
  #order = null;
  #wanted = "";
  #none = h("p.small", { hidden: true }, "No row has that.");

  constructor(questions) {
    const header = (name, column) =>
      h(
        "th",
        { scope: "col" },
        button("sorter", [name, icon("chevron")], () => this.#sort(column)),
      );
    this.#headers = ["Document", ...questions].map(header);
    this.element = h("div", scroller("Grid", h("table", h("thead", h("tr", this.#headers)), this.#body)), this.#none);
  }

  get length() {
    return this.#rows.length;
  }

  add({ source, record, answers }) {
    const name = dotted(withoutUploads(source), record, origin(source));
    const onclick = (event) => openDocument({ source }, { at: answers[0].version }, event.currentTarget);
    const element = h("tr", h("th", { scope: "row" }, opener(onclick, name)), answers.map(cell));
    const row = { element, texts: [name, ...answers.map(textOf)] };
    this.#rows.push(row);
    if (this.#order || this.#wanted) this.#draw();
    else this.#body.append(element);
  }

  filter(text) {
    this.#wanted = text.trim().toLowerCase();
    this.#draw();
  }

  #sort(column) {
    const sign = this.#order?.column === column ? -this.#order.sign : 1;
    this.#order = { column, sign };
    for (const each of this.#headers) each.removeAttribute("aria-sort");
    this.#headers[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    this.#draw();
  }

  /** Empty cells come last, whichever way a column is sorted. */
  #draw() {
    const rows = this.#rows.filter(({ texts }) => texts.some((text) => text.toLowerCase().includes(this.#wanted)));
    const { column, sign } = this.#order ?? {};
    const before = (one, other) => !one - !other || sign * compare(one, other);
    if (sign) rows.sort((one, other) => before(one.texts[column], other.texts[column]));
    keep(
      this.#body,
      rows.map(({ element }) => element),
    );
    this.#none.hidden = rows.length > 0 || !this.#wanted;
  }
}

/** Figures of one unit go by their size, so that 900 comes before 1,200. */
function compare(one, other) {
  const [first, second] = [one, other].map((text) => text.match(FIGURE));
  if (!first || !second) return !first - !second || collator.compare(one, other);
  const unit = ([, , words]) => words.trim().split(" ")[0].replace(/s$/, "");
  const size = ([, digits]) => Number(digits.replaceAll(",", "").replace("−", "-"));
  return collator.compare(unit(first), unit(second)) || size(first) - size(second);
}

const textOf = ({ abstained, short, citations }) => (abstained ? "" : (short ?? citations[0].quote));

const opener = (onclick, ...content) =>
  h("button", { type: "button", dir: "auto", "aria-controls": "source", onclick }, content);

function cell(answer) {
  const { abstained, stop, citations, version, confidence } = answer;
  if (abstained) return h("td.blank", ["not_found", "unsupported"].includes(stop) ? "Not found" : "Could not be read");
  const onclick = (event) => openCitation(citations[0], { version, opener: event.currentTarget });
  return h("td", opener(onclick, textOf(answer)), confidence < DOUBTFUL && h("span.tag", "Low confidence"));
}
