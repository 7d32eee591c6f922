// The parameters of block pairs and the covariates' coefficients, with their intervals.

const MAX_GRID_BLOCKS = 40;
const MAX_INTERVAL_ROWS = 22;
const MAX_MENU_BLOCKS = 500;

/** @type {Map<string, string>} */
const PARAMETER_MEANINGS = new Map([
  [
    "affinity",
    "Affinity is the edges between two blocks over the number expected from their degrees alone: 1 is chance, 2 is twice that.",
  ],
  ["probability", "Probability is the chance of an edge between a node of one block and a node of the other."],
]);

/**
 * The grid of estimates and the chart of their intervals, which share a choice of parameter.
 * @param {Fit} fit
 * @param {Block[]} order
 */
function pairFigures(fit, order) {
  const parameters = [...new Set(fit.pairs.map((pair) => pair.parameter))];
  // The affinity of a lone pair is 1 by definition.
  if (fit.pairs.length <= 1 && parameters.every((name) => name === "affinity")) return [];
  let parameter = parameters[0];
  let block = -1;
  const chosen = () => fit.pairs.filter((pair) => pair.parameter === parameter);
  const drawGrid = () => pairGrid(fit, order, chosen(), parameter);
  const drawIntervals = () =>
    intervalChart(
      chosen()
        .filter((pair) => block < 0 || pair.from === block || pair.to === block)
        .slice(0, MAX_INTERVAL_ROWS)
        .map((pair) => ({ ...pair, name: pairName(fit, pair), aside: formatWhole(pair.edges) })),
      {
        title: parameter,
        heading: "blocks",
        aside: "edges",
        log: PARAMETER_MEANINGS.has(parameter),
        mark: parameter === "affinity" ? 1 : NaN,
      },
    );
  const grid = figure({
    id: "pairs",
    title: "Estimates for pairs of blocks",
    drawing: drawGrid(),
    controls:
      parameters.length > 1 &&
      menu("Parameter", parameters, (i) => {
        parameter = parameters[i];
        redraw(grid, drawGrid());
        redraw(intervals, drawIntervals());
      }),
    caption: [
      parameters.filter((name) => PARAMETER_MEANINGS.has(name)).map((name) => `${PARAMETER_MEANINGS.get(name)} `),
      fit.valueName !== null &&
        `Parameters such as the mean describe the values (“${fit.valueName}”) on the edges between two blocks. `,
      fit.blocks.length > MAX_GRID_BLOCKS && `These are the ${MAX_GRID_BLOCKS} largest blocks. `,
      fit.pairsComplete ? "A dash marks a pair with no edge. " : "A dash marks a pair with few or no edges. ",
      "Point at a cell to see its interval.",
    ],
  });
  const intervals = figure({
    id: "intervals",
    title: "Their 95% intervals",
    drawing: drawIntervals(),
    controls:
      fit.blocks.length > 2 &&
      menu("Block", ["all", ...range(Math.min(fit.blocks.length, MAX_MENU_BLOCKS)).map(String)], (i) => {
        block = i - 1;
        redraw(intervals, drawIntervals());
      }),
    caption:
      "A dot is an estimate and its line the 95% interval, which allows for doubt about the nodes' blocks. " +
      "The pairs with most edges are shown; pairs.csv has the rest.",
  });
  return [grid, intervals];
}

/**
 * @param {Fit} fit
 * @param {Block[]} order
 * @param {Pair[]} all
 * @param {string} parameter
 */
function pairGrid(fit, order, all, parameter) {
  const blocks = order.filter((block) => block.number < MAX_GRID_BLOCKS);
  const twoSided = fit.bipartite && !fit.directed;
  const [down, across] = [0, 1].map((side) =>
    blocks.filter((block) => !twoSided || block.side === side).map((block) => block.number),
  );
  const pairs = all.filter((pair) => pair.edges > 0 && Math.max(pair.from, pair.to) < MAX_GRID_BLOCKS);
  const colours = pairColours(
    pairs.map((pair) => pair.value),
    parameter,
  );
  const cell = Math.min(80, 470 / Math.max(down.length, across.length));
  const left = Math.max(48, (WIDTH - cell * across.length) / 2);
  const top = 40;
  const bottom = top + cell * down.length;
  const size = Math.min(11, 0.7 * cell);
  /**
   * @param {Pair} pair
   * @param {number} row
   * @param {number} column
   */
  const drawCell = (pair, row, column) => {
    if (row < 0 || column < 0) return null;
    const x = left + cell * column;
    const y = top + cell * row;
    const fill = colours.at(colours.place(pair.value));
    const text = formatNumber(pair.value, 2);
    return explained(
      svg(
        "g",
        {},
        svg("rect", { x, y, width: cell, height: cell, fill }),
        cell >= 26 &&
          label(x + cell / 2, y + cell / 2, text, {
            size: Math.min(12, (1.6 * cell) / text.length),
            fill: inkOn(fill),
          }),
      ),
      `${pairName(fit, pair)}: ${formatEstimate(pair)}, ${formatCount(pair.edges, "edge")}`,
    );
  };
  const dashes = down.flatMap((_, row) =>
    across.map((_, column) => pathData`M${left + cell * (column + 0.4)} ${top + cell * (row + 0.5)}h${0.2 * cell}`),
  );
  return canvas(
    WIDTH,
    bottom + 46,
    lines(dashes.join(""), "#aab1bc"),
    pairs.map((pair) => [
      drawCell(pair, down.indexOf(pair.from), across.indexOf(pair.to)),
      !fit.directed && pair.from !== pair.to && drawCell(pair, down.indexOf(pair.to), across.indexOf(pair.from)),
    ]),
    svg("rect", { x: left, y: top, width: cell * across.length, height: bottom - top, fill: "none", stroke: RULE }),
    down.map((block, i) => label(left - 5, top + cell * (i + 0.5), String(block), { anchor: "end", size })),
    across.map((block, i) => label(left + cell * (i + 0.5), top - 9, String(block), { size })),
    label(left - 32, (top + bottom) / 2, fit.directed ? "from block" : "block", { fill: FAINT, angle: -90 }),
    label(left + (cell * across.length) / 2, top - 28, fit.directed ? "to block" : "block", { fill: FAINT }),
    colourKey(bottom + 10, colours.title, colours.at, colours.texts),
  );
}

