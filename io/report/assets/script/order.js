// Puts blocks in the order that the figures share.

/**
 * Blocks of one side come together, then those of one group in the hierarchy,
 * then those that are closely linked. Empty blocks are left out.
 * @param {Fit} fit
 */
function orderBlocks(fit) {
  const rank = new Map(chainByLinks(fit).map((block, i) => [block, i]));
  /** @type {Map<string, number>} A group stands where the first of its blocks would. */
  const groupRank = new Map();
  const keys = fit.blocks.map(() => [0]);
  for (const [block, i] of rank) {
    const groups = ancestors(fit, block).map((group, level) => {
      const name = `${level} ${group}`;
      if (!groupRank.has(name)) groupRank.set(name, i);
      return groupRank.get(name) ?? i;
    });
    keys[block] = [fit.blocks[block].side, ...groups.reverse()];
  }
  return fit.blocks
    .filter((block) => block.size > 0)
    .sort((a, b) => keys[a.number].map((key, i) => key - keys[b.number][i]).find(Boolean) ?? 0);
}

/**
 * A block, then its group at each level.
 * @param {Fit} fit
 * @param {number} block
 */
function ancestors(fit, block) {
  const groups = [block];
  for (const parents of fit.parents) groups.push(parents[groups[groups.length - 1]]);
  return groups;
}

/**
 * Lines blocks up by joining, again and again, two runs of blocks that are each
 * other's closest: they share most edges for their degrees.
 * @param {Fit} fit
 */
function chainByLinks(fit) {
  const runs = fit.blocks.map(({ number, ends }) => ({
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
  for (const { from, to, edges } of fit.links) link(from, to, edges);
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
