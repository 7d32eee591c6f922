// How the nodes' attributes fall across the blocks.

import { FAINT, RAMP, RULE, inkOn } from "./colours.js";
import { boxPath, filled, label, lines } from "./drawing.js";
import { html, note, svg } from "./elements.js";
import { figure, openedCaption } from "./figure.js";
import { classCounts } from "./fit.js";
import { LEAST_GRID_CELL, columnNameHeight, columnNames } from "./grid.js";
import { describeMatch } from "./match.js";
import { extent, formatCount, formatNumber, formatShare, formatWhole, range, sum } from "./numbers.js";
import { legibleLevel, partsOf } from "./parts.js";
import { shadeKey, stepOf } from "./shades.js";
import { boxSpot, groupSpot } from "./spots.js";
import { FONT_SIZE, NAME_ORDER, sentences, shortenApart, textWidth, widest } from "./text.js";
/** @import { Drawing } from "./figure.js" */
/** @import { Attribute } from "./fit.js" */
/** @import { Shades } from "./shades.js" */
/** @import { View } from "./state.js" */

/** Below this score, an order by block would make a diagonal out of chance. */
const LEAST_SCORE_TO_SORT = 0.15;
const ATTRIBUTE_ROW = 17;

/** @param {View} view */
export function attributePanels(view) {
  const { attributes, attributeCount } = view.fit;
  const counted = attributes.filter((attribute) => attribute.counted);
  const skipped = attributes.filter((attribute) => !attribute.counted);
  if (attributeCount === 0) return [];
  const remarks = note(
    counted.length > 0 &&
      "A score is the adjusted mutual information: 1 if the blocks and the attribute divide the nodes alike, and about 0 if they are unrelated. ",
    skipped.length > 0 && [
      "Not drawn, being empty or different for nearly every node: ",
      skipped.map(({ name }, i) => [i > 0 && ", ", html("bdi", {}, name)]),
      ". ",
    ],
    attributes.length < attributeCount &&
      `The page holds only the first ${attributes.length} of ${formatWhole(attributeCount)} attributes.`,
  );
  return [
    html("div", { class: "wide" }, remarks),
    ...counted.map((attribute, i) => attributeFigure(view, attribute, i)),
  ];
}

/**
 * @param {View} view
 * @param {Attribute} attribute
 * @param {number} index
 */
function attributeFigure(view, attribute, index) {
  const { fit } = view;
  const match = describeMatch(fit, attribute);
  const element = figure(view, {
    id: `attribute-${index + 1}`,
    title: `“${attribute.name}” across the blocks`,
    follows: ["opened", "colouring"],
    wide: legibleLevel(fit.whole).groups.length > 16,
    draw: (width) => drawAttribute(view, attribute, match.score >= LEAST_SCORE_TO_SORT, width),
  });
  element.firstElementChild?.after(html("p", { class: "match" }, match.text));
  return element;
}

/**
 * The classes that have any node. Numbers ascend. Other values stand in the order of
 * their names, or, if the blocks do match them, by the part that has most of each.
 * @param {Attribute} attribute
 * @param {number[][]} counts By part and class.
 * @param {boolean} byPart
 */
function orderClasses({ labels, ascending }, counts, byPart) {
  const column = (/** @type {number} */ index) => counts.map((part) => part[index]);
  const homes = labels.map((_, i) => (byPart ? column(i).indexOf(extent(column(i))[1]) : 0));
  const named = range(labels.length - 2);
  if (!ascending) named.sort((a, b) => homes[a] - homes[b] || NAME_ORDER.compare(labels[a], labels[b]));
  return [...named, labels.length - 2, labels.length - 1].filter((index) => sum(column(index)) > 0);
}

/**
 * @param {View} view
 * @param {Attribute} attribute
 * @param {boolean} matched
 * @param {number} width
 * @returns {Drawing}
 */
