// Each row's versions, and who sees which.

import { empty, h } from "./dom.js";
import { badge } from "./names.js";

/** @param {Table[]} tables */
export function drawVersions(tables) {
  if (tables.length === 0) return [empty("No table has been committed yet.")];
  return tables.map((table) => {
    const head = h("tr", {}, table.Columns.map((name) => h("th", "code", name)), h("th", "about", "written by"), h("th", {}, "seen by"));
    const rows = table.Rows.map((row) => h("tbody", {}, row.map((version, age) => drawVersion(version, age, table.Columns.length))));
    return h("div", "scroll",
      h("table", "versions", h("caption", "code", table.Name), h("thead", {}, head), rows),
      rows.length === 0 && empty("No rows."),
      table.More && empty("Only the start of the table is shown."));
  });
}

/** @param {Version} version @param {number} age @param {number} width */
function drawVersion(version, age, width) {
  const absent = version.Values.length === 0;
  const values = absent
    ? [h("td", { colSpan: width, className: "absent" }, version.Deleted ? "deleted" : "not there yet")]
    : version.Values.map((value) => h("td", "code", value));
  const note = version.Committed ? age > 0 && "older" : (version.Deleted || !absent) && "uncommitted";
  return h("tr", note || "",
    values,
    h("td", "about", version.Writer !== "" && badge(version.Writer), note && h("small", {}, note)),
    h("td", "readers", version.SeenBy.map(badge)));
}
