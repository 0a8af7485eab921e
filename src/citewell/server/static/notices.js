// Loading, empty and failed states, and passing messages.

import { button, byId, fill, h, icon, iconButton } from "./dom.js";

export const spinner = () => h("span.spinner", { "aria-hidden": "true" });

export const loading = (what) => h("p.loading", { role: "status" }, spinner(), what);

export const empty = (symbol, title, ...more) => h("div.empty", icon(symbol), h("h2", title), h("p", more));

export const failure = (error, retry) =>
  h(
    "div.failure",
    { role: "alert" },
    icon("alert"),
    h("p", error.message),
    retry && button("plain", "Try again", retry),
  );

const latest = new WeakMap();

/** Fill `place` with what `make` resolves to, or with its error. A later call for the same place wins. */
export async function load(place, what, make) {
  const mine = Symbol();
  latest.set(place, mine);
  if (what) fill(place, loading(what));
  const content = await make().catch((error) => failure(error, () => load(place, what, make)));
  if (latest.get(place) === mine) fill(place, content);
}

/** Say something to screen readers only. */
export function announce(text) {
  byId("announcer").textContent = text;
}

/** Show a message. It is changed by calling the result. Good news goes by itself, and bad news waits to be read. */
export function toast(kind, text) {
  const element = byId("toasts").appendChild(h("div.toast"));
  const show = (kind, text) => {
    element.dataset.kind = kind;
    const sign = kind === "busy" ? spinner() : icon(kind === "done" ? "check" : "alert");
    fill(
      element,
      sign,
      h("p", text),
      iconButton("close", "Dismiss", () => element.remove()),
    );
    if (kind === "done") setTimeout(() => element.remove(), 6000);
  };
  show(kind, text);
  return show;
}

/** Make a listener that reports its own failure. */
export const attempt = (action) => async (event) => {
  try {
    await action(event);
  } catch (error) {
    toast("failed", error.message);
  }
};

export function confirmed(question, detail, verb) {
  const close = (value) => () => dialog.close(value);
  const dialog = h(
    "dialog.confirm",
    { "aria-label": question },
    h("h2", question),
    h("p", detail),
    h("div.row", button("plain", "Cancel", close("")), button("danger", verb, close("yes"))),
  );
  document.body.appendChild(dialog).showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    }),
  );
}