function drawAttribute(view, attribute, matched, width) {
  const { opened } = view.state;
  const labels = shortenApart(attribute.labels, Math.min(0.45 * width, 260));
  const totals = classCounts(attribute, opened.blocks);
  const left = widest(labels.filter((_, i) => totals[i] > 0)) + 10;
  const { level, parts, caption } = partsOf(view, Math.floor((width - left - 2) / LEAST_GRID_CELL));
  const counts = parts.map((part) => classCounts(attribute, part.blocks));
  const classes = orderClasses(attribute, counts, matched);
  const step = Math.min(70, (width - left - 2) / parts.length);
  const top = 22 + (columnNameHeight(parts, step) ?? FONT_SIZE);
  const cells = classes.flatMap((index, row) =>
    parts.map((group, i) => ({
      index,
      group,
      count: counts[i][index],
      share: counts[i][index] / group.size,
      box: { x: left + step * i, y: top + ATTRIBUTE_ROW * row, width: step, height: ATTRIBUTE_ROW },
    })),
  );
  const used = cells.filter(({ count }) => count > 0);
  const ends = range(RAMP.length - 1).map((i) => (i + 1) / RAMP.length);
  /** @type {Shades} */
  const shades = { colour: (share) => RAMP[stepOf(ends, share)] };
  const [other] = totals.slice(-2);
  return {
    height: top + ATTRIBUTE_ROW * classes.length + 4,
    content: [
      svg(
        "g",
        { class: "cells" },
        filled(
          used.map(({ share, box }) => ({
            colour: shades.colour(share),
            d: boxPath({ ...box, width: step - 1, height: ATTRIBUTE_ROW - 1 }),
          })),
        ),
      ),
      used.map(({ count, share, box }) => {
        const text = formatWhole(count);
        return (
          textWidth(text) < step - 2 &&
          label(box.x + step / 2, box.y + ATTRIBUTE_ROW / 2, text, { fill: inkOn(shades.colour(share)) })
        );
      }),
      lines(
        boxPath({
          x: left - 1,
          y: top - 1,
          width: step * parts.length + 1,
          height: ATTRIBUTE_ROW * classes.length + 1,
        }),
        RULE,
      ),
      svg(
        "g",
        { class: "row-names" },
        classes.map((index, row) =>
          label(left - 6, top + ATTRIBUTE_ROW * (row + 0.5), labels[index], { anchor: "end" }),
        ),
      ),
      columnNames(parts, { x: left, y: top }, step),
      label(left + (step * parts.length) / 2, 8, view.colourings[level.index].name, { fill: FAINT }),
    ],
    keys: [
      shadeKey(
        "share of the column's nodes",
        shades,
        used.map(({ share }) => share),
        (share, digits) => `${formatNumber(100 * share, digits)}%`,
      ),
    ],
    stride: parts.length,
    spots: [
      ...cells.map(({ index, group, count, share, box }) =>
        boxSpot(
          box,
          count > 0 ? { kind: "cell", attribute, index, group } : null,
          () => `${attribute.labels[index]}: ${formatCount(count, "node")}\n${formatShare(share)} of ${group.name}`,
        ),
      ),
      ...parts.map((part, i) => groupSpot({ x: left + step * i, y: 16, width: step, height: top - 18 }, part)),
      ...classes.map((index, row) =>
        boxSpot(
          { x: 1, y: top + ATTRIBUTE_ROW * row, width: left - 3, height: ATTRIBUTE_ROW },
          { kind: "cell", attribute, index, group: opened },
          () => `${attribute.labels[index]}: ${formatCount(totals[index], "node")}`,
        ),
      ),
    ],
    caption: sentences(
      openedCaption(view),
      caption,
      `A cell counts the nodes that have its row's value and are in its column's ${level.noun}.`,
      attribute.ranges && "The numbers are cut into ranges that hold about equally many nodes.",
      !attribute.ascending &&
        matched &&
        `Rows are ordered by the ${level.noun} that has most of each, which makes a diagonal.`,
      other > 0 && !attribute.ranges && `Only the commonest ${attribute.labels.length - 2} values have their own rows.`,
    ),
  };
}
