// Arithmetic on lists, and numbers as text.

/** @param {number} length */
function range(length) {
  return Array.from({ length }, (_, i) => i);
}

/** @param {number[]} numbers */
function sum(numbers) {
  return numbers.reduce((a, b) => a + b, 0);
}

/**
 * The least and greatest of the finite numbers.
 * @param {number[]} numbers
 */
function extent(numbers) {
  const finite = numbers.filter(Number.isFinite);
  if (finite.length === 0) return [1, 1];
  return [finite.reduce((a, b) => Math.min(a, b)), finite.reduce((a, b) => Math.max(a, b))];
}

/**
 * @param {number} x
 * @param {number} low
 * @param {number} high
 */
function clamp(x, low, high) {
  return Math.max(low, Math.min(high, x));
}

/**
 * Adds an item to the list that a map holds under a key.
 * @template Key, Item
 * @param {Map<Key, Item[]>} lists
 * @param {Key} key
 * @param {Item} item
 */
function collect(lists, key, item) {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

const WHOLE_FORMAT = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/** @param {number} n */
function formatWhole(n) {
  return WHOLE_FORMAT.format(n);
}

/**
 * @param {number} n
 * @param {string} noun
 */
function formatCount(n, noun) {
  return `${formatWhole(n)} ${noun}${n === 1 ? "" : "s"}`;
}

/**
 * @param {number} x
 * @param {number} digits How many are significant.
 */
function formatNumber(x, digits = 3) {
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
 * A percentage with enough digits to tell it from none and from all.
 * @param {number} share
 */
function formatShare(share) {
  if (share > 0 && share < 1e-4) return "<0.01%";
  const percent = 100 * share;
  return `${percent > 99 ? Math.floor(10 * percent + 0.05) / 10 : Number(percent.toPrecision(2))}%`;
}

/**
 * An estimate and its interval, with enough digits to tell the ends apart.
 * @param {Estimate} estimate
 */
function formatEstimate({ value, lower, upper }) {
  const digits = clamp(Math.ceil(Math.log10(Math.abs(value) / (upper - lower))) + 1, 3, 8) || 3;
  return `${formatNumber(value, digits)} (${formatNumber(lower, digits)} to ${formatNumber(upper, digits)})`;
}
