// The Compare view: every interleaving of the scenario, on every engine and level.

import { complain, latest, messageOf } from "./api.js";
import { count, empty, fill, h } from "./dom.js";
import { engineName, sentence } from "./names.js";
import { variantName } from "./targets.js";

/** @param {import("./library.js").Library} library */
export function createCompare(library) {
  const request = latest("compare");
  const toolbar = h("div", "toolbar"), results = h("div", { role: "status" });
  const root = h("div", "compare", toolbar,
    h("p", "story", h("strong", {}, "Where is it safe?"), " Each cell tries every order of the sessions' statements. One that fails opens its shortest failing schedule."), results);

  async function show() {
    if (!toolbar.contains(library.picker)) fill(toolbar, library.picker, h("div", "actions", library.actions));
    fill(results, empty("Trying every interleaving…"));
    complain();
    try {
      /** @type {Cell[] | undefined} */
      const cells = await request(library.current());
      if (cells) fill(results, drawGrid(cells), drawNotes(cells));
    } catch (error) {
      fill(results, h("p", "problem", messageOf(error)));
    }
  }

  /** @param {Cell[]} cells */
  function drawGrid(cells) {
    const { targets } = library, levels = [...new Set(targets.map((target) => target.Level))].filter(Boolean);
    const rows = [...new Set(targets.map(variantName))].map((name) => {
      const own = targets.filter((target) => variantName(target) === name);
      return h("tr", {},
        h("th", { scope: "row" }, engineName(own[0].Engine), h("small", {}, own[0].Variant)),
        own.map((target) => h("td", { colSpan: target.Level ? 1 : levels.length }, drawCell(cells, targets.indexOf(target)))));
    });
    return h("table", "grid", h("thead", {}, h("tr", {}, h("td"), levels.map((level) => h("th", { scope: "col" }, sentence(level))))), h("tbody", {}, rows));
  }

  /** @param {Cell[]} cells @param {number} place */
  function drawCell(cells, place) {
    const cell = cells[place], verdict = h("strong", "sign", cell.Verdict.charAt(0).toUpperCase() + cell.Verdict.slice(1));
    const detail = !cell.Error && h("small", {}, count(cell.Runs, "interleaving"), cell.Deadlocks && ", can deadlock");
    if (!cell.Witness) return h("div", `result ${cell.Safe ? "good" : "warn"}`, verdict, detail);
    const onclick = () => {
      library.amend({ Name: `${library.current().Name.replace(/-failing$/, "")}-failing`, Text: cell.Witness, Target: place });
      location.hash = "#sessions";
    };
    return h("button", { type: "button", className: "result bad", onclick }, verdict, detail, h("small", "link", "Open in Sessions →"));
  }

  /** @param {Cell[]} cells */
  function drawNotes(cells) {
    const notes = cells.flatMap((cell, place) => (cell.Error ? [`${engineName(library.targets[place].Engine)}: ${cell.Error}`] : []));
    notes.push("“Safe with retries” means that a transaction can get an error and must start again.", "The snapshot check is innodb_snapshot_isolation. SQLite has no levels.");
    return h("ul", "notes", [...new Set(notes)].map((note) => h("li", {}, note)));
  }

  return { root, show };
}
