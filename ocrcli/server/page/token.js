// Asks for the server's token. It is kept only until the page is closed.

import { $ } from "./dom.js";

let header = null;
let tries = 0;
let asking = null;

export const authorization = () => header;

// Requests that are refused at the same time share one question.
export function askForToken() {
  asking ??= new Promise((resolve) => {
    const again = tries > 1 ? ` That was try ${tries}.` : "";
    $("token-message").textContent = tries ? `That token is wrong.${again}` : "This server needs a token. Its owner has it.";
    $("token-message").className = tries ? "fault" : "";
    $("token-form").hidden = false;
    $("token").focus();
    $("token-form").onsubmit = (event) => {
      event.preventDefault();
      // A header holds one byte in each character, and the server reads those as UTF-8.
      const bytes = new TextEncoder().encode($("token").value.replace(/\p{Cc}/gu, ""));
      header = `Bearer ${String.fromCharCode(...bytes)}`;
      tries += 1;
      asking = null;
      $("token-form").reset();
      $("token-form").hidden = true;
      resolve();
    };
  });
  return asking;
}
