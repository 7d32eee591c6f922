// Unpacks the page's data, whose columns the Go types describe.

import { groupsAt, makeGroup, windowName } from "./fit.js";
import { extent, formatShare, formatWhole, intervalAt, present, range, sum } from "./numbers.js";
import { orderBlocks } from "./order.js";
/** @import { Attribute, Block, Edges, Fit, Layer, Level, Member, Pair, PairTable, Profile, Time } from "./fit.js" */

const KINDS = ["", "community", "cluster", "core", "periphery", "side", "isolated", "unclear"];
const PROBABILITY_UNITS = 10000;

/**
 * @param {any} data
 * @param {string} title
 * @returns {Fit}
 */
export function decodeFit(data, title) {
  const blocks = decodeBlocks(data.blocks, data.telling ?? []);
  const nodes = decodeNodes(data.nodes, blocks);
  const layers = (data.layers ?? []).map((/** @type {any} */ layer) => decodeLayer(layer, blocks, data.time));
  const edges = decodeEdges(data.edges, blocks, nodes.length === data.nodeCount ? nodes : null, layers);
  const time = data.time && decodeTime(data.time, blocks, nodes);
  const activities = reals(data.nodes.activities);
  /** @type {Map<number, Member>} */
  const nodeAt = new Map();
  for (const node of nodes.sort((a, b) => b.degree - a.degree)) {
    node.block.members.push(node);
    nodeAt.set(node.position, node);
  }
  const table = decodePairs(data.pairs, blocks);
  for (const pair of table.pairs) pair.from.pairs.push(pair);
  const coefficients = rows(reals(data.effects.estimates), 3).map(toEstimate);
  /** @type {Fit} */
  const fit = {
    ...data,
    ...decodeLevels(data.groupings ?? [], blocks, table.pairs),
    ...table,
    title,
    blocks,
    chance: data.blocks.chance,
    nodes,
    nodeAt,
    edges,
    layers,
    time,
    activities: activities.length > 0 ? rows(activities, activities.length / nodes.length) : [],
    profiles: (data.profiles ?? []).map((/** @type {any} */ profile) => decodeProfile(profile, blocks)),
    effects: { ...data.effects, terms: coefficients.map((e, i) => ({ ...e, ...data.effects.terms[i] })) },
    attributes: (data.attributes ?? []).map(decodeAttribute),
    search: rows(reals(data.search), 2),
    gradientNorms: reals(data.gradientNorms),
  };
  return { ...fit, omitted: omissions(fit) };
}

/** @param {Fit} fit */
function omissions({
  nodes,
  nodeCount,
  edges,
  edgeCount,
  pairs,
  parameters,
  estimates,
  layers,
  blocks,
  profiledBlocks,
}) {
  const edgesOf = (/** @type {Pair[]} */ some) => sum(some.map((pair) => pair.edges));
  const linked = edgesOf(pairs);
  const estimated = estimates.length / 3 / parameters.length;
  return {
    nodes:
      nodes.length < nodeCount &&
      `The page lists the ${formatWhole(nodes.length)} leading nodes of ${formatWhole(nodeCount)}; nodes.csv has them all.`,
    edges:
      edges.count < edgeCount &&
      `The page holds an even sample of ${formatWhole(edges.count)} of the ${formatWhole(edgeCount)} edges.`,
    pairs:
      linked < edgeCount &&
      `The page holds the ${formatWhole(pairs.length)} pairs of blocks with most edges, which have ${formatShare(linked / edgeCount)} of them.`,
    estimates:
      estimated < pairs.length &&
      `The page holds the estimates of the ${formatWhole(estimated)} pairs with most edges${layers.length > 0 ? "" : "; pairs.csv has them all"}.`,
    layers:
      layers.some((layer) => edgesOf(layer.pairs) < layer.edges) &&
      "The page holds only each one's pairs with most edges; pairs.csv has them all.",
    profiles:
      profiledBlocks < blocks.length &&
      `The page holds these estimates for the first ${formatWhole(profiledBlocks)} blocks; attributes.csv has them all.`,
  };
}

/**
 * @param {any} columns
 * @param {Block["telling"][]} telling
 * @returns {Block[]}
 */
function decodeBlocks(columns, telling) {
  const estimates = rows(rows(reals(columns.estimates), 3).map(toEstimate), 3);
  const level = makeLevel("the blocks", "block", { stability: reals(columns.stability) });
  let end = 0;
  const blocks = rows(integers(columns.totals), 7).map((totals, number) => {
    const [size, sureNodes, side, ends, innerEdges, partner, kind] = totals;
    const [share, inside, withPartner] = estimates[number];
    const facts = { sureNodes, side, ends, innerEdges, partner, kind: KINDS[kind], share, inside, withPartner };
    /** @type {Block} */
    const block = {
      ...makeGroup(level, number, `block ${number}`, []),
      ...facts,
      size,
      start: end,
      members: [],
      pairs: [],
      telling: telling[number] ?? [],
    };
    block.blocks.push(block);
    end += size;
    return block;
  });
  level.ofBlock = blocks;
  return blocks;
}

