// Every element is made here. Strings become text nodes, so nothing that a document or a model wrote is ever parsed.

const SVG = "http://www.w3.org/2000/svg";

/** `h("p.note.small", {title: "..."}, "text", child)`. An attribute named `onclick` and so on is a listener. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, rest);
}

/** Replace an element's children. Lists are flattened, and what is falsy is left out. */
export function fill(element, ...children) {
  const content = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (child) content.append(child);
  element.replaceChildren(content);
  return element;
}

/** As `fill`, but elements that are there already stay put, and so keep their focus and scroll position. */
export function keep(element, ...children) {
  const wanted = children.flat(Infinity).filter(Boolean);
  const staying = new Set(wanted);
  for (const child of [...element.childNodes]) if (!staying.has(child)) child.remove();
  let next = element.firstChild;
  for (const child of wanted) {
    if (child === next) next = next.nextSibling;
    else element.insertBefore(child, next);
  }
  return element;
}

export const byId = (id) => document.getElementById(id);

export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(SVG, "use")).setAttribute("href", `#i-${name}`);
  return svg;
}

export const button = (style, label, onclick, symbol) =>
  h(`button.${style}`, { type: "button", onclick }, symbol && icon(symbol), label);

export const iconButton = (symbol, label, onclick) =>
  h("button.tool", { type: "button", "aria-label": label, title: label, onclick }, icon(symbol));

/** A link to another site, or plain text unless the address is http or https. */
export function outsideLink(address) {
  if (!/^https?:\/\//i.test(address)) return h("span", address);
  return h("a", { href: address, target: "_blank", rel: "noopener noreferrer" }, address);
}
