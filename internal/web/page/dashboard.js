// A running server, looked at once a second.

import { call, complain } from "./api.js";
import { byId, count, empty, fill, h, panel } from "./dom.js";
import { drawFigure } from "./figure.js";
import { badge, engineName, sentence } from "./names.js";
import { offerThemes } from "./theme.js";

const period = 1000;

/** A panel that is drawn again only when its data changes, and so keeps the focus. @param {string} title */
function livePanel(title) {
  const body = h("div");
  let shown = "";
  return {
    root: panel(title, body),
    /** @param {unknown} data @param {() => import("./dom.js").Child[]} draw */
    update(data, draw) {
      const next = JSON.stringify(data);
      if (next !== shown) fill(body, draw());
      shown = next;
    },
  };
}

/** @param {Transaction} transaction */
const age = (transaction) => `${Math.max(0, Math.floor((Date.now() - Date.parse(transaction.Started)) / 1000))} s`;

/** @param {Status} status */
function drawTransactions({ Transactions, Open }) {
  if (Open === 0) return [empty("No transaction is open.")];
  const head = ["session", "state", "age", "level", "account", "locks", "changed", "latest statement"].map((name) => h("th", {}, name));
  const rows = Transactions.map((t) => h("tr", {}, [
    badge(t.Session), h("span", t.State === "waiting" ? "warn sign" : "", t.State), age(t), sentence(t.Level), `${t.User} on ${t.Database}`,
    `${t.Locks}`, count(t.RowsChanged, "row"), h("code", {}, t.Statement),
  ].map((cell) => h("td", {}, cell))));
  return [h("div", "scroll", h("table", "transactions", h("thead", {}, h("tr", {}, head)), h("tbody", {}, rows))), Open > rows.length && empty(`These are the oldest of ${Open}.`)];
}

/** @param {Finding} found @param {string} tone */
function drawFinding(found, tone) {
  return h("article", "finding",
    h("header", {}, h("strong", `${tone} sign`, found.Title), h("span", "muted", found.Detail), found.At && h("time", "muted", new Date(found.At).toLocaleTimeString())),
    drawFigure(found.Figure),
    found.Parties.map((party) => h("div", "party", badge(party.Session), h("code", {}, party.Statements.join("\n")))),
    found.Cure !== "" && h("p", {}, h("strong", {}, "Cure: "), `${found.Cure}.`));
}

const [transactions, waits, conflicts, anomalies] = ["Transactions", "Wait-for graph", "Recent conflicts", "Anomalies"].map(livePanel);
let paused = false;

/** @param {Status} status */
function draw(status) {
  fill(byId("server"), `${engineName(status.Engine)} engine, read-only`);
  transactions.update([status.Transactions, status.Transactions.map(age)], () => drawTransactions(status));
  waits.update(status.Waits, () => [status.Waits.SVG ? drawFigure(status.Waits) : empty("Nobody is waiting.")]);
  conflicts.update(status.Conflicts, () => [
    status.Conflicts.length === 0 && empty("There has been no deadlock or serialization failure."),
    ...status.Conflicts.map((found) => drawFinding(found, "warn")),
  ]);
  anomalies.update([status.Anomalies, status.Doubt], () => [
    status.Doubt !== "" && empty(`The detector may have missed some: ${status.Doubt}.`),
    status.Anomalies.length === 0 && empty(status.Detecting ? "None has been found." : "The detector is off. Start the server with --detect."),
    ...status.Anomalies.map((found) => drawFinding(found, "bad")),
  ]);
}

async function poll() {
  if (!paused && !document.hidden) await call("status").then(draw).then(() => complain(), complain);
  setTimeout(poll, period);
}

byId("pause").onclick = () => fill(byId("pause"), (paused = !paused) ? "Resume" : "Pause");
fill(byId("view"), h("div", "dashboard", transactions.root, waits.root, conflicts.root, anomalies.root));
offerThemes();
poll();
