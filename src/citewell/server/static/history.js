// The list of earlier conversations, under the tasks that are still going.

import { get, remove } from "./api.js";
import { byId, h, iconButton } from "./dom.js";
import { hear, tell } from "./events.js";
import { attempt, confirmed, load, spinner } from "./notices.js";
import { link } from "./place.js";
import { listTasks, taskLink, titleOf } from "./tasks.js";
import { dayName } from "./words.js";

const SHOWN = 100;
let me;
let underWay = [];

export const conversationLink = (id) => link("ask", { conversation: id });

export function startHistory(caller) {
  me = caller;
  hear("history", refresh);
  hear("status", async () => {
    const tasks = underWay.length ? await listTasks().catch(() => null) : null;
    if (tasks && tasks.filter((task) => task.running).length !== underWay.length) refresh();
  });
  return refresh();
}

export function markPlace() {
  const here = location.hash || "#/";
  for (const each of byId("side").querySelectorAll("a")) {
    const href = each.getAttribute("href");
    if (href === here || here.startsWith(`${href}?`)) each.setAttribute("aria-current", "page");
    else each.removeAttribute("aria-current");
  }
}

function refresh() {
  const lists = async () => {
    underWay = (await listTasks()).filter((task) => task.running);
    return [underWay.length > 0 && [h("h2", "Under way"), h("ul", underWay.map(going))], await earlier()];
  };
  return load(byId("history"), "", lists, markPlace);
}

async function earlier() {
  if (!me.history) return h("p.small", "This server keeps no history.");
  const conversations = await get("conversations", { limit: SHOWN });
  if (!conversations.length) return !underWay.length && h("p.small", "Your conversations will be listed here.");
  const days = Map.groupBy(conversations, ({ time }) => dayName(new Date(time)));
  return [...days].map(([day, list]) => [h("h2", day), h("ul", list.map(entry))]);
}

const going = (task) => h("li", h("a", { href: taskLink(task), dir: "auto" }, titleOf(task)), spinner());

function entry({ id, title }) {
  const forget = attempt(async () => {
    if (!(await confirmed("Delete this conversation?", title, "Delete"))) return;
    await remove(`conversations/${encodeURIComponent(id)}`);
    byId("places").querySelector("a").focus();
    tell("deleted", id);
    await refresh();
  });
  return h(
    "li",
    h("a", { href: conversationLink(id), title, dir: "auto" }, title),
    iconButton("trash", `Delete: ${title}`, forget),
  );
}
