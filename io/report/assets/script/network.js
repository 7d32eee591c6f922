// A small graph, or a small part of a large one, drawn node by node.

import { FAINT, PALETTE, PAPER, SHAPES, colouringKey } from "./colours.js";
import { rows } from "./decode.js";
import { lines, outlinedLabel, spacedLabels } from "./drawing.js";
import { pathData, svg } from "./elements.js";
import { figure, noDrawing, openedCaption } from "./figure.js";
import { describeNode, membersOf } from "./fit.js";
import { arrowhead, layOut } from "./layout.js";
import { clamp, collect, distinct, extent, formatCount, formatShare, formatWhole, range, sum } from "./numbers.js";
import { shadeKey } from "./shades.js";
import { discSpot } from "./spots.js";
import { covers } from "./state.js";
import { sentences, shortenApart, textWidth } from "./text.js";
import { countingCaption, membershipWords } from "./wording.js";
/** @import { Swatch } from "./colours.js" */
/** @import { Box } from "./drawing.js" */
/** @import { Attributes } from "./elements.js" */
/** @import { Drawing } from "./figure.js" */
/** @import { Fit, Group, Layer, Member } from "./fit.js" */
/** @import { Disc, Spring } from "./layout.js" */
/** @import { Shades } from "./shades.js" */
/** @import { View } from "./state.js" */

/**
 * @typedef {object} Arrangement
 * @property {Member[]} nodes
 * @property {Disc[]} discs In a square whose side is LAYOUT_SIDE.
 * @property {(Spring & {value: number, layer?: Layer})[]} edges Their ends index the nodes.
 */

export const MAX_DRAWN_NODES = 1500;
const MAX_DRAWN_EDGES = 50000;
const MAX_ARROWS = 600;
const LAYOUT_SIDE = 520;

/** @param {View} view */
export function networkFigure(view) {
  const { fit } = view;
  if (fit.omitted.edges) return null;
  /** @type {Map<Group, Arrangement | null>} */
  const arrangements = new Map();
  return figure(view, {
    id: "network",
    title: "The network, node by node",
    follows: ["opened", "colouring"],
    draw(width, viewport) {
      const { opened } = view.state;
      if (!arrangements.has(opened)) arrangements.set(opened, arrange(fit, opened));
      const arrangement = arrangements.get(opened);
      if (arrangement) return drawNetwork(view, arrangement, width, viewport);
      return noDrawing(
        `Not drawn: the limit is ${formatWhole(MAX_DRAWN_NODES)} nodes and ${formatWhole(MAX_DRAWN_EDGES)} edges. ` +
          "Choose a smaller block or group and open it to see its nodes here.",
      );
    },
  });
}

/**
 * @param {Fit} fit
 * @param {Group} group
 * @returns {Arrangement | null}
 */
function arrange(fit, group) {
  if (group.size > MAX_DRAWN_NODES) return null;
  const nodes = membersOf(group);
  const indexAt = new Map(nodes.map((node, i) => [node.position, i]));
  const edges = [];
  for (let i = 0; i < fit.edges.count; i++) {
    const from = indexAt.get(fit.edges.from[i]);
    const to = from === undefined ? from : indexAt.get(fit.edges.to[i]);
    if (from === undefined || to === undefined) continue;
    edges.push({
      from,
      to,
      value: fit.edges.values[i],
      layer: fit.edges.layers[i],
      weight: nodes[from].block === nodes[to].block ? 2 : 0.7,
    });
  }
  if (edges.length > MAX_DRAWN_EDGES) return null;
  const turns = new Map(group.blocks.map((block, i) => [block, i / group.blocks.length]));
  const meanDegree = sum(nodes.map((node) => node.degree)) / nodes.length || 1;
  const typical = clamp(85 / Math.sqrt(nodes.length), 2, 11);
  const items = nodes.map((node) => ({
    radius: typical * Math.min(0.55 + 0.45 * Math.sqrt(node.degree / meanDegree), 2.5),
    turn: turns.get(node.block) ?? 0,
  }));
  return { nodes, edges, discs: layOut(items, edges, LAYOUT_SIDE, LAYOUT_SIDE) };
}

