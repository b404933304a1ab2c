import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { choose, downloaded, isola, launch, makeTrouble, panel, press, settled, type } from "./support.mjs";

const markup = '<img src=x onerror=alert(1)></text><script>&amp;';
let browser, lab;

before(async () => ([browser, lab] = await Promise.all([launch(), isola("lab")])));
after(() => (lab.stop(), browser.close()));

/** Opens a page, and fails the test if it throws, breaks its content policy or asks another host. */
async function open(t, url = lab.url) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } }), faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(url.split("#")[0]) || faults.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

const text = (page, selector) => page.locator(selector).innerText();
const texts = (page, selector) => page.locator(selector).allTextContents();

test("it opens on a lost update, and every preset plays to its end", async (t) => {
  const page = await open(t);
  await settled(page);
  assert.match(await text(page, ".headlines"), /Lost update/);
  for (const Scenario of await page.getByRole("combobox", { name: "Scenario" }).locator("option").allTextContents()) {
    await choose(page, { Scenario });
    assert.match(await text(page, ".transport output"), /^Step (\d+) of \1$/, Scenario);
  }
});

test("PostgreSQL lets write skew through at REPEATABLE READ, and not at SERIALIZABLE", async (t) => {
  const page = await open(t);
  await choose(page, { Scenario: "On call write skew", Engine: "PostgreSQL", Level: "Repeatable read" });
  assert.match(await text(page, ".headlines"), /Write skew/);
  assert.match((await texts(page, ".arrows .marked")).join(), /T1 searched duty without seeing what T2 did.*T2 searched duty without seeing what T1 did/);

  await press(page, "ArrowLeft", "ArrowLeft");
  assert.equal(await text(page, ".transport output"), "Step 6 of 8");
  assert.deepEqual(await texts(page, ".versions .readers"), ["T1", "T2", "T2", "T1"]);

  await press(page, "End");
  await choose(page, { Level: "Serializable" });
  assert.match(await text(page, "[aria-current=step]"), /error 40001/);
  assert.doesNotMatch(await text(page, ".headlines"), /Write skew/);
});

