// The frame around a figure. It redraws the figure from the state, marks the selection in it, zooms it and saves it.

import { FAINT } from "./colours.js";
import { Cursor } from "./cursor.js";
import { canvas, label, legend } from "./drawing.js";
import { button, download, html, populate, replaceContent, svg } from "./elements.js";
import { present } from "./numbers.js";
import { touchedOutlines } from "./spots.js";
import { LINE_HEIGHT, sentences, wrap } from "./text.js";
import { WHOLE_VIEWPORT, confined, isZoomed, zoomed } from "./viewport.js";
/** @import { Box, Key, Point } from "./drawing.js" */
/** @import { Content } from "./elements.js" */
/** @import { Spot } from "./spots.js" */
/** @import { Selection, State, View } from "./state.js" */

/**
 * @typedef {object} Drawing
 * @property {number} height Without the keys.
 * @property {Content} content
 * @property {string} caption
 * @property {(Key | null | false)[]} [keys]
 * @property {Spot[]} [spots] In the order of the arrow keys. The first that holds a point is the one under it.
 * @property {number} [stride] How many spots the up and down keys step.
 * @property {(point: Point) => Spot | null} [spotAt] Finds those that are too many to list.
 * @property {(selection: Selection) => Content} [marks] Shown under the outlines of the touched spots.
 * @property {Zoom} [zoom]
 *
 * @typedef {object} Zoom
 * @property {Box} plot Where the viewport is drawn.
 * @property {{width: number, height: number}} least The smallest viewport.
 * @property {(selection: Selection) => Box | null} locate
 *
 * @typedef {object} FigurePlan
 * @property {string} id Also the name of the saved file.
 * @property {string} title
 * @property {(keyof State)[]} follows The parts of the state that draw reads.
 * @property {(width: number, viewport: Box) => Drawing} draw
 * @property {boolean} [wide]
 * @property {Content} [controls]
 */

export class Figure {
  #marks = svg("g", { class: "marks" });
  #caption = html("figcaption", {});
  #width = 0;
  #viewport = WHOLE_VIEWPORT;
  /** @type {Drawing} */
  drawing = { height: 0, content: null, caption: "" };
  picture = canvas(0, 0);

