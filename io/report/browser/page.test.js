// Drives the pages that browser_test.go writes, and checks them against the tables beside them.

import assert from "node:assert/strict";
import { ONLY_CHROME, assertAccessible, assertKeyed, blockOfNode, column, onPage } from "./checks.js";
import "./models.test.js";

const mean = (numbers) => numbers.reduce((a, b) => a + b) / numbers.length;

/** Orange is below zero, and blue above. */
function signOf(colour) {
  const [red, , blue] = colour.match(/\d+/g).map(Number);
  return Math.sign(blue - red);
}

onPage("signed", "each cell of the matrix has the colour that the key gives its value", async (tab) => {
  const values = new Map(tab.table("edges.csv").map((edge) => [`${edge.source} ${edge.target}`, Number(edge.value)]));
  const [key, cells] = [await tab.key("matrix"), await tab.cells("matrix")];
  assert.equal(cells.filter((cell) => cell.colour).length, values.size);
  for (const { row, column, colour } of cells.filter((cell) => cell.colour)) {
    const value = values.get(`${row} ${column}`);
    assertKeyed(key, colour, value);
    assert.equal(signOf(colour), Math.sign(value));
  }
});

onPage("signed", "signs show in the drawing, the block graph and the grid", async (tab, page) => {
  const [edges, blocks] = [tab.table("edges.csv"), blockOfNode(tab)];
  const strokes = (selector) =>
    page.$$eval(selector, (paths) =>
      paths.flatMap((path) =>
        path
          .getAttribute("d")
          .match(/M/g)
          .map(() => getComputedStyle(path).stroke),
      ),
    );
  const negative = (await strokes("#network .edges [stroke]")).filter((colour) => signOf(colour) < 0);
  assert.equal(negative.length, edges.filter((edge) => edge.value < 0).length);
  assert.deepEqual((await strokes("#block-graph .link")).map(signOf).sort(), [-1, -1, 1, 1, 1, 1]);

  await tab.pick("parameter", "mean");
  const [key, cells] = [await tab.key("pairs"), await tab.cells("pairs")];
  assert.equal(cells.length, 9);
  for (const { row, column, colour } of cells) {
    const between = edges.filter((edge) => blocks.get(edge.source) === row && blocks.get(edge.target) === column);
    const observed = mean(between.map((edge) => Number(edge.value)));
    assert.equal(signOf(colour), Math.sign(observed));
    assertKeyed(key, colour, observed, 0.2); // the estimate leans towards its prior
  }
});

onPage("football", "a node is found, marked everywhere and described", async (tab, page) => {
  await page.type("#search input", "notre dame");
  await page.keyboard.press("Enter");
  assert.equal(await tab.chosen(), "NotreDame");
  assert.deepEqual(await tab.figuresWith(".marks:empty"), ["intervals", "description-length", "convergence"]);
  const node = tab.table("nodes.csv").find((row) => row.node === "NotreDame");
  assert.equal(await tab.text("#blocks .marked td:first-child"), node.block);
  const [, block, percent] = (await tab.text("#details dd div")).match(/block (\d+): >?([\d.]+)%/);
  assert.equal(block, node.block);
  assert.ok(Math.abs(percent - 100 * node.probability) <= 0.5);
  const neighbours = tab
    .table("edges.csv")
    .flatMap(({ source, target }) => (source === node.node ? target : target === node.node ? source : []));
  assert.deepEqual(column(await tab.savedRows("#details .neighbours"), "Node"), neighbours.sort());

  await tab.click("#details .neighbours td button");
  assert.ok(neighbours.includes(await tab.chosen()));
  await tab.click("#details button", "Back");
  assert.equal(await tab.chosen(), "NotreDame");
  await page.keyboard.press("Escape");
  assert.deepEqual(await tab.figuresWith(".marks *"), []);
});

