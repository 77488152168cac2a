// The form that puts a query together: photos, a description, sightings and filters.

import { get, photo, post, view } from "./api.js";
import { dropZone, filters } from "./controls.js";
import { button, el, failure, field, fill, modal, percent } from "./dom.js";

export const isEmpty = ({ photos, like, describe }) => !photos.length && !like.length && !describe;

export function queryForm(cameras, query, search, signal) {
  const draft = { photos: [...query.photos], like: [...query.like] };
  const [chosen, trouble, reading] = [el("ul.chosen-people"), el("div", { role: "status" }), el("div.reading", { role: "status" })];
  const words = el("textarea", { rows: 2, maxlength: 1000, placeholder: "red top, dark trousers, no backpack" }, query.describe);
  const kept = filters(cameras, query);

  function showChosen() {
    const item = (side, value, source, name) => el("li", {}, el("img", { src: source, alt: name }),
      button("×", () => { draft[side] = draft[side].filter((other) => other !== value); showChosen(); }, "remove", { "aria-label": `Remove ${name}` }));
    fill(chosen, draft.photos.map((one, i) => item("photos", one, photo(one), `photo ${i + 1}`)),
      draft.like.map((one) => item("like", one, view(one), `sighting ${one}`)));
  }

  function submit(event) {
    event?.preventDefault();
    const next = { ...draft, describe: words.value.trim() || null, ...kept.read() };
    if (isEmpty(next)) {
      return fill(trouble, failure(new Error("add a photo, or describe the person")));
    }
    // Verdicts belong to the person sought, who stays the same while a picture does, or else a term.
    const pictured = query.photos.length || query.like.length;
    const marks = (one) => (pictured ? [...one.photos, ...one.like] : one.describe?.split(/\s*,\s*/) ?? []);
    search(next, marks(next).some((mark) => marks(query).includes(mark)));
  }

  async function take(files) {
    const figures = [];
    fill(trouble);
    for (const file of files) {
      const waiting = trouble.appendChild(el("p.note", {}, `Looking for people in ${file.name}…`));
      try {
        const scene = await post("people", file, { name: file.name });
        const figure = scene.people.length === 1 ? scene.people[0] : await pick(scene);
        if (figure) figures.push(figure.photo);
      } catch (error) {
        trouble.append(failure(error));
      }
      waiting.remove();
    }
    if (!figures.length || signal.aborted) return;
    const answer = draft.photos.length || draft.like.length ? await whose() : "same";
    if (answer === "new") return search({ photos: figures, ...kept.read() });
    if (answer !== "same") return;
    draft.photos = [...new Set([...draft.photos, ...figures])];
    showChosen();
    if (!trouble.children.length) submit();
  }

  let timer;
  async function read() {
    const text = words.value.trim();
    const shown = !text ? [] : await post("reading", { describe: text }).then(
      (found) => [found.notes.map((note) => el("p.note.warn", {}, note)),
        el("p", {}, "Read as: ", found.reading.map((term) => el("span.term", {}, term)))],
      (error) => el("p.note.warn", {}, error.message));
    if (text === words.value.trim()) fill(reading, shown);
  }
  words.addEventListener("input", () => { clearTimeout(timer); timer = setTimeout(read, 350); });
  words.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && submit(event));
  addEventListener("paste", ({ clipboardData: { files } }) => files.length && take([...files]), { signal });

  const known = el("div.stack");
  const append = (term) => { words.value = [words.value.replace(/[,\s]+$/, ""), term].filter(Boolean).join(", "); read(); };
  get("words").then((groups) => fill(known, Object.entries(groups).map(([name, terms]) =>
    el("div", { role: "group", "aria-label": name }, el("small", {}, name), terms.map((term) => button(term, () => append(term), "word"))))));
  showChosen();
  read();
  return el("form.panel.stack", { onsubmit: submit },
    el("h1", {}, "Who are you looking for?"),
    dropZone("Choose a photo", "or drop or paste one. A whole scene is fine.", "image/*,.heic,.heif", take),
    chosen, trouble, field("Description", words), reading,
    el("details", {}, el("summary", {}, "Words it knows"), known),
    el("details", { open: Boolean(query.camera.length || query.after || query.before) }, el("summary", {}, "Cameras and time"), el("div.stack", {}, kept.node)),
    el("div.row", {}, el("button.primary.grow", {}, "Search"), button("Clear", () => search(null))));
}

/** Ask whether a further photo is of the person who is being sought. */
function whose() {
  return new Promise((resolve) => {
    const dialog = modal("small", "Who is this?", el("h2", {}, "Who is this?"), el("p", {}, "This search already has a picture. Several of one person count together."),
      el("div.row.end", {}, button("The same person", () => dialog.close("same")), button("Somebody new", () => dialog.close("new"), "primary", { autofocus: true })));
    dialog.addEventListener("close", () => resolve(dialog.returnValue));
  });
}

/** Ask which of a scene's people is meant. Resolves to their figure, or to nothing. */
function pick(scene) {
  return new Promise((resolve) => {
    const choose = (figure) => { resolve(figure); dialog.close(); };
    const frame = (figure, i) => {
      const [left, top, right, bottom] = figure.box.map((side, k) => side / (k % 2 ? scene.height : scene.width));
      const style = { left: percent(left), top: percent(top), width: percent(right - left), height: percent(bottom - top) };
      return el("button.figure", { type: "button", style, "aria-label": `Person ${i + 1}`, onclick: () => choose(figure) }, el("span", {}, i + 1));
    };
    const title = scene.people.length ? "Click the person you are looking for" : "Nobody was found in this photo";
    const dialog = modal("pick", title, el("h2", {}, title),
      el("div.scene", {}, el("img", { src: scene.preview, alt: "Your photo" }), scene.people.map(frame)),
      el("div.row.end", {}, button("Use the whole photo", () => choose(scene.whole)), button("Cancel", () => dialog.close())));
    dialog.addEventListener("close", () => resolve(null));
  });
}
