// The user's files, which are read one after another. Each has its own password and pages.

import * as server from "./server.js";

export const jobs = [];
export let current = null;

const listeners = [];
export const onChange = (listener) => listeners.push(listener);
const changed = () => listeners.forEach((listener) => listener());

export function add(files) {
  const added = [...files].map((file) => ({ file, name: file.name, password: "", range: "", ...unread() }));
  if (!added.length) return;
  jobs.push(...added);
  select(added[0]);
  readNext();
}

export function select(job) {
  current = job;
  changed();
}

export function turnTo(place) {
  current.place = place;
  changed();
}

export function retry(job, answers) {
  Object.assign(job, answers, unread());
  changed();
  readNext();
}

// The pages that have been read are kept.
export function stop(job) {
  job.work?.abort();
  job.state = "stopped";
  changed();
}

export function remove(job) {
  stop(job);
  const index = jobs.indexOf(job);
  jobs.splice(index, 1);
  select(job === current ? (jobs[index] ?? jobs.at(-1) ?? null) : current);
}

export const isBusy = (job) => job.state === "waiting" || job.state === "reading";

const unread = () => ({ state: "waiting", count: 0, pages: [], place: 0, notice: "", failure: null });
let isReading = false;

async function readNext() {
  const job = jobs.find((each) => each.state === "waiting");
  if (isReading || !job) return;
  const { signal } = (job.work = new AbortController());
  isReading = true;
  job.state = "reading";
  changed();
  try {
    await read(job, signal);
    if (!signal.aborted) job.state = "done";
  } catch (failure) {
    if (!signal.aborted) Object.assign(job, { state: "failed", failure });
  }
  isReading = false;
  changed();
  readNext();
}

async function read(job, signal) {
  job.content ??= await copyOf(job.file);
  for await (const { page, ...facts } of server.read(job, signal)) {
    signal.throwIfAborted();
    if (page) job.pages.push({ ...page, picture: new Blob([server.bytesOf(atob(page.picture))], { type: "image/jpeg" }) });
    Object.assign(job, facts);
    changed();
  }
}

// With a copy, downloads still work after the file has been moved or changed.
async function copyOf(file) {
  const { maxBytes } = await server.setup();
  if (file.size > maxBytes) throw new server.Failure(`It is over the limit of ${maxBytes / 2 ** 20} MiB. Split it.`);
  const gone = "It can't be opened. It may be a folder, or it has been moved or changed. Choose it again.";
  return new Blob([await file.arrayBuffer().catch(server.failingWith(gone))]);
}
