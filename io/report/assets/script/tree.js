// A nested fit's hierarchy.

/**
 * Cuts ordered blocks into runs that share their group at a level; level 0 is the blocks themselves.
 * @param {Fit} fit @param {Block[]} blocks @param {number} level
 */
function groupRuns(fit, blocks, level) {
  /** @type {{group: number, offset: number, size: number, blocks: Block[]}[]} */
  const runs = [];
  let offset = 0;
  for (const block of blocks) {
    const group = ancestors(fit, block.number)[level];
    if (runs.at(-1)?.group !== group) runs.push({ group, offset, size: 0, blocks: [] });
    runs[runs.length - 1].size += block.size;
    runs[runs.length - 1].blocks.push(block);
    offset += block.size;
  }
  return runs;
}

/** @param {Fit} fit @param {Block[]} order */
function treeFigure(fit, order) {
  const levels = fit.parents.length;
  if (levels === 0) return null;
  const left = 110, width = WIDE - left - 4, rowHeight = 54, barHeight = 22;
  /** @param {number} nodes */
  const xAt = (nodes) => left + (width * nodes) / fit.nodeCount;
  const whole = { group: 0, offset: 0, size: fit.nodeCount, blocks: order };
  const tiers = [...range(levels + 1).map((level) => groupRuns(fit, order, level)), [whole]];
  const content = tiers.map((runs, level) => {
    const y = 4 + rowHeight * (levels + 1 - level), root = level > levels;
    const stems = runs.filter((run) => level > 0 && xAt(run.size) - left >= 1).map((run) => {
      const children = groupRuns(fit, run.blocks, level - 1).map((child) => xAt(run.offset + child.offset + child.size / 2));
      const fork = y + (rowHeight + barHeight) / 2, middle = xAt(run.offset + run.size / 2), [low, high] = extent([...children, middle]);
      return pathData`M${middle} ${y + barHeight}V${fork}M${low} ${fork}H${high}`
        + children.map((x) => pathData`M${x} ${fork}V${y + rowHeight}`).join("");
    });
    const bars = runs.map((run) => {
      const x = xAt(run.offset), length = xAt(run.size) - left, gap = Math.min(2, length / 4);
      if (length < 0.1) return null;
      const fill = level === 0 ? blockColour(run.group) : "#dfe4ea", text = root ? formatCount(run.size, "node") : String(run.group);
      const about = level === 0 ? describeBlock(run.blocks[0])
        : `${root ? "the whole graph" : `level ${level}, group ${run.group}`}: ${formatCount(run.blocks.length, "block")}, ${formatCount(run.size, "node")}`;
      return explained(svg("g", {},
        svg("rect", { x: x + gap / 2, y, width: length - gap, height: barHeight, fill }),
        textWidth(text) + 4 < length && label(x + length / 2, y + barHeight / 2, text, { fill: inkOn(fill) })), about);
    });
    const title = root ? "whole graph" : level === 0 ? formatCount(runs.length, "block") : `level ${level}: ${formatCount(runs.length, "group")}`;
    return [lines(stems.join(""), FAINT, { "stroke-width": 0.7 }), bars, label(left - 6, y + barHeight / 2, title, { anchor: "end", size: 11 })];
  });
  return figure({
    id: "tree",
    title: "The hierarchy of blocks",
    drawing: canvas(WIDE, rowHeight * (levels + 1) + barHeight + 10, content),
    caption: "Blocks that connect alike form groups, and those form larger groups. A bar's width shows its nodes. "
      + "The order is that of the matrix, and the numbers are those of the level columns in nodes.csv.",
  });
}
