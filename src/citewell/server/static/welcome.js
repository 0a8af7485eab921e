// The empty page: what the library is about, and questions that it has been seen to answer.

import { request } from "./api.js";
import { button, byId, fill, h, keep } from "./dom.js";
import { hear } from "./events.js";
import { searchLink } from "./search.js";

const [SUBJECTS, SUGGESTIONS] = [6, 4];
const subjects = h("ul.subjects", { "aria-label": "Subjects to search for" });
let me;
let onAsk;
let fetching;
let indexing;

export function startWelcome(caller, ask) {
  [me, onAsk] = [caller, ask];
  hear("status", showSubjects);
  hear("status", (status) => (indexing = status.indexing));
  hear("documents", () => suggest(byId("ask").matches(".fresh:not([hidden])")));
}

export function welcome() {
  return h(
    "div.welcome",
    h("h1", "Ask ", h("bdi", me.library)),
    h(
      "p",
      "Each answer cites its sources and is checked against them. When the documents do not say, you are told so.",
    ),
    subjects,
    me.history && !me.owner && h("p.small", "Your questions are kept, and the library's owner can read them."),
  );
}

/** Each new one costs the server seconds, so they are fetched one by one, and only while they are `wanted`. */
export async function suggest(wanted) {
  fetching?.abort();
  if (!wanted || indexing) return;
  const { signal } = (fetching = new AbortController());
  const list = byId("suggestions");
  const item = (question) =>
    [...list.children].find((each) => each.textContent === question) ??
    h(
      "li",
      button("quiet", question, () => onAsk(question), "send"),
    );
  for (let limit = Math.max(list.children.length, 1); limit <= SUGGESTIONS; limit++) {
    const questions = await request("suggestions", { query: { limit }, signal })
      .then((response) => response.json())
      .catch(() => null);
    if (!questions) return;
    keep(list, questions.map(item));
    if (questions.length < limit) return;
  }
}

function showSubjects({ titles, version, indexing: busy }) {
  const shown = titles.slice(0, SUBJECTS);
  const bare = !shown.length && version > 0 && !busy;
  const key = JSON.stringify([shown, bare]);
  if (subjects.dataset.key === key) return;
  subjects.dataset.key = key;
  const links = shown.map((title) => h("li", h("a", { href: searchLink(title) }, title)));
  fill(
    subjects,
    bare ? h("li.small", "There are no documents here for you yet. Drop in a file to ask about it.") : links,
  );
}
