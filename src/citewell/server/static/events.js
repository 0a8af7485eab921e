// How one part of the page tells the others: "status" (the server answered), "documents" or "history" (they changed),
// "deleted" (a conversation), "removed" (an upload) and "job" (a task for the conversation to run).

const bus = new EventTarget();

export const tell = (name, detail) => bus.dispatchEvent(new CustomEvent(name, { detail }));
export const hear = (name, listener, options) => bus.addEventListener(name, ({ detail }) => listener(detail), options);
