// Locks, as bars along the keys and gaps of an index.

import { empty, h } from "./dom.js";
import { badge, hue } from "./names.js";

/** @param {Track[]} tracks @param {HeldLock[]} others */
export function drawLocks(tracks, others) {
  if (tracks.length + others.length === 0) return [empty("Nothing is locked.")];
  const groups = Map.groupBy(others, (lock) => `${lock.Session} ${lock.Waiting} ${lock.Target}`);
  const items = [...groups.values()].map((locks) => {
    const { Session, Waiting, Target } = locks[0];
    return h("li", {}, badge(Session), h("span", {}, `${Waiting ? "waits for" : "holds"} ${locks.map((lock) => lock.Mode).join(", ")} on ${Target}`));
  });
  return [...tracks.map(drawTrack), h("ul", "other-locks", items)];
}

/** @param {Track} track */
function drawTrack(track) {
  const slots = [h("span", "gap"), ...track.Keys.flatMap((key) => [h("span", "key code", key), h("span", "gap")])];
  const grid = h("div", "track", slots);
  grid.style.gridTemplateColumns = `repeat(${slots.length}, auto)`;
  // A bar goes on the first line that has room for it.
  /** @type {HeldLock[][]} */
  const lines = [];
  for (const lock of track.Locks) {
    const fits = (/** @type {HeldLock} */ other) => other.To < lock.From || lock.To < other.From;
    let line = lines.findIndex((taken) => taken.every(fits));
    if (line < 0) line = lines.push([]) - 1;
    lines[line].push(lock);
    const bar = h("span", { className: `bar ${hue(lock.Session)} ${lock.Waiting ? "waiting" : ""}`, title: `${lock.Mode} on ${lock.Target}` },
      h("b", {}, lock.Session), lock.Waiting ? ` waits: ${lock.Mode}` : ` ${lock.Mode}`);
    bar.style.gridArea = `${line + 2} / ${lock.From + 1} / auto / ${lock.To + 2}`;
    grid.append(bar);
  }
  return h("div", "scroll", h("h3", "code", track.Index ? `${track.Table}.${track.Index}` : track.Table), grid);
}
