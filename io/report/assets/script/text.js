// Measures, shortens and wraps text for the figures.

import { collect, present } from "./numbers.js";

export const FONT = "Helvetica, Arial, sans-serif";
export const FONT_SIZE = 11;
export const LINE_HEIGHT = 14;

const RULER = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
RULER.font = `${FONT_SIZE}px ${FONT}`;

export const NAME_ORDER = new Intl.Collator("en", { numeric: true });

/** @param {string} text */
export function textWidth(text) {
  return RULER.measureText(text).width;
}

/** @param {string[]} texts */
export function widest(texts) {
  return Math.max(0, ...texts.map(textWidth));
}

/**
 * Cuts the end off a text that is too wide.
 * @param {string} text
 * @param {number} width
 */
export function shorten(text, width) {
  const whole = textWidth(text);
  if (whole <= width) return text;
  const kept = [...text];
  kept.length = Math.ceil((kept.length * Math.max(width, 0)) / whole);
  while (kept.length > 1 && textWidth(`${kept.join("")}…`) > width) kept.pop();
  return `${kept.join("")}…`;
}

/**
 * Shortens labels that stand together, so that they can still be told apart:
 * those that would be the same lose some of what they share instead of their end.
 * @param {string[]} texts
 * @param {number} width
 */
export function shortenApart(texts, width) {
  const labels = texts.map((text) => shorten(text, width));
  for (const alike of clashes(labels)) {
    const letters = alike.map((i) => [...texts[i]]);
    const shared = letters[0].findIndex((letter, at) => letters.some((other) => other[at] !== letter));
    const head = shorten(texts[alike[0]], width / 3);
    // Starting a little early keeps whole words and numbers.
    const before = letters[0].slice(0, shared < 0 ? undefined : shared).join("");
    const lead = before.match(/[\p{L}\p{N}]{0,6}$/u)?.[0] ?? "";
    alike.forEach((i) => (labels[i] = shorten(head + lead + texts[i].slice(before.length), width)));
  }
  for (const alike of clashes(labels)) {
    alike.forEach((i, rank) => (labels[i] = `${shorten(labels[i], width - 24)} (${rank + 1})`));
  }
  return labels;

  /** @param {string[]} shown */
  function clashes(shown) {
    /** @type {Map<string, number[]>} */
    const users = new Map();
    shown.forEach((text, i) => text !== texts[i] && collect(users, text, i));
    return [...users.values()].filter((alike) => alike.length > 1);
  }
}

/**
 * Breaks a text into lines.
 * @param {string} text
 * @param {number} width
 */
export function wrap(text, width) {
  const wrapped = [];
  let line = "";
  for (const word of text.split(" ").map((word) => shorten(word, width))) {
    if (line && textWidth(`${line} ${word}`) > width) {
      wrapped.push(line);
      line = word;
    } else line += line ? ` ${word}` : word;
  }
  return [...wrapped, line];
}

/**
 * Joins sentences, without those that a condition left out.
 * @param {(string | false | null | undefined)[]} parts
 */
export function sentences(...parts) {
  return present(parts).join(" ");
}

/** @param {string} text */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
