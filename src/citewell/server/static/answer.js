// A finished turn: an answer, a conflict, a refusal or a failure, each with its own look.

import { address } from "./api.js";
import { copying } from "./clipboard.js";
import { button, h, icon } from "./dom.js";
import { prose } from "./prose.js";
import { computation } from "./query.js";
import { rating } from "./rating.js";
import { searchLink } from "./search.js";
import { openCitation, openDocument } from "./source.js";
import { scroller } from "./tables.js";
import { counted, dotted, fileName, origin, within, withoutUploads } from "./words.js";

const REFUSALS = new Map([
  ["not_found", "Not in the documents"],
  ["unsupported", "No answer passed the checks"],
  ["cancelled", "Stopped"],
]);
export const DOUBTFUL = 1 / 3;
const LOW = "Low confidence. Check that the source answers your question.";
const NEAREST = / The nearest (?:page is|pages are) /;

function verdict({ answer, conflicts }) {
  if (answer.stop === "model_error" && answer.abstained) return ["failed", "alert", "The model failed"];
  if (answer.choices.length) return ["refused", "gap", "That could mean more than one thing"];
  if (answer.abstained) return ["refused", "gap", REFUSALS.get(answer.stop) ?? "No answer was found in time"];
  if (conflicts.length) return ["conflict", "differ", "The sources differ"];
  return isDoubtful(answer) ? ["doubtful", "alert", LOW] : ["answered"];
}

const isDoubtful = ({ citations, confidence }) => citations.length > 0 && confidence < DOUBTFUL;

function checks({ answer, claims }) {
  const checked = claims.filter((claim) => claim.supports.length).length;
  const share = checked < claims.length ? `${checked} of ${claims.length} sentences` : counted(checked, "sentence");
  const several = answer.citations.length > 1;
  return (
    checked > 0 && [
      h("p.verdict", icon("check"), `${share} checked against the ${several ? "sources" : "source"}`),
      h(
        "p.meaning",
        `The tick means that the ${several ? "sources say" : "source says"} this, not that it answers your question.`,
      ),
    ]
  );
}

export const spoken = (turn) => [verdict(turn)[2], turn.answer.text].filter(Boolean).join(". ");

/** A `stored` turn can be rated and has a report. `again` and `choose(choice)` ask anew. */
export function answerOf(turn, { stored, again, choose }) {
  const { answer, claims, conflicts, filters } = turn;
  const { citations } = answer;
  const [kind, symbol, label] = verdict(turn);
  const mark = (number, quotation) => {
    const citation = citations.find((each) => each.number === number);
    return citation && citing("button.mark", citation, answer.version, quotation, String(number));
  };
  const own = citations.length
    ? claims.filter((claim) => !claim.supports.length && claim.text).map((claim) => claim.text)
    : [];
  const heading = label && h("p.verdict", icon(symbol), label);
  const caveats = answer.caveats.filter((caveat) => !conflicts.includes(caveat)).map(withoutUploads);
  const blocks = answer.abstained ? refusal(turn) : prose(answer.text, { citations, mark, own });
  const figures = [
    answer.charts.map(chart),
    citations
      .filter((each) => each.query)
      .map((each) => computation(each, mark(each.number), { ...filters, at: answer.version })),
  ];
  // Charts and results follow the opening statement, ahead of the account of how it was reached.
  const opening = blocks.findIndex((block) => !block.matches("h3, .lead") && !block.textContent.endsWith(":")) + 1;
  const sides = conflicts.map((text) => h("p", withoutUploads(text).replace(/^The sources differ: /, "")));
  return h(
    `div.answer.${kind}`,
    kind === "conflict" ? h("div.differing", heading, sides) : heading,
    kind === "conflict" && isDoubtful(answer) && h("p.verdict.doubt", icon("alert"), LOW),
    h("div.prose", blocks.slice(0, opening), figures, blocks.slice(opening)),
    caveats.length > 0 &&
      h(
        "ul.caveats",
        { "aria-label": "Caveats" },
        caveats.map((text) => h("li", icon("note"), h("span", text))),
      ),
    citations.length > 0 && [sources(answer), footer(turn, stored)],
    kind === "refused" && (answer.choices.length ? choose && choices(answer, choose) : waysOn(turn, stored)),
    kind === "failed" && again && button("plain", "Try again", again),
  );
}

