// Copies or downloads the chosen file in the chosen format. Nothing else on the page cancels that.

import { $, counted, element } from "./dom.js";
import { current, isBusy, onChange } from "./jobs.js";
import * as server from "./server.js";

const KEEP_DOWNLOAD_MILLISECONDS = 60_000;

let formats = [];
let chosenJob = null;
let latest = null;

const chosenFormat = () => formats[$("format").selectedIndex];

function tell(message, isFault = false) {
  $("outcome").textContent = message;
  $("outcome").className = isFault ? "fault" : "";
}

// The latest result is kept, since some browsers copy only straight after a press.
async function written(job, pages, format) {
  const isSame = latest?.format === format && latest.first === pages[0] && latest.count === pages.length;
  if (!isSame) latest = { format, first: pages[0], count: pages.length, ...(await server.write(job, pages, format)) };
  return latest;
}

async function deliver(send) {
  const [job, format] = [current, chosenFormat()];
  const pages = format.isOnePage ? [job.pages[job.place]] : job.pages;
  const name = job.name + (format.isOnePage && job.count > 1 ? `.page${pages[0].number}` : "") + format.suffix;
  tell(`Making ${name}…`);
  try {
    const { content, notice } = await written(job, pages, format);
    const text = format.isText ? await content.text() : null;
    if (!content.size || text?.trim() === "") return tell(notice || "It has no text.");
    tell(`${await send({ name, content, text, format, pages })} ${notice}`.trim());
  } catch (failure) {
    tell(`${name} was not made. ${failure.message}`, true);
  }
}

function download({ name, content }) {
  const link = element("a", { href: URL.createObjectURL(content), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), KEEP_DOWNLOAD_MILLISECONDS);
  return `Downloaded ${name}.`;
}

async function copy({ text, format, pages }) {
  // The clipboard's API is only there on loopback and over HTTPS.
  const isCopied = await navigator.clipboard?.writeText(text).then(() => true, () => false);
  if (!isCopied && !copyByCommand(text)) return "It is ready. Press Copy again.";
  return `Copied ${counted(pages.length, "page")}: ${format.label}.`;
}

function copyByCommand(text) {
  document.oncopy = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  const isCopied = document.execCommand("copy");
  document.oncopy = null;
  return isCopied;
}

function showButtons() {
  const isReady = Boolean(current && !isBusy(current) && formats.length);
  $("download").disabled = !isReady;
  $("copy").disabled = !isReady || !chosenFormat().isText;
}

onChange(async () => {
  if (chosenJob !== current) tell("");
  chosenJob = current;
  // The setup is known by the time that a page has been read.
  if (!formats.length && current?.pages.length) {
    ({ formats } = await server.setup());
    $("format").replaceChildren(...formats.map(({ label, name }) => new Option(label, name)));
  }
  showButtons();
});

$("format").onchange = showButtons;
$("copy").onclick = () => deliver(copy);
$("download").onclick = () => deliver(download);
