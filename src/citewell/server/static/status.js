// Follows the index, and shows a strip while it is being built, has a problem, or cannot be reached.

import { get } from "./api.js";
import { byId, fill, h, icon } from "./dom.js";
import { tell } from "./events.js";
import { spinner } from "./notices.js";
import { counted, knowUploaders, sentence, size } from "./words.js";

const [BUSY_MS, IDLE_MS] = [1500, 8000];
let me;
let last;
let timer;

export function startStatus(caller) {
  me = caller;
  document.addEventListener("visibilitychange", () => document.hidden || poll());
  for (const name of ["focus", "online"]) addEventListener(name, poll);
  return poll();
}

const documentsIn = (status) =>
  JSON.stringify([status.version, status.indexing, status.passages, status.syncs, status.problem, !status.pending]);

async function poll() {
  const status = await get("status").catch((error) => ({ problem: error.message }));
  show(status);
  if (status.titles) {
    knowUploaders(me.owner ? status.uploaders : null);
    tell("status", status);
    if (last && last !== documentsIn(status)) tell("documents");
    last = documentsIn(status);
  }
  clearTimeout(timer);
  if (!document.hidden)
    timer = setTimeout(poll, status.indexing || status.problem || !status.version ? BUSY_MS : IDLE_MS);
}

function show({ indexing, partial, pending, version, progress, problem }) {
  const strip = byId("status");
  strip.hidden = !indexing && !problem && !pending;
  strip.classList.toggle("problem", Boolean(problem));
  if (problem) return fill(strip, icon("alert"), h("p", sentence(problem)));
  let consequence = "The latest changes are on their way.";
  if (pending)
    consequence = `Until they are embedded, ${counted(pending, "passage")} can be found only by their words.`;
  if (partial || !version) consequence = "Answers may miss documents until it is done.";
  const lead = indexing && h("strong", "Indexing. ");
  return fill(strip, indexing ? spinner() : icon("note"), h("p", lead, consequence), progress.map(bar));
}

function bar({ task, done, total, unit }) {
  const amount = (count) => (unit === "bytes" ? size(count) : count.toLocaleString("en"));
  const label = `${sentence(task)}: ${amount(done)}${total ? ` of ${amount(total)}` : ""}${unit === "bytes" ? "" : ` ${unit}`}`;
  return h("label", label, h("progress", total ? { value: done, max: total } : {}));
}
