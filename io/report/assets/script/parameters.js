// What the parameters of a pair of blocks mean.

import { formatNumber } from "./numbers.js";
/** @import { Fit } from "./fit.js" */
/** @import { View } from "./state.js" */

/**
 * @param {Fit} fit
 * @param {string} name
 */
export function parameterMeaning({ edges, effects, chance, activities }, name) {
  const values = `the values (“${edges.valueName}”) on the edges between two blocks`;
  const adjusted =
    (activities.length > 0 ? ", for nodes of average activity" : "") +
    (effects.terms.length > 0 ? ", at the covariates' averages" : "");
  switch (name) {
    case "affinity":
      return "Affinity is the edges between two blocks, or within one, over the number expected from their degrees alone: 1 is chance, 2 is twice that.";
    case "probability":
      return `Probability is that of an edge between a node of one block and a node of the other. Over the whole graph it is ${formatNumber(chance, 2)}.`;
    case "mean":
      return `Mean is the average of ${values}${adjusted}.`;
    case "sd":
      return `Sd is the standard deviation of ${values}. All pairs share it.`;
    case "log_mean":
      return `Log_mean is the average natural logarithm of ${values}${adjusted}.`;
    case "log_sd":
      return `Log_sd is the standard deviation of the natural logarithms of ${values}. All pairs share it.`;
    case "size":
      return `Size says how widely ${values} spread: the smaller it is, the wider. It is no count of nodes, and all pairs share it.`;
    default:
      return name.startsWith("probability:")
        ? `Probability:LEVEL is the share of ${values} that are LEVEL${adjusted}.`
        : "";
  }
}

/**
 * The value at which a parameter says nothing, or NaN; and whether it is best seen on a log scale.
 * @param {View} view
 * @param {number} parameter
 */
export function parameterScale({ fit, edgeShades }, parameter) {
  const isWiring = parameter === 0 && !fit.valuesOnly;
  const isSigned = fit.parameters[parameter] === "mean" && edgeShades?.signed;
  return { log: isWiring, centre: isWiring ? fit.chance : isSigned ? 0 : NaN };
}

/**
 * The affinity of a lone pair is 1 by definition.
 * @param {Fit} fit
 */
export function hasEstimates({ pairs, parameters }) {
  return pairs.length > 1 || parameters.some((name) => name !== "affinity");
}
