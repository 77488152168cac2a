// Building the page. Text only ever goes in as text, never as markup.

/** Make an element from "tag.class", its attributes and handlers, and its children. */
export function el(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = tag === "svg" || ["rect", "line"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") Object.assign(node.style, value);
    else if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

export const button = (label, onclick, kind = "", more = {}) =>
  el(`button.${kind}`, { type: "button", onclick, ...more }, label);

export const field = (label, input, hint) =>
  el("label.field", {}, el("span", {}, label), input, hint && el("small", {}, hint));

export const failure = (error) => el("p.note.bad", { role: "alert" }, sentence(error.message));

export const unique = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

export const percent = (share) => `${100 * share}%`;

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const sentence = (text) => text[0].toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");

export const fileName = (path) => (path ? path.split(/[\\/]/).pop() : "an array");

// Times stay as the server has them, so that the page agrees with the report.
export const clock = (time) => (time ? time.slice(0, 19).replace("T", " ") : "No clock time");

export function elapsed(seconds) {
  const [hours, minutes, rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const two = (number) => String(number).padStart(2, "0");
  return hours ? `${hours}:${two(minutes)}:${two(rest)}` : `${minutes}:${two(rest)}`;
}

/** Show a dialog until it is closed. */
export function modal(kind, label, ...children) {
  const dialog = el(`dialog.${kind}`, { "aria-label": label, onclose: () => dialog.remove() }, children);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Ask before doing what cannot be undone. Resolves to whether it was done. */
export function confirmErasure(question, consequence, erase) {
  return new Promise((resolve) => {
    const trouble = el("div");
    const go = async () => {
      try {
        await erase();
        dialog.close("erased");
      } catch (error) {
        fill(trouble, failure(error));
      }
    };
    const dialog = modal("small", question,
      el("h2", {}, question), el("p", {}, consequence), trouble,
      el("div.row.end", {},
        button("Keep", () => dialog.close(), "", { autofocus: true }),
        button("Erase for good", go, "danger")));
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "erased"));
  });
}
