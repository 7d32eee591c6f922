// Puts blocks in the order that the figures share.

import { heaviestLinks } from "./fit.js";
import { range } from "./numbers.js";
/** @import { Block, Pair } from "./fit.js" */

/** More of a block's links would cost time and hardly change its place. */
const LINKS_THAT_ORDER = 8;

/**
 * Blocks of one side come together, then those of one group at each level,
 * then those that are closely linked. Empty blocks are left out.
 * @param {Block[]} blocks
 * @param {Pair[]} pairs
 * @param {number[][]} groupings Each block's group, at ever coarser levels.
 */
export function orderBlocks(blocks, pairs, groupings) {
  const chain = chainByLinks(blocks, pairs).map((number) => blocks[number]);
  return gathered(
    chain.filter((block) => block.size > 0),
    groupings.map((groups) => (block) => groups[block.number]),
  );
}

/**
 * Brings the blocks of each group together, where the first of them stood, and then those of each side.
 * @param {Block[]} blocks
 * @param {((block: Block) => unknown)[]} groupings Each gives a block's group, at ever coarser levels.
 */
export function gathered(blocks, groupings) {
  const order = [...blocks];
  for (const groupOf of groupings) {
    const places = new Map(blocks.map((block, i) => /** @type {const} */ ([groupOf(block), i])).reverse());
    const place = (/** @type {Block} */ block) => places.get(groupOf(block)) ?? 0;
    order.sort((a, b) => place(a) - place(b));
  }
  return order.sort((a, b) => a.side - b.side);
}

/**
 * Lines blocks up by joining, again and again, two runs of blocks that are each
 * other's closest: they share most edges for their degrees.
 * @param {Block[]} blocks
 * @param {Pair[]} pairs
 */
function chainByLinks(blocks, pairs) {
  const runs = blocks.map(({ number, ends }) => ({
    blocks: [number],
    ends,
    links: /** @type {Map<number, number>} */ (new Map()),
  }));
  /**
   * @param {number} a
   * @param {number} b
   * @param {number} edges
   */
  const link = (a, b, edges) => {
    if (a === b) return;
    const total = (runs[a].links.get(b) ?? 0) + edges;
    runs[a].links.set(b, total);
    runs[b].links.set(a, total);
  };
  /** @param {number} run */
  const closest = (run) => {
    let best = -1;
    let most = 0;
    for (const [other, edges] of runs[run].links) {
      const closeness = edges / (runs[run].ends * runs[other].ends);
      if (closeness > most || (closeness === most && other < best)) [best, most] = [other, closeness];
    }
    return best;
  };
  /**
   * @param {number} kept
   * @param {number} gone
   */
  const join = (kept, gone) => {
    for (const [other, edges] of runs[gone].links) {
      runs[other].links.delete(gone);
      link(kept, other, edges);
    }
    runs[kept].blocks = runs[kept].blocks.concat(runs[gone].blocks);
    runs[kept].ends += runs[gone].ends;
    runs[gone] = { blocks: [], ends: 0, links: new Map() };
  };
  for (const { from, to, edges } of heaviestLinks(pairs, LINKS_THAT_ORDER)) link(from.number, to.number, edges);
  for (const start of range(runs.length)) {
    while (runs[start].links.size > 0) {
      let a = start;
      let b = closest(a);
      for (let next = closest(b); next !== a; next = closest(b)) [a, b] = [b, next];
      join(Math.min(a, b), Math.max(a, b));
    }
  }
  return runs.flatMap((run) => run.blocks);
}
