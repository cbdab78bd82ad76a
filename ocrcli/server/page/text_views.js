// The two ways to show a page's text. Each calls `link` for every element that has a place in the picture.

import { element } from "./dom.js";

const NUMBERED = /^\d+[.)] /;

export const views = {
  lines: (page, link) => page.blocks.map((block) => element("div", {}, ...block.lines.map((line) => lineOf(line, link)))),
  formatted: (page, link) => page.blocks.map((block) => (block.cells.length ? tableOf(block, link) : blockOf(block, link))),
};

function lineOf({ dir, regions }, link) {
  const spans = regions.flatMap((region) => [" ", link(element("span", {}, region.text), region)]);
  return element("div", { dir }, ...spans.slice(1));
}

// These are the blocks that Markdown is written from, so no text is ever parsed. Any other kind is a paragraph.
function blockOf(block, link) {
  const { kind, level, text, dir } = block;
  const name = { heading: `h${Math.min(level + 1, 6)}`, code: "pre" }[kind] ?? "p";
  const made = element(name, { dir, className: kind }, text);
  made.classList.toggle("numbered", NUMBERED.test(text));
  made.style.setProperty("--level", level);
  return link(made, block);
}

function tableOf({ cells }, link) {
  const table = element("table");
  for (const cell of cells) {
    const { row, rowSpan, colSpan, dir, text } = cell;
    while (table.rows.length < row + rowSpan) table.insertRow();
    table.rows[row].append(link(element(row ? "td" : "th", { rowSpan, colSpan, dir }, text), cell));
  }
  return table;
}
