// Arithmetic on lists, and numbers as text.

/** @import { Estimate } from "./fit.js" */

/** @param {number} length */
export function range(length) {
  const numbers = [];
  for (let i = 0; i < length; i++) numbers.push(i);
  return numbers;
}

/** @param {number[]} numbers */
export function sum(numbers) {
  return numbers.reduce((a, b) => a + b, 0);
}

/**
 * The least and greatest of the finite numbers.
 * @param {Iterable<number>} numbers
 */
export function extent(numbers) {
  let [least, greatest] = [Infinity, -Infinity];
  for (const x of numbers) {
    if (!Number.isFinite(x)) continue;
    least = Math.min(least, x);
    greatest = Math.max(greatest, x);
  }
  return least <= greatest ? [least, greatest] : [1, 1];
}

/**
 * @template Item
 * @param {Item[]} items
 */
export function distinct(items) {
  return [...new Set(items)];
}

/**
 * As many items as there is room for, in their own order: the wanted ones, and the largest.
 * @template Item
 * @param {Item[]} items
 * @param {number} most
 * @param {(item: Item) => number} sizeOf
 * @param {Set<Item>} [wanted]
 */
export function largestFew(items, most, sizeOf, wanted) {
  const largest = [...items].sort((a, b) => sizeOf(b) - sizeOf(a));
  const kept = new Set(distinct([...largest.filter((item) => wanted?.has(item)), ...largest]).slice(0, most));
  return items.filter((item) => kept.has(item));
}

/**
 * The items without those that a condition left out.
 * @template Item
 * @param {(Item | false | null | undefined)[]} items
 */
export function present(items) {
  return /** @type {Item[]} */ (items.filter(Boolean));
}

/**
 * Adds to the count that a map holds under a key, and returns it.
 * @template Key
 * @param {Map<Key, number>} counts
 * @param {Key} key
 */
export function tally(counts, key, count = 1) {
  const total = (counts.get(key) ?? 0) + count;
  counts.set(key, total);
  return total;
}

/**
 * The last index whose start is at most x.
 * @param {number[]} starts In ascending order.
 * @param {number} x
 */
export function intervalAt(starts, x) {
  let low = 0;
  let high = starts.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (starts[middle] <= x) low = middle;
    else high = middle - 1;
  }
  return low;
}

/**
 * @param {number} x
 * @param {number} low
 * @param {number} high
 */
export function clamp(x, low, high) {
  return Math.max(low, Math.min(high, x));
}

/**
 * Adds an item to the list that a map holds under a key.
 * @template Key, Item
 * @param {Map<Key, Item[]>} lists
 * @param {Key} key
 * @param {Item} item
 */
export function collect(lists, key, item) {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

const WHOLE_FORMAT = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/** @param {number} n */
export function formatWhole(n) {
  return WHOLE_FORMAT.format(n);
}

/**
 * @param {number} n
 * @param {string} noun
 */
export function formatCount(n, noun) {
  return `${formatWhole(n)} ${noun}${n === 1 ? "" : "s"}`;
}

/**
 * @param {number} x
 * @param {number} digits How many are significant.
 */
export function formatNumber(x, digits = 3) {
  if (!Number.isFinite(x)) return Number.isNaN(x) ? "unknown" : x > 0 ? "∞" : "−∞";
  const size = Math.abs(x);
  const rounded = Number(x.toPrecision(digits));
  const text =
    size >= 1e10 || (size > 0 && size < 1e-4)
      ? rounded.toExponential().replace("+", "")
      : size >= 1000 && Number.isInteger(rounded)
        ? formatWhole(rounded)
        : String(rounded);
  return text.replaceAll("-", "−");
}

/**
 * A value as its owner would write it: in full if it is whole.
 * @param {number} x
 */
export function formatValue(x, digits = 3) {
  return formatNumber(x, Number.isInteger(x) && Math.abs(x) < 1e15 ? 15 : digits);
}

/**
 * A percentage with enough digits to tell it from none and from all.
 * @param {number} share
 */
export function formatShare(share) {
  if (share > 0 && share < 1e-4) return "<0.01%";
  if (share < 1 && share > 0.999) return ">99.9%";
  const percent = 100 * share;
  return `${percent > 99 ? Math.floor(10 * percent + 0.05) / 10 : Number(percent.toPrecision(2))}%`;
}

/**
 * An estimate and its interval, with enough digits to tell the ends apart.
 * @param {Estimate} estimate
 */
export function formatEstimate({ value, lower, upper }) {
  if (Number.isNaN(value)) return "unknown";
  const digits = clamp(Math.ceil(Math.log10(Math.abs(value) / (upper - lower))) + 1, 3, 15) || 3;
  return `${formatNumber(value, digits)} (${formatNumber(lower, digits)} to ${formatNumber(upper, digits)})`;
}

/** @param {Estimate} share */
export function formatShareEstimate({ value, lower, upper }) {
  return `${formatShare(value)} (${formatShare(lower)} to ${formatShare(upper)})`;
}
