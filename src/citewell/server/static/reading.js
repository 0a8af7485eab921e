// A source's plain text, set for reading. Only code is marked in it, so headings, lists and tables are told by their shape.

import { h } from "./dom.js";
import { scroller, table } from "./tables.js";

const CELL_GAP = " | ";
const ITEM = /^ *(?:[-•]|\d{1,4}[.)]) /;
const FIELD = /^[^\s:][^:]{0,40}: /;
const HEADING = /^[^\p{Ll}\s].{0,90}[^.,;:!。…"”]$/u;
const FENCED = /(?<=^|\n\n)(`{3,})\n(?!\n)([^]*?)(?:\n\1(?=\n|$)|$)/g;
const VERBATIM = /\.(py|js|ts|jsx|tsx|sql|toml|xml|log|ya?ml|ini|cfg|sh|c|h|cpp|cs|go|rs|java|kt|rb|php|css)$/i;

/** `marked` is `[from, to]` in UTF-16 units of `text`. `cut` says that the text starts in the middle of its source. */
export function layOut(text, { marked: [from, to] = [0, 0], source = "", cut = false } = {}) {
  const paint = ({ text, at }) => {
    const [first, last] = [from, to].map((place) => Math.min(Math.max(place - at, 0), text.length));
    return first < last ? [text.slice(0, first), h("mark", text.slice(first, last)), text.slice(last)] : text;
  };
  if (VERBATIM.test(source)) return h("pre", paint({ text, at: 0 }));
  const parts = [];
  let at = 0;
  for (const found of text.matchAll(FENCED)) {
    const code = { text: found[2], at: found.index + found[1].length + 1 };
    parts.push(...prose({ text: text.slice(at, found.index), at }, paint, cut && !at), h("pre", paint(code)));
    at = found.index + found[0].length;
  }
  return [...parts, ...prose({ text: text.slice(at), at }, paint, cut && !at)];
}

function prose(piece, paint, cut) {
  const blocks = split(piece, "\n\n").filter((block) => block.text.trim());
  return blocks.map((block, place) => {
    const lines = split(block, "\n").filter((line) => line.text.trim());
    const rows = lines.filter((line) => line.text.includes(CELL_GAP)).length;
    if (rows > 1 && rows * 2 > lines.length) return grid(lines, paint, cut && place === 0);
    if (lines.length > 1)
      return h(
        "div",
        lines.map((line) => lineOf(line, paint)),
      );
    const [line] = lines;
    const heads =
      place < blocks.length - 1 && HEADING.test(line.text) && ![ITEM, FIELD].some((kind) => kind.test(line.text));
    return heads ? h("h3", { dir: "auto" }, paint(line)) : lineOf(line, paint);
  });
}

/** Split a piece of text, keeping each part's offset. */
function split({ text, at }, gap) {
  return text.split(gap).map((part) => {
    const piece = { text: part, at };
    at += part.length + gap.length;
    return piece;
  });
}

function lineOf(line, paint) {
  const [sign] = line.text.match(ITEM) ?? [];
  if (!sign) return h("p", { dir: "auto" }, paint(line));
  const rest = { text: line.text.slice(sign.length), at: line.at + sign.length };
  return h("p.item", { dir: "auto" }, h("span", sign.replace("-", "•")), h("span", paint(rest)));
}

function grid(lines, paint, headless) {
  const rows = lines.map((line) => split(line, CELL_GAP).map((cell) => ({ text: cell.text, content: paint(cell) })));
  if (!headless) return table(rows);
  return scroller(
    "Table",
    h(
      "table",
      h(
        "tbody",
        rows.map((row) =>
          h(
            "tr",
            row.map((cell) => h("td", cell.content)),
          ),
        ),
      ),
    ),
  );
}
