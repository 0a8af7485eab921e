// What can be done with one document.

import { tell } from "./events.js";
import { go, link } from "./place.js";

const job = (route, source) => () => tell("job", { route, request: { source, sentences: true } });

/** Each is an icon's name, a label and what to do. */
export const actionsOn = (source) => [
  ["ask", "Ask about this", () => go(link("ask", { path: source }))],
  ["summary", "Summarise", job("summarize", source)],
  ["changes", "What changed", job("diff", source)],
];
