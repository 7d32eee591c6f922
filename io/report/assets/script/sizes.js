// The sizes of the blocks.

import { leftAxis, leftAxisWidth, scale } from "./axes.js";
import { ACCENT, FAINT, mixKey, mixedBox } from "./colours.js";
import { boxPath, filled, label } from "./drawing.js";
import { figure, openedCaption } from "./figure.js";
import { extent } from "./numbers.js";
import { groupSpot } from "./spots.js";
import { sentences, widest } from "./text.js";
import { membershipWords } from "./wording.js";
/** @import { Drawing } from "./figure.js" */
/** @import { View } from "./state.js" */

/** @param {View} view */
export function sizeFigure(view) {
  if (view.fit.blocks.length < 2) return null;
  return figure(view, {
    id: "sizes",
    title: "The sizes of the blocks",
    follows: ["opened", "colouring"],
    draw: (width) => drawSizes(view, width),
  });
}

/**
 * @param {View} view
 * @param {number} width
 * @returns {Drawing}
 */
function drawSizes(view, width) {
  const { opened, colouring } = view.state;
  const blocks = [...opened.blocks].sort((a, b) => a.number - b.number);
  const [top, bottom, right] = [10, 260, width - 8];
  const [smallest, largest] = extent(blocks.map((block) => block.size));
  // The parts of a bar would be out of proportion on a log scale.
  const log = largest > 100 * smallest && colouring.level !== null;
  const y = scale([log ? 1 : 0, largest], bottom, top, { log, whole: true });
  const base = log ? bottom : y.at(0);
  const left = leftAxisWidth(y);
  const step = (right - left) / blocks.length;
  const coloured = step >= 3;
  const bars = blocks.map((block, i) => ({
    block,
    box: {
      x: left + step * (i + 0.1),
      y: y.at(block.size),
      width: coloured ? 0.8 * step : step,
      height: base - y.at(block.size),
    },
  }));
  const stride = Math.ceil((widest([blocks[blocks.length - 1].label]) + 5) / step);
  return {
    height: bottom + 38,
    content: [
      leftAxis(y, left, right, log ? "nodes (log scale)" : "nodes"),
      filled(
        bars.flatMap(({ block, box }) =>
          coloured ? mixedBox(colouring, [block], box) : { colour: ACCENT, d: boxPath(box) },
        ),
      ),
      bars.map(
        ({ block, box }, i) =>
          i % stride === 0 && label(box.x + box.width / 2, bottom + 11, block.label, { fill: FAINT }),
      ),
      label((left + right) / 2, bottom + 28, "block"),
    ],
    keys: [coloured && mixKey(colouring, view.fit.levels[0], blocks)],
    spots: bars.map(({ block, box }) => ({
      ...groupSpot({ ...box, y: top, width: step, height: bottom - top }, block),
      outline: () => boxPath(box),
    })),
    caption: sentences(openedCaption(view), `Each node is counted in ${membershipWords(view.fit).home}.`),
  };
}
