// Each node's shares of the blocks, under mixed membership.

import { FAINT, PALETTE, colouringKey } from "./colours.js";
import { rows } from "./decode.js";
import { boxPath, filled, highlight, label, spacedLabels } from "./drawing.js";
import { html, note, svg } from "./elements.js";
import { figure, openedCaption } from "./figure.js";
import { chooser, groupColumn } from "./lists.js";
import { distinct, extent, formatCount, formatShare, range, tally } from "./numbers.js";
import { boxSpot, groupSpot } from "./spots.js";
import { covers } from "./state.js";
import { listPanel, table, widePanel } from "./table.js";
import { sentences, shortenApart, widest } from "./text.js";
import { placesInView } from "./viewport.js";
/** @import { Box } from "./drawing.js" */
/** @import { Drawing } from "./figure.js" */
/** @import { Block, Member } from "./fit.js" */
/** @import { View } from "./state.js" */
/** @import { Column } from "./table.js" */

const BAR_HEIGHT = 180;
const LEAST_BAR = 1.5;
const NAMED_BAR = 11;
const LEAST_NODES_IN_VIEW = 12;
const SHARES_DESCRIBED = 4;

/** @param {View} view */
export function sharePanels(view) {
  const { fit } = view;
  if (!fit.mixed || fit.blocks.length < 2) return [];
  return [
    tellingPanel(view),
    figure(view, {
      id: "share-bars",
      title: "Each node's shares",
      follows: ["opened"],
      wide: true,
      draw: (width, viewport) => drawShares(view, width, viewport),
    }),
  ];
}

/**
 * The mean shares of some nodes, largest first.
 * @param {Member[]} nodes
 */
function meanShares(nodes) {
  /** @type {Map<Block, number>} */
  const shares = new Map();
  for (const { odds } of nodes)
    for (const { block, probability } of odds) tally(shares, block, probability / nodes.length);
  return [...shares].sort((a, b) => b[1] - a[1]);
}

/** @param {Member[]} nodes */
function describeShares(nodes) {
  const shares = meanShares(nodes).map(([block, share]) => `${block.name}: ${formatShare(share)}`);
  const others = nodes.length > 1 ? ` and ${formatCount(nodes.length - 1, "other")}` : "";
  const more = shares.length > SHARES_DESCRIBED ? ["…"] : [];
  return [nodes[0].name + others, ...shares.slice(0, SHARES_DESCRIBED), ...more].join("\n");
}

/**
 * @param {View} view
 * @param {number} width
 * @param {Box} viewport
 * @returns {Drawing}
 */
