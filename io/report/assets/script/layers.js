// The layers or windows side by side, each with its own estimates.

import { FAINT, OTHER, RULE } from "./colours.js";
import { boxPath, filled, label, lines } from "./drawing.js";
import { html, note, pathData, svg } from "./elements.js";
import { figure, openedCaption } from "./figure.js";
import { allBlocksOf, estimateOf, matrixSides, pairFinder, pairName } from "./fit.js";
import { LEAST_GRID_CELL, columnNameHeight, columnNames, gridShades, parameterMenu } from "./grid.js";
import { chooser } from "./lists.js";
import { distinct, formatCount, formatEstimate, formatWhole, largestFew, present } from "./numbers.js";
import { parameterMeaning } from "./parameters.js";
import { shadeKey } from "./shades.js";
import { boxSpot, groupSpot } from "./spots.js";
import { listPanel, table } from "./table.js";
import { FONT_SIZE, LINE_HEIGHT, capitalised, sentences, shorten, shortenApart, widest } from "./text.js";
import { layerNoun } from "./wording.js";
/** @import { Point } from "./drawing.js" */
/** @import { Drawing } from "./figure.js" */
/** @import { Block, Layer } from "./fit.js" */
/** @import { View } from "./state.js" */
/** @import { Column } from "./table.js" */

const MAX_LAYER_BLOCKS = 24;
const LEAST_PANEL_WIDTH = 150;
const PANEL_GAP = 14;
/** The figure must fit a printed page, and may be longer on a narrow screen. */
const MAX_HEIGHT = 820;
const LEAST_AREA = 550000;
/** @type {Column<Layer>} The result's tables name a window by this. */
const WINDOW_NUMBER = { title: "Window number", style: "number", value: (layer) => layer.window };

/** @param {View} view */
export function layerPanels(view) {
  const { fit } = view;
  if (fit.layers.length === 0) return [];
  const noun = layerNoun(fit);
  /** @type {Column<Layer>[]} */
  const columns = [
    layerColumn(view, (layer) => layer),
    ...(fit.time?.starts ? [WINDOW_NUMBER] : []),
    { title: "Edges", style: "number", value: (layer) => layer.edges },
    {
      title: "Nats saved",
      style: "number",
      value: (layer) => layer.saving,
      cell: (layer) => formatWhole(Math.max(layer.saving, 0)),
    },
    { title: "Shows the blocks", value: (layer) => (layer.carries ? "yes" : "no") },
  ];
  return [
    figure(view, {
      id: "layer-grids",
      title: `The ${noun}s side by side`,
      follows: ["opened", "parameter", "selection"],
      wide: true,
      controls: parameterMenu(view),
      draw: (width) => drawLayers(view, width),
    }),
    listPanel(
      "layer-list",
      `All ${noun}s`,
      note(`A ${noun} shows the blocks if they shorten its description by more than chance would.`),
      table(view, { name: `${noun}s`, columns, items: fit.layers, choice: (layer) => ({ kind: "layer", layer }) }),
    ),
  ];
}

/**
 * @template Item
 * @param {View} view
 * @param {(item: Item) => Layer} layerOf
 * @returns {Column<Item>}
 */
export function layerColumn(view, layerOf) {
  return {
    title: capitalised(layerNoun(view.fit)),
    style: "names",
    value: (item) => layerOf(item).label,
    cell: (item) => chooser(view, { kind: "layer", layer: layerOf(item) }, html("bdi", {}, layerOf(item).label)),
  };
}

/**
 * @param {View} view
 * @param {number} width
 * @returns {Drawing}
 */
