// Colours and marks. None relies on telling red from green, and a block always
// has its number beside its colour.

const INK = "#1d2430";
const FAINT = "#566070";
const RULE = "#d9dde3";
const ACCENT = "#0072b2";
const HIGHLIGHT = "#d55e00";

// Okabe and Ito's palette, with grey for black.
const PALETTE = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#707070"];
const BLUES = ["#f2f7fc", "#b3d0e8", "#62a0cf", "#2468a8", "#082b5c"];
const ORANGE_TO_BLUE = ["#c26a10", "#f3c382", "#f7f7f7", "#7fb3d9", "#124d8f"];

/** @param {number} block */
function blockColour(block) {
  return PALETTE[block % PALETTE.length];
}

/**
 * The colour at a place from 0 to 1 along a ramp.
 * @param {string[]} ramp
 * @param {number} place
 */
function rampColour(ramp, place) {
  const at = clamp(place || 0, 0, 1) * (ramp.length - 1);
  const step = Math.min(Math.floor(at), ramp.length - 2);
  const from = channels(ramp[step]);
  const to = channels(ramp[step + 1]);
  return `#${from
    .map((c, i) =>
      Math.round(c + (to[i] - c) * (at - step))
        .toString(16)
        .padStart(2, "0"),
    )
    .join("")}`;
}

/** @param {string} colour */
function channels(colour) {
  return [1, 3, 5].map((i) => parseInt(colour.slice(i, i + 2), 16));
}

/**
 * The colour of text that can be read on a background.
 * @param {string} background
 */
function inkOn(background) {
  const [red, green, blue] = channels(background);
  return 0.3 * red + 0.59 * green + 0.11 * blue < 135 ? "#ffffff" : INK;
}

/** @type {((x: number, y: number, r: number) => string)[]} Circle, square, diamond and triangle. */
const SHAPES = [
  (x, y, r) => pathData`M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0z`,
  (x, y, r) => pathData`M${x - 0.9 * r} ${y - 0.9 * r}h${1.8 * r}v${1.8 * r}h${-1.8 * r}z`,
  (x, y, r) => pathData`M${x} ${y - 1.25 * r}L${x + 1.25 * r} ${y}L${x} ${y + 1.25 * r}L${x - 1.25 * r} ${y}z`,
  (x, y, r) => pathData`M${x} ${y - 1.25 * r}L${x + 1.25 * r} ${y + r}H${x - 1.25 * r}z`,
];

/**
 * The shape changes when the colours run out, and two sides never share one.
 * @param {Fit} fit
 * @param {number} block
 */
function blockShape(fit, block) {
  const round = Math.floor(block / PALETTE.length);
  const shape = fit.bipartite ? 2 * round + fit.blocks[block].side : round;
  return SHAPES[shape % SHAPES.length];
}

/**
 * @param {Fit} fit
 * @param {number} block
 * @param {Point} centre
 * @param {number} radius
 */
function blockMark(fit, block, { x, y }, radius) {
  return svg("path", { d: blockShape(fit, block)(x, y, radius), fill: blockColour(block) });
}
