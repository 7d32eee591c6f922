// Starts the browser that the environment names, and drives one report in it as a reader would.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

export const { REPORT_BROWSER: browserName, REPORT_PROGRAM: program, REPORT_PAGES: pages } = process.env;

/** Starts a browser that keeps off the network. */
export function launch() {
  if (browserName === "firefox") {
    const extraPrefsFirefox = {
      "network.dns.disabled": true,
      "network.captive-portal-service.enabled": false,
      "network.connectivity-service.enabled": false,
      "network.trr.mode": 5,
      "dom.push.connection.enabled": false,
    };
    return puppeteer.launch({ browser: "firefox", executablePath: program, extraPrefsFirefox });
  }
  const args = ["gpu", "quic", "background-networking", "component-update", "sync"].map((name) => `--disable-${name}`);
  if (process.getuid?.() === 0) args.push("--no-sandbox"); // Chromium does not start as root with it
  return puppeteer.launch({ executablePath: program, args: [...args, "--no-first-run"] });
}

/** The records of a table, each keyed by the header. */
export function parseCSV(text) {
  const records = [[]];
  for (const [, quoted, bare, end] of text.matchAll(/(?:"((?:[^"]|"")*)"|([^,\n]*))([,\n])/g)) {
    records.at(-1).push(bare ?? quoted.replaceAll('""', '"'));
    if (end === "\n") records.push([]);
  }
  const [header, ...rows] = records.slice(0, -1);
  return rows.map((row) => Object.fromEntries(header.map((name, i) => [name, row[i]])));
}

export class Tab {
  /** Console messages, exceptions, policy violations and requests. */
  faults = [];

  /** One tab serves all tests, since a new one costs more than most of them. */
  static async create(browser) {
    const tab = Object.assign(new Tab(), { page: await browser.newPage() });
    const { page, faults } = tab;
    page.on("console", (message) => faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(error.stack));
    // Firefox lists the inline font of its own menus as a request.
    page.on(
      "request",
      (request) => request.url() === tab.url || request.url().startsWith("data:") || faults.push(request.url()),
    );
    await page.evaluateOnNewDocument(() => {
      document.addEventListener("securitypolicyviolation", (event) => console.log(`refused ${event.blockedURI}`));
      // Saved files are kept in the page, since each browser has its own way with downloads.
      URL.createObjectURL = (blob) => ((window.saved = { blob }), "#");
      HTMLAnchorElement.prototype.click = function () {
        window.saved.name = this.download;
      };
    });
    return tab;
  }

  async open(name, width = 1400) {
    this.name = name;
    this.url = pathToFileURL(join(pages, name, "report.html")).href;
    this.faults.length = 0;
    if (this.page.viewport()?.width !== width) await this.page.setViewport({ width, height: 900 });
    await this.page.goto(this.url);
  }

  /** Checks that nothing has gone wrong since the page was opened. */
  async assertSound() {
    const wrong = await this.page.$$eval("main, aside", (parts) =>
      parts.flatMap((part) => part.innerHTML.match(/NaN|Infinity|undefined|\[object/) ?? []),
    );
    assert.deepEqual([...this.faults, ...wrong], []);
  }

  /** A table that lies beside the page. */
  table(name) {
    return parseCSV(readFileSync(join(pages, this.name, name), "utf8"));
  }

  texts(selector) {
    return this.page.$$eval(selector, (elements) => elements.map((element) => element.textContent));
  }

  async text(selector) {
    return (await this.texts(selector)).join("|");
  }

  /** The ids of the figures that a selector finds something in. */
  figuresWith(selector) {
    return this.page.$$eval(`figure:has(${selector})`, (figures) => figures.map((figure) => figure.id));
  }

  /** Scrolls to the element with a text, and returns its middle. */
  async placeOf(selector, text) {
    const place = await this.page.$$eval(
      selector,
      (elements, text) => {
        const element = elements.find((element) => text === null || element.textContent === text);
        element?.scrollIntoView({ block: "center" });
        const box = element?.getBoundingClientRect();
        return box && { x: box.x + box.width / 2, y: box.y + box.height / 2 };
      },
      text ?? null,
    );
    assert.ok(place, `no ${selector} has the text ${text}`);
    return place;
  }

  async click(selector, text, options) {
    const { x, y } = await this.placeOf(selector, text);
    await this.page.mouse.click(x, y, options);
  }

  /** Enters a query and returns the first findings. */
  async search(query) {
    await this.page.$eval(
      "#search input",
      (input, query) => {
        input.focus();
        input.value = query;
        input.dispatchEvent(new Event("input"));
      },
      query,
    );
    return this.texts("#search li button");
  }

  async choose(query) {
    await this.search(query);
    await this.page.keyboard.press("Enter");
  }

  async pick(menu, option) {
    await this.page.select(`select[name=${menu}]`, option);
  }

  chosen() {
    return this.text("#details h2");
  }

  /** Presses a Save button, and returns the file's name and content. */
  async save(selector, format) {
    await this.click(`${selector} button`, `Save ${format}`);
    return this.page.evaluate(async () => ({ name: window.saved.name, content: await window.saved.blob.text() }));
  }

  async savedRows(selector) {
    return parseCSV((await this.save(selector, "CSV")).content);
  }

  /** The entries of a figure's keys, with the colours in which the browser paints them. */
  key(id) {
    return this.page.$$eval(`#${id} .key g`, (entries) =>
      entries.map((entry) => ({ text: entry.textContent, colour: getComputedStyle(entry.firstChild).fill })),
    );
  }

  /** The cells of a figure whose rows and columns are named, each with the colour painted there or null. */
  cells(id) {
    return this.page.$eval(`#${id}`, (figure) => {
      (figure.querySelector(".drawing") ?? figure).scrollIntoView();
      const middles = (selector) =>
        [...figure.querySelectorAll(selector)].map((label) => {
          const { x, y, width, height } = label.getBoundingClientRect();
          return { name: label.textContent, x: x + width / 2, y: y + height / 2 };
        });
      return middles(".row-names text").flatMap((row) =>
        middles(".column-names text").map((column) => {
          const path = document.elementsFromPoint(column.x, row.y).find((element) => element.matches(".cells path"));
          const colour = path ? getComputedStyle(path).fill : null;
          return { row: row.name, column: column.name, x: column.x, y: row.y, colour };
        }),
      );
    });
  }
}
