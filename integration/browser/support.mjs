// Starts isola and Chromium, and works the page as a user would.

import { spawn } from "node:child_process";
import { readFile } from "node:fs/promises";
import { chromium } from "playwright-core";

export const launch = () => chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });

/** Runs isola until it has printed a page's address. */
export function isola(...args) {
  const child = spawn(process.env.ISOLA_BINARY, args, { stdio: ["ignore", "pipe", "ignore"], env: { ...process.env, ISOLA_PASSWORD: "" } });
  return new Promise((resolve, reject) => {
    let said = "";
    child.on("exit", () => reject(new Error(`isola ended after saying: ${said}`)));
    child.stdout.on("data", (more) => {
      const url = (said += more).match(/(http:\S+)\n/)?.[1];
      if (url) resolve({ url, port: Number(said.match(/on 127\.0\.0\.1:(\d+)/)?.[1]), stop: () => child.kill() });
    });
  });
}

export const settled = (page) => page.locator('.sessions[aria-busy="false"]').waitFor();

/** Chooses from the lists of Sessions, by their labels. */
export async function choose(page, choices) {
  for (const [name, label] of Object.entries(choices)) {
    await page.getByRole("combobox", { name }).selectOption({ label });
    await settled(page);
  }
}

export async function press(page, ...keys) {
  await page.locator(".story").click();
  for (const key of keys) await page.keyboard.press(key);
  await settled(page);
}

export async function type(page, session, sql) {
  await page.getByLabel(`SQL for ${session}`).fill(sql);
  await page.keyboard.press("Enter");
  await settled(page);
}

export const panel = (page, name) => page.getByRole("region", { name, exact: true });

export async function downloaded(page, control) {
  const [download] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return readFile(await download.path(), "utf8");
}

/** Leaves a PostgreSQL server with a write skew, a conflict and a wait. Returns what hangs up. */
export async function makeTrouble(port, note) {
  const { default: pg } = await import("pg");
  const [a, b] = [0, 1].map(() => new pg.Client({ host: "127.0.0.1", port, user: "postgres", database: "postgres" }).on("error", () => {}));
  await Promise.all([a.connect(), b.connect()]);
  await a.query("CREATE TABLE duty (id INT PRIMARY KEY, on_call INT, note TEXT); INSERT INTO duty VALUES (1, 1), (2, 1)");
  for (const level of ["SERIALIZABLE", "REPEATABLE READ"]) {
    await a.query("UPDATE duty SET on_call = 1");
    for (const client of [a, b]) await client.query(`BEGIN ISOLATION LEVEL ${level}; SELECT COUNT(*) FROM duty WHERE on_call = 1`);
    for (const [i, client] of [a, b].entries()) await client.query(`UPDATE duty SET on_call = 0 WHERE id = ${i + 1}`);
    for (const client of [a, b]) await client.query("COMMIT").catch(() => {});
  }
  await a.query("BEGIN");
  await a.query(`UPDATE duty SET note = '${note}' WHERE id = 1`);
  b.query("DELETE FROM duty WHERE id = 1").catch(() => {});
  return () => Promise.all([a.end(), b.end()]);
}
