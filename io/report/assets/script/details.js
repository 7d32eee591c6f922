// Everything that the page knows about the selection.

import { html, note } from "./elements.js";
import { among, blockAt, classCounts, estimateOf, groupsAt, pairName, pairsOf, windowMark } from "./fit.js";
import { layerColumn } from "./layers.js";
import { KIND_MEANINGS, chooser, groupColumn, groupLink, kindName, nodeColumn, nodeTable } from "./lists.js";
import { distinct, formatNumber, formatShare, formatShareEstimate, formatWhole, present, sum } from "./numbers.js";
import { parameterMeaning } from "./parameters.js";
import { profileText } from "./profiles.js";
import { valueText } from "./shades.js";
import { tellingLinks } from "./shares.js";
import { estimateColumn, table } from "./table.js";
import { capitalised, sentences } from "./text.js";
import { estimateCaption, layerNoun, membershipWords } from "./wording.js";
/** @import { Content } from "./elements.js" */
/** @import { Attribute, Block, Fit, Group, Layer, Link, Member, Odds, Pair, Stage } from "./fit.js" */
/** @import { Selection, View } from "./state.js" */
/** @import { Column } from "./table.js" */

/**
 * @param {View} view
 * @param {Selection} selection
 * @returns {Content}
 */
export function detailsOf(view, selection) {
  const { choice } = selection;
  switch (choice.kind) {
    case "node":
      return nodeDetails(view, choice.node);
    case "group":
      return groupDetails(view, choice.group);
    case "pair":
      return pairDetails(view, selection, choice);
    case "cell":
      return cellDetails(view, selection, choice);
    case "layer":
      return layerDetails(view, choice.layer);
    case "stage":
      return stageDetails(view, selection, choice);
  }
}

/** @param {([string, Content] | false)[]} facts */
function factList(facts) {
  return html(
    "dl",
    {},
    present(facts).map(([term, content]) => [html("dt", {}, html("bdi", {}, term)), html("dd", {}, content)]),
  );
}

/**
 * @param {string} title
 * @param {Content[]} content
 */
function part(title, ...content) {
  return html("div", { class: title.toLowerCase().replaceAll(" ", "-") }, html("h3", {}, title), content);
}

/**
 * The groups that hold a group, from the next level up.
 * @param {Fit} fit
 * @param {Group} group
 */
export function groupsAbove(fit, group) {
  return (group.level.index === 0 ? fit.levels : group.level.series)
    .slice(group.level.height + 1)
    .map((level) => groupsAt(level, group.blocks))
    .flatMap((groups) => (groups.length === 1 ? groups : []));
}

/**
 * @param {View} view
 * @param {Group} group
 * @returns {[string, Content] | false}
 */
function aboveFact(view, group) {
  const above = groupsAbove(view.fit, group);
  return above.length > 0 && ["In", above.map((other) => html("div", {}, groupLink(view, other, "name")))];
}

/**
 * @param {View} view
 * @returns {Column<{edge: number}> | false}
 */
function valueColumn({ fit: { edges }, edgeShades: shades }) {
  return (
    shades !== null && {
      title: edges.valueName,
      style: "number",
      value: ({ edge }) => shades.label?.(edges.values[edge]) ?? edges.values[edge],
      cell: ({ edge }) => valueText(shades, edges.values[edge]),
    }
  );
}

/**
 * What the fit knows of an edge, beside its ends.
 * @param {View} view
 * @returns {(Column<{edge: number, repeats: number}> | false)[]}
 */
function edgeColumns(view) {
  const { repeats, layers, edges } = view.fit;
  return [
    valueColumn(view),
    repeats && { title: "Count", style: "number", value: (row) => row.repeats },
    layers.length > 0 && layerColumn(view, ({ edge }) => edges.layers[edge]),
  ];
}

/**
 * Gathers the edges that stand for one count.
 * @template {{edge: number}} Row
 * @param {Fit} fit
 * @param {Row[]} rows
 */
