// How well a division of the nodes matches an attribute.

import { classCounts } from "./fit.js";
import { extent, formatCount, sum, tally } from "./numbers.js";
import { sentences } from "./text.js";
/** @import { Attribute, Fit, Group } from "./fit.js" */

/** @type {[number, string][]} The least score for each wording. */
const MATCH_WORDS = [
  [0.9, "almost exactly"],
  [0.6, "closely"],
  [0.3, "partly"],
  [0.1, "weakly"],
  [0.03, "barely"],
  [-Infinity, "about as well as a random division would"],
];

/**
 * The score of some groups against an attribute, on the nodes whose value has a class of its own.
 * @param {Attribute} attribute
 * @param {Group[]} groups
 */
function matchScore(attribute, groups) {
  return adjustedMutualInformation(groups.map((group) => classCounts(attribute, group.blocks).slice(0, -2)));
}

/**
 * Vinh, Epps and Bailey (2010), over the mean of the two entropies: 1 for the same division, and 0
 * on average for unrelated ones. It is NaN where either division has one part.
 * @param {number[][]} counts
 */
function adjustedMutualInformation(counts) {
  const rowSums = counts.map(sum).filter(Boolean);
  const columnSums = counts[0].map((_, i) => sum(counts.map((row) => row[i]))).filter(Boolean);
  if (rowSums.length < 2 || columnSums.length < 2) return NaN;
  const total = sum(rowSums);
  // Entropies and information are all sums of n log n, less a constant.
  const logSum = (/** @type {number[]} */ some) => sum(some.map(nLogN));
  /** @type {Map<number, number>} */
  const rowsOfSize = new Map();
  for (const size of rowSums) tally(rowsOfSize, size);
  const expected = sum(
    [...rowsOfSize].map(([size, rows]) => rows * sum(columnSums.map((other) => expectedNLogN(size, other, total)))),
  );
  return (sum(counts.map(logSum)) - expected) / ((logSum(rowSums) + logSum(columnSums)) / 2 - expected);
}

/** @param {number} n */
function nLogN(n) {
  return n > 0 ? n * Math.log(n) : 0;
}

/**
 * The mean of n log n, where n is the overlap of two random sets. It walks outwards from the
 * likeliest overlap, by the ratios of hypergeometric probabilities, until they vanish.
 * @param {number} a
 * @param {number} b The sets' sizes.
 * @param {number} total
 */
function expectedNLogN(a, b, total) {
  const negligible = 1e-12;
  const likeliest = Math.floor(((a + 1) * (b + 1)) / (total + 2));
  const ratioToNext = (/** @type {number} */ n) => ((a - n) * (b - n)) / ((n + 1) * (total - a - b + n + 1));
  let weights = 1;
  let weighted = nLogN(likeliest);
  for (const step of [1, -1]) {
    for (let n = likeliest, weight = 1; weight > negligible;) {
      weight *= step > 0 ? ratioToNext(n) : 1 / ratioToNext(n - 1);
      n += step;
      weights += weight;
      weighted += weight * nLogN(n);
    }
  }
  return weighted / weights;
}

/**
 * The attribute's score against the blocks, and against the level that matches it best.
 * @param {Fit} fit
 * @param {Attribute} attribute
 */
export function describeMatch(fit, attribute) {
  const scores = fit.levels.map((level) => matchScore(attribute, level.groups));
  if (!Number.isFinite(scores[0]))
    return { score: NaN, text: "There is no score, since the nodes that have a value share one block or one value." };
  const best = scores.indexOf(extent(scores)[1]);
  const words = MATCH_WORDS.find(([least]) => scores[0] >= least)?.[1];
  const format = (/** @type {number} */ score) => (Math.round(100 * score) / 100).toFixed(2).replace("-", "−");
  const scored = sum(classCounts(attribute, fit.blocks).slice(0, -2));
  return {
    score: scores[best],
    text: sentences(
      `The blocks match “${attribute.name}” ${words}: the score is ${format(scores[0])}.`,
      scores[best] > scores[0] + 0.05 &&
        `The groups of ${fit.levels[best].name} score higher, ${format(scores[best])}.`,
      fit.profiles.some(({ name, used }) => used && name === attribute.name) &&
        "The attribute informed the blocks, so the match is no independent check of them.",
      scored < fit.nodeCount &&
        `It leaves out ${formatCount(fit.nodeCount - scored, "node")} with no value, or none that has its own row.`,
    ),
  };
}
