// The controls that several pages share.

import { el, field } from "./dom.js";

export function filters(cameras, chosen) {
  const boxes = Object.keys(cameras).map((name) =>
    el("input", { type: "checkbox", value: name, checked: chosen.camera?.includes(name) }));
  const [after, before] = ["after", "before"].map((name) =>
    el("input", { type: "datetime-local", step: 1, value: chosen[name] }));
  return {
    node: [
      el("fieldset.cameras", {}, el("legend", {}, "Cameras ", el("small", {}, "(all, if none is ticked)")),
        el("div", {}, boxes.map((box) => el("label.chip", {}, box, box.value)))),
      field("From", after),
      field("Until", before),
    ],
    read: () => ({
      camera: boxes.filter((box) => box.checked).map((box) => box.value),
      after: after.value || null,
      before: before.value || null,
    }),
  };
}

/** A place to drop files on, or to choose them with. */
export function dropZone(title, hint, accept, take) {
  const input = el("input.unseen", {
    type: "file", multiple: true, accept,
    onchange: () => { take([...input.files]); input.value = ""; },
  });
  const zone = el("label.drop", {
    ondragover: () => zone.classList.add("over"),
    ondragleave: () => zone.classList.remove("over"),
    ondrop: (event) => { zone.classList.remove("over"); take([...event.dataTransfer.files]); },
  }, input, el("strong", {}, title), el("small", {}, hint));
  return zone;
}
