// Passages for a query, with no answer written. The query is in the address, so that Back and bookmarks work.

import { request } from "./api.js";
import { byId, fill, h } from "./dom.js";
import { hear } from "./events.js";
import { announce, empty, load } from "./notices.js";
import { go, link } from "./place.js";
import { openDocument } from "./source.js";
import { counted, dotted, fileName, headingOf, origin, pageName, withoutUploads } from "./words.js";

const HITS = 20;
const SNIPPET = 320;
const COMMON = new Set(
  "and are can does for from have how many much that the was what when where which who why with".split(" "),
);
const [box, collections, hits] = ["query", "collection", "hits"].map(byId);
let chosen = "";

export const searchLink = (q, collection) => link("search", collection ? { q, collection } : { q });

export function startSearch() {
  const submit = (event) => {
    event.preventDefault();
    go(searchLink(box.value.trim(), collections.value));
  };
  byId("search-form").addEventListener("submit", submit);
  collections.addEventListener("change", submit);
  hear("status", (status) => offer(status.collections.map(({ name }) => name)));
}

function offer(names) {
  if (JSON.stringify(names) === collections.dataset.names) return;
  collections.dataset.names = JSON.stringify(names);
  fill(
    collections,
    h("option", { value: "" }, "Everything"),
    names.map((name) => h("option", { value: name }, name)),
  );
  collections.hidden = !names.length;
  collections.value = chosen;
}

export function showSearch(parameters) {
  const query = (box.value = parameters.get("q") ?? "");
  collections.value = chosen = parameters.get("collection") ?? "";
  load(hits, query && "Searching…", async () => {
    if (!query)
      return empty(
        "search",
        "Find the passage yourself",
        "Search goes by meaning as well as by words, so say it your own way.",
      );
    const response = await request("search", { json: { query, k: HITS, collection: chosen || null } });
    const [found, version] = [await response.json(), response.headers.get("X-Version")];
    announce(found.length ? counted(found.length, "passage") : "Nothing matched.");
    if (!found.length)
      return empty("search", "Nothing matched", "Try the words that the documents would use, or fewer of them.");
    const ask = h("a", { href: link("ask", { q: query }) }, "Ask this as a question");
    return [
      h("p.row.small", h("span", `${counted(found.length, "passage")}, best first`), ask),
      h(
        "ol.hits",
        found.map((each) => hit(each, query, version)),
      ),
    ];
  });
}

/** A passage's id is its place in the file, so it holds only for the version that was searched. */
function hit(found, query, at) {
  const onclick = (event) => openDocument(found, { at, passage: found.id }, event.currentTarget);
  return h(
    "li",
    h(
      "h2",
      h("button", { type: "button", onclick, "aria-controls": "source" }, headingOf(found) || fileName(found.source)),
    ),
    h("p.small", dotted(withoutUploads(found.source), origin(found.source), pageName(found.source, found.page))),
    h("p.snippet", { dir: "auto" }, snippet(inOneLine(found.text), query)),
  );
}

/** A table's rows would run together with only a space between them. */
const inOneLine = (text) => text.split(/\s*\n\s*/).join(text.includes(" | ") ? " · " : " ");

/** Return the part of `text` in which the query's words first appear, with those words in bold. */
function snippet(text, query) {
  const wanted = (query.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu) ?? []).filter((word) => !COMMON.has(word));
  const matches = (word) =>
    wanted.some((each) => word.toLowerCase().startsWith(each.length > 3 ? each.replace(/s$/, "") : each));
  const parts = text.split(/([\p{L}\p{N}]+)/u);
  const first = parts.findIndex(matches);
  const from = text.length > SNIPPET && first > 40 ? first - 20 : 0;
  return [from > 0 && "…", parts.slice(from).map((part) => (matches(part) ? h("b", part) : part))];
}
