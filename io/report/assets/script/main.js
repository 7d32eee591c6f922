// Builds the page below its summary.

import { attributePanels } from "./attributes.js";
import { blockGraphFigure } from "./blockgraph.js";
import { convergenceFigure, lengthFigure } from "./course.js";
import { decodeFit } from "./decode.js";
import { effectPanels } from "./effects.js";
import { html } from "./elements.js";
import { explorer } from "./explorer.js";
import { timePanels } from "./flows.js";
import { gridFigure } from "./grid.js";
import { intervalFigure } from "./intervals.js";
import { layerPanels } from "./layers.js";
import { blockPanel, nodePanels } from "./lists.js";
import { matrixFigure } from "./matrix.js";
import { MAX_DRAWN_NODES, networkFigure } from "./network.js";
import { profilePanels } from "./profiles.js";
import { sharePanels } from "./shares.js";
import { sizeFigure } from "./sizes.js";
import { View } from "./state.js";
import { markRows } from "./table.js";
import { treeFigure } from "./tree.js";

/** These fit A4 and Letter. */
const PAPER_WIDTHS = { narrow: 330, wide: 680 };

/** @param {View} view */
function buildPage(view) {
  const { fit } = view;
  const [network, matrix, blockGraph] = [networkFigure(view), matrixFigure(view), blockGraphFigure(view)];
  const overview =
    fit.nodeCount <= MAX_DRAWN_NODES
      ? [network, matrix, blockGraph, sizeFigure(view), treeFigure(view)]
      : [matrix, blockGraph, treeFigure(view), sizeFigure(view), network];
  addSection("structure", "Structure", overview);
  addSection("layers", fit.time ? "Time" : "Layers", [...timePanels(view), ...layerPanels(view)]);
  addSection("shares", "Shares", sharePanels(view));
  addSection("blocks", "Blocks", [blockPanel(view)]);
  addSection("estimates", "Estimates", [gridFigure(view), intervalFigure(view), ...effectPanels(view)]);
  addSection("attributes", "Attributes", [...attributePanels(view), ...profilePanels(view)]);
  addSection("nodes", "Nodes", nodePanels(view));
  addSection("fit", "How the fit went", [lengthFigure(view), convergenceFigure(view)]);
  document.querySelector("header")?.after(explorer(view));
  view.watch(["selection"], () => markRows(document.body, view.state.selection));
  view.update({ ...view.state, widths: screenWidths() });

  window.addEventListener("resize", () => {
    const [old, widths] = [view.state.widths, screenWidths()];
    if (old !== PAPER_WIDTHS && widths.wide !== old.wide) view.update({ widths });
  });
  window.addEventListener("beforeprint", () => {
    for (const details of document.querySelectorAll("details")) details.open = true;
    view.update({ widths: PAPER_WIDTHS });
  });
  window.addEventListener("afterprint", () => view.update({ widths: screenWidths() }));
}

/** The room that the style sheet gives to a figure in one column, and to one across all. */
function screenWidths() {
  const widthOf = (/** @type {string} */ selector) => Math.max(240, document.querySelector(selector)?.clientWidth ?? 0);
  return { narrow: widthOf("#description-length"), wide: widthOf("#fit") };
}

/**
 * Adds a section and a link to it, unless none of its panels applies to this fit.
 * @param {string} id
 * @param {string} title
 * @param {(Element | null | false)[]} panels
 */
function addSection(id, title, panels) {
  if (!panels.some(Boolean)) return;
  document.querySelector("nav")?.append(html("a", { href: `#${id}` }, title));
  document
    .querySelector("main")
    ?.append(html("section", { id }, html("h2", {}, title), html("div", { class: "panels" }, panels)));
}

const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
buildPage(new View(decodeFit(data, document.querySelector("h1")?.textContent ?? "")));
