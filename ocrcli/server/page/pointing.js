// Pointing at a piece of text, in the picture or in the text, marks it in both.

import { $ } from "./dom.js";

let pairs = [];
let pointed = -1;

// Each pair is an element of the text and its outline, in reading order.
export function pointAmong(given) {
  pairs = given;
  pointed = -1;
  for (const [index, { text, outline }] of pairs.entries()) {
    // Only the other side scrolls, so that nothing moves under the pointer.
    text.onpointerenter = () => point(index, outline);
    outline.onpointerenter = () => point(index, text);
  }
}

function point(index, ...toReveal) {
  for (const each of Object.values(pairs[pointed] ?? {})) each.classList.remove("pointed");
  for (const each of Object.values(pairs[index])) each.classList.add("pointed");
  for (const each of toReveal) each.scrollIntoView({ block: "nearest", inline: "nearest", container: "nearest" });
  pointed = index;
}

$("text").onkeydown = (event) => {
  const index = pointed + { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!pairs[index] || event.shiftKey) return;
  event.preventDefault();
  point(index, ...Object.values(pairs[index]));
};
