// A table's columns and the terms that are defined for it.

import { h, icon } from "./dom.js";
import { rowsTable } from "./tables.js";
import { counted, dotted, fileName, folderOf } from "./words.js";

const EXAMPLES = 5;

export function profile({ source, sheet, rows, columns, definitions }) {
  const summary = h(
    "summary",
    icon("chevron"),
    h("bdi", [fileName(source), sheet].filter(Boolean).join(" › ")),
    h("span.within", dotted(folderOf(source), `${counted(rows, "row")}, ${counted(columns.length, "column")}`)),
  );
  const details = h("details", summary);
  const describe = () => {
    const terms = definitions.filter((each) => each.understood).map((each) => [each.term, each.meaning]);
    const described = columns.map((each) => [each.header || each.name, values(each)]);
    details.append(rowsTable([["Column", "Values"], ...described], "Columns"));
    if (terms.length) details.append(rowsTable([["Term", "Meaning"], ...terms], "Definitions"));
  };
  details.addEventListener("toggle", describe, { once: true });
  return h("li", details);
}

function values({ type, distinct, low, high, common }) {
  if (distinct > EXAMPLES && !["VARCHAR", "BOOLEAN"].includes(type)) return `${low} to ${high}`;
  const some = common
    .slice(0, EXAMPLES)
    .map(([value]) => value.slice(0, 60))
    .join(", ");
  return distinct > EXAMPLES || !some ? `${counted(distinct, "value")}${some && `, such as ${some}`}` : some;
}