function withoutRepeats({ repeats, edges }, rows) {
  /** @type {Map<string | number, Row & {repeats: number}>} */
  const gathered = new Map();
  for (const row of rows) {
    const key = repeats ? `${edges.from[row.edge]} ${edges.to[row.edge]} ${edges.layers[row.edge]?.label}` : row.edge;
    gathered.set(key, { ...row, repeats: 1 + (gathered.get(key)?.repeats ?? 0) });
  }
  return [...gathered.values()];
}

/**
 * The block that a neighbour was in at the time of an edge, if the page knows.
 * @param {Fit} fit
 * @param {{edge: number, node: Member | undefined, block: Block}} neighbour
 */
function blockOnEdge({ time, edges }, { edge, node, block }) {
  return time ? node && blockAt(node, time.windows.indexOf(edges.layers[edge].window)) : block;
}

/** @param {Odds} odds */
function oddsText({ probability: value, lower, upper, member }) {
  if (lower === undefined || upper === undefined) return formatShare(value);
  return (lower < 1 ? formatShareEstimate({ value, lower, upper }) : formatShare(value)) + (member ? ", a member" : "");
}

/**
 * @param {View} view
 * @param {Member} node
 */
function spellList(view, node) {
  return node.spells.map(({ first, last, block }) => {
    const windows = distinct([first, last]).map((window) => view.fit.time && windowMark(view.fit.time, window));
    return html("div", { class: "spell" }, `${windows.join(" to ")}: `, groupLink(view, block, "name"));
  });
}

/**
 * @param {View} view
 * @param {Member} node
 */
function nodeDetails(view, node) {
  const { fit } = view;
  const { from, to, fromBlock, toBlock, count } = fit.edges;
  /** @type {{edge: number, node: Member | undefined, block: Block, out: boolean}[]} */
  const neighbours = [];
  for (let edge = 0; edge < count; edge++) {
    if (from[edge] === node.position)
      neighbours.push({ edge, node: fit.nodeAt.get(to[edge]), block: toBlock[edge], out: true });
    else if (to[edge] === node.position)
      neighbours.push({ edge, node: fit.nodeAt.get(from[edge]), block: fromBlock[edge], out: false });
  }
  neighbours.sort((a, b) => (b.node?.degree ?? 0) - (a.node?.degree ?? 0));
  const blocks = node.odds.filter(({ probability }) => probability > 0);
  const unlisted = 1 - sum(blocks.map(({ probability }) => probability));
  const odds = blocks.map((own) => html("div", {}, groupLink(view, own.block, "name"), `: ${oddsText(own)}`));
  const activities = fit.activities[node.index] ?? [];
  return [
    factList([
      [membershipWords(fit).heading, [odds, unlisted >= 0.005 && `other blocks: ${formatShare(unlisted)}`]],
      node.spells.length > 0 && ["In windows", spellList(view, node)],
      aboveFact(view, node.block),
      fit.bipartite && ["Side", node.block.side ? "second" : "first"],
      ["Degree", formatWhole(node.degree)],
      activities.length > 0 && [
        activities.length > 1 ? "Activity out, in" : "Activity",
        activities.map((x) => formatNumber(x, 2)).join(", "),
      ],
      ...fit.attributes.map((attribute) => attributeFact(view, attribute, node)),
    ]),
    activities.length > 0 &&
      note("A node with an activity above 0 has larger values on its edges than its block's average node."),
    fit.mixed &&
      note("A node is a member of the block of its largest share, and of any whose 95% interval lies above a tenth."),
    part(
      "Neighbours",
      fit.omitted.edges && note(`${fit.omitted.edges} Of this node's, it has ${formatWhole(neighbours.length)}.`),
      neighbours.length > 0 &&
        table(view, {
          name: `neighbours of ${node.name}`,
          items: withoutRepeats(fit, neighbours),
          columns: [
            nodeColumn(view, "Node", (other) => other.node),
            fit.directed && { title: "Edge", value: ({ out }) => (out ? "out" : "in") },
            ...edgeColumns(view),
            groupColumn(view, "Block", (other) => blockOnEdge(fit, other)),
          ],
        }),
      node.degree === 0 && note("It has none."),
    ),
  ];
}

/**
 * @param {View} view
 * @param {Attribute} attribute
 * @param {Member} node
 * @returns {[string, Content]}
 */
