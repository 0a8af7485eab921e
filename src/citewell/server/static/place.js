// The browser's history. Each entry is marked with whose it is, so that Back never shows the last person's query.

import { caller } from "./api.js";

/** Make the entry the caller's, and return its view and parameters. Another person's entry becomes the empty page. */
export function enter() {
  const theirs = history.state?.caller && history.state.caller !== caller;
  history.replaceState({ caller }, "", theirs ? "#/" : undefined);
  const [, view, query] = location.hash.match(/^#\/(\w*)(?:\?(.*))?/) ?? [];
  return [view, new URLSearchParams(query)];
}

export const link = (view, query) => `#/${view}?${new URLSearchParams(query)}`;

/** Change the address of what is shown. */
export const rename = (hash) => history.replaceState(history.state, "", hash);

export function go(hash) {
  if (hash === (location.hash || "#/")) dispatchEvent(new Event("hashchange"));
  else location.hash = hash;
}
