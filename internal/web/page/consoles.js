// A console for each session, under its column of the timeline.

import { fill, h } from "./dom.js";
import { badge, hue, sentence } from "./names.js";

/** @param {(session: string, sql: string) => Promise<boolean>} run reports whether the step was taken */
export function createConsoles(run) {
  const heads = h("div", "columns heads"), inputs = h("div", "columns consoles");
  let shown = "";

  /** @param {string} session */
  function drawConsole(session) {
    const input = h("textarea", { rows: 2, spellcheck: false, autocapitalize: "off", placeholder: `SQL for ${session}, then Enter`, ariaLabel: `SQL for ${session}` });
    input.onkeydown = async (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      const sql = input.value;
      if (sql.trim() === "" || input.readOnly) return;
      input.readOnly = true;
      if (await run(session, sql.trim())) input.value = "";
      input.readOnly = false;
    };
    return h("div", hue(session), input);
  }

  /** The inputs outlast a step, with their drafts and the focus. @param {string[]} sessions @param {Transaction[]} open */
  function update(sessions, open) {
    fill(heads, sessions.map((session) => {
      const transaction = open.find((each) => each.Session === session);
      const state = transaction ? `${transaction.State === "idle" ? "open" : transaction.State}, ${sentence(transaction.Level).toLowerCase()}` : "no transaction";
      return h("div", {}, badge(session), h("small", {}, state));
    }));
    if (shown !== sessions.join()) fill(inputs, sessions.map(drawConsole));
    shown = sessions.join();
  }

  return { heads, inputs, update };
}
