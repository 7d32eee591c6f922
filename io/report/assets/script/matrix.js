// The adjacency matrix, with nodes ordered by block.

import { FAINT, MARK, PAPER, mixKey, mixedBox } from "./colours.js";
import { boxPath, filled, highlight, label, lines, spacedLabels } from "./drawing.js";
import { pathData, svg } from "./elements.js";
import { figure, openedCaption } from "./figure.js";
import { describeNode, groupsAt, matrixSides, pairName } from "./fit.js";
import { BAND_WIDTH, MatrixAxis } from "./matrixaxis.js";
import { collect, distinct, formatCount, formatWhole, present, range, sum } from "./numbers.js";
import { LEGIBLE_GROUPS, inOrderOf, shownSeries } from "./parts.js";
import { risingShades, shadeKey, valueText } from "./shades.js";
import { boxSpot, groupSpot } from "./spots.js";
import { sentences, shortenApart, textWidth, widest } from "./text.js";
import { countingCaption } from "./wording.js";
/** @import { Colouring } from "./colours.js" */
/** @import { Box, Point } from "./drawing.js" */
/** @import { Drawing } from "./figure.js" */
/** @import { Fit, Layer, Level } from "./fit.js" */
/** @import { Stretch } from "./matrixaxis.js" */
/** @import { Selection, View } from "./state.js" */

/**
 * @typedef {object} MatrixLayout
 * @property {MatrixAxis} down
 * @property {MatrixAxis} across
 * @property {Box} plot
 * @property {Level} level Whose groups are ruled and numbered.
 * @property {string[]} rowNames
 * @property {string[]} columnNames Empty where there is no room.
 *
 * @typedef {{counts: Uint32Array, values: Map<number, number[]>}} Cells Indexed by row × columns + column.
 */

const NAME_STEP = 11;
const NAME_WIDTH = 110;
const LEAST_NODES_IN_VIEW = 12;
/** A two-sided matrix grows to name so many rows or columns without zooming. */
const MAX_NAMED_SIDE = 66;

/** @param {View} view */
export function matrixFigure(view) {
  const { fit } = view;
  const columns = sum(matrixSides(fit, fit.whole)[1].map((block) => block.size));
  return figure(view, {
    id: "matrix",
    title: "Adjacency matrix, ordered by block",
    follows: ["opened", "colouring"],
    wide: fit.bipartite && columns > 24 && columns <= MAX_NAMED_SIDE,
    draw: (width, viewport) => drawMatrix(view, layOutMatrix(view, width, viewport)),
  });
}

/**
 * @param {View} view
 * @param {number} width
 * @param {Box} viewport
 * @returns {MatrixLayout}
 */
function layOutMatrix(view, width, viewport) {
  const { fit, state } = view;
  const series = shownSeries(view);
  const [rowBlocks, columnBlocks] = matrixSides(fit, state.opened).map((blocks) => inOrderOf(series, blocks));
  const down = new MatrixAxis(fit, rowBlocks, viewport.y, viewport.height);
  const across = new MatrixAxis(fit, columnBlocks, viewport.x, viewport.width);
  const level =
    series.find((level) => [down, across].every((axis) => groupsAt(level, axis.shown).length <= LEGIBLE_GROUPS)) ??
    series[series.length - 1];
  const corner = { x: 20 + BAND_WIDTH + widest([String(level.groups.length)]) + 6, y: 44 };
  const room = width - corner.x - 2;
  /**
   * @param {MatrixAxis} axis
   * @param {number} length
   */
  const namesOf = (axis, length) => {
    if (axis.span * NAME_STEP > length) return [];
    const names = axis.places().map((place) => axis.nodeAt(place)?.name ?? "(not listed)");
    return shortenApart(names, Math.min(NAME_WIDTH, width / 4));
  };
  const tallest = fit.bipartite ? MAX_NAMED_SIDE * NAME_STEP : room;
  let rowNames = namesOf(down, tallest);
  if (!fit.bipartite && down.span * NAME_STEP > room - widest(rowNames) - 4) rowNames = [];
  const plotWidth = room - (rowNames.length > 0 ? widest(rowNames) + 4 : 0);
  const height = fit.bipartite ? Math.max(Math.min(plotWidth, 460), rowNames.length * NAME_STEP) : plotWidth;
  const plot = { ...corner, width: plotWidth, height };
  down.lay(plot.y, plot.height);
  across.lay(plot.x, plot.width);
  return { down, across, plot, level, rowNames, columnNames: namesOf(across, plotWidth) };
}

