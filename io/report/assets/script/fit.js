// The fit as the figures see it, and the questions that several of them ask.

import { distinct, formatCount, formatShare, formatWhole, sum, tally } from "./numbers.js";
import { sentences } from "./text.js";

/**
 * @typedef {{value: number, lower: number, upper: number}} Estimate
 *
 * @typedef {object} Level One division of the nodes: the blocks, or a grouping of them.
 * @property {number} index Among all levels; 0 for the blocks.
 * @property {Level[]} series The hierarchy or the ladder that it is on, from the blocks up.
 * @property {number} height Its place in that series.
 * @property {number[]} stability Of each group, by its number; empty if the fit has none.
 * @property {number} descriptionLength 0 if it has none of its own.
 * @property {string} name
 * @property {string} noun What one of its groups is called.
 * @property {Group[]} groups Those with nodes, in the figures' order.
 * @property {Group[]} ofBlock
 *
 * @typedef {object} Group Some blocks. A block is a group too, and so is the whole graph.
 * @property {Level} level
 * @property {number} number
 * @property {string} label Short, for an axis.
 * @property {string} name
 * @property {Block[]} blocks In the figures' order.
 * @property {number} size
 *
 * @typedef {Group & BlockFacts} Block
 * @typedef {object} BlockFacts
 * @property {number} start The position of its first node. Nodes are lined up by block, then by falling degree.
 * @property {number} sureNodes
 * @property {number} side
 * @property {number} ends
 * @property {number} innerEdges
 * @property {number} partner The other block with which it shares most edges.
 * @property {string} kind
 * @property {Estimate} share
 * @property {Estimate} inside
 * @property {Estimate} withPartner
 * @property {Member[]} members Its listed nodes, by position.
 * @property {{name: string, position: number}[]} telling The nodes of the other side that most set it apart.
 * @property {Pair[]} pairs Those that it is the first block of.
 *
 * @typedef {object} Member A listed node.
 * @property {number} index In the attributes' columns.
 * @property {string} name
 * @property {number} position
 * @property {number} degree
 * @property {Block} block
 * @property {number} probability
 * @property {Odds[]} odds Its possible blocks, likeliest first; or its shares, of edges or of windows.
 * @property {Spell[]} spells Its blocks over time.
 *
 * @typedef {{block: Block, probability: number, lower?: number, upper?: number, member?: boolean}} Odds
 * @typedef {{first: number, last: number, block: Block}} Spell Here, and below, a window is a place in Time's windows.
 *
 * @typedef {{from: Group, to: Group, edges: number}} Link
 * @typedef {{from: Block, to: Block, edges: number, index: number}} Pair
 *
 * @typedef {object} Edges All of them, or a sample, as columns.
 * @property {number} count
 * @property {number[]} from
 * @property {number[]} to Positions.
 * @property {Block[]} fromBlock
 * @property {Block[]} toBlock
 * @property {Layer[]} layers Empty unless the fit has some.
 * @property {number[]} values Empty unless values were modelled.
 * @property {string} valueName
 * @property {string[]} labels What categorical values index.
 *
 * @typedef {object} Attribute
 * @property {string} name
 * @property {boolean} counted False where the values are like names.
 * @property {string[]} labels Of its classes. The last two are for other values and for none.
 * @property {boolean} ascending
 * @property {boolean} ranges
 * @property {Map<number, number>[]} counts For each block, the nodes in each class.
 * @property {number[]} classes Of the listed nodes; empty if the page had no room.
 * @property {string[]} texts Likewise.
 *
 * @typedef {{pairs: Pair[], parameters: string[], estimates: number[]}} PairTable
 * @typedef {PairTable & {name: string, label: string, window: number, edges: number, saving: number, carries: boolean}} Layer
 *   A layer, a window, or a layer in a window. Its window is the number, and no place.
 *
 * @typedef {object} Time
 * @property {number[]} windows The numbers of those that have edges.
 * @property {string[] | null} starts Their times, if those are known.
 * @property {number[][]} totals By window and then block: the nodes that are seen, rest, and stay from the one before.
 * @property {{window: number, from: Block, to: Block, nodes: number}[]} moves All, or the largest.
 * @property {number} changes The nodes of all moves.
 * @property {PairTable} transitions
 * @property {number} transitionCount
 *
 * @typedef {{window: number, group: Group, from: Group | null, count: number}} Stage
 *   The nodes that a group has in a window, or those that have just come to it from another.
 *
 * @typedef {Estimate & {block: Block, text: string}} ProfileRow
 * @typedef {object} Profile What the fit estimates of an attribute, or of the features.
 * @property {string} name
 * @property {boolean} numeric
 * @property {boolean} features
 * @property {boolean} used Whether it informed the blocks.
 * @property {ProfileRow[][]} ofBlock Largest first.
 *
 * @typedef {Estimate & {name: string, deviation: number, reference: string}} Effect
 *
 * @typedef {object} Fit
 * @property {string} title
 * @property {number} nodeCount
 * @property {number} edgeCount
 * @property {boolean} directed
 * @property {boolean} bipartite
 * @property {boolean} valuesOnly Edges only say which pairs were observed.
 * @property {boolean} mixed Nodes have shares, in place of probabilities.
 * @property {boolean} repeats Each count was read as so many edges.
 * @property {boolean} adjusted The values have activities or covariates.
 * @property {boolean} weighed The intervals allow for other divisions of the nodes.
 * @property {boolean} converged
 * @property {number} sureProbability
 * @property {number} chance The first parameter of every pair, if the blocks meant nothing.
 * @property {Block[]} blocks By number.
 * @property {Level[]} levels
 * @property {Group} whole
 * @property {Member[]} nodes All of them, or the leading ones, by falling degree.
 * @property {Map<number, Member>} nodeAt By position.
 * @property {Edges} edges
 * @property {Pair[]} pairs All of them, or those with most edges; heaviest first.
 * @property {string[]} parameters
 * @property {number[]} estimates
 * @property {{family: string, shift: number, terms: Effect[]}} effects
 * @property {Attribute[]} attributes
 * @property {number} attributeCount
 * @property {number[][]} activities Of each listed node; empty unless the values follow them.
 * @property {Layer[]} layers
 * @property {Time | null} time
 * @property {Profile[]} profiles
 * @property {number} profiledBlocks
 * @property {number[][]} search Blocks and description length; the result's come last.
 * @property {number[]} gradientNorms
 * @property {Record<"nodes" | "edges" | "pairs" | "estimates" | "layers" | "profiles", string | false>} omitted A sentence on each thing that is cut.
 */

