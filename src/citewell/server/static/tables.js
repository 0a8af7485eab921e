// Tables, and the results of queries.

import { copyButton } from "./clipboard.js";
import { h } from "./dom.js";

const NUMBER = /^[-+−]?[$€£¥]?\d[\d,.]*%?$/;
const ONE_WORD = /^\S{1,24}$/;
const LONG_FRACTION = /^-?\d{1,12}\.\d{9,}$/;
const SQL_TOKEN = /('(?:[^']|'')*'|"[^"]*"|\b[A-Z]{2,}\b)/;

/** A box that scrolls sideways must be reachable from the keyboard. */
export const scroller = (label, content) =>
  h("div.scroller", { tabindex: 0, role: "group", "aria-label": label }, content);

/** `rows` are lists of cells, the first of them the header. A cell is `{text, content}`. */
export function table([header, ...rows], label = "Table") {
  const numeric = (column) => rows.every((row) => !row[column]?.text || NUMBER.test(row[column].text));
  const styles = header.map((_, column) => (column && rows.length > 1 && numeric(column) ? ".number" : ""));
  // A date or a code would otherwise break at its hyphens.
  const style = ({ text }, column) => (styles[column] ?? "") + (ONE_WORD.test(text) ? ".whole" : "");
  const cells = (row, tag, attributes = {}) =>
    row.map((cell, column) => h(tag + style(cell, column), attributes, cell.content ?? cell.text));
  const head = h("thead", h("tr", cells(header, "th", { scope: "col" })));
  return scroller(
    label,
    h(
      "table",
      head,
      h(
        "tbody",
        rows.map((row) => h("tr", cells(row, "td"))),
      ),
    ),
  );
}

export const isPython = (citation) => citation.id.startsWith("python");

/** The digits that division leaves are rounded away, and kept in the tooltip. */
function rounded(text) {
  if (!LONG_FRACTION.test(text)) return text;
  const number = Number(text);
  return h("span", { title: text }, Math.abs(number) < 1 ? number.toPrecision(4) : number.toFixed(4));
}

/** `rows` are lists of texts. */
export const rowsTable = (rows, label) =>
  table(
    rows.map((row) => row.map((text) => ({ text, content: rounded(text) }))),
    label,
  );

export function result(citation) {
  const rows = citation.quote.split("\n").map((line) => line.split(" | "));
  const tabular = !isPython(citation) && rows.length > 1 && rows.every((row) => row.length === rows[0].length);
  return tabular ? rowsTable(rows, "Result of the query") : h("pre.output", citation.quote);
}

export const codeBlock = (text, painted = text) =>
  h("div.code", h("pre", h("code", painted)), copyButton("Copy the code", text));

export function code(citation) {
  const painted = (part, place) =>
    place % 2 && part[0] !== '"' ? h(part[0] === "'" ? "span.literal" : "b", part) : part;
  return codeBlock(citation.query, isPython(citation) ? undefined : citation.query.split(SQL_TOKEN).map(painted));
}
