// The colours of nodes: by block, by the groups of a level, or by an attribute.

import { rows } from "./decode.js";
import { boxPath } from "./drawing.js";
import { pathData } from "./elements.js";
import { classCounts } from "./fit.js";
import { distinct, formatWhole, range, sum, tally } from "./numbers.js";
/** @import { Box, Key } from "./drawing.js" */
/** @import { Attribute, Block, Fit, Level, Member } from "./fit.js" */

/**
 * @typedef {(x: number, y: number, r: number) => string} Shape
 * @typedef {{text: string, colour: string, shape?: Shape}} Swatch
 *
 * @typedef {object} Colouring
 * @property {string} name
 * @property {Level | null} level
 * @property {Swatch[]} swatches
 * @property {(node: Member) => number} ofNode Its swatch.
 * @property {(block: Block) => number[][]} ofBlock Each swatch that it has, and how many nodes have it.
 */

// The style sheet gives these for each theme.
export const INK = "var(--ink)";
export const FAINT = "var(--faint)";
export const RULE = "var(--line)";
export const PAPER = "var(--paper)";
export const WASH = "var(--wash)";
export const ACCENT = "var(--accent)";
export const MARK = "var(--mark)";
export const OTHER = "var(--other)";
export const RAMP = [0, 1, 2, 3, 4, 5].map((step) => `var(--ramp-${step})`);
export const ABOVE = [0, 1, 2, 3].map((step) => `var(--above-${step})`);
export const BELOW = [0, 1, 2, 3].map((step) => `var(--below-${step})`);
export const NEUTRAL = "var(--neutral)";
const STRONG_SHADES = [...RAMP.slice(3), ...ABOVE.slice(2), ...BELOW.slice(2)];

// Okabe and Ito's palette for colour-blind readers, with grey for black, and four more.
export const PALETTE = [
  ...["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#707070"],
  ...["#7b5fd0", "#8c5a1e", "#a5d889", "#9c2d55"],
];

/** @type {Shape[]} Circle, square, diamond and triangle. */
export const SHAPES = [
  (x, y, r) => pathData`M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0z`,
  (x, y, r) => pathData`M${x - 0.9 * r} ${y - 0.9 * r}h${1.8 * r}v${1.8 * r}h${-1.8 * r}z`,
  (x, y, r) => pathData`M${x} ${y - 1.25 * r}L${x + 1.25 * r} ${y}L${x} ${y + 1.25 * r}L${x - 1.25 * r} ${y}z`,
  (x, y, r) => pathData`M${x} ${y - 1.25 * r}L${x + 1.25 * r} ${y + r}H${x - 1.25 * r}z`,
];

const MAX_KEY_ENTRIES = 120;

/**
 * The colour of text that can be read on a background.
 * @param {string} background
 */
export function inkOn(background) {
  if (!background.startsWith("#")) return STRONG_SHADES.includes(background) ? PAPER : INK;
  const [red, green, blue] = [1, 3, 5].map((i) => parseInt(background.slice(i, i + 2), 16));
  return 0.3 * red + 0.59 * green + 0.11 * blue < 125 ? "#ffffff" : "#10151c";
}

/**
 * One for each level, in their order, and then one for each attribute.
 * @param {Fit} fit
 */
export function listColourings(fit) {
  return [
    ...fit.levels.map((level) => levelColouring(fit, level)),
    ...fit.attributes.filter((attribute) => attribute.counted).map((attribute) => attributeColouring(fit, attribute)),
  ];
}

/**
 * The shape changes when the colours run out, and two sides never share one.
 * @param {Fit} fit
 * @param {Level} level
 * @returns {Colouring}
 */
function levelColouring(fit, level) {
  /** @type {Swatch[]} */
  const swatches = [];
  for (const { number, label, blocks } of distinct(level.ofBlock)) {
    const round = Math.floor(number / PALETTE.length);
    const shape = fit.bipartite ? 2 * round + (blocks[0]?.side ?? 0) : round;
    swatches[number] = { text: label, colour: PALETTE[number % PALETTE.length], shape: SHAPES[shape % SHAPES.length] };
  }
  return {
    name: level.index === 0 ? "block" : `group of ${level.name}`,
    level,
    swatches,
    ofNode: (node) => level.ofBlock[node.block.number].number,
    ofBlock: (block) => [[level.ofBlock[block.number].number, block.size]],
  };
}

