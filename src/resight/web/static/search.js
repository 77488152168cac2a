// The Search page. The history holds its query, and which match is open.

import { get, post } from "./api.js";
import { compare } from "./compare.js";
import { el, failure, fill, unique } from "./dom.js";
import { isEmpty, queryForm } from "./query.js";
import { showResults } from "./results.js";
import { Verdicts } from "./verdicts.js";

const BLANK = { photos: [], like: [], describe: null, camera: [], after: null, before: null, top: 12 };
let latest = null; // The search that the Search link returns to
let compared = null; // The match that the focus returns to

/** Begin a search: for a new person, or for one who already has verdicts. */
export function startSearch(query, person = unique()) {
  history.pushState({ query: { ...BLANK, ...query }, person, open: null }, "", "#search");
  dispatchEvent(new PopStateEvent("popstate"));
}

export function searchPage(cameras, signal) {
  const state = history.state ?? latest ?? { query: BLANK, person: unique(), open: null };
  latest = { ...state, open: null };
  history.replaceState(state, "");
  const output = el("section.results", { "aria-label": "Results" });
  if (isEmpty(state.query)) {
    fill(output, el("div.empty", {}, el("h2", {}, "Start with a photo, a description, or both"),
      el("p", {}, "resight compares clothes, bags and build, never faces. You can also ", el("a", { href: "#browse" }, "browse the sightings"), " and start from one.")));
  } else new Search(state, cameras, output, signal).start();
  const again = (query, samePerson) => startSearch(query, samePerson ? state.person : undefined);
  return el("div.split", {}, queryForm(cameras, state.query, again, signal), output);
}

class Search {
  constructor(state, cameras, output, signal) {
    Object.assign(this, { state, output, signal, query: state.query, verdicts: new Verdicts(state.person), results: null });
    const gone = this.query.camera.filter((name) => !Object.hasOwn(cameras, name));
    this.notes = gone.map((name) => `The camera ${name} is no longer in the gallery, so that filter has been dropped.`);
    this.query.camera = this.query.camera.filter((name) => !gone.includes(name));
  }

  get body() {
    return { ...this.query, same: this.verdicts.same, different: this.verdicts.different, crops: true };
  }

  async start() {
    fill(this.output, el("p.empty", { role: "status" }, "Searching…"));
    try {
      await this.run();
    } catch (error) {
      return fill(this.output, this.notes.map((note) => el("p.note.warn", {}, note)), failure(error));
    }
    if (this.signal.aborted) return;
    if (this.state.open) compare(this);
    else if (compared) (document.getElementById(`match-${compared}`) ?? this.output.querySelector(".card"))?.focus();
    compared = this.state.open;
  }

  async run() {
    this.output.ariaBusy = true;
    try {
      this.results = await post("search", this.body).catch(async (error) => {
        if (error.status !== 404 || !(await this.dropErased())) throw error;
        return post("search", this.body);
      });
    } finally {
      this.output.ariaBusy = null;
      this.save();
    }
    showResults(this);
  }

  async dropErased() {
    const named = [...this.query.like, ...this.verdicts.same, ...this.verdicts.different];
    const missing = await Promise.all(named.map((id) => get(`sightings/${id}`).then(() => false, (error) => error.status === 404)));
    const gone = named.filter((_, i) => missing[i]);
    if (!gone.length) return false;
    this.query.like = this.query.like.filter((id) => !gone.includes(id));
    this.verdicts.without(gone);
    this.notes.push(`Erased sightings have been taken out of this search: ${gone.join(", ")}.`);
    return true;
  }

  save() {
    if (!this.signal.aborted) history.replaceState(this.state, "");
    compared = this.state.open ?? compared;
  }

  /** Compare a match with the query. Back closes that again. */
  open(id) {
    history.pushState({ ...this.state, open: id }, "");
    this.state.open = id;
    compare(this);
  }

  async judge(id, same) {
    await this.verdicts.give(id, same, this.query.like);
    await this.run();
  }

  async undo() {
    const id = await this.verdicts.takeBack(this.query.like);
    await this.run();
    return id;
  }
}
