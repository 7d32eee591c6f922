// One axis of the adjacency matrix: its nodes in order of block, and the stretch of them in view.

import { clamp, intervalAt, range } from "./numbers.js";
/** @import { Block, Fit, Group, Level, Member } from "./fit.js" */

const MAX_MATRIX_CELLS = 250;
export const BAND_WIDTH = 9;

/** @typedef {{from: number, to: number}} Stretch Of places along an axis; to is just past its end. */

export class MatrixAxis {
  /** @type {number[]} Each block's first place, by its number. */
  #offsets = [];
  /** Where the axis starts on the page, and how long it is there. */
  origin = 0;
  length = 0;
  nodesPerCell = 1;

  /**
   * @param {Fit} fit
   * @param {Block[]} blocks
   * @param {number} from
   * @param {number} share The stretch in view, in shares of the axis.
   */
  constructor(fit, blocks, from, share) {
    this.fit = fit;
    this.blocks = blocks;
    this.total = 0;
    this.starts = blocks.map((block) => (this.total += block.size) - block.size);
    this.#offsets = fit.blocks.map(() => NaN);
    blocks.forEach((block, i) => (this.#offsets[block.number] = this.starts[i]));
    this.span = clamp(Math.round(share * this.total), 1, this.total);
    this.first = Math.min(Math.round(from * this.total), this.total - this.span);
    this.shown = blocks.slice(
      intervalAt(this.starts, this.first),
      intervalAt(this.starts, this.first + this.span - 1) + 1,
    );
  }

  /**
   * @param {number} origin
   * @param {number} length
   */
  lay(origin, length) {
    this.origin = origin;
    this.length = length;
    // Cells of a whole number of nodes keep stripes out of the picture.
    this.nodesPerCell = Math.ceil(this.span / Math.min(MAX_MATRIX_CELLS, Math.floor(length / 1.5)));
  }

  get cells() {
    return Math.ceil(this.span / this.nodesPerCell);
  }

  /**
   * Where a node stands along the axis, or NaN if it does not.
   * @param {Block} block
   * @param {number} position
   */
  placeOf(block, position) {
    return this.#offsets[block.number] + position - block.start;
  }

  /**
   * A node's cell, or −1 if it is out of view.
   * @param {Block} block
   * @param {number} position
   */
  cellOf(block, position) {
    const place = this.placeOf(block, position) - this.first;
    return place >= 0 && place < this.span ? Math.floor(place / this.nodesPerCell) : -1;
  }

  /** @param {number} place */
  blockAt(place) {
    return this.blocks[intervalAt(this.starts, place)];
  }

  /** @param {number} place */
  nodeAt(place) {
    const block = this.blockAt(place);
    return this.fit.nodeAt.get(block.start + place - this.#offsets[block.number]);
  }

  /** @param {number} pixel */
  placeAt(pixel) {
    return this.first + Math.floor(((pixel - this.origin) * this.span) / this.length);
  }

  /**
   * The part of the page that a stretch takes.
   * @param {Stretch} stretch
   */
  pixels({ from, to }) {
    const [start, end] = [from, to].map((place) => this.length * clamp((place - this.first) / this.span, 0, 1));
    return { start: this.origin + start, size: end - start };
  }

  /** @param {number} cell */
  stretchOfCell(cell) {
    const from = this.first + cell * this.nodesPerCell;
    return { from, to: Math.min(from + this.nodesPerCell, this.first + this.span) };
  }

  /** The places in view. */
  places() {
    return range(this.span).map((i) => this.first + i);
  }

  /**
   * Cuts the blocks in view into runs that share their group at a level.
   * @param {Level} level
   */
  runs(level) {
    /** @type {(Stretch & {group: Group, blocks: Block[]})[]} */
    const runs = [];
    for (const block of this.shown) {
      const [group, from] = [level.ofBlock[block.number], this.#offsets[block.number]];
      if (runs.at(-1)?.group !== group) runs.push({ group, from, to: from, blocks: [] });
      runs[runs.length - 1].to += block.size;
      runs[runs.length - 1].blocks.push(block);
    }
    return runs;
  }

  /**
   * The stretches that some blocks or nodes take, with neighbours joined.
   * @param {Iterable<Block>} blocks
   * @param {Iterable<Member> | null} nodes If given, these alone.
   */
  stretchesOf(blocks, nodes = null) {
    const pieces = nodes
      ? [...nodes].map((node) => [this.placeOf(node.block, node.position), 1])
      : [...blocks].map((block) => [this.#offsets[block.number], block.size]);
    /** @type {Stretch[]} */
    const stretches = [];
    for (const [from, size] of pieces.filter(([from]) => from >= 0).sort(([a], [b]) => a - b)) {
      if (stretches.at(-1)?.to !== from) stretches.push({ from, to: from });
      stretches[stretches.length - 1].to += size;
    }
    return stretches;
  }
}
