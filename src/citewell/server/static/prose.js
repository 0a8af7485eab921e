// An answer's text as elements: the little Markdown that models write, without links, images or HTML.

import { copyButton, inert } from "./clipboard.js";
import { h } from "./dom.js";
import { layOut } from "./reading.js";
import { codeBlock, table } from "./tables.js";

const ITEM = /^( *)(?:[-*+•]|(\d{1,4})[.)]) +(.*)/;
const HEADING = /^#{1,6} +(.*)/;
const FENCE = /^ *```[\w+-]* *$/;
const ROW = /^ *\|.*\|/;
const RULE = /^[-|: ]+$/;
const INLINE =
  /`([^`\n]+)`|(?<![^\s(])"((?:(?!\[\d)[^"\n])+)"(?= ?\[\d+\])| ?\[(\d{1,4})\]|\*\*(\S[^\n]*?)\*\*|(?<![\w*])\*([^\s*][^*\n]*?)\*(?![\w*])/g;
const LONGEST_LEAD = 200;
const QUOTING = /^(?:([^"\n]{1,200}[.:]) )?"([^"\n]+)" ((?:\[\d+\])+)$/;

/** `mark(number, quotation)` makes a citation's button. `own` lists the sentences that no source bears out. */
export function prose(text, { citations, mark, own }) {
  const inline = (line) => withOwn(line, own, (part) => spans(part, mark));
  const lines = text.split("\n");
  const take = (test) => {
    const end = lines.findIndex((line) => !test(line));
    return lines.splice(0, end < 0 ? lines.length : end);
  };
  const blocks = [];
  while (lines.length) {
    const [line] = lines;
    if (!line.trim()) lines.shift();
    else if (FENCE.test(line)) {
      lines.shift();
      blocks.push(codeBlock(take((each) => !FENCE.test(each)).join("\n")));
      lines.shift();
    } else if (HEADING.test(line)) blocks.push(h("h3", inline(lines.shift().match(HEADING)[1])));
    else if (ITEM.test(line))
      blocks.push(
        list(
          take((each) => ITEM.test(each)),
          inline,
        ),
      );
    else if (ROW.test(line))
      blocks.push(
        pipeTable(
          take((each) => ROW.test(each)),
          inline,
        ),
      );
    else {
      const paragraph = take((each) => each.trim() && ![FENCE, HEADING, ITEM, ROW].some((kind) => kind.test(each)));
      const parts = paragraph.some((each) => QUOTING.test(each)) ? paragraph : [paragraph.join("\n")];
      const leads = (part) => !blocks.length && parts.length > 1 && part.length <= LONGEST_LEAD;
      for (const part of parts)
        blocks.push(
          quoting(part, citations, mark, inline) ?? h(leads(part) ? "p.lead" : "p", { dir: "auto" }, inline(part)),
        );
    }
  }
  return blocks.flat().filter(Boolean);
}

function spans(text, mark) {
  const parts = [];
  let end = 0;
  let quotation;
  for (const found of text.matchAll(INLINE)) {
    const [whole, code, quoted, number, strong, stressed] = found;
    if (found.index > end) quotation = undefined;
    parts.push(text.slice(end, found.index));
    end = found.index + whole.length;
    if (code) parts.push(h("code", code));
    else if (quoted) parts.push(h("q", (quotation = quoted)));
    else if (number) parts.push(mark(Number(number), quotation) ?? whole);
    else parts.push(h(strong ? "strong" : "em", spans(strong ?? stressed, mark)));
  }
  return [...parts, text.slice(end)];
}

function withOwn(text, own, render) {
  const sentence = own.find((each) => text.includes(each));
  if (!sentence) return render(text);
  const start = text.indexOf(sentence);
  const marked = h(
    "span.own",
    { title: "Not from a source" },
    render(sentence),
    h("span.hidden", " (not from a source)"),
  );
  return [
    withOwn(text.slice(0, start), own, render),
    marked,
    withOwn(text.slice(start + sentence.length), own, render),
  ];
}

/** A short answer and the quotation that it rests on are set apart. A table or a record gets its lines back. */
function quoting(paragraph, citations, mark, inline) {
  const [, lead, quoted, marks] = paragraph.match(QUOTING) ?? [];
  if (!quoted) return null;
  const numbers = marks.match(/\d+/g).map(Number);
  const source = citations.find((each) => each.number === numbers[0])?.quote ?? "";
  const lined = source.includes("\n") && source.split(/\s+/).join(" ") === quoted;
  const buttons = numbers.map((number) => mark(number, quoted) ?? `[${number}]`);
  const quotation = lined
    ? h("blockquote.lined", h("div", layOut(source)), buttons)
    : h("blockquote", { dir: "auto" }, quoted, buttons);
  return [lead && h("p.lead", { dir: "auto" }, inline(lead)), quotation];
}

function list(lines, inline) {
  const items = lines.map((line) => line.match(ITEM));
  const item = ([, indent, number, text]) =>
    h(`li${indent ? ".inner" : ""}${number ? ".numbered" : ""}`, { value: number, dir: "auto" }, inline(text));
  return h(items[0][2] ? "ol" : "ul", items.map(item));
}

function pipeTable(lines, inline) {
  const cells = (line) => {
    const texts = line
      .trim()
      .replace(/\| *((?:\[\d+\])+)$/, " $1|")
      .replace(/^\||\|$/g, "")
      .split("|");
    return texts.map((text) => ({ text: text.replace(/\[\d+\]/g, "").trim(), content: inline(text.trim()) }));
  };
  const rows = lines.filter((line) => !RULE.test(line)).map(cells);
  // With tabs between its cells, it is pasted into a spreadsheet as a table.
  const copied = rows.map((row) => row.map(({ text }) => inert(text)).join("\t")).join("\n");
  return rows.length ? h("div.table", table(rows), copyButton("Copy the table", copied)) : null;
}
