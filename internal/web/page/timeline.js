// The steps, with a column for each session and time running down.

import { button, h } from "./dom.js";
import { badge, hue } from "./names.js";

/**
 * @param {Play} play @param {string[]} sessions
 * @param {{seek: (at: number) => void, remove: (step: number) => void}} actions
 */
export function drawTimeline(play, sessions, actions) {
  /** @type {Set<string>} */
  const waiting = new Set();
  const rows = play.Steps.slice(play.Setup).map((step, n) => {
    const i = play.Setup + n, done = i < play.At, current = i === play.At - 1;
    const outcomes = done ? step.Outcomes : [];
    for (const outcome of outcomes) if (outcome.Kind === "waits") waiting.add(outcome.Session);
    for (const outcome of outcomes) if (outcome.Kind !== "waits") waiting.delete(outcome.Session);
    const own = [drawSQL(step.SQL), drawOutcome(outcomes[0], "")];
    const cells = sessions.map((session) =>
      h("div", `cell ${hue(session)} ${session === step.Session ? "own" : ""} ${done && waiting.has(session) ? "blocked" : ""}`,
        session === step.Session && [h("span", "unseen", `${session}: `), ...own],
        outcomes.slice(1).filter((outcome) => outcome.Session === session).map((outcome) => drawOutcome(outcome, "resumes: "))));
    const remove = Object.assign(button("×", () => actions.remove(i), "quiet remove"), { ariaLabel: "Remove this step", title: "Remove this step" });
    return h("li", { className: done ? "done" : "ahead", ariaCurrent: current ? "step" : null, onclick: (event) => event.target === remove || actions.seek(i + 1) },
      i > 0 && step.Comment !== "" && h("p", "comment", step.Comment),
      h("span", "number", `${n + 1}`),
      step.Console ? cells : h("div", "aside", badge(step.Session), own),
      done && step.Anomalies.map((kind) => h("p", "flag bad sign", `Completes an anomaly: ${kind}`)),
      (current || i === play.Played) && remove); // the step that could not be played may have to go
  });
  return [drawSetup(play.Steps.slice(0, play.Setup)), h("ol", "steps", rows)];
}

/** A statement that is too long for its column breaks between clauses. @param {string} sql */
function drawSQL(sql) {
  const clauses = sql.includes("\n") ? [sql] : sql.split(/(?<= )(?=(?:WHERE|VALUES|FOR|ORDER|GROUP) )/i);
  return h("code", {}, clauses.map((clause) => h("span", "clause", clause)));
}

/** @param {Step[]} steps */
function drawSetup(steps) {
  const lines = steps.map((step) => h("div", {}, h("code", {}, step.SQL), step.Outcomes[0]?.Kind === "bad" && drawOutcome(step.Outcomes[0], "")));
  return steps.length > 0 && h("div", "setup", lines);
}

/** A plain "ok" is not worth a line. @param {Outcome | undefined} outcome @param {string} prefix */
function drawOutcome(outcome, prefix) {
  return outcome && prefix + outcome.Text !== "ok" && h("p", `outcome ${outcome.Kind}`, prefix + outcome.Text);
}