/**
 * @param {View} view
 * @param {Arrangement} arrangement
 * @param {number} width
 * @param {Box} viewport
 * @returns {Drawing}
 */
function drawNetwork(view, { nodes, edges: all, discs: placed }, width, viewport) {
  const { fit, edgeShades: shades } = view;
  const { colouring, opened } = view.state;
  const plot = { x: 0, y: 0, width, height: Math.min(width, 540) };
  const discs = placed.map(({ x, y, radius }) => ({
    x: (plot.width * (x / LAYOUT_SIDE - viewport.x)) / viewport.width,
    y: (plot.height * (y / LAYOUT_SIDE - viewport.y)) / viewport.height,
    radius: (radius * plot.height) / LAYOUT_SIDE / viewport.width ** 0.4,
  }));
  const inView = range(nodes.length).filter(
    (i) => discs[i].x > 0 && discs[i].x < width && discs[i].y > 0 && discs[i].y < plot.height,
  );
  const edges = all.filter(({ from, to }) => from !== to);
  const arrows = fit.directed && edges.length <= MAX_ARROWS / viewport.width ** 2;
  const swatchOf = (/** @type {Member} */ node) => colouring.swatches[colouring.ofNode(node)];
  const isUnsure = (/** @type {Member} */ node) => node.probability < fit.sureProbability;
  /**
   * @param {number[]} someNodes
   * @param {Arrangement["edges"]} someEdges
   * @param {number[]} named
   */
  const drawPart = (someNodes, someEdges, named) =>
    svg(
      "svg",
      plot,
      edgeLines(someEdges, discs, shades, arrows),
      someNodes.map((i) => nodeMark(discs[i], swatchOf(nodes[i]), isUnsure(nodes[i]))),
      nodeLabels(nodes, discs, named, width),
    );
  return {
    height: plot.height,
    content: drawPart(inView, edges, worthNaming(nodes, inView, width)),
    keys: [
      colouringKey(colouring, nodes.map(swatchOf)),
      shades &&
        edges.length > 0 &&
        shadeKey(
          fit.edges.valueName,
          shades,
          edges.map((edge) => edge.value),
        ),
    ],
    spots: inView.map((i) => discSpot(discs[i], { kind: "node", node: nodes[i] }, () => describeNode(nodes[i]))),
    marks(selection) {
      const chosen = nodes.map((node) => covers(selection, node));
      const { choice } = selection;
      const near = edges.filter(({ from, to, layer }) => {
        if (choice.kind === "layer") return layer === choice.layer;
        return choice.kind === "pair"
          ? selection.joins(nodes[from].block, nodes[to].block)
          : chosen[from] || chosen[to];
      });
      const ends = new Set(near.flatMap(({ from, to }) => [from, to]));
      const shown = inView.filter((i) => chosen[i] || ends.has(i));
      const own = shown.filter((i) => chosen[i]);
      const named =
        choice.kind === "node" || choice.kind === "layer"
          ? [...own, ...worthNaming(nodes, shown, width)]
          : worthNaming(nodes, own, width);
      return [svg("rect", { ...plot, fill: PAPER, "fill-opacity": 0.82 }), drawPart(shown, near, distinct(named))];
    },
    zoom: {
      plot,
      least: { width: 1 / 32, height: 1 / 32 },
      locate: (selection) => squareAround(placed.filter((_, i) => covers(selection, nodes[i]))),
    },
    caption: sentences(
      openedCaption(view),
      opened !== fit.whole && "Edges that leave it are not drawn.",
      countingCaption(fit),
      "A node's size shows its number of edges.",
      fit.bipartite && colouring.level && "Circles and diamonds are the first side, squares and triangles the second.",
      !fit.bipartite && opened.blocks.length > 1 && "In the layout, edges within a block pull harder.",
      nodes.some(isUnsure) &&
        `A node is hollow if its ${membershipWords(fit).own} is under ${formatShare(fit.sureProbability)}.`,
      fit.directed && !arrows && "Directions are drawn only when zoomed in.",
      edges.length < all.length && `Not drawn: ${formatCount(all.length - edges.length, "loop")}.`,
      distinct(nodes.map(swatchOf)).length > (PALETTE.length * SHAPES.length) / (fit.bipartite ? 2 : 1) &&
        "Marks repeat.",
      "Nodes are named where there is room.",
    ),
  };
}

