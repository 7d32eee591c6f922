// The sizes of the blocks.

/**
 * @param {Fit} fit
 * @param {number} width
 */
function sizeFigure({ blocks }, width) {
  if (blocks.length < 2) return null;
  const height = width > WIDTH ? 220 : clamp(140 + 60 * blocks.length, 260, 440);
  const top = 10;
  const bottom = height - 40;
  const left = 72;
  const right = width - 6;
  const [smallest, largest] = extent(blocks.map((block) => block.size || NaN));
  const log = largest > 100 * smallest;
  const y = scale([log ? 1 : 0, largest], bottom, top, { log, whole: true });
  const base = log ? bottom : y.at(0);
  const step = (right - left) / blocks.length;
  const gap = step > 4 ? 0.15 * step : 0;
  /** @param {number} block */
  const xAt = (block) => left + step * block;
  const stride = Math.ceil(blocks.length / width);
  const numbered = step > 16 ? range(blocks.length) : evenTicks(0, blocks.length - 1);
  const bars = blocks
    .filter((block) => block.size > 0 && block.number % stride === 0)
    .map((block) =>
      explained(
        svg("rect", {
          x: xAt(block.number) + gap,
          y: y.at(block.size),
          width: stride * step - gap,
          height: base - y.at(block.size),
          fill: step > 4 ? blockColour(block.number) : ACCENT,
          "shape-rendering": "crispEdges",
        }),
        describeBlock(block),
      ),
    );
  return figure({
    id: "sizes",
    title: "The sizes of the blocks",
    drawing: canvas(
      width,
      height,
      leftAxis(y, left, right, log ? "nodes (log scale)" : "nodes"),
      bars,
      numbered.map((block) => label(xAt(block + 0.5) + gap / 2, bottom + 11, String(block), { size: 11, fill: FAINT })),
      label(xAt(blocks.length / 2), bottom + 29, "block"),
    ),
    caption: "Each node is counted in its most probable block.",
  });
}