const choices = (answer, choose) =>
  h(
    "ul.choices",
    { "aria-label": "Choices" },
    answer.choices.map((each) =>
      h(
        "li",
        button("plain", each.label, () => choose(each)),
      ),
    ),
  );

/** A follow-up's own words, such as "And in Paris?", would find nothing. */
function waysOn(turn, stored) {
  const { question, standalone, answer } = turn;
  const searched = answer.steps.find((step) => step.tool === "search_docs" && !step.failed)?.arguments.query;
  const href = searchLink(standalone === question && typeof searched === "string" ? searched : standalone);
  const [verdicts, note] = stored && answer.stop !== "cancelled" ? rating(turn) : [];
  return [
    h("footer", h("a.quiet", { href }, icon("search"), "Search for it instead"), h("div.actions", verdicts)),
    note,
  ];
}

/** The pages that a refusal names become buttons. */
function refusal({ answer, nearest }) {
  const [why] = answer.text.split(NEAREST);
  if (!nearest.length || why === answer.text) return [h("p", withoutUploads(answer.text))];
  const page = (each) => {
    const onclick = (event) => openDocument(each, { at: answer.version, passage: each.id }, event.currentTarget);
    const content = [icon("file"), h("bdi", fileName(each.source)), h("span.within", within(each))];
    return h("li", h("button", { type: "button", "aria-controls": "source", onclick }, content));
  };
  return [h("p", `${why} What came closest:`), h("div", h("ul.sources", nearest.map(page)))];
}

const nameOf = (citation) =>
  citation.kind === "passage" || citation.query ? fileName(citation.source) : citation.title;

function citing(selector, citation, version, quotation, content) {
  const label = `Source ${citation.number}: ${[nameOf(citation), detailOf(citation)].filter(Boolean).join(", ")}`;
  const onclick = (event) => openCitation(citation, { version, quotation, opener: event.currentTarget });
  // A button with words on it must be named by those words, for whoever drives it by voice.
  const name = typeof content === "string" && label;
  return h(selector, { type: "button", "aria-label": name, title: label, "aria-controls": "source", onclick }, content);
}

function detailOf(citation) {
  if (citation.kind === "passage") return within(citation);
  return citation.query ? dotted(origin(citation.source), "Computed") : (citation.url ?? "A tool's result");
}

function sources({ citations, version }) {
  const content = (each) => [
    h("span.hidden", "Source"),
    h("span.mark", String(each.number)),
    h("bdi", nameOf(each)),
    h("span.within", detailOf(each)),
  ];
  const items = citations.map((each) => h("li", citing("button", each, version, undefined, content(each))));
  return h("ol.sources", { "aria-label": "Sources" }, items);
}

function chart({ title, description, svg }) {
  // As an image, nothing in an SVG can run or fetch.
  const src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  const fit = button("quiet", "Fit to the screen", () =>
    fit.setAttribute("aria-pressed", figure.classList.toggle("fitted")),
  );
  fit.setAttribute("aria-pressed", false);
  const figure = h(
    "figure.chart",
    h("p.sideways", h("span", "Scroll sideways for the rest."), fit),
    scroller("Chart", h("img", { src, alt: title, width: 768, height: 432 })),
    h("figcaption", description),
  );
  return figure;
}

/** Whatever warns the reader here must warn whoever it is pasted to. */
function asText(answer) {
  const places = answer.citations.map((each) => `[${each.number}] ${nameOf(each)} ${detailOf(each)}`.trim());
  return [isDoubtful(answer) && LOW, answer.text, places.join("\n"), ...answer.caveats].filter(Boolean).join("\n\n");
}

function footer(turn, stored) {
  const { id, answer } = turn;
  const report = (label, format) => {
    const href = address(`runs/${encodeURIComponent(id)}/report`, { format });
    return h("a.quiet", { href, download: true }, icon("download"), label);
  };
  const [verdicts, note] = stored ? rating(turn) : [];
  const [checked, meaning] = checks(turn) || [];
  const confidence = h(
    "p.confidence",
    { title: "An estimate of the chance that the answer is right" },
    `Confidence ${Math.min(Math.round(answer.confidence * 100), 99)}%`,
  );
  const actions = h(
    "div.actions",
    navigator.clipboard && button("quiet", "Copy", copying(asText(answer), "Copied, with its sources."), "copy"),
    stored && [report("Report", "html"), report("Word", "docx")],
    verdicts,
  );
  return [h("footer", checked, confidence, meaning, actions), note];
}
