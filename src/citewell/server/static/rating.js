// Marking an answer right or wrong, with a note.

import { remove, request } from "./api.js";
import { button, fill, h } from "./dom.js";
import { attempt, toast } from "./notices.js";

const LONGEST = 2000;

/** Return the two buttons, and the place in which the form for a note appears. */
export function rating(turn) {
  const route = `runs/${encodeURIComponent(turn.id)}/feedback`;
  const place = h("div.note");
  let given = turn.rating;
  const send = async (json) => (given = await (await request(route, { method: "PUT", json })).json());
  const press = () => buttons.forEach((each, wrong) => each.setAttribute("aria-pressed", given?.right === !wrong));
  const choose = (right) =>
    attempt(async () => {
      if (given?.right === right) given = await remove(route).then(() => null);
      else await send({ right, note: given?.note ?? "" });
      press();
      fill(place, given && form()).scrollIntoView({ block: "nearest" });
    });
  const buttons = [button("quiet", "Right", choose(true), "up"), button("quiet", "Wrong", choose(false), "down")];

  function form() {
    const note = h("textarea", { rows: 2, dir: "auto", maxlength: LONGEST }, given.note);
    const expected = h("input", { dir: "auto", maxlength: LONGEST, placeholder: "In a few words" });
    const onsubmit = attempt(async (event) => {
      event.preventDefault();
      await send({ right: given.right, note: note.value, expected: expected.value });
      fill(place);
      buttons[given.right ? 0 : 1].focus();
      toast("done", "Your note is saved.");
    });
    return h(
      "form.form",
      { onsubmit },
      h("label", given.right ? "Add a note" : "What is wrong?", note),
      !given.right && h("label", "The right answer, if you know it", expected),
      h("div.row", h("p.small", "Marked. The library's owner can read this."), h("button.plain", "Save the note")),
    );
  }

  press();
  return [h("div.rating", { role: "group", "aria-label": "Was this right?" }, buttons), place];
}
