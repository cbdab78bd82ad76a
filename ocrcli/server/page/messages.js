// Tells how the chosen file is doing, and asks for what a failed one needs.

import { $, counted, setText } from "./dom.js";
import { current, isBusy, onChange, retry, stop } from "./jobs.js";

const form = $("retry");
let asked = null;

function statusOf({ state, name, count, pages, notice }) {
  const share = `${pages.length} of ${counted(count, "page")}`;
  if (state === "waiting") return `${name} is waiting for its turn.`;
  if (state === "reading") return count > 1 ? `Reading ${name}: ${share}…` : `Reading ${name}…`;
  if (state === "done") return `Read ${name}. ${notice}`.trim();
  return pages.length ? `Read ${share} of ${name}.` : `${name} was not read.`;
}

// A range that the server refused must stay open to correction, whatever the message is.
const fieldsOf = (job) => [job.failure?.field, job.range && "pages"];

function ask(job) {
  form.reset();
  form.elements.pages.value = job.range;
  $("error").textContent = job.failure?.message ?? "You stopped it.";
  $("error").className = job.failure ? "fault" : "";
  for (const label of form.querySelectorAll("label")) label.hidden = !fieldsOf(job).includes(label.dataset.field);
  form.querySelector("label:not([hidden]) input")?.focus();
}

onChange(() => {
  const busy = Boolean(current && isBusy(current));
  setText($("status"), current ? statusOf(current) : "");
  $("progress").hidden = $("stop").hidden = !busy;
  if (busy && current.count > 1) $("progress").value = current.pages.length / current.count;
  else $("progress").removeAttribute("value");

  // The form is set up only once, so that other files' progress does not wipe what is being typed.
  const unfinished = current && !busy && current.state !== "done" ? current : null;
  form.hidden = !unfinished;
  if (unfinished && unfinished !== asked) ask(unfinished);
  asked = unfinished;
});

$("stop").onclick = () => stop(current);
form.onsubmit = (event) => {
  event.preventDefault();
  const { password, pages } = form.elements;
  const answers = { password: password.value || current.password, range: pages.value.trim() };
  form.reset();
  retry(current, answers);
};
