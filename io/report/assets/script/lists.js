// The lists of blocks and nodes, and the links in them.

import { button, html, note, svg } from "./elements.js";
import { formatShare, formatShareEstimate, present } from "./numbers.js";
import { parameterMeaning } from "./parameters.js";
import { estimateColumn, listPanel, shareColumn, table } from "./table.js";
import { capitalised, sentences, shortenApart } from "./text.js";
import { countingCaption, estimateCaption, membershipWords } from "./wording.js";
/** @import { Content } from "./elements.js" */
/** @import { Block, Fit, Group, Member } from "./fit.js" */
/** @import { Choice, View } from "./state.js" */
/** @import { Column } from "./table.js" */

const LEADERS_SHOWN = 5;

/** @type {Record<string, string>} */
export const KIND_MEANINGS = {
  community: "A community is linked inside more than by chance, and keeps at least half of its edge ends there.",
  cluster: "A cluster is linked inside more than by chance, but most of its edge ends lead out.",
  core: "A core is a block whose main partner is its periphery.",
  periphery:
    "A periphery is linked more than by chance to a partner with at least twice its mean degree, and has more edge ends there than inside.",
  side: "A side is linked more than by chance to its partner, and less to itself.",
  isolated: "An isolated block's nodes have no edges.",
  unclear:
    "A block's kind is unclear if its intervals bear out no other, or if the blocks were imposed and fit no better than one.",
};

/**
 * @param {View} view
 * @param {Choice} choice
 * @param {Content[]} content
 */
export function chooser(view, choice, ...content) {
  return button(content, () => view.choose(choice), { class: "link" });
}

/**
 * @param {View} view
 * @param {Member} node
 */
function nodeLink(view, node) {
  return chooser(view, { kind: "node", node }, html("bdi", {}, node.name.trim() ? node.name : `“${node.name}”`));
}

/**
 * A group's own mark and its number, or its whole name.
 * @param {View} view
 * @param {Group} group
 * @param {"label" | "name"} form
 */
export function groupLink(view, group, form = "label") {
  const swatch = view.colourings[group.level.index]?.level && view.colourings[group.level.index].swatches[group.number];
  const mark = swatch?.shape && svg("path", { d: swatch.shape(6.5, 6.5, 5), fill: swatch.colour });
  const badge = mark ? svg("svg", { class: "badge", width: 13, height: 13, "aria-hidden": "true" }, mark) : null;
  return chooser(view, { kind: "group", group }, badge, group[form]);
}

/**
 * @template Item
 * @param {View} view
 * @param {string} title
 * @param {(item: Item) => Group | undefined} groupOf
 * @returns {Column<Item>}
 */
export function groupColumn(view, title, groupOf) {
  return {
    title,
    value: (item) => groupOf(item)?.number ?? NaN,
    cell: (item) => present([groupOf(item)]).map((group) => groupLink(view, group)),
  };
}

/**
 * @template Item
 * @param {View} view
 * @param {string} title
 * @param {(item: Item) => Member | undefined} nodeOf
 * @returns {Column<Item>}
 */
export function nodeColumn(view, title, nodeOf) {
  return {
    title,
    style: "names",
    value: (item) => nodeOf(item)?.name ?? "",
    cell(item) {
      const node = nodeOf(item);
      return node ? nodeLink(view, node) : "(not listed)";
    },
  };
}

/**
 * @param {Fit} fit
 * @param {Block} block
 */
export function kindName(fit, block) {
  return fit.bipartite && block.size > 0 ? `${block.side ? "second" : "first"} side` : block.kind;
}

/**
 * @param {Fit} fit
 * @param {Block} block
 */
function mainPartner(fit, block) {
  return block.ends > 2 * block.innerEdges ? fit.blocks[block.partner] : undefined;
}

