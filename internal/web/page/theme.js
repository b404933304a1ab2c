// The theme is the system's until the button chooses the other.

import { byId } from "./dom.js";

export function offerThemes() {
  const system = matchMedia("(prefers-color-scheme: dark)"), toggle = byId("theme");
  const other = () => ((localStorage.getItem("theme") ?? (system.matches ? "dark" : "light")) === "dark" ? "light" : "dark");
  const apply = () => {
    document.documentElement.style.colorScheme = localStorage.getItem("theme") ?? "";
    toggle.textContent = other() === "dark" ? "Dark theme" : "Light theme";
  };
  toggle.onclick = () => {
    localStorage.setItem("theme", other());
    apply();
  };
  system.onchange = apply;
  apply();
}