function drawLayers(view, width) {
  const { fit } = view;
  const { opened, parameter, selection } = view.state;
  const name = fit.parameters[parameter];
  const left = 6 + widest([String(fit.blocks.length)]);
  const sides = fit.bipartite ? matrixSides(fit, opened) : [0, 1].map(() => allBlocksOf(fit, opened));
  const most = Math.min(MAX_LAYER_BLOCKS, Math.floor((width - left - PANEL_GAP) / LEAST_GRID_CELL));
  const [down, across] = sides.map((blocks) => largestFew(blocks, most, (block) => block.size, selection?.blocks));
  const leastWidth = Math.max(LEAST_PANEL_WIDTH, left + LEAST_GRID_CELL * across.length + PANEL_GAP);
  const columns = Math.min(fit.layers.length, Math.max(1, Math.floor(width / leastWidth)));
  const panelWidth = width / columns;
  const size = Math.min(32, (panelWidth - left - PANEL_GAP) / across.length, (MAX_HEIGHT - 100) / down.length);
  const top = 2 * LINE_HEIGHT + 10 + (columnNameHeight(across, size) ?? FONT_SIZE);
  const panelHeight = top + size * down.length + PANEL_GAP;
  const chosen = new Set(present([selection?.choice.kind === "layer" && selection.choice.layer]));
  const layers = largestFew(
    fit.layers,
    columns * Math.floor(Math.max(MAX_HEIGHT, LEAST_AREA / width) / panelHeight),
    (own) => own.edges,
    chosen,
  );
  const titles = shortenApart(
    layers.map((layer) => layer.label),
    0.9 * (panelWidth - PANEL_GAP),
  );
  const panels = layers.map((layer, i) => {
    const [x, y] = [panelWidth * (i % columns), panelHeight * Math.floor(i / columns)];
    const corner = { x: x + left, y: y + top };
    return { layer, x, y, corner, cells: layerCells(view, layer, down, across, corner, size) };
  });
  const isDrawn = (/** @type {{value: number}} */ { value }) => !Number.isNaN(value);
  const values = panels.flatMap(({ cells }) => cells.filter(isDrawn).map(({ value }) => value));
  const shades = gridShades(view, values);
  const noun = layerNoun(fit);
  const [shownBlocks, allBlocks] = [[down, across], sides].map((some) => distinct(some.flat()).length);
  const blank = fit.omitted.layers ? "few or no edges" : "no edge";
  return {
    height: panelHeight * Math.ceil(layers.length / columns),
    content: panels.map(({ layer, x, y, corner, cells }, i) =>
      svg(
        "g",
        { class: "layer" },
        svg("g", { class: "title", "font-weight": "bold" }, label(x + 3, y + 9, titles[i], { anchor: "start" })),
        label(x + 3, y + 9 + LINE_HEIGHT, shorten(layerSummary(layer), panelWidth - 6), {
          anchor: "start",
          fill: FAINT,
        }),
        lines(
          cells
            .map((cell) =>
              isDrawn(cell) ? "" : pathData`M${cell.box.x + 0.4 * size} ${cell.box.y + size / 2}h${0.2 * size}`,
            )
            .join(""),
          OTHER,
        ),
        svg(
          "g",
          { class: "cells" },
          filled(cells.filter(isDrawn).map(({ value, box }) => ({ colour: shades.colour(value), d: boxPath(box) }))),
        ),
        lines(boxPath({ ...corner, width: size * across.length, height: size * down.length }), RULE),
        svg(
          "g",
          { class: "row-names" },
          down.map((block, row) => label(corner.x - 4, corner.y + size * (row + 0.5), block.label, { anchor: "end" })),
        ),
        columnNames(across, corner, size),
      ),
    ),
    keys: [values.length > 0 && shadeKey(name, shades, values)],
    stride: across.length,
    spots: panels.flatMap(({ layer, x, y, corner, cells }) => [
      boxSpot(
        { x: x + 1, y: y + 1, width: panelWidth - 6, height: 2 * LINE_HEIGHT + 2 },
        { kind: "layer", layer },
        () => `${layer.label}\n${layerSummary(layer)}`,
      ),
      ...cells.map(({ from, to, edges, estimate, box }) =>
        boxSpot(box, { kind: "pair", from, to }, () => {
          const found = estimate ? `${name} ${formatEstimate(estimate)}\n${formatCount(edges, "edge")}` : blank;
          return `${layer.label}: ${pairName(fit, { from, to })}\n${found}`;
        }),
      ),
      ...down.map((block, row) =>
        groupSpot({ x: x + 1, y: corner.y + size * row, width: left - 2, height: size }, block),
      ),
    ]),
    caption: sentences(
      openedCaption(view),
      `Each grid is one ${noun}, and its rows and columns are blocks${fit.directed ? ": from, and to" : ""}.`,
      parameterMeaning(fit, name),
      `All grids share one key. A dash marks a pair with ${blank}.`,
      `Choose a ${noun} to see its edges in the other figures.`,
      layers.some((layer) => !layer.carries) && `In a ${noun} with “no sign of the blocks”, the pattern may be chance.`,
      layers.length < fit.layers.length &&
        `Only ${layers.length} of ${formatCount(fit.layers.length, noun)} fit: those with most edges, and any that is selected.`,
      shownBlocks < allBlocks &&
        `Only ${shownBlocks} of ${formatWhole(allBlocks)} blocks fit: the largest, and any that are selected.`,
      fit.omitted.layers,
    ),
  };
}

/** @param {Layer} layer */
function layerSummary({ edges, carries }) {
  return carries ? formatCount(edges, "edge") : "no sign of the blocks";
}

/**
 * A cell's value is NaN where it has no edge to colour.
 * @param {View} view
 * @param {Layer} layer
 * @param {Block[]} down
 * @param {Block[]} across
 * @param {Point} corner
 * @param {number} size
 */
function layerCells({ fit, state }, layer, down, across, corner, size) {
  const find = pairFinder(fit, layer.pairs);
  return down.flatMap((from, row) =>
    across.map((to, column) => {
      const pair = find(from, to);
      const estimate = pair ? estimateOf(layer, pair, state.parameter) : null;
      const box = { x: corner.x + size * column, y: corner.y + size * row, width: size, height: size };
      return {
        from,
        to,
        edges: pair?.edges ?? 0,
        estimate,
        box,
        value: pair?.edges && estimate ? estimate.value : NaN,
      };
    }),
  );
}
