// The choice of an engine, its variant and a level.

import { fill, h } from "./dom.js";
import { engineName, sentence } from "./names.js";

/** @param {Target} target */
export const variantName = (target) => engineName(target.Engine) + (target.Variant && `, ${target.Variant}`);

/** @param {Target[]} targets @param {(place: number) => void} choose */
export function createTargetPicker(targets, choose) {
  const engine = h("select", {}, [...new Set(targets.map(variantName))].map((name) => h("option", {}, name))), level = h("select");
  let wanted = "REPEATABLE READ"; // outlasts an engine that has no levels
  engine.onchange = level.onchange = () => {
    wanted = level.value || wanted;
    choose(targets.findIndex((target) => variantName(target) === engine.value && (target.Level === wanted || !target.Level)));
  };

  /** @param {number} place */
  function show(place) {
    const chosen = targets[place], levels = targets.filter((target) => variantName(target) === variantName(chosen));
    fill(level, levels.map((target) => h("option", { value: target.Level, selected: target === chosen }, sentence(target.Level || "always serializable"))));
    engine.value = variantName(chosen);
    level.disabled = !chosen.Level;
  }

  return { fields: [h("label", "field", "Engine", engine), h("label", "field", "Level", level)], show };
}
