// For the owner: the answers that readers marked right or wrong.

import { answerOf } from "./answer.js";
import { address, get, remove } from "./api.js";
import { byId, h, icon, iconButton } from "./dom.js";
import { Listing } from "./listing.js";
import { attempt, confirmed, empty, load } from "./notices.js";
import { dateName, dotted } from "./words.js";

const listing = new Listing("ol.entries", entry);

export function showFeedback() {
  byId("suite").href = address("feedback/suite");
  const page = (offset, limit) => get("feedback", { offset, limit }).then(({ total, turns }) => [total, turns]);
  return load(byId("feedback-list"), !listing.element.isConnected && "Loading…", async () => {
    const list = await listing.update(page);
    byId("suite").hidden = !list;
    return list || empty("up", "No feedback so far", "Each answer has Right and Wrong under it.");
  });
}

function entry(turn) {
  const { id, caller, standalone, rating } = turn;
  const discard = attempt(async () => {
    if (!(await confirmed("Remove this feedback?", standalone, "Remove"))) return;
    await remove(`runs/${encodeURIComponent(id)}/feedback`);
    byId("feedback-title").focus();
    await showFeedback();
  });
  const details = h("details", h("summary", icon("chevron"), "The answer"));
  details.addEventListener("toggle", () => details.append(answerOf(turn, {})), { once: true });
  return h(
    "li",
    h(
      "div",
      h("h2", { dir: "auto" }, standalone),
      h("p.small", dotted(caller ?? "You", dateName(rating.time))),
      rating.note && h("p.said", { dir: "auto" }, rating.note),
      rating.expected && h("p.said", "The right answer: ", h("bdi", rating.expected)),
      details,
    ),
    h(rating.right ? "span.tag.good" : "span.tag", rating.right ? "Right" : "Wrong"),
    iconButton("trash", `Remove the feedback on: ${standalone}`, discard),
  );
}
