// The Schedules view: a textbook schedule, judged as it is typed.

import { latest, messageOf } from "./api.js";
import { button, empty, fill, h, onPoint, panel } from "./dom.js";
import { drawFigure } from "./figure.js";
import { badge, hue, setCast } from "./names.js";

const samples = {
  "Lost update": "r1(X) r2(X) w1(X) w2(X) c1 c2",
  "Write skew": "r1(X) r2(Y) w1(Y) w2(X) c1 c2",
  "Serializable": "r1(X) w1(X) r2(X) r1(Y) w3(Y) w2(X) c1 c2 c3",
  "Blind writes": "r1(X) w2(X) w1(X) w3(X) c1 c2 c3",
  "Unrecoverable": "w1(X) r2(X) c2 a1",
};

export function createSchedules() {
  const request = latest("schedule");
  const input = h("textarea", { rows: 1, spellcheck: false, autocapitalize: "off", value: samples["Lost update"], oninput: show });
  const problem = h("pre", { className: "problem", role: "status" }), results = h("div", "results");
  const choices = Object.entries(samples).map(([name, text]) => button(name, () => ((input.value = text), show()), "quiet"));
  const root = h("div", "schedules",
    h("label", "field", "Schedule: r reads, w writes, c commits and a aborts", input), h("div", "samples", h("span", "muted", "Try"), choices), problem, results);

  async function show() {
    try {
      /** @type {Analysis | undefined} */
      const analysis = await request({ Text: input.value });
      if (!analysis || !root.isConnected) return;
      fill(problem);
      fill(results, draw(analysis));
    } catch (error) {
      fill(problem, messageOf(error));
    }
    results.classList.toggle("stale", problem.hasChildNodes());
  }

  return { root, show };
}

/** @param {Analysis} analysis */
function draw({ Operations, Sections, Figure }) {
  const transactions = [...new Set(Operations.map((op) => op.Transaction))].sort((a, b) => Number(a.slice(1)) - Number(b.slice(1)));
  setCast(transactions);
  const operations = Operations.map((op, step) => {
    const chip = h("code", `operation ${hue(op.Transaction)}`, op.Text);
    chip.style.gridArea = `${transactions.indexOf(op.Transaction) + 2} / ${step + 2}`;
    return chip;
  });
  const heads = transactions.map((name, lane) => {
    const head = badge(name);
    head.style.gridArea = `${lane + 2} / 1`;
    return head;
  });
  /** @param {number[]} steps */
  const mark = (steps) => operations.forEach((chip, step) => chip.classList.toggle("pointed", steps.includes(step)));
  const sections = Sections.map((section) => panel(section.Title, h("ul", "verdicts", section.Verdicts.map((verdict) => {
    const tone = verdict.Good ? "good" : verdict.Answer === "undecided" ? "warn" : "bad";
    const item = h("li", { tabIndex: 0 }, h("strong", {}, verdict.Title), h("span", `answer sign ${tone}`, verdict.Answer), verdict.Reason !== "" && h("p", {}, verdict.Reason));
    onPoint(item, (on) => mark(on ? verdict.Steps : []));
    return item;
  }))));
  const lanes = h("div", "lanes", h("span"), Operations.map((_, step) => h("small", {}, `${step + 1}`)), heads, operations);
  lanes.style.gridTemplateColumns = `repeat(${operations.length + 1}, max-content)`;
  return [
    panel("Operations", h("div", "scroll", lanes)),
    panel("Precedence graph", empty("Point at an arrow or a verdict to mark the operations behind it."), drawFigure(Figure, mark)),
    h("div", "judgement", sections),
  ];
}
