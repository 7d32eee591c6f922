// The graph of blocks.

const MAX_DRAWN_BLOCKS = 100;
const MAX_COUNTED_BLOCKS = 6;

/**
 * @param {Fit} fit
 * @param {Block[]} order
 */
function blockGraphFigure(fit, order) {
  const blocks = order.filter((block) => block.number < MAX_DRAWN_BLOCKS);
  if (blocks.length < 2) return null;
  const index = new Map(blocks.map((block, i) => [block.number, i]));
  const between = fit.links.filter(({ from, to }) => from !== to && index.has(from) && index.has(to));
  const links = blocks.length > MAX_COUNTED_BLOCKS ? heaviestLinks(between, blocks.length > 30 ? 2 : 3) : between;
  const height = clamp(140 + 60 * blocks.length, 260, 520);
  const heaviest = links[0]?.edges ?? 1;
  const largest = extent(blocks.map((block) => block.size))[1];
  const shown = sum(blocks.map((block) => block.size));
  const areaPerNode = Math.min(44 ** 2 / largest, (0.13 * WIDTH * height) / (Math.PI * shown));
  const springs = links.map(({ from, to, edges }) => ({
    from: index.get(from) ?? 0,
    to: index.get(to) ?? 0,
    weight: 0.1 + 0.5 * Math.sqrt(edges / heaviest),
  }));
  const items = blocks.map((block, i) => ({
    radius: Math.max(8, Math.sqrt(areaPerNode * block.size)),
    turn: i / blocks.length,
  }));
  const discs = layOut(items, springs, WIDTH, height - 10);
  const counted = blocks.length <= MAX_COUNTED_BLOCKS;
  const thickest = blocks.length > 30 ? 6 : 12;
  return figure({
    id: "block-graph",
    title: "How the blocks connect",
    drawing: canvas(
      WIDTH,
      height,
      links.map((link, i) =>
        explained(
          linkMark(discs[springs[i].from], discs[springs[i].to], {
            width: Math.max(0.6, (thickest * link.edges) / heaviest),
            directed: fit.directed,
            text: counted ? formatWhole(link.edges) : "",
          }),
          `${pairName(fit, link)}: ${formatCount(link.edges, "edge")}`,
        ),
      ),
      blocks.map((block, i) => numberedMark(fit, block, discs[i])),
      counted && !fit.bipartite && blocks.map((block, i) => innerEdgeLabel(block, discs[i])),
    ),
    caption: [
      "Each numbered mark is a block, sized by its nodes. ",
      links.length > 0
        ? `A line's width shows the edges between two blocks; the widest stands for ${formatWhole(heaviest)}. `
        : "No edge joins two of these blocks. ",
      fit.valuesOnly &&
        "Here edges only say which pairs were observed; the estimates below show what sets the blocks apart. ",
      links.length < between.length && "Only each block's heaviest links are drawn. ",
      fit.blocks.length > MAX_DRAWN_BLOCKS &&
        `These are the ${MAX_DRAWN_BLOCKS} largest of ${formatWhole(fit.blocks.length)} blocks.`,
    ],
  });
}

/**
 * @param {Fit} fit
 * @param {Block} block
 * @param {Disc} disc
 */
function numberedMark(fit, block, { x, y, radius }) {
  // Small triangles and diamonds have no room for a number.
  const shape = fit.blocks.length > MAX_LEGEND_BLOCKS ? SHAPES[block.side] : blockShape(fit, block.number);
  const fill = blockColour(block.number);
  const mark = svg("path", { d: shape(x, y, radius), fill, stroke: "#ffffff" });
  const number = label(x, y, String(block.number), { size: clamp(radius, 9, 16), fill: inkOn(fill) });
  return explained(svg("g", {}, mark, number), describeBlock(block));
}

/**
 * @param {Block} block
 * @param {Disc} disc
 */
function innerEdgeLabel(block, { x, y, radius }) {
  return outlinedLabel(clamp(x, 60, WIDTH - 60), y + radius + 9, `${formatCount(block.innerEdges, "edge")} inside`, 11);
}

/**
 * The links that are among the first few of either block.
 * @param {Link[]} links Heaviest first.
 * @param {number} few
 */
function heaviestLinks(links, few) {
  const seen = new Array(MAX_DRAWN_BLOCKS).fill(0);
  return links.filter(({ from, to }) => Math.min(seen[from]++, seen[to]++) < few);
}

/**
 * A line, or an arrow that bends so as to clear the one coming back.
 * @param {Disc} from
 * @param {Disc} to
 * @param {{width: number, directed: boolean, text: string}} style
 */
function linkMark(from, to, { width, directed, text }) {
  const bend = directed ? 0.15 : 0;
  const colour = "#8a93a1";
  const head = 6 + 1.6 * width;
  const via = { x: (from.x + to.x) / 2 + bend * (to.y - from.y), y: (from.y + to.y) / 2 - bend * (to.x - from.x) };
  const short = directed ? Math.min(1, (to.radius + 0.8 * head) / Math.hypot(to.x - via.x, to.y - via.y)) : 0;
  const end = { x: to.x + short * (via.x - to.x), y: to.y + short * (via.y - to.y) };
  // Two lines often cross at their middles, so a label stands two fifths along the curve.
  const offCentre = (/** @type {"x" | "y"} */ axis) => 0.36 * from[axis] + 0.48 * via[axis] + 0.16 * to[axis];
  return svg(
    "g",
    {},
    svg(
      "g",
      { opacity: 0.7 },
      lines(pathData`M${from.x} ${from.y}Q${via.x} ${via.y} ${end.x} ${end.y}`, colour, { "stroke-width": width }),
      directed && svg("path", { d: arrowhead(via, to, head), fill: colour }),
    ),
    text !== "" && outlinedLabel(offCentre("x"), offCentre("y"), text, 11),
  );
}

/** @param {Block} block */
function describeBlock({ number, size, kind, members }) {
  const leaders = members
    .slice(0, 3)
    .map((node) => node.name)
    .join(", ");
  return `block ${number}: ${formatCount(size, "node")}${kind && `, ${kind}`}\n${leaders}`;
}

/**
 * @param {Fit} fit
 * @param {{from: number, to: number}} pair
 */
function pairName(fit, { from, to }) {
  return from === to ? `within ${from}` : `${from} ${fit.directed ? "→" : "and"} ${to}`;
}
