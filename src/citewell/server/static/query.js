// A computed answer's result and code. Its SQL can be changed and run again, and its rows saved.

import { post } from "./api.js";
import { inert, save } from "./clipboard.js";
import { button, fill, h, icon } from "./dom.js";
import { attempt, load, toast } from "./notices.js";
import { code, isPython, result, rowsTable } from "./tables.js";
import { counted, withoutUploads } from "./words.js";

const SHOWN = 200;

/** `context` is the answer's version and filters, under which the query means what it meant. */
export function computation(citation, mark, context) {
  const run = (query) => post("sql", { query, ...context });
  const working = h("div.query", code(citation));
  if (!isPython(citation)) {
    const edit = button("quiet", "Edit and run", () => editor(working, citation.query, run), "edit");
    working.append(
      h(
        "div.actions",
        edit,
        download(() => run(citation.query)),
      ),
    );
  }
  return h(
    "figure.computation",
    h("figcaption", mark, h("span", "Computed from ", h("bdi", withoutUploads(citation.source)))),
    result(citation),
    h("details", h("summary", icon("chevron"), isPython(citation) ? "Python" : "SQL"), working),
  );
}

function editor(place, query, run) {
  const before = [...place.children];
  const box = h("textarea", { rows: 8, "aria-label": "SQL", spellcheck: "false", autocapitalize: "off" }, query);
  const outcome = h("div.outcome", { "aria-live": "polite" });
  const submit = () => load(outcome, "Running…", async () => outcomeOf(await run(box.value)));
  const cancel = () => fill(place, before).querySelector(".actions button").focus();
  box.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && submit());
  fill(place, box, h("div.actions", button("quiet", "Cancel", cancel), button("primary", "Run", submit)), outcome);
  box.focus();
}

function outcomeOf(found) {
  const { columns, rows, cut, notes } = found;
  const extent = `${cut ? "More than " : ""}${counted(rows.length, "row")}${rows.length > SHOWN ? `, of which ${SHOWN} are shown` : ""}`;
  const texts = rows.slice(0, SHOWN).map((row) => row.map((cell) => String(cell ?? "NULL")));
  return [
    h("p.small", `${extent}. This is your own query: nothing has checked it, and the answer above is unchanged.`),
    rowsTable([columns, ...texts], "Result of your query"),
    notes.map((note) => h("p.small", note)),
    h(
      "div.actions",
      download(async () => found),
    ),
  ];
}

function download(fetchRows) {
  const field = (cell) => (typeof cell === "string" ? `"${inert(cell).replaceAll('"', '""')}"` : String(cell ?? ""));
  const onclick = attempt(async () => {
    const { columns, rows, cut } = await fetchRows();
    const lines = [columns, ...rows].map((row) => `${row.map(field).join(",")}\r\n`);
    // Without the mark, Excel takes the file for another encoding.
    save(cut ? `first-${rows.length}-rows.csv` : "rows.csv", new Blob(["\ufeff", ...lines], { type: "text/csv" }));
    if (cut) toast("failed", `The file has only the first ${counted(rows.length, "row")}. The result has more.`);
  });
  return button("quiet", "Download rows", onclick, "download");
}
