// A graph with its arrows in words. Pointing at either marks both.

import { button, download, h, onPoint } from "./dom.js";
import { hue } from "./names.js";

/** @param {Figure} figure @param {(steps: number[]) => void} [mark] gets the operations behind an arrow */
export function drawFigure(figure, mark) {
  const svg = figure.SVG ? picture(figure) : undefined;
  const items = figure.Arrows.map((arrow, i) => {
    const words = arrow.Words.map((text) => h("span", {}, `${text}.`));
    const item = h("li", { tabIndex: 0, className: arrow.Marked ? "marked" : "" }, h("b", {}, arrow.Marked ? "cycle" : "edge"), h("span", {}, words));
    const parts = [item, ...(svg?.querySelectorAll(`[data-arrow="${i}"]`) ?? [])];
    for (const part of parts) {
      onPoint(part, (on) => {
        for (const each of parts) each.classList.toggle("pointed", on);
        mark?.(on ? arrow.Steps : []);
      });
    }
    return item;
  });
  const save = button("Export SVG", () => download(`${figure.Title.toLowerCase().replace(/\W+/g, "-")}.svg`, figure.SVG), "quiet export");
  return h("figure", "figure", svg, h("figcaption", {}, h("ul", "arrows", items), figure.More && h("p", "muted", "Some transactions are left out.")), svg && save);
}

/** The server has escaped every word in the SVG. @param {Figure} figure */
function picture(figure) {
  const svg = document.adoptNode(new DOMParser().parseFromString(figure.SVG, "image/svg+xml").documentElement);
  const box = svg.querySelector("view")?.getAttribute("viewBox") ?? "", [, , width, height] = box.split(" ");
  for (const [name, value] of Object.entries({ viewBox: box, width, height, role: "img", "aria-label": figure.Title })) svg.setAttribute(name, value);
  for (const part of svg.querySelectorAll(".paper, .title, view, title")) part.remove();
  for (const name of svg.querySelectorAll(".node")) {
    for (const part of [name, name.previousElementSibling]) part?.classList.add(hue(name.textContent ?? ""));
  }
  for (const arrow of svg.querySelectorAll("path[data-arrow]")) {
    const reach = /** @type {Element} */ (arrow.cloneNode());
    reach.setAttribute("class", "reach");
    reach.removeAttribute("marker-end");
    arrow.after(reach);
  }
  return svg;
}
