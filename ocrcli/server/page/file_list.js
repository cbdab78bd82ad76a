// A button for each file, which tells how far it is.

import { $, element } from "./dom.js";
import { current, jobs, onChange, remove, select } from "./jobs.js";

const items = new Map();

function itemFor(job) {
  const name = element("bdi", {}, job.name);
  const open = element("button", { type: "button", onclick: () => select(job) }, name, element("small"));
  const close = element("button", { type: "button", ariaLabel: `Close ${job.name}`, onclick: () => remove(job) }, "×");
  return $("files").appendChild(element("li", {}, open, close));
}

// Items are changed in place, so that they keep the focus while pages come in.
onChange(() => {
  for (const [job, item] of items) {
    if (jobs.includes(job)) continue;
    item.remove();
    items.delete(job);
  }
  for (const job of jobs) {
    if (!items.has(job)) items.set(job, itemFor(job));
    const item = items.get(job);
    const isCounting = job.state === "reading" && job.count > 1;
    item.className = job.state;
    item.querySelector("small").textContent = isCounting ? `${job.pages.length} of ${job.count}` : job.state;
    if (job === current && item.firstChild.ariaCurrent !== "true") item.scrollIntoView({ block: "nearest", inline: "nearest" });
    item.firstChild.ariaCurrent = String(job === current);
  }
});
