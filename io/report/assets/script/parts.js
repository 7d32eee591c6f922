// The parts in which a figure shows the opened group: its blocks, or the groups of a level.

import { gathered } from "./order.js";
import { groupsAt, makeGroup } from "./fit.js";
import { formatCount, formatShare, formatWhole, present } from "./numbers.js";
import { sentences } from "./text.js";
/** @import { Block, Group, Level } from "./fit.js" */
/** @import { View } from "./state.js" */

/** The figures start at the finest level that has at most so many groups. */
export const LEGIBLE_GROUPS = 60;
/** They follow the colours to any level that has at most so many. */
export const MAX_PARTS = 100;
/** The number of the group that gathers what has no room of its own. */
export const REST = -1;

/**
 * The finest level at which a group has few enough parts to draw, or else the next below it.
 * @param {Group} group
 */
export function legibleLevel(group, series = group.level.series) {
  const below = series.slice(0, Math.max(1, group.level.height));
  return below.find((level) => groupsAt(level, group.blocks).length <= LEGIBLE_GROUPS) ?? below[below.length - 1];
}

/**
 * The levels that the figures show: those of the opened group, or in the whole graph those of the colours.
 * @param {View} view
 */
export function shownSeries({ fit, state: { opened, colouring } }) {
  return (opened === fit.whole && colouring.level ? colouring.level : opened.level).series;
}

/**
 * Some blocks in an order that keeps the groups of a series together.
 * @param {Level[]} series
 * @param {Block[]} blocks
 */
export function inOrderOf(series, blocks) {
  return gathered(
    blocks,
    series.map((level) => (block) => level.ofBlock[block.number]),
  );
}

/**
 * If there are too many parts, the smallest make up the rest.
 * @param {View} view
 * @param {number} most
 * @param {Group} cover The rest also takes the other blocks of this group.
 */
export function partsOf(view, most, cover = view.state.opened) {
  const { opened, colouring } = view.state;
  const series = shownSeries(view);
  const wanted = series.slice(0, opened.level.height).find((level) => level === colouring.level);
  const level = wanted && groupsAt(wanted, opened.blocks).length <= MAX_PARTS ? wanted : legibleLevel(opened, series);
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
