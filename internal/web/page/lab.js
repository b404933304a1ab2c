// The lab's start: shows the view that the address names.

import { call, complain } from "./api.js";
import { createCompare } from "./compare.js";
import { byId, fill } from "./dom.js";
import { createLibrary } from "./library.js";
import { createSchedules } from "./schedules.js";
import { createSessions } from "./sessions.js";
import { offerThemes } from "./theme.js";

/** @param {Menu} menu */
function start(menu) {
  const library = createLibrary(menu, route);
  const views = new Map(Object.entries({ "#sessions": createSessions(library), "#schedules": createSchedules(), "#compare": createCompare(library) }));

  function route() {
    const name = views.has(location.hash) ? location.hash : "#sessions", view = views.get(name);
    for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.getAttribute("href") === name ? "page" : null;
    if (!view?.root.isConnected) fill(byId("view"), view?.root);
    view?.show();
  }

  addEventListener("hashchange", route);
  route();
}

offerThemes();
call("menu").then(start).catch(complain);
