// The box to ask in, with what to ask of. Each conversation keeps its own unsent question.

import { byId } from "./dom.js";
import { focusView } from "./frame.js";
import { Scope } from "./scope.js";

const HINT = "Answers can be wrong. Open a citation to read the source.";
const RESEARCH_HINT = "Research plans several questions and writes a report. It can take minutes.";
const [box, research] = ["question", "research"].map(byId);
const drafts = new Map();
let limit;
let conversation = null;

export const scope = new Scope(byId("scope"));

/** `onAsk(question, options)` returns whether it took the question. */
export function startComposer(me, onAsk, onStop) {
  limit = me.limits.question_characters;
  const submit = (event) => {
    event.preventDefault();
    const question = box.value.trim();
    if (question && excess() <= 0 && onAsk(question, researching() ? { strategy: "research" } : {})) setDraft("");
  };
  byId("composer").addEventListener("submit", submit);
  byId("stop").addEventListener("click", onStop);
  box.addEventListener("input", fit);
  box.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) submit(event);
  });
  research.hidden = !me.model;
  research.addEventListener("click", () => {
    research.setAttribute("aria-pressed", !researching());
    fit();
  });
}

/** Put away what was typed, and bring out what was typed in conversation `id`. */
export function composeFor(id) {
  drafts.set(conversation, box.value);
  conversation = id;
  setDraft(drafts.get(id) ?? "");
}

/** The conversation that is shown has got its id, or has lost it. */
export function renameDraft(id) {
  drafts.delete(conversation);
  conversation = id;
  fit();
}

export function setDraft(text) {
  box.value = text;
  fit();
}

export function setBusy(busy) {
  if (document.activeElement.matches("#send, #stop")) focusView();
  byId("send").hidden = busy;
  byId("stop").hidden = !busy;
  fit();
}

const researching = () => research.getAttribute("aria-pressed") === "true";
const excess = () => [...box.value.trim()].length - limit;

function fit() {
  const over = excess() > 0;
  const usual = researching() ? RESEARCH_HINT : HINT;
  const hint = over ? `Too long. A question may have ${limit.toLocaleString("en")} characters.` : usual;
  if (byId("hint").textContent !== hint) byId("hint").textContent = hint;
  byId("hint").classList.toggle("wrong", over);
  byId("send").disabled = over || !box.value.trim();
  box.placeholder = conversation ? "Ask a follow-up" : "Ask a question";
  box.style.height = "";
  if (box.value) box.style.height = `${box.scrollHeight}px`;
}
