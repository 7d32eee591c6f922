// The panel beside the figures: the search, the colours, the opened group and the selection.

import { detailsOf, groupsAbove } from "./details.js";
import { button, html, menu, replaceContent } from "./elements.js";
import { searchBox } from "./search.js";
/** @import { Colouring } from "./colours.js" */
/** @import { Choice, View } from "./state.js" */

const HELP =
  "Click a node, a block, a pair of blocks or a cell, or search for a name, “block 3” or “3 and 5”, to mark it in every figure and see its details. " +
  "Double-click a figure with + and − to zoom, or use Ctrl and the wheel; drag to move. " +
  "In a figure, the arrow keys step, Enter chooses, + and − zoom, and Shift with an arrow moves. Esc clears.";

/** @param {View} view */
export function explorer(view) {
  const colourings = view.colourings.map(
    (colouring) => /** @type {[string, Colouring]} */ ([colouring.name, colouring]),
  );
  const help = html("p", { id: "help", class: "note" }, HELP);
  view.watch(["selection"], () => (help.hidden = view.state.selection !== null));
  document.addEventListener("keydown", ({ key }) => key === "Escape" && view.state.selection && view.choose(null));
  return html(
    "aside",
    { "aria-label": "Search and details" },
    html(
      "div",
      { class: "controls" },
      searchBox(view),
      colourings.length > 1 && menu(view, "colouring", "Colour by", colourings),
    ),
    trail(view),
    help,
    detailPanel(view),
  );
}

/**
 * The way from the whole graph down to the opened group.
 * @param {View} view
 */
function trail(view) {
  const { fit } = view;
  const element = html("p", { id: "trail" });
  view.watch(["opened"], () => {
    const { opened } = view.state;
    const above = [
      fit.whole,
      ...groupsAbove(fit, opened)
        .filter((group) => opened.level.series.includes(group.level))
        .reverse(),
    ];
    const steps = above.map((group) => [button(group.name, () => view.open(group), { class: "link" }), " › "]);
    replaceContent(element, opened !== fit.whole && ["Showing ", steps, html("strong", {}, opened.name)]);
  });
  return element;
}

/** @param {View} view */
function detailPanel(view) {
  const panel = html("section", { id: "details", tabindex: -1, "aria-label": "Details" });
  /** @type {Choice[]} */
  const history = [];
  const back = () => view.choose(history.splice(-2)[0]);
  /** @param {Choice} choice */
  const opener = (choice) =>
    choice.kind === "group" && choice.group.size > 0 && button("Open", () => view.open(choice.group));
  view.watch(["selection"], () => {
    const { selection } = view.state;
    if (selection) history.push(selection.choice);
    replaceContent(
      panel,
      selection && [
        html("h2", {}, html("bdi", {}, selection.name)),
        html(
          "div",
          { class: "tools" },
          opener(selection.choice),
          history.length > 1 && button("Back", back),
          button("Clear", () => view.choose(null)),
        ),
        detailsOf(view, selection),
      ],
    );
    panel.parentElement?.scrollTo(0, 0);
    // A link that was in the panel is gone, and would take the keyboard's place with it.
    if (selection && document.activeElement === document.body) panel.focus({ preventScroll: true });
  });
  return panel;
}
