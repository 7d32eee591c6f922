// Builds the page below its summary. The files of this directory are joined
// into one script and share their top-level names.

/** @param {Fit} fit */
function buildPage(fit) {
  const order = orderBlocks(fit);
  const overview = [nodeFigure(fit, order), matrixFigure(fit, order), blockGraphFigure(fit, order)].filter(Boolean);
  const roomLeft = overview.length % 2 ? WIDTH : WIDE;
  addSection("structure", "Structure", [...overview, sizeFigure(fit, roomLeft), treeFigure(fit, order)]);
  addSection("blocks", "Blocks", [blockPanel(fit)]);
  addSection("estimates", "Estimates", [...pairFigures(fit, order), coefficientFigure(fit)]);
  addSection("attributes", "Attributes", attributePanels(fit, order));
  addSection("nodes", "Nodes", [searchPanel(fit), uncertainPanel(fit)]);
  addSection("fit", "How the fit went", [lengthFigure(fit), convergenceFigure(fit)]);
}

/**
 * Adds a section and a link to it, unless none of its panels applies to this fit.
 * @param {string} id
 * @param {string} title
 * @param {(Element | null)[]} panels
 */
function addSection(id, title, panels) {
  if (!panels.some(Boolean)) return;
  document.querySelector("nav")?.append(html("a", { href: `#${id}` }, title));
  document
    .querySelector("main")
    ?.append(html("section", { id }, html("h2", {}, title), html("div", { class: "panels" }, panels)));
}

document.addEventListener("DOMContentLoaded", () => {
  buildPage(decodeFit(JSON.parse(document.getElementById("data")?.textContent ?? "")));
});
