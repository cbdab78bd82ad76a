// Shows one page of the chosen file, and turns the pages.

import { $, element } from "./dom.js";
import { current, onChange, turnTo } from "./jobs.js";
import { pointAmong } from "./pointing.js";
import { views } from "./text_views.js";

let shown = null;
let listed = null;

function outline(points, kind = "") {
  const polygon = document.createElementNS($("outlines").namespaceURI, "polygon");
  polygon.setAttribute("points", points);
  polygon.setAttribute("class", kind);
  return polygon;
}

function showText() {
  const pairs = [];
  const halos = shown.unread.map((points) => outline(points, "halo"));
  const link = (text, { points }) => {
    pairs.push({ text, outline: outline(points, "read") });
    halos.push(outline(points, "halo"));
    return text;
  };
  const blocks = views[document.querySelector("[name=view]:checked").value](shown, link);
  $("text").replaceChildren(...blocks);
  if (!$("text").textContent.trim()) $("text").replaceChildren(element("p", { className: "empty" }, "No text was read on this page."));
  $("text").scrollTop = 0;
  $("outlines").setAttribute("viewBox", `0 0 ${shown.width} ${shown.height}`);
  const unread = shown.unread.map((points) => outline(points, "unread"));
  $("outlines").replaceChildren(...halos, ...unread, ...pairs.map((pair) => pair.outline));
  pointAmong(pairs);
}

function showPicture() {
  URL.revokeObjectURL($("picture").src);
  $("picture").src = URL.createObjectURL(shown.picture);
  $("picture").style.aspectRatio = shown.width / shown.height;
  $("desk").scrollTop = 0;
}

function showPlace({ pages, place, count }) {
  // Options are only added, so that an open menu stays open while pages come in.
  if (listed !== pages) $("page").replaceChildren();
  listed = pages;
  for (const { number } of pages.slice($("page").length)) {
    // If only some pages were chosen, their numbers can be above their count.
    $("page").add(new Option(current.range ? `Page ${number}` : `Page ${number} of ${count}`));
  }
  $("page").selectedIndex = place;
  $("pages").hidden = count < 2;
  $("previous").disabled = place === 0;
  $("next").disabled = place === pages.length - 1;
}

onChange(() => {
  const page = current?.pages[current.place];
  $("welcome").hidden = Boolean(current);
  $("result").hidden = !page;
  if (page) showPlace(current);
  if (page === shown) return;
  shown = page;
  if (!page) return;
  showPicture();
  showText();
});

$("previous").onclick = () => turnTo(current.place - 1);
$("next").onclick = () => turnTo(current.place + 1);
$("page").onchange = () => turnTo($("page").selectedIndex);
document.querySelector(".switch").onchange = showText;
