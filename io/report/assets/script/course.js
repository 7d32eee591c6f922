// The course of the fit: the search, and the estimator.

import { bottomAxis, leftAxis, leftAxisWidth, scale } from "./axes.js";
import { ACCENT, INK, SHAPES } from "./colours.js";
import { filled, label, lines } from "./drawing.js";
import { pathData } from "./elements.js";
import { figure, noDrawing } from "./figure.js";
import { extent, formatCount, formatNumber } from "./numbers.js";
import { discSpot } from "./spots.js";
import { sentences } from "./text.js";
/** @import { Point } from "./drawing.js" */
/** @import { Drawing } from "./figure.js" */
/** @import { Fit } from "./fit.js" */
/** @import { Disc } from "./layout.js" */
/** @import { View } from "./state.js" */

const ROUNDING_ERROR = 1e-9;

/**
 * Axes that cover the points, and the place of a point on them.
 * @param {number[][]} points
 * @param {number} width
 * @param {{title: string, log: boolean}} across Counts whole things.
 * @param {{title: string, log: boolean, reach: number[]}} up Also covers the values in reach.
 */
function chartFrame(points, width, across, up) {
  const height = 300;
  const top = 22;
  const bottom = height - 42;
  const right = width - 14;
  const y = scale([...points.map((point) => point[1]), ...up.reach], bottom, top, { log: up.log });
  const left = leftAxisWidth(y);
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
    place: (/** @type {number[]} */ point) => ({ x: x.at(point[0]), y: y.at(point[1]), radius: 2.5 }),
  };
}

/** @param {Point[]} places */
function curve(places) {
  return lines(places.map(({ x, y }, i) => (i ? "L" : "M") + pathData`${x} ${y}`).join(""), ACCENT, {
    "stroke-width": 1.5,
  });
}

/** @param {Disc[]} discs */
function dots(discs) {
  return filled(discs.map(({ x, y, radius }) => ({ colour: ACCENT, d: SHAPES[0](x, y, radius) })));
}

/** @param {View} view */
export function lengthFigure(view) {
  const title = "Description length against the number of blocks";
  return figure(view, { id: "description-length", title, follows: [], draw: (width) => drawLengths(view.fit, width) });
}

/**
 * @param {Fit} fit
 * @param {number} width
 * @returns {Drawing}
 */
function drawLengths(fit, width) {
  // The result's own length may count what the search's do not.
  const apart = fit.mixed || fit.adjusted;
  const steps = fit.search.slice(0, apart ? -1 : undefined).filter(([, length]) => Number.isFinite(length));
  if (steps.length === 0) return noDrawing("The search kept no division.");
  const result = apart ? steps.reduce((a, b) => (b[1] < a[1] ? b : a)) : steps[steps.length - 1];
  const [fewest, most] = extent(steps.map(([blocks]) => blocks));
  const { height, top, axes, place } = chartFrame(
    steps,
    width,
    { title: "number of blocks", log: most > 30 * fewest },
    { title: "description length (nats)", log: false, reach: [result[1] + 5] },
  );
  // A map keeps the last value under a key: here the shortest for each number of blocks.
  const shortest = new Map([...steps].sort((a, b) => a[0] - b[0] || b[1] - a[1]).map((step) => [step[0], step]));
  const { x, y } = place(result);
  return {
    height,
    content: [
      axes,
      curve([...shortest.values()].map(place)),
      dots(steps.map(place)),
      lines(SHAPES[0](x, y, 6), INK, { "stroke-width": 1.5 }),
      lines(pathData`M${x} ${top - 4}V${y - 6}`, INK, { "stroke-dasharray": "3 3" }),
      label(Math.min(x, width - 58), top - 13, `${apart ? "shortest" : "result"}: ${formatCount(result[0], "block")}`),
    ],
    spots: steps.map((step) =>
      discSpot(place(step), null, () => `${formatCount(step[0], "block")}: ${formatNumber(step[1], 9)} nats`),
    ),
    caption: sentences(
      "Shorter is better: a block is worth having only if it saves more than it costs.",
      "Each dot is a division that the search passed through.",
      fit.mixed && "This is the search of the ordinary fit, from which the mixed one started.",
      fit.adjusted &&
        !fit.mixed &&
        "The search holds activities and coefficients fixed and leaves out their cost, so these lengths do not compare with the summary's.",
      fewest === most && "It kept none with another number of blocks.",
      result[0] < fit.blocks.length &&
        !apart &&
        `The shortest description uses fewer than the fit's ${fit.blocks.length} blocks, which are too faint to show in any single division.`,
    ),
  };
}

/** @param {View} view */
export function convergenceFigure(view) {
  return figure(view, {
    id: "convergence",
    title: "Convergence",
    follows: [],
    draw: (width) => drawConvergence(view.fit, width),
  });
}

/**
 * @param {Fit} fit
 * @param {number} width
 * @returns {Drawing}
 */
function drawConvergence(fit, width) {
  const verdict = fit.converged
    ? "The estimates converged."
    : "The estimates did not converge, so treat them and their intervals with care.";
  const points = fit.gradientNorms.map((norm, epoch) => [epoch + 1, norm]).filter(([, norm]) => Number.isFinite(norm));
  if (points.every(([, norm]) => norm < ROUNDING_ERROR)) {
    return noDrawing(
      sentences(verdict, fit.converged && "They were at rest from the start, so there is no curve to draw."),
    );
  }
  const [least, greatest] = extent(points.map(([, norm]) => norm));
  const { height, axes, place } = chartFrame(
    points,
    width,
    { title: "epoch", log: false },
    { title: "gradient norm", log: least > ROUNDING_ERROR && greatest > 30 * least, reach: [0] },
  );
  return {
    height,
    content: [axes, curve(points.map(place)), dots(points.map(place))],
    caption: sentences(
      verdict,
      "An epoch is one round of the estimator's steps, and the gradient says which way the parameters should move.",
      "Its norm, or length, levels off at the size of the sampling noise, not at zero, and may first rise as doubtful nodes begin to change blocks.",
      "Convergence means that the estimates are within a standard error of where it is zero, and have stopped drifting.",
    ),
  };
}