function drawShares(view, width, viewport) {
  const { fit } = view;
  const [colouring] = view.colourings;
  const all = view.state.opened.blocks.flatMap(({ members }) =>
    [...members].sort((a, b) => b.probability - a.probability),
  );
  const nodes = placesInView(viewport, all.length).map((place) => all[place]);
  const plot = { x: 36, y: 22, width: width - 38, height: BAR_HEIGHT };
  const [step, bottom] = [plot.width / nodes.length, plot.y + plot.height];
  const each = Math.ceil(LEAST_BAR / step) || 1;
  /** @type {(from: number, count: number) => Box} */
  const boxOf = (from, count) => ({ ...plot, x: plot.x + step * from, width: step * count });
  const bars = rows(nodes, each).map((own, i) => ({ nodes: own, box: boxOf(i * each, own.length) }));
  const pieces = bars.flatMap(({ nodes, box }) => {
    let y = bottom;
    return meanShares(nodes).map(([block, share]) => ({
      swatch: colouring.swatches[block.number],
      box: { ...box, y: (y -= share * plot.height), width: box.width - Number(step > 5), height: share * plot.height },
    }));
  });
  /** @param {(node: Member) => unknown} keyOf The runs of neighbours that are alike in it. */
  const runs = (keyOf) => {
    const starts = range(nodes.length).filter((i) => i === 0 || keyOf(nodes[i]) !== keyOf(nodes[i - 1]));
    return starts.map((from, i) => ({ node: nodes[from], box: boxOf(from, (starts[i + 1] ?? nodes.length) - from) }));
  };
  const heads = runs((node) => node.block).map(({ node, box }) => ({
    block: node.block,
    box: { ...box, y: 2, height: 17 },
  }));
  const names =
    step < NAMED_BAR
      ? []
      : shortenApart(
          nodes.map((node) => node.name),
          110,
        );
  const barSpot = (/** @type {(typeof bars)[0]} */ { nodes, box }) =>
    boxSpot(box, { kind: "node", node: nodes[0] }, () => describeShares(nodes));
  const swatches = distinct(pieces.map(({ swatch }) => swatch));
  const key = colouringKey(colouring, swatches);
  return {
    height: bottom + widest(names) + 10,
    content: [
      svg(
        "g",
        { class: "cells", "shape-rendering": "crispEdges" },
        filled(pieces.map(({ swatch, box }) => ({ colour: swatch.colour, d: boxPath(box) }))),
      ),
      filled(
        heads.map(({ box }) => ({
          colour: FAINT,
          d: boxPath({ ...box, y: 17, height: 2, width: 0.9 * Math.min(box.width, 20) + Math.max(0, box.width - 20) }),
        })),
      ),
      spacedLabels(
        [...heads]
          .sort((a, b) => b.box.width - a.box.width)
          .map(({ block, box }) => ({ x: Math.min(box.x + box.width / 2, width - 10), y: 9, text: block.label })),
        label,
      ),
      [0, 0.5, 1].map((share) =>
        label(plot.x - 4, bottom - share * plot.height, formatShare(share), { anchor: "end", fill: FAINT }),
      ),
      svg(
        "g",
        { class: "column-names" },
        names.map((name, i) => label(plot.x + step * (i + 0.5), bottom + 4, name, { anchor: "end", angle: -90 })),
      ),
    ],
    keys: [{ ...key, swatches: key.swatches.map(({ text, colour }) => ({ text, colour })) }],
    spots: [...heads.map(({ block, box }) => groupSpot(box, block)), ...(names.length > 0 ? bars.map(barSpot) : [])],
    spotAt: (point) => bars.map(barSpot).find((spot) => spot.contains(point)) ?? null,
    marks(selection) {
      const covered = runs((node) => covers(selection, node)).filter(({ node }) => covers(selection, node));
      return names.length === 0 && highlight(covered.map(({ box }) => boxPath(box)).join(""));
    },
    zoom: {
      plot,
      least: { width: LEAST_NODES_IN_VIEW / all.length, height: 1 },
      locate(selection) {
        const places = range(all.length).filter((i) => covers(selection, all[i]));
        const [first, last] = extent(places);
        return places.length > 0
          ? { x: first / all.length, y: 0, width: (last + 1 - first) / all.length, height: 1 }
          : null;
      },
    },
    caption: sentences(
      openedCaption(view),
      each > 1 ? `A bar is the mean of ${each} nodes, cut into their shares.` : "A bar is a node, cut into its shares.",
      "Nodes stand under the number of the block of their largest share, the least mixed first.",
      names.length === 0 && "Names show when zoomed in.",
      distinct(swatches.map(({ colour }) => colour)).length < swatches.length &&
        `Colours repeat after ${PALETTE.length} blocks; point at a bar to read its own.`,
      fit.omitted.nodes,
    ),
  };
}

/**
 * The nodes of the other side that most set a block apart.
 * @param {View} view
 * @param {Block} block
 */
export function tellingLinks(view, block) {
  return block.telling.map(({ name, position }, i) => {
    const [node, text] = [view.fit.nodeAt.get(position), html("bdi", {}, name)];
    return [i > 0 && ", ", node ? chooser(view, { kind: "node", node }, text) : text];
  });
}

/** @param {View} view */
function tellingPanel(view) {
  const topics = view.fit.blocks.filter((block) => block.telling.length > 0);
  /** @type {Column<Block>[]} */
  const columns = [
    groupColumn(view, "Block", (block) => block),
    { title: "Nodes", style: "number", value: (block) => block.size },
    {
      title: "Most telling",
      style: "names",
      value: (block) => block.telling.map(({ name }) => name).join(", "),
      cell: (block) => tellingLinks(view, block),
    },
  ];
  return (
    topics.length > 0 &&
    widePanel(
      listPanel(
        "topics",
        "What sets each block apart",
        note(
          "For each block of the first side, these nodes of the second most set it apart. With documents and words, they are a topic's words.",
        ),
        table(view, { name: "most telling", columns, items: topics, choice: (group) => ({ kind: "group", group }) }),
      ),
    )
  );
}
