// The database at one step: what has gone wrong, and the four panels.

import { empty, h, panel } from "./dom.js";
import { drawFigure } from "./figure.js";
import { drawLocks } from "./locks.js";
import { drawVersions } from "./versions.js";

/** @param {Play} play */
export function drawHeadlines({ Scene: scene, Steps, At }) {
  const failures = Steps.slice(0, At).filter((step) => !step.Console && step.Outcomes[0].Kind === "bad");
  const lines = [
    ...scene.Anomalies.map((found) => headline("bad", found.Title, `No serial order gives this result. Cure: ${found.Cure}.`)),
    ...failures.slice(0, 1).map((step) => headline("bad", step.Session === "assert" ? "An assertion fails" : "The setup fails", step.SQL)),
    ...scene.Conflicts.slice(0, 1).map((found) => headline("warn", `Conflict: ${found.Title.toLowerCase()}`, `${found.Detail}, and can try again.`)),
  ];
  if (scene.Doubt) lines.push(headline("warn", "An anomaly may have been missed", `The detector dropped history: ${scene.Doubt}.`));
  if (lines.length > 0) return lines;
  if (scene.Dependencies.Arrows.some((arrow) => arrow.Marked)) return [headline("warn", "A cycle is forming", "It becomes an anomaly if all of its transactions commit.")];
  return [headline("good", At === Steps.length ? "No anomaly" : "No anomaly so far", "What has committed could have run one transaction at a time.")];
}

/** @param {string} tone @param {string} title @param {string} text */
const headline = (tone, title, text) => h("div", `headline ${tone}`, h("strong", "sign", title), h("p", {}, text));

/** @param {Scene} scene */
export function drawPanels(scene) {
  // A dirty read's writer has rolled back and left the graph, and a deadlock is broken as it forms.
  const dependencies = scene.Dependencies.SVG ? scene.Dependencies : scene.Anomalies[0]?.Figure;
  const conflict = scene.Waits.SVG ? undefined : scene.Conflicts[0];
  const waits = conflict?.Figure ?? scene.Waits;
  return [
    panel("Row versions", drawVersions(scene.Tables)),
    panel("Dependency graph", dependencies ? drawFigure(dependencies) : empty("No transaction depends on another yet. An arrow will mean “must come before”.")),
    panel("Locks", drawLocks(scene.Tracks, scene.Locks)),
    panel("Wait-for graph",
      waits !== scene.Waits ? empty("Nobody waits now. This was the latest conflict:") : !waits.SVG && empty("Nobody is waiting."),
      waits.SVG !== "" && drawFigure(waits)),
  ];
}
