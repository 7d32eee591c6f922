// Unpacks the page's data. Long columns are base64 of varints or of float64s.

/**
 * @typedef {{value: number, lower: number, upper: number}} Estimate
 * @typedef {Estimate & {from: number, to: number, parameter: string, edges: number}} Pair
 * @typedef {{from: number, to: number, edges: number}} Link
 * @typedef {{from: number, to: number, value: number}} Edge The ends are positions.
 *
 * @typedef {object} Block
 * @property {number} number
 * @property {number} start The position of its first node. Nodes are lined up by block, then by falling degree.
 * @property {number} size
 * @property {number} sureNodes
 * @property {number} side
 * @property {number} ends
 * @property {number} innerEdges
 * @property {number} partner The other block with which it shares most edges.
 * @property {string} kind
 * @property {Estimate} share
 * @property {Member[]} members Its listed nodes.
 *
 * @typedef {object} Member
 * @property {string} name
 * @property {number} degree
 * @property {number} block
 * @property {number} probability
 * @property {number} second
 * @property {number} secondProbability
 *
 * @typedef {object} Attribute
 * @property {string} name
 * @property {string[]} labels
 * @property {boolean} ranges
 * @property {number[][]} counts By block: for each label, then for other values, then for none.
 *
 * @typedef {object} Fit
 * @property {number} nodeCount
 * @property {number} edgeCount
 * @property {boolean} directed
 * @property {boolean} bipartite
 * @property {boolean} valuesOnly Edges only say which pairs were observed.
 * @property {boolean} converged
 * @property {number} sureProbability
 * @property {Block[]} blocks
 * @property {number[][]} parents For each level, the group above each block or group.
 * @property {Member[]} nodes All of them, or the leading ones, in order of position.
 * @property {Edge[]} edges All of them, or a sample.
 * @property {string | null} valueName Null unless values were modelled.
 * @property {string[]} levels The labels that categorical values index.
 * @property {Pair[]} pairs Those with most edges first.
 * @property {boolean} pairsComplete
 * @property {Link[]} links The pairs that have edges, once each.
 * @property {(Estimate & {name: string})[]} coefficients
 * @property {Attribute[]} attributes
 * @property {number} attributeCount
 * @property {number[][]} search Blocks and description length; the result's come last.
 * @property {number[]} gradientNorms
 */

const KINDS = ["", "community", "core", "periphery", "side", "isolated"];

/**
 * @param {any} data
 * @returns {Fit}
 */
function decodeFit(data) {
  const nodes = decodeNodes(data.nodes);
  const blocks = decodeBlocks(data.blocks, data.nodeCount);
  for (const node of nodes) blocks[node.block].members.push(node);
  const values = reals(data.edges.values);
  const estimates = decodeEstimates(data.pairs.estimates);
  const pairs = rows(integers(data.pairs.keys), 4).map(([from, to, parameter, edges], i) => ({
    from,
    to,
    edges,
    parameter: data.pairs.parameters[parameter],
    ...estimates[i],
  }));
  return {
    ...data,
    blocks,
    nodes,
    pairs,
    parents: data.parents ?? [],
    edges: rows(integers(data.edges.ends), 2).map(([from, to], i) => ({ from, to, value: values[i] ?? NaN })),
    valueName: values.length ? data.edges.valueName || "value" : null,
    levels: data.edges.levels ?? [],
    pairsComplete: data.pairs.complete,
    links: pairs.filter((p) => p.edges > 0 && p.parameter === pairs[0].parameter),
    coefficients: decodeEstimates(data.coefficients.estimates).map((e, i) => ({
      ...e,
      name: data.coefficients.names[i],
    })),
    attributes: (data.attributes ?? []).map(decodeAttribute),
    search: rows(reals(data.search), 2),
    gradientNorms: reals(data.gradientNorms),
  };
}

/**
 * @param {any} columns
 * @returns {Member[]}
 */
function decodeNodes(columns) {
  const probabilities = rows(shares(columns.probabilities), 2);
  return rows(integers(columns.keys), 3).map(([degree, block, second], i) => {
    const [probability, secondProbability] = probabilities[i];
    return { name: columns.names[i], degree, block, probability, second, secondProbability };
  });
}

/**
 * @param {any} columns
 * @param {number} nodeCount
 * @returns {Block[]}
 */
function decodeBlocks(columns, nodeCount) {
  const intervals = rows(shares(columns.shares), 2);
  let end = 0;
  return rows(integers(columns.totals), 7).map(([size, sureNodes, side, ends, innerEdges, partner, kind], number) => {
    const [lower, upper] = intervals[number];
    const share = { value: size / nodeCount, lower, upper };
    end += size;
    return {
      number,
      start: end - size,
      size,
      sureNodes,
      side,
      ends,
      innerEdges,
      partner,
      kind: KINDS[kind],
      share,
      members: [],
    };
  });
}

/**
 * @param {any} table
 * @returns {Attribute}
 */
function decodeAttribute({ name, labels = [], ranges, counts }) {
  return { name, labels, ranges, counts: rows(integers(counts), labels.length + 2) };
}

/**
 * @param {string | null} column
 * @returns {Estimate[]}
 */
function decodeEstimates(column) {
  return rows(reals(column), 3).map(([value, lower, upper]) => ({ value, lower, upper }));
}

/** @param {string | null} column */
function bytes(column) {
  const text = atob(column ?? "");
  return new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
}

/** @param {string | null} column */
function integers(column) {
  const numbers = [];
  let number = 0;
  let unit = 1;
  for (const byte of bytes(column)) {
    number += (byte & 127) * unit;
    unit *= 128;
    if (byte < 128) {
      numbers.push(number);
      number = 0;
      unit = 1;
    }
  }
  return numbers;
}

/** @param {string | null} column */
function shares(column) {
  return integers(column).map((millionths) => millionths / 1e6);
}

/** @param {string | null} column */
function reals(column) {
  const view = new DataView(bytes(column).buffer);
  return range(view.byteLength / 8).map((i) => view.getFloat64(8 * i, true));
}

/**
 * @param {number[]} numbers
 * @param {number} width
 */
function rows(numbers, width) {
  return range(numbers.length / width).map((i) => numbers.slice(i * width, (i + 1) * width));
}