/**
 * @param {View} view
 * @param {MatrixLayout} layout
 * @returns {Drawing}
 */
function drawMatrix(view, layout) {
  const { fit, edgeShades: valueShades } = view;
  const { down, across, plot, level, rowNames, columnNames } = layout;
  const cells = fillCells(fit, down, across);
  const used = range(cells.counts.length).filter((cell) => cells.counts[cell] > 0);
  const values = used.map((cell) => valueShades?.summary(cells.values.get(cell) ?? []) ?? cells.counts[cell]);
  const shades = valueShades ?? risingShades(values);
  const merged = down.nodesPerCell * across.nodesPerCell > 1;
  const several = used.some((cell) => cells.counts[cell] > 1);
  const countName = `${fit.omitted.edges ? "sampled " : ""}edges in a cell`;
  const keyTitle = valueShades ? (several ? valueShades.summaryName : fit.edges.valueName) : countName;
  const [right, bottom] = [plot.x + plot.width, plot.y + plot.height];
  return {
    height: bottom + (columnNames.length > 0 ? widest(columnNames) + 8 : 4),
    content: [
      paintCells(layout, "cells", used, (i) => shades.colour(values[i])),
      matrixRules(layout),
      matrixBands(view.state.colouring, layout),
      matrixTitles(fit, layout),
      svg(
        "g",
        { class: "row-names" },
        rowNames.map((name, i) =>
          label(right + 4, plot.y + (plot.height * (i + 0.5)) / down.span, name, { anchor: "start" }),
        ),
      ),
      svg(
        "g",
        { class: "column-names" },
        columnNames.map((name, i) =>
          label(plot.x + (plot.width * (i + 0.5)) / across.span, bottom + 4, name, { anchor: "end", angle: -90 }),
        ),
      ),
    ],
    keys: [
      used.length > 0 && (valueShades !== null || several) && shadeKey(keyTitle, shades, values),
      mixKey(view.state.colouring, level, distinct([...down.shown, ...across.shown])),
    ],
    spots: axisSpots(layout),
    spotAt: (point) => cellSpot(view, layout, cells, point),
    marks: (selection) =>
      selection.choice.kind === "layer"
        ? layerMarks(fit, layout, selection.choice.layer)
        : matrixMarks(layout, selection),
    zoom: {
      plot,
      least: { width: LEAST_NODES_IN_VIEW / across.total, height: LEAST_NODES_IN_VIEW / down.total },
      locate: (selection) => locateInMatrix(layout, selection),
    },
    caption: sentences(
      openedCaption(view),
      merged
        ? `A cell covers ${formatCount(down.nodesPerCell, "row")} and ${formatCount(across.nodesPerCell, "column")}.`
        : "A cell is filled where an edge joins its row's node to its column's.",
      !fit.valuesOnly &&
        (fit.bipartite
          ? "A dense patch is two blocks that go together."
          : "A dense square on the diagonal is nodes that link to each other; a dense patch off it is two sets that do."),
      countingCaption(fit),
      "Within a block, nodes with most edges come first.",
      (rowNames.length === 0 || columnNames.length === 0) && "Names show when zoomed in.",
      fit.omitted.edges,
    ),
  };
}

/**
 * @param {Fit} fit
 * @param {MatrixAxis} down
 * @param {MatrixAxis} across
 * @param {Layer} [layer] Only its edges count.
 * @returns {Cells}
 */
