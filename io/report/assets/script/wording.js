// The words that depend on the model.

import { sentences } from "./text.js";
/** @import { Fit } from "./fit.js" */

/**
 * @typedef {object} MembershipWords
 * @property {string} measure What ties a node to a block.
 * @property {string} heading Over a node's list of those.
 * @property {string} own A node's measure for its own block.
 * @property {string} home The block in which a node is counted.
 * @property {string} meaning
 * @property {string} loosest The nodes whose own measure is least.
 */

/**
 * @param {Fit} fit
 * @returns {MembershipWords}
 */
export function membershipWords({ mixed, time, weighed }) {
  if (mixed) {
    return {
      measure: "share",
      heading: "Shares",
      own: "largest share",
      home: "the block of its largest share",
      meaning: "A node's share is the part of its edges that it has as a member of its block.",
      loosest: "most mixed nodes",
    };
  }
  const within = !weighed && "It holds within this one division of the nodes.";
  if (time) {
    return {
      measure: "share of windows",
      heading: "Expected share of its windows",
      own: "expected share of windows in its block",
      home: "its commonest block",
      meaning: sentences(
        "A node's share of windows is the part that it is expected to spend in its block. Both moves and doubt lower it.",
        within,
      ),
      loosest: "least settled nodes",
    };
  }
  return {
    measure: "probability",
    heading: "Probably in",
    own: "block's probability",
    home: "its most probable block",
    meaning: sentences("A node's probability is that of its block.", within),
    loosest: "least certain nodes",
  };
}

/**
 * What one of the fit's layers is called.
 * @param {Fit} fit
 */
export function layerNoun({ time, layers }) {
  return !time ? "layer" : layers[0].name === "" ? "window" : "layer-window";
}

/**
 * Says how a figure of the whole graph counts, where that is not plain.
 * @param {Fit} fit
 */
export function countingCaption(fit) {
  return sentences(
    fit.layers.length > 0 && `All ${layerNoun(fit)}s are pooled, so two nodes can share several edges.`,
    fit.repeats && "A count of n stands for n edges.",
    (fit.mixed || fit.time !== null) && `A node stands in ${membershipWords(fit).home}.`,
  );
}

/**
 * Says what the estimates for pairs of blocks rest on, where that is not plain.
 * @param {Fit} fit
 */
export function estimateCaption(fit) {
  return sentences(
    fit.layers.length > 0 && `The estimates pool all ${layerNoun(fit)}s.`,
    fit.time && "They follow each node from block to block, while edges are counted between commonest blocks.",
    fit.mixed && "The estimates count each node in the block of its largest share.",
  );
}

/**
 * Completes "the 95% interval, which …".
 * @param {Fit} fit
 */
export function intervalReach({ mixed, weighed }) {
  if (mixed) return "takes the nodes' blocks as given";
  return weighed ? "allows for doubt about the nodes' blocks" : "holds within this one division of the nodes";
}
