// Places the circles of a network drawing. Nothing is random, so a page always looks the same.

import { pathData } from "./elements.js";
import { clamp, extent, range } from "./numbers.js";
/** @import { Point } from "./drawing.js" */

/**
 * @typedef {Point & {radius: number}} Disc
 * @typedef {{from: number, to: number, weight: number}} Spring
 */

const GOLDEN_ANGLE = 2.39996;

/**
 * Lets springs pull and discs push, then fits the discs into a box without overlap.
 * @param {{radius: number, turn: number}[]} items Each starts at its share of a turn round a circle.
 * @param {Spring[]} springs
 * @param {number} width
 * @param {number} height
 * @returns {Disc[]}
 */
export function layOut(items, springs, width, height) {
  const discs = items.map(({ radius, turn }, i) => ({
    radius,
    x: Math.cos(2 * Math.PI * turn) + 0.2 * Math.cos(GOLDEN_ANGLE * i),
    y: Math.sin(2 * Math.PI * turn) + 0.2 * Math.sin(GOLDEN_ANGLE * i),
  }));
  const masses = new Float64Array(items.length).fill(1);
  for (const { from, to, weight } of springs) {
    masses[from] += weight;
    masses[to] += weight;
  }
  const steps = clamp(Math.round(40000 / items.length), 50, 300);
  for (const step of range(steps)) relax(discs, masses, springs, 0.4 * (1 - step / steps) ** 2);
  stretch(discs, "x", width);
  stretch(discs, "y", height);
  for (let pass = 0; pass < steps / 4; pass++) separate(discs, width, height);
  return discs;
}

/**
 * One step under the forces of ForceAtlas2 (Jacomy and others, 2014), with strong gravity.
 * @param {Disc[]} discs
 * @param {Float64Array} masses
 * @param {Spring[]} springs
 * @param {number} longest The longest move.
 */
function relax(discs, masses, springs, longest) {
  const gravity = 0.25;
  const totalMass = masses.reduce((a, b) => a + b);
  const xs = Float64Array.from(discs, (disc) => disc.x);
  const ys = Float64Array.from(discs, (disc) => disc.y);
  const forceX = xs.map((x, i) => -gravity * masses[i] * x);
  const forceY = ys.map((y, i) => -gravity * masses[i] * y);
  for (let i = 0; i < xs.length; i++) {
    const [x, y, share] = [xs[i], ys[i], masses[i] / totalMass];
    let [sumX, sumY] = [0, 0];
    for (let j = 0; j < i; j++) {
      const dx = x - xs[j];
      const dy = y - ys[j];
      const strength = (share * masses[j]) / (dx * dx + dy * dy + 1e-4);
      sumX += strength * dx;
      sumY += strength * dy;
      forceX[j] -= strength * dx;
      forceY[j] -= strength * dy;
    }
    forceX[i] += sumX;
    forceY[i] += sumY;
  }
  for (const { from, to, weight } of springs) {
    const dx = weight * (xs[to] - xs[from]);
    const dy = weight * (ys[to] - ys[from]);
    forceX[from] += dx;
    forceY[from] += dy;
    forceX[to] -= dx;
    forceY[to] -= dy;
  }
  discs.forEach((disc, i) => {
    const rate = Math.min(0.6 / masses[i], longest / Math.hypot(forceX[i], forceY[i]));
    disc.x += rate * forceX[i];
    disc.y += rate * forceY[i];
  });
}

/**
 * @param {Disc[]} discs
 * @param {"x" | "y"} axis
 * @param {number} length
 */
function stretch(discs, axis, length) {
  const [low, high] = extent(discs.map((disc) => disc[axis]));
  const margin = extent(discs.map((disc) => disc.radius))[1] + 12;
  for (const disc of discs) {
    disc[axis] = high > low ? margin + ((length - 2 * margin) * (disc[axis] - low)) / (high - low) : length / 2;
  }
}

/**
 * Moves overlapping discs apart.
 * @param {Disc[]} discs
 * @param {number} width
 * @param {number} height
 */
function separate(discs, width, height) {
  discs.forEach((a, i) => {
    for (let j = 0; j < i; j++) {
      const b = discs[j];
      const x = a.x - b.x || 0.01;
      const y = a.y - b.y;
      const wanted = 1.25 * (a.radius + b.radius);
      if (x * x + y * y >= wanted * wanted) continue;
      const shift = (wanted / Math.hypot(x, y) - 1) / 2;
      a.x += shift * x;
      a.y += shift * y;
      b.x -= shift * x;
      b.y -= shift * y;
    }
  });
  for (const disc of discs) {
    const margin = 1.25 * disc.radius + 1;
    disc.x = clamp(disc.x, margin, width - margin);
    disc.y = clamp(disc.y, margin, height - margin);
  }
}

/**
 * The path of an arrowhead that ends on a disc's rim.
 * @param {Point} from
 * @param {Disc} to
 * @param {number} size
 */
export function arrowhead(from, to, size) {
  const distance = Math.hypot(to.x - from.x, to.y - from.y) || 1;
  const x = (to.x - from.x) / distance;
  const y = (to.y - from.y) / distance;
  const tip = { x: to.x - x * to.radius, y: to.y - y * to.radius };
  return pathData`M${tip.x} ${tip.y}l${size * (0.4 * y - x)} ${size * (-0.4 * x - y)}l${-0.8 * size * y} ${0.8 * size * x}z`;
}
