// Checks the views of layers, time, shares and attributes against the result's own tables.

import assert from "node:assert/strict";
import { assertAccessible, assertKeyed, blockOfNode, column, number, onPage } from "./checks.js";

const near = (a, b, slack = 1e-4) => assert.ok(Math.abs(a - b) <= slack * Math.max(1, Math.abs(b)), `${a} is not ${b}`);
const joins = (row, a, b) => [row.from, row.to].sort().join() === [a, b].sort().join();

onPage("layered", "each layer's grid has the colours that the key gives pairs.csv", async (tab) => {
  const [key, pairs] = [await tab.key("layer-grids"), tab.table("pairs.csv")];
  const titles = await tab.texts("#layer-grids .title");
  assert.equal(titles.length, 3);
  for (const [i, title] of titles.entries()) {
    const cells = await tab.cells(`layer-grids .layer:nth-of-type(${i + 1})`);
    assert.equal(cells.length, 9);
    for (const cell of cells) {
      const pair = pairs.find((row) => row.layer.startsWith(title.slice(0, 6)) && joins(row, cell.row, cell.column));
      if (pair.edges === "0") assert.equal(cell.colour, null);
      else assertKeyed(key, cell.colour, Number(pair.estimate), 0.05);
    }
  }
  const listed = await tab.savedRows("#layer-list");
  assert.deepEqual(
    listed.filter((row) => row["Shows the blocks"] === "yes").map((row) => row.Layer),
    ["allies", "rivals"],
  );
});

onPage("layered", "a layer marks its own edges, and a pair lists its layers", async (tab, page) => {
  const edges = tab.table("edges.csv").filter((edge) => edge.layer === "rivals");
  const shapes = (selector) =>
    page.$$eval(
      selector,
      (paths) =>
        paths
          .map((path) => path.getAttribute("d"))
          .join("")
          .match(/M/g).length,
    );
  await tab.click("#layer-grids .title text", "rivals");
  assert.equal(await tab.chosen(), "rivals");
  assert.equal(await shapes("#network .marks .edges path"), edges.length);
  assert.equal(await shapes("#matrix .marked-cells path"), 2 * edges.length);
  assert.match(await tab.text("#intervals figcaption"), /the pairs for rivals/);
  await tab.choose("0 and 1");
  const listed = await tab.savedRows("#details .by-layer");
  for (const pair of tab.table("pairs.csv").filter((row) => joins(row, "0", "1"))) {
    const row = listed.find(({ Layer }) => Layer === pair.layer);
    assert.equal(row.Edges, pair.edges);
    near(row.Affinity, pair.estimate);
  }
  assert.match(await tab.text("#pairs figcaption"), /pool all layers/);
});

/** The rows of timeline.csv at which a node is in another block than when it was last seen. */
function changes(tab) {
  return tab
    .table("timeline.csv")
    .flatMap((row, i, rows) =>
      row.node === rows[i - 1]?.node && row.block !== rows[i - 1].block ? { ...row, from: rows[i - 1].block } : [],
    );
}

onPage("timed", "the flows and their members are those of timeline.csv", async (tab, page) => {
  const moved = changes(tab);
  assert.deepEqual(column(moved, "window"), ["6", "6", "6", "8", "8"]);
  assert.deepEqual(column(await tab.savedRows("#movers"), "Node"), column(moved, "node"));
  assert.equal((await tab.texts("#flows .flow")).length, 2);
  for (const [i, window] of ["6", "8"].entries()) {
    const { x, y } = (
      await tab.page.$$eval("#flows .flow", (curves) => {
        curves[0].scrollIntoView({ block: "center" });
        return curves
          .map((curve) => curve.getBoundingClientRect())
          .map((box) => ({ x: box.x + box.width / 2, y: box.y + box.height / 2 }));
      })
    )[i];
    await page.mouse.click(x, y);
    assert.equal(await tab.chosen(), `from block ${moved[0].from} to block ${moved[0].block}, in window ${window}`);
    assert.deepEqual(
      column(await tab.savedRows("#details .members"), "Node"),
      column(
        moved.filter((row) => row.window === window),
        "node",
      ),
    );
  }
  const [lane] = await tab.texts("#flows .row-names text");
  await page.focus("#flows .drawing");
  for (let window = 0; window <= 14; window += 2) {
    await page.keyboard.press("ArrowRight");
    const seen = tab.table("timeline.csv").filter((row) => row.block === lane && row.window === String(window));
    assert.match(
      await tab.text("#flows .tip"),
      new RegExp(`^block ${lane}, in window ${window}\n${seen.length} nodes with edges`),
    );
  }
});

onPage("timed", "a node has its course, and the chances are those of transitions.csv", async (tab) => {
  const { node, from, block } = changes(tab).find((row) => row.window === "6");
  await tab.choose(node);
  assert.deepEqual(await tab.texts("#details .spell"), [`0 to 4: block ${from}`, `6 to 14: block ${block}`]);
  assert.ok((await tab.figuresWith(".marks *")).includes("flows"));
  assert.doesNotMatch(await tab.text("#details, #nodes, #sizes"), /probab/i);
  const listed = await tab.savedRows("#transitions");
  for (const row of tab.table("transitions.csv"))
    near(listed.find(({ From, To }) => From === row.from && To === row.to).Chance, row.estimate);
  await tab.choose("0 and 1");
  assert.match(await tab.text("#details dl"), new RegExp(`Edges${(await tab.savedRows("#details .edges")).length}$`));
});

