// Finds out who is asking, and then starts the parts of the page and moves between its views.

import { get, whenSignedOut } from "./api.js";
import { showConversation, startConversation } from "./conversation.js";
import { showDocuments, startDocuments } from "./documents.js";
import { byId, fill, h } from "./dom.js";
import { showFeedback } from "./feedback.js";
import { focusView, setMenu, startFrame } from "./frame.js";
import { showGaps } from "./gaps.js";
import { showGrid, startGrid } from "./grid.js";
import { markPlace, startHistory } from "./history.js";
import { load } from "./notices.js";
import { enter } from "./place.js";
import { showSearch, startSearch } from "./search.js";
import { signedOut, signIn, signOut } from "./session.js";
import { hideSource } from "./source.js";
import { startStatus } from "./status.js";
import { startUploads } from "./uploads.js";
import { dotted } from "./words.js";

const VIEWS = new Map([
  ["ask", showConversation],
  ["search", showSearch],
  ["documents", showDocuments],
  ["grid", showGrid],
  ["gaps", showGaps],
  ["feedback", showFeedback],
]);
const OWNERS = ["gaps", "feedback"];

function route(me) {
  const [place, query] = enter();
  const name = VIEWS.has(place) && (!OWNERS.includes(place) || me.owner) ? place : "ask";
  for (const each of VIEWS.keys()) byId(each).hidden = each !== name;
  document.title = dotted(byId(`${name}-title`)?.textContent, me.library, "citewell");
  hideSource();
  setMenu(false);
  VIEWS.get(name)(query);
  markPlace();
  focusView();
}

async function start(me) {
  whenSignedOut(signedOut);
  for (const name of document.querySelectorAll(".library")) name.textContent = me.library;
  fill(
    byId("who"),
    h("strong", me.via === "open" ? "Owner" : me.name),
    h("span", me.owner ? "Sees everything" : me.groups.join(", ")),
  );
  for (const name of OWNERS) byId(`${name}-link`).hidden = !me.owner;
  byId("sign-out").hidden = me.via !== "cookie";
  byId("sign-out").addEventListener("click", signOut);
  for (const part of [
    startFrame,
    startConversation,
    startHistory,
    startSearch,
    startDocuments,
    startUploads,
    startGrid,
  ])
    part(me);
  await startStatus(me); // It says whose each upload is.
  byId("boot").hidden = true;
  byId("app").hidden = false;
  addEventListener("hashchange", () => route(me));
  // A link to where one already is changes no hash, but should still close the menu and refresh the view.
  document.addEventListener(
    "click",
    ({ target }) => target.closest("a")?.getAttribute("href") === (location.hash || "#/") && route(me),
  );
  route(me);
}

load(byId("boot"), "Loading…", async () => {
  const known = await get("me").catch((error) => (error.status === 401 ? null : Promise.reject(error)));
  byId("boot").hidden = !known;
  await start(known ?? (await signIn()));
});
