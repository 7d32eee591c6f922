// Tables that can be sorted and saved, and whose entries can be chosen.

import { button, download, html, populate } from "./elements.js";
import { formatCount, formatEstimate, formatShare, formatValue, formatWhole, present } from "./numbers.js";
import { touches } from "./state.js";
import { NAME_ORDER } from "./text.js";
/** @import { Content } from "./elements.js" */
/** @import { Estimate } from "./fit.js" */
/** @import { Choice, Selection, View } from "./state.js" */

/**
 * @template Item
 * @typedef {object} Column
 * @property {string} title
 * @property {(item: Item) => string | number} value What is sorted and saved. NaN is none.
 * @property {(item: Item) => Content} [cell] What is shown, if not the value.
 * @property {"number" | "names" | "saved"} [style] A saved column is only in the file.
 * @property {Column<Item>[]} [extra] Saved after it.
 */

/** @type {WeakMap<Element, Choice>} What each row of a table stands for. */
const ROW_CHOICES = new WeakMap();

/**
 * A table that shows its first rows, and more on request.
 * @template Item
 * @param {View} view
 * @param {object} plan
 * @param {string} plan.name Also the name of the saved file.
 * @param {(Column<Item> | false)[]} plan.columns
 * @param {Item[]} plan.items
 * @param {(item: Item) => Choice} [plan.choice] Rows that the selection touches are marked.
 * @param {number} [plan.firstRows]
 */
export function table(view, { name, columns: candidates, items, choice, firstRows = 10 }) {
  const columns = present(candidates);
  const visible = columns.filter((column) => column.style !== "saved");
  const body = html("tbody", {});
  const status = html("span", { class: "note" });
  const more = button("Show more", () => show(body.rows.length + Math.max(50, body.rows.length)));
  /** @param {number} count */
  const show = (count) => {
    for (const item of items.slice(body.rows.length, count)) {
      const cells = visible.map((column) => html("td", { class: column.style ?? "" }, cellContent(column, item)));
      const row = body.appendChild(html("tr", {}, cells));
      if (choice) ROW_CHOICES.set(row, choice(item));
    }
    markRows(body, view.state.selection);
    more.hidden = body.rows.length === items.length;
    status.textContent = (more.hidden ? "" : `${formatWhole(body.rows.length)} of `) + formatCount(items.length, "row");
  };
  /**
   * @param {Column<Item>} column
   * @param {HTMLElement} header
   */
  const sortBy = (column, header) => {
    const current = header.getAttribute("aria-sort");
    const descending = current ? current === "ascending" : column.style === "number";
    for (const other of headers) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", descending ? "descending" : "ascending");
    items = sortedBy(items, column.value, descending);
    const count = body.rows.length;
    body.replaceChildren();
    show(count);
  };
  const headers = visible.map((column) => {
    const header = html("th", { class: column.style ?? "", scope: "col" });
    return populate(header, {}, [button(column.title, () => sortBy(column, header), { class: "sort" })]);
  });
  show(items.length <= 1.5 * firstRows ? items.length : firstRows);
  const save = button("Save CSV", () =>
    download(`${name.replace(/[^\p{L}\p{N}]+/gu, "-")}.csv`, "text/csv", toCSV(columns, items)),
  );
  return html(
    "div",
    { class: "list" },
    html(
      "div",
      { class: "scroll" },
      html("table", { "aria-label": name }, html("thead", {}, html("tr", {}, headers)), body),
    ),
    html("div", { class: "tools" }, status, more, save),
  );
}

/**
 * @template Item
 * @param {Column<Item>} column
 * @param {Item} item
 */
function cellContent(column, item) {
  if (column.cell) return column.cell(item);
  const value = column.value(item);
  return typeof value === "string" ? html("bdi", {}, value) : !Number.isNaN(value) && formatValue(value);
}

/**
 * Items without a value come last either way.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => string | number} valueOf
 * @param {boolean} descending
 */
function sortedBy(items, valueOf, descending) {
  const isNone = (/** @type {string | number} */ value) => Number(value === "" || Number.isNaN(value));
  return items
    .map((item) => ({ item, value: valueOf(item) }))
    .sort(({ value: a }, { value: b }) => {
      const order = typeof a === "number" && typeof b === "number" ? a - b : NAME_ORDER.compare(String(a), String(b));
      return isNone(a) - isNone(b) || (descending ? -order : order) || 0;
    })
    .map(({ item }) => item);
}

/**
 * @param {Element} parent
 * @param {Selection | null} selection
 */
export function markRows(parent, selection) {
  for (const row of parent.querySelectorAll("tr")) {
    const choice = ROW_CHOICES.get(row);
    row.classList.toggle("marked", Boolean(selection && choice && touches(selection, choice)));
  }
}

/**
 * @template Item
 * @param {Column<Item>[]} columns
 * @param {Item[]} items
 */
function toCSV(columns, items) {
  const all = columns.flatMap((column) => [column, ...(column.extra ?? [])]);
  const records = [all.map(({ title }) => title), ...items.map((item) => all.map(({ value }) => value(item)))];
  return records.map((fields) => `${fields.map(csvField).join(",")}\n`).join("");
}

/**
 * As in the result's own tables, text that a spreadsheet would run as a formula gets an apostrophe in front.
 * @param {string | number} value
 */
function csvField(value) {
  if (typeof value === "number") return Number.isNaN(value) ? "" : String(value);
  const text = /^'*(?:[=@\t\r]|[+-](?!(?:\d+\.?\d*|\.\d+)$))/.test(value) ? `'${value}` : value;
  return /[,;\t"\r\n]|^[#% ]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/**
 * A column of estimates, whose intervals are saved in columns of their own.
 * @template Item
 * @param {string} title
 * @param {(item: Item) => Estimate | null} estimateFor
 * @param {(estimate: Estimate, item: Item) => string} format
 * @returns {Column<Item>}
 */
export function estimateColumn(title, estimateFor, format = formatEstimate) {
  /** @param {keyof Estimate} part */
  const valueOf = (part) => (/** @type {Item} */ item) => {
    const estimate = estimateFor(item);
    // The page keeps six digits of an estimate whose interval is wide.
    const wide = estimate && estimate.upper - estimate.lower > Math.abs(estimate.value) / 100;
    return Number(estimate?.[part].toPrecision(wide ? 6 : 10));
  };
  return {
    title,
    style: "number",
    value: valueOf("value"),
    cell(item) {
      const estimate = estimateFor(item);
      if (!estimate || Number.isNaN(estimate.value)) return null;
      const [value, interval] = format(estimate, item).split(/ (?=\()/);
      return [value, " ", html("span", { class: "interval" }, interval)];
    },
    extra: [
      { title: `${title} lower`, value: valueOf("lower") },
      { title: `${title} upper`, value: valueOf("upper") },
    ],
  };
}

/**
 * @template Item
 * @param {string} title
 * @param {(item: Item) => number} value
 * @returns {Column<Item>}
 */
export function shareColumn(title, value) {
  return { title, style: "number", value, cell: (item) => !Number.isNaN(value(item)) && formatShare(value(item)) };
}

/**
 * @param {string} id
 * @param {string} title
 * @param {Content[]} content
 */
export function listPanel(id, title, ...content) {
  return html("div", { id, class: "panel" }, html("h3", {}, title), content);
}

/** @param {HTMLElement} panel */
export function widePanel(panel) {
  panel.classList.add("wide");
  return panel;
}
