// Footage on its way in. It goes on while the operator is on another page.

import { get, upload } from "./api.js";
import { counted, unique } from "./dom.js";

export const changes = new EventTarget();
export const state = { sending: [], jobs: [] };
export const busy = (job) => ["sending", "waiting", "adding"].includes(job.state);

let queue = Promise.resolve();
let timer;

function changed() {
  const count = [...state.sending, ...state.jobs].filter(busy).length;
  const [activity, text] = [document.getElementById("activity"), count ? `Adding ${counted(count, "file")}…` : ""];
  if (activity.textContent !== text) activity.textContent = text;
  changes.dispatchEvent(new Event("change"));
}

/** Ask for the server's jobs, and go on asking while any is unfinished. */
export async function watch() {
  state.jobs = await get("jobs").catch(() => []);
  clearTimeout(timer);
  if (state.jobs.some(busy)) timer = setTimeout(watch, 600);
  changed();
}

export function sendFiles(files, parameters) {
  for (const file of files) {
    const stop = new AbortController();
    const entry = { id: unique(), name: file.name, state: "sending", progress: 0, notes: [] };
    entry.cancel = () => { entry.state = "cancelled"; stop.abort(); changed(); };
    state.sending.push(entry);
    queue = queue.then(async () => {
      if (stop.signal.aborted) return;
      try {
        await upload(file, parameters, (share) => { entry.progress = share; changed(); }, stop.signal);
        state.sending.splice(state.sending.indexOf(entry), 1);
      } catch (error) {
        if (!stop.signal.aborted) Object.assign(entry, { state: "skipped", notes: [error.message] });
      }
      await watch();
    });
  }
  changed();
}

addEventListener("beforeunload", (event) => state.sending.some(busy) && event.preventDefault());
