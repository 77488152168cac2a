// The Browse page: sightings in order of time, a page at a time.

import { address, get, view } from "./api.js";
import { filters } from "./controls.js";
import { button, counted, el, failure, field, fill, modal } from "./dom.js";
import { startSearch } from "./search.js";
import { caption, erase, origin, stage, traitTable, views } from "./sighting.js";

const PAGE = 60;

export function browsePage(cameras, signal) {
  let state = history.state ?? { page: 0 };
  state.camera = state.camera?.filter((name) => Object.hasOwn(cameras, name));
  const [kept, chosen] = [filters(cameras, state), new Set()];
  const [summary, cards, pages] = [el("div.grow", { role: "status" }), el("ul.cards"), el("span")];
  const [number, download] = [el("input.page", { type: "number", min: 1, onchange: () => turn(number.value - 1) }), el("a.button", { download: true }, "Export CSV")];
  const [earlier, later] = [button("Earlier", () => turn(state.page - 1)), button("Later", () => turn(state.page + 1))];
  const eraser = button("Erase ticked", () => forget([...chosen]), "", { disabled: true });
  let last = 0;

  function go(next) {
    history.pushState((state = next), "");
    load();
  }
  function turn(page) {
    const within = Math.max(0, Math.min(Math.floor(page) || 0, last));
    if (within !== state.page) go({ ...state, page: within });
  }

  async function forget(ids) {
    if (!(await erase(ids))) return false;
    dispatchEvent(new PopStateEvent("popstate")); // A camera may have gone with them.
    return true;
  }

  const card = (sighting) => el("li", {},
    el("button.card", { type: "button", onclick: () => inspect(sighting, forget) },
      el("img", { src: view(sighting.id), alt: "", loading: "lazy" }), caption(sighting)),
    el("input.tick", {
      type: "checkbox", "aria-label": `Tick sighting ${sighting.id}`,
      onchange: ({ target }) => { chosen[target.checked ? "add" : "delete"](sighting.id); eraser.disabled = !chosen.size; },
    }));

  async function load() {
    const asked = state;
    const { page, ...filter } = asked;
    try {
      const { sightings, total, undated } = await get("sightings", { ...filter, skip: page * PAGE, top: PAGE });
      if (asked !== state || signal.aborted) return;
      last = Math.max(0, Math.ceil(total / PAGE) - 1);
      if (page > last) return turn(last);
      chosen.clear();
      fill(summary, el("h2", {}, counted(total, "sighting")), undated > 0 && el("p.soft", {}, `The time filter left out ${undated} with no clock time.`));
      fill(cards, sightings.map(card));
      fill(pages, `of ${(last + 1).toLocaleString("en")}`);
      [eraser.disabled, earlier.ariaDisabled, later.ariaDisabled] = [true, !page, page === last];
      [number.value, number.max, download.href] = [page + 1, last + 1, address("export", filter)];
    } catch (error) {
      fill(summary, failure(error));
      fill(cards);
    }
  }
  load();
  return el("div.split", {},
    el("form.panel.stack", { onchange: () => go({ ...kept.read(), page: 0 }), onsubmit: (event) => event.preventDefault() }, el("h1", {}, "Browse"), kept.node),
    el("section", { "aria-label": "Sightings" }, el("div.row.heading", {}, summary, eraser, download),
      el("div.row.pager", {}, earlier, field("Page", number), pages, later), cards));
}

async function inspect(sighting, forget) {
  const [scene, details] = [stage(sighting), el("div.stack.tight")];
  const dialog = modal("wide", `Sighting ${sighting.id}`,
    el("div.row.heading", {}, el("h2.grow", {}, `Sighting ${sighting.id}`), button("Close", () => dialog.close())),
    el("div.compare-body", { tabindex: 0, role: "group", "aria-label": "Details" }, details, el("div.stack", {}, el("div.caption", {}, caption(sighting), origin(sighting)), scene.node)),
    el("div.verdict", {}, el("div.row", {},
      !sighting.silhouette && button("Find this person", () => startSearch({ like: [sighting.id] }), "primary", { autofocus: true }),
      sighting.start !== null && button("Play the moment", scene.play), el("span.grow"),
      button("Erase", async () => (await forget([sighting.id])) && dialog.close(), "quiet"))));
  try {
    const found = await get(`sightings/${sighting.id}`);
    fill(details, views(sighting.id, found.views));
    details.append(fill(el("div.stack.tight"), traitTable((await get("stats")).traits, found.traits)));
  } catch (error) {
    fill(details, failure(error));
  }
}
