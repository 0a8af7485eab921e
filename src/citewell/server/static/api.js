// The server's routes. Addresses are relative, so that the page works under a proxy's path.

import { sentence } from "./words.js";

const UNREACHABLE = "The server cannot be reached. Check your connection, and that it is running.";
let onSignedOut = () => {};

export class ApiError extends Error {
  constructor(message, status = 0) {
    super(sentence(message));
    this.status = status;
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
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(json),
    });
  const response = await fetch(address(route, query), options).catch(() => {
    throw new ApiError(UNREACHABLE);
  });
  if (response.ok) return response;
  if (response.status === 401) onSignedOut();
  const body = await response.json().catch(() => null);
  throw new ApiError(body?.error?.message ?? `The server answered with status ${response.status}.`, response.status);
}

export const get = async (route, query) => (await request(route, { query })).json();
export const post = async (route, json) => (await request(route, { json })).json();
export const remove = (route, query) => request(route, { method: "DELETE", query });

/** Ask, calling `onStep` and `onText` as the agent works, and resolve to the turn. Aborting `signal` cancels it. */
export async function ask(question, conversation, { signal, onStep, onText }) {
  const response = await request("ask", { json: { question, conversation, stream: true, sentences: true }, signal });
  let answer;
  for await (const [name, data] of events(response)) {
    if (name === "step") onStep(data);
    else if (name === "text") onText(data.text);
    else if (name === "answer") answer = data;
    else if (name === "done") return { ...data, answer };
    else if (name === "error") throw new ApiError(data.error.message);
  }
  throw new ApiError("The connection was lost before the answer came.");
}

async function* events(response) {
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
