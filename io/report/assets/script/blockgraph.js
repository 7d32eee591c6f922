// The graph of blocks, or of their groups. It always covers the whole graph.

import { FAINT, MARK, PAPER, SHAPES, WASH, colourMix, inkOn, mixKey } from "./colours.js";
import { filled, label, lines, outlinedLabel, spacedLabels } from "./drawing.js";
import { pathData, svg } from "./elements.js";
import { figure, openedCaption } from "./figure.js";
import { describeGroup, heaviestLinks, pairName } from "./fit.js";
import { arrowhead, layOut } from "./layout.js";
import { clamp, extent, formatCount, formatShare, formatWhole, sum } from "./numbers.js";
import { LEGIBLE_GROUPS, MAX_PARTS, REST, partsOf } from "./parts.js";
import { numberShades, shadeKey, valueText } from "./shades.js";
import { boxSpot, discSpot } from "./spots.js";
import { touches } from "./state.js";
import { sentences, textWidth } from "./text.js";
import { countingCaption } from "./wording.js";
/** @import { Colouring } from "./colours.js" */
/** @import { Point } from "./drawing.js" */
/** @import { Drawing } from "./figure.js" */
/** @import { Block, Fit, Group, Link } from "./fit.js" */
/** @import { Disc } from "./layout.js" */
/** @import { View } from "./state.js" */

const MAX_COUNTED_PARTS = 6;
const LINK_COLOUR = "var(--link)";

/** @param {View} view */
export function blockGraphFigure(view) {
  if (view.fit.whole.blocks.length < 2) return null;
  return figure(view, {
    id: "block-graph",
    title: "How the blocks connect",
    follows: ["opened", "colouring"],
    draw: (width) => drawBlockGraph(view, width),
  });
}

/**
 * The edges within and between some groups that cover the graph, lightest first.
 * @param {Fit} fit
 * @param {Group[]} parts
 */
function linksAmong(fit, parts) {
  const partOf = fit.blocks.map(() => 0);
  parts.forEach((part, i) => part.blocks.forEach((block) => (partOf[block.number] = i)));
  /**
   * @param {Block} from
   * @param {Block} to
   */
  const indexOf = (from, to) => {
    const [a, b] = [partOf[from.number], partOf[to.number]];
    return fit.directed || a <= b ? a * parts.length + b : b * parts.length + a;
  };
  const links = parts.flatMap((from) =>
    parts.map((to) => ({ from, to, edges: 0, values: /** @type {number[]} */ ([]) })),
  );
  for (const { from, to, edges } of fit.pairs) links[indexOf(from, to)].edges += edges;
  fit.edges.values.forEach((value, i) =>
    links[indexOf(fit.edges.fromBlock[i], fit.edges.toBlock[i])].values.push(value),
  );
  return links.filter((link) => link.edges > 0).sort((a, b) => a.edges - b.edges);
}

/**
 * @param {Group[]} parts
 * @param {Link[]} links Lightest first.
 * @param {number} width
 * @param {number} height
 */
function placeParts(parts, links, width, height) {
  // The rest may dwarf the others, so it is drawn no larger than the largest of them.
  const largest = extent(parts.filter((part) => part.number !== REST).map((part) => part.size))[1];
  const sizes = parts.map((part) => Math.min(part.size, largest));
  const areaPerNode = Math.min(40 ** 2 / largest, (0.11 * width * height) / (Math.PI * sum(sizes)));
  const items = parts.map((part, i) => ({
    radius: Math.max(textWidth(part.label) / 2 + 3, 8, Math.sqrt(areaPerNode * sizes[i])),
    turn: i / parts.length,
  }));
  // Were all links springs, a dense graph would draw together into a ball.
  const springs = heaviestLinks(links, 3).map(({ from, to, edges }) => ({
    from: parts.indexOf(from),
    to: parts.indexOf(to),
    weight: 0.1 + 0.5 * Math.sqrt(edges / links[links.length - 1].edges),
  }));
  const discs = layOut(items, springs, width, height);
  return (/** @type {Group} */ part) => discs[parts.indexOf(part)];
}

