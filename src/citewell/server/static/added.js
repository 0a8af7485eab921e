// For the owner: the sources that were added to the library, how each is doing, and a button to refresh it.

import { get, request } from "./api.js";
import { button, byId, h } from "./dom.js";
import { hear, tell } from "./events.js";
import { inParts, Listing } from "./listing.js";
import { load, toast } from "./notices.js";
import { counted, dateName, dotted, sentence } from "./words.js";

const STATES = new Map([
  ["ok", "Up to date"],
  ["new", "Not fetched yet"],
  ["refreshing", "Refreshing"],
  ["partial", "Partly fetched"],
  ["down", "Cannot be reached"],
]);
const [heading, listing] = [h("h2", "Sources"), new Listing("ul.entries", entry)];

// A refresh that fails, or finds nothing new, changes nothing in the index.
hear("status", () => heading.isConnected && !byId("documents").hidden && addedSources());

export function addedSources() {
  return load(byId("added"), "", async () => {
    const list = await listing.update(inParts(await get("sources")));
    return list && [heading, list];
  });
}

function entry({ name, kind, state, refreshed, files, warning }) {
  const refresh = async () => {
    const report = toast("busy", `Refreshing ${name}…`);
    try {
      const now = await (await request(`sources/${encodeURIComponent(name)}/refresh`, { method: "POST" })).json();
      const fine = ["ok", "refreshing"].includes(now.state);
      report(fine ? "done" : "failed", `${name}: ${STATES.get(now.state).toLowerCase()}.`);
    } catch (error) {
      report("failed", `${name} was not refreshed.`, error);
    }
    tell("documents");
  };
  const control = button("quiet", "Refresh", refresh, "refresh");
  control.setAttribute("aria-label", `Refresh ${name}`);
  return h(
    "li",
    h(
      "div",
      h("h3", h("bdi", name)),
      h("p.small", dotted(kind, counted(files, "file"), refreshed && `refreshed ${dateName(refreshed)}`)),
    ),
    h(state === "ok" ? "span.tag.good" : "span.tag", STATES.get(state) ?? state),
    control,
    warning && h("p.warning", sentence(warning)),
  );
}
