// Fields that each edit one key of the score's file, and save when they are left.

/** @import { Change, Step } from "../types.js" */
import { call, faultOf, faultView, tell } from "../api.js";
import { make, refill } from "../dom.js";
import { follow, live, readScore } from "../live.js";
import { isControlled, writtenText } from "../written.js";

/**
 * @typedef {object} Field
 * @property {string} label
 * @property {Step[]} path
 * @property {string} usual What applies if it is empty.
 * @property {string[]} [choices]
 * @property {boolean} [isList] Whether commas part it into several values.
 */

/** The fingerprints of the texts that only this page's saves lie between, with the latest last. */
let ours = [live.score.base];
/** @type {Promise<unknown>} */
let saving = Promise.resolve();
let lists = 0;
/** @type {WeakMap<Element, () => void>} */
const refreshers = new WeakMap();

follow("score", () => {
  if (ours.at(-1) !== live.score.base) ours = [live.score.base];
});

/**
 * Saves a change that was made while looking at the text whose fingerprint is `seen`. The server refuses it if
 * anyone else has changed the file since.
 * @type {(change: Change, seen?: string) => Promise<void>}
 */
export function save(change, seen = live.score.base) {
  const saved = saving.then(async () => {
    const base = (ours.includes(seen) && ours.at(-1)) || seen;
    ours.push(await call("save", { base, changes: [change] }));
    await readScore();
    tell("Saved to the score.");
  });
  saving = saved.catch(() => {});
  return saved;
}

/** @type {(field: Field, text: string) => unknown} */
function valueIn({ isList, choices }, text) {
  if (text === "") return null;
  return isList && text.includes(",") && !choices?.includes(text) ? text.split(",").map((part) => part.trim()) : text;
}

/** @type {(field: Field, faults: HTMLElement) => HTMLElement} */
function fieldView(field, faults) {
  const input = make("input", { placeholder: field.usual, spellcheck: false, autocomplete: "off" });
  const options = (field.choices ?? []).map((value) => make("option", { value }));
  const list = make("datalist", { id: `choices-${lists++}` }, ...options);
  // A browser suggests only the choices that match what the field holds.
  input.title = field.choices ? `Such as: ${field.choices.slice(0, 10).join(", ")}` : "";
  input.setAttribute("list", list.id);
  /** @type {string | null} The fingerprint of the text when typing began. */
  let seen = null;
  const refresh = () => {
    const { isWritable, base } = live.score.file;
    input.disabled = !isWritable || base !== live.score.base || isControlled(...field.path);
    if (seen === null) Object.assign(input, { value: writtenText(...field.path), ariaInvalid: "false" });
  };
  input.oninput = () => {
    seen ??= live.score.base;
  };
  input.onkeydown = ({ key }) => {
    // A refused value is still in the field, and the browser sees no change in it.
    if (key === "Enter" && seen === null && input.ariaInvalid === "true") {
      seen = live.score.base;
      input.dispatchEvent(new Event("change"));
    }
    if (key !== "Escape") return;
    seen = null;
    faults.replaceChildren();
    refresh();
  };
  input.onchange = async () => {
    const [typed, base] = [input.value, seen ?? live.score.base];
    if (seen === null) return;
    try {
      await save({ path: field.path, value: valueIn(field, typed.trim()) }, base);
      faults.replaceChildren();
      if (input.value === typed) seen = null;
      refresh();
    } catch (error) {
      seen = null;
      input.ariaInvalid = "true";
      faults.replaceChildren(faultView({ ...faultOf(error), line: null, excerpt: null }));
      faults.scrollIntoView({ block: "nearest" });
    }
  };
  refreshers.set(input, refresh);
  return make("label", {}, make("span", { title: field.label }, field.label), input, list);
}

/**
 * Shows fields under headings. If they are the ones that it shows already, only their values change, so that a save
 * does not disturb typing in the next.
 * @type {(form: HTMLElement, groups: { heading: string, fields: Field[], extra?: () => HTMLElement }[]) => void}
 */
export function showFields(form, groups) {
  const { file, base } = live.score;
  const barred = !file.isWritable
    ? "This score is in a pack or is not a file on disk, so it cannot be edited or saved."
    : file.base !== base && "The file has changed or has an error. Mend it in the Score tab.";
  refill(form, [groups, barred], () => {
    const faults = make("div", { role: "alert" });
    const views = groups.flatMap(({ heading, fields, extra }) => [
      heading !== "" && make("h2", {}, heading),
      make("div", { className: "fields" }, ...fields.map((field) => fieldView(field, faults)), extra?.() ?? null),
    ]);
    const help = "Enter saves to the score's file. An empty field has the value in italics.";
    return [...views, faults, make("p", { className: barred ? "bad" : "quiet" }, barred || help)];
  });
  for (const input of form.querySelectorAll("input")) refreshers.get(input)?.();
}

/**
 * Fills a list from which one thing is picked for editing, and gives the value that is picked.
 * @type {(list: HTMLSelectElement, options: [value: string, label: string][], picked?: string) => string}
 */
export function showChoices(list, options, picked = list.value) {
  refill(list, options, () => options.map(([value, label]) => make("option", { value, title: label }, label)));
  list.value = picked;
  if (list.selectedIndex < 0) list.selectedIndex = 0;
  return list.value;
}
