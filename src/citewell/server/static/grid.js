// The same questions put to every document: the form, and the task that fills the grid.

import { request } from "./api.js";
import { GridTable } from "./cells.js";
import { save } from "./clipboard.js";
import { byId, fill } from "./dom.js";
import { tell } from "./events.js";
import { announce, attempt, empty, failure, spinner, toast } from "./notices.js";
import { rename } from "./place.js";
import { Scope } from "./scope.js";
import { Follower, listTasks, taskLink } from "./tasks.js";
import { counted } from "./words.js";

const [box, filter, progress, cells] = ["questions", "grid-filter", "grid-progress", "cells"].map(byId);
const scope = new Scope(byId("grid-scope"));
let shown = null;
let table;
let exported;

export function startGrid() {
  byId("grid-form").addEventListener("submit", (event) => {
    event.preventDefault();
    const questions = box.value.split("\n").flatMap((line) => line.trim() || []);
    if (questions.length) run({ route: "grid", request: { questions, ...scope.value } });
  });
  byId("grid-stop").addEventListener(
    "click",
    attempt(() => shown.stop()),
  );
  filter.addEventListener("input", () => table.filter(filter.value));
  for (const format of ["csv", "xlsx"]) byId(format).addEventListener("click", () => download(format));
}

/** With no task named, it goes on showing the latest. */
export function showGrid(query) {
  const wanted = query.get("task");
  if (shown && (!wanted || wanted === shown.task.id)) return;
  const before = shown;
  return attempt(async () => {
    const task = (await listTasks()).find(({ id, route }) => (wanted ? id === wanted : route === "grid"));
    if (shown === before && task) {
      box.value = task.request.questions.join("\n");
      scope.value = task.request;
      run(task);
    } else if (wanted && !shown)
      fill(cells, empty("table", "That grid is no longer kept", "Fill it again: its cells are remembered."));
  })();
}

async function run(task) {
  shown?.leave();
  const mine = (shown = new Follower(task));
  table = new GridTable(task.request.questions);
  filter.value = "";
  fill(cells, table.element);
  fill(progress, spinner(), "Starting…");
  setState("running");
  let state = "unfinished";
  try {
    const done = await mine.follow({
      task: () => byId("grid").hidden || rename(taskLink(mine.task)),
      row: (row) => table.add(row),
      step: ({ tool, summary }) => tool === "grid" && fill(progress, spinner(), summary.split(":")[0]),
    });
    const rows = counted(table.length, "document");
    const said = done ? [`${rows}.`, ...done.answer.caveats].join(" ") : `Stopped after ${rows}.`;
    fill(progress, said);
    announce(said);
    if (done) [state, exported] = ["done", { ...task.request, at: done.answer.version || null, stream: false }];
  } catch (error) {
    if (mine.left) return;
    fill(
      progress,
      failure(error, () => run(mine.again(error))),
    );
  }
  setState(state);
  tell("history");
}

/** An export is made by the server, which would go on to read what a stopped grid had not. */
function setState(state) {
  const focused = document.activeElement.matches("#grid-fill, #grid-stop");
  byId("grid-fill").hidden = state === "running";
  byId("grid-stop").hidden = state !== "running";
  if (focused) byId(state === "running" ? "grid-stop" : "grid-fill").focus();
  byId("grid-tools").hidden = false;
  for (const format of ["csv", "xlsx"]) byId(format).disabled = state !== "done";
}

async function download(format) {
  const report = toast("busy", `Making grid.${format}…`);
  try {
    save(`grid.${format}`, await (await request("grid", { json: { ...exported, format } })).blob());
    report("done", `grid.${format} has every row, with each cell's quotation.`);
  } catch (error) {
    report("failed", "The grid was not exported.", error);
  }
}
