// Files that are dropped on the page or picked.

import { request } from "./api.js";
import { byId } from "./dom.js";
import { tell } from "./events.js";
import { confirmed, toast } from "./notices.js";
import { size } from "./words.js";

export function startUploads({ limits }) {
  const [picker, cover] = ["file", "drop"].map(byId);
  const addAll = async (files) => {
    const waiting = files.map((file) => [file, toast("busy", `Adding ${file.name}…`)]);
    for (const [file, report] of waiting) await add(file, limits.upload_bytes, report);
  };
  for (const id of ["attach", "add"]) byId(id).addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => {
    addAll([...picker.files]);
    picker.value = "";
  });

  const withFiles = (listener) => (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    listener(event);
  };
  const drop = ({ dataTransfer }) => {
    cover.hidden = true;
    addAll([...dataTransfer.files]);
  };
  for (const name of ["dragenter", "dragover"])
    addEventListener(
      name,
      withFiles(() => (cover.hidden = false)),
    );
  for (const name of ["dragleave", "click"]) cover.addEventListener(name, () => (cover.hidden = true));
  addEventListener("drop", withFiles(drop));
}

async function add(file, limit, report) {
  try {
    if (file.size > limit) throw new Error(`It is larger than the limit of ${size(limit)}.`);
    const added = await send(file, false).catch(async (error) => {
      if (error.status !== 409) throw error;
      const detail = `You have added ${file.name} already. Answers would come from the new file instead.`;
      return (await confirmed("Replace your file?", detail, "Replace")) && send(file, true);
    });
    if (!added) return report("done", `Your earlier ${file.name} is kept.`);
    const state = added.pending ? "can be asked about, and is still being indexed" : "is ready to ask about";
    report("done", `${added.name} ${state}. Only you and the library's owner can see it.`);
    tell("documents");
  } catch (error) {
    report("failed", `${file.name} was not added.`, error);
  }
}

async function send(file, replace) {
  const body = new FormData();
  body.append("file", file);
  return (await request("uploads", { method: "POST", query: { replace }, body })).json();
}
