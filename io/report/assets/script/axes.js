// Scales and axes.

import { FAINT, RULE } from "./colours.js";
import { label, lines, spacedLabels } from "./drawing.js";
import { pathData } from "./elements.js";
import { clamp, extent, formatNumber, range } from "./numbers.js";
import { widest } from "./text.js";

/** @typedef {{at: (value: number) => number, ticks: number[], from: number, to: number}} Scale */

/**
 * A scale that covers the values, with a little room at both ends.
 * @param {number[]} values
 * @param {number} from
 * @param {number} to The ends, on the page.
 * @param {{log?: boolean, whole?: boolean}} kind
 * @returns {Scale}
 */
export function scale(values, from, to, { log = false, whole = false } = {}) {
  const warp = log ? Math.log10 : Number;
  let [low, high] = extent(values.map((value) => warp(value)));
  const room = 0.06 * (high - low) || 0.1 * Math.abs(low) || 1;
  [low, high] = [low - room, high + room];
  const ticks = log ? logTicks(low, high) : evenTicks(low, high);
  return {
    at: (value) => from + (to - from) * clamp((warp(value) - low) / (high - low) || 0, 0, 1),
    ticks: whole ? ticks.filter(Number.isInteger) : ticks,
    from,
    to,
  };
}

/**
 * @param {number} low
 * @param {number} high
 */
function evenTicks(low, high) {
  const rough = (high - low) / 5;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * ([1, 2, 5].find((factor) => factor * unit >= rough) ?? 10);
  const first = Math.ceil(low / step);
  return range(Math.floor(high / step) - first + 1).map((i) => Number(((first + i) * step).toPrecision(12)));
}

/**
 * @param {number} low
 * @param {number} high Powers of ten.
 */
function logTicks(low, high) {
  if (high - low < 0.8) return evenTicks(10 ** low, 10 ** high);
  const factors = high - low < 2.2 ? [1, 2, 5] : [1];
  const stride = Math.ceil((high - low) / 5);
  return range(Math.ceil(high) - Math.floor(low) + 1)
    .map((i) => Math.floor(low) + i)
    .filter((power) => power % stride === 0)
    .flatMap((power) => factors.map((factor) => Number(`${factor}e${power}`)))
    .filter((tick) => tick >= 10 ** low && tick <= 10 ** high);
}

/**
 * An axis along the bottom, 40 high, with grid lines.
 * @param {Scale} x
 * @param {number} top
 * @param {number} bottom
 * @param {string} title
 */
export function bottomAxis(x, top, bottom, title) {
  return [
    lines(x.ticks.map((tick) => pathData`M${x.at(tick)} ${top}V${bottom + 4}`).join(""), RULE),
    lines(pathData`M${x.from} ${bottom}H${x.to}`, FAINT),
    spacedLabels(x.ticks.map((tick) => ({ x: x.at(tick), y: bottom + 13, text: formatNumber(tick, 10) }))),
    label((x.from + x.to) / 2, bottom + 31, title),
  ];
}

/**
 * An axis along the left, with grid lines.
 * @param {Scale} y
 * @param {number} left
 * @param {number} right
 * @param {string} title
 */
export function leftAxis(y, left, right, title) {
  return [
    lines(y.ticks.map((tick) => pathData`M${left - 4} ${y.at(tick)}H${right}`).join(""), RULE),
    lines(pathData`M${left} ${y.from}V${y.to}`, FAINT),
    y.ticks.map((tick) => label(left - 7, y.at(tick), formatNumber(tick, 10), { anchor: "end", fill: FAINT })),
    label(9, (y.from + y.to) / 2, title, { angle: -90 }),
  ];
}

/**
 * The room that the left axis of a scale over some values needs.
 * @param {Scale} y
 */
export function leftAxisWidth(y) {
  return 30 + widest(y.ticks.map((tick) => formatNumber(tick, 10)));
}
