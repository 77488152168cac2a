// The query beside one match, with the evidence, and the operator's verdict on it.

import { get, photo, view } from "./api.js";
import { button, el, failure, fill, modal } from "./dom.js";
import { standing } from "./results.js";
import { startSearch } from "./search.js";
import { caption, erase, origin, stage, traitTable, views } from "./sighting.js";

const INKS = ["#00e5ff", "#ffea00", "#76ff03", "#ff4dd2", "#ff9100"];
const [WIDE, TALL, GAP] = [100, 250, 14];

export function compare(search) {
  const { state, verdicts } = search;
  const seen = new Set();
  const [body, said] = [el("div.compare-body", { tabindex: 0, role: "group", "aria-label": "Evidence" }), el("div", { role: "status" })];
  const ranges = get("stats").then((stats) => stats.traits, () => ({}));
  const place = () => search.results.matches.findIndex((match) => match.sighting.id === state.open);
  let [working, scene] = [false, null];

  // One thing at a time: a second key must not judge a match that has not been shown yet.
  const guarded = (work) => async () => {
    if (working) return;
    working = dialog.ariaBusy = true;
    await work().catch((error) => fill(said, failure(error)));
    working = false;
    dialog.ariaBusy = null;
  };
  const judge = (same) => guarded(async () => {
    const id = state.open;
    await search.judge(id, same);
    const open = search.results.matches.find((match) => match.confirmed === null && !seen.has(match.sighting.id));
    fill(said, el("p.note", {}, `Sighting ${id} is ${same ? "confirmed" : "ruled out"}, and the list has been ranked again. `,
      open ? "This is the best match that you have not yet seen." : "You have seen every match in it."));
    if (open || place() >= 0) show(open?.sighting.id ?? id);
    else dialog.close();
  });
  const step = (by) => () => {
    const next = search.results.matches[place() + by];
    if (next && !working) { fill(said); show(next.sighting.id); }
  };
  const keys = {
    s: judge(true), d: judge(false), arrowleft: step(-1), arrowright: step(1), p: () => scene.play(),
    u: guarded(async () => {
      if (!verdicts.undo.length) return;
      show(await search.undo());
      fill(said, el("p.note", {}, "The last verdict has been taken back."));
    }),
  };
  const keyed = (label, key, kind = "", shown = key.toUpperCase()) =>
    button([label, el("kbd", { "aria-hidden": "true" }, shown)], keys[key], kind, { "aria-keyshortcuts": key });
  const [undo, previous, next, play] = [keyed("Undo", "u"), keyed("Previous", "arrowleft", "", "←"), keyed("Next", "arrowright", "", "→"), keyed("Play the moment", "p")];
  const forget = guarded(async () => {
    if (await erase([state.open])) dialog.close();
  });
  const title = el("h2.grow", { tabindex: -1, autofocus: true });
  const dialog = modal("wide", "Compare",
    el("div.row.heading", {}, title, previous, next, button("Close", () => dialog.close())), body,
    el("div.verdict", {}, said, el("div.row", {},
      keyed("Same person", "s", "good"), keyed("Different", "d"), undo, el("span.grow"), play,
      button("Search from this", () => startSearch({ like: [state.open] })), button("Erase", forget, "quiet"))));

  const onkey = (event) => {
    const act = Object.hasOwn(keys, event.key.toLowerCase()) && keys[event.key.toLowerCase()];
    const elsewhere = document.querySelectorAll("dialog").length > 1 || event.target.matches("video");
    if (!act || !dialog.open || elsewhere || event.ctrlKey || event.metaKey || event.altKey || (event.repeat && event.key.length === 1)) return;
    event.preventDefault();
    act();
  };
  addEventListener("keydown", onkey, { signal: search.signal });
  dialog.addEventListener("close", () => {
    removeEventListener("keydown", onkey);
    if (!search.signal.aborted) history.back();
  });

  async function show(id) {
    const { matches } = search.results;
    const index = Math.max(0, matches.findIndex((match) => match.sighting.id === id));
    const match = matches[index];
    if (!match) return dialog.close();
    const { sighting } = match;
    seen.add((state.open = sighting.id));
    search.save();
    const [[words, kind], traits, kept] = [standing(match), el("div.stack.tight"), el("div")];
    fill(title, `Match ${index + 1} of ${matches.length} `, el(`span.badge.${kind}`, {}, words));
    [undo.ariaDisabled, previous.ariaDisabled, next.ariaDisabled] = [!verdicts.undo.length, !index, index === matches.length - 1];
    play.hidden = sighting.start === null;
    scene = stage(sighting);
    const source = match.salience && queryPicture(search, match.photo);
    fill(body,
      el("div.stack", {}, source ? evidence(source.address, match) : el("img.portrait", { src: view(sighting.id), alt: "The match" }),
        match.patches.length > 0 && el("p", {}, `What carries the match: ${match.reason.split(";")[0]}.`), terms(match.terms), traits),
      el("div.stack", {}, el("div.caption", {}, caption(sighting), origin(sighting)), scene.node, kept));
    try {
      const [details, other] = await Promise.all([sighting.id, source?.sighting].map((one) => one && get(`sightings/${one}`)));
      fill(kept, views(sighting.id, details.views));
      fill(traits, traitTable(await ranges, details.traits, other?.traits));
    } catch (error) {
      fill(traits, failure(error));
    }
  }
  show(state.open);
}

