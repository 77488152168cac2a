// A search's results: the finding, the timeline and the matches.

import { post, view } from "./api.js";
import { button, counted, el, failure, fill, percent } from "./dom.js";
import { caption } from "./sighting.js";

/** How a match stands, as words and a class. Rounding must not make a lead look certain. */
export function standing(match) {
  if (match.confirmed !== null) return match.confirmed ? ["Confirmed", "confirmed"] : ["Ruled out", "unlikely"];
  if (match.probability === null) {
    return { fit: ["Fits", "likely"], "near miss": ["Nearly fits", "possible"], miss: ["Does not fit", "unlikely"] }[match.fit] ?? ["Cannot tell", "possible"];
  }
  const chance = match.probability < 0.01 ? "Under 1%" : `${Math.min(Math.round(100 * match.probability), 99)}%`;
  return [`${chance} likely`, match.probability >= 0.7 ? "likely" : match.probability >= 0.1 ? "possible" : "unlikely"];
}

function finding({ found, matches, searched }) {
  const among = `Searched ${counted(searched, "sighting")}.`;
  if (!matches.length) return ["There is nothing to search", "No sighting is on those cameras at that time."];
  if (found === false) return ["Nobody here is likely to be this person", `${among} These are only the closest.`];
  const count = matches.filter((match) => ["confirmed", "likely"].includes(standing(match)[1])).length;
  const least = count === matches.length && count < searched ? "At least " : "";
  if (found) return [`${least}${counted(count, "likely sighting")}`, `${among} A match is a lead: open it, and judge for yourself.`];
  return count
    ? [`${least}${counted(count, "sighting")} ${count === 1 ? "fits" : "fit"} the description`, `${among} Other people may fit it too.`]
    : ["Nobody here clearly fits the description", `${among} These are only the closest.`];
}

export function showResults(search) {
  const { results, query, verdicts, output } = search;
  const [[title, detail], trouble] = [finding(results), el("div")];
  const guarded = (work) => async ({ currentTarget: pressed }) => {
    if (pressed.ariaDisabled === "true") return;
    pressed.ariaDisabled = true;
    await work().catch((error) => fill(trouble, failure(error)));
    pressed.ariaDisabled = null;
    // New results have new buttons.
    const buttons = [...output.querySelectorAll("button")];
    if (!pressed.isConnected) (buttons.find((one) => one.textContent === pressed.textContent) ?? buttons[0])?.focus();
  };
  const report = async () => {
    const href = URL.createObjectURL(await post("report", search.body));
    el("a", { href, download: "resight-report.html" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  const card = (match, i) => {
    const [words, kind] = standing(match);
    return el("li", {}, el("button.card", { type: "button", id: `match-${match.sighting.id}`, onclick: () => search.open(match.sighting.id) },
      el("span.rank", {}, i + 1), el("img", { src: view(match.sighting.id), alt: "", loading: "lazy" }),
      el(`span.badge.${kind}`, {}, words), caption(match.sighting)));
  };
  fill(output,
    el("div.row.heading", {},
      el("div.grow", { role: "status" }, el("h2", {}, title), el("p.soft", {}, detail,
        verdicts.same.length + verdicts.different.length > 0 && ` You have confirmed ${verdicts.same.length} and ruled out ${verdicts.different.length}.`)),
      verdicts.undo.length > 0 && button("Undo last verdict", guarded(() => search.undo())),
      button("Save report", guarded(report))),
    trouble, [...search.notes, ...results.notes].map((note) => el("p.note.warn", {}, note)),
    el("ol.cards", {}, results.matches.map(card)),
    results.searched > query.top && query.top < 500 && el("p", {}, button("Show more", guarded(() => {
      query.top = Math.min(query.top * 2, 500);
      return search.run();
    }))),
    timeline(results.route, (id) => search.open(id)));
}

function timeline({ lanes, ticks, undated }, open) {
  if (!lanes.length && !undated) return null;
  const oneDay = ticks[0]?.slice(0, 10) === ticks.at(-1)?.slice(0, 10);
  const stop = ({ sighting, rank, standing: kind, left, right, row }) => {
    const label = `${rank ? `Match ${rank}` : "The query"}, ${kind}, ${sighting.camera} at ${sighting.time.slice(11, 19)}`;
    const shared = { style: { top: `${4 + 32 * row}px`, left: `min(${percent(left)}, 100% - 26px)`, width: percent(right - left) }, title: label, "aria-label": label };
    return rank ? button(rank, () => open(sighting.id), `stop.${kind}`, shared) : el(`span.stop.${kind}`, { role: "img", ...shared }, "Q");
  };
  return el("section.panel.route", {}, el("div.row", {},
    el("h3.grow", {}, "Route", oneDay && lanes.length > 0 && ` on ${ticks[0].slice(0, 10)}`),
    ["confirmed", "likely", "possible"].map((kind) => el(`span.badge.${kind}`, {}, kind))),
    lanes.length > 0 && el("div.timeline", {},
      lanes.map((lane) => [el("span", {}, lane.camera), el("div.lane", { style: { height: `${36 + 32 * Math.max(...lane.stops.map(({ row }) => row))}px` } }, lane.stops.map(stop))]),
      el("span"), el("div.ticks", {}, ticks.map((tick) => el("span", {}, oneDay ? tick.slice(11, 19) : tick.slice(5, 16).replace("T", " "))))),
    undated > 0 && el("p.soft", {}, `Left off for having no clock time: ${undated}. `, el("a", { href: "#footage" }, "Give the files their starts"), "."));
}
