// What to ask of: documents, folders, a collection and dates, as chips that can be removed.

import { get } from "./api.js";
import { button, fill, h, icon, iconButton } from "./dom.js";
import { hear } from "./events.js";
import { load, modal } from "./notices.js";
import { counted, dotted, fileName, folderOf, origin, withoutUploads } from "./words.js";

const [LISTED, MOST_PATHS] = [50, 50];
let collections = [];

hear("status", (status) => (collections = status.collections.map(({ name }) => name)));

const pathName = (path) => dotted(withoutUploads(path), origin(path));

/** Each part of `filters` with its words, and the change that removes it. */
function parts({ path, collection, since, until }) {
  const paths = [path ?? []].flat();
  return [
    collection && [`in ${collection}`, { collection: null }],
    ...paths.map((each) => [pathName(each), { path: paths.filter((other) => other !== each) }]),
    since && [`dated from ${since}`, { since: null }],
    until && [`dated until ${until}`, { until: null }],
  ].filter(Boolean);
}

export const scopeInWords = (filters) =>
  parts(filters)
    .map(([words]) => words)
    .join(", ");

export class Scope {
  #filters = {};
  #chips = h("ul.chips", { "aria-label": "Only" });
  #opener = button("quiet", "", () => this.#choose());

  constructor(element) {
    element.prepend(this.#opener, this.#chips);
    this.value = {};
  }

  /** The filters, as a request takes them. */
  get value() {
    return this.#filters;
  }

  set value({ path, collection, since, until }) {
    const paths = [path ?? []].flat();
    const given = Object.entries({ path: paths.length && paths, collection, since, until });
    this.#filters = Object.fromEntries(given.filter(([, value]) => value));
    const chips = parts(this.#filters).map(([words, without]) => {
      const drop = () => {
        this.#change(without);
        this.#opener.focus();
      };
      return h("li", h("bdi", { title: words }, words), iconButton("close", `Remove the filter ${words}`, drop));
    });
    fill(this.#chips, chips);
    fill(this.#opener, icon("filter"), chips.length ? "Only" : "All documents");
    this.#opener.setAttribute("aria-label", `${this.#opener.textContent}: choose what to ask`);
  }

  #change(filters) {
    this.value = { ...this.#filters, ...filters };
  }

  #choose() {
    const options = h("div.options.scrolls");
    const box = h("input", { type: "search", maxlength: 200, placeholder: "Part of a name" });
    const list = () => load(options, options.firstChild ? "" : "Loading…", () => this.#options(box.value.trim()));
    box.addEventListener("input", list);
    list();
    const field = (label, name, control) => {
      control.value = this.#filters[name] ?? "";
      control.addEventListener("change", () => this.#change({ [name]: control.value }));
      return h("label", label, control);
    };
    const choices = [h("option", { value: "" }, "Any"), collections.map((name) => h("option", { value: name }, name))];
    const day = () => h("input", { type: "date", max: "9999-12-31" });
    modal("Choose what to ask", (close) => [
      h("label", "Documents and folders", box),
      options,
      collections.length > 0 && field("Collection", "collection", h("select", choices)),
      h("div.pair", field("Dated from", "since", day()), field("Until", "until", day())),
      h("p.small", "With a date, documents that give none are left out."),
      h("div.row", button("primary", "Done", close())),
    ]);
  }

  async #options(q) {
    const { total, documents, folders } = await get("documents", { q, limit: LISTED });
    const option = (path, symbol, name, place) => {
      const onchange = ({ target }) => {
        const others = (this.#filters.path ?? []).filter((each) => each !== path);
        target.checked &&= others.length < MOST_PATHS;
        this.#change({ path: target.checked ? [...others, path] : others });
      };
      const tick = h("input", { type: "checkbox", checked: this.#filters.path?.includes(path), onchange });
      return h("label", tick, icon(symbol), h("bdi", name), h("span.within", place));
    };
    return [
      folders.map((folder) => option(folder, "folder", folder, "Folder")),
      documents.map(({ source }) => option(source, "file", fileName(source), folderOf(source))),
      total > LISTED && h("p.small", `And ${counted(total - LISTED, "other")}. Type part of a name.`),
      !total && h("p.small", "No file has that in its name."),
    ];
  }
}
