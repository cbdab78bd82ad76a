// Takes files that are chosen, dropped or pasted. The other parts of the page follow the jobs by themselves.

import { $ } from "./dom.js";
import "./exporting.js";
import "./file_list.js";
import { add } from "./jobs.js";
import "./messages.js";
import { setup } from "./server.js";
import "./viewer.js";

$("choose").onclick = () => $("file").click();
$("file").onchange = () => {
  add($("file").files);
  $("file").value = "";
};
document.onpaste = (event) => add(event.clipboardData.files);
document.ondragover = (event) => {
  event.preventDefault();
  document.body.classList.add("dropping");
};
document.ondragleave = () => document.body.classList.remove("dropping");
document.ondrop = (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  add(event.dataTransfer.files);
};

// This asks for a token at once, if one is needed. Any other failure is shown with the first file.
setup().catch(() => {});
