// Which page shows. Each page keeps what it needs in the history's state, so reload and Back work.

import { get } from "./api.js";
import { browsePage } from "./browse.js";
import { el, failure, fill } from "./dom.js";
import { footagePage } from "./footage.js";
import { watch } from "./jobs.js";
import { searchPage } from "./search.js";

const PAGES = { search: searchPage, browse: browsePage, footage: footagePage };
const main = document.querySelector("main");
let leaving = new AbortController();

const emptyGallery = () =>
  el("section.empty", {},
    el("h1", {}, "There is nobody to find yet"),
    el("p", {}, "First add your cameras' recordings. resight finds the people in them, on this computer. Then you can look for one person, by a photo or by a description."),
    el("a.button.primary", { href: "#footage" }, "Add footage"));

async function show(event) {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const name = Object.hasOwn(PAGES, location.hash.slice(1)) ? location.hash.slice(1) : "search";
  document.title = `${name[0].toUpperCase()}${name.slice(1)} · resight`;
  document.querySelectorAll("dialog").forEach((dialog) => dialog.remove());
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  let page;
  try {
    const cameras = await get("cameras");
    const empty = name !== "footage" && !Object.keys(cameras).length;
    if (signal.aborted) return;
    page = empty ? emptyGallery() : PAGES[name](cameras, signal);
  } catch (error) {
    page = el("section.empty", {}, el("h1", {}, "The gallery cannot be opened"), failure(error));
  }
  fill(main, page);
  if (event) main.focus({ preventScroll: true });
}

addEventListener("popstate", show);
// A file that is dropped beside its target must not replace the app.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());
watch();
show();