/**
 * Affinity runs both ways from 1 on a log scale; other parameters run one way.
 * @param {number[]} values
 * @param {string} parameter
 */
function pairColours(values, parameter) {
  const log = PARAMETER_MEANINGS.has(parameter);
  const warp = log ? Math.log : Number;
  const unwarp = log ? Math.exp : Number;
  const [least, greatest] = extent(values.map((value) => warp(value)));
  let [low, high] = [least, greatest];
  if (parameter === "affinity") {
    high = Math.max(high, -low / 2, Math.LN2);
    low = -high;
  }
  return {
    title: log ? `${parameter} (log scale)` : parameter,
    place: (/** @type {number} */ value) => (warp(value) - low) / (high - low),
    at: (/** @type {number} */ place) => rampColour(parameter === "affinity" ? ORANGE_TO_BLUE : BLUES, place),
    texts: [low, (low + high) / 2, high].map(
      (end, i) => (i === 0 && least < low ? "≤ " : "") + formatNumber(unwarp(end), 2),
    ),
  };
}

/**
 * One row for each estimate: its name, a dot on a line, and the numbers.
 * @param {(Estimate & {name: string, aside?: string})[]} estimates
 * @param {{title: string, heading: string, aside?: string, log: boolean, mark: number}} options
 *   The mark is the value of no effect, or NaN.
 */
function intervalChart(estimates, { title, heading, aside = "", log, mark }) {
  const names = estimates.map(({ name }) => shorten(name, 22));
  const texts = estimates.map(formatEstimate);
  /** @param {string[]} column */
  const widthOf = (column) => extent(column.map((text) => textWidth(text, 11)))[1];
  const nameEnd = widthOf([heading, ...names]) + 4;
  const asideEnd = nameEnd + (aside ? widthOf([aside, ...estimates.map((e) => e.aside ?? "")]) + 12 : 0);
  const top = 22;
  const step = 21;
  const bottom = top + step * estimates.length + 4;
  const textStart = WIDTH - widthOf(["estimate (95% interval)", ...texts]) + 6;
  // The lower end of a pair with no edge is too close to zero to set the scale.
  const reach = estimates.flatMap((e) => [log ? Math.max(e.lower, e.value / 30) : e.lower, e.upper]);
  // A far mark would shrink the intervals to dots.
  const marked = Number.isFinite(mark) && !(log && extent(reach)[0] > 10 * mark);
  const x = scale(marked ? [...reach, mark] : reach, asideEnd + 16, textStart - 16, { log });
  /**
   * @param {number} y
   * @param {string[]} cells
   * @param {string} fill
   */
  const row = (y, [name, beside, text], fill) => [
    label(2, y, name, { anchor: "start", size: 11, fill }),
    label(asideEnd, y, beside, { anchor: "end", size: 11, fill: FAINT }),
    label(textStart, y, text, { anchor: "start", size: 11, fill }),
  ];
  return canvas(
    WIDTH,
    bottom + 42,
    bottomAxis(x, top, bottom, shorten(title, 40) + (log ? " (log scale)" : "")),
    marked && lines(pathData`M${x.at(mark)} ${top}V${bottom}`, INK, { "stroke-dasharray": "3 3" }),
    row(10, [heading, aside, "estimate (95% interval)"], FAINT),
    estimates.map((e, i) => {
      const y = top + step * (i + 0.5);
      return [
        row(y, [names[i], e.aside ?? "", texts[i]], INK),
        lines(pathData`M${x.at(e.lower)} ${y}H${x.at(e.upper)}`, ACCENT, { "stroke-width": 2 }),
        explained(svg("circle", { cx: x.at(e.value), cy: y, r: 3, fill: ACCENT }), e.name),
      ];
    }),
  );
}

/** @param {Fit} fit */
function coefficientFigure({ coefficients }) {
  if (coefficients.length === 0) return null;
  const kept = coefficients.filter((c) => c.value !== 0);
  const dropped = coefficients.length - kept.length;
  return figure({
    id: "coefficients",
    title: "Effects of the covariates",
    drawing: intervalChart(kept, { title: "coefficient", heading: "covariate", log: false, mark: 0 }),
    caption: [
      "A coefficient is the change in the value's linear predictor for one unit of the covariate, shared by all pairs of blocks. ",
      "An interval that crosses the dashed line is consistent with no effect. ",
      dropped > 0 && `Not shown: ${formatCount(dropped, "covariate")} with a coefficient of exactly zero.`,
    ],
  });
}
