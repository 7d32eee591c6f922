// Builds the page below its summary. The files of this directory are joined
// into one script and share their top-level names.

/** The width of a wide figure on paper, in pixels. It fits A4 and Letter. */
const PAPER_WIDTH = 680;

/** @param {View} view */
function buildPage(view) {
  const { fit } = view;
  const [network, matrix, blockGraph] = [networkFigure(view), matrixFigure(view), blockGraphFigure(view)];
  const overview =
    fit.nodeCount <= MAX_DRAWN_NODES
      ? [network, matrix, blockGraph, sizeFigure(view), treeFigure(view)]
      : [matrix, blockGraph, treeFigure(view), sizeFigure(view), network];
  addSection("structure", "Structure", overview);
  addSection("blocks", "Blocks", [blockPanel(view)]);
  addSection("estimates", "Estimates", [gridFigure(view), intervalFigure(view), ...effectPanels(view)]);
  addSection("attributes", "Attributes", attributePanels(view));
  addSection("nodes", "Nodes", nodePanels(view));
  addSection("fit", "How the fit went", [lengthFigure(view), convergenceFigure(view)]);
  document.querySelector("header")?.after(explorer(view));
  view.watch(["selection"], () => markRows(document.body, view.state.selection));
  view.update(view.state);

  window.addEventListener("resize", () => view.update({ paperWidth: view.state.paperWidth }));
  window.addEventListener("beforeprint", () => {
    for (const details of document.querySelectorAll("details")) details.open = true;
    view.update({ paperWidth: PAPER_WIDTH });
  });
  window.addEventListener("afterprint", () => view.update({ paperWidth: null }));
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

document.addEventListener("DOMContentLoaded", () => {
  const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
  buildPage(new View(decodeFit(data, document.querySelector("h1")?.textContent ?? "")));
});