function fillCells({ edges, directed }, down, across, layer) {
  const columns = across.cells;
  const cells = { counts: new Uint32Array(down.cells * columns), values: new Map() };
  /**
   * @param {number} row
   * @param {number} column
   * @param {number} edge
   */
  const add = (row, column, edge) => {
    if (row < 0 || column < 0) return;
    cells.counts[row * columns + column]++;
    if (edges.values.length > 0) collect(cells.values, row * columns + column, edges.values[edge]);
  };
  const { from, to, fromBlock, toBlock } = edges;
  for (let i = 0; i < edges.count; i++) {
    if (layer && edges.layers[i] !== layer) continue;
    const [row, column] = [down.cellOf(fromBlock[i], from[i]), across.cellOf(toBlock[i], to[i])];
    add(row, column, i);
    if (directed) continue;
    const [mirrorRow, mirrorColumn] = [down.cellOf(toBlock[i], to[i]), across.cellOf(fromBlock[i], from[i])];
    if (mirrorRow !== row || mirrorColumn !== column) add(mirrorRow, mirrorColumn, i);
  }
  return cells;
}

/**
 * @param {MatrixLayout} layout
 * @param {string} name
 * @param {number[]} cells
 * @param {(i: number) => string} colourOf
 */
function paintCells({ down, across, plot }, name, cells, colourOf) {
  const stretch = `scale(${(plot.width * across.nodesPerCell) / across.span} ${(plot.height * down.nodesPerCell) / down.span})`;
  const shapes = cells.map((cell, i) => ({
    colour: colourOf(i),
    d: `M${cell % across.cells} ${Math.floor(cell / across.cells)}h1v1h-1z`,
  }));
  return svg(
    "svg",
    plot,
    svg("g", { class: name, transform: stretch, "shape-rendering": "crispEdges" }, filled(shapes)),
  );
}

/**
 * Fades the matrix, but for the cells in which a layer has edges.
 * @param {Fit} fit
 * @param {MatrixLayout} layout
 * @param {Layer} layer
 */
function layerMarks(fit, layout, layer) {
  const { counts } = fillCells(fit, layout.down, layout.across, layer);
  const used = range(counts.length).filter((cell) => counts[cell] > 0);
  return [
    svg("rect", { ...layout.plot, fill: PAPER, "fill-opacity": 0.75 }),
    paintCells(layout, "marked-cells", used, () => MARK),
    matrixRules(layout),
  ];
}

/**
 * The box in which a stretch of rows meets a stretch of columns.
 * @param {MatrixLayout} layout
 * @param {Stretch} rowStretch
 * @param {Stretch} columnStretch
 */
function crossing({ down, across }, rowStretch, columnStretch) {
  const [row, column] = [down.pixels(rowStretch), across.pixels(columnStretch)];
  return { x: column.start, y: row.start, width: column.size, height: row.size };
}

/**
 * The box beside a stretch of an axis, at a distance from the plot.
 * @param {MatrixLayout} layout
 * @param {MatrixAxis} axis
 * @param {Stretch} stretch
 * @param {number} distance
 * @param {number} thickness
 */
function beside({ down, plot }, axis, stretch, distance, thickness) {
  const { start, size } = axis.pixels(stretch);
  return axis === down
    ? { x: plot.x + distance, y: start, width: thickness, height: size }
    : { x: start, y: plot.y + distance, width: size, height: thickness };
}

/** @param {MatrixLayout} layout */
function matrixRules({ down, across, plot, level }) {
  /** @param {MatrixAxis} axis */
  const borders = (axis) => {
    const runs = axis.runs(level).slice(1);
    return runs.length > 2 * LEGIBLE_GROUPS ? [] : runs.map((run) => axis.pixels(run).start);
  };
  const d = [
    ...borders(down).map((y) => pathData`M${plot.x} ${y}h${plot.width}`),
    ...borders(across).map((x) => pathData`M${x} ${plot.y}v${plot.height}`),
  ];
  return [
    lines(d.join(""), FAINT, { "stroke-width": 0.5, "stroke-opacity": 0.5 }),
    lines(boxPath(plot), FAINT, { "stroke-width": 0.7 }),
  ];
}

