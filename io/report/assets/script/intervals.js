// Estimates with their intervals: the chart, and the figure of the pairs of blocks.

import { bottomAxis, scale } from "./axes.js";
import { ACCENT, FAINT, INK, PAPER, RULE } from "./colours.js";
import { label, lines } from "./drawing.js";
import { pathData, svg } from "./elements.js";
import { figure, noDrawing } from "./figure.js";
import { estimateOf, pairName, pairsOf } from "./fit.js";
import { distinct, formatCount, formatEstimate, formatWhole } from "./numbers.js";
import { hasEstimates, parameterScale } from "./parameters.js";
import { boxSpot } from "./spots.js";
import { LINE_HEIGHT, sentences, shorten, shortenApart, textWidth, wrap } from "./text.js";
import { estimateCaption, intervalReach } from "./wording.js";
/** @import { Drawing } from "./figure.js" */
/** @import { Estimate } from "./fit.js" */
/** @import { Choice, View } from "./state.js" */

export const MAX_INTERVAL_ROWS = 14;

/** @param {View} view */
export function intervalFigure(view) {
  if (!hasEstimates(view.fit)) return null;
  return figure(view, {
    id: "intervals",
    title: "The estimates' 95% intervals",
    follows: ["opened", "parameter", "selection"],
    draw: (width) => drawIntervals(view, width),
  });
}

/**
 * @param {View} view
 * @param {number} width
 * @returns {Drawing}
 */
function drawIntervals(view, width) {
  const { fit } = view;
  const { opened, parameter, selection } = view.state;
  const layer = selection?.choice.kind === "layer" ? selection.choice.layer : null;
  const near = layer?.pairs ?? pairsOf(fit, selection?.blocks ?? opened.blocks);
  const chosen = selection?.choice.kind === "pair" ? near.filter(({ from, to }) => selection.joins(from, to)) : [];
  const shown = distinct([chosen, near].flatMap((pairs) => pairs.slice(0, MAX_INTERVAL_ROWS)))
    .slice(0, MAX_INTERVAL_ROWS)
    .flatMap((pair) => {
      const estimate = estimateOf(layer ?? fit, pair, parameter);
      if (!estimate || Number.isNaN(estimate.value)) return [];
      const name = `${pairName(fit, pair, "label")}: ${formatCount(pair.edges, "edge")}`;
      return {
        ...estimate,
        name,
        text: formatEstimate(estimate),
        choice: /** @type {Choice} */ ({ kind: "pair", ...pair }),
      };
    });
  const scope = layer?.label ?? (selection ? `the blocks of the selection, ${selection.name}` : opened.name);
  if (shown.length === 0) return noDrawing(sentences(`There are no estimates for ${scope}.`, fit.omitted.estimates));
  const { log, centre } = parameterScale(view, parameter);
  return {
    ...intervalChart(shown, width, fit.parameters[parameter], log, centre),
    caption: sentences(
      `A dot is an estimate and its line the 95% interval, which ${intervalReach(fit)}.`,
      !layer && estimateCaption(fit),
      Number.isFinite(centre) && (log ? "The dashed line is chance." : "The dashed line is zero."),
      shown.length < near.length
        ? `These are ${shown.length} of the ${formatWhole(near.length)} pairs for ${scope}: ${chosen.length > 0 ? "its own, and then " : ""}those with most edges.`
        : `These are the pairs for ${scope}.`,
      layer ? fit.omitted.layers : fit.omitted.estimates,
    ),
  };
}

/**
 * For each estimate, its name and text, and under them a dot on a line.
 * @param {(Estimate & {name: string, text: string, choice?: Choice})[]} estimates
 * @param {number} width
 * @param {string} title
 * @param {boolean} log
 * @param {number} centre The value that says nothing, or NaN.
 */
export function intervalChart(estimates, width, title, log, centre) {
  // The lower end of a pair with no edge is too close to zero to set the scale.
  const reach = estimates.flatMap((e) => [log ? Math.max(e.lower, e.value / 30) : e.lower, e.upper]);
  const x = scale([...reach, centre], 14, width - 14, { log });
  const names = shortenApart(
    estimates.map(({ name }) => name),
    width - 8,
  );
  const halo = { stroke: PAPER, "stroke-width": 3, "paint-order": "stroke" };
  let bottom = 2;
  const drawn = estimates.map((e, i) => {
    const top = bottom;
    const beside = textWidth(names[i]) + textWidth(e.text) + 20 < width;
    const texts = beside ? [] : wrap(e.text, width - 8);
    const y = top + LINE_HEIGHT * (1 + texts.length) + 7;
    bottom = y + 8;
    const content = [
      lines(pathData`M0 ${top}H${width}`, RULE),
      svg(
        "g",
        halo,
        label(4, top + 9, names[i], { anchor: "start" }),
        beside && label(width - 4, top + 9, e.text, { anchor: "end" }),
        texts.map((line, row) => label(4, top + 9 + LINE_HEIGHT * (row + 1), line, { anchor: "start", fill: FAINT })),
      ),
      lines(pathData`M${x.at(e.lower)} ${y}H${x.at(e.upper)}`, ACCENT, { "stroke-width": 2 }),
      svg("circle", { cx: x.at(e.value), cy: y, r: 3, fill: ACCENT }),
    ];
    const box = { x: 1, y: top, width: width - 2, height: bottom - top };
    return { content, spot: boxSpot(box, e.choice ?? null, () => `${e.name}\n${e.text}`) };
  });
  return {
    height: bottom + 42,
    content: [
      bottomAxis(x, 2, bottom, shorten(title, width - 80) + (log ? " (log scale)" : "")),
      Number.isFinite(centre) &&
        lines(pathData`M${x.at(centre)} 2V${bottom}`, INK, { class: "centre", "stroke-dasharray": "3 3" }),
      drawn.map(({ content }) => content),
    ],
    spots: drawn.map(({ spot }) => spot),
  };
}
