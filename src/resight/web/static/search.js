// The Search page: it runs the query that the history holds, and keeps the operator's verdicts.

import { get, post } from "./api.js";
import { compare } from "./compare.js";
import { el, failure, fill } from "./dom.js";
import { queryForm } from "./query.js";
import { showResults } from "./results.js";

const BLANK = { photos: [], like: [], describe: null, same: [], different: [], camera: [], after: null, before: null, top: 12 };
let latest = null; // The search that the Search link returns to

export function startSearch(query) {
  latest = query && { query: { ...BLANK, ...query }, undo: [], open: null };
  history.pushState(latest ?? { query: null }, "", "#search");
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Take erased sightings out of a search. */
export function withoutSightings(ids, state = latest) {
  if (!state?.query) return;
  for (const side of ["like", "same", "different"]) state.query[side] = state.query[side].filter((id) => !ids.includes(id));
  state.undo = [];
  if (!state.query.describe && !state.query.photos.length && !state.query.like.length) state.query = null;
}

export function searchPage(cameras, signal) {
  const state = (latest = history.state ?? latest ?? { query: null });
  history.replaceState(state, "");
  const output = el("section.results", { "aria-label": "Results" });
  if (state.query) new Search(state, output, signal).start();
  else fill(output, el("div.empty", {}, el("h2", {}, "Start with a photo, a description, or both"),
    el("p", {}, "resight compares clothes, bags and build, never faces. You can also ", el("a", { href: "#browse" }, "browse the sightings"), " and start from one.")));
  return el("div.split", {}, queryForm(cameras, state.query ?? BLANK, startSearch, signal), output);
}

class Search {
  constructor(state, output, signal) {
    Object.assign(this, { state, output, signal, results: null });
  }

  get query() { return this.state.query; }
  get body() { return { ...this.query, crops: true }; }

  async start() {
    fill(this.output, el("p.empty", { role: "status" }, "Searching…"));
    try {
      await this.run();
      if (this.state.open && !this.signal.aborted) compare(this);
    } catch (error) {
      fill(this.output, failure(error));
    }
  }

  async run() {
    this.save();
    this.output.ariaBusy = true;
    try {
      this.results = await post("search", this.body);
    } finally {
      this.output.ariaBusy = null;
    }
    showResults(this);
  }

  save() {
    if (!this.signal.aborted) history.replaceState(this.state, "");
  }

  /** Compare a match with the query. Back closes that again. */
  open(id) {
    history.pushState({ ...this.state, open: id }, "");
    this.state.open = id;
    compare(this);
  }

  async judge(id, same) {
    const { like, same: yes, different: no } = this.query;
    const anchor = [...like, ...yes].find((other) => other !== id);
    const others = (ids) => ids.filter((other) => other !== id);
    // The gallery stores verdicts on pairs. Until one sighting is known to be the person, there is none.
    const pairs = anchor ? [[anchor, id, same]] : same ? others(no).map((other) => [id, other, false]) : [];
    const step = { id, same: yes, different: no, pairs: [] };
    for (const [a, b, verdict] of pairs) {
      const { verdicts } = await get(`sightings/${a}`);
      const before = verdicts.find((one) => one.a === b || one.b === b)?.same ?? null;
      await post("verdicts", { a, b, same: verdict });
      step.pairs.push({ a, b, same: before });
    }
    this.state.undo.push(step);
    Object.assign(this.query, { same: [...others(yes), ...(same ? [id] : [])], different: [...others(no), ...(same ? [] : [id])] });
    await this.run();
  }

  /** Take back the last verdict, and give its sighting. */
  async undo() {
    const { id, same, different, pairs } = this.state.undo.at(-1);
    for (const pair of pairs.toReversed()) await post("verdicts", pair);
    this.state.undo.pop();
    Object.assign(this.query, { same, different });
    await this.run();
    return id;
  }

  async erased(id) {
    withoutSightings([id], this.state);
    await this.run();
  }
}
