// The adjacency matrix, with nodes ordered by block.

/**
 * @typedef {object} MatrixAxis
 * @property {Block[]} blocks
 * @property {Map<number, number>} offsets Where along the axis each block starts, in nodes.
 * @property {number} nodes
 * @property {number} cells
 *
 * @typedef {object} Shading
 * @property {(values: number[]) => string} colour Of a cell, given its edges' values.
 * @property {(top: number) => {content: Content, bottom: number}} key
 * @property {string} caption
 */

const MAX_MATRIX_CELLS = 250;
const MAX_NAMED_ROWS = 50;
const MAX_RULED_BLOCKS = 60;
const SHADES = 12;

/**
 * @param {Fit} fit
 * @param {Block[]} order
 */
function matrixFigure(fit, order) {
  const twoSided = fit.bipartite && !fit.directed;
  const down = matrixAxis(twoSided ? order.filter((block) => block.side === 0) : order);
  const across = twoSided ? matrixAxis(order.filter((block) => block.side === 1)) : down;
  const cells = fillCells(fit, down, across, !fit.directed && !twoSided);
  const merged = down.cells < down.nodes || across.cells < across.nodes;
  const sampled = fit.edges.length < fit.edgeCount;
  const shading =
    fit.valueName === null
      ? countShading(cells, sampled)
      : fit.levels.length > 0
        ? levelShading(fit)
        : valueShading(fit, cells);
  const names =
    down.nodes <= MAX_NAMED_ROWS
      ? down.blocks.flatMap((block) => block.members.map((node) => shorten(node.name, 18)))
      : [];
  const nameWidth = names.length > 0 ? extent(names.map((name) => textWidth(name, 9)))[1] + 6 : 0;
  const left = 48;
  const top = 44;
  const side = Math.min(470, WIDTH - left - 4 - nameWidth);
  const key = shading.key(top + side + 8);
  const [rowTitle, columnTitle] = twoSided
    ? ["first-side nodes", "second-side nodes"]
    : fit.directed
      ? ["sources", "targets"]
      : ["nodes", "nodes"];
  return figure({
    id: "matrix",
    title: "Adjacency matrix, ordered by block",
    drawing: canvas(
      WIDTH,
      key.bottom,
      svg(
        "g",
        { transform: `translate(${left} ${top})` },
        drawCells(cells, shading, side / across.cells, side / down.cells),
        drawRules(fit, down, across, side),
        blockBand(across, side, false),
        blockBand(down, side, true),
        label(side / 2, -35, `${formatWhole(across.nodes)} ${columnTitle}, by block`, { fill: FAINT }),
        label(-40, side / 2, `${formatWhole(down.nodes)} ${rowTitle}, by block`, { fill: FAINT, angle: -90 }),
        names.map((name, i) => label(side + 4, (side * (i + 0.5)) / names.length, name, { anchor: "start", size: 9 })),
      ),
      key.content,
    ),
    caption: [
      merged
        ? "Each cell covers several nodes' rows and columns. "
        : "A cell is filled where an edge joins its row's node to its column's. ",
      shading.caption,
      !fit.valuesOnly && matrixReading(order.length, twoSided),
      fit.parents.length > 0 && order.length > MAX_RULED_BLOCKS && "Lines part the groups of an upper level. ",
      sampled &&
        `Drawn from an even sample of ${formatWhole(fit.edges.length)} of the ${formatWhole(fit.edgeCount)} edges.`,
    ],
  });
}

/**
 * @param {number} blocks
 * @param {boolean} twoSided
 */
function matrixReading(blocks, twoSided) {
  if (blocks === 1) return "Nodes with most edges come first. ";
  if (blocks > MAX_MATRIX_CELLS / 2)
    return "Most blocks are a cell or two wide, and linked blocks lie together, so communities show as a dark diagonal. ";
  const patches = twoSided
    ? "A dense patch is two blocks that go together."
    : "A dense square on the diagonal is a community; a dense patch off it is two blocks that link to each other.";
  return `${patches} Within a block, nodes with most edges come first. `;
}