function attributeFact(view, attribute, node) {
  const text = attribute.texts[node.index] ?? "(not in this page)";
  const index = attribute.classes[node.index];
  const content = html("bdi", {}, text || "(none)");
  const hasOwnClass = index < attribute.labels.length - 2;
  return [
    attribute.name,
    hasOwnClass ? chooser(view, { kind: "cell", attribute, index, group: view.fit.whole }, content) : content,
  ];
}

/**
 * The links between a group and each group of its level, itself too, heaviest first.
 * @param {Fit} fit
 * @param {Group} group
 */
function partnersOf(fit, group) {
  const inGroup = among(fit, group.blocks);
  const groupOf = (/** @type {Block} */ block) => (inGroup(block) ? group : group.level.ofBlock[block.number]);
  /** @type {Map<number, Link & {other: Group, pair: Pair}>} */
  const links = new Map();
  for (const pair of pairsOf(fit, group.blocks)) {
    if (pair.edges === 0) break;
    const other = groupOf(inGroup(pair.from) ? pair.to : pair.from);
    const inward = fit.directed && !inGroup(pair.from);
    const key = 2 * other.number + Number(inward);
    const link = links.get(key);
    if (link) link.edges += pair.edges;
    else links.set(key, { from: inward ? other : group, to: inward ? group : other, other, pair, edges: pair.edges });
  }
  return [...links.values()].sort((a, b) => b.edges - a.edges);
}

/**
 * @param {View} view
 * @param {Group} group
 */
function groupDetails(view, group) {
  const { fit } = view;
  const block = fit.blocks[group.number] === group ? group.blocks[0] : null;
  const inGroup = among(fit, group.blocks);
  const members = fit.nodes.filter((node) => inGroup(node.block));
  const partners = partnersOf(fit, group);
  const stability = group.level.stability[group.number];
  const ends = sum(group.blocks.map((own) => own.ends));
  const inner = block?.innerEdges ?? partners.find(({ other }) => other === group)?.edges ?? 0;
  const finer = group.level.series.slice(0, group.level.height).map((level) => groupsAt(level, group.blocks));
  const parts = finer.filter((groups) => groups.length > 1).at(-1) ?? finer[0] ?? [];
  return [
    factList([
      ["Nodes", formatWhole(group.size)],
      block !== null && [
        `${capitalised(membershipWords(fit).measure)} ≥ ${formatShare(fit.sureProbability)}`,
        formatWhole(block.sureNodes),
      ],
      stability !== undefined && ["Stability", formatNumber(stability, 2)],
      block ? block.kind !== "" && ["Kind", kindName(fit, block)] : ["Blocks", formatWhole(group.blocks.length)],
      ends > 0 &&
        !fit.bipartite && [
          "Edge ends inside",
          (!block && fit.omitted.pairs ? "at least " : "") + formatShare((2 * inner) / ends),
        ],
      aboveFact(view, group),
      block !== null && block.telling.length > 0 && ["Most telling", tellingLinks(view, block)],
    ]),
    block && !fit.bipartite && block.kind !== "" && note(KIND_MEANINGS[block.kind]),
    parts.length > 0 &&
      part(
        "Parts",
        table(view, {
          name: `parts of ${group.name}`,
          items: parts.sort((a, b) => b.size - a.size),
          firstRows: 5,
          columns: [
            { title: "Part", value: (own) => own.name, cell: (own) => groupLink(view, own, "name") },
            { title: "Nodes", style: "number", value: (own) => own.size },
          ],
        }),
      ),
    members.length > 0 &&
      part(
        "Members",
        members.length < group.size &&
          note(`The page lists ${formatWhole(members.length)} of them; nodes.csv has them all.`),
        nodeTable(view, `members of ${group.name}`, members, { block: !block }),
      ),
    block && fit.mixed && sharersPart(view, block),
    block && profilePart(view, block),
    partners.length > 0 &&
      part(
        "Partners",
        fit.omitted.pairs && note(fit.omitted.pairs),
        table(view, {
          name: `partners of ${group.name}`,
          items: partners,
          columns: [
            groupColumn(view, capitalised(group.level.noun), (link) => link.other),
            fit.directed && {
              title: "Way",
              value: ({ from, to }) => (from === to ? "inside" : from === group ? "out" : "in"),
            },
            {
              title: "Edges",
              style: "number",
              value: (link) => link.edges,
              cell: ({ from, to, edges }) => chooser(view, { kind: "pair", from, to }, formatWhole(edges)),
            },
            block !== null && estimateColumn(capitalised(fit.parameters[0]), (link) => estimateOf(fit, link.pair, 0)),
          ],
        }),
      ),
  ];
}

