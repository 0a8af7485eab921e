// What the agent did: open while it works, and folded away once it has answered.

import { fill, h, icon } from "./dom.js";
import { spinner } from "./notices.js";
import { counted, dotted } from "./words.js";

const TOOLS = new Map([
  ["search_docs", ["search", "Searched for", "query"]],
  ["read", ["file", "Read", "id"]],
  ["read_all", ["file", "Read every document"]],
  ["tables", ["table", "Looked at the tables", "name"]],
  ["sql", ["table", "Ran a query"]],
  ["python", ["table", "Ran Python"]],
  ["chart", ["chart", "Drew", "title"]],
  ["plan", ["summary", "Made a plan"]],
  ["sub_question", ["check", "Looked into", "question"]],
  ["sources", ["file", "Listed the documents"]],
  ["read_sources", ["file", "Read", "source"]],
  ["read_part", ["file", "Read a part"]],
  ["diff", ["changes", "Compared", "source"]],
  ["grid", ["table", "Filled the grid"]],
]);

export class Steps {
  #summary = h("summary");
  #plan = h("ol.plan", { "aria-label": "Plan", hidden: true });
  #list = h("ol.log");
  element = h("details.steps", { open: true }, this.#summary, this.#plan, this.#list);

  constructor() {
    fill(this.#summary, spinner(), "Working…");
  }

  add(step) {
    if (step.kind !== "stop") this.#list.append(row(step));
    const [done, planned] = this.#follow(step) ?? [];
    if (!planned) return;
    this.#plan.children[done]?.firstChild.replaceWith(spinner());
    fill(this.#summary, spinner(), done < planned ? `Question ${done + 1} of ${planned}…` : "Writing the report…");
  }

  /** Keep up with a plan of research. If `step` moves it on, return how many questions are done, and of how many. */
  #follow({ tool, arguments: given, summary, failed }) {
    const item = (question) => h("li", icon("wait"), h("div", h("p", { dir: "auto" }, question)));
    if (tool === "plan" && Array.isArray(given.questions)) fill(this.#plan, given.questions.map(item)).hidden = false;
    const finished = tool === "sub_question" && this.#plan.children[given.number - 1];
    if (finished) {
      finished.firstChild.replaceWith(icon(failed ? "alert" : "check"));
      finished.lastChild.append(h("p.outcome", summary));
    }
    return finished || tool === "plan" ? [given.number ?? 0, this.#plan.children.length] : null;
  }

  finish({ steps, usage }) {
    const shown = steps.filter((step) => step.kind !== "stop");
    const outside = shown.some((step) => step.outside) && h("span.tag", "Sent outside");
    fill(this.#list, shown.map(row));
    for (const step of shown) this.#follow(step);
    fill(
      this.#summary,
      icon("chevron"),
      `${counted(shown.length, "step")} · ${Math.max(usage.seconds, 0.1).toFixed(1)} s`,
      outside,
    );
    this.element.open = false;
    this.element.hidden = !shown.length;
  }
}

function row(step) {
  const [symbol, action, subject] = describe(step);
  // What was sent outside is shown whole. A rejected sentence is never shown: it is what the checks keep back.
  const given = step.outside || (step.tool && !TOOLS.has(step.tool)) ? JSON.stringify(step.arguments) : "";
  return h(
    step.failed ? "li.failed" : "li",
    icon(step.failed ? "alert" : symbol),
    h(
      "div",
      h(
        "p",
        step.agent && h("span.tag.agent", step.agent),
        action,
        " ",
        subject && h("q", String(subject)),
        step.outside && h("span.tag", "Sent outside"),
      ),
      given && h("code", given),
      h("p.outcome", dotted(step.summary.replace(/, best \S+ \([\d.]+\)$/, ""), step.reason)),
    ),
  );
}

function describe(step) {
  if (step.kind === "critique") return ["gap", "Looked for what is missing"];
  if (step.kind === "draft")
    return step.passed.length || step.found.length || step.failed ? ["check", "Checked the answer"] : ["gap", "Weighed what was found"];
  const [symbol, action, argument] = TOOLS.get(step.tool) ?? ["tool", `Called ${step.tool}`];
  return [symbol, action, argument && step.arguments[argument]];
}
