// Loading, empty and failed states, and passing messages.

import { button, byId, fill, h, icon, iconButton, keep } from "./dom.js";
import { hear } from "./events.js";

export const spinner = () => h("span.spinner", { "aria-hidden": "true" });

export const loading = (what) => h("p.loading", { role: "status" }, spinner(), what);

export const empty = (symbol, title, ...more) => h("div.empty", icon(symbol), h("h2", title), h("p", more));

/** Once the server answers again, a notice that it cannot be reached would be untrue. */
const afterOutage = (error, action) => error?.outage && hear("status", action, { once: true });

export function failure(error, retry) {
  const message = h("p", error.message);
  afterOutage(error, () => fill(message, "The connection was lost for a while, and is back."));
  return h("div.failure", { role: "alert" }, icon("alert"), message, retry && button("plain", "Try again", retry));
}

const latest = new WeakMap();

/** Fill `place` with what `make` resolves to and call `then`, or show its error. A later call for the place wins. */
export async function load(place, what, make, then) {
  const mine = Symbol();
  const again = () => latest.get(place) === mine && load(place, what, make, then);
  latest.set(place, mine);
  if (what) fill(place, loading(what));
  let content;
  try {
    content = await make();
  } catch (error) {
    if (error.outage || error.status === 503) hear("status", again, { once: true });
    if (latest.get(place) === mine) fill(place, failure(error, again));
    return;
  }
  if (latest.get(place) !== mine) return;
  keep(place, content);
  then?.();
}

/** Say something to screen readers only. */
export function announce(text) {
  byId("announcer").textContent = text;
}

/** Show a message. It is changed by calling the result. Good news goes by itself, and bad news waits to be read. */
export function toast(kind, text, cause) {
  const element = byId("toasts").appendChild(h("div.toast"));
  const show = (kind, text, cause) => {
    element.dataset.kind = kind;
    const sign = kind === "busy" ? spinner() : icon(kind === "done" ? "check" : "alert");
    fill(
      element,
      sign,
      h("p", [text, cause?.message].filter(Boolean).join(" ")),
      iconButton("close", "Dismiss", () => element.remove()),
    );
    if (kind === "done") setTimeout(() => element.remove(), 6000);
    afterOutage(cause, () => (text ? show(kind, `${text} The server is back, so try again.`) : element.remove()));
  };
  show(kind, text, cause);
  return show;
}

/** Make a listener that reports its own failure. */
export const attempt = (action) => async (event) => {
  try {
    await action(event);
  } catch (error) {
    toast("failed", "", error);
  }
};

/** Show a dialog of `content(close)`. It resolves to the value of the listener `close(value)` that ended it. */
export function modal(title, content) {
  const close = (value) => () => dialog.close(value);
  const dialog = h("dialog.modal", { "aria-label": title }, h("div.form", h("h2", title), content(close)));
  document.body.appendChild(dialog).showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue);
    }),
  );
}

export async function confirmed(question, detail, verb) {
  const choices = (close) => h("div.row", button("plain", "Cancel", close("")), button("danger", verb, close("yes")));
  return (await modal(question, (close) => [h("p.detail", detail), choices(close)])) === "yes";
}
