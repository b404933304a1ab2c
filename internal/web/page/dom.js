// Builds elements. A string always becomes a text node, so nothing that a user wrote is ever markup.

/** @typedef {Node | string | false | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {string | Partial<HTMLElementTagNameMap[T]>} properties a string is the class
 * @param {(Child | Child[])[]} children
 * @returns {HTMLElementTagNameMap[T]}
 */
export function h(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), typeof properties === "string" ? { className: properties } : properties);
  fill(element, ...children);
  return element;
}

/** @param {Element} element @param {(Child | Child[])[]} children */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat().filter((child) => child !== false && child !== undefined));
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} label @param {() => void} onclick */
export const button = (label, onclick, className = "") => h("button", { type: "button", className, onclick }, label);

/** @param {string} text */
export const empty = (text) => h("p", "empty", text);

/** @param {string} title @param {(Child | Child[])[]} body */
export const panel = (title, ...body) => h("section", { className: "panel", ariaLabel: title }, h("h2", {}, title), ...body);

/** @param {number} n @param {string} noun */
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** @param {string} name @param {string} text */
export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/**
 * Tells when the pointer or the focus enters and leaves an element.
 * @param {Element} element @param {(on: boolean) => void} tell
 */
export function onPoint(element, tell) {
  for (const type of ["pointerenter", "focus"]) element.addEventListener(type, () => tell(true));
  for (const type of ["pointerleave", "blur"]) element.addEventListener(type, () => tell(false));
}