/**
 * The viewport that holds some discs.
 * @param {Disc[]} discs
 */
function squareAround(discs) {
  if (discs.length === 0) return null;
  const [left, right] = extent(discs.map((disc) => disc.x / LAYOUT_SIDE));
  const [top, bottom] = extent(discs.map((disc) => disc.y / LAYOUT_SIDE));
  const side = Math.max(right - left, bottom - top) + 0.15;
  return { x: (left + right - side) / 2, y: (top + bottom - side) / 2, width: side, height: side };
}

/**
 * The rarer colours lie on top.
 * @param {Arrangement["edges"]} edges
 * @param {Disc[]} discs
 * @param {Shades | null} shades
 * @param {boolean} arrows
 */
function edgeLines(edges, discs, shades, arrows) {
  /** @type {Map<string, Arrangement["edges"]>} */
  const byColour = new Map();
  for (const edge of edges) collect(byColour, shades?.colour(edge.value) ?? FAINT, edge);
  /** @type {Attributes} */
  const style = shades
    ? { "stroke-width": clamp(40 / Math.sqrt(edges.length), 0.3, 1.6) }
    : {
        "stroke-width": edges.length > 2000 ? 0.5 : 0.8,
        "stroke-opacity": clamp(9 / Math.sqrt(edges.length), 0.06, 0.6),
      };
  return [...byColour]
    .sort((a, b) => b[1].length - a[1].length)
    .map(([colour, own]) => {
      const segments = own.map(
        ({ from, to }) => pathData`M${discs[from].x} ${discs[from].y}L${discs[to].x} ${discs[to].y}`,
      );
      // Strokes of one path do not darken where they cross, so edges are dealt into several.
      const layers = rows(segments, Math.ceil(segments.length / 24));
      return svg(
        "g",
        { class: "edges" },
        layers.map((layer) => lines(layer.join(""), colour, style)),
        arrows &&
          svg("path", { d: own.map(({ from, to }) => arrowhead(discs[from], discs[to], 6)).join(""), fill: colour }),
      );
    });
}

/**
 * @param {Disc} disc
 * @param {Swatch} swatch
 * @param {boolean} hollow
 */
function nodeMark({ x, y, radius }, { colour, shape = SHAPES[0] }, hollow) {
  const style = hollow
    ? { fill: PAPER, stroke: colour, "stroke-width": radius / 2.5 }
    : { fill: colour, stroke: PAPER, "stroke-width": radius / 8 };
  return svg("path", { class: "node", d: shape(x, y, radius), ...style });
}

/**
 * All of a few nodes. Of many, each block's leader first, and then by degree.
 * @param {Member[]} nodes
 * @param {number[]} candidates
 * @param {number} width
 */
function worthNaming(nodes, candidates, width) {
  const leads = (/** @type {number} */ i) => Number(nodes[i].position === nodes[i].block.start);
  const ranked = [...candidates].sort((a, b) => leads(b) - leads(a) || nodes[b].degree - nodes[a].degree);
  return ranked.length <= width / 7 ? ranked : ranked.slice(0, width / 32);
}

/**
 * @param {Member[]} nodes
 * @param {Disc[]} discs
 * @param {number[]} named
 * @param {number} width
 */
function nodeLabels(nodes, discs, named, width) {
  const texts = shortenApart(
    named.map((i) => nodes[i].name),
    130,
  );
  const wanted = named.map((i, rank) => {
    const half = textWidth(texts[rank]) / 2 + 2;
    return {
      x: clamp(discs[i].x, half, width - half),
      y: Math.max(discs[i].y - discs[i].radius - 7, 6),
      text: texts[rank],
    };
  });
  return spacedLabels(wanted, outlinedLabel);
}
