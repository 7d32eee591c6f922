// The colours of numbers. They come in a few steps, and a key gives the least and
// the greatest number that its figure draws in each, so that the two cannot disagree.

import { ABOVE, BELOW, NEUTRAL, OTHER, PALETTE, RAMP } from "./colours.js";
import { collect, distinct, extent, formatValue, range, sum, tally } from "./numbers.js";
/** @import { Key } from "./drawing.js" */
/** @import { Edges } from "./fit.js" */

/**
 * @typedef {object} Shades
 * @property {(value: number) => string} colour
 * @property {(value: number) => string} [label] For categories, which have no ranges.
 *
 * @typedef {Shades & {summary: (values: number[]) => number, summaryName: string, signed: boolean}} EdgeShades
 */

/**
 * Where each step but the last ends. They are even, on a log scale if a few values dwarf the others.
 * @param {number[]} values
 * @param {number} steps
 * @param {number} [from] Where even steps start, if not at the least value.
 */
function stepEnds(values, steps, from) {
  const sorted = Float64Array.from(values.filter(Number.isFinite)).sort();
  const [least, greatest] = extent(sorted);
  const positive = sorted.filter((value) => value > 0);
  const median = positive[positive.length >> 1];
  const log = least >= 0 && greatest > 12 * median;
  const low = log ? Math.max(positive[0], median / 8) : (from ?? least);
  return range(steps - 1)
    .map((i) => (i + 1) / steps)
    .map((share) => (log ? low * (greatest / low) ** share : low + (greatest - low) * share));
}

/**
 * @param {number[]} ends
 * @param {number} value
 */
export function stepOf(ends, value) {
  let step = 0;
  while (value > ends[step]) step++;
  return step;
}

/**
 * Stronger for higher values, none of which is negative.
 * @param {number[]} values
 * @returns {Shades}
 */
export function risingShades(values) {
  const [least, greatest] = extent(values);
  const ends = least < greatest ? stepEnds(values, RAMP.length) : RAMP.slice(2).map(() => -Infinity);
  return { colour: (value) => (Number.isNaN(value) ? OTHER : value === 0 ? NEUTRAL : RAMP[stepOf(ends, value)]) };
}

/**
 * Blue above a centre and orange below it, equally strong at equal distances.
 * @param {number[]} values
 * @param {(value: number) => number} offset A value's signed distance from the centre.
 * @param {number} near Distances up to this count as none.
 * @returns {Shades}
 */
export function centredShades(values, offset = (value) => value, near = 0) {
  const distances = values.map((value) => Math.abs(offset(value)));
  const ends = stepEnds(distances, ABOVE.length, near);
  return {
    colour(value) {
      const distance = offset(value);
      if (Number.isNaN(distance)) return OTHER;
      return Math.abs(distance) <= near ? NEUTRAL : (distance > 0 ? ABOVE : BELOW)[stepOf(ends, Math.abs(distance))];
    },
  };
}

/**
 * @param {number[]} values
 * @param {boolean} signed
 */
export function numberShades(values, signed = extent(values)[0] < 0) {
  return signed ? centredShades(values) : risingShades(values);
}

/**
 * How all figures colour edge values, and sum up several; null if the edges have none.
 * @param {Edges} edges
 * @returns {EdgeShades | null}
 */
export function edgeShades({ values, labels, valueName }) {
  if (values.length === 0) return null;
  if (labels.length === 0) {
    const signed = extent(values)[0] < 0;
    return { ...numberShades(values, signed), signed, summary: knownMean, summaryName: `mean “${valueName}”` };
  }
  const coloured = commonestFirst(values).slice(0, PALETTE.length);
  return {
    colour: (value) => PALETTE[coloured.indexOf(value)] ?? OTHER,
    label: (value) => labels[value] ?? "unknown",
    signed: false,
    summary: (some) => commonestFirst(some)[0] ?? NaN,
    summaryName: `commonest “${valueName}”`,
  };
}

/** @param {number[]} values */
function knownMean(values) {
  const known = values.filter(Number.isFinite);
  return sum(known) / known.length;
}

/**
 * The distinct known values.
 * @param {number[]} values
 */
function commonestFirst(values) {
  /** @type {Map<number, number>} */
  const counts = new Map();
  for (const value of values) if (!Number.isNaN(value)) tally(counts, value);
  return [...counts].sort((a, b) => b[1] - a[1] || a[0] - b[0]).map(([value]) => value);
}

/**
 * @param {Shades} shades
 * @param {number} value
 */
export function valueText(shades, value) {
  return shades.label?.(value) ?? formatValue(value, 4);
}

/**
 * @param {string} title
 * @param {Shades} shades
 * @param {number[]} drawn The values in the figure.
 * @returns {Key}
 */
export function shadeKey(title, shades, drawn, format = formatValue) {
  /** @type {Map<string, number[]>} */
  const byColour = new Map();
  for (const value of new Set(drawn)) collect(byColour, shades.colour(value), value);
  const steps = [...byColour]
    .map(([colour, values]) => ({ colour, ends: colour === OTHER ? [] : distinct(extent(values)) }))
    .sort((a, b) => (a.ends[0] ?? Infinity) - (b.ends[0] ?? Infinity));
  /** @param {number} digits */
  const keepsStepsApart = (digits) => {
    const texts = steps.flatMap((step) => distinct(step.ends.map((end) => format(end, digits))));
    return distinct(texts).length === texts.length;
  };
  const digits = range(14).find((n) => n > 1 && keepsStepsApart(n));
  const swatches = steps.map(({ colour, ends }) => ({
    colour,
    text:
      distinct(ends.map((end) => shades.label?.(end) ?? format(end, digits ?? 15))).join(" to ") ||
      (shades.label ? "other or unknown" : "unknown"),
  }));
  return { title: `${title}:`, swatches };
}
