// The requests to the server. Whatever goes wrong becomes a Failure, whose message is for the user.

import { askForToken, authorization } from "./token.js";

const STALE_SEALS = 409;
const NOT_OURS = "Something other than the server answered. Reload the page.";
const CUT_OFF = "The connection to the server was lost.";
const FROM_A_PROXY = {
  413: "The file is too large for a proxy on the way to the server.",
  502: "A proxy can't reach the server.",
  503: "The server is not available at the moment.",
  504: "A proxy gave up waiting for the server.",
};

export class Failure extends Error {
  // `field` names what the user can enter to get further.
  constructor(message, { field, status } = {}) {
    super(message);
    Object.assign(this, { field, status });
  }
}

export const failingWith = (message) => () => Promise.reject(new Failure(message));

async function request(route, options = {}) {
  const sent = authorization();
  const headers = { ...options.headers, ...(sent && { Authorization: sent }) };
  const answer = await fetch(`v1/page/${route}`, { ...options, headers }).catch(failingWith("The server can't be reached."));
  const { ok, status } = answer;
  if (ok) return answer;
  if (status === 401 && answer.headers.get("WWW-Authenticate") === "Bearer") {
    if (sent === authorization()) await askForToken();
    return request(route, options);
  }
  const { error, field } = (await answer.json().catch(() => null)) ?? {};
  const fallback = `${FROM_A_PROXY[status] ?? "The request failed."} (Status ${status})`;
  throw new Failure(typeof error === "string" ? error : fallback, { field, status });
}

function post(route, parameters, { name, password }, files, signal) {
  const body = new FormData();
  for (const [field, file] of Object.entries(files)) body.append(field, file, name);
  const headers = password ? { "OCR-Password": encodeURIComponent(password) } : {};
  return request(`${route}?${new URLSearchParams(parameters)}`, { method: "POST", headers, body, signal });
}

let known = null;

// The server's formats and limits.
export async function setup() {
  return (known ??= await (await request("setup")).json().catch(failingWith(NOT_OURS)));
}

// Yields the count of pages, then each page as it is read, and then the notices.
export async function* read(job, signal) {
  const answer = await post("read", job.range ? { pages: job.range } : {}, job, { file: job.content }, signal);
  if (answer.headers.get("Content-Type") !== "application/jsonl") throw new Failure(NOT_OURS);
  for await (const line of linesOf(answer.body)) {
    const event = JSON.parse(line);
    if (event.error) throw new Failure(event.error, event);
    if (event.done) return;
    yield event;
  }
  throw new Failure(CUT_OFF);
}

async function* linesOf(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (;;) {
    const { done, value } = await reader.read().catch(failingWith(CUT_OFF));
    if (done) return;
    const lines = (unfinished + value).split("\n");
    unfinished = lines.pop();
    yield* lines.filter(Boolean);
  }
}

// Has pages that were read written in a format. They are read again only if the server was restarted.
export async function write(job, pages, format) {
  const parameters = { format: format.name, pages: pages.map((page) => page.number).join() };
  const sealed = new Blob(pages.map((page) => `${page.sealed}\n`));
  const file = format.needsFile ? job.content : new Blob();
  const answer = await post("write", parameters, job, { file, sealed }).catch((failure) => {
    if (failure.status !== STALE_SEALS) throw failure;
    return post("write", parameters, job, { file: job.content, sealed: new Blob() });
  });
  const notice = new TextDecoder().decode(bytesOf(answer.headers.get("OCR-Notice") ?? ""));
  return { content: await answer.blob().catch(failingWith(CUT_OFF)), notice };
}

// Headers and `atob` give one byte in each character.
export const bytesOf = (text) => Uint8Array.from(text, (byte) => byte.charCodeAt(0));