/**
 * @param {View} view
 * @param {number} width
 * @returns {Drawing}
 */
function drawBlockGraph(view, width) {
  const { fit, edgeShades } = view;
  const { colouring } = view.state;
  const { level, parts, caption } = partsOf(view, clamp(Math.floor(width / 4.5), LEGIBLE_GROUPS, MAX_PARTS), fit.whole);
  const all = linksAmong(fit, parts);
  const links = all.filter(({ from, to }) => from !== to);
  const height = clamp(140 + 60 * parts.length, 260, Math.min(520, 1.2 * width));
  const discOf = placeParts(parts, links, width, height - 12);
  const heaviest = links.at(-1)?.edges ?? 1;
  const counted = parts.length <= MAX_COUNTED_PARTS;
  const values = links.map((link) => edgeShades?.summary(link.values) ?? NaN);
  // Means spread less than single values do, so they get their own steps.
  const shades =
    edgeShades && !edgeShades.label ? { ...edgeShades, ...numberShades(values, edgeShades.signed) } : edgeShades;
  const curves = links.map((link, i) => {
    const weight = link.edges / heaviest;
    const thickness = Math.max(shades && links.length > 200 ? 0.25 : 0.6, (parts.length > 30 ? 7 : 12) * weight);
    const opacity = shades ? 1 : clamp(Math.sqrt(weight) + 8 / links.length, 0.2, 0.8);
    const curve = linkCurve(
      discOf(link.from),
      discOf(link.to),
      fit.directed ? (links.length > 200 ? 2 : 5) + 1.6 * thickness : 0,
    );
    const text = `${pairName(fit, link)}: ${formatCount(link.edges, "edge")}`;
    return {
      ...curve,
      link,
      negative: values[i] < 0,
      text: shades ? `${text}, ${shades.summaryName} ${valueText(shades, values[i])}` : text,
      draw(marked = false) {
        const colour = shades?.colour(values[i]) ?? (marked ? MARK : LINK_COLOUR);
        const strength = marked ? Math.max(opacity, 0.6) : opacity;
        return [
          lines(curve.d, colour, {
            class: "link",
            "stroke-width": marked ? Math.max(thickness, 1) : thickness,
            "stroke-opacity": strength,
          }),
          curve.head !== "" && svg("path", { d: curve.head, fill: colour, "fill-opacity": strength }),
        ];
      },
    };
  });
  curves.sort((a, b) => Number(a.negative) - Number(b.negative)); // the rarer sign, which the other would hide
  const inside = (/** @type {Group} */ part) => all.find(({ from, to }) => from === part && to === part)?.edges ?? 0;
  const foreground = svg("g", {}, [
    parts.map((part) => partMark(colouring, part, discOf(part))),
    counted &&
      spacedLabels(
        [
          ...parts
            .filter(() => !fit.bipartite)
            .map((part) => {
              const { x, y, radius } = discOf(part);
              return { x: clamp(x, 45, width - 45), y: y + radius + 10, text: `${formatWhole(inside(part))} inside` };
            }),
          ...curves.map(({ at, link }) => ({ ...at(0.4), text: formatWhole(link.edges) })).reverse(),
        ],
        outlinedLabel,
      ),
  ]);
  return {
    height,
    content: [curves.map((curve) => curve.draw()), foreground],
    keys: [
      shades && links.length > 0 && shadeKey(shades.summaryName, shades, values),
      mixKey(
        colouring,
        level,
        parts.filter((part) => part.number !== REST).flatMap((part) => part.blocks),
      ),
    ],
    spots: parts.map((group) => discSpot(discOf(group), { kind: "group", group }, () => describeGroup(group))),
    spotAt(point) {
      const curve = [...curves].reverse().find(({ passes }) => passes(point));
      if (!curve) return null;
      const { from, to } = curve.link;
      return {
        ...boxSpot({ ...point, width: 0, height: 0 }, { kind: "pair", from, to }, () => curve.text),
        outline: () => curve.d,
      };
    },
    marks(selection) {
      if (selection.choice.kind === "layer") return null;
      const chosen = new Set(parts.filter((group) => touches(selection, { kind: "group", group })));
      const isPair = selection.choice.kind === "pair";
      const near = curves.filter(({ link }) =>
        isPair ? touches(selection, { kind: "pair", ...link }) : chosen.has(link.from) || chosen.has(link.to),
      );
      return [
        svg("rect", { width, height, fill: PAPER, "fill-opacity": 0.75 }),
        near.map((curve) => curve.draw(true)),
        foreground.cloneNode(true),
      ];
    },
    caption: sentences(
      openedCaption(view),
      caption,
      countingCaption(fit),
      `Each numbered disc is a ${level.noun}, sized by its nodes.`,
      links.length > 0
        ? `A line joins any two that share edges, and its width shows how many: the widest stands for ${formatWhole(heaviest)}.`
        : "No edge joins two of them.",
      links.length > 0 &&
        !fit.bipartite &&
        `The lines hold ${formatShare(sum(links.map((link) => link.edges)) / fit.edgeCount)} of the edges${fit.omitted.pairs ? "" : ", and the discs the others"}.`,
      fit.omitted.pairs,
      shades && fit.omitted.edges && `${fit.omitted.edges} The lines' colours come from it.`,
      fit.valuesOnly && "Here edges only say which pairs were observed; their values set the blocks apart.",
    ),
  };
}