/**
 * The nodes that have a share of a block, but a larger one elsewhere.
 * @param {View} view
 * @param {Block} block
 */
function sharersPart(view, block) {
  const items = view.fit.nodes
    .flatMap((node) =>
      node.odds.filter((own, rank) => rank > 0 && own.block === block).map((own) => ({ ...own, node })),
    )
    .sort((a, b) => b.probability - a.probability);
  return (
    items.length > 0 &&
    part(
      "Others with a share",
      view.fit.omitted.nodes && note(view.fit.omitted.nodes),
      table(view, {
        name: `others with a share of ${block.name}`,
        items,
        columns: [
          nodeColumn(view, "Node", ({ node }) => node),
          estimateColumn(
            "Share",
            ({ probability: value, lower = NaN, upper = NaN }) => ({ value, lower, upper }),
            formatShareEstimate,
          ),
          { title: "Member", value: ({ member }) => (member ? "yes" : "no") },
        ],
      }),
    )
  );
}

/**
 * @param {View} view
 * @param {Block} block
 */
function profilePart(view, block) {
  const items = view.fit.profiles.flatMap((profile) =>
    profile.ofBlock[block.number].map((row) => ({ ...row, profile })),
  );
  return (
    items.length > 0 &&
    part(
      "Fitted attributes",
      table(view, {
        name: `attributes of ${block.name}`,
        items,
        columns: [
          { title: "Attribute", style: "names", value: ({ profile }) => profile.name },
          { title: "Value", style: "names", value: ({ text }) => text },
          estimateColumn(
            "Estimate",
            (row) => row,
            (estimate, row) => profileText(row.profile, estimate),
          ),
        ],
      }),
    )
  );
}

/**
 * A table of pairs of blocks within layers.
 * @param {View} view
 * @param {string} name
 * @param {{layer: Layer, pair: Pair}[]} items
 * @param {Column<{layer: Layer, pair: Pair}>} first
 */
function layerPairTable(view, name, items, first) {
  const { parameters, omitted } = view.fit;
  const { parameter } = view.state;
  return [
    omitted.layers && note(omitted.layers),
    table(view, {
      name,
      items,
      columns: [
        first,
        { title: "Edges", style: "number", value: ({ pair }) => pair.edges },
        estimateColumn(capitalised(parameters[parameter]), ({ layer, pair }) => estimateOf(layer, pair, parameter)),
      ],
    }),
  ];
}

/**
 * @param {View} view
 * @param {Layer} layer
 */
function layerDetails(view, layer) {
  const { fit } = view;
  return [
    factList([
      ["Edges", `${formatWhole(layer.edges)}, or ${formatShare(layer.edges / fit.edgeCount)} of all`],
      ["Shows the blocks", layer.carries ? `yes: they save ${formatWhole(layer.saving)} nats` : "no more than chance"],
    ]),
    part(
      "Pairs of blocks",
      layerPairTable(
        view,
        `pairs of ${layer.label}`,
        layer.pairs.map((pair) => ({ layer, pair })),
        {
          title: "Pair",
          value: ({ pair }) => pairName(fit, pair, "label"),
          cell: ({ pair }) => chooser(view, { kind: "pair", ...pair }, pairName(fit, pair, "label")),
        },
      ),
    ),
  ];
}

/**
 * @param {View} view
 * @param {Selection} selection
 * @param {Stage} stage
 */
