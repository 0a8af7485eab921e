// For the owner: the subjects that people asked about in vain.

import { get, remove } from "./api.js";
import { byId, h, iconButton } from "./dom.js";
import { hear } from "./events.js";
import { inParts, Listing } from "./listing.js";
import { attempt, empty, load } from "./notices.js";
import { searchLink } from "./search.js";
import { counted, dateName } from "./words.js";

const [MOST, WORDINGS] = [200, 5];
const listing = new Listing("ol.entries.gaps", gap);

hear("documents", () => byId("gaps").hidden || showGaps());

export function showGaps() {
  return load(
    byId("gap-list"),
    !listing.element.isConnected && "Checking them against today's documents…",
    async () => {
      const list = await listing.update(inParts(await get("gaps", { limit: MOST })));
      return list || empty("check", "No gaps", "A refused question stays here until a document answers it.");
    },
  );
}

function gap({ topic, runs, questions, time }) {
  const dismiss = attempt(async () => {
    await remove(`gaps/${encodeURIComponent(runs[0])}`);
    byId("gaps-title").focus();
    await showGaps();
  });
  return h(
    "li",
    h(
      "div",
      h("h2", h("a", { href: searchLink(topic), dir: "auto" }, topic)),
      questions.slice(1, WORDINGS + 1).map((wording) => h("p.small", { dir: "auto" }, wording)),
      h("p.small", "Last asked ", h("time", { datetime: time }, dateName(time))),
    ),
    h("span.tag", runs.length === 1 ? "Once" : counted(runs.length, "time")),
    iconButton("close", `Dismiss: ${topic}`, dismiss),
  );
}
