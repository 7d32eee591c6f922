// The tables of blocks and nodes, and the search.

/**
 * @template Item
 * @typedef {{title: string, cell: (item: Item) => Content, style?: "number" | "names"}} Column
 */

const LEADERS_SHOWN = 6;
const LEAST_CERTAIN_SHOWN = 100;

/**
 * A table that shows its first rows, and more on request.
 * @template Item
 * @param {(Column<Item> | false)[]} candidates
 * @param {Item[]} items
 * @param {number} firstRows
 */
function pagedTable(candidates, items, firstRows) {
  const columns = candidates.filter((column) => column !== false);
  const body = html("tbody", {});
  const more = button("", () => show(Math.max(50, body.rows.length)));
  /** @param {number} count */
  const show = (count) => {
    populate(
      body,
      {},
      items.slice(body.rows.length, body.rows.length + count).map((item) =>
        html(
          "tr",
          {},
          columns.map(({ cell, style = "" }) => html("td", { class: style }, cell(item))),
        ),
      ),
    );
    more.textContent = `Show more (${formatWhole(items.length - body.rows.length)} left)`;
    more.hidden = body.rows.length === items.length;
  };
  show(firstRows);
  const head = html(
    "tr",
    {},
    columns.map(({ title, style = "" }) => html("th", { class: style, scope: "col" }, title)),
  );
  return [html("div", { class: "scroll" }, html("table", {}, html("thead", {}, head), body)), more];
}

/**
 * @param {Fit} fit
 * @param {number} block
 */
function blockBadge(fit, block) {
  return [
    svg("svg", { class: "mark", width: 13, height: 13 }, blockMark(fit, block, { x: 6.5, y: 6.5 }, 5)),
    String(block),
  ];
}

/** @type {Record<string, string>} */
const KIND_MEANINGS = {
  community: "A community is densely linked inside, and so is its partner.",
  core: "A core is dense inside, and holds together a sparser partner.",
  periphery: "A periphery is tied more to a denser partner than to itself.",
  side: "A side and its partner link to each other more than within themselves.",
  isolated: "An isolated block's nodes have no edges.",
};

/** @param {Fit} fit */
function blockPanel(fit) {
  const kinds = Object.keys(KIND_MEANINGS).filter((kind) => fit.blocks.some((block) => block.kind === kind));
  /** @type {(Column<Block> | false)[]} */
  const columns = [
    { title: "Block", cell: (b) => blockBadge(fit, b.number) },
    kinds.length > 0 && {
      title: "Kind",
      cell: (b) => (fit.bipartite && b.size > 0 ? `${b.side ? "second" : "first"} side` : b.kind),
    },
    { title: "Nodes", style: "number", cell: (b) => formatWhole(b.size) },
    {
      title: "Share, 95% interval",
      style: "number",
      cell: (b) => `${formatShare(b.share.lower)} to ${formatShare(b.share.upper)}`,
    },
    { title: "Mean degree", style: "number", cell: (b) => b.size > 0 && formatNumber(b.ends / b.size) },
    !fit.bipartite && {
      title: "Edge ends inside",
      style: "number",
      cell: (b) => b.ends > 0 && formatShare((2 * b.innerEdges) / b.ends),
    },
    kinds.length > 0 && { title: "Main partner", cell: (b) => b.ends > 2 * b.innerEdges && blockBadge(fit, b.partner) },
    { title: "Surely placed", style: "number", cell: (b) => b.size > 0 && formatShare(b.sureNodes / b.size) },
    {
      title: "Leading members",
      style: "names",
      cell: (b) =>
        b.members.slice(0, LEADERS_SHOWN).map((node, i) => [i > 0 && ", ", html("bdi", {}, shorten(node.name, 40))]),
    },
  ];
  return html(
    "div",
    { class: "panel wide" },
    pagedTable(columns, fit.blocks, 20),
    html(
      "p",
      { class: "note" },
      "A node's degree is its number of edges, and the leading members have the highest. ",
      kinds.length > 0 && "A block's main partner is the other block with which it shares most edges. ",
      !fit.bipartite && kinds.map((kind) => `${KIND_MEANINGS[kind]} `),
      `A node is surely placed at a probability of ${formatShare(fit.sureProbability)} or more.`,
    ),
  );
}

/**
 * @param {Fit} fit
 * @param {Member[]} nodes
 */
function nodeTable(fit, nodes) {
  /** @type {(Column<Member> | false)[]} */
  const columns = [
    { title: "Node", style: "names", cell: (node) => html("bdi", {}, node.name) },
    fit.bipartite && { title: "Side", cell: (node) => (fit.blocks[node.block].side ? "second" : "first") },
    { title: "Degree", style: "number", cell: (node) => formatWhole(node.degree) },
    { title: "Block", cell: (node) => blockBadge(fit, node.block) },
    { title: "Probability", style: "number", cell: (node) => formatShare(node.probability) },
    {
      title: "Next likeliest",
      cell: (node) =>
        node.secondProbability >= 0.001 && [blockBadge(fit, node.second), ` (${formatShare(node.secondProbability)})`],
    },
  ];
  return pagedTable(columns, nodes, 10);
}

/**
 * Text without case or accents.
 * @param {string} text
 */
function fold(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

/** @param {Fit} fit */
function searchPanel(fit) {
  const input = html("input", { type: "search", placeholder: "Type part of a name", "aria-label": "Node name" });
  const status = html("p", { class: "note", role: "status" });
  const results = html("div", {});
  const entries = fit.nodes
    .map((node) => ({ node, name: fold(node.name) }))
    .sort((a, b) => b.node.degree - a.node.degree);
  const partial = fit.nodes.length < fit.nodeCount;
  const search = () => {
    const query = fold(input.value.trim());
    /** @param {string} name */
    const closeness = (name) => Number(name === query) + Number(name.startsWith(query));
    const found = entries
      .filter(({ name }) => name.includes(query))
      .sort((a, b) => closeness(b.name) - closeness(a.name));
    replaceContent(
      results,
      found.length > 0 &&
        nodeTable(
          fit,
          found.map(({ node }) => node),
        ),
    );
    replaceContent(
      status,
      query ? `${formatCount(found.length, "node")} found. ` : "Nodes with most edges come first. ",
      partial &&
        `The search covers the ${formatWhole(fit.nodes.length)} leading nodes of ${formatWhole(fit.nodeCount)}; nodes.csv has them all.`,
    );
  };
  input.addEventListener("input", search);
  search();
  return html("div", { id: "search", class: "panel" }, html("h3", {}, "Find a node"), input, status, results);
}

/** @param {Fit} fit */
function uncertainPanel(fit) {
  if (fit.blocks.length === 1) return null;
  const nodes = fit.nodes
    .filter((node) => node.probability < 0.999 && node.degree > 0)
    .sort((a, b) => a.probability - b.probability)
    .slice(0, LEAST_CERTAIN_SHOWN);
  return html(
    "div",
    { id: "uncertain", class: "panel" },
    html("h3", {}, "The least certain nodes"),
    html(
      "p",
      { class: "note" },
      nodes.length > 0
        ? "These have too few edges to tell, or stand between blocks. Nodes with no edge are left out."
        : "Every node that has an edge is at least 99.9% sure of its block.",
    ),
    nodes.length > 0 && nodeTable(fit, nodes),
  );
}