/**
 * The coloured, numbered strips along the axes.
 * @param {Colouring} colouring
 * @param {MatrixLayout} layout
 */
function matrixBands(colouring, layout) {
  const { down, across, plot, level } = layout;
  return [down, across].map((axis) => {
    const box = (/** @type {Stretch} */ stretch) => beside(layout, axis, stretch, -BAND_WIDTH - 2, BAND_WIDTH);
    const nodes =
      !colouring.level && axis.nodesPerCell === 1 ? present(axis.places().map((place) => axis.nodeAt(place))) : [];
    const strip =
      nodes.length === axis.span
        ? nodes.map((node, i) => ({
            colour: colouring.swatches[colouring.ofNode(node)].colour,
            d: boxPath(box(axis.stretchOfCell(i))),
          }))
        : axis
            .runs(colouring.level ?? level)
            .flatMap((run) => mixedBox(colouring, run.blocks, box(run), axis === down));
    const numbers = axis
      .runs(level)
      .map((run) => ({ ...axis.pixels(run), text: run.group.label }))
      .filter(({ size }) => size >= 3)
      .sort((a, b) => b.size - a.size)
      .map(({ start, size, text }) =>
        axis === down
          ? { x: plot.x - BAND_WIDTH - 5 - textWidth(text) / 2, y: start + size / 2, text }
          : {
              x: Math.min(start + size / 2, plot.x + plot.width - textWidth(text) / 2),
              y: plot.y - BAND_WIDTH - 10,
              text,
            },
      );
    return [svg("g", { class: "band" }, filled(strip)), spacedLabels(numbers, label)];
  });
}

/**
 * @param {Fit} fit
 * @param {MatrixLayout} layout
 */
function matrixTitles(fit, { down, across, plot, level }) {
  const nouns = fit.bipartite
    ? ["first-side nodes", "second-side nodes"]
    : fit.directed
      ? ["sources", "targets"]
      : ["nodes", "nodes"];
  const by = level.index === 0 ? "block" : level.name;
  const [rowTitle, columnTitle] = [down, across].map(
    ({ span, total }, i) =>
      `${span < total ? `${formatWhole(span)} of ` : ""}${formatWhole(total)} ${nouns[i]}, by ${by}`,
  );
  return [
    label(plot.x + plot.width / 2, 8, columnTitle, { fill: FAINT }),
    label(7, plot.y + plot.height / 2, rowTitle, { fill: FAINT, angle: -90 }),
  ];
}

/**
 * The groups in the bands, and the nodes that are named.
 * @param {MatrixLayout} layout
 */
function axisSpots(layout) {
  const { down, across, plot, level, rowNames, columnNames } = layout;
  return [down, across].flatMap((axis) => {
    const [names, distance] = axis === down ? [rowNames, plot.width] : [columnNames, plot.height];
    const nameWidth = widest(names) + 4;
    const named = names.map((_, i) => {
      const node = axis.nodeAt(axis.first + i);
      const box = beside(layout, axis, axis.stretchOfCell(i), distance + 1, nameWidth);
      return node && boxSpot(box, { kind: "node", node }, () => describeNode(node));
    });
    const groups = axis.runs(level).map((run) => ({
      ...groupSpot(beside(layout, axis, run, -BAND_WIDTH - 18, BAND_WIDTH + 17), run.group),
      outline: () => boxPath(beside(layout, axis, run, -BAND_WIDTH - 3, BAND_WIDTH + 2)),
    }));
    return [...groups, ...present(named)];
  });
}

/**
 * The cell under a point, which stands for the pair of groups that it lies in.
 * @param {View} view
 * @param {MatrixLayout} layout
 * @param {Cells} cells
 * @param {Point} point
 */