/** @param {View} view */
export function blockPanel(view) {
  const { fit } = view;
  const kinds = Object.keys(KIND_MEANINGS).filter((kind) => fit.blocks.some((block) => block.kind === kind));
  const { stability } = fit.levels[0];
  const words = membershipWords(fit);
  const wiring = capitalised(fit.parameters[0] ?? "");
  const leaders = (/** @type {Block} */ block) => block.members.slice(0, LEADERS_SHOWN);
  /** @type {(Column<Block> | false)[]} */
  const columns = [
    groupColumn(view, "Block", (block) => block),
    {
      title: "Leading members",
      style: "names",
      value: (block) =>
        leaders(block)
          .map((node) => node.name)
          .join(", "),
      cell: (block) =>
        shortenApart(
          leaders(block).map((node) => node.name),
          200,
        ).map((name, i, all) => [
          chooser(view, { kind: "node", node: block.members[i] }, html("bdi", {}, name), i < all.length - 1 && ","),
          " ",
        ]),
    },
    { title: "Nodes", style: "number", value: (block) => block.size },
    estimateColumn(
      fit.time ? "Share of all windows" : "Share of the nodes",
      (block) => block.share,
      formatShareEstimate,
    ),
    shareColumn(`With ${formatShare(fit.sureProbability)}`, (block) => block.sureNodes / block.size),
    stability.length > 0 && {
      title: "Stability",
      style: "number",
      value: (block) => stability[block.number],
      cell: (block) => stability[block.number].toFixed(2),
    },
    { title: "Mean degree", style: "number", value: (block) => block.ends / block.size },
    kinds.length > 0 && { title: "Kind", value: (block) => kindName(fit, block) },
    !fit.bipartite && shareColumn("Edge ends inside", (block) => (2 * block.innerEdges) / block.ends),
    kinds.length > 0 && !fit.bipartite && estimateColumn(`${wiring} inside`, (block) => block.inside),
    kinds.length > 0 && groupColumn(view, "Main partner", (block) => mainPartner(fit, block)),
    kinds.length > 0 && estimateColumn(`${wiring} with it`, (block) => block.withPartner),
  ];
  return html(
    "div",
    { class: "panel wide" },
    note(
      sentences(
        "A node's degree is its number of edges, and the leading members have the highest.",
        `“With ${formatShare(fit.sureProbability)}” is the part of the members whose ${words.own} is at least that. Brackets hold 95% intervals.`,
        estimateCaption(fit) || countingCaption(fit),
        stability.length > 0 &&
          "Stability, from 0 to 1, is how far a block comes back in the fit's other independent searches.",
        kinds.length > 0 &&
          `A block's main partner is the other block with which it shares most edges. ${parameterMeaning(fit, fit.parameters[0])}`,
      ),
    ),
    table(view, {
      name: "blocks",
      columns,
      items: fit.blocks,
      choice: (group) => ({ kind: "group", group }),
      firstRows: 20,
    }),
    !fit.bipartite && kinds.length > 0 && note(sentences(...kinds.map((kind) => KIND_MEANINGS[kind]))),
  );
}

/**
 * The file also has the columns that are not shown, and the attributes.
 * @param {View} view
 * @param {string} name
 * @param {Member[]} nodes
 * @param {{block?: boolean, runnerUp?: boolean, marked?: boolean}} shown
 */
export function nodeTable(view, name, nodes, { block = false, runnerUp = false, marked = false }) {
  const { fit } = view;
  const { measure } = membershipWords(fit);
  /**
   * @param {boolean} visible
   * @param {Column<Member>} column
   * @returns {Column<Member>}
   */
  const shownIf = (visible, column) => (visible ? column : { ...column, style: "saved" });
  /** @type {(Column<Member> | false)[]} */
  const columns = [
    nodeColumn(view, "Node", (node) => node),
    { title: "Degree", style: "number", value: (node) => node.degree },
    shownIf(
      block,
      groupColumn(view, "Block", (node) => node.block),
    ),
    shareColumn(capitalised(measure), (node) => node.probability),
    shownIf(
      runnerUp,
      groupColumn(view, "Next block", (node) => node.odds[1]?.block),
    ),
    shownIf(
      runnerUp,
      shareColumn(`Its ${measure}`, (node) => node.odds[1]?.probability ?? NaN),
    ),
    fit.bipartite && { title: "Side", style: "saved", value: (node) => node.block.side },
    ...fit.attributes
      .filter(({ texts }) => texts.length > 0)
      .map(({ name, texts }) => shownIf(false, { title: name, value: (node) => texts[node.index] })),
  ];
  return table(view, { name, columns, items: nodes, choice: marked ? (node) => ({ kind: "node", node }) : undefined });
}

/** @param {View} view */
export function nodePanels(view) {
  const { fit } = view;
  const words = membershipWords(fit);
  const doubtful = fit.nodes
    .filter((node) => node.probability < 0.999 && node.degree > 0)
    .sort((a, b) => a.probability - b.probability);
  return [
    listPanel(
      "all-nodes",
      fit.omitted.nodes ? "The leading nodes" : "All nodes",
      note(sentences(words.meaning, fit.omitted.nodes)),
      nodeTable(view, "all nodes", fit.nodes, { block: true, marked: true }),
    ),
    fit.blocks.length > 1 &&
      listPanel(
        "uncertain",
        `The ${words.loosest}`,
        note(
          doubtful.length > 0
            ? sentences(
                `These have a ${words.measure} under 99.9%. Nodes with no edge are left out.`,
                fit.omitted.nodes,
              )
            : `Every node that has an edge has a ${words.measure} of at least 99.9%.`,
        ),
        doubtful.length > 0 && nodeTable(view, words.loosest, doubtful, { block: true, runnerUp: true, marked: true }),
      ),
  ];
}
