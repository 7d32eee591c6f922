// The pointer and the keyboard in a figure: naming what is under them, choosing, zooming and panning.

import { INK } from "./colours.js";
import { highlight } from "./drawing.js";
import { html, populate, replaceContent, svg } from "./elements.js";
import { clamp } from "./numbers.js";
import { WHOLE_VIEWPORT, isZoomed, panned } from "./viewport.js";
/** @import { Box, Point } from "./drawing.js" */
/** @import { Figure } from "./figure.js" */
/** @import { Spot } from "./spots.js" */

/** @type {Record<string, Point | undefined>} */
const ARROWS = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

/** A press that moves further, in pixels, is a drag and not a click. */
const CLICK_SLACK = 4;

export class Cursor {
  #outline = svg("g", { class: "cursor" });
  #tip = html("div", { class: "tip", role: "status" });
  /** The spot that the arrow keys are at. */
  #index = -1;
  /** @type {{from: Point, viewport: Box} | null} */
  #press = null;
  #dragged = false;

  /** @param {Figure} figure */
  constructor(figure) {
    this.figure = figure;
    const { holder } = figure;
    holder.append(figure.picture, this.#tip);
    holder.addEventListener("pointerdown", (event) => {
      this.#press = { from: this.#pointOf(event), viewport: figure.viewport };
      this.#dragged = false;
      // The picture under the pointer is replaced as it pans.
      if (isZoomed(figure.viewport)) holder.setPointerCapture(event.pointerId);
    });
    holder.addEventListener("pointerup", () => (this.#press = null));
    holder.addEventListener("pointermove", (event) => this.#move(event));
    holder.addEventListener("pointerleave", () => this.#point(null));
    holder.addEventListener("blur", () => this.#point(null));
    holder.addEventListener("click", (event) => this.#click(event));
    holder.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    holder.addEventListener("keydown", (event) => this.#key(event) && event.preventDefault());
  }

  /**
   * Puts the figure's new picture in place.
   * @param {boolean} steppable Whether the keyboard has anything to reach in it.
   */
  attach(steppable) {
    const { holder, picture } = this.figure;
    picture.append(this.#outline);
    holder.firstChild?.replaceWith(picture);
    const keyboard = { role: "application", tabindex: 0, "aria-describedby": "help" };
    populate(holder, steppable ? keyboard : { role: "group", tabindex: -1 }, []);
    this.#point(null);
  }

  /** @param {MouseEvent} event */
  #pointOf(event) {
    const { picture } = this.figure;
    const { left, top, width } = picture.getBoundingClientRect();
    const ratio = picture.width.baseVal.value / width;
    return { x: (event.clientX - left) * ratio, y: (event.clientY - top) * ratio };
  }

  /** @param {Point} point */
  #spotAt(point) {
    const { spots, spotAt } = this.figure.drawing;
    return spots?.find((spot) => spot.contains(point)) ?? spotAt?.(point) ?? null;
  }

  /**
   * Outlines a spot and says what it is.
   * @param {Spot | null} spot
   */
  #point(spot) {
    const { holder } = this.figure;
    replaceContent(this.#outline, spot && highlight(spot.outline(), INK));
    replaceContent(this.#tip, spot && spot.describe());
    holder.classList.toggle("pointing", Boolean(spot?.choice));
    if (!spot) return;
    const left = clamp(spot.anchor.x - this.#tip.offsetWidth / 2, 0, holder.clientWidth - this.#tip.offsetWidth);
    this.#tip.style.translate = `${left}px ${spot.anchor.y + 14}px`;
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const point = this.#pointOf(event);
    const plot = this.figure.drawing.zoom?.plot;
    if (!this.#press || !event.buttons || !plot || !isZoomed(this.#press.viewport)) {
      this.#point(this.#spotAt(point));
      return;
    }
    const { from, viewport } = this.#press;
    this.#dragged ||= Math.hypot(point.x - from.x, point.y - from.y) > CLICK_SLACK;
    const step = { x: (from.x - point.x) / plot.width, y: (from.y - point.y) / plot.height };
    if (this.#dragged) this.figure.show(panned(viewport, step));
  }

  /** @param {MouseEvent} event */
  #click(event) {
    if (this.#dragged) return;
    const { view, drawing } = this.figure;
    const point = this.#pointOf(event);
    const choice = this.#spotAt(point)?.choice ?? null;
    if (event.detail !== 2) view.choose(choice);
    else if (drawing.zoom) this.#zoomAt(point, 2);
    else if (choice?.kind === "group") view.open(choice.group);
  }

  /**
   * The wheel alone scrolls the page. A pinch on a touchpad arrives with the control key.
   * @param {WheelEvent} event
   */
  #wheel(event) {
    if (!this.figure.drawing.zoom || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    this.#zoomAt(this.#pointOf(event), 2 ** clamp(-event.deltaY / 100, -0.5, 0.5));
  }

  /**
   * @param {Point} point
   * @param {number} factor
   */
  #zoomAt({ x, y }, factor) {
    const plot = this.figure.drawing.zoom?.plot ?? WHOLE_VIEWPORT;
    this.figure.zoomBy(factor, {
      x: clamp((x - plot.x) / plot.width, 0, 1),
      y: clamp((y - plot.y) / plot.height, 0, 1),
    });
  }

  /**
   * Returns whether the key meant something.
   * @param {KeyboardEvent} event
   */
  #key({ key, shiftKey, ctrlKey, metaKey, altKey }) {
    const { figure } = this;
    const { spots = [], stride = 1, zoom } = figure.drawing;
    const arrow = ARROWS[key];
    if (ctrlKey || metaKey || altKey) return false;
    if (arrow && shiftKey && zoom) figure.show(panned(figure.viewport, { x: arrow.x / 4, y: arrow.y / 4 }));
    else if (arrow && spots.length > 0) {
      this.#index = this.#index < 0 ? 0 : clamp(this.#index + arrow.x + stride * arrow.y, 0, spots.length - 1);
      this.#point(spots[this.#index]);
    } else if ((key === "Enter" || key === " ") && spots[this.#index]) figure.view.choose(spots[this.#index].choice);
    else if (zoom && ["+", "=", "-"].includes(key)) figure.zoomBy(key === "-" ? 1 / 2 : 2);
    else if (zoom && key === "0") figure.show(WHOLE_VIEWPORT);
    else return false;
    return true;
  }
}
