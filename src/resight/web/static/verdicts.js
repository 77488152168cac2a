// What the operator has said about the person sought. It outlives each search for that person.

import { get, post } from "./api.js";

const key = ({ a, b }) => [a, b].sort().join();

export class Verdicts {
  constructor(id) {
    Object.assign(this, { id, same: [], different: [], undo: [], stored: [] }, JSON.parse(sessionStorage.getItem(id)));
  }

  save() {
    sessionStorage.setItem(this.id, JSON.stringify(this));
  }

  async give(id, same, like) {
    const before = { id, same: this.same, different: this.different };
    const others = (ids) => ids.filter((other) => other !== id);
    await this.become({ same: [...others(this.same), ...(same ? [id] : [])], different: [...others(this.different), ...(same ? [] : [id])] }, like);
    this.undo.push(before);
    this.save();
  }

  /** Take back the last verdict, and give its sighting. */
  async takeBack(like) {
    await this.become(this.undo.at(-1), like);
    const { id } = this.undo.pop();
    this.save();
    return id;
  }

  /** Let go of sightings that have been erased. The gallery has dropped their pairs. */
  without(gone) {
    const left = (ids) => ids.filter((id) => !gone.includes(id));
    Object.assign(this, { same: left(this.same), different: left(this.different), undo: [] });
    this.stored = this.stored.filter(({ a, b }) => left([a, b]).length === 2);
    this.save();
  }

  async become({ same, different }, like) {
    try {
      await this.store(same, different, like);
    } catch (error) {
      await this.store(this.same, this.different, like);
      throw error;
    }
    Object.assign(this, { same, different });
  }

  /** The gallery holds verdicts on pairs, so each is tied to the first sighting that is known to be the person. */
  async store(same, different, like) {
    const a = like[0] ?? same[0];
    const wanted = a ? [...same, ...different].filter((b) => b !== a).map((b) => ({ a, b, same: same.includes(b) })) : [];
    const among = (pairs, pair) => pairs.some((other) => key(other) === key(pair) && other.same === pair.same);
    try {
      for (const pair of this.stored.filter((one) => !among(wanted, one)).toReversed()) {
        await post("verdicts", { a: pair.a, b: pair.b, same: pair.before });
        this.stored.splice(this.stored.indexOf(pair), 1);
      }
      for (const pair of wanted.filter((one) => !among(this.stored, one))) {
        const { verdicts } = await get(`sightings/${pair.b}`);
        await post("verdicts", pair);
        this.stored.push({ ...pair, before: verdicts.find((one) => key(one) === key(pair))?.same ?? null });
      }
    } finally {
      this.save();
    }
  }
}