onPage("mixed", "a node's bar and details have its shares of shares.csv", async (tab, page) => {
  const shares = tab.table("shares.csv");
  const { node, block } = shares.find((row, i) => row.node === shares[i - 1]?.node && row.member === "1");
  const own = shares.filter((row) => row.node === node);
  await tab.choose(node);
  for (const [i, text] of (await tab.texts("#details dd:first-of-type div")).entries()) {
    const [, listed, ...percents] = text.match(/block (\d+): (\S+) \((\S+) to (\S+)\)/);
    assert.equal(listed, own[i].block);
    ["share", "lower", "upper"].forEach((name, j) => near(number(percents[j]) / 100, own[i][name], 0.006));
  }
  await tab.click("#share-bars button", "Zoom to selection");
  const { x } = await tab.placeOf("#share-bars .column-names text", node);
  const painted = await page.$eval(
    "#share-bars .cells",
    (cells, x) => {
      const { y, height } = cells.getBoundingClientRect();
      const paths = Array.from({ length: 50 }, (_, i) => document.elementsFromPoint(x, y + (height * (i + 0.5)) / 50));
      return paths.map((under) => getComputedStyle(under.find((element) => element.parentNode === cells)).fill);
    },
    x,
  );
  const key = await tab.key("share-bars");
  for (const row of own) {
    const { colour } = key.find((entry) => entry.text === row.block);
    near(painted.filter((fill) => fill === colour).length / 50, row.share, 0.03);
  }
  await tab.choose(`block ${block}`);
  const home = blockOfNode(tab);
  const others = shares.filter((row) => row.block === block && home.get(row.node) !== block);
  assert.deepEqual(column(await tab.savedRows("#details .others-with-a-share"), "Node"), column(others, "node"));
  assert.doesNotMatch(await tab.text("main, aside"), /probab|certain|doubt about/i);
});

onPage("topics", "a topic's words are its own, and can be chosen", async (tab) => {
  const blocks = blockOfNode(tab);
  const topics = await tab.savedRows("#topics");
  assert.equal(topics.length, 2);
  for (const topic of topics) {
    const half = topic.Block === blocks.get("person0") ? 0 : 1;
    for (const word of topic["Most telling"].split(", ")) assert.equal(Math.floor(word.slice(5) / 15), half, word);
  }
  await tab.click("#topics td.names button");
  assert.equal(await tab.chosen(), topics[0]["Most telling"].split(", ")[0]);
});

onPage("informed", "a block's fitted attributes are those of attributes.csv", async (tab) => {
  const fitted = tab.table("attributes.csv");
  assert.equal((await tab.texts("#profile-1 circle")).length, 3);
  const means = (await tab.text("#profile-2 text")).match(/block \d\|[\d.]+/g).map((text) => text.slice(6).split("|"));
  for (const [block, mean] of means)
    near(mean, fitted.find((row) => row.block === block && row.attribute === "age").estimate, 0.005);
  assert.equal(means.length, 3);
  await tab.click("#features td button", "1");
  const listed = await tab.savedRows("#details .fitted-attributes");
  const wanted = fitted.filter((row) => row.block === "1");
  assert.equal(listed.length, wanted.length);
  for (const row of wanted) {
    const own = listed.find(({ Attribute, Value }) => Attribute === row.attribute && Value === row.value);
    near(own.Estimate, row.estimate);
    near(own["Estimate upper"], row.upper);
  }
  assert.equal((await tab.texts("#profile-3 circle")).length, 4);
  assert.match(await tab.text("#profile-3 figcaption"), /left out of the model/);
  assert.deepEqual(
    (await tab.texts(".match")).map((text) => text.includes("no independent check")),
    [true, true, false],
  );
});

onPage("counted", "a count is listed once, with its number of edges", async (tab) => {
  await tab.choose("Valjean");
  const row = (await tab.savedRows("#details .neighbours")).filter(({ Node }) => Node === "Cosette");
  assert.deepEqual(column(row, "Count"), ["31"]);
  assert.match(await tab.text("#matrix figcaption"), /A count of n stands for n edges/);
});

onPage("active", "a node has the activity of nodes.csv, which the means leave out", async (tab) => {
  await tab.choose("Valjean");
  const [, shown] = (await tab.text("#details dl")).match(/Activity(.*)$/);
  near(number(shown), tab.table("nodes.csv").find((row) => row.node === "Valjean").activity, 0.05);
  await tab.pick("parameter", "mean");
  assert.match(await tab.text("#pairs figcaption"), /for nodes of average activity/);
  assert.doesNotMatch(await tab.text("#description-length text"), /result/, "the search's lengths do not compare");
  assert.match(await tab.text("#tree text"), /description length \d/);
});

onPage("football", "the fit's own ladder has the members of groups.csv", async (tab) => {
  await tab.pick("colouring", "group of coarse 4");
  await tab.click("#block-graph .part text", "2");
  const members = tab.table("groups.csv").filter((row) => row.coarse_4 === "2");
  assert.deepEqual(column(await tab.savedRows("#details .members"), "Node"), column(members, "node"));
});

for (const name of ["timed", "topics", "informed"]) onPage(name, "axe finds no fault", assertAccessible);