/**
 * @param {Level} level
 * @param {number} number
 * @param {string} name
 * @param {Block[]} blocks
 * @returns {Group}
 */
export function makeGroup(level, number, name, blocks, label = String(number)) {
  return { level, number, label, name, blocks, size: sum(blocks.map((block) => block.size)) };
}

/**
 * The groups of a level to which some blocks belong.
 * @param {Level} level
 * @param {Block[]} blocks
 */
export function groupsAt(level, blocks) {
  return distinct(blocks.map((block) => level.ofBlock[block.number]));
}

/**
 * The blocks down and across a matrix of a group. In a two-sided graph they are the two sides,
 * and a group that has only one is set against all of the other.
 * @param {Fit} fit
 * @param {Group} group
 */
export function matrixSides(fit, group) {
  if (!fit.bipartite) return [group.blocks, group.blocks];
  return [0, 1].map((side) => {
    const own = group.blocks.filter((block) => block.side === side);
    return own.length > 0 ? own : fit.whole.blocks.filter((block) => block.side === side);
  });
}

/**
 * A group's blocks. Those of the whole graph include any that nodes only pass through.
 * @param {Fit} fit
 * @param {Group} group
 */
export function allBlocksOf(fit, group) {
  return group === fit.whole ? distinct([...group.blocks, ...fit.blocks]) : group.blocks;
}

/**
 * Returns a function that finds the pair of two blocks among some.
 * @param {Fit} fit
 * @param {Pair[]} pairs
 * @returns {(from: Block, to: Block) => Pair | undefined}
 */
export function pairFinder({ blocks, directed }, pairs) {
  const keyOf = (/** @type {Block} */ from, /** @type {Block} */ to) => from.number * blocks.length + to.number;
  const byKey = new Map(pairs.map((pair) => [keyOf(pair.from, pair.to), pair]));
  return (from, to) => byKey.get(keyOf(from, to)) ?? (directed ? undefined : byKey.get(keyOf(to, from)));
}

/**
 * The block that a node is in, or rests in; none before it is first seen or after it is last.
 * @param {Member} node
 * @param {number} window
 */
export function blockAt({ spells }, window) {
  return spells.find(({ first, last }) => first <= window && window <= last)?.block;
}

/**
 * @param {Stage} stage
 * @param {Member} node
 */
