// The Sessions view: plays the scenario, and moves through it.

import { complain, latest } from "./api.js";
import { createConsoles } from "./consoles.js";
import { button, download, fill, h } from "./dom.js";
import { setCast } from "./names.js";
import { drawHeadlines, drawPanels } from "./scene.js";
import { createTargetPicker } from "./targets.js";
import { drawTimeline } from "./timeline.js";

const minSessions = 2, maxSessions = 4;
const end = 1e6; // the server brings a step into range

/** @param {import("./library.js").Library} library */
export function createSessions(library) {
  const request = latest("play");
  /** @type {Play | undefined} */
  let play;
  let wanted = end;
  /** @type {Set<string>} The sessions that have a console. */
  const cast = new Set();

  const targets = createTargetPicker(library.targets, (Target) => load({ Target }, play && play.At < play.Played ? play.At : end));
  const consoles = createConsoles((session, sql) => splice(play?.At ?? 0, 0, `${session}: ${sql.replaceAll("\n", "\n    ")}`));
  const slider = h("input", { type: "range", ariaLabel: "Step", oninput: () => seek(slider.valueAsNumber) });
  const position = h("output"), story = h("p", "story"), timeline = h("div", "timeline"), stopped = h("p", "stopped warn sign");
  const headlines = h("div", { className: "headlines", role: "status" }), panels = h("div", "panels");
  /** @type {Record<string, () => void>} */
  const moves = { Home: () => seek(0), ArrowLeft: () => seek(wanted - 1), ArrowRight: () => seek(wanted + 1), End: () => seek(end) };
  const back = [button("Start", moves.Home), button("← Back", moves.ArrowLeft)], forward = button("Forward →", moves.ArrowRight, "primary");
  const add = button("+ Session", () => (recruit(cast.size + 1), draw()), "quiet");
  const save = button("Export", () => play && download(`${library.current().Name}.txn`, play.File));
  const bench = h("section", { className: "bench", ariaLabel: "Timeline" },
    h("div", "transport", back, forward, slider, position, add), consoles.heads, timeline, stopped, consoles.inputs);
  const root = h("div", "sessions");

  addEventListener("keydown", (event) => {
    const typing = event.target instanceof Element && event.target.closest("input, textarea, select, dialog");
    if (!root.isConnected || typing || event.altKey || event.ctrlKey || event.metaKey || !Object.hasOwn(moves, event.key)) return;
    event.preventDefault();
    moves[event.key]();
  });

  /** @param {number} at */
  function seek(at) {
    if (play) load({}, Math.max(play.Setup, Math.min(at, play.Played)));
  }

  /** Edits the steps in the order shown. @param {number} start @param {number} removed @param {string[]} added */
  function splice(start, removed, ...added) {
    const sources = (play?.Steps ?? []).map((step) => step.Source).toSpliced(start, removed, ...added);
    return load({ Text: `${sources.join("\n")}\n${play?.Trailer ?? ""}` }, start + added.length);
  }

  /** A change is kept only if the server takes it. @param {Partial<Scenario>} change @param {number} at */
  async function load(change, at) {
    if (change.Text === undefined) library.amend(change);
    wanted = at;
    root.ariaBusy = "true";
    try {
      /** @type {Play | undefined} */
      const answer = await request({ ...library.current(), ...change, At: at });
      if (!answer) return false;
      library.amend(change);
      play = answer;
      wanted = answer.At;
      complain();
      draw();
      return true;
    } catch (error) {
      complain(error);
      root.ariaBusy = "false";
      return false;
    }
  }

  /** @param {number} size */
  function recruit(size) {
    for (let n = 1; cast.size < size; n++) cast.add(`T${n}`);
  }

  function draw() {
    if (!play || !root.isConnected) return;
    for (const step of play.Steps) if (step.Console) cast.add(step.Session);
    recruit(minSessions);
    const sessions = [...cast].sort(new Intl.Collator("en", { numeric: true }).compare), columns = cast.size;
    setCast(sessions);
    add.hidden = columns >= maxSessions;
    bench.style.setProperty("--sessions", `${columns}`);
    root.classList.toggle("crowded", columns > minSessions);
    targets.show(library.current().Target);
    Object.assign(slider, { min: play.Setup, max: play.Played, value: play.At });
    for (const control of back) control.ariaDisabled = `${play.At <= play.Setup}`;
    forward.ariaDisabled = `${play.At >= play.Played}`;
    fill(position, `Step ${Math.max(0, play.At - play.Setup)} of ${play.Steps.length - play.Setup}`);
    const [lead, ...rest] = (play.Steps[0].Comment || "Type SQL in the consoles. Each statement goes in after the current step.").split(/(?<=\.) /);
    fill(story, h("strong", {}, lead), ` ${rest.join(" ")}`);
    fill(timeline, drawTimeline(play, sessions, { seek, remove: (step) => splice(step, 1) }));
    Object.assign(stopped, { hidden: !play.Stopped, textContent: play.Stopped });
    consoles.update(sessions, play.Scene.Transactions);
    fill(headlines, drawHeadlines(play));
    fill(panels, drawPanels(play.Scene));
    reveal(timeline.querySelector("[aria-current]"));
    root.ariaBusy = "false";
  }

  /** Scrolls the timeline, and not the page, to a row and a glimpse of the next. @param {Element | null} row */
  function reveal(row) {
    const frame = timeline.getBoundingClientRect(), box = row?.getBoundingClientRect(), glimpse = 36;
    timeline.scrollTop += box ? Math.min(box.top - frame.top, Math.max(0, box.bottom + glimpse - frame.bottom)) : -timeline.scrollTop;
  }

  const toolbar = h("div", "toolbar");
  fill(root, toolbar, story, h("div", "stage", bench, h("div", "scene", headlines, panels)));
  return {
    root,
    show() {
      if (!toolbar.contains(library.picker)) fill(toolbar, library.picker, targets.fields, h("div", "actions", library.actions, save));
      cast.clear();
      load({}, end);
    },
  };
}