onPage("football", "each block lists the members of nodes.csv, and its partners", async (tab) => {
  const [nodes, blocks] = [tab.table("nodes.csv"), blockOfNode(tab)];
  for (const block of new Set(blocks.values())) {
    await tab.click("#block-graph .part text", block);
    assert.equal(await tab.chosen(), `block ${block}`);
    const members = nodes.filter((row) => row.block === block);
    const saved = await tab.savedRows("#details .members");
    assert.deepEqual(column(saved, "Node"), column(members, "node"));
    for (const { Node, Degree, Probability } of saved) {
      const row = members.find((row) => row.node === Node);
      assert.ok(Degree === row.degree && Math.abs(Probability - row.probability) < 1e-4);
    }
    const partners = {};
    for (const ends of tab.table("edges.csv").map(({ source, target }) => [blocks.get(source), blocks.get(target)])) {
      const other = ends[0] === block ? ends[1] : ends[0];
      if (ends.includes(block)) partners[other] = (partners[other] ?? 0) + 1;
    }
    const listed = await tab.savedRows("#details .partners");
    assert.deepEqual(Object.fromEntries(listed.map((row) => [row.Block, Number(row.Edges)])), partners);
  }
});

onPage("football", "nodes have the colours of the key, by block or by attribute", async (tab, page) => {
  const coloursOfNodes = () =>
    page.$$eval("#network .node", (marks) =>
      marks.map((mark) => {
        const { x, y, width, height } = mark.getBoundingClientRect();
        const at = { clientX: x + width / 2, clientY: y + height / 2, bubbles: true };
        mark.dispatchEvent(new PointerEvent("pointermove", at));
        const { fill, stroke } = getComputedStyle(mark);
        const name = document.querySelector("#network .tip").textContent.split("\n")[0];
        return { name, colour: fill === "rgb(255, 255, 255)" ? stroke : fill };
      }),
    );
  const groups = new Map((await tab.savedRows("#all-nodes")).map((row) => [row.Node, row.group]));
  for (const [colouring, classes] of [
    ["block", blockOfNode(tab)],
    ["group", groups],
  ]) {
    await tab.pick("colouring", colouring);
    const [key, nodes] = [await tab.key("network"), await coloursOfNodes()];
    assert.equal(new Set(nodes.map((node) => node.name)).size, 115);
    for (const { name, colour } of nodes) {
      const entry =
        key.find((entry) => entry.text === classes.get(name)) ?? key.find((entry) => entry.text === "(other)");
      assert.equal(colour, entry.colour, name);
    }
  }
});

onPage("football", "lists sort and grow", async (tab) => {
  const degrees = column(tab.table("nodes.csv"), "degree")
    .map(Number)
    .sort((a, b) => a - b);
  await tab.click("#all-nodes th button", "Degree");
  await tab.click("#all-nodes th button", "Degree");
  await tab.click("#all-nodes button", "Show more");
  assert.deepEqual((await tab.texts("#all-nodes td:nth-child(2)")).map(Number), degrees.slice(0, 60));
  await tab.click("#all-nodes th button", "Node");
  assert.equal((await tab.savedRows("#all-nodes"))[0].Node, "AirForce");
});

