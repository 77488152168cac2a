// The Footage page: uploads, their progress, and the files that the gallery has.

import { get, post, send } from "./api.js";
import { dropZone } from "./controls.js";
import { button, clock, confirmErasure, counted, el, elapsed, failure, field, fileName, fill, modal, sentence } from "./dom.js";
import { busy, changes, sendFiles, state, watch } from "./jobs.js";

const STATES = { sending: "Uploading", waiting: "Waiting", adding: "Finding people", skipped: "Skipped", cancelled: "Cancelled" };
const PAGE = 100;

export function footagePage(cameras, signal) {
  const [jobs, sources, rows] = [el("ul.jobs"), el("div"), new Map()];
  const progress = el("section.panel", { hidden: true }, el("h2", {}, "Progress"), jobs);
  let [settled, last] = [null, PAGE];

  async function listSources() {
    try {
      const found = await get("sources", { last });
      fill(sources, found.length ? sourceTable(found.reverse(), listSources) : el("p.soft", {}, "None yet."),
        found.length === last && button("Show more", () => { last *= 4; listSources(); }));
    } catch (error) {
      fill(sources, failure(error));
    }
  }

  // Rows are kept between updates, so that a button never vanishes under the pointer or the focus.
  function update() {
    const all = [...state.jobs, ...state.sending];
    for (const [id, row] of rows) if (!all.some((job) => job.id === id)) { row.remove(); rows.delete(id); }
    for (const job of all) {
      if (!rows.has(job.id)) jobs.prepend(rows.set(job.id, el("li")).get(job.id));
      showJob(rows.get(job.id), job);
    }
    progress.hidden = !all.length;
    const ended = state.jobs.filter((job) => !busy(job)).map((job) => job.id).join();
    if (ended !== settled) listSources();
    settled = ended;
  }
  changes.addEventListener("change", update, { signal });
  update();
  return el("div.split", {}, uploadForm(cameras),
    el("div", {}, progress, el("section.panel", {}, el("div.row", {}, el("h2.grow", {}, "In the gallery"), el("a.button", { href: "#search" }, "Look for somebody")), sources)));
}

function uploadForm(cameras) {
  let files = [];
  const camera = el("input", { list: "cameras", maxlength: 200, autocomplete: "off" });
  const pattern = el("input", { placeholder: "{camera}_%Y%m%d%H%M%S" });
  const [crops, restore] = [el("input", { type: "checkbox" }), el("input", { type: "checkbox" })];
  const [list, trouble] = [el("div.stack"), el("div")];
  const submit = el("button.primary", { disabled: true }, "Add to the gallery");

  function choose(chosen) {
    files = chosen;
    submit.disabled = !files.length;
    fill(trouble);
    fill(list, files.map((entry) => el("div.row.chosen", {}, field(`Start of ${entry.file.name}`, entry.start),
      button("Remove", () => choose(files.filter((other) => other !== entry)), "quiet", { "aria-label": `Remove ${entry.file.name}` }))),
      files.length > 0 && el("small", {}, "The clock time at which each begins. Left empty, the file's own time is taken, and marked as unverified."));
  }

  function onsubmit(event) {
    event.preventDefault();
    if (!camera.value.trim() && !pattern.value.includes("{camera}")) {
      fill(trouble, failure(new Error("name the camera that these are from")));
      return camera.focus();
    }
    for (const { file, start } of files) {
      sendFiles([file], { camera: camera.value.trim(), start: start.value, pattern: pattern.value, crops: crops.checked, restore: restore.checked });
    }
    event.target.querySelector(".first")?.remove();
    choose([]);
  }

  const take = (more) => choose([...files, ...more.map((file) => ({ file, start: el("input", { type: "datetime-local", step: 1 }) }))]);
  return el("form.panel.stack", { onsubmit },
    el("h1", {}, "Add footage"),
    !Object.keys(cameras).length && el("p.note.first", {}, "Start here: choose one camera's recordings, and name the camera. Nothing leaves this computer."),
    dropZone("Choose recordings or photos", "or drop them here. Up to 20 GB a recording, 50 MB a photo.", null, take),
    field("Camera", camera, "Where they were taken, such as Entrance."),
    el("datalist", { id: "cameras" }, Object.keys(cameras).map((name) => el("option", { value: name }))),
    list,
    el("details", {}, el("summary", {}, "More options"), el("div.stack", {},
      field("Read camera and start from file names", pattern, "This example reads ch03_20270104081500.mp4."),
      el("label.chip", {}, crops, "Each photo is one person, already cut out"),
      el("label.chip", {}, restore, "Also add people who were erased before"))),
    trouble, submit);
}