/**
 * @param {string} name
 * @param {string} noun
 * @param {Partial<Level>} known
 * @returns {Level}
 */
function makeLevel(name, noun, known) {
  return {
    name,
    noun,
    index: 0,
    series: [],
    height: 0,
    stability: [],
    descriptionLength: 0,
    groups: [],
    ofBlock: [],
    ...known,
  };
}

/**
 * @param {{name: string, groups: string, stability: string, descriptionLength: number}[][]} groupings
 * @param {Block[]} blocks
 * @param {Pair[]} pairs
 */
function decodeLevels(groupings, blocks, pairs) {
  const order = orderBlocks(blocks, pairs, groupings[0]?.map(({ groups }) => integers(groups)) ?? []);
  const bottom = blocks[0].level;
  const levels = [bottom];
  for (const own of groupings) {
    const series = [bottom];
    for (const { name, groups, stability, descriptionLength } of own) {
      const place = { index: levels.length, series, height: series.length };
      const level = makeLevel(name, "group", { ...place, stability: reals(stability), descriptionLength });
      fillLevel(level, integers(groups), order);
      series.push(level);
      levels.push(level);
    }
  }
  const series = levels[1]?.series ?? [bottom];
  Object.assign(bottom, { series, groups: order });
  const top = makeLevel("the whole graph", "graph", { index: levels.length, series, height: Infinity });
  const whole = makeGroup(top, 0, top.name, order, "all");
  Object.assign(top, { groups: [whole], ofBlock: blocks.map(() => whole) });
  return { levels, whole };
}

/**
 * @param {Level} level
 * @param {number[]} numbers Each block's group.
 * @param {Block[]} order
 */
function fillLevel(level, numbers, order) {
  const contents = range(extent(numbers)[1] + 1).map(() => /** @type {Block[]} */ ([]));
  for (const block of order) contents[numbers[block.number]].push(block);
  const groups = contents.map((own, number) => makeGroup(level, number, `group ${number} of ${level.name}`, own));
  level.ofBlock = numbers.map((number) => groups[number]);
  level.groups = groupsAt(level, order);
}

/**
 * @param {any} columns
 * @param {Block[]} blocks
 */
function decodeNodes(columns, blocks) {
  const keys = integers(columns.keys);
  const bounds = rows(integers(columns.bounds), 3).reverse();
  const nextName = textReader(columns.nameBytes);
  /** @type {Member[]} */
  const nodes = [];
  for (let at = 0; at < keys.length;) {
    const name = nextName(keys[at++]);
    const position = keys[at++];
    const degree = keys[at++];
    const odds = range(keys[at++]).map(() => ({
      block: blocks[keys[at++]],
      probability: keys[at++] / PROBABILITY_UNITS,
    }));
    for (const share of bounds.length > 0 ? odds : []) {
      const [lower, upper, member] = bounds.pop() ?? [];
      Object.assign(share, { lower: lower / PROBABILITY_UNITS, upper: upper / PROBABILITY_UNITS, member: member > 0 });
    }
    const { block, probability } = odds[0];
    nodes.push({ index: nodes.length, name, position, degree, block, probability, odds, spells: [] });
  }
  return nodes;
}

/**
 * @param {any} columns
 * @param {Block[]} blocks
 * @param {Member[] | null} nodes What the ends index, unless they are positions.
 * @param {Layer[]} layers
 * @returns {Edges}
 */
function decodeEdges(columns, blocks, nodes, layers) {
  const starts = blocks.map((block) => block.start);
  const positionOf = (/** @type {number} */ end) => (nodes ? nodes[end].position : end);
  const blockOf = (/** @type {number} */ end) => (nodes ? nodes[end].block : blocks[intervalAt(starts, end)]);
  const signed = (/** @type {number} */ step) => (step % 2 ? -(step + 1) / 2 : step / 2);
  let end = 0;
  const targets = integers(columns.targets).map((step) => (end += signed(step)));
  const sources = targets.slice();
  let [source, at] = [0, 0];
  for (const [step, length] of rows(integers(columns.sources), 2)) {
    sources.fill((source += signed(step)), at, (at += length));
  }
  return {
    count: targets.length,
    from: sources.map(positionOf),
    to: targets.map(positionOf),
    fromBlock: sources.map(blockOf),
    toBlock: targets.map(blockOf),
    layers: integers(columns.layers).map((place) => layers[place]),
    values: reals(columns.values),
    valueName: columns.valueName || "value",
    labels: columns.levels ?? [],
  };
}

/**
 * @param {any} table
 * @returns {Attribute}
 */
