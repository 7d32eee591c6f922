// How nodes move between the blocks over time.

import { FAINT, OTHER } from "./colours.js";
import { boxPath, filled, highlight, label, lines, spacedLabels } from "./drawing.js";
import { note, pathData, svg } from "./elements.js";
import { figure, openedCaption } from "./figure.js";
import { allBlocksOf, blockAt, estimateOf, groupsAt, makeGroup, stageName, windowMark } from "./fit.js";
import { groupColumn, nodeColumn } from "./lists.js";
import { clamp, extent, formatCount, formatShareEstimate, formatWhole, largestFew, range, sum } from "./numbers.js";
import { REST, partsOf } from "./parts.js";
import { boxSpot, groupSpot } from "./spots.js";
import { estimateColumn, listPanel, table } from "./table.js";
import { sentences, widest } from "./text.js";
import { placesInView } from "./viewport.js";
/** @import { Box } from "./drawing.js" */
/** @import { Drawing } from "./figure.js" */
/** @import { Block, Group, Member, Pair, Time } from "./fit.js" */
/** @import { Spot } from "./spots.js" */
/** @import { View } from "./state.js" */
/** @import { Column } from "./table.js" */

/**
 * @typedef {object} Lane A group's course through the windows.
 * @property {Group} group
 * @property {string} colour
 * @property {number[]} seen
 * @property {number[]} held Seen or resting.
 * @property {number[]} staying From the window before.
 * @property {number} y Its middle.
 * @property {number} height
 *
 * @typedef {{window: number, from: Lane, to: Lane, nodes: number}} Flow
 */

const MAX_LANES = 24;
const LEAST_LANE = 14;
const LANE_GAP = 8;
const LEAST_WINDOWS_IN_VIEW = 6;

/** @param {View} view */
export function timePanels(view) {
  const { time, blocks } = view.fit;
  if (!time || blocks.length < 2) return [];
  return [
    figure(view, {
      id: "flows",
      title: "Flows between the blocks over time",
      follows: ["opened", "colouring"],
      wide: true,
      draw: (width, viewport) => drawFlows(view, time, width, viewport),
    }),
    moverPanel(view, time),
    transitionPanel(view, time),
  ];
}

/**
 * Lanes for the largest parts of the opened group, and one for all other blocks.
 * @param {View} view
 * @param {Time} time
 */
function laneTraffic(view, time) {
  const { fit } = view;
  const { level } = partsOf(view, MAX_LANES);
  const all = groupsAt(level, allBlocksOf(fit, view.state.opened));
  const groups = largestFew(all, MAX_LANES, (group) => group.size);
  const others = fit.blocks.filter((block) => !groups.includes(level.ofBlock[block.number]));
  if (others.length > 0) {
    groups.push(makeGroup(level, REST, `the other ${formatCount(others.length, "block")}`, others, "rest"));
  }
  /** @type {Lane[]} */
  const lanes = groups.map((group) => {
    const [seen, held, staying] = [0, 1, 2].map(() => time.windows.map(() => 0));
    const colour = view.colourings[level.index].swatches[group.number]?.colour ?? OTHER;
    return { group, colour, seen, held, staying, y: 0, height: 0 };
  });
  const laneOfBlock = fit.blocks.map(
    (block) => lanes.find(({ group }) => group === level.ofBlock[block.number]) ?? lanes[lanes.length - 1],
  );
  time.totals.forEach(([seen, resting, staying], i) => {
    const [lane, window] = [laneOfBlock[i % fit.blocks.length], Math.floor(i / fit.blocks.length)];
    lane.seen[window] += seen;
    lane.held[window] += seen + resting;
    lane.staying[window] += staying;
  });
  const laneOf = (/** @type {Block} */ block) => laneOfBlock[block.number];
  /** @type {Map<string, Flow>} */
  const flows = new Map();
  for (const move of time.moves) {
    const [from, to] = [laneOf(move.from), laneOf(move.to)];
    const key = `${move.window} ${from.group.number} ${to.group.number}`;
    if (from === to) from.staying[move.window] += move.nodes;
    else flows.set(key, { window: move.window, from, to, nodes: move.nodes + (flows.get(key)?.nodes ?? 0) });
  }
  return { level, lanes, laneOf, flows: [...flows.values()] };
}

/**
 * Places the lanes, and returns the pixels for each node. The rest may dwarf the others, so it does not set the scale.
 * @param {Lane[]} lanes
 */
function placeLanes(lanes) {
  const peak = (/** @type {Lane} */ lane) => extent(lane.held)[1];
  const peaks = lanes.filter((lane) => lane.group.number !== REST).map(peak);
  const unit = clamp(30 * lanes.length, 160, 400) / Math.max(1, sum(peaks));
  let y = 4;
  for (const lane of lanes) {
    lane.height = Math.max(LEAST_LANE, unit * Math.min(peak(lane), extent(peaks)[1]));
    lane.y = y + lane.height / 2;
    y += lane.height + LANE_GAP;
  }
  return { unit, bottom: y };
}

