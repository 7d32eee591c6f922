// Packs the files in assets into template.html, which the Go package embeds. Doing so ahead of
// time halves a small report, and spares each fit the hashing for the content security policy.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

/** @param {string} entry */
function packed(entry) {
  const options = { bundle: true, minify: true, format: "esm", target: "es2022", lineLimit: 400, write: false };
  const { text } = buildSync({ entryPoints: [entry], ...options }).outputFiles[0];
  assert.doesNotMatch(text, /<%/, "the template would take this for a gap to fill");
  return text;
}

/** @param {string} text */
function hashSource(text) {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}

/** A test compares this with the assets, so that a change to them cannot be left out. */
function sourceHash() {
  const scripts = readdirSync("assets/script").filter((name) => !name.startsWith("."));
  const files = ["page.html", ...scripts.sort().map((name) => `script/${name}`), "style.css"];
  const hash = createHash("sha256");
  for (const file of files) hash.update(readFileSync(`assets/${file}`));
  return hash.digest("hex").slice(0, 16);
}

const [script, style] = [packed("assets/script/main.js"), packed("assets/style.css")];
const policy =
  "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; " +
  `style-src ${hashSource(style)}; script-src ${hashSource(script)}`;
const parts = { script, style, policy, sources: sourceHash() };
const page = readFileSync("assets/page.html", "utf8");
writeFileSync(
  "template.html",
  page.replace(/<%(\w+)%>/g, (gap, name) => parts[name] ?? gap),
);
