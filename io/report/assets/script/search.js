// Finds nodes, blocks, groups, pairs of blocks and attribute values by name.

import { button, html, replaceContent } from "./elements.js";
import { pairName } from "./fit.js";
import { chooser } from "./lists.js";
import { formatCount } from "./numbers.js";
import { sentences } from "./text.js";
/** @import { Fit, Group } from "./fit.js" */
/** @import { Choice, View } from "./state.js" */

/** @typedef {{text: string, about: string, choice: Choice}} Finding */

/** @type {Record<string, string>} Letters that Unicode does not split into a base and an accent. */
const PLAIN_LETTERS = {
  ø: "o",
  ł: "l",
  đ: "d",
  ð: "d",
  ħ: "h",
  ı: "i",
  ŧ: "t",
  ŋ: "n",
  þ: "th",
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ς: "σ",
};
const FINDINGS_SHOWN = 8;

/**
 * Text without case, accents, spaces or punctuation.
 * @param {string} text
 */
function fold(text) {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^a-z0-9]/gu, (letter) => PLAIN_LETTERS[letter] ?? (/[\p{L}\p{N}]/u.test(letter) ? letter : ""));
}

/**
 * Everything that has a name, in the order of equally close findings. Attributes that are like names find their node.
 * @param {Fit} fit
 */
function searchIndex(fit) {
  const aliases = fit.attributes.filter((attribute) => !attribute.counted && attribute.texts.length > 0);

  const groups = fit.levels.flatMap((level) => level.groups);
  /** @type {(Finding & {keys: string[]})[]} */
  const entries = [];
  for (const node of fit.nodes) {
    const texts = [node.name, ...aliases.map(({ texts }) => texts[node.index])];
    entries.push({
      text: node.name,
      about: `node in ${node.block.name}`,
      choice: { kind: "node", node },
      keys: texts.map(fold),
    });
  }
  for (const attribute of fit.attributes) {
    attribute.labels.slice(0, -2).forEach((text, index) => {
      const choice = /** @type {const} */ ({ kind: "cell", attribute, index, group: fit.whole });
      entries.push({ text, about: `value of ${attribute.name}`, choice, keys: [fold(text)] });
    });
  }
  for (const layer of fit.layers) {
    entries.push({
      text: layer.label,
      about: formatCount(layer.edges, "edge"),
      choice: { kind: "layer", layer },
      keys: [fold(layer.label)],
    });
  }
  return { entries, groups };
}

/**
 * Exact findings come first, then those that start with the query.
 * @param {Fit} fit
 * @param {ReturnType<typeof searchIndex>} index
 * @param {string} query
 * @returns {Finding[]}
 */
function search(fit, { entries, groups }, query) {
  const key = fold(query);
  /** @type {Finding[][]} */
  const [identical, exact, leading, others] = [[], [], [], []];
  for (const entry of entries) {
    // A query of punctuation alone is taken as it is.
    if (key ? !entry.keys.some((own) => own.includes(key)) : !entry.text.includes(query)) continue;
    if (entry.text === query) identical.push(entry);
    else if (entry.keys.includes(key)) exact.push(entry);
    else (entry.keys.some((own) => own.startsWith(key)) ? leading : others).push(entry);
  }
  return [...identical, ...exact, ...numbered(fit, groups, query), ...leading, ...others];
}

/**
 * What a query such as "3", "block 3", "group 3 of level 1" or "3 and 5" stands for.
 * @param {Fit} fit
 * @param {Group[]} groups
 * @param {string} query
 * @returns {Finding[]}
 */
function numbered(fit, groups, query) {
  const key = fold(query);
  const numbers = query.match(/\d+/g)?.map(Number) ?? [];
  const found = groups
    .filter(
      ({ number, label, name }) =>
        number === numbers[0] &&
        (query === label || (key.includes(label) && fold(name).startsWith(key) && numbers.length <= 2)),
    )
    .map((group) => ({
      text: group.name,
      about: formatCount(group.size, "node"),
      choice: /** @type {Choice} */ ({ kind: "group", group }),
    }));
  const [from, to] = numbers.map((number) => fit.blocks[number]);
  if (numbers.length !== 2 || !from || !to || !/^(blocks?)?\d+(and|to)?(block)?\d+$/.test(key)) return found;
  return [...found, { text: pairName(fit, { from, to }), about: "pair of blocks", choice: { kind: "pair", from, to } }];
}

/** @param {View} view */
export function searchBox(view) {
  const { fit } = view;
  const input = html("input", {
    type: "search",
    placeholder: "Find a node, block or value",
    "aria-label": "Search",
    autocomplete: "off",
  });
  const status = html("p", { class: "note", role: "status" });
  const results = html("ul", {});
  const more = button("Show more", () => show(results.childElementCount + 50), { hidden: "" });
  /** @type {ReturnType<typeof searchIndex> | undefined} */
  let index;
  /** @type {Finding[]} */
  let findings = [];
  /** @param {number} count */
  const show = (count) => {
    for (const { text, about, choice } of findings.slice(results.childElementCount, count)) {
      results.append(
        html(
          "li",
          {},
          chooser(view, choice, html("bdi", {}, text.trim() || "“”")),
          " ",
          html("span", { class: "note" }, about),
        ),
      );
    }
    more.hidden = findings.length <= count;
  };
  /** @param {string} query */
  const find = (query) => {
    findings = query ? search(fit, (index ??= searchIndex(fit)), query) : [];
    results.replaceChildren();
    replaceContent(status, query && sentences(`${formatCount(findings.length, "result")}.`, fit.omitted.nodes));
    show(FINDINGS_SHOWN);
  };
  input.addEventListener("focus", () => (index ??= searchIndex(fit)));
  input.addEventListener("input", () => find(input.value.trim()));
  input.addEventListener("keydown", ({ key }) => {
    if (key === "Enter" && findings.length > 0) view.choose(findings[0].choice);
    if (key === "ArrowDown") results.querySelector("button")?.focus();
  });
  view.watch(["selection"], () => find((input.value = "")));
  return html("div", { id: "search", role: "search" }, input, status, results, more);
}
