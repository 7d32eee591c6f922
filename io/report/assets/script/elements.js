// Makes elements. Text only ever enters as text nodes, never as markup.

/** @import { State, View } from "./state.js" */

/**
 * @typedef {Record<string, string | number>} Attributes
 * @typedef {Node | string | null | false | {[index: number]: Content}} Content
 */

// A saved figure is XML, which cannot hold these characters.
const NOT_IN_XML = /[^\t\n\r\u0020-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/gu;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Content[]} content
 */
export function html(tag, attributes, ...content) {
  return populate(document.createElement(tag), attributes, content);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Content[]} content
 */
export function svg(tag, attributes, ...content) {
  return populate(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, content);
}

/**
 * @template {Element} Made
 * @param {Made} element
 * @param {Attributes} attributes
 * @param {Content[]} content
 */
export function populate(element, attributes, content) {
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, String(typeof value === "number" ? hundredths(value) : value));
  }
  for (const item of content) {
    if (typeof item === "string") element.append(item.replace(NOT_IN_XML, "\uFFFD"));
    else if (item instanceof Node) element.append(item);
    else if (Array.isArray(item)) populate(element, {}, item);
  }
  return element;
}

/**
 * @param {Element} element
 * @param {Content[]} content
 */
export function replaceContent(element, ...content) {
  element.replaceChildren();
  populate(element, {}, content);
}

/** @param {number} x */
export function hundredths(x) {
  return Math.round(100 * x) / 100;
}

/**
 * A template tag for path data that rounds its numbers.
 * @param {TemplateStringsArray} parts
 * @param {number[]} numbers
 */
export function pathData(parts, ...numbers) {
  return numbers.reduce((text, x, i) => text + hundredths(x) + parts[i + 1], parts[0]);
}

/**
 * @param {Content} label
 * @param {() => void} onClick
 * @param {Attributes} attributes
 */
export function button(label, onClick, attributes = {}) {
  const element = html("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", onClick);
  return element;
}

/**
 * A menu that shows and sets one part of the state.
 * @template {"colouring" | "parameter"} Part
 * @param {View} view
 * @param {Part} part
 * @param {string} label
 * @param {[string, State[Part]][]} options
 */
export function menu(view, part, label, options) {
  const select = html(
    "select",
    { name: part },
    options.map(([text]) => html("option", {}, text)),
  );
  select.addEventListener("change", () => view.update({ [part]: options[select.selectedIndex][1] }));
  view.watch([part], () => (select.selectedIndex = options.findIndex(([, value]) => value === view.state[part])));
  return html("label", {}, `${label} `, select);
}

/** @param {Content[]} content */
export function note(...content) {
  return html("p", { class: "note" }, content);
}

/**
 * @param {string} name
 * @param {string} type
 * @param {string} content
 */
export function download(name, type, content) {
  html("a", { href: URL.createObjectURL(new Blob([content], { type })), download: name }).click();
}
