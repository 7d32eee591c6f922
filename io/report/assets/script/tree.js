// The levels above the blocks, from the opened group down.

import { FAINT, INK, RULE, colourMix, inkOn, mixKey, mixedBox } from "./colours.js";
import { boxPath, filled, label, outlinedLabel } from "./drawing.js";
import { figure, openedCaption } from "./figure.js";
import { groupsAt } from "./fit.js";
import { MatrixAxis } from "./matrixaxis.js";
import { inOrderOf, shownSeries } from "./parts.js";
import { formatCount, formatWhole } from "./numbers.js";
import { groupSpot } from "./spots.js";
import { LINE_HEIGHT, sentences, textWidth } from "./text.js";
/** @import { Drawing } from "./figure.js" */
/** @import { View } from "./state.js" */

const TREE_BAR = 22;
const TREE_ROW = TREE_BAR + LINE_HEIGHT + 8;

/** @param {View} view */
export function treeFigure(view) {
  if (view.fit.levels.length < 2) return null;
  return figure(view, {
    id: "tree",
    title: "The blocks and their groups",
    follows: ["opened", "colouring"],
    wide: true,
    draw: (width) => drawTree(view, width),
  });
}

/**
 * @param {View} view
 * @param {number} width
 * @returns {Drawing}
 */
function drawTree(view, width) {
  const { fit } = view;
  const { opened, colouring } = view.state;
  const series = shownSeries(view);
  const axis = new MatrixAxis(fit, inOrderOf(series, opened.blocks), 0, 1);
  axis.lay(2, width - 4);
  const levels = series.slice(0, opened.level.height + 1).reverse();
  const tiers = levels.map((level, row) => {
    const y = TREE_ROW * row + LINE_HEIGHT + 4;
    const bars = axis.runs(level).map((run) => {
      const { start, size } = axis.pixels(run);
      return { ...run, box: { x: start, y, width: size - Math.min(2, size / 4), height: TREE_BAR } };
    });
    // A group's colour would mean nothing above the level that gives the colours.
    const plain =
      colouring.level !== null &&
      level.index > 0 &&
      !colouring.level.series.slice(0, colouring.level.height + 1).includes(level);
    const count = formatCount(groupsAt(level, opened.blocks).length, level.noun);
    const length = level.descriptionLength ? `, description length ${formatWhole(level.descriptionLength)} nats` : "";
    const content = [
      label(2, y - 8, level.index === 0 ? count : `${level.name}: ${count}${length}`, { anchor: "start", fill: FAINT }),
      filled(
        bars.flatMap(({ blocks, box }) =>
          plain ? { colour: RULE, d: boxPath(box) } : mixedBox(colouring, blocks, box),
        ),
      ),
      bars
        .filter(({ box, group }) => box.width > 8 && textWidth(group.label) + 3 < box.width)
        .map(({ box, group, blocks }) => {
          const [x, middle] = [box.x + box.width / 2, y + TREE_BAR / 2];
          if (!colouring.level) return outlinedLabel(x, middle, group.label);
          const fill = plain ? INK : inkOn(colourMix(colouring, blocks)[0].swatch.colour);
          return label(x, middle, group.label, { fill });
        }),
    ];
    return { content, spots: bars.map(({ box, group }) => groupSpot(box, group)) };
  });
  return {
    height: TREE_ROW * tiers.length,
    content: tiers.map((tier) => tier.content),
    keys: [!colouring.level && mixKey(colouring, fit.levels[0], opened.blocks)],
    spots: tiers.flatMap((tier) => tier.spots),
    caption: sentences(
      openedCaption(view),
      "Each row divides the same nodes, in the matrix's order, and a bar's width shows its nodes.",
      levels.some((level) => level.descriptionLength > 0) &&
        "A coarse division joins whole blocks, and its description length shows what that loses.",
      "Open a group to see its parts in every figure, or colour by a level to see its groups there.",
      series.length < fit.levels.length && "The other levels show here when one of them gives the colours.",
    ),
  };
}