export function isAtStage({ window, group, from }, node) {
  const isIn = (/** @type {Group} */ own, /** @type {number} */ at) => {
    const block = blockAt(node, at);
    return block !== undefined && (own.level.ofBlock[block.number] === own || own.blocks.includes(block));
  };
  return isIn(group, window) && (!from || isIn(from, window - 1));
}

/**
 * @param {Time} time
 * @param {Stage} stage
 */
export function stageName(time, { window, group, from }) {
  return `${from ? `from ${from.name} to ` : ""}${group.name}, in ${windowName(time, window)}`;
}

/**
 * @param {Time} time
 * @param {number} window
 */
export function windowMark({ windows, starts }, window) {
  return starts?.[window] ?? String(windows[window]);
}

/**
 * @param {Time} time
 * @param {number} window
 */
export function windowName(time, window) {
  return `window ${time.starts ? "at " : ""}${windowMark(time, window)}`;
}

/**
 * A test of whether a block is among some.
 * @param {Fit} fit
 * @param {Iterable<Block>} blocks
 */
export function among(fit, blocks) {
  const inside = new Uint8Array(fit.blocks.length);
  for (const block of blocks) inside[block.number] = 1;
  return (/** @type {Block} */ block) => inside[block.number] === 1;
}

/**
 * The pairs that have an end among some blocks, heaviest first.
 * @param {Fit} fit
 * @param {Iterable<Block>} blocks
 */
export function pairsOf(fit, blocks) {
  const isOwn = among(fit, blocks);
  return fit.pairs.filter((pair) => isOwn(pair.from) || isOwn(pair.to));
}

/**
 * A test of whether something that joins two blocks joins two groups.
 * @param {Fit} fit
 * @param {{from: Group, to: Group}} groups
 */
export function joins(fit, groups) {
  const [inFrom, inTo] = [among(fit, groups.from.blocks), among(fit, groups.to.blocks)];
  return (/** @type {Block} */ from, /** @type {Block} */ to) =>
    (inFrom(from) && inTo(to)) || (!fit.directed && inFrom(to) && inTo(from));
}

/**
 * The links between two groups that are among the heaviest few of either, heaviest first.
 * @template {Link} Some
 * @param {Some[]} links
 * @param {number} few
 */
export function heaviestLinks(links, few) {
  /** @type {Map<Group, number>} */
  const seen = new Map();
  return links
    .filter(({ from, to, edges }) => from !== to && edges > 0)
    .sort((a, b) => b.edges - a.edges)
    .filter(({ from, to }) => Math.min(tally(seen, from), tally(seen, to)) <= few);
}

/** @param {Group} group */
export function membersOf(group) {
  return group.blocks.flatMap((block) => block.members);
}

/**
 * The nodes of some blocks in each class of an attribute.
 * @param {Attribute} attribute
 * @param {Block[]} blocks
 */
export function classCounts(attribute, blocks) {
  const counts = attribute.labels.map(() => 0);
  for (const block of blocks) for (const [index, count] of attribute.counts[block.number]) counts[index] += count;
  return counts;
}

/**
 * A parameter of a pair, unless the page had no room for it.
 * @param {PairTable} table
 * @param {Pair} pair
 * @param {number} parameter
 * @returns {Estimate | null}
 */
export function estimateOf({ parameters, estimates }, pair, parameter) {
  const at = 3 * (pair.index * parameters.length + parameter);
  return at < estimates.length ? { value: estimates[at], lower: estimates[at + 1], upper: estimates[at + 2] } : null;
}

/**
 * @param {Fit} fit
 * @param {{from: Group, to: Group}} pair
 * @param {"name" | "label"} form
 */
export function pairName(fit, { from, to }, form = "name") {
  return from === to ? `within ${from[form]}` : `${from[form]} ${fit.directed ? "→" : "and"} ${to[form]}`;
}

/** @param {Group} group */
export function describeGroup(group) {
  const leaders = group.blocks
    .flatMap((block) => block.members.slice(0, 3))
    .sort((a, b) => b.degree - a.degree)
    .slice(0, 3);
  const about = group.blocks.length > 1 ? `in ${formatCount(group.blocks.length, "block")}` : "";
  return `${group.name}: ${sentences(formatCount(group.size, "node"), about)}\n${leaders.map((node) => node.name).join(", ")}`;
}

/** @param {Member} node */
export function describeNode({ name, block, probability, degree }) {
  return `${name}\n${block.name} (${formatShare(probability)}), degree ${formatWhole(degree)}`;
}
