// What is in front: on a phone the menu or a source covers the view, which must then be out of the keyboard's reach.

import { byId } from "./dom.js";

export const narrow = matchMedia("(max-width: 52rem)");
const touch = matchMedia("(pointer: coarse)");
const menuIsOpen = () => !byId("shade").hidden;

export function arrange() {
  const covered = narrow.matches && (menuIsOpen() || !byId("source").hidden);
  for (const id of ["main", "bar", "skip"]) byId(id).inert = covered;
}

export function setMenu(open) {
  const closing = menuIsOpen() && !open;
  byId("shade").hidden = !open;
  byId("side").classList.toggle("open", open);
  byId("menu").setAttribute("aria-expanded", open);
  arrange();
  if (open) byId("side").querySelector("a").focus();
  else if (closing) byId("menu").focus();
}

const entry = () => document.querySelector(".view:not([hidden]) [data-focus]");

/** On a touch screen, focusing a box would throw a keyboard over the view. */
export function focusView() {
  if (!touch.matches || entry().matches("h1")) entry().focus();
}

export function startFrame() {
  byId("menu").addEventListener("click", () => setMenu(true));
  byId("shade").addEventListener("click", () => setMenu(false));
  byId("skip").addEventListener("click", () => entry().focus());
  narrow.addEventListener("change", () => setMenu(false));
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.target.closest("dialog")) setMenu(false);
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.closest("input, textarea, select")) return;
    event.preventDefault();
    (document.querySelector(".view:not([hidden]) :is(input, textarea):not(.turn *)") ?? entry()).focus();
  });
}
