// The scenario on the bench, which Sessions and Compare share, and the controls that replace it.

import { call, complain, messageOf } from "./api.js";
import { button, fill, h } from "./dom.js";
import { sentence } from "./names.js";

const opening = "stock-sold-twice";
const maxFile = 256 << 10;
const maxOwn = 12;
const blank = `setup: CREATE TABLE item (id INT PRIMARY KEY, n INT)
setup: INSERT INTO item VALUES (10, 1), (20, 2), (30, 3)
`;

/** @typedef {ReturnType<typeof createLibrary>} Library */

/** @param {Menu} menu @param {() => void} opened is called when another scenario has been opened */
export function createLibrary(menu, opened) {
  const presets = [...menu.Presets, { Name: "blank", Text: blank, Target: menu.Targets.findIndex((target) => target.Level === "REPEATABLE READ") }];
  /** @type {{current: Scenario, own: Scenario[]}} What the user has made outlasts a preset, and a reload. */
  let { current, own } = JSON.parse(sessionStorage.getItem("library") ?? "null") ?? { current: presets.find((preset) => preset.Name === opening), own: [] };
  const picker = h("select", { onchange: () => open([...own, ...presets][picker.selectedIndex]) });

  /** @param {Partial<Scenario>} change */
  function amend(change) {
    current = { ...current, ...change };
    const same = (/** @type {Scenario} */ other) => other.Name === current.Name && other.Text === current.Text;
    if (!presets.some(same)) own = [current, ...own.filter((other) => other.Name !== current.Name)].slice(0, maxOwn);
    fill(picker, [...own, ...presets].map((each, i) => h("option", { selected: same(each) }, sentence(each.Name), i < own.length && " (yours)")));
    sessionStorage.setItem("library", JSON.stringify({ current, own }));
  }

  /** @param {Partial<Scenario>} scenario */
  function open(scenario) {
    amend(scenario);
    opened();
  }

  /** @param {string} name @param {Blob} content @returns {Promise<Scenario>} */
  async function read(name, content) {
    if (content.size > maxFile) throw new Error(`${name} is over the lab's limit of ${maxFile >> 10} KiB.`);
    const bytes = new Uint8Array(await content.arrayBuffer());
    return call("import", { Name: name, Content: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")) });
  }

  const chooser = h("input", { type: "file", accept: ".txn", hidden: true });
  chooser.onchange = () => {
    const file = chooser.files?.[0];
    if (file) read(file.name, file).then(open, complain).finally(() => (chooser.value = ""));
  };

  function edit() {
    const text = h("textarea", { value: current.Text, spellcheck: false, ariaLabel: "Scenario" }), problem = h("p", { className: "problem", role: "alert" });
    const apply = () => read(current.Name, new Blob([text.value])).then(
      (edited) => (dialog.close(), open(edited.Pinned ? edited : { Text: edited.Text })),
      (error) => fill(problem, messageOf(error)));
    const dialog = h("dialog", { ariaLabel: "Edit the scenario", onclose: () => dialog.remove() },
      h("h2", {}, "Edit the scenario"), h("p", "muted", "One step a line, such as “T1: BEGIN”. The steps of “setup” come first."), text, problem,
      h("footer", {}, button("Cancel", () => dialog.close()), button("Apply", apply, "primary")));
    document.body.append(dialog);
    dialog.showModal();
  }

  amend({});
  return {
    targets: menu.Targets, current: () => current, amend, open,
    picker: h("label", "field", "Scenario", picker),
    actions: [button("Edit", edit), button("Import", () => chooser.click()), chooser],
  };
}
