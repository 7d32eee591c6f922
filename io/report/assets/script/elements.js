// Makes elements. Text only ever enters as text nodes, never as markup.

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
function html(tag, attributes, ...content) {
  return populate(document.createElement(tag), attributes, content);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Content[]} content
 */
function svg(tag, attributes, ...content) {
  return populate(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, content);
}

/**
 * @template {Element} Made
 * @param {Made} element
 * @param {Attributes} attributes
 * @param {Content[]} content
 */
function populate(element, attributes, content) {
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
function replaceContent(element, ...content) {
  element.replaceChildren();
  populate(element, {}, content);
}

/** @param {number} x */
function hundredths(x) {
  return Math.round(100 * x) / 100;
}

/**
 * A template tag for path data that rounds its numbers.
 * @param {TemplateStringsArray} parts
 * @param {number[]} numbers
 */
function pathData(parts, ...numbers) {
  return String.raw(parts, ...numbers.map(hundredths));
}

/**
 * @param {string} label
 * @param {() => void} onClick
 */
function button(label, onClick) {
  const element = html("button", { type: "button" }, label);
  element.addEventListener("click", onClick);
  return element;
}

/**
 * @param {string} label
 * @param {string[]} options
 * @param {(index: number) => void} onChoose
 */
function menu(label, options, onChoose) {
  const select = html(
    "select",
    {},
    options.map((option) => html("option", {}, option)),
  );
  select.addEventListener("change", () => onChoose(select.selectedIndex));
  return html("label", {}, `${label} `, select);
}

/**
 * @param {string} text
 * @param {number} length The most characters to keep.
 */
function shorten(text, length) {
  const characters = [...text];
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : text;
}