onPage("football", "the keyboard chooses pairs and cells", async (tab, page) => {
  const blocks = blockOfNode(tab);
  const order = await tab.texts("#pairs .row-names text");
  await page.focus("#pairs .drawing");
  for (const key of ["ArrowRight", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  assert.equal(await tab.chosen(), `block ${order[1]} and block ${order[0]}`);
  const wanted = order.slice(0, 2).sort().join();
  const between = tab
    .table("edges.csv")
    .filter((edge) => [blocks.get(edge.source), blocks.get(edge.target)].sort().join() === wanted);
  assert.deepEqual(column(await tab.savedRows("#details .edges"), "Source"), column(between, "source"));
  assert.deepEqual(await tab.figuresWith(".marks:empty"), ["description-length", "convergence"]);

  const first = (await tab.cells("attribute-1")).findIndex((cell) => cell.colour);
  await page.focus("#attribute-1 .drawing");
  for (let i = 0; i <= first; i++) await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Enter");
  assert.equal(await tab.chosen(), `group: 0, in block ${order[first]}`);
});

onPage("football", "the matrix and the drawing zoom, move and name what is under the pointer", async (tab, page) => {
  assert.deepEqual(await tab.cells("matrix"), []);
  await tab.choose("block 3");
  await tab.click("#matrix button", "Zoom to selection");
  const cells = await tab.cells("matrix");
  const members = tab.table("nodes.csv").filter((row) => row.block === "3");
  assert.ok(members.every(({ node }) => cells.some((cell) => cell.row === node)));
  const { x, y, row, column } = cells.find((cell) => cell.colour);
  await page.mouse.move(x, y);
  assert.match(await tab.text("#matrix .tip"), new RegExp(`row: ${row}\ncolumn: ${column}\n1 edge`));

  await page.mouse.down();
  await page.mouse.move(x + 150, y + 150, { steps: 3 });
  await page.mouse.up();
  assert.notEqual((await tab.cells("matrix"))[0].row, cells[0].row);
  assert.equal(await tab.chosen(), "block 3", "a drag is no click");
  await page.keyboard.press("0");
  assert.deepEqual(await tab.cells("matrix"), []);

  await page.keyboard.press("Escape");
  await tab.click("#network button", "+");
  const shown = (await tab.texts("#network .node")).length;
  assert.ok(shown > 0 && shown < 115);
  await tab.click("#network .node");
  assert.ok(blockOfNode(tab).has(await tab.chosen()));
});

onPage("two-sided", "the matrix names its rows and columns", async (tab) => {
  const cells = await tab.cells("matrix");
  assert.equal(cells.length, 20 * 30);
  const drawn = cells.filter((cell) => cell.colour).map((cell) => `${cell.row} ${cell.column}`);
  assert.deepEqual(
    drawn.sort(),
    tab
      .table("edges.csv")
      .map((edge) => `${edge.source} ${edge.target}`)
      .sort(),
  );
});

onPage("nested", "the block graph draws every link of a level that covers the graph", async (tab) => {
  const groups = blockOfNode(tab, "level_1");
  const ends = tab.table("edges.csv").map(({ source, target }) => [groups.get(source), groups.get(target)].sort());
  const links = new Set(ends.filter(([a, b]) => a !== b).map(String));
  assert.equal((await tab.texts("#block-graph .part")).length, 30);
  assert.equal((await tab.texts("#block-graph .link")).length, links.size);
  await tab.pick("colouring", "group of level 2");
  assert.deepEqual((await tab.texts("#block-graph .part")).sort(), ["0", "1", "2"]);
});

onPage("nested", "the hierarchy can be descended to a block, and climbed again", async (tab) => {
  const nodes = tab.table("nodes.csv");
  await tab.click("#tree text", "2", { count: 2 });
  assert.equal(await tab.text("#trail strong"), "group 2 of level 2");
  assert.deepEqual(
    column(await tab.savedRows("#details .members"), "Node"),
    column(
      nodes.filter((row) => row.level_2 === "2"),
      "node",
    ),
  );
  await tab.click("#block-graph .part text", "25");
  await tab.click("#details button", "Open");
  const inGroup = nodes.filter((row) => row.level_1 === "25");
  assert.deepEqual((await tab.texts("#block-graph .part")).sort(), [...new Set(column(inGroup, "block")), "rest"]);
  assert.equal((await tab.texts("#network .node")).length, inGroup.length);
  await tab.click("#trail button", "group 2 of level 2");
  assert.equal(await tab.text("#trail strong"), "group 2 of level 2");
  await tab.choose("block 0");
  assert.equal(await tab.text("#trail"), "", "a choice outside the opened group shows the whole graph");
});

onPage("nested", "the ladder can be descended beside the hierarchy", async (tab) => {
  await tab.choose("group 0 of coarse 2");
  assert.match(
    await tab.text("#tree text"),
    /^coarse 2: 2 groups, description length 5,555 nats\|[01]\|[01]\|coarse 4: 4 groups/,
  );
  await tab.click("#block-graph .part text", "1", { count: 2 });
  assert.deepEqual((await tab.texts("#block-graph .part")).sort(), ["2", "3", "rest"]);
  await tab.click("#details .parts button", "group 3 of coarse 4");
  assert.match(await tab.text("#details dl"), /Stability0.4.*Ingroup 1 of coarse 2$/);
  const members = tab.table("nodes.csv").filter((row) => row.block >= 225);
  assert.deepEqual(column(await tab.savedRows("#details .members"), "Node"), column(members, "node"));
});

onPage("huge", "whatever is cut says so", async (tab) => {
  assert.match(await tab.text("#all-nodes .note"), /50,000 leading nodes of 60,000/);
  assert.match(await tab.text("#matrix figcaption"), /sample of 50,000/);
  assert.match(await tab.text("#block-graph figcaption"), /largest \d+ of 1,500 blocks.*“Rest” is/);
  assert.match(await tab.text("#pairs figcaption"), /Only \d+ of 1,500 blocks/);
  const hub = tab.table("nodes.csv").reduce((a, b) => (Number(b.degree) > Number(a.degree) ? b : a));
  await tab.choose(hub.node);
  assert.match(await tab.text("#details"), new RegExp(`block ${hub.block}: 100%.*sample of 50,000`));
  const neighbours = tab
    .table("edges.csv")
    .flatMap((edge) => (Object.values(edge).includes(hub.node) ? Object.values(edge) : []));
  const listed = column(await tab.savedRows("#details .neighbours"), "Node");
  assert.ok(listed.length > 0 && listed.every((name) => neighbours.includes(name)));
  await tab.choose("block 1499");
  assert.ok((await tab.texts("#pairs .row-names text")).includes("1499"));
});

onPage("attributes", "scores are scikit-learn's, and chance makes no diagonal", async (tab) => {
  assert.deepEqual(
    (await tab.texts(".match")).map((text) => text.replace(/.*” /, "")),
    [
      "about as well as a random division would: the score is −0.03.",
      "about as well as a random division would: the score is −0.03.",
      "closely: the score is 0.62.",
    ],
  );
  assert.equal(await tab.text("#attribute-1 .row-names text"), "20|21|22|24|28|29|33|35|36");
  assert.equal(await tab.text("#attribute-2 .row-names text"), "a|b|c|d|e|f|g|h|i|j|k");
});

onPage(
  "attributes",
  "long labels stay apart, and a cell lists its nodes",
  async (tab, page) => {
    const [key, cells] = [await tab.key("attribute-3"), await tab.cells("attribute-3")];
    const cell = cells.find(({ row, column }) => row.endsWith("South") && column === "1");
    assert.deepEqual([...new Set(cells.map(({ row }) => row.slice(-4)))].sort(), ["East", "orth", "outh"]);
    assertKeyed(key, cell.colour, (100 * 40) / 60, 0.01);
    await page.mouse.click(cell.x, cell.y);
    const names = (await tab.savedRows("#details .members")).map((row) => Number(row.Node)).sort((a, b) => a - b);
    assert.deepEqual(
      names,
      Array.from({ length: 40 }, (_, i) => 80 + i),
    );
  },
  { width: 390 },
);

onPage("attributes", "the search folds letters, spaces and punctuation", async (tab) => {
  assert.deepEqual(await tab.search("SOREN"), ["Søren", "Søren Łukasz"]);
  assert.deepEqual(await tab.search("sorenlukasz"), ["Søren Łukasz"]);
  assert.deepEqual(await tab.search("o neil strasse"), ["O'Neil-Straße"]);
  assert.deepEqual(await tab.search("1 and 2"), ["block 1 and block 2"]);
  assert.deepEqual(await tab.search("nobody"), []);
});

onPage("covariates", "effects share a scale, and say what they mean", async (tab, page) => {
  const [metres, share] = await page.$eval("#coefficients", (figure) => {
    const zero = figure.querySelector(".centre").getBBox().x;
    return [...figure.querySelectorAll("circle")].map((dot) => dot.cx.baseVal.value - zero);
  });
  assert.ok(metres > 200 && metres / share > 7 && metres / share < 14, `the dots are at ${metres} and ${share}`);
  assert.match(await tab.text("#coefficients text"), /metres\|2\d\d,000 more: \+2\.\d/);
  assert.match(await tab.text("#coefficients figcaption"), /added to the mean of “price”/);
});

onPage("hostile", "users' text stays text", async (tab, page) => {
  const names = column(tab.table("edges.csv"), "source").concat(column(tab.table("edges.csv"), "target"));
  for (const name of new Set(names)) {
    await tab.choose(name);
    assert.equal(await tab.chosen(), name);
  }
  assert.deepEqual(column(await tab.savedRows("#all-nodes"), "Node"), column(tab.table("nodes.csv"), "node"));
  for (const id of await tab.figuresWith(".tools:not([hidden])")) {
    const { name, content } = await tab.save(`#${id}`, "SVG");
    assert.equal(name, `${id}.svg`);
    const tags = await page.evaluate(
      (source) =>
        [...new DOMParser().parseFromString(source, "image/svg+xml").querySelectorAll("*")].map((e) => e.tagName),
      content,
    );
    assert.deepEqual(
      tags.filter((tag) => !["svg", "g", "path", "rect", "circle", "text"].includes(tag)),
      [],
    );
  }
  assert.equal(
    await page.evaluate(() => "hacked" in window || document.querySelector("img, main :is(script, a)")),
    null,
  );
});

onPage("hostile", "a foreign script is refused, and the tab notices", async (tab, page) => {
  await page.evaluate(() => {
    document.body.append(Object.assign(document.createElement("script"), { text: "window.hacked = 1" }));
    return new Promise((done) => document.addEventListener("securitypolicyviolation", () => setTimeout(done, 100)));
  });
  assert.equal(await page.evaluate(() => "hacked" in window), false);
  assert.ok(tab.faults.splice(0).length > 0);
});

onPage("lesmis", "a saved figure has the graph's name, its whole key and its own colours", async (tab) => {
  const { content } = await tab.save("#network", "SVG");
  const key = await tab.key("network");
  assert.ok(key.length > new Set(blockOfNode(tab).values()).size);
  for (const text of ["lesmis: The network, node by node", ...key.map((entry) => entry.text)]) {
    assert.ok(content.includes(`>${text}</text>`), text);
  }
  assert.doesNotMatch(content, /var\(|fill=""/);
});

for (const name of ["plain", "one-edge", "odd", "two-sided", "lesmis", "layered", "timed", "topics", "informed"]) {
  onPage(name, "each kind of thing can be chosen and opened", async (tab, page) => {
    for (const query of [tab.table("nodes.csv")[0].node, "0 and 0", "block 0"]) {
      await tab.choose(query);
      assert.notEqual(await tab.chosen(), "");
      await tab.assertSound();
      await page.$$eval("figure button:nth-child(4)", (zooms) => zooms.forEach((zoom) => zoom.click()));
    }
    await tab.click("#details button", "Open");
    assert.match(await tab.text("#matrix figcaption"), /^This is block 0\./);
  });
}

/** The smallest text as it is drawn, in pixels, and whatever sticks out of the page or out of its table's frame. */
function legibility(page) {
  return page.evaluate(() => {
    const leaves = [...document.querySelectorAll("body *")].filter(
      (e) => e.getClientRects().length > 0 && e.firstChild?.data?.trim(),
    );
    const scaleOf = (element) =>
      element.ownerSVGElement ? Math.hypot(element.getScreenCTM().a, element.getScreenCTM().b) : 1;
    const tooWide = (element) => element.scrollWidth > element.clientWidth + 1;
    return {
      smallest: Math.min(...leaves.map((element) => parseFloat(getComputedStyle(element).fontSize) * scaleOf(element))),
      pageScrolls: tooWide(document.documentElement),
      tablesCut: [...document.querySelectorAll(".scroll")].filter(tooWide).length,
    };
  });
}

for (const name of ["football", "nested", "two-sided", "timed", "mixed"]) {
  onPage(
    name,
    "a phone can read it, and keeps a block's number in view",
    async (tab, page) => {
      const { smallest, pageScrolls } = await legibility(page);
      assert.ok(smallest >= 10.9 && !pageScrolls, `text of ${smallest} px`);
      const left = await page.$eval("#blocks .scroll", (frame) => {
        frame.scrollLeft = 1000;
        return (
          frame.scrollLeft > 0 &&
          frame.querySelector("td").getBoundingClientRect().left - frame.getBoundingClientRect().left
        );
      });
      assert.equal(left, 0);
    },
    { width: 390 },
  );

  onPage(
    name,
    "paper has every column, in at least 7 points",
    async (tab, page, t) => {
      t.after(() => page.emulateMediaType());
      await page.emulateMediaType("print");
      await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
      const { smallest, ...cut } = await legibility(page);
      assert.deepEqual(cut, { pageScrolls: false, tablesCut: 0 });
      assert.ok(0.75 * smallest >= 7, `text of ${smallest} px`);
    },
    { ...ONLY_CHROME, width: 703 },
  ); // A4 within the margins
}

onPage("football", "axe finds no fault", assertAccessible);
onPage("signed", "axe finds no fault on a phone", assertAccessible, { width: 390 });
onPage(
  "lesmis",
  "the dark theme is dark, and axe finds no fault in it",
  async (tab, page, t) => {
    t.after(() => page.emulateMediaFeatures());
    await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
    assert.equal(await page.$eval("#matrix rect", (paper) => getComputedStyle(paper).fill), "rgb(20, 24, 31)");
    assert.match((await tab.save("#matrix", "SVG")).content, /<rect [^>]*fill="#ffffff"/);
    await assertAccessible(tab, page);
  },
  ONLY_CHROME,
);