function decodeAttribute(table) {
  const labels = [...(table.labels ?? []), table.ranges ? "(not a number)" : "(other)", "(none)"];
  const totals = integers(table.counts);
  const counts = [];
  for (let at = 0; at < totals.length;) {
    counts.push(new Map(range(totals[at++]).map(() => [totals[at++], totals[at++]])));
  }
  const keys = integers(table.nodeKeys);
  const classes = keys.filter((_, i) => i % 2 === 0);
  const nextText = textReader(table.nodeTexts);
  const texts = classes.map((index, i) => nextText(keys[2 * i + 1]) || (table.labels?.[index] ?? ""));
  return { ...table, counted: labels.length > 2, labels, counts, classes, texts };
}

/**
 * @param {any} columns
 * @param {Block[]} blocks
 * @returns {PairTable}
 */
function decodePairs(columns, blocks) {
  const pairs = rows(integers(columns.keys), 3).map(([from, to, edges], index) => ({
    from: blocks[from],
    to: blocks[to],
    edges,
    index,
  }));
  return {
    pairs: pairs.sort((a, b) => b.edges - a.edges),
    parameters: columns.parameters ?? [],
    estimates: reals(columns.estimates),
  };
}

/**
 * @param {any} columns
 * @param {Block[]} blocks
 * @param {Time | null} time
 * @returns {Layer}
 */
function decodeLayer(columns, blocks, time) {
  const label = present([columns.name, time && windowName(time, time.windows.indexOf(columns.window))]).join(", ");
  return { ...columns, ...decodePairs(columns.pairs, blocks), label };
}

/**
 * Also gives the nodes their spells.
 * @param {any} columns
 * @param {Block[]} blocks
 * @param {Member[]} nodes In the order of their columns.
 * @returns {Time}
 */
function decodeTime(columns, blocks, nodes) {
  const keys = integers(columns.spells);
  let at = 0;
  for (const node of nodes) {
    const end = keys[at++];
    const starts = range(keys[at++]).map(() => ({ first: keys[at++], block: blocks[keys[at++]] }));
    if (node.degree > 0)
      node.spells = starts.map((start, i) => ({ ...start, last: (starts[i + 1]?.first ?? end + 1) - 1 }));
  }
  return {
    ...columns,
    totals: rows(integers(columns.totals), 3),
    moves: rows(integers(columns.moves), 4).map(([window, from, to, count]) => ({
      window,
      from: blocks[from],
      to: blocks[to],
      nodes: count,
    })),
    transitions: decodePairs(columns.transitions, blocks),
  };
}

/**
 * @param {any} columns
 * @param {Block[]} blocks
 * @returns {Profile}
 */
function decodeProfile(columns, blocks) {
  const nextText = textReader(columns.valueBytes);
  const estimates = rows(reals(columns.estimates), 3).map(toEstimate);
  /** @type {Profile["ofBlock"]} */
  const ofBlock = blocks.map(() => []);
  rows(integers(columns.keys), 2).forEach(([number, length], i) =>
    ofBlock[number].push({ ...estimates[i], block: blocks[number], text: nextText(length) }),
  );
  return { ...columns, ofBlock: ofBlock.map((own) => own.sort((a, b) => b.value - a.value)) };
}

/** @param {number[]} row */
export function toEstimate([value, lower, upper]) {
  return { value, lower, upper };
}

/** @param {string | null} column */
function bytes(column) {
  const text = atob(column ?? "");
  const decoded = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) decoded[i] = text.charCodeAt(i);
  return decoded;
}

/**
 * Returns a function that reads the next text of a column, given its length in bytes.
 * @param {string | null} column
 */
function textReader(column) {
  const source = bytes(column);
  const decoder = new TextDecoder();
  const all = decoder.decode(source);
  let at = 0;
  // Where each character is one byte, slicing is many times faster than decoding.
  return (/** @type {number} */ length) =>
    all.length === source.length ? all.slice(at, (at += length)) : decoder.decode(source.subarray(at, (at += length)));
}

/** @param {string | null} column */
function integers(column) {
  const source = bytes(column);
  const numbers = [];
  for (let i = 0, number = 0, unit = 1; i < source.length; i++) {
    number += (source[i] & 127) * unit;
    unit *= 128;
    if (source[i] < 128) {
      numbers.push(number);
      number = 0;
      unit = 1;
    }
  }
  return numbers;
}

/** @param {string | null} column */
function reals(column) {
  const source = bytes(column);
  const word = new DataView(new ArrayBuffer(8));
  const numbers = [];
  for (let at = 0; at < source.length;) {
    const length = source[at++];
    for (let i = 0; i < 8; i++) word.setUint8(i, i < length ? source[at++] : 0);
    numbers.push(word.getFloat64(0));
  }
  return numbers;
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {number} width
 */
export function rows(items, width) {
  return range(items.length / width).map((i) => items.slice(i * width, (i + 1) * width));
}