/**
 * @param {View} view
 * @param {Time} time
 * @param {number} width
 * @param {Box} viewport
 * @returns {Drawing}
 */
function drawFlows(view, time, width, viewport) {
  const { level, lanes, laneOf, flows } = laneTraffic(view, time);
  const { unit, bottom } = placeLanes(lanes);
  const windows = placesInView(viewport, time.windows.length);
  const left = 26 + widest(lanes.map(({ group }) => group.label));
  const step = (width - left - 2) / windows.length;
  const half = Math.min(7, step / 4);
  const xOf = (/** @type {number} */ window) => left + step * (window - windows[0] + 0.5);
  /** @type {(lane: Lane, x: number, width: number, nodes: number) => Box} */
  const band = (lane, x, width, nodes) => {
    const height = Math.min(unit * nodes, lane.height);
    return { x, y: lane.y - height / 2, width, height };
  };
  /** @param {(lane: Lane, window: number) => Box} boxOf */
  const bands = (boxOf, some = windows) =>
    filled(lanes.flatMap((lane) => some.map((window) => ({ colour: lane.colour, d: boxPath(boxOf(lane, window)) }))));
  /** @type {(window: number, from: Lane, to: Lane) => string} */
  const curve = (window, from, to) => {
    const [start, middle, end] = [xOf(window - 1) + half, xOf(window - 0.5), xOf(window) - half];
    return pathData`M${start} ${from.y}C${middle} ${from.y} ${middle} ${to.y} ${end} ${to.y}`;
  };
  const shown = flows
    .filter(({ window }) => window > windows[0] && window <= windows[windows.length - 1])
    .sort((a, b) => b.nodes - a.nodes);
  const thickness = (/** @type {Flow} */ flow) => clamp(unit * flow.nodes, 1.2, Math.min(flow.to.height, step));
  /** @type {(flow: Flow) => Spot} */
  const flowSpot = (flow) => {
    const { window, from, to, nodes } = flow;
    const choice = /** @type {const} */ ({ kind: "stage", window, group: to.group, from: from.group, count: nodes });
    const [start, end] = [xOf(window - 1) + half, xOf(window) - half];
    /** @param {number} t How far along the curve. */
    const at = (t) => ({
      x: start + (end - start) * (t ** 3 + 1.5 * t * (1 - t)),
      y: from.y + (to.y - from.y) * t * t * (3 - 2 * t),
    });
    const points = Math.ceil(Math.hypot(end - start, to.y - from.y) / 3);
    return {
      anchor: at(0.5),
      outline: () => curve(window, from, to),
      contains: ({ x, y }) =>
        x > start &&
        x < end &&
        range(points).some((i) => Math.hypot(at(i / points).x - x, at(i / points).y - y) < 3 + thickness(flow) / 2),
      describe: () => `${stageName(time, choice)}\n${formatCount(nodes, "node")}`,
      choice,
    };
  };
  /** @type {(lane: Lane, window: number) => Spot} */
  const barSpot = (lane, window) => {
    const count = lane.held[window];
    const choice = /** @type {const} */ ({ kind: "stage", window, group: lane.group, from: null, count });
    const box = { x: xOf(window) - half, y: lane.y - lane.height / 2, width: 2 * half, height: lane.height };
    const text = () =>
      `${formatCount(lane.seen[window], "node")} with edges, ${formatWhole(count - lane.seen[window])} resting`;
    return boxSpot(box, count > 0 ? choice : null, () => `${stageName(time, choice)}\n${text()}`);
  };
  /** @param {Member} node */
  const pathOf = (node) =>
    windows.map((window) => {
      const [from, to] = [window - 1, window].map((own) => blockAt(node, own));
      if (!to) return "";
      const arrival = from && window > windows[0] ? curve(window, laneOf(from), laneOf(to)) : "";
      return arrival + pathData`M${xOf(window) - half} ${laneOf(to).y}h${2 * half}`;
    });
  const rest = lanes.find(({ group }) => group.number === REST);
  const moved = sum(time.moves.map((move) => move.nodes));
  return {
    height: bottom + 34,
    content: [
      svg(
        "g",
        { "fill-opacity": 0.25 },
        bands(
          (lane, window) => band(lane, xOf(window - 1) + half, step - 2 * half, lane.staying[window]),
          windows.slice(1),
        ),
        bands((lane, window) => band(lane, xOf(window) - half, 2 * half, lane.held[window])),
      ),
      svg(
        "g",
        { class: "seen" },
        bands((lane, window) => band(lane, xOf(window) - half, 2 * half, lane.seen[window])),
      ),
      shown.map((flow) =>
        lines(curve(flow.window, flow.from, flow.to), flow.from.colour, {
          class: "flow",
          "stroke-width": thickness(flow),
          "stroke-opacity": shown.length > 100 ? 0.6 : 0.9,
        }),
      ),
      svg(
        "g",
        { class: "row-names" },
        lanes.map((lane) => label(left - 6, lane.y, lane.group.label, { anchor: "end" })),
      ),
      label(7, bottom / 2, view.colourings[level.index].name, { fill: FAINT, angle: -90 }),
      svg(
        "g",
        { class: "column-names" },
        spacedLabels(
          windows.map((window) => ({ x: xOf(window), y: bottom + 6, text: ` ${windowMark(time, window)} ` })),
        ),
      ),
      label((left + width) / 2, bottom + 24, time.starts ? "start of the window" : "window"),
    ],
    stride: windows.length,
    spots: [
      ...lanes.flatMap((lane) => windows.map((window) => barSpot(lane, window))),
      ...shown.map(flowSpot).reverse(),
      ...lanes.map(({ group, y, height }) => groupSpot({ x: 16, y: y - height / 2, width: left - 18, height }, group)),
    ],
    marks: ({ choice }) => choice.kind === "node" && highlight(pathOf(choice.node).join("")),
    zoom:
      time.windows.length > LEAST_WINDOWS_IN_VIEW
        ? {
            plot: { x: left, y: 0, width: width - left, height: bottom },
            least: { width: LEAST_WINDOWS_IN_VIEW / time.windows.length, height: 1 },
            locate: ({ choice }) =>
              choice.kind === "stage" ? { x: choice.window / time.windows.length, y: 0, width: 0, height: 1 } : null,
          }
        : undefined,
    caption: sentences(
      openedCaption(view),
      `Each lane is a ${level.noun}, and a dark bar counts its nodes that have edges in a window.`,
      "A node rests in its last block until it is next seen, and the pale band counts those that stay or rest.",
      flows.length > 0
        ? `A curve is nodes that change ${level.noun}, in the colour of the one that they leave; the widest stands for ${formatWhole(extent(flows.map((flow) => flow.nodes))[1])}, and the thinnest are widened to show.`
        : `No node changes ${level.noun}.`,
      "These are the most probable blocks, so a node in doubt may seem to move.",
      rest && `“Rest” is ${rest.group.name}, drawn no higher than the largest lane.`,
      time.windows[time.windows.length - 1] >= time.windows.length && "Windows without edges are left out.",
      moved < time.changes &&
        `The page holds ${formatWhole(moved)} of the ${formatWhole(time.changes)} changes; timeline.csv has them all.`,
    ),
  };
}