function stageDetails(view, selection, { group, from, count }) {
  const members = [...(selection.nodes ?? [])];
  return [
    factList([
      ["Nodes", formatWhole(count)],
      from !== null && ["From", groupLink(view, from, "name")],
      [from ? "To" : "In", groupLink(view, group, "name")],
    ]),
    !from && note("These include nodes that have no edge in this window, and rest in their last block."),
    part(
      "Members",
      members.length < count && note(`The page has room to name ${formatWhole(members.length)} of them.`),
      members.length > 0 && nodeTable(view, selection.name, members, {}),
    ),
  ];
}

/**
 * @param {View} view
 * @param {Selection} selection
 * @param {{from: Group, to: Group}} groups
 */
function pairDetails(view, selection, { from, to }) {
  const { fit } = view;
  const pairs = fit.pairs.filter((pair) => selection.joins(pair.from, pair.to));
  const { fromBlock, toBlock, count } = fit.edges;
  const edges = [];
  for (let edge = 0; edge < count; edge++) if (selection.joins(fromBlock[edge], toBlock[edge])) edges.push({ edge });
  const single = from.blocks.length === 1 && to.blocks.length === 1 ? pairs[0] : undefined;
  const inLayers = (single ? fit.layers : []).flatMap((layer) =>
    layer.pairs.filter((pair) => selection.joins(pair.from, pair.to)).map((pair) => ({ layer, pair })),
  );
  const estimates = fit.parameters.flatMap((name, i) =>
    present([single && estimateOf(fit, single, i)]).map((e) => ({ name, ...e })),
  );
  return [
    factList([
      [
        from === to ? "Within" : "Between",
        distinct([from, to]).map((group) => html("div", {}, groupLink(view, group, "name"))),
      ],
      ["Edges", (!single && fit.omitted.pairs ? "at least " : "") + formatWhole(sum(pairs.map((pair) => pair.edges)))],
    ]),
    estimates.length > 0
      ? part(
          "Estimates",
          table(view, {
            name: `estimates ${selection.name}`,
            items: estimates,
            columns: [
              { title: "Parameter", style: "names", value: (e) => e.name },
              estimateColumn("Estimate", (e) => e),
            ],
          }),
          note(sentences(...distinct(estimates.map(({ name }) => parameterMeaning(fit, name))), estimateCaption(fit))),
        )
      : note(sentences("Estimates are for pairs of single blocks that share edges.", fit.omitted.estimates)),
    inLayers.length > 0 &&
      part(
        `By ${layerNoun(fit)}`,
        layerPairTable(
          view,
          `${layerNoun(fit)}s ${selection.name}`,
          inLayers,
          layerColumn(view, ({ layer }) => layer),
        ),
      ),
    edges.length > 0 &&
      part(
        "Edges",
        fit.omitted.edges && note(fit.omitted.edges),
        table(view, {
          name: `edges ${selection.name}`,
          items: withoutRepeats(fit, edges),
          columns: [
            nodeColumn(view, "Source", ({ edge }) => fit.nodeAt.get(fit.edges.from[edge])),
            nodeColumn(view, "Target", ({ edge }) => fit.nodeAt.get(fit.edges.to[edge])),
            ...edgeColumns(view),
          ],
        }),
      ),
  ];
}

/**
 * @param {View} view
 * @param {Selection} selection
 * @param {{attribute: Attribute, index: number, group: Group}} cell
 */
function cellDetails(view, selection, { attribute, index, group }) {
  const { fit } = view;
  const [count, everywhere] = [group, fit.whole].map(({ blocks }) => classCounts(attribute, blocks)[index]);
  const members = [...(selection.nodes ?? [])].sort((a, b) => b.degree - a.degree);
  return [
    factList([
      ["Nodes", formatWhole(count)],
      group !== fit.whole && ["Share", [`${formatShare(count / group.size)} of `, groupLink(view, group, "name")]],
      ["In the whole graph", `${formatShare(everywhere / fit.nodeCount)} have this value`],
    ]),
    part(
      "Members",
      members.length < count && note(`The page has room to name ${formatWhole(members.length)} of them.`),
      members.length > 0 && nodeTable(view, selection.name, members, { block: group.blocks.length > 1 }),
    ),
  ];
}