/**
 * @param {Block[]} blocks
 * @returns {MatrixAxis}
 */
function matrixAxis(blocks) {
  let nodes = 0;
  const offsets = new Map(blocks.map((block) => [block.number, (nodes += block.size) - block.size]));
  // Cells of a whole number of nodes keep stripes out of the picture.
  const nodesPerCell = Math.ceil(nodes / MAX_MATRIX_CELLS);
  return { blocks, offsets, nodes, cells: nodes / nodesPerCell };
}

/**
 * Gathers the values of the edges in each cell, under row × MAX_MATRIX_CELLS + column.
 * @param {Fit} fit
 * @param {MatrixAxis} down
 * @param {MatrixAxis} across
 * @param {boolean} mirrored
 */
function fillCells(fit, down, across, mirrored) {
  /** @type {Map<number, number[]>} */
  const cells = new Map();
  /**
   * @param {MatrixAxis} axis
   * @param {number} position
   */
  const cellOf = (axis, position) => {
    const block = blockAt(fit, position);
    const node = (axis.offsets.get(block.number) ?? 0) + position - block.start;
    return Math.floor(((node + 0.5) * axis.cells) / axis.nodes);
  };
  for (const { from, to, value } of fit.edges) {
    const row = cellOf(down, from);
    const column = cellOf(across, to);
    collect(cells, row * MAX_MATRIX_CELLS + column, value);
    if (mirrored && from !== to) collect(cells, column * MAX_MATRIX_CELLS + row, value);
  }
  return cells;
}

/**
 * @param {Fit} fit
 * @param {number} position
 */
function blockAt({ blocks }, position) {
  let low = 0;
  let high = blocks.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (blocks[middle].start <= position) low = middle;
    else high = middle - 1;
  }
  return blocks[low];
}

/**
 * One path for each colour.
 * @param {Map<number, number[]>} cells
 * @param {Shading} shading
 * @param {number} width
 * @param {number} height Of a cell.
 */
function drawCells(cells, shading, width, height) {
  /** @type {Map<string, string[]>} */
  const squares = new Map();
  for (const [cell, values] of cells) {
    collect(
      squares,
      shading.colour(values),
      `M${cell % MAX_MATRIX_CELLS} ${Math.floor(cell / MAX_MATRIX_CELLS)}h1v1h-1z`,
    );
  }
  return svg(
    "g",
    { transform: `scale(${width} ${height})`, "shape-rendering": "crispEdges" },
    [...squares].map(([fill, paths]) => svg("path", { d: paths.join(""), fill })),
  );
}

/**
 * A shade that shows on white, in a few steps so that cells can share paths.
 * @param {number} place
 */
function cellShade(place) {
  return rampColour(BLUES, 0.2 + (0.8 * Math.round(SHADES * clamp(place, 0, 1))) / SHADES);
}

/**
 * @param {Map<number, number[]>} cells
 * @param {boolean} sampled
 * @returns {Shading}
 */
function countShading(cells, sampled) {
  const most = extent([...cells.values()].map((values) => values.length))[1];
  if (most === 1) return { colour: () => cellShade(0.85), key: (top) => ({ content: null, bottom: top }), caption: "" };
  const title = `${sampled ? "sampled " : ""}edges in a cell (log scale)`;
  return {
    colour: (values) => cellShade(Math.log(values.length) / Math.log(most)),
    key: (top) => ({ content: colourKey(top, title, cellShade, ["1", formatWhole(most)]), bottom: top + 36 }),
    caption: "Darker cells hold more edges. ",
  };
}

/**
 * Shades by the rank of a cell's mean value, which suits any spread.
 * @param {Fit} fit
 * @param {Map<number, number[]>} cells
 * @returns {Shading}
 */