  /**
   * @param {View} view
   * @param {FigurePlan} plan
   */
  constructor(view, plan) {
    this.view = view;
    this.plan = plan;
    this.holder = html("div", { class: "drawing", "aria-label": plan.title });
    this.cursor = new Cursor(this);
    this.zoomButtons = [
      button("+", () => this.zoomBy(2), { "aria-label": "Zoom in" }),
      button("−", () => this.zoomBy(1 / 2), { "aria-label": "Zoom out" }),
      button("Reset", () => this.show(WHOLE_VIEWPORT)),
      button("Zoom to selection", () => this.zoomToSelection()),
    ];
    this.tools = html(
      "div",
      { class: "tools" },
      this.zoomButtons,
      plan.controls ?? null,
      button("Save SVG", () => this.save(), { class: "save" }),
    );
    this.element = html(
      "figure",
      { id: plan.id, class: plan.wide ? "panel wide" : "panel" },
      html("h3", {}, plan.title),
      this.tools,
      this.holder,
      this.#caption,
    );
    if (plan.follows.includes("opened")) view.watch(["opened"], () => (this.#viewport = WHOLE_VIEWPORT));
    view.watch([...plan.follows, "widths"], () => this.#draw());
    if (!plan.follows.includes("selection")) view.watch(["selection"], () => this.#mark());
  }

  get viewport() {
    return this.#viewport;
  }

  /** @param {Box} viewport */
  show(viewport) {
    this.#viewport = viewport;
    this.#draw();
  }

  /**
   * @param {number} factor
   * @param {Point} [fixed]
   */
  zoomBy(factor, fixed) {
    if (this.drawing.zoom) this.show(zoomed(this.#viewport, factor, this.drawing.zoom.least, fixed));
  }

  zoomToSelection() {
    const { selection } = this.view.state;
    const { zoom } = this.drawing;
    const place = selection && zoom?.locate(selection);
    if (zoom && place) this.show(confined(place, zoom.least));
  }

  #draw() {
    this.#width = this.view.state.widths[this.plan.wide ? "wide" : "narrow"];
    this.drawing = this.plan.draw(this.#width, this.#viewport);
    const { height, content, caption, keys = [], spots = [], zoom } = this.drawing;
    const key = legend(present(keys), height, this.#width);
    this.picture = canvas(this.#width, key.bottom, content, this.#marks, key.content);
    populate(this.picture, { role: "img", "aria-label": this.plan.title }, []);
    this.cursor.attach(spots.length > 0);
    this.holder.hidden = this.tools.hidden = height === 0;
    this.holder.classList.toggle("zoomed", isZoomed(this.#viewport));
    for (const control of this.zoomButtons) control.hidden = !zoom;
    replaceContent(this.#caption, caption);
    this.#mark();
  }

  #mark() {
    const { selection, opened } = this.view.state;
    const { spots = [], marks } = this.drawing;
    const isEverything = selection?.choice.kind === "group" && selection.choice.group === opened;
    replaceContent(
      this.#marks,
      selection && !isEverything && [marks?.(selection) ?? null, touchedOutlines(spots, selection)],
    );
    this.zoomButtons[3].disabled = !selection;
  }

  /** Saves the figure as shown, in the light theme, with its title and caption. */
  save() {
    const { fit, state } = this.view;
    const width = this.#width;
    const marked = state.selection && this.#marks.childElementCount > 0 && `Marked: ${state.selection.name}.`;
    const heading = wrap(`${fit.title}: ${this.plan.title}`, 0.85 * width);
    const caption = wrap(sentences(this.drawing.caption, marked), width - 4);
    const top = LINE_HEIGHT * heading.length + 10;
    const bottom = top + this.picture.height.baseVal.value + 10;
    const copy = /** @type {SVGSVGElement} */ (this.picture.cloneNode(true));
    copy.querySelector(".cursor")?.remove();
    const sheet = canvas(
      width,
      bottom + LINE_HEIGHT * caption.length,
      svg(
        "g",
        { "font-weight": "bold" },
        heading.map((line, i) => label(2, 10 + LINE_HEIGHT * i, line, { anchor: "start" })),
      ),
      svg("g", { transform: `translate(0 ${top})` }, [...copy.children]),
      caption.map((line, i) => label(2, bottom + LINE_HEIGHT * i, line, { anchor: "start", fill: FAINT })),
    );
    useLightColours(sheet);
    const source = `<?xml version="1.0" encoding="UTF-8"?>\n${new XMLSerializer().serializeToString(sheet)}\n`;
    download(`${this.plan.id}.svg`, "image/svg+xml", source);
  }
}

/**
 * Replaces the style sheet's variables, which a saved file cannot see.
 * @param {Element} picture
 */
function useLightColours(picture) {
  const sample = document.body.appendChild(html("div", { class: "light" }));
  const theme = getComputedStyle(sample);
  for (const element of [picture, ...picture.querySelectorAll("*")]) {
    for (const paint of ["fill", "stroke"]) {
      const variable = element.getAttribute(paint)?.match(/^var\((.*)\)$/)?.[1];
      if (variable) element.setAttribute(paint, theme.getPropertyValue(variable).trim());
    }
  }
  sample.remove();
}

/**
 * @param {View} view
 * @param {FigurePlan} plan
 */
export function figure(view, plan) {
  return new Figure(view, plan).element;
}

/**
 * What stands in for a figure that cannot be drawn.
 * @param {string} caption
 * @returns {Drawing}
 */
export function noDrawing(caption) {
  return { height: 0, content: null, caption };
}

/**
 * Says which part of the graph a figure shows, unless it is all.
 * @param {View} view
 */
export function openedCaption({ fit, state }) {
  return state.opened !== fit.whole && `This is ${state.opened.name}.`;
}
