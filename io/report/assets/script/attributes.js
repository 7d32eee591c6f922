// How the nodes' attributes fall across the blocks.

const NAME_ORDER = new Intl.Collator("en", { numeric: true });

/**
 * @param {Fit} fit
 * @param {Block[]} order
 */
function attributePanels(fit, order) {
  const skipped = fit.attributes.filter((attribute) => attribute.labels.length === 0);
  const unlisted = fit.attributeCount - fit.attributes.length;
  return [
    ...fit.attributes
      .filter((attribute) => attribute.labels.length > 0)
      .map((attribute, i) => attributeFigure(fit, order, attribute, i)),
    skipped.length + unlisted === 0
      ? null
      : html(
          "p",
          { class: "note wide" },
          skipped.length > 0 && [
            "Not drawn, being empty or different for nearly every node: ",
            skipped.map(({ name }, i) => [i > 0 && ", ", html("bdi", {}, name)]),
            ". ",
          ],
          unlisted > 0 &&
            `Only the first ${fit.attributes.length} of ${formatWhole(fit.attributeCount)} attributes are counted.`,
        ),
  ];
}

/**
 * The columns that have any node. Ranges ascend; a category stands by the block that has most of it.
 * @param {Attribute} attribute
 * @param {Block[]} blocks
 */
function attributeColumns({ labels, ranges, counts }, blocks) {
  const columns = [...labels, "(other)", "(none)"].map((text, i) => {
    const column = blocks.map((block) => counts[block.number][i]);
    return {
      text,
      counts: column,
      home: i >= labels.length ? counts.length + i : ranges ? i : column.indexOf(extent(column)[1]),
    };
  });
  return columns
    .filter((column) => sum(column.counts) > 0)
    .sort((a, b) => a.home - b.home || NAME_ORDER.compare(a.text, b.text));
}

/**
 * @param {Fit} fit
 * @param {Block[]} order
 * @param {Attribute} attribute
 * @param {number} index
 */
function attributeFigure(fit, order, attribute, index) {
  const blocks = order.filter((block) => block.number < attribute.counts.length);
  const columns = attributeColumns(attribute, blocks);
  const width = columns.length > 16 ? WIDE : WIDTH;
  const left = 64;
  const texts = columns.map(({ text }) => shorten(text, 20));
  const longest = extent(texts.map((text) => textWidth(text, 11)))[1];
  const cellWidth = Math.min(160, (width - left - 50) / columns.length);
  const cellHeight = blocks.length > 20 ? 15 : 24;
  const slanted = longest > cellWidth - 2;
  const top = 22 + (slanted ? 0.87 * longest : 0);
  const bottom = top + cellHeight * blocks.length;
  /** @param {number} share */
  const shade = (share) => rampColour(BLUES, share);
  const cells = columns.map(({ text, counts }, column) =>
    blocks.map(({ number, size }, row) => {
      const count = counts[row];
      const x = left + cellWidth * column;
      const y = top + cellHeight * row;
      const fill = shade(count / size);
      const shown = formatWhole(count);
      return (
        count > 0 &&
        explained(
          svg(
            "g",
            {},
            svg("rect", { x, y, width: cellWidth - 1, height: cellHeight - 1, fill }),
            label(x + cellWidth / 2, y + cellHeight / 2, shown, {
              size: Math.min(11, (1.6 * cellWidth) / shown.length),
              fill: inkOn(fill),
            }),
          ),
          `${text}: ${formatCount(count, "node")}, ${formatShare(count / size)} of block ${number}`,
        )
      );
    }),
  );
  return figure({
    id: `attribute-${index + 1}`,
    title: `“${attribute.name}” across the blocks`,
    drawing: canvas(
      width,
      bottom + 46,
      cells,
      svg("rect", {
        x: left - 1,
        y: top - 1,
        width: cellWidth * columns.length + 1,
        height: bottom - top + 1,
        fill: "none",
        stroke: RULE,
      }),
      texts.map((text, i) =>
        label(left + cellWidth * (i + 0.5), top - 9, text, {
          size: 11,
          anchor: slanted ? "start" : "middle",
          angle: slanted ? -60 : 0,
        }),
      ),
      blocks.map(({ number }, row) =>
        label(left - 7, top + cellHeight * (row + 0.5), `block ${number}`, { anchor: "end", size: 11 }),
      ),
      colourKey(bottom + 10, "share of the block's nodes", shade, ["0%", "50%", "100%"]),
    ),
    caption: [
      "Each cell counts the nodes that are in its row's block and have its column's value. ",
      blocks.length < order.length && `These are the ${blocks.length} largest blocks.`,
    ],
  });
}
