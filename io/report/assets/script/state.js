// What the reader has chosen. Every figure and table draws from this one state.

import { listColourings } from "./colours.js";
import { isAtStage, joins, matrixSides, membersOf, pairName, stageName } from "./fit.js";
import { legibleLevel } from "./parts.js";
import { edgeShades } from "./shades.js";
/** @import { Colouring } from "./colours.js" */
/** @import { Attribute, Block, Fit, Group, Layer, Member, Stage } from "./fit.js" */

/**
 * @typedef {{kind: "node", node: Member}
 *   | {kind: "group", group: Group}
 *   | {kind: "pair", from: Group, to: Group}
 *   | {kind: "layer", layer: Layer}
 *   | {kind: "stage"} & Stage
 *   | {kind: "cell", attribute: Attribute, index: number, group: Group}} Choice
 *   A cell is the nodes of a group that are in one class of an attribute.
 *
 * @typedef {object} Selection A choice, with what it covers.
 * @property {Choice} choice
 * @property {string} name
 * @property {Set<Block>} blocks Those that it takes in, or has nodes of.
 * @property {Set<Member> | null} nodes Null where it is all the nodes of the blocks.
 * @property {(from: Block, to: Block) => boolean} joins Whether it is a pair that takes in these two.
 *
 * @typedef {object} State
 * @property {Selection | null} selection
 * @property {Group} opened The part of the graph that the figures show.
 * @property {Colouring} colouring
 * @property {number} parameter Which one the estimates show.
 * @property {{narrow: number, wide: number}} widths Of the figures, in pixels.
 */

export class View {
  /** @type {{parts: (keyof State)[], react: () => void}[]} */
  #watchers = [];

  /** @param {Fit} fit */
  constructor(fit) {
    this.fit = fit;
    this.colourings = listColourings(fit);
    this.edgeShades = edgeShades(fit.edges);
    /** @type {State} */
    this.state = {
      selection: null,
      opened: fit.whole,
      colouring: this.colourings[legibleLevel(fit.whole).index],
      parameter: 0,
      widths: { narrow: 0, wide: 0 },
    };
  }

  /**
   * @param {(keyof State)[]} parts
   * @param {() => void} react Called whenever one of the parts is set.
   */
  watch(parts, react) {
    this.#watchers.push({ parts, react });
  }

  /** @param {Partial<State>} changes */
  update(changes) {
    this.state = { ...this.state, ...changes };
    for (const { parts, react } of this.#watchers) if (parts.some((part) => part in changes)) react();
  }

  /**
   * Selects something, and goes back to the whole graph if none of it would show.
   * @param {Choice | null} choice
   */
  choose(choice) {
    const selection = choice && select(this.fit, choice);
    const shown = matrixSides(this.fit, this.state.opened).flat();
    const hidden = selection && choice.kind !== "layer" && !shown.some((block) => selection.blocks.has(block));
    const opening = hidden && this.state.opened !== this.fit.whole && this.#opening(this.fit.whole);
    this.update({ selection, ...(opening || (choice?.kind === "group" && this.#following(choice.group))) });
  }

  /**
   * In the order of the hierarchy, a group of the ladder lies scattered. So the figures change to its level.
   * @param {Group} group
   */
  #following({ level }) {
    const { opened, colouring } = this.state;
    const isElsewhere = opened === this.fit.whole && colouring.level && !colouring.level.series.includes(level);
    return isElsewhere && level !== opened.level && { colouring: this.colourings[level.index] };
  }

  /** @param {Group} group */
  open(group) {
    this.update(this.#opening(group));
  }

  /**
   * Colours by level follow the descent.
   * @param {Group} opened
   */
  #opening(opened) {
    const { colouring } = this.state;
    return { opened, colouring: colouring.level ? this.colourings[legibleLevel(opened).index] : colouring };
  }
}

/**
 * @param {Fit} fit
 * @param {Choice} choice
 * @returns {Selection}
 */
function select(fit, choice) {
  const plain = { choice, nodes: null, joins: () => false };
  switch (choice.kind) {
    case "node":
      return { ...plain, name: choice.node.name, blocks: new Set([choice.node.block]), nodes: new Set([choice.node]) };
    case "group":
      return { ...plain, name: choice.group.name, blocks: new Set(choice.group.blocks) };
    case "pair": {
      const blocks = new Set([...choice.from.blocks, ...choice.to.blocks]);
      return { ...plain, name: pairName(fit, choice), blocks, joins: joins(fit, choice) };
    }
    case "layer":
      return { ...plain, name: choice.layer.label, blocks: new Set() };
    case "stage": {
      const nodes = new Set(fit.nodes.filter((node) => isAtStage(choice, node)));
      const blocks = new Set([...choice.group.blocks, ...(choice.from?.blocks ?? [])]);
      return { ...plain, name: fit.time ? stageName(fit.time, choice) : "", blocks, nodes };
    }
    case "cell": {
      const { attribute, index, group } = choice;
      return {
        ...plain,
        name: cellName(choice),
        blocks: new Set(group.blocks.filter((block) => attribute.counts[block.number].has(index))),
        nodes: new Set(membersOf(group).filter((node) => attribute.classes[node.index] === index)),
      };
    }
  }
}

/** @param {{attribute: Attribute, index: number, group: Group}} cell */
function cellName({ attribute, index, group }) {
  return `${attribute.name}: ${attribute.labels[index]}, in ${group.name}`;
}

/**
 * @param {Selection} selection
 * @param {Member} node
 */
export function covers(selection, node) {
  return selection.nodes ? selection.nodes.has(node) : selection.blocks.has(node.block);
}

/**
 * Whether a thing in a figure or a table should be marked.
 * @param {Selection} selection
 * @param {Choice} thing
 * @returns {boolean}
 */
export function touches(selection, thing) {
  const { choice } = selection;
  const overlaps = (/** @type {Group} */ group) => group.blocks.some((block) => selection.blocks.has(block));
  switch (thing.kind) {
    case "node":
      return covers(selection, thing.node);
    case "group":
      return overlaps(thing.group);
    case "pair": {
      const touched = (/** @type {Group} */ group) => group.blocks.filter((block) => selection.blocks.has(block));
      if (choice.kind !== "pair") return false;
      const targets = touched(thing.to);
      return touched(thing.from).some((from) => targets.some((to) => selection.joins(from, to)));
    }
    case "layer":
      return choice.kind === "layer" && choice.layer === thing.layer;
    case "stage":
      if (choice.kind === "pair")
        return thing.from !== null && touches(selection, { kind: "pair", from: thing.from, to: thing.group });
      return (
        choice.kind === "stage" &&
        choice.window === thing.window &&
        choice.group.name === thing.group.name &&
        choice.from?.name === thing.from?.name
      );
    case "cell": {
      const sameClass =
        choice.kind === "node"
          ? thing.attribute.classes[choice.node.index] === thing.index
          : choice.kind === "cell" && choice.attribute === thing.attribute && choice.index === thing.index;
      return sameClass && overlaps(thing.group);
    }
  }
}
