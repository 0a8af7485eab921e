// The panel beside the answer, which shows where a citation, a hit or a file's name leads.

import { actionsOn } from "./actions.js";
import { address, get } from "./api.js";
import { button, byId, fill, h, icon, iconButton, outsideLink } from "./dom.js";
import { hear } from "./events.js";
import { CONTEXT, excerpt } from "./excerpt.js";
import { arrange, narrow } from "./frame.js";
import { failure, load } from "./notices.js";
import { pages } from "./pages.js";
import { layOut } from "./reading.js";
import { code, isPython, result } from "./tables.js";
import { dotted, fileName, folderOf, headingOf, pageName } from "./words.js";

const panel = byId("source");
let openedBy = null;
let shown = null;

document.addEventListener(
  "keydown",
  (event) => event.key === "Escape" && !event.target.closest("dialog") && closeSource(),
);

addEventListener("popstate", () => history.state?.source || hideSource());
hear("removed", (source) => source === shown && closeSource());

/** On a phone the panel is like a page, so it has an entry in the history, and Back closes it. */
function closeSource() {
  if (history.state?.source && !panel.hidden) history.back();
  else hideSource();
}

export function hideSource() {
  if (panel.hidden) return;
  panel.hidden = true;
  fill(panel);
  arrange();
  openedBy?.removeAttribute("aria-current");
  openedBy?.focus();
}

function open(opener, name, detail, { tools, body, source = null }) {
  if (narrow.matches && !history.state?.source) history.pushState({ ...history.state, source: true }, "");
  shown = source;
  openedBy?.removeAttribute("aria-current");
  openedBy = opener;
  opener.setAttribute("aria-current", "true");
  const heading = h(
    "div",
    h("h2", { title: name }, name),
    detail && h("p", { title: detail.textContent ?? detail }, detail),
  );
  fill(
    panel,
    h("header", heading, tools, iconButton("close", "Close the source", closeSource)),
    body,
    source && footer(source),
  );
  panel.hidden = false;
  // The view has just become narrower, and its text has moved.
  opener.scrollIntoView({ block: "nearest" });
  arrange();
  body.focus();
}

const footer = (source) =>
  h(
    "footer",
    actionsOn(source).map(([symbol, label, act]) => button("quiet", label, act, symbol)),
  );

const scrolling = (...content) =>
  h("div.body.scrolls", { tabindex: 0, role: "document", "aria-label": "Text of the source" }, content);

export function openCitation(citation, { version, quotation, opener }) {
  if (citation.kind === "passage") {
    const [start, end] = narrowed(citation, quotation);
    return openDocument(citation, { at: citation.version ?? version, start, end }, opener, citation.quote);
  }
  if (citation.query) {
    const how = [h("h3", "Result"), result(citation), h("h3", isPython(citation) ? "Python" : "SQL"), code(citation)];
    return open(opener, fileName(citation.source), "Computed", {
      body: scrolling(h("div.working", h("p", citation.title), how)),
    });
  }
  const detail = citation.url ? outsideLink(citation.url) : "A tool's result";
  return open(opener, citation.title, detail, { body: scrolling(quoted(citation.quote)) });
}

const quoted = (text) => h("div.reading", layOut(text, { marked: [0, text.length] }));

/** A citation spans all that the answer takes from a passage. The mark after one quotation leads to that one. */
function narrowed({ quote, span }, quotation) {
  const place = quotation ? quote.indexOf(quotation) : -1;
  if (!span || place < 0) return span ?? [];
  const start = span[0] + [...quote.slice(0, place)].length;
  return [start, start + [...quotation].length];
}

/** `place` is `{at, start, end}`, `{passage}` or nothing. `quote` is shown if the source can no longer be. */
export function openDocument(thing, place, opener, quote) {
  const { source } = thing;
  const [tools, body] = [h("div.tools"), scrolling()];
  const detail = dotted(
    folderOf(source),
    thing.version && `version ${thing.version}`,
    pageName(source, thing.page),
    thing.section != null && headingOf(thing),
  );
  open(opener, fileName(source), thing.url ? outsideLink(thing.url) : detail, { tools, body, source });
  const toMark = () => body.querySelector("mark")?.scrollIntoView({ block: "center" });
  const read = async () => {
    let found;
    try {
      found = await get("documents/text", { source, ...place, context: CONTEXT });
    } catch (error) {
      if (error.status !== 404) throw error;
      // The span would point at other words in another version, so the text of today is not shown in its place.
      return [failure({ message: "This source is no longer available as it was." }), quote && quoted(quote)];
    }
    const text = excerpt(found, body);
    if (!found.original) return text;
    const [switches, views] = /\.pdf$/i.test(source) ? pageOrText(found, thing.page, text, toMark) : [null, text];
    fill(tools, switches, download(source));
    return views;
  };
  load(body, "Opening…", read, toMark);
}

function pageOrText(found, page, text, onChange) {
  const views = new Map([
    ["Page", pages(found, page, () => choose("Text"))],
    ["Text", text],
  ]);
  const switches = [...views.keys()].map((name) => button("segment", name, () => choose(name)));
  const choose = (name) => {
    for (const each of switches) each.setAttribute("aria-pressed", each.textContent === name);
    for (const [each, view] of views) view.hidden = each !== name;
    onChange();
  };
  choose("Page");
  return [h("div.segments", { role: "group", "aria-label": "Show" }, switches), [...views.values()]];
}

function download(source) {
  const [href, label] = [address("documents/original", { source }), "Download the file"];
  return h("a.tool", { href, download: true, "aria-label": label, title: label }, icon("download"));
}
