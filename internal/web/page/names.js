// How sessions and engines are named. A session's colour never appears without its name.

import { h } from "./dom.js";

const hues = 4;

/** @type {string[]} */
let cast = [];

/** Gives colours to these sessions, in order, and to no others. @param {string[]} sessions */
export function setCast(sessions) {
  cast = sessions;
}

/** The class with the colour of a session, or of one of its transactions such as T1#4. @param {string} name */
export function hue(name) {
  const place = cast.indexOf(name.split("#")[0]);
  return place < 0 ? "neutral" : `hue${place % hues}`;
}

/** @param {string} name */
export const badge = (name) => h("span", `badge ${hue(name)}`, name);

/** @type {Record<string, string>} */
const engines = { mariadb: "MariaDB", postgres: "PostgreSQL", sqlite: "SQLite" };

/** @param {string} engine */
export const engineName = (engine) => engines[engine] ?? engine;

/** "READ COMMITTED" and "read-committed" become "Read committed". @param {string} text */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1).toLowerCase().replaceAll("-", " ");
