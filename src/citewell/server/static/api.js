// The server's routes. Addresses are relative, so that the page works under a proxy's path.

import { sentence } from "./words.js";

const UNREACHABLE = "The server cannot be reached. Check your connection, and that it is running.";
let onSignedOut = () => {};

/** The server's mark of whoever the page was loaded for. */
export let caller = null;

export class ApiError extends Error {
  constructor(message, status = 0) {
    super(sentence(message));
    this.status = status;
  }

  /** Whether the server itself gave no reply. */
  get outage() {
    return !this.status;
  }
}

export function whenSignedOut(listener) {
  onSignedOut = listener;
}

export function address(route, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null);
  return `api/${route}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

export async function request(route, { query, json, ...options } = {}) {
  if (json)
    Object.assign(options, {
      method: options.method ?? "POST",
      headers: { ...options.headers, "Content-Type": "application/json" },
      body: JSON.stringify(json),
    });
  const response = await fetch(address(route, query), options).catch(() => {
    throw new ApiError(UNREACHABLE);
  });
  const from = response.headers.get("X-Caller");
  caller ??= from;
  // Someone else has signed in, in another tab or at the proxy. Nothing of theirs may land beside what is shown.
  if (from && from !== caller) await new Promise(() => location.reload());
  if (response.ok) return response;
  if (response.status === 401) onSignedOut();
  const body = await response.json().catch(() => null);
  if (!body?.error && response.status >= 502) throw new ApiError(UNREACHABLE); // A proxy says so.
  throw new ApiError(body?.error?.message ?? `The server answered with status ${response.status}.`, response.status);
}

export const get = async (route, query) => (await request(route, { query })).json();
export const post = async (route, json) => (await request(route, { json })).json();
export const remove = (route, query) => request(route, { method: "DELETE", query });

/** Yield the name and the data of each server-sent event. */
export async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  let name;
  for (;;) {
    const { value, done } = await reader.read().catch(() => ({ done: true }));
    if (done) return;
    const lines = (pending + value).split("\n");
    pending = lines.pop();
    for (const line of lines) {
      if (line.startsWith("event:")) name = line.slice(6).trim();
      else if (line.startsWith("data:")) yield [name, JSON.parse(line.slice(5))];
    }
  }
}