/** The query's pictures are its photos, and then the sightings that the search used. */
function queryPicture({ query, results }, index) {
  if (index < query.photos.length) return { address: photo(query.photos[index]) };
  const sighting = results.like[index - query.photos.length];
  return { address: view(sighting), sighting };
}

function evidence(query, match) {
  const sources = [query, view(match.sighting.id)];
  const pair = (title, hint, overlay) => el("figure.pair", {},
    el("div", {}, sources.map((src, i) => el("img", { src, alt: i ? "The match" : "The query" })), overlay),
    el("figcaption", {}, el("div.sides", { "aria-hidden": "true" }, el("span", {}, "Query"), el("span", {}, "Match")), el("strong", {}, title), el("small", {}, hint)));
  const canvas = (...shapes) => el("svg", { viewBox: `0 0 ${2 * WIDE + GAP} ${TALL}`, "aria-hidden": "true" }, shapes);
  const patch = ({ query: mine, match: theirs }, i) => {
    const [a, b] = [mine, theirs].map(([left, top, right, bottom], side) =>
      ({ x: side * (WIDE + GAP) + left * WIDE, y: top * TALL, width: (right - left) * WIDE, height: (bottom - top) * TALL }));
    const ink = { stroke: INKS[i], fill: "none", "stroke-width": 1.3 };
    return [el("rect", { ...a, ...ink }), el("rect", { ...b, ...ink }),
      el("line", { x1: a.x + a.width, y1: a.y + a.height / 2, x2: b.x, y2: b.y + b.height / 2, ...ink, "stroke-width": 0.8 })];
  };
  const maps = [match.salience.query, match.salience.match];
  const most = Math.max(...maps.flat(2), 0.01);
  const heat = (rows, side) => rows.map((row, y) => row.map((value, x) => el("rect", {
    x: side * (WIDE + GAP) + (x * WIDE) / row.length, y: (y * TALL) / rows.length, width: WIDE / row.length, height: TALL / rows.length,
    fill: `hsl(${270 + (145 * value) / most} 95% ${22 + (38 * value) / most}%)`, opacity: 0.72 * Math.min(1, (4 * value) / most),
  })));
  const salient = pair("What is unusual", "Brighter parts count more: in a gallery of many, they are the rarer.", canvas(maps.map(heat)));
  salient.classList.add("heat");
  return el("div.pairs", {}, pair("Strongest patches", "Each line joins two parts that agree.", canvas(match.patches.map(patch))), salient);
}

const terms = (all) => all.length > 0 && el("ul.terms", {}, all.map((term) =>
  el("li", {}, el("span.term", {}, term.term), term.reason ? `not measurable (${term.reason})` : term.fit, term.weak && !term.reason && ", weak evidence")));
