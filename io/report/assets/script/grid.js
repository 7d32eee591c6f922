// One parameter of the pairs of blocks, as a grid.

import { FAINT, OTHER, RULE, inkOn } from "./colours.js";
import { boxPath, filled, label, lines } from "./drawing.js";
import { menu, pathData, svg } from "./elements.js";
import { figure, openedCaption } from "./figure.js";
import { among, estimateOf, matrixSides, pairFinder, pairName } from "./fit.js";
import { distinct, extent, formatCount, formatEstimate, formatNumber, formatWhole, largestFew } from "./numbers.js";
import { hasEstimates, parameterMeaning, parameterScale } from "./parameters.js";
import { centredShades, numberShades, shadeKey } from "./shades.js";
import { boxSpot, groupSpot } from "./spots.js";
import { FONT_SIZE, sentences, textWidth, widest } from "./text.js";
import { estimateCaption } from "./wording.js";
/** @import { Point } from "./drawing.js" */
/** @import { Drawing } from "./figure.js" */
/** @import { Block, Fit, Group } from "./fit.js" */
/** @import { View } from "./state.js" */

export const LEAST_GRID_CELL = 12;
/** Wiring within this factor of chance is drawn as no different from it. */
const NEAR_CHANCE = 1.25;

/** @param {View} view */
export function gridFigure(view) {
  const { fit } = view;
  if (!hasEstimates(fit)) return null;
  return figure(view, {
    id: "pairs",
    title: "Estimates for pairs of blocks",
    follows: ["opened", "parameter", "selection"],
    controls: parameterMenu(view),
    draw: (width) => drawGrid(view, width),
  });
}

/** @param {View} view */
export function parameterMenu(view) {
  const { parameters } = view.fit;
  return (
    parameters.length > 1 &&
    menu(
      view,
      "parameter",
      "Parameter",
      parameters.map((name, i) => [name, i]),
    )
  );
}

/**
 * @param {View} view
 * @param {number[]} values
 */
export function gridShades(view, values) {
  const { log, centre } = parameterScale(view, view.state.parameter);
  if (!log) return centre === 0 ? centredShades(values) : numberShades(values);
  // The lowest estimates rest on an edge or two, and should not set the scale.
  const floor = Math.min(centre / 4, centre ** 2 / extent(values)[1]);
  return centredShades(
    values.map((value) => Math.max(value, floor)),
    (value) => Math.log(value / centre),
    Math.log(NEAR_CHANCE),
  );
}

/**
 * @param {View} view
 * @param {number} width
 * @returns {Drawing}
 */
