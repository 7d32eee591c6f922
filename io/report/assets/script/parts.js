// The parts in which a figure shows the opened group: its blocks, or the groups of a level.

import { groupsAt, makeGroup } from "./fit.js";
import { formatCount, formatShare, formatWhole, present } from "./numbers.js";
import { sentences } from "./text.js";
/** @import { Fit, Group } from "./fit.js" */
/** @import { View } from "./state.js" */

/** The figures start at the finest level that has at most so many groups. */
export const LEGIBLE_GROUPS = 60;
/** They follow the colours to any level that has at most so many. */
export const MAX_PARTS = 100;
/** The number of the group that gathers what has no room of its own. */
export const REST = -1;

/**
 * The finest level at which a group has few enough parts to draw, or else the next below it.
 * @param {Fit} fit
 * @param {Group} group
 */
export function legibleLevel({ levels }, group) {
  const below = levels.slice(0, Math.max(1, group.level.index));
  return below.find((level) => groupsAt(level, group.blocks).length <= LEGIBLE_GROUPS) ?? below[below.length - 1];
}

/**
 * If there are too many parts, the smallest make up the rest.
 * @param {View} view
 * @param {number} most
 * @param {Group} cover The rest also takes the other blocks of this group.
 */
export function partsOf({ fit, state: { opened, colouring } }, most, cover = opened) {
  const wanted = colouring.level && colouring.level.index < opened.level.index ? colouring.level : null;
  const level = wanted && groupsAt(wanted, opened.blocks).length <= MAX_PARTS ? wanted : legibleLevel(fit, opened);
  const all = groupsAt(level, opened.blocks);
  const kept = new Set(all.length > most ? [...all].sort((a, b) => b.size - a.size).slice(0, most - 1) : all);
  const others = cover.blocks.filter((block) => !kept.has(level.ofBlock[block.number]));
  const rest =
    others.length > 0 && makeGroup(level, REST, `the other ${formatCount(others.length, "block")}`, others, "rest");
  return {
    level,
    parts: present([...all.filter((part) => kept.has(part)), rest]),
    caption: sentences(
      level.index > 0 &&
        `The ${formatWhole(opened.blocks.length)} blocks are gathered into the groups of ${level.name}.`,
      kept.size < all.length && `The largest ${kept.size} of ${formatCount(all.length, level.noun)} stand alone.`,
      rest && `“Rest” is ${rest.name}, with ${formatShare(rest.size / cover.size)} of the nodes.`,
    ),
  };
}