test("MariaDB deadlocks on a gap", async (t) => {
  const page = await open(t);
  await choose(page, { Scenario: "Gap lock deadlock" });
  await page.getByText("INSERT INTO mailbox VALUES (200)").click();
  await settled(page);
  assert.deepEqual(await texts(page, ".track .bar"), ["T1 X gap", "T1 waits: X insert intention", "T2 X gap"]);
  const [low, high, bar] = await Promise.all([".key >> nth=0", ".key >> nth=1", ".bar >> nth=0"].map((part) => page.locator(part).boundingBox()));
  assert.ok(low.x + low.width <= bar.x && bar.x + bar.width <= high.x, "the lock lies between 100 and 500");
  assert.match(await panel(page, "Wait-for graph").innerText(), /T1 waits for T2's X gap lock/);

  await press(page, "ArrowRight");
  assert.match(await text(page, "[aria-current=step]"), /resumes: affected 1.*error 1213/s);
  assert.equal(await panel(page, "Wait-for graph").locator("path.marked").count(), 2);
});

test("SQLite refuses a write from a stale snapshot, also after export and import", async (t) => {
  const page = await open(t);
  await choose(page, { Scenario: "Stale snapshot" });
  assert.match(await text(page, "[aria-current=step]"), /error 517/);
  const file = await downloaded(page, page.getByRole("button", { name: "Export", exact: true }));

  await choose(page, { Scenario: "Blank" });
  await page.locator("input[type=file]").setInputFiles({ name: "mine.txn", mimeType: "text/plain", buffer: Buffer.from(`\ufeff${file}`, "utf16le") });
  await page.getByText("error 517: database is locked").waitFor();
  assert.equal(await page.getByRole("combobox", { name: "Engine" }).inputValue(), "SQLite, journal_mode WAL");
});

test("a schedule is judged as it is typed", async (t) => {
  const page = await open(t, `${lab.url}#schedules`);
  const verdict = (answer) => page.locator(".verdicts li", { hasText: new RegExp(`^Conflict-serializable${answer}`) }).waitFor();
  await page.getByRole("textbox").fill("r1(A) w1(B) w2(A)");
  await verdict("yes");
  await page.keyboard.type(" r1(");
  await page.getByText(/line 1, column/).waitFor();
  await page.keyboard.type("A)");
  await verdict("no");
  await page.locator('svg text[data-arrow="1"]').hover();
  assert.deepEqual(await texts(page, ".operation.pointed"), ["w2(A)", "r1(A)"]);
});

test("a cell of Compare opens its failing schedule", async (t) => {
  const page = await open(t);
  await choose(page, { Scenario: "On call" });
  await page.getByRole("link", { name: "Compare" }).click();
  const cells = page.getByRole("row", { name: /PostgreSQL/ }).getByRole("cell");
  assert.match(await cells.nth(3).innerText(), /Safe with retries/);
  await cells.nth(2).getByRole("button").click();
  await page.getByText("The shortest failing schedule on postgres, REPEATABLE READ").waitFor();
  assert.match(await text(page, ".headlines"), /Write skew/);
  assert.match(await text(page, "[aria-current=step]"), /assertion/);
});

test("edits outlast a mistake, another preset and a reload", async (t) => {
  const page = await open(t);
  await choose(page, { Scenario: "Blank" });
  await type(page, "T2", "SELECT 6 * 7");
  await type(page, "T2", "SELECT 'unwanted'");
  await page.getByRole("button", { name: "Remove this step" }).click();
  await settled(page);
  await type(page, "T1", "\\endif");
  assert.match(await text(page, "#trouble"), /T1 has no \\if/);
  assert.equal(await page.getByLabel("SQL for T1").inputValue(), "\\endif");

  await choose(page, { Scenario: "Phantom" });
  await page.reload();
  await choose(page, { Scenario: "Blank (yours)" });
  assert.deepEqual(await texts(page, ".outcome"), ["(42)"]);
});

test("markup in values and names stays text", async (t) => {
  const page = await open(t);
  await choose(page, { Scenario: "Blank", Engine: "PostgreSQL" });
  await type(page, "T1", `CREATE TABLE "<b>" ("<i>" TEXT PRIMARY KEY); INSERT INTO "<b>" VALUES ('${markup}')`);
  await type(page, "T1", 'BEGIN; SELECT * FROM "<b>" FOR UPDATE');
  await type(page, "T2", 'DELETE FROM "<b>"');
  for (const place of [".versions td", ".track .key", ".outcome", ".arrows li"]) {
    assert.ok((await texts(page, place)).some((shown) => shown.includes(markup)), place);
  }
  await page.getByRole("link", { name: "Schedules" }).click();
  await page.getByRole("textbox").fill("w1(<script>&) w2(<script>&)");
  await page.locator("svg text", { hasText: "<script>&" }).waitFor();
  assert.equal(await page.locator("main :is(img, script, i)").count(), 0);
  assert.match(await downloaded(page, page.getByRole("button", { name: "Export SVG" })), /w1\(&lt;script&gt;&amp;\)/);
});

test("the dashboard follows a server", async (t) => {
  const server = await isola("serve", "--engine", "postgres", "--memory", "--detect", "--listen", "127.0.0.1:0", "--dashboard", "127.0.0.1:0");
  t.after(server.stop);
  const page = await open(t, server.url);
  await page.getByText("No transaction is open.").waitFor();
  t.after(await makeTrouble(server.port, markup));
  await panel(page, "Wait-for graph").getByText(/session \d+ waits for session \d+/).waitFor();
  assert.ok((await panel(page, "Transactions").innerText()).includes(markup));
  assert.match(await panel(page, "Recent conflicts").innerText(), /got error 40001/);
  assert.match(await panel(page, "Anomalies").innerText(), /Write skew/);
});
