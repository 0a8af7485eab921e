// Copying and saving. A page that is served without TLS has no clipboard, and then no button to copy.

import { h, iconButton } from "./dom.js";
import { attempt, toast } from "./notices.js";

export const copying = (text, said = "Copied.") =>
  attempt(async () => {
    await navigator.clipboard.writeText(text);
    toast("done", said);
  });

export const copyButton = (label, text) => navigator.clipboard && iconButton("copy", label, copying(text));

export function save(name, blob) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A spreadsheet must not take a document's words for a formula. */
export const inert = (text) => (/^\s*[=+\-@＝＋－＠]/.test(text) && !/^[-+][\d.,]+%?$/.test(text) ? `'${text}` : text);