function valueShading(fit, cells) {
  /** @param {number[]} values */
  const mean = (values) => {
    const known = values.filter(Number.isFinite);
    return sum(known) / known.length;
  };
  const means = [...cells.values()]
    .map(mean)
    .filter(Number.isFinite)
    .sort((a, b) => a - b);
  // Equal means share the lowest of their ranks.
  const places = new Map(
    range(means.length)
      .reverse()
      .map((i) => [means[i], i / Math.max(1, means.length - 1)]),
  );
  const texts = [0, 0.5, 1].map((place) => formatNumber(means[Math.round(place * (means.length - 1))] ?? NaN));
  return {
    colour: (values) => (places.has(mean(values)) ? cellShade(places.get(mean(values)) ?? 0) : PALETTE[1]),
    key: (top) => ({
      content: colourKey(top, `${fit.valueName} (shaded by rank)`, cellShade, texts),
      bottom: top + 36,
    }),
    caption: `Darker cells have a higher mean value${fit.edges.some((edge) => Number.isNaN(edge.value)) ? ", and orange ones no known value" : ""}. `,
  };
}

/**
 * @param {Fit} fit
 * @returns {Shading}
 */
function levelShading(fit) {
  const named = commonestFirst(fit.edges.map((edge) => edge.value).filter(Number.isFinite)).slice(
    0,
    PALETTE.length - 1,
  );
  /** @param {number} level */
  const colourOf = (level) => PALETTE.at(named.indexOf(level)) ?? INK;
  const levels = fit.edges.every((edge) => named.includes(edge.value)) ? named : [...named, NaN];
  return {
    colour: (values) => colourOf(commonestFirst(values)[0]),
    key: (top) =>
      legend(
        top,
        levels.map((level) => ({
          text: shorten(fit.levels[level] ?? "other or unknown", 24),
          mark: ({ x, y }) => svg("rect", { x: x - 5, y: y - 5, width: 10, height: 10, fill: colourOf(level) }),
        })),
      ),
    caption: "Colour shows the cell's commonest value. ",
  };
}

/**
 * The distinct values.
 * @param {number[]} values
 */
function commonestFirst(values) {
  /** @type {Map<number, number>} */
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]).map(([value]) => value);
}

/**
 * Lines between blocks, or between the groups of the lowest level that has few enough.
 * @param {Fit} fit
 * @param {MatrixAxis} down
 * @param {MatrixAxis} across
 * @param {number} side
 */
function drawRules(fit, down, across, side) {
  /** @param {MatrixAxis} axis */
  const borders = (axis) =>
    range(fit.parents.length + 1)
      .map((level) => groupRuns(fit, axis.blocks, level))
      .find((runs) => runs.length <= MAX_RULED_BLOCKS)
      ?.slice(1)
      .map((run) => (side * run.offset) / axis.nodes) ?? [];
  const d = [
    ...borders(down).map((y) => pathData`M0 ${y}H${side}`),
    ...borders(across).map((x) => pathData`M${x} 0V${side}`),
  ];
  return [
    lines(d.join(""), FAINT, { "stroke-width": 0.5, "stroke-opacity": 0.6 }),
    svg("rect", { width: side, height: side, fill: "none", stroke: FAINT, "stroke-width": 0.7 }),
  ];
}

/**
 * The coloured, numbered strip along an axis.
 * @param {MatrixAxis} axis
 * @param {number} side
 * @param {boolean} upright
 */
function blockBand(axis, side, upright) {
  let free = -Infinity;
  return axis.blocks.map((block) => {
    const from = (side * (axis.offsets.get(block.number) ?? 0)) / axis.nodes;
    const length = (side * block.size) / axis.nodes;
    if (length < 0.1) return null;
    const text = String(block.number);
    const middle = from + length / 2;
    const half = upright ? 5.5 : textWidth(text, 10) / 2 + 1.5;
    const numbered = length >= 4 && middle - half >= free;
    if (numbered) free = middle + half;
    const box = upright ? { x: -10, y: from, width: 7, height: length } : { x: from, y: -10, width: length, height: 7 };
    return [
      explained(svg("rect", { ...box, fill: blockColour(block.number) }), describeBlock(block)),
      numbered &&
        (upright ? label(-13, middle, text, { anchor: "end", size: 10 }) : label(middle, -18, text, { size: 10 })),
    ];
  });
}
