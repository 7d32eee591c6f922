// The things in a figure that can be pointed at, stepped through and chosen.

import { SHAPES } from "./colours.js";
import { boxPath, highlight } from "./drawing.js";
import { describeGroup } from "./fit.js";
import { touches } from "./state.js";
/** @import { Box, Point } from "./drawing.js" */
/** @import { Group } from "./fit.js" */
/** @import { Disc } from "./layout.js" */
/** @import { Choice, Selection } from "./state.js" */

/**
 * @typedef {object} Spot
 * @property {Point} anchor Where its description shows.
 * @property {() => string} outline
 * @property {(point: Point) => boolean} contains
 * @property {() => string} describe
 * @property {Choice | null} choice
 */

/**
 * @param {Box} box
 * @param {Choice | null} choice
 * @param {() => string} describe
 * @returns {Spot}
 */
export function boxSpot(box, choice, describe) {
  const { x, y, width, height } = box;
  return {
    anchor: { x: x + width / 2, y: y + height },
    outline: () => boxPath(box),
    contains: (point) => point.x >= x && point.x < x + width && point.y >= y && point.y < y + height,
    describe,
    choice,
  };
}

/**
 * @param {Disc} disc
 * @param {Choice | null} choice
 * @param {() => string} describe
 * @returns {Spot}
 */
export function discSpot({ x, y, radius }, choice, describe) {
  return {
    anchor: { x, y: y + radius },
    outline: () => SHAPES[0](x, y, radius + 2),
    contains: (point) => Math.hypot(point.x - x, point.y - y) <= radius + 2,
    describe,
    choice,
  };
}

/**
 * @param {Box} box
 * @param {Group} group
 */
export function groupSpot(box, group) {
  return boxSpot(box, { kind: "group", group }, () => describeGroup(group));
}

/**
 * The outlines of the spots that a selection touches.
 * @param {Spot[]} spots
 * @param {Selection} selection
 */
export function touchedOutlines(spots, selection) {
  const touched = spots.filter(({ choice }) => choice && touches(selection, choice));
  return highlight(touched.map((spot) => spot.outline()).join(""));
}
