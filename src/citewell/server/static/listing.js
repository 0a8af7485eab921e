// A long list that grows by a button, and is brought up to date in place: it keeps its length, its rows and the focus.

import { button, h, keep } from "./dom.js";
import { attempt } from "./notices.js";

const AT_ONCE = 100;

export const inParts = (items) => async (offset, limit) => [items.length, items.slice(offset, offset + limit)];

export class Listing {
  #list;
  #render;
  #page;
  #rows = new Map();
  #wanted = AT_ONCE;
  #more = button(
    "plain.more",
    "Show more",
    attempt(() => this.#extend()),
  );

  constructor(selector, render) {
    this.#list = h(selector);
    this.#render = render;
    this.element = h("div", this.#list, this.#more);
  }

  /** `page(offset, limit)` resolves to the total and those items. This resolves to the element, or false if empty. */
  async update(page, { shorten = false } = {}) {
    this.#page = page;
    if (shorten) this.#wanted = AT_ONCE;
    const items = [];
    let [total, part] = [0, []];
    do {
      [total, part] = await page(items.length, AT_ONCE);
      items.push(...part);
    } while (part.length && items.length < Math.min(this.#wanted, total));
    if (page === this.#page) this.#show(items, total);
    return total > 0 && this.element;
  }

  #show(items, total) {
    const keyed = items.map((item) => [JSON.stringify(item), item]);
    this.#rows = new Map(keyed.map(([key, item]) => [key, this.#rows.get(key) ?? this.#render(item)]));
    keep(this.#list, [...this.#rows.values()]);
    this.#more.hidden = items.length >= total;
  }

  async #extend() {
    const before = this.#rows.size;
    this.#wanted = before + AT_ONCE;
    await this.update(this.#page);
    this.#list.children[before]?.querySelector("button, summary, a")?.focus();
  }
}