function cellSpot({ fit, edgeShades: shades }, layout, cells, point) {
  const { down, across, level } = layout;
  const places = [down.placeAt(point.y), across.placeAt(point.x)];
  if ([down, across].some((axis, i) => places[i] < axis.first || places[i] >= axis.first + axis.span)) return null;
  const [row, column] = [down, across].map((axis, i) => {
    const cell = Math.floor((places[i] - axis.first) / axis.nodesPerCell);
    const stretch = axis.stretchOfCell(cell);
    const others = stretch.to - stretch.from - 1;
    const name = axis.nodeAt(stretch.from)?.name ?? "a node that is not listed";
    const group = level.ofBlock[axis.blockAt(places[i]).number];
    return { cell, stretch, group, text: others > 0 ? `${name} and ${formatCount(others, "other")}` : name };
  });
  const cell = row.cell * across.cells + column.cell;
  const values = cells.values.get(cell);
  const pair = { from: row.group, to: column.group };
  const content = sentences(
    formatCount(cells.counts[cell], fit.omitted.edges ? "sampled edge" : "edge") + (values ? "," : ""),
    shades &&
      values &&
      `${values.length > 1 ? shades.summaryName : fit.edges.valueName} ${valueText(shades, shades.summary(values))}`,
  );
  const text = `row: ${row.text}\ncolumn: ${column.text}\n${content}\n${pairName(fit, pair)}`;
  return boxSpot(crossing(layout, row.stretch, column.stretch), { kind: "pair", ...pair }, () => text);
}

/**
 * The stretches of rows and of columns that a selection takes; for an undirected pair, both ways round.
 * @param {MatrixLayout} layout
 * @param {Selection} selection
 */
function selectedStretches({ down, across }, { choice, blocks, nodes }) {
  if (choice.kind !== "pair") return [[down.stretchesOf(blocks, nodes), across.stretchesOf(blocks, nodes)]];
  const ways = [[choice.from, choice.to], ...(down.fit.directed ? [] : [[choice.to, choice.from]])];
  return ways
    .map(([from, to]) => [down.stretchesOf(from.blocks), across.stretchesOf(to.blocks)])
    .filter((sides) => sides.every((stretches) => stretches.length > 0));
}

/**
 * Tints the chosen rows and columns, or outlines where those of a pair meet.
 * @param {MatrixLayout} layout
 * @param {Selection} selection
 */
function matrixMarks(layout, selection) {
  const { down, across, plot } = layout;
  const visible = (/** @type {Box[]} */ boxes) =>
    boxes
      .filter(({ width, height }) => width > 0 && height > 0)
      .map(boxPath)
      .join("");
  return selectedStretches(layout, selection).map(([rowStretches, columnStretches]) => {
    if (selection.choice.kind === "pair") {
      return highlight(
        visible(rowStretches.flatMap((row) => columnStretches.map((column) => crossing(layout, row, column)))),
      );
    }
    const d = visible([
      ...rowStretches.map((row) => beside(layout, down, row, 0, plot.width)),
      ...columnStretches.map((column) => beside(layout, across, column, 0, plot.height)),
    ]);
    // The outline keeps a stripe thinner than a pixel in sight, but many would hide the cells.
    const few = rowStretches.length + columnStretches.length <= 8;
    return svg("path", {
      d,
      fill: MARK,
      "fill-opacity": few ? 0.1 : 0.25,
      stroke: MARK,
      "stroke-width": few ? 0.7 : 0.05,
    });
  });
}

/**
 * A node's whole row would not zoom in, so a node is shown among its neighbours in the order.
 * @param {MatrixLayout} layout
 * @param {Selection} selection
 */
function locateInMatrix(layout, selection) {
  const [sides] = selectedStretches(layout, selection);
  if (!sides) return null;
  const [row, column] = [layout.down, layout.across].map(({ total }, i) => {
    const [from, to] = [sides[i][0]?.from ?? 0, sides[i].at(-1)?.to ?? total];
    return { start: from / total, size: (to - from) / total };
  });
  return { x: column.start, y: row.start, width: column.size, height: row.size };
}
