// A small graph, drawn node by node.

const MAX_DRAWN_NODES = 1500;
const MAX_ARROWS = 600;
const MAX_LEGEND_BLOCKS = 32;

/**
 * @param {Fit} fit
 * @param {Block[]} order
 */
function nodeFigure(fit, order) {
  const { nodes } = fit;
  const edges = fit.edges.filter((edge) => edge.from !== edge.to);
  if (fit.nodeCount > MAX_DRAWN_NODES || fit.edges.length < fit.edgeCount) return null;
  const height = 500;
  const arrows = fit.directed && edges.length <= MAX_ARROWS;
  const discs = placeNodes(fit, order, edges, height);
  const unsure = nodes.some((node) => node.probability < fit.sureProbability);
  const key = legend(
    height + 4,
    fit.blocks.slice(0, MAX_LEGEND_BLOCKS).map(({ number }) => ({
      text: number === 0 ? "block 0" : String(number),
      mark: (centre) => blockMark(fit, number, centre, 5),
    })),
  );
  const segments = edges.map(
    ({ from, to }) => pathData`M${discs[from].x} ${discs[from].y}L${discs[to].x} ${discs[to].y}`,
  );
  // Strokes of one path do not darken where they cross, so edges are dealt into several.
  const layers = range(Math.min(24, segments.length)).map((layer) =>
    segments.filter((_, i) => i % 24 === layer).join(""),
  );
  const opacity = clamp(9 / Math.sqrt(edges.length), 0.05, 0.5);
  return figure({
    id: "network",
    title: "The network, node by node",
    drawing: canvas(
      WIDTH,
      key.bottom,
      layers.map((d) =>
        lines(d, FAINT, { "stroke-opacity": opacity, "stroke-width": edges.length > 2000 ? 0.5 : 0.8 }),
      ),
      arrows &&
        svg("path", { d: edges.map(({ from, to }) => arrowhead(discs[from], discs[to], 6)).join(""), fill: FAINT }),
      nodes.map((node, i) => nodeMark(fit, node, discs[i])),
      nodeLabels(fit, discs),
      key.content,
    ),
    caption: [
      "Colour and shape show a node's block, and size its number of edges. ",
      fit.bipartite
        ? "Circles and diamonds are the first side, squares and triangles the second. "
        : fit.blocks.length > 1 && "In the layout, edges within a block pull harder. ",
      unsure && `A hollow node is less than ${formatShare(fit.sureProbability)} sure of its block. `,
      fit.directed && !arrows && "Directions are not drawn. ",
      fit.blocks.length > MAX_LEGEND_BLOCKS / (fit.bipartite ? 2 : 1) && "With so many blocks, marks repeat. ",
      "Labels are the names of nodes; point at any node to see its own.",
    ],
  });
}

/**
 * @param {Fit} fit
 * @param {Block[]} order
 * @param {Edge[]} edges
 * @param {number} height
 */
function placeNodes(fit, order, edges, height) {
  const { nodes } = fit;
  const turns = new Map(order.map((block, i) => [block.number, i / order.length]));
  const meanDegree = (2 * fit.edgeCount) / fit.nodeCount || 1;
  const typical = clamp(85 / Math.sqrt(nodes.length), 2, 11);
  const items = nodes.map((node) => ({
    radius: typical * Math.min(0.55 + 0.45 * Math.sqrt(node.degree / meanDegree), 2.5),
    turn: turns.get(node.block) ?? 0,
  }));
  const springs = edges.map(({ from, to }) => ({ from, to, weight: nodes[from].block === nodes[to].block ? 2 : 0.7 }));
  return layOut(items, springs, WIDTH, height);
}

/**
 * @param {Fit} fit
 * @param {Member} node
 * @param {Disc} disc
 */
function nodeMark(fit, node, disc) {
  const style =
    node.probability < fit.sureProbability
      ? { fill: "#ffffff", stroke: blockColour(node.block), "stroke-width": disc.radius / 2.5 }
      : { fill: blockColour(node.block), stroke: "#ffffff", "stroke-width": disc.radius / 8 };
  return explained(
    populate(blockMark(fit, node.block, disc, disc.radius), style, []),
    `${node.name}\nblock ${node.block} (${formatShare(node.probability)}), degree ${formatWhole(node.degree)}`,
  );
}

/**
 * Names nodes where there is room, each block's leader first and then by degree.
 * @param {Fit} fit
 * @param {Disc[]} discs
 */
function nodeLabels({ nodes, sureProbability }, discs) {
  const size = 10.5;
  const most = nodes.length <= 70 ? nodes.length : 14;
  /** @param {number} i */
  const leads = (i) => Number(nodes[i - 1]?.block !== nodes[i].block);
  /** @type {(Point & {half: number})[]} */
  const placed = [];
  return range(nodes.length)
    .sort((a, b) => leads(b) - leads(a) || nodes[b].degree - nodes[a].degree)
    .slice(0, most)
    .map((i) => {
      const text = shorten(nodes[i].name, 22);
      const half = textWidth(text, size) / 2;
      const { radius } = discs[i];
      if (most === nodes.length && half <= radius) {
        const fill = nodes[i].probability < sureProbability ? INK : inkOn(blockColour(nodes[i].block));
        return svg("g", { "pointer-events": "none" }, label(discs[i].x, discs[i].y, text, { size, fill }));
      }
      const x = clamp(discs[i].x, half + 2, WIDTH - half - 2);
      const y = Math.max(discs[i].y - radius - 6, 6);
      if (placed.some((other) => Math.abs(other.x - x) < other.half + half + 2 && Math.abs(other.y - y) < size + 2))
        return null;
      placed.push({ x, y, half });
      return outlinedLabel(x, y, text, size);
    });
}
