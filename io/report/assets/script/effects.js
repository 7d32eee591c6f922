// The covariates' effects, on one scale and in words.

import { toEstimate } from "./decode.js";
import { note } from "./elements.js";
import { figure, noDrawing } from "./figure.js";
import { intervalChart } from "./intervals.js";
import { extent, formatCount, formatEstimate, formatNumber, formatValue, formatWhole } from "./numbers.js";
import { estimateColumn, listPanel, table } from "./table.js";
import { sentences } from "./text.js";
/** @import { Effect, Estimate, Fit } from "./fit.js" */
/** @import { View } from "./state.js" */
/** @import { Column } from "./table.js" */

const MAX_DRAWN_EFFECTS = 20;

/**
 * What a coefficient acts on, and whether it multiplies that or adds to it.
 * @param {Fit} fit
 */
function effectTarget({ effects: { family, shift }, edges }) {
  const value = `“${edges.valueName}”`;
  if (family === "gaussian") return { target: `the mean of ${value}`, multiplies: false };
  if (family === "bernoulli") return { target: `the odds that ${value} is 1`, multiplies: true };
  if (family === "categorical") {
    const later = edges.labels[1] ?? formatValue(extent(edges.values)[1]);
    return { target: `the odds that ${value} is ${later}`, multiplies: true };
  }
  return { target: shift ? `the mean of ${value} − ${shift}` : `the mean of ${value}`, multiplies: true };
}

/**
 * The effect of one standard deviation more of a number, or of a level against its reference.
 * @param {Effect} effect
 * @param {boolean} multiplies
 * @returns {Estimate}
 */
function standardEffect({ value, lower, upper, deviation }, multiplies) {
  return toEstimate([value, lower, upper].map((x) => x * (deviation || 1)).map((x) => (multiplies ? Math.exp(x) : x)));
}

/** @param {View} view */
export function effectPanels(view) {
  const { terms } = view.fit.effects;
  if (terms.length === 0) return [];
  const { target, multiplies } = effectTarget(view.fit);
  const strength = (/** @type {Effect} */ effect) => Math.abs(standardEffect(effect, false).value);
  const kept = terms.filter((effect) => effect.value !== 0).sort((a, b) => strength(b) - strength(a));
  const change = (/** @type {Effect} */ { deviation, reference }) =>
    deviation ? `${formatNumber(deviation)} more` : `against ${reference}`;
  const shown = kept.slice(0, MAX_DRAWN_EFFECTS).map((effect) => {
    const standard = standardEffect(effect, multiplies);
    const text = `${change(effect)}: ${multiplies ? "× " : standard.value > 0 ? "+" : ""}${formatEstimate(standard)}`;
    return { ...standard, name: effect.name, text };
  });
  const caption = sentences(
    `Each dot is what ${multiplies ? "multiplies" : "is added to"} ${target} when a covariate rises by one standard deviation,`,
    `or takes a level in place of its first, while the blocks${view.fit.activities.length > 0 ? ", the nodes' activities" : ""} and the other covariates stay the same.`,
    "The line is its 95% interval; one that crosses the dashed line is consistent with no effect.",
    shown.length < kept.length && `These are the strongest ${shown.length} of ${formatWhole(kept.length)}.`,
    kept.length < terms.length &&
      `Not shown: ${formatCount(terms.length - kept.length, "covariate")} that the penalty dropped.`,
  );
  const chart = figure(view, {
    id: "coefficients",
    title: "Effects of the covariates",
    follows: [],
    draw: (width) =>
      shown.length === 0
        ? noDrawing("The penalty dropped every covariate.")
        : {
            ...intervalChart(
              shown,
              width,
              `${multiplies ? "factor on" : "change in"} ${target}`,
              multiplies,
              multiplies ? 1 : 0,
            ),
            caption,
          },
  });
  /** @type {Column<Effect>[]} */
  const columns = [
    { title: "Covariate", style: "names", value: (effect) => effect.name },
    estimateColumn("Coefficient", (effect) => effect),
    { title: "Standard deviation", style: "number", value: (effect) => effect.deviation || NaN },
  ];
  const coefficients = listPanel(
    "coefficient-table",
    "Coefficients",
    table(view, { name: "coefficients", columns, items: terms }),
    note(
      `A coefficient is what one unit of its covariate adds to ${multiplies ? "the natural logarithm of " : ""}${target}, as in coefficients.csv.`,
    ),
  );
  return [chart, coefficients];
}