function drawGrid(view, width) {
  const { fit } = view;
  const { opened, parameter, selection } = view.state;
  const name = fit.parameters[parameter];
  const labelWidth = widest([String(fit.blocks.length)]);
  const left = 24 + labelWidth;
  const sides = matrixSides(fit, opened);
  const [down, across] = sides.map((blocks) =>
    largestFew(blocks, Math.floor((width - left - 2) / LEAST_GRID_CELL), (block) => block.size, selection?.blocks),
  );
  const size = Math.min(64, (width - left - 2) / Math.max(down.length, across.length));
  const top = 22 + (columnNameHeight(across, size) ?? FONT_SIZE);
  const cells = gridPairs(fit, down, across).map((pair, i) => ({
    from: down[Math.floor(i / across.length)],
    to: across[i % across.length],
    edges: pair?.edges ?? 0,
    estimate: pair ? estimateOf(fit, pair, parameter) : null,
    box: {
      x: left + size * (i % across.length),
      y: top + size * Math.floor(i / across.length),
      width: size,
      height: size,
    },
  }));
  const drawn = cells.flatMap(({ edges, estimate, box }) =>
    edges > 0 && estimate ? { value: estimate.value, box } : [],
  );
  const values = drawn.map(({ value }) => value);
  const shades = gridShades(view, values);
  const blank = fit.omitted.pairs || fit.omitted.estimates ? "few or no edges" : "no edge";
  const dashes = down.map(
    (_, row) => pathData`M${left + 0.4 * size} ${top + size * (row + 0.5)}H${left + size * across.length}`,
  );
  const cut = down.length < sides[0].length || across.length < sides[1].length;
  return {
    height: top + size * down.length + 4,
    content: [
      lines(dashes.join(""), OTHER, { "stroke-dasharray": `${0.2 * size} ${0.8 * size}` }),
      svg(
        "g",
        { class: "cells" },
        filled(drawn.map(({ value, box }) => ({ colour: shades.colour(value), d: boxPath(box) }))),
      ),
      size >= 24 &&
        drawn.map(({ value, box }) => {
          const text = formatNumber(value, 2).replace(/^(−?)0\./, size < 34 ? "$1." : "$&");
          return (
            textWidth(text) < size - 1 &&
            label(box.x + size / 2, box.y + size / 2, text, { fill: inkOn(shades.colour(value)) })
          );
        }),
      lines(boxPath({ x: left, y: top, width: size * across.length, height: size * down.length }), RULE),
      svg(
        "g",
        { class: "row-names" },
        down.map((block, i) => label(left - 4, top + size * (i + 0.5), block.label, { anchor: "end" })),
      ),
      columnNames(across, { x: left, y: top }, size),
      label(7, top + (size * down.length) / 2, fit.directed ? "from block" : "block", { fill: FAINT, angle: -90 }),
      label(left + (size * across.length) / 2, 8, fit.directed ? "to block" : "block", { fill: FAINT }),
    ],
    keys: [values.length > 0 && shadeKey(name, shades, values)],
    stride: across.length,
    spots: [
      ...cells.map(({ from, to, edges, estimate, box }) =>
        boxSpot(box, { kind: "pair", from, to }, () =>
          estimate
            ? `${pairName(fit, { from, to })}\n${name} ${formatEstimate(estimate)}\n${formatCount(edges, "edge")}`
            : `${pairName(fit, { from, to })}\n${blank}`,
        ),
      ),
      ...down.map((block, i) => groupSpot({ x: 17, y: top + size * i, width: left - 18, height: size }, block)),
      ...across.map((block, i) => groupSpot({ x: left + size * i, y: 16, width: size, height: top - 17 }, block)),
    ],
    caption: sentences(
      openedCaption(view),
      parameterMeaning(fit, name),
      estimateCaption(fit),
      cut &&
        `Only ${distinct([...down, ...across]).length} of ${formatWhole(distinct(sides.flat()).length)} blocks fit: the largest, and any that are selected.`,
      drawn.length < cells.length && `A dash marks a pair with ${blank}.`,
      fit.omitted.estimates,
    ),
  };
}

/**
 * The pair in each cell, row by row, where the page has one.
 * @param {Fit} fit
 * @param {Block[]} down
 * @param {Block[]} across
 */
function gridPairs(fit, down, across) {
  const isShown = among(fit, [...down, ...across]);
  const find = pairFinder(
    fit,
    distinct([...down, ...across]).flatMap((block) => block.pairs.filter(({ to }) => isShown(to))),
  );
  return down.flatMap((from) => across.map((to) => find(from, to)));
}

/**
 * The height of the labels above some columns if those are so narrow that they must be turned, or else null.
 * @param {Group[]} groups
 * @param {number} step
 */
export function columnNameHeight(groups, step) {
  const width = widest(groups.map((group) => group.label));
  return width + 3 > step ? width : null;
}

/**
 * @param {Group[]} groups
 * @param {Point} corner Of the first column.
 * @param {number} step
 */
export function columnNames(groups, { x, y }, step) {
  const style = columnNameHeight(groups, step) === null ? {} : { anchor: "start", angle: -90 };
  return svg(
    "g",
    { class: "column-names" },
    groups.map((group, i) => label(x + step * (i + 0.5), y - (style.angle ? 4 : 9), group.label, style)),
  );
}
