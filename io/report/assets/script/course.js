// The course of the fit: the search, and the estimator.

const ROUNDING_ERROR = 1e-9;

/**
 * Axes that cover the points, and the place of a point on them.
 * @param {number[][]} points
 * @param {{title: string, log: boolean}} across Counts whole things.
 * @param {{title: string, log: boolean, reach: number[]}} up Also covers the values in reach.
 */
function chartFrame(points, across, up) {
  const height = 300;
  const top = 22;
  const bottom = height - 42;
  const right = WIDTH - 14;
  const y = scale([...points.map((point) => point[1]), ...up.reach], bottom, top, { log: up.log });
  const left = 32 + extent(y.ticks.map((tick) => textWidth(formatNumber(tick, 10), 11)))[1];
  const x = scale(
    points.map((point) => point[0]),
    left,
    right,
    { log: across.log, whole: true },
  );
  /** @param {{title: string, log: boolean}} axis */
  const titleOf = ({ title, log }) => title + (log ? " (log scale)" : "");
  return {
    height,
    top,
    axes: [bottomAxis(x, top, bottom, titleOf(across)), leftAxis(y, left, right, titleOf(up))],
    place: (/** @type {number[]} */ point) => ({ cx: x.at(point[0]), cy: y.at(point[1]) }),
  };
}

/** @param {{cx: number, cy: number}[]} places */
function curve(places) {
  return lines(places.map(({ cx, cy }, i) => (i ? "L" : "M") + pathData`${cx} ${cy}`).join(""), ACCENT, {
    "stroke-width": 1.5,
  });
}

/** @param {Fit} fit */
function lengthFigure(fit) {
  const steps = fit.search.filter(([, length]) => Number.isFinite(length));
  const result = fit.search[fit.search.length - 1];
  const [fewest, most] = extent(steps.map(([blocks]) => blocks));
  const { height, top, axes, place } = chartFrame(
    steps,
    { title: "number of blocks, K", log: most > 30 * fewest },
    { title: "description length (nats)", log: false, reach: [result[1] + 5] },
  );
  // A map keeps the last value under a key: here the shortest for each number of blocks.
  const shortest = new Map([...steps].sort((a, b) => a[0] - b[0] || b[1] - a[1]).map((step) => [step[0], step]));
  const chosen = place(result);
  return figure({
    id: "description-length",
    title: "Description length against the number of blocks",
    drawing: canvas(
      WIDTH,
      height,
      axes,
      curve([...shortest.values()].map(place)),
      steps.map((step) =>
        explained(
          svg("circle", { ...place(step), r: 2.5, fill: ACCENT, "fill-opacity": 0.6 }),
          `${formatCount(step[0], "block")}: ${formatNumber(step[1], 9)} nats`,
        ),
      ),
      svg("circle", { ...chosen, r: 6, fill: "none", stroke: HIGHLIGHT, "stroke-width": 2 }),
      lines(pathData`M${chosen.cx} ${top - 4}V${chosen.cy - 6}`, HIGHLIGHT, { "stroke-dasharray": "3 3" }),
      label(Math.min(chosen.cx, WIDTH - 58), top - 13, `result: ${formatCount(result[0], "block")}`, {
        fill: HIGHLIGHT,
      }),
    ),
    caption: [
      "The description length is the information needed to write down the blocks and then the graph. Shorter is better: ",
      "a block is worth having only if it saves more than it costs. Each dot is a partition that the search passed through. ",
      fewest === most && "It kept none with another number of blocks. ",
      result[0] < fit.blocks.length &&
        `The shortest description uses fewer than the fit's ${fit.blocks.length} blocks, which are too faint to show in any single partition.`,
    ],
  });
}

/** @param {Fit} fit */
function convergenceFigure(fit) {
  const verdict = fit.converged
    ? "The estimates converged. "
    : "The estimates did not converge, so treat them and their intervals with care. ";
  const points = fit.gradientNorms.map((norm, epoch) => [epoch + 1, norm]).filter(([, norm]) => Number.isFinite(norm));
  if (points.every(([, norm]) => norm < ROUNDING_ERROR)) {
    return html(
      "div",
      { id: "convergence", class: "panel" },
      html("h3", {}, "Convergence"),
      html(
        "p",
        { class: "note" },
        html("strong", {}, verdict),
        fit.converged && "The gradient was zero from the start, so there is no curve to draw.",
      ),
    );
  }
  const [least, greatest] = extent(points.map(([, norm]) => norm));
  const { height, axes, place } = chartFrame(
    points,
    { title: "epoch", log: false },
    { title: "gradient norm", log: least > ROUNDING_ERROR && greatest > 30 * least, reach: [0] },
  );
  return figure({
    id: "convergence",
    title: "Convergence",
    drawing: canvas(
      WIDTH,
      height,
      axes,
      curve(points.map(place)),
      points.map((point) => svg("circle", { ...place(point), r: 2.5, fill: ACCENT })),
    ),
    caption: [
      html("strong", {}, verdict),
      "The gradient says which way the parameters should move. Its norm levels off at the size of the sampling noise, ",
      "not at zero, and may first rise as doubtful nodes begin to change blocks. ",
      "Convergence means that its average over several epochs cannot be told from that noise.",
    ],
  });
}
