// Zooming and panning. A viewport is the part of a unit square that a figure shows.

import { clamp, range } from "./numbers.js";
/** @import { Box, Point } from "./drawing.js" */

/** @type {Box} */
export const WHOLE_VIEWPORT = { x: 0, y: 0, width: 1, height: 1 };

/**
 * Grows a viewport about its middle to the least size, and moves it into the square.
 * @param {Box} wanted
 * @param {{width: number, height: number}} least
 * @returns {Box}
 */
export function confined(wanted, least) {
  const width = clamp(wanted.width, Math.min(least.width, 1), 1);
  const height = clamp(wanted.height, Math.min(least.height, 1), 1);
  return {
    x: clamp(wanted.x + (wanted.width - width) / 2, 0, 1 - width),
    y: clamp(wanted.y + (wanted.height - height) / 2, 0, 1 - height),
    width,
    height,
  };
}

/**
 * @param {Box} viewport
 * @param {number} factor Above 1 zooms in.
 * @param {{width: number, height: number}} least
 * @param {Point} fixed The place that stays put, in shares of the viewport.
 */
export function zoomed(viewport, factor, least, fixed = { x: 0.5, y: 0.5 }) {
  const { width, height } = confined(
    { ...viewport, width: viewport.width / factor, height: viewport.height / factor },
    least,
  );
  const x = viewport.x + fixed.x * (viewport.width - width);
  const y = viewport.y + fixed.y * (viewport.height - height);
  return confined({ x, y, width, height }, least);
}

/**
 * @param {Box} viewport
 * @param {Point} step In shares of the viewport.
 */
export function panned(viewport, step) {
  const { x, y, width, height } = viewport;
  return confined({ x: x + step.x * width, y: y + step.y * height, width, height }, viewport);
}

/** @param {Box} viewport */
export function isZoomed(viewport) {
  return viewport.width < 1 || viewport.height < 1;
}

/**
 * The places of a row of items that a viewport shows across.
 * @param {Box} viewport
 * @param {number} count
 */
export function placesInView({ x, width }, count) {
  const span = Math.min(Math.max(1, Math.round(width * count)), count);
  const first = clamp(Math.round(x * count), 0, count - span);
  return range(span).map((i) => first + i);
}
