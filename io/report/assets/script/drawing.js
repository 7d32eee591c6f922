// The parts that figures are drawn from. They are styled by their own attributes, so that they can be saved.

import { FAINT, INK, MARK, PAPER, SHAPES } from "./colours.js";
import { hundredths, pathData, populate, svg } from "./elements.js";
import { collect } from "./numbers.js";
import { FONT, FONT_SIZE, LINE_HEIGHT, shortenApart, textWidth, wrap } from "./text.js";
/** @import { Swatch } from "./colours.js" */
/** @import { Attributes, Content } from "./elements.js" */

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {Point & {width: number, height: number}} Box
 * @typedef {{title: string, swatches: Swatch[]}} Key
 */

/**
 * @param {number} width
 * @param {number} height
 * @param {Content[]} content
 */
export function canvas(width, height, ...content) {
  const font = { "font-family": FONT, "font-size": FONT_SIZE, fill: INK };
  return svg(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${hundredths(height)}`, ...font },
    svg("rect", { width, height, fill: PAPER }),
    content,
  );
}

/**
 * Text whose middle is at height y.
 * @param {number} x
 * @param {number} y
 * @param {string} text
 * @param {{anchor?: string, fill?: string, angle?: number}} style
 */
export function label(x, y, text, { anchor = "middle", fill = INK, angle = 0 } = {}) {
  const element = svg("text", { x, y: y + 0.35 * FONT_SIZE, "text-anchor": anchor, fill }, text);
  if (angle) element.setAttribute("transform", pathData`rotate(${angle} ${x} ${y})`);
  return element;
}

/**
 * Text that can be read over a drawing.
 * @param {number} x
 * @param {number} y
 * @param {string} text
 */
export function outlinedLabel(x, y, text) {
  const halo = { stroke: PAPER, "stroke-width": 3, "stroke-linejoin": "round", "paint-order": "stroke" };
  return populate(label(x, y, text), halo, []);
}

/**
 * Those of some labels that do not run into an earlier one.
 * @param {(Point & {text: string})[]} wanted
 * @param {(x: number, y: number, text: string) => Element} draw
 */
export function spacedLabels(wanted, draw = (x, y, text) => label(x, y, text, { fill: FAINT })) {
  /** @type {(Point & {half: number})[]} */
  const placed = [];
  return wanted.map(({ x, y, text }) => {
    const half = textWidth(text) / 2 + 1.5;
    if (placed.some((other) => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < FONT_SIZE)) {
      return null;
    }
    placed.push({ x, y, half });
    return draw(x, y, text);
  });
}

/**
 * @param {string} d
 * @param {string} stroke
 * @param {Attributes} attributes
 */
export function lines(d, stroke, attributes = {}) {
  return svg("path", { d, stroke, fill: "none", ...attributes });
}

/** @param {Box} box */
export function boxPath({ x, y, width, height }) {
  return `M${hundredths(x)} ${hundredths(y)}h${hundredths(width)}v${hundredths(height)}h${-hundredths(width)}z`;
}

/**
 * Fills shapes with one path for each colour, which a browser draws far faster than one for each shape.
 * @param {{colour: string, d: string}[]} shapes
 */
export function filled(shapes) {
  /** @type {Map<string, string[]>} */
  const paths = new Map();
  for (const { colour, d } of shapes) collect(paths, colour, d);
  return [...paths].map(([fill, parts]) => svg("path", { d: parts.join(""), fill }));
}

/**
 * An outline that shows on any colour.
 * @param {string} d
 */
export function highlight(d, colour = MARK) {
  return d !== "" && [lines(d, PAPER, { "stroke-width": 4 }), lines(d, colour, { "stroke-width": 2 })];
}

/**
 * Keys, each a title and its swatches, wrapped to a width.
 * @param {Key[]} keys
 * @param {number} top
 * @param {number} width
 */
export function legend(keys, top, width) {
  const step = LINE_HEIGHT + 3;
  let y = top - step / 2 + 4;
  const content = keys.map(({ title, swatches }) => {
    const titles = wrap(title, width - 4);
    const heading = titles.map((line) => label(2, (y += step), line, { anchor: "start", fill: FAINT }));
    let x = textWidth(titles[titles.length - 1]) + 10;
    const texts = shortenApart(
      swatches.map(({ text }) => text),
      width - 30,
    );
    const entries = swatches.map(({ colour, shape = SHAPES[1] }, i) => {
      const length = textWidth(texts[i]) + 15;
      if (x + length > width) [x, y] = [2, y + step];
      const left = x;
      x += length + 10;
      const swatch = svg("path", { d: shape(left + 6, y, 5.5), fill: colour });
      return svg("g", {}, swatch, label(left + 15, y, texts[i], { anchor: "start" }));
    });
    return svg("g", { class: "key" }, heading, entries);
  });
  return { content, bottom: Math.max(top, y + step / 2) + 2 };
}
