// Calls the server, and shows what goes wrong.

import { byId } from "./dom.js";

/** @param {string} name @param {object} [body] @param {AbortSignal} [signal] @returns {Promise<any>} */
export async function call(name, body, signal) {
  const request = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${name}`, { ...request, signal }).catch(() => {
    throw new Error("Isola does not answer. If it has been restarted, open the new address that it printed.");
  });
  if (!response.ok) throw new Error((await response.text()).trimEnd());
  return response.json();
}

/**
 * Returns a caller whose every call cancels the one before, which then gives undefined.
 * @param {string} name @returns {(body: object) => Promise<any>}
 */
export function latest(name) {
  let running = new AbortController();
  return async (body) => {
    running.abort();
    const { signal } = (running = new AbortController());
    try {
      const answer = await call(name, body, signal);
      return signal.aborted ? undefined : answer;
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  };
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** Shows an error above the page, or with none clears it. @param {unknown} [error] */
export function complain(error) {
  const banner = byId("trouble"), text = error === undefined ? "" : messageOf(error);
  if (banner.textContent !== text) Object.assign(banner, { hidden: !text, textContent: text });
}