/**
 * @param {View} view
 * @param {Time} time
 */
function moverPanel(view, time) {
  const { fit } = view;
  const movers = fit.nodes.filter(({ spells }) => spells.length > 1).sort((a, b) => b.spells.length - a.spells.length);
  /** @type {Column<Member>[]} */
  const columns = [
    nodeColumn(view, "Node", (node) => node),
    { title: "Changes", style: "number", value: ({ spells }) => spells.length - 1 },
    {
      title: "First in window",
      style: "number",
      value: ({ spells }) => time.windows[spells[1].first],
      cell: ({ spells }) => windowMark(time, spells[1].first),
    },
    { title: "Blocks", style: "names", value: ({ spells }) => spells.map(({ block }) => block.label).join(" → ") },
  ];
  return (
    movers.length > 0 &&
    listPanel(
      "movers",
      "The nodes that change block",
      fit.omitted.nodes && note(fit.omitted.nodes),
      table(view, {
        name: "nodes that change block",
        columns,
        items: movers,
        choice: (node) => ({ kind: "node", node }),
      }),
    )
  );
}

/**
 * @param {View} view
 * @param {Time} time
 */
function transitionPanel(view, { transitions, transitionCount }) {
  /** @type {Column<Pair>[]} */
  const columns = [
    groupColumn(view, "From", (pair) => pair.from),
    groupColumn(view, "To", (pair) => pair.to),
    estimateColumn("Chance", (pair) => estimateOf(transitions, pair, 0), formatShareEstimate),
  ];
  const changesFirst = [...transitions.pairs].sort((a, b) => Number(a.from === a.to) - Number(b.from === b.to));
  return listPanel(
    "transitions",
    "The chance of changing block",
    note(
      sentences(
        "This is the chance that a node of one block is in another, or the same, when it is next seen. Brackets hold 95% intervals.",
        transitions.pairs.length < transitionCount &&
          `The page holds the likeliest ${formatWhole(transitions.pairs.length)}; transitions.csv has them all.`,
      ),
    ),
    table(view, {
      name: "transitions",
      columns,
      items: changesFirst,
      choice: ({ from }) => ({ kind: "group", group: from }),
    }),
  );
}
