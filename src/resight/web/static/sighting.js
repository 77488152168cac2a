// The parts that show one sighting, wherever it comes up.

import { get, post, view } from "./api.js";
import { clock, confirmErasure, counted, el, elapsed, failure, fileName, fill, percent } from "./dom.js";

export const caption = (sighting) => [
  el("strong", {}, sighting.camera),
  el("small", {}, sighting.time || sighting.start === null ? clock(sighting.time) : `${elapsed(sighting.start)} into its recording`,
    sighting.time && !sighting.time_verified && " (unverified)"),
];

export const origin = ({ id, source, start, end }) =>
  el("small", {}, `Sighting ${id} · ${fileName(source)}`, start !== null && `, ${elapsed(start)} to ${elapsed(end)}`);

export const views = (id, count) => el("div.views", {},
  Array.from({ length: count }, (_, i) => el("img", { src: view(id, i), alt: `View ${i + 1} of sighting ${id}` })));

export const erase = (ids) => confirmErasure(`Erase ${counted(ids.length, "sighting")}?`,
  "Their pictures and verdicts will be gone for good. An uploaded file is deleted with its last sighting, and shows the person until then. Your own files are not touched.",
  () => post("forget", { sightings: ids }));

/** The scene around a sighting, which `play` turns into its seconds of video. */
export function stage(sighting) {
  const [node, path] = [el("div.stage"), `sightings/${sighting.id}`];
  const still = el("img", { src: `/api/${path}/scene`, alt: "The whole scene, with the person marked" });
  still.addEventListener("error", () => get(`${path}/scene`).catch((error) => fill(node, failure(error))));
  fill(node, sighting.source ? still : el("p.soft", {}, "The scene around this sighting was not kept."));
  let started = false;

  async function play() {
    const playing = node.querySelector("video");
    if (playing) return playing.paused ? playing.play() : playing.pause();
    if (started || sighting.start === null) return;
    started = true;
    node.append(el("p.note", { role: "status" }, "Preparing the clip…"));
    const video = el("video", { controls: true, autoplay: true, loop: true, "aria-label": "The moment, with the person marked" });
    const format = video.canPlayType('video/mp4; codecs="avc1.64001f"') ? "mp4" : "webm";
    try {
      Object.assign(video, { muted: true, src: URL.createObjectURL(await get(`${path}/clip`, { format })) });
      fill(node, video);
    } catch (error) {
      fill(node, failure(error));
      started = false;
    }
  }
  return { node, play };
}

const TRAITS = { head_length: "Head length", head_width: "Head width", body: "Build" };

/** Each trait's place among the gallery's people, for one or two sightings. */
export function traitTable(ranges, traits, others) {
  const row = ([name, { value, uncertainty }]) => {
    const range = ranges[name];
    const label = el("th", { scope: "row" }, TRAITS[name] ?? name[0].toUpperCase() + name.slice(1));
    if (value === null || !range) return null;
    const other = others?.[name].value;
    const [low, high] = [Math.min(range.minimum, value - uncertainty), Math.max(range.maximum, value + uncertainty)];
    const at = (x) => (x - low) / (high - low || 1);
    const span = (kind, from, to) => el(`span.${kind}`, { style: { left: percent(at(from)), width: percent(at(to) - at(from)) } });
    const words = value < range.lower_quartile ? "smallest quarter" : value > range.upper_quartile ? "largest quarter" : "middle half";
    return el("tr", {}, label,
      el("td.scale", {}, el("div", { "aria-hidden": "true" }, span("usual", range.lower_quartile, range.upper_quartile),
        span("doubt", value - uncertainty, value + uncertainty), other && span("other", other, other), span("value", value, value))),
      el("td.soft", {}, words, uncertainty > range.upper_quartile - range.lower_quartile && "?"));
  };
  const [rows, unknown] = [Object.entries(traits).map(row), Object.keys(traits).filter((name) => traits[name].value === null)];
  return [
    el("h3", {}, "Build, against everybody in the gallery"),
    rows.some(Boolean) && [el("table.traits", {}, el("tbody", {}, rows)),
      el("small", {}, `The dot is this sighting, with its uncertainty${others ? ", and the ring is the query" : ""}. The grey band is the gallery's middle half. "?" marks a trait that these pictures show too poorly to tell.`)],
    unknown.length > 0 && el("small", {}, `Not measurable: ${unknown.join(", ").replaceAll("_", " ")}.`),
  ];
}