function showJob(row, job) {
  if (row.dataset.state !== job.state) {
    row.dataset.state = job.state;
    const cancel = job.cancel ?? (() => post(`jobs/${job.id}/cancel`).finally(watch));
    fill(row,
      el("div.row", {}, el("strong.grow", {}, job.name),
        el("span.state", {}, STATES[job.state] ?? `Added ${counted(job.sightings, "sighting")}`),
        busy(job) && button("Cancel", cancel, "quiet", { "aria-label": `Cancel ${job.name}` })),
      busy(job) && job.state !== "waiting" && el("progress", { "aria-label": `Progress of ${job.name}` }),
      job.notes.map((note) => el("p.soft", {}, sentence(note))));
  }
  if (job.progress > 0) row.querySelector("progress")?.setAttribute("value", job.progress);
}

function sourceTable(sources, refresh) {
  const row = (source) => {
    const [name, path] = [fileName(source.source), `sources/${source.sha256}`];
    const labelled = (label, act) => button(label, act, "quiet", { "aria-label": `${label} ${name}` });
    const erase = () => confirmErasure(`Erase everybody in ${name}?`,
      `Its ${counted(source.sightings, "sighting")} will be gone for good, and so will the copy that was uploaded. Your own file is not touched. To correct its camera or start, use Edit instead.`,
      () => send("DELETE", path)).then(refresh);
    return el("tr", {},
      el("th", { scope: "row" }, name, !source.complete && el("small", {}, "Unfinished"), source.damage && el("small", {}, sentence(source.damage))),
      el("td", {}, source.camera),
      el("td", {}, clock(source.time), source.time && !source.time_verified && el("small", {}, "Unverified")),
      el("td.number", {}, source.duration === null ? "Photo" : elapsed(Math.round(source.duration))),
      el("td.number", {}, source.sightings),
      el("td.actions", {}, !source.complete && labelled("Resume", () => post(`${path}/resume`).finally(watch)),
        labelled("Edit", () => correct(source, path, refresh)), labelled("Erase", erase)));
  };
  const head = ["File", "Camera", "Start", "Length", "Sightings"].map((name, i) => el(i > 2 ? "th.number" : "th", { scope: "col" }, name));
  return el("table", {}, el("thead", {}, el("tr", {}, head, el("th", {}, el("span.unseen", {}, "Actions")))), el("tbody", {}, sources.map(row)));
}

function correct(source, path, refresh) {
  const camera = el("input", { value: source.camera, required: true, list: "cameras", maxlength: 200 });
  const start = el("input", { type: "datetime-local", step: 1, value: source.time?.slice(0, 19) });
  const [trouble, before] = [el("div"), start.value];
  async function onsubmit(event) {
    event.preventDefault();
    try {
      await send("PATCH", path, { body: { camera: camera.value, start: (start.value !== before && start.value) || null } });
      dialog.close();
      refresh();
    } catch (error) {
      fill(trouble, failure(error));
    }
  }
  const dialog = modal("small", "Edit a file", el("form.stack", { onsubmit },
    el("h2", {}, fileName(source.source)), field("Camera", camera), field("Start", start), trouble,
    el("div.row.end", {}, button("Cancel", () => dialog.close()), el("button.primary", {}, "Save"))));
}
