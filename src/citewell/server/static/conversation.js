// The thread of questions and answers.

import { answerOf, spoken } from "./answer.js";
import { get } from "./api.js";
import { composeFor, renameDraft, scope, setBusy, setDraft, startComposer } from "./composer.js";
import { button, byId, fill, h } from "./dom.js";
import { hear, tell } from "./events.js";
import { focusView } from "./frame.js";
import { conversationLink } from "./history.js";
import { announce, attempt, empty, failure, load } from "./notices.js";
import { go, rename } from "./place.js";
import { prose } from "./prose.js";
import { scopeInWords } from "./scope.js";
import { Steps } from "./steps.js";
import { Follower, listTasks, taskLink, titleOf } from "./tasks.js";
import { startWelcome, suggest, welcome } from "./welcome.js";

const turns = byId("turns");
let me;
let conversation = null;
let running = null;
let handedOver = null;
let opening = null;

export function startConversation(caller) {
  me = caller;
  startComposer(
    me,
    ask,
    attempt(() => running?.stop()),
  );
  startWelcome(me, ask);
  hear("deleted", (id) => id === conversation && !byId("ask").hidden && location.replace("#/"));
  hear("job", (task) => {
    handedOver = task;
    go("#/");
  });
}

export function showConversation(query) {
  const [wanted, taskId] = [query.get("conversation"), query.get("task")];
  if (running && ((wanted && wanted === conversation) || (taskId && taskId === running.task.id))) return;
  running?.leave();
  setRunning(null);
  composeFor((conversation = wanted) ?? taskId);
  scope.value = { path: query.getAll("path") };
  if (query.has("q")) setDraft(query.get("q"));
  if (query.has("q") || query.has("path")) rename("#/");
  const [mine, isNew] = [(opening = Symbol()), !wanted && !taskId];
  setFresh(isNew && !handedOver);
  let [content, task] = [welcome(), handedOver];
  handedOver = null;
  const open = async () => {
    if (!isNew) [content, task] = await stored(wanted, taskId, mine);
    return content;
  };
  load(turns, !isNew && "Opening the conversation…", open, () => {
    opening = null;
    if (task) run(task);
    toLatest();
  });
}

/** Resolve to a conversation's finished turns, and the task that is to be shown after them. */
async function stored(wanted, taskId, mine) {
  const belongs = ({ id, request, running }) => (taskId ? id === taskId : running && request.conversation === wanted);
  // In this order, a task that ends meanwhile is among one or both.
  const task = (await listTasks()).find(belongs);
  const id = wanted ?? task?.request.conversation;
  const gone = (error) => (error.status === 404 ? null : Promise.reject(error));
  const found = id && (await get(`conversations/${encodeURIComponent(id)}`).catch(gone));
  if (opening !== mine) return [];
  renameDraft((conversation = found?.id ?? null) ?? task?.id ?? null);
  scope.value = task?.request ?? found?.turns.at(-1).filters ?? {};
  if (found || task) return [found?.turns.map((turn) => finished(h("article.turn"), new Steps(), turn)), task];
  if (taskId) return [empty("gap", "That is no longer under way", "If it was answered, it is in your history.")];
  return [empty("gap", "There is no such conversation", "It may have been deleted. A question here starts a new one.")];
}

function ask(question, options = {}) {
  if (running || opening) return false;
  run({ route: "ask", request: { question, ...scope.value, ...options, conversation, sentences: true } });
  return true;
}

async function run(task) {
  const [steps, mine, soFar] = [new Steps(), new Follower(task), h("div.prose")];
  const heading = asked(titleOf(task), task.request);
  const turn = h("article.turn.new", { "aria-busy": "true" }, heading, steps.element);
  if (!turns.querySelector(".turn")) fill(turns);
  setFresh(false);
  turns.append(turn);
  setRunning(mine);
  toLatest();
  announce("Working on it.");
  const again = (error) => () => {
    if (running) return;
    turn.remove();
    run({ ...mine.again(error), running: true, request: { ...task.request, conversation } });
    focusView();
  };
  try {
    const done = await mine.follow({
      task: () => conversation || begun(mine.task),
      step: (step) => steps.add(step),
      text: ({ text }) => turn.append(fill(soFar, prose(text, { citations: [], mark: () => null, own: [] }))),
    });
    if (done) {
      turns.querySelector(`[data-run="${done.id}"]`)?.remove();
      finished(turn, steps, done, again());
      remember(done.conversation, task);
    } else fill(turn, heading, h("p.stopped", "Stopped.", button("quiet", "Ask again", again())));
    announce(done ? spoken(done) : "Stopped.");
  } catch (error) {
    if (mine.left) return;
    if (error.status === 404 && conversation && !task.id && !(await exists(conversation))) {
      renameDraft((conversation = null));
      error.message = "This conversation has been deleted. Asking again starts a new one.";
    }
    fill(turn, heading, failure(error, again(error)));
  }
  turn.removeAttribute("aria-busy");
  if (running === mine) setRunning(null);
  tell("history");
}

const exists = (id) => get(`conversations/${encodeURIComponent(id)}`).catch((error) => error.status !== 404);

function asked(question, filters) {
  const only = scopeInWords(filters);
  return [h("h2.question", { dir: "auto" }, question), only && h("p.small", `Only ${only}`)];
}

function finished(element, steps, turn, again) {
  const choose = ({ question, path }) => {
    if (!running) scope.value = { ...turn.filters, path: path ?? turn.filters.path };
    ask(question);
  };
  steps.finish(turn.answer);
  element.dataset.run = turn.id;
  const answer = answerOf(turn, { stored: me.history, again, choose });
  return fill(element, asked(turn.question, turn.filters), steps.element, answer);
}

/** Until a conversation has an answer, its address is that of its task. */
function begun(task) {
  renameDraft(task.id);
  if (!byId("ask").hidden) rename(taskLink(task));
}

function remember(id, task) {
  if (!me.history || !id) return;
  renameDraft((conversation = id));
  if (byId("ask").hidden) return;
  // A task that had ended before it was opened may have been followed by other turns.
  if (task.running === false) location.replace(conversationLink(id));
  else rename(conversationLink(id));
}

function setRunning(follower) {
  running = follower;
  setBusy(Boolean(follower));
}

function setFresh(fresh) {
  byId("ask").classList.toggle("fresh", fresh);
  suggest(fresh);
}

/** A new turn is as tall as the thread, so its question goes to the top and nothing moves as the answer comes. */
function toLatest() {
  turns.querySelector(".turn:last-child")?.scrollIntoView({ block: "start" });
}
