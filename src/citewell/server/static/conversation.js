// The thread of questions and answers, and the box to ask in.

import { answerOf, spoken } from "./answer.js";
import { ask, get } from "./api.js";
import { button, byId, fill, h } from "./dom.js";
import { hear, tell } from "./events.js";
import { focusView } from "./frame.js";
import { conversationLink } from "./history.js";
import { announce, empty, failure, load } from "./notices.js";
import { searchLink } from "./search.js";
import { prose } from "./prose.js";
import { Steps } from "./steps.js";

const HINT = "Answers can be wrong. Open a citation to read the source.";
const [turns, box] = ["turns", "question"].map(byId);
const subjects = h("ul.subjects", { "aria-label": "Subjects to search for" });
let me;
let conversation = null;
let running = null;

export function startConversation(caller) {
  me = caller;
  byId("composer").addEventListener("submit", submit);
  byId("stop").addEventListener("click", () => running?.abort());
  box.addEventListener("input", fit);
  box.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) submit(event);
  });
  hear("status", showSubjects);
  hear("deleted", (id) => id === conversation && !byId("ask").hidden && location.replace("#/"));
}

export function showConversation(query) {
  const wanted = query.get("conversation");
  if (query.has("q")) {
    box.value = query.get("q");
    history.replaceState(null, "", "#/");
  }
  if (running && wanted && wanted === conversation) return;
  running?.abort();
  conversation = wanted;
  setRunning(null);
  byId("ask").classList.toggle("fresh", !wanted);
  load(turns, wanted && "Opening the conversation…", wanted ? () => stored(wanted) : async () => welcome()).then(
    toLatest,
  );
}

async function stored(id) {
  try {
    const found = await get(`conversations/${encodeURIComponent(id)}`);
    return found.turns.map((turn) => finished(h("article.turn"), new Steps(), turn));
  } catch (error) {
    if (error.status !== 404) throw error;
    if (conversation === id) conversation = null;
    return empty("gap", "There is no such conversation", "It may have been deleted. A question here starts a new one.");
  }
}

function welcome() {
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

function showSubjects({ titles, version, indexing }) {
  const shown = titles.slice(0, 6);
  const bare = !shown.length && version > 0 && !indexing;
  const key = JSON.stringify([shown, bare]);
  if (subjects.dataset.key === key) return;
  subjects.dataset.key = key;
  const links = shown.map((title) => h("li", h("a", { href: searchLink(title) }, title)));
  fill(
    subjects,
    bare ? h("li.small", "There are no documents here for you yet. Drop in a file to ask about it.") : links,
  );
}

function submit(event) {
  event.preventDefault();
  const question = box.value.trim();
  if (!question || running || excess() > 0 || turns.querySelector(":scope > .loading")) return;
  box.value = "";
  run(question);
}

async function run(question) {
  const [steps, mine] = [new Steps(), new AbortController()];
  const turn = h("article.turn.new", { "aria-busy": "true" }, asked(question), steps.element);
  const soFar = h("div.prose");
  const onText = (text) => turn.append(fill(soFar, prose(text, { citations: [], mark: () => null, own: [] })));
  if (!turns.querySelector(".turn")) fill(turns);
  byId("ask").classList.remove("fresh");
  turns.append(turn);
  setRunning(mine);
  toLatest();
  announce("Working on it.");
  const again = () => {
    if (running) return;
    turn.remove();
    run(question);
    focusView();
  };
  try {
    const onStep = (step) => steps.add(step);
    const done = await ask(question, conversation, { signal: mine.signal, onStep, onText });
    finished(turn, steps, done, again);
    announce(spoken(done));
    if (running === mine) remember(done.conversation);
  } catch (error) {
    if (error.status === 404 && running === mine) {
      conversation = null;
      error.message = "This conversation has been deleted. Asking again starts a new one.";
    }
    const stopped = mine.signal.aborted && h("p.stopped", "Stopped.", button("quiet", "Ask again", again));
    fill(turn, asked(question), stopped || failure(error, again));
    if (stopped) announce("Stopped.");
  }
  turn.removeAttribute("aria-busy");
  if (running === mine) setRunning(null);
}

const asked = (question) => h("h2.question", { dir: "auto" }, question);

function finished(element, steps, turn, again) {
  steps.finish(turn.answer);
  return fill(element, asked(turn.question), steps.element, answerOf(turn, { report: me.history, again }));
}

function remember(id) {
  if (!me.history || !id) return;
  conversation = id;
  if (!byId("ask").hidden) history.replaceState(null, "", conversationLink(id));
  tell("history");
}

function setRunning(controller) {
  if (document.activeElement.matches("#send, #stop")) focusView();
  running = controller;
  byId("send").hidden = Boolean(running);
  byId("stop").hidden = !running;
  fit();
}

/** A new turn is as tall as the thread, so its question goes to the top and nothing moves as the answer comes. */
function toLatest() {
  turns.querySelector(".turn:last-child")?.scrollIntoView({ block: "start" });
}

const excess = () => [...box.value.trim()].length - me.limits.question_characters;

function fit() {
  const over = excess();
  const hint =
    over > 0 ? `Too long. A question may have ${me.limits.question_characters.toLocaleString("en")} characters.` : HINT;
  if (byId("hint").textContent !== hint) byId("hint").textContent = hint;
  byId("hint").classList.toggle("wrong", over > 0);
  byId("send").disabled = over > 0 || !box.value.trim();
  box.placeholder = conversation ? "Ask a follow-up" : "Ask a question";
  box.style.height = "";
  if (box.value) box.style.height = `${box.scrollHeight}px`;
}
