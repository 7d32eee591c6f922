// Times a report in a browser: opening it, and choosing each of some queries. Both end once a frame is painted.
//
//     REPORT_PROGRAM=/usr/bin/chromium node browser/timing.js DIR/report.html "block 3" "3 and 5"

import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { launch } from "./tab.js";

const ROUNDS = 3;
const START_UP_MS = 3000;
const [file, ...queries] = process.argv.slice(2);
const browser = await launch();
const page = await browser.newPage();
await page.setViewport({ width: 1400, height: 1200 });
await page.evaluateOnNewDocument(() => {
  window.painted = () =>
    new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(performance.now()))));
  addEventListener("load", () => (window.opened = window.painted()));
});

async function timeChoice(query) {
  const input = document.querySelector("#search input");
  input.value = query;
  input.dispatchEvent(new Event("input"));
  const start = await window.painted();
  input.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
  return (await window.painted()) - start;
}

// A browser is busy for a while after it starts, and a reader's is already running.
await setTimeout(START_UP_MS);
const times = Object.fromEntries(["(opening)", ...queries].map((name) => [name, []]));
for (let round = 0; round < ROUNDS; round++) {
  await page.goto(pathToFileURL(file).href);
  times["(opening)"].push(await page.evaluate(() => window.opened));
  for (const query of queries) times[query].push(await page.evaluate(timeChoice, query));
}
for (const [name, own] of Object.entries(times)) console.log(`${name}: ${own.map(Math.round).join(", ")} ms`);
await browser.close();
