// What the tests of the page share.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import axe from "axe-core";
import { Tab, browserName, launch } from "./tab.js";

const browser = await launch();
const shared = await Tab.create(browser);
export const ONLY_CHROME = { skip: browserName !== "chrome" && "only Chromium can be told to emulate a medium" };
after(() => browser.close());

export function onPage(name, title, check, { width, ...options } = {}) {
  test(`${name}: ${title}`, options, async (t) => {
    await shared.open(name, width);
    await check(shared, shared.page, t);
    await shared.assertSound();
  });
}

export const number = (text) => Number(text.replaceAll("−", "-").replace(/[,%]/g, ""));
export const column = (rows, name) => rows.map((row) => row[name]).sort();

/** Fails unless the key's entry for a colour holds the value, give or take its rounding. */
export function assertKeyed(key, colour, value, rounding = 0) {
  const entry = key.find((entry) => entry.colour === colour);
  assert.ok(entry, `the key lacks ${colour}, the colour of ${value}`);
  const [low, high = low] = entry.text.split(" to ").map(number);
  const slack = rounding * Math.abs(value);
  assert.ok(low - slack <= value && value <= high + slack, `${value} has the colour of ${entry.text}`);
}

export function blockOfNode(tab, level = "block") {
  return new Map(tab.table("nodes.csv").map((row) => [row.node, row[level]]));
}

export async function assertAccessible(tab, page) {
  await tab.choose("block 1");
  await tab.search("1");
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
  assert.deepEqual(
    violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
    [],
  );
}
