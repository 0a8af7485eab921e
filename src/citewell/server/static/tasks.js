// Work that the server goes on with while the page is reloaded or shows something else. A task is `{id, route, request}`.

import { ApiError, events, get, remove, request } from "./api.js";
import { tell } from "./events.js";
import { fileName } from "./words.js";

export const listTasks = async () => (await get("tasks")).map((task) => ({ ...task, route: task.route.slice(5) }));

export function titleOf({ route, request }) {
  if (route === "summarize") return `Summarise ${fileName(request.source)}`;
  if (route === "diff") return `What changed in ${fileName(request.source)}?`;
  return request.question ?? `Grid: ${request.questions.join(" | ")}`;
}

export const taskLink = ({ id, route }) => `#/${route === "grid" ? "grid" : "ask"}?task=${id}`;

/** Starts a task, or with an `id` joins it from its beginning. */
export class Follower {
  left = false;
  #connection = new AbortController();
  #known = Promise.withResolvers();

  constructor(task) {
    this.task = { ...task };
  }

  /** Call the listener of each event's name, and resolve to the finished turn, or to null if it was stopped. */
  async follow(listeners) {
    const { id, route, request: body } = this.task;
    const { signal } = this.#connection;
    const starting = { json: { ...body, stream: true }, headers: { Prefer: "respond-async" }, signal };
    let answer;
    for await (const [name, data] of events(
      await (id ? request(`tasks/${id}`, { signal }) : request(route, starting)),
    )) {
      if (name === "task") {
        this.#known.resolve((this.task.id = data.id));
        tell("history");
      }
      if (this.left) break;
      listeners[name]?.(data);
      if (name === "answer") answer = data;
      else if (name === "done") return { answer, ...data };
      else if (name === "stopped") return null;
      else if (name === "error") throw new ApiError(data.error.message, 500);
    }
    throw new ApiError("The connection was lost before the work was done.");
  }

  /** Stop listening. Hanging up on a task that has not begun would lose it. */
  async leave() {
    this.left = true;
    await this.#known.promise;
    this.#connection.abort();
  }

  async stop() {
    await remove(`tasks/${await this.#known.promise}`);
  }

  /** What to follow after `error`: the same task if only the connection was lost, and otherwise a new one. */
  again(error) {
    return error?.outage ? this.task : { ...this.task, id: undefined };
  }
}
