// A nested fit's hierarchy.

/** @typedef {{group: number, offset: number, size: number, blocks: Block[]}} Run Offset and size count nodes. */

const TREE_LEFT = 110;
const TREE_ROW = 54;
const TREE_BAR = 22;

/**
 * Cuts ordered blocks into runs that share their group at a level; level 0 is the blocks themselves.
 * @param {Fit} fit
 * @param {Block[]} blocks
 * @param {number} level
 */
function groupRuns(fit, blocks, level) {
  /** @type {Run[]} */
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

/**
 * @param {Fit} fit
 * @param {Block[]} order
 */
function treeFigure(fit, order) {
  const levels = fit.parents.length;
  if (levels === 0) return null;
  const whole = { group: 0, offset: 0, size: fit.nodeCount, blocks: order };
  const tiers = [...range(levels + 1).map((level) => groupRuns(fit, order, level)), [whole]];
  const content = tiers.map((runs, level) => {
    const y = 4 + TREE_ROW * (levels + 1 - level);
    const title =
      level === 0 ? formatCount(runs.length, "block") : `level ${level}: ${formatCount(runs.length, "group")}`;
    return [
      level > 0 && lines(runs.map((run) => treeStems(fit, run, level, y)).join(""), FAINT, { "stroke-width": 0.7 }),
      runs.map((run) => treeBar(fit, run, level, y)),
      label(TREE_LEFT - 6, y + TREE_BAR / 2, level > levels ? "whole graph" : title, { anchor: "end", size: 11 }),
    ];
  });
  return figure({
    id: "tree",
    title: "The hierarchy of blocks",
    drawing: canvas(WIDE, TREE_ROW * (levels + 1) + TREE_BAR + 10, content),
    caption:
      "Blocks that connect alike form groups, and those form larger groups. A bar's width shows its nodes. " +
      "The order is that of the matrix, and the numbers are those of the level columns in nodes.csv.",
  });
}

/**
 * The width that some nodes take in the tree.
 * @param {Fit} fit
 * @param {number} nodes
 */
function treeWidth(fit, nodes) {
  return ((WIDE - TREE_LEFT - 4) * nodes) / fit.nodeCount;
}

/**
 * The path from a group's bar down to its children's.
 * @param {Fit} fit
 * @param {Run} run
 * @param {number} level
 * @param {number} y
 */
function treeStems(fit, run, level, y) {
  if (treeWidth(fit, run.size) < 1) return "";
  const xAt = (/** @type {number} */ nodes) => TREE_LEFT + treeWidth(fit, run.offset + nodes);
  const children = groupRuns(fit, run.blocks, level - 1).map((child) => xAt(child.offset + child.size / 2));
  const fork = y + (TREE_ROW + TREE_BAR) / 2;
  const middle = xAt(run.size / 2);
  const [low, high] = extent([...children, middle]);
  return (
    pathData`M${middle} ${y + TREE_BAR}V${fork}M${low} ${fork}H${high}` +
    children.map((x) => pathData`M${x} ${fork}V${y + TREE_ROW}`).join("")
  );
}

/**
 * @param {Fit} fit
 * @param {Run} run
 * @param {number} level
 * @param {number} y
 */
function treeBar(fit, run, level, y) {
  const x = TREE_LEFT + treeWidth(fit, run.offset);
  const length = treeWidth(fit, run.size);
  const gap = Math.min(2, length / 4);
  if (length < 0.1) return null;
  const fill = level === 0 ? blockColour(run.group) : "#dfe4ea";
  const text = level > fit.parents.length ? formatCount(run.size, "node") : String(run.group);
  const about =
    level === 0
      ? describeBlock(run.blocks[0])
      : `${formatCount(run.blocks.length, "block")}, ${formatCount(run.size, "node")}`;
  return explained(
    svg(
      "g",
      {},
      svg("rect", { x: x + gap / 2, y, width: length - gap, height: TREE_BAR, fill }),
      textWidth(text) + 4 < length && label(x + length / 2, y + TREE_BAR / 2, text, { fill: inkOn(fill) }),
    ),
    about,
  );
}
