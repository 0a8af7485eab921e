// What there is to ask about: files, tables and uploads, and for the owner the files that were skipped.

import { actionsOn } from "./actions.js";
import { addedSources } from "./added.js";
import { get, remove } from "./api.js";
import { byId, fill, h, icon, iconButton } from "./dom.js";
import { hear, tell } from "./events.js";
import { inParts, Listing } from "./listing.js";
import { attempt, confirmed, empty, load } from "./notices.js";
import { profile } from "./profile.js";
import { openDocument } from "./source.js";
import { counted, dotted, folderOf, origin, sentence, withoutUploads } from "./words.js";

const FEW = 5;
const files = new Listing("ul.files", (each) => file(each, false));
const uploads = headed("Added files", new Listing("ul.files", (each) => file(each, true)));
const tables = headed("Tables", new Listing("ul.files", profile));
const [skipped, warnings] = [troubles(), troubles()];
const extent = h("p.intro");
let me;

export function startDocuments(caller) {
  me = caller;
  let typing;
  byId("filter").addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(() => load(byId("files"), "", () => allFiles({ shorten: true })), 200);
  });
  hear("documents", () => byId("documents").hidden || showDocuments());
}

export function showDocuments() {
  if (me.owner) load(byId("index"), "", index);
  if (me.owner) addedSources();
  load(byId("uploads"), "", () => uploads(documents({ uploads: true })));
  load(byId("tables"), "", async () => tables(inParts(await get("tables"))));
  load(byId("files"), byId("files").firstChild ? "" : "Loading…", allFiles);
}

const documents = (query) => (offset, limit) =>
  get("documents", { ...query, offset, limit }).then((found) => [found.total, found.documents]);

function headed(title, listing) {
  const heading = h("h2", title);
  return async (page) => (await listing.update(page)) && [heading, listing.element];
}

function troubles() {
  const row = ({ source, reason, message }) =>
    h("li", h("bdi", dotted(withoutUploads(source), origin(source))), h("span", sentence(reason ?? message)));
  const [listing, summary] = [new Listing("ul", row), h("summary")];
  const element = h("details.troubles", summary, listing.element);
  return async (title, items, open) => {
    fill(summary, icon("chevron"), title);
    if (!element.isConnected) element.open = open;
    return (await listing.update(inParts(items))) && element;
  };
}

async function index() {
  const found = await get("index");
  const held = `${counted(found.sources, "file")} and ${counted(found.passages, "passage")}`;
  return [
    fill(extent, found.version ? `${held}, in version ${found.version} of the index.` : "Nothing is indexed yet."),
    await skipped(`${counted(found.skipped.length, "file")} skipped`, found.skipped, found.skipped.length <= FEW),
    await warnings(counted(found.warnings.length, "warning"), found.warnings, false),
  ];
}

async function allFiles(options) {
  const q = byId("filter").value.trim();
  const none = q
    ? ["No file has that in its name", "Search looks inside the files."]
    : ["No documents yet", "Drop a file on this page to ask about it."];
  return (await files.update(documents({ q }), options)) || empty("file", ...none);
}

function file({ source, name, pending }, removable) {
  const onclick = (event) => openDocument({ source }, {}, event.currentTarget);
  const discard = attempt(async () => {
    const kept = `${dotted(name, origin(source))}. Old versions of the index keep its text until the owner prunes them.`;
    if (!(await confirmed("Remove this file?", kept, "Remove"))) return;
    await remove("uploads", { source });
    tell("removed", source);
    byId("documents-title").focus();
    tell("documents");
  });
  const place = h("span.within", dotted(folderOf(source), pending && "Still being indexed"));
  const actions = actionsOn(source).map(([symbol, label, act]) => iconButton(symbol, `${label}: ${name}`, act));
  return h(
    "li",
    h("button", { type: "button", onclick, "aria-controls": "source" }, icon("file"), h("bdi", name), place),
    h("div.shortcuts", actions),
    removable && iconButton("trash", `Remove ${name}`, discard),
  );
}