/**
 * Many numbers run along the ramp. Otherwise the commonest values get a colour each.
 * @param {Fit} fit
 * @param {Attribute} attribute
 * @returns {Colouring}
 */
function attributeColouring(fit, attribute) {
  const { name, labels, ascending, ranges, counts, classes } = attribute;
  const named = range(labels.length - 2);
  const totals = classCounts(attribute, fit.blocks);
  const commonest = [...named].sort((a, b) => totals[b] - totals[a]).slice(0, PALETTE.length);
  const numbers = named.filter((index) => ranges || !Number.isNaN(Number(labels[index])));
  const onRamp = ascending && (ranges || numbers.length > 2 * PALETTE.length);
  const bins = onRamp
    ? rows(numbers, Math.ceil(numbers.length / RAMP.length))
    : rows(
        named.filter((index) => commonest.includes(index)),
        1,
      );
  const swatches = [
    ...bins.map((bin, i) => ({
      text: distinct([bin[0], bin[bin.length - 1]])
        .map((index) => labels[index])
        .join(" to "),
      colour: onRamp ? RAMP[Math.round((i * (RAMP.length - 1)) / Math.max(1, bins.length - 1))] : PALETTE[i],
    })),
    { text: labels[named.length], colour: OTHER },
    { text: labels[named.length + 1], colour: NEUTRAL },
    { text: "(not in this page)", colour: RULE },
  ].map((swatch) => ({ ...swatch, shape: SHAPES[0] }));
  const swatchOf = labels.map((_, index) => bins.length + Math.max(0, index - named.length));
  bins.forEach((bin, i) => bin.forEach((index) => (swatchOf[index] = i)));
  return {
    name,
    level: null,
    swatches,
    ofNode: (node) => swatchOf[classes[node.index]] ?? swatches.length - 1,
    ofBlock: (block) => [...counts[block.number]].map(([index, count]) => [swatchOf[index], count]),
  };
}

/**
 * The colours among some blocks' nodes, each with the shares at which it starts and ends.
 * @param {Colouring} colouring
 * @param {Block[]} blocks
 */
export function colourMix(colouring, blocks) {
  /** @type {Map<number, number>} */
  const counts = new Map();
  for (const block of blocks) for (const [swatch, count] of colouring.ofBlock(block)) tally(counts, swatch, count);
  const total = sum([...counts.values()]);
  let before = 0;
  return [...counts]
    .sort(([a], [b]) => a - b)
    .map(([index, count]) => ({
      swatch: colouring.swatches[index],
      start: before / total,
      end: (before += count) / total,
    }));
}

/**
 * A box filled with the colours of some blocks' nodes, one above the other or side by side.
 * @param {Colouring} colouring
 * @param {Block[]} blocks
 * @param {Box} box
 */
export function mixedBox(colouring, blocks, { x, y, width, height }, sideBySide = false) {
  return colourMix(colouring, blocks).map(({ swatch, start, end }) => ({
    colour: swatch.colour,
    d: boxPath(
      sideBySide
        ? { x: x + start * width, y, width: (end - start) * width, height }
        : { x, y: y + (1 - end) * height, width, height: (end - start) * height },
    ),
  }));
}

/**
 * @param {Colouring} colouring
 * @param {Swatch[]} swatches Those in a figure.
 * @returns {Key}
 */
export function colouringKey(colouring, swatches) {
  const used = new Set(swatches);
  return used.size > MAX_KEY_ENTRIES
    ? {
        title: `Colours only part one ${colouring.name} from the next: ${formatWhole(used.size)} share them.`,
        swatches: [],
      }
    : { title: `${colouring.name}:`, swatches: colouring.swatches.filter((swatch) => used.has(swatch)) };
}

/**
 * The key of a figure that numbers the groups of a level, unless those numbers already tell the colours.
 * @param {Colouring} colouring
 * @param {Level} numbered
 * @param {Block[]} blocks
 */
export function mixKey(colouring, numbered, blocks) {
  if (colouring.level === numbered) return null;
  const swatches = colourMix(colouring, blocks).map(({ swatch }) => swatch);
  const key = colouringKey(colouring, swatches);
  const repeated = distinct(key.swatches.map(({ colour }) => colour)).length < key.swatches.length;
  return {
    title: repeated ? `${colouring.name} (colours repeat):` : key.title,
    swatches: key.swatches.map(({ text, colour }) => ({ text, colour })),
  };
}
