// What the fit estimates of the attributes and features in each block.

import { html, note } from "./elements.js";
import { figure, noDrawing, openedCaption } from "./figure.js";
import { MAX_INTERVAL_ROWS, intervalChart } from "./intervals.js";
import { groupColumn } from "./lists.js";
import { formatEstimate, formatShare, formatShareEstimate, formatWhole, largestFew } from "./numbers.js";
import { listPanel, table, widePanel } from "./table.js";
import { sentences } from "./text.js";
import { intervalReach } from "./wording.js";
/** @import { Drawing } from "./figure.js" */
/** @import { Block, Estimate, Profile } from "./fit.js" */
/** @import { Choice, View } from "./state.js" */
/** @import { Column } from "./table.js" */

const FEATURES_SHOWN = 10;

/** @param {View} view */
export function profilePanels(view) {
  return view.fit.profiles.map((profile, i) =>
    profile.features
      ? featurePanel(view, profile)
      : figure(view, {
          id: `profile-${i + 1}`,
          title: `The fitted “${profile.name}” of each block`,
          follows: ["opened", "selection"],
          draw: (width) => drawProfile(view, profile, width),
        }),
  );
}

/** @param {Profile} profile */
function partInFit({ used, features }) {
  if (features)
    return used
      ? "They informed the blocks."
      : "They follow the network no more than chance would, and were left out of the model.";
  return used
    ? "It informed the blocks."
    : "It follows the network no more than chance would, and was left out of the model.";
}

/**
 * @param {Profile} profile
 * @param {Estimate} row
 */
export function profileText(profile, row) {
  return profile.numeric ? formatEstimate(row) : formatShareEstimate(row);
}

/**
 * The estimates that bear on the selection: a value's in each block, one block's for each value, or each block's first.
 * @param {View} view
 * @param {Profile} profile
 */
function chosenRows({ state: { opened, selection } }, profile) {
  const choice = selection?.choice;
  const rowsOf = (/** @type {Block} */ block) => profile.ofBlock[block.number];
  if (choice?.kind === "cell" && choice.attribute.name === profile.name && !profile.numeric) {
    const text = choice.attribute.labels[choice.index];
    const all = opened.blocks.flatMap(rowsOf).filter((row) => row.text === text);
    if (all.length > 0) return { all, meaning: `the share of a block's known values that are “${text}”` };
  }
  if (selection?.blocks.size === 1 && choice?.kind !== "cell" && !profile.numeric) {
    const [block] = selection.blocks;
    return { all: rowsOf(block), meaning: `the share of ${block.name}'s known values that are one value` };
  }
  return {
    all: opened.blocks.flatMap((block) => rowsOf(block).slice(0, 1)),
    meaning: profile.numeric ? "a block's mean" : "the share of a block's known values that are its commonest",
  };
}

/**
 * @param {View} view
 * @param {Profile} profile
 * @param {number} width
 * @returns {Drawing}
 */
function drawProfile(view, profile, width) {
  const { all, meaning } = chosenRows(view, profile);
  if (all.length === 0)
    return noDrawing(sentences("There are no estimates for these blocks.", view.fit.omitted.profiles));
  const selected = new Set(all.filter(({ block }) => view.state.selection?.blocks.has(block)));
  const unit = profile.numeric ? 1 : 100;
  const shown = largestFew(all, MAX_INTERVAL_ROWS, ({ block }) => block.size, selected).map((row) => ({
    value: unit * row.value,
    lower: unit * row.lower,
    upper: unit * row.upper,
    name: profile.numeric ? row.block.name : `${row.block.name}: ${row.text}`,
    text: profileText(profile, row),
    choice: /** @type {Choice} */ ({ kind: "group", group: row.block }),
  }));
  return {
    ...intervalChart(shown, width, profile.numeric ? `mean “${profile.name}”` : "share of the block, in %", false, NaN),
    caption: sentences(
      openedCaption(view),
      partInFit(profile),
      `A dot is ${meaning}, and its line the 95% interval, which ${intervalReach(view.fit)}.`,
      !profile.numeric && "Choose a block to see all its values, or a value to see it in every block.",
      shown.length < all.length &&
        `Only the largest ${shown.length} of ${formatWhole(all.length)} fit, with any that are selected.`,
      view.fit.omitted.profiles,
    ),
  };
}

/**
 * @param {View} view
 * @param {Profile} profile
 */
function featurePanel(view, profile) {
  const leading = (/** @type {Block} */ block) => profile.ofBlock[block.number].slice(0, FEATURES_SHOWN);
  /** @type {Column<Block>[]} */
  const columns = [
    groupColumn(view, "Block", (block) => block),
    {
      title: "Features",
      style: "names",
      value: (block) =>
        leading(block)
          .map(({ text }) => text)
          .join(", "),
      cell: (block) =>
        leading(block).map(({ text, value }, i) => [i > 0 && ", ", html("bdi", {}, text), ` (${formatShare(value)})`]),
    },
  ];
  return widePanel(
    listPanel(
      "features",
      "The typical features of each block",
      note(
        sentences(
          partInFit(profile),
          `These are the commonest ${FEATURES_SHOWN} of a block's typical features, each with its share of all that the block has. Choose a block for the others, and their intervals.`,
          view.fit.omitted.profiles,
        ),
      ),
      table(view, {
        name: "typical features",
        columns,
        items: view.fit.blocks,
        choice: (group) => ({ kind: "group", group }),
      }),
    ),
  );
}