/**
 * A numbered disc, cut like a pie if its nodes have several colours. The rest is left plain.
 * @param {Colouring} colouring
 * @param {Group} part
 * @param {Disc} disc
 */
function partMark(colouring, part, { x, y, radius }) {
  const mix = part.number === REST ? [] : colourMix(colouring, part.blocks);
  const fill = mix.length === 1 ? mix[0].swatch.colour : WASH;
  const rim = (/** @type {number} */ share) =>
    pathData`${x + radius * Math.sin(2 * Math.PI * share)} ${y - radius * Math.cos(2 * Math.PI * share)}`;
  const slices = mix.map(({ swatch, start, end }) => ({
    colour: swatch.colour,
    d: `${pathData`M${x} ${y}`}L${rim(start)}${pathData`A${radius} ${radius} 0 ${Number(end - start > 0.5)} 1`} ${rim(end)}z`,
  }));
  return svg(
    "g",
    { class: "part" },
    svg("path", { d: SHAPES[0](x, y, radius), fill, stroke: mix.length > 0 ? PAPER : FAINT }),
    mix.length > 1 ? [filled(slices), outlinedLabel(x, y, part.label)] : label(x, y, part.label, { fill: inkOn(fill) }),
  );
}

/**
 * A line, or an arrow that bends so as to clear the one coming back.
 * @param {Disc} from
 * @param {Disc} to
 * @param {number} head The size of the arrowhead, or 0.
 */
function linkCurve(from, to, head) {
  const bend = head ? 0.15 : 0;
  const via = { x: (from.x + to.x) / 2 + bend * (to.y - from.y), y: (from.y + to.y) / 2 - bend * (to.x - from.x) };
  const short = head ? Math.min(1, (to.radius + 0.8 * head) / Math.hypot(to.x - via.x, to.y - via.y)) : 0;
  const end = { x: to.x + short * (via.x - to.x), y: to.y + short * (via.y - to.y) };
  /** @param {number} t How far along. */
  const at = (t) => ({
    x: (1 - t) ** 2 * from.x + 2 * t * (1 - t) * via.x + t ** 2 * to.x,
    y: (1 - t) ** 2 * from.y + 2 * t * (1 - t) * via.y + t ** 2 * to.y,
  });
  return {
    d: pathData`M${from.x} ${from.y}Q${via.x} ${via.y} ${end.x} ${end.y}`,
    head: head ? arrowhead(via, to, head) : "",
    at,
    /** @param {Point} point */
    passes({ x, y }) {
      const [dx, dy] = [to.x - from.x, to.y - from.y];
      const nearest = at(clamp(((x - from.x) * dx + (y - from.y) * dy) / (dx * dx + dy * dy), 0, 1));
      return Math.hypot(nearest.x - x, nearest.y - y) < 4;
    },
  };
}
