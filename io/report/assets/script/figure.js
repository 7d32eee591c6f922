// The frame around a figure, and the parts that figures share. A drawing is
// styled by its own attributes, so that it looks the same once saved.

/** @typedef {{x: number, y: number}} Point */

const WIDTH = 560;
const WIDE = 1156;
const FONT_SIZE = 12;

/**
 * @param {object} parts
 * @param {string} parts.id Also the name of the saved file.
 * @param {string} parts.title
 * @param {Content} parts.caption
 * @param {SVGSVGElement} parts.drawing
 * @param {Content} [parts.controls]
 */
function figure({ id, title, caption, drawing, controls = null }) {
  const holder = html("div", { class: "drawing", role: "img" }, drawing);
  holder.ariaLabel = title;
  const save = button("Save SVG", () => saveDrawing(holder.children[0], `${id}.svg`));
  return html(
    "figure",
    { id, class: drawing.width.baseVal.value > WIDTH ? "panel wide" : "panel" },
    html("div", { class: "heading" }, html("h3", {}, title), controls, save),
    holder,
    html("figcaption", {}, caption),
  );
}

/**
 * @param {Element} frame A figure.
 * @param {SVGSVGElement} drawing
 */
function redraw(frame, drawing) {
  frame.querySelector(".drawing")?.replaceChildren(drawing);
}

/**
 * @param {Element} drawing
 * @param {string} name
 */
function saveDrawing(drawing, name) {
  const source = `<?xml version="1.0" encoding="UTF-8"?>\n${new XMLSerializer().serializeToString(drawing)}\n`;
  html("a", { href: URL.createObjectURL(new Blob([source], { type: "image/svg+xml" })), download: name }).click();
}

/**
 * @param {number} width
 * @param {number} height
 * @param {Content[]} content
 */
function canvas(width, height, ...content) {
  const font = { "font-family": "Helvetica, Arial, sans-serif", "font-size": FONT_SIZE, fill: INK };
  return svg(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${hundredths(height)}`, ...font },
    svg("rect", { width, height, fill: "#ffffff" }),
    content,
  );
}

/**
 * Text whose middle is at height y.
 * @param {number} x
 * @param {number} y
 * @param {string} text
 * @param {{anchor?: string, size?: number, fill?: string, angle?: number}} style
 */
function label(x, y, text, { anchor = "middle", size = FONT_SIZE, fill = INK, angle = 0 } = {}) {
  const element = svg("text", { x, y: y + 0.35 * size, "text-anchor": anchor, "font-size": size, fill }, text);
  if (angle) element.setAttribute("transform", pathData`rotate(${angle} ${x} ${y})`);
  return element;
}

/**
 * Text that can be read over a drawing.
 * @param {number} x
 * @param {number} y
 * @param {string} text
 * @param {number} size
 */
function outlinedLabel(x, y, text, size) {
  const halo = { stroke: "#ffffff", "stroke-width": 3, "stroke-linejoin": "round", "stroke-opacity": 0.85 };
  return svg(
    "g",
    { "pointer-events": "none" },
    populate(label(x, y, text, { size }), halo, []),
    label(x, y, text, { size }),
  );
}

/**
 * About how wide a text is.
 * @param {string} text
 */
function textWidth(text, size = FONT_SIZE) {
  return 0.57 * size * text.length;
}

/**
 * @param {string} d
 * @param {string} stroke
 * @param {Attributes} attributes
 */
function lines(d, stroke, attributes = {}) {
  return svg("path", { d, stroke, fill: "none", ...attributes });
}

/**
 * Gives an element a text that shows under the pointer.
 * @param {Element} element
 * @param {string} text
 */
function explained(element, text) {
  element.append(svg("title", {}, text));
  return element;
}

/**
 * A row of marks and their labels, wrapped to the figure's width.
 * @param {number} top
 * @param {{text: string, mark: (centre: Point) => Element}[]} entries
 */
function legend(top, entries) {
  let x = 10;
  let y = top + 9;
  const content = entries.map(({ text, mark }) => {
    const width = textWidth(text) + 26;
    if (x + width > WIDTH + 10) [x, y] = [10, y + 18];
    x += width;
    return [mark({ x: x - width, y }), label(x - width + 10, y, text, { anchor: "start" })];
  });
  return { content, bottom: y + 12 };
}

/**
 * A key to a colour scale, 36 high and centred on the figure.
 * @param {number} top
 * @param {string} title
 * @param {(place: number) => string} colourAt
 * @param {string[]} texts Spaced evenly from the first colour to the last.
 */
function colourKey(top, title, colourAt, texts) {
  const steps = 20;
  const step = 9;
  const left = WIDTH / 2 - 20;
  return [
    label(left - 16, top + 8, shorten(title, 38), { anchor: "end" }),
    range(steps).map((i) =>
      svg("rect", { x: left + i * step, y: top + 3, width: step + 0.4, height: 10, fill: colourAt(i / (steps - 1)) }),
    ),
    texts.map((text, i) =>
      label(left + (steps * step * i) / (texts.length - 1), top + 23, text, { size: 11, fill: FAINT }),
    ),
  ];
}
