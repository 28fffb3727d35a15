// Edits the gains that the score writes, and each segment's cues.

/** @import { Step } from "../types.js" */
/** @import { Field } from "./fields.js" */
import { complain } from "../api.js";
import { find, make } from "../dom.js";
import { follow, live } from "../live.js";
import { whenOpened } from "../tabs.js";
import { entries, written } from "../written.js";
import { save, showChoices, showFields } from "./fields.js";

const list = find("select", "part-list");
const form = find("div", "part-form");

/** @type {(label: string, ...path: Step[]) => Field} */
const gain = (label, ...path) => ({
  label,
  path: [...path, "gain"],
  usual: "0 dB",
  choices: ["-3 dB", "-6 dB", "-12 dB", "off"],
});

/** @type {(kind: string, ...path: Step[]) => Field[]} The gain of each thing in a table. */
const gainsIn = (kind, ...path) =>
  entries(written(...path)).map(([name]) => gain(`${kind} ${name}`, ...path, { name }));

/** @param {Step[]} cues */
function cueAdder(cues) {
  const name = make("input", { placeholder: "name, then Enter" });
  name.onchange = () => {
    const path = [...cues, { name: name.value.trim() }];
    if (name.value.trim() === "") return;
    if (written(...path) !== undefined) return complain(`there is a cue called ${name.value} already`);
    // The focus stays in its place, which the new cue's field takes.
    save({ path, value: "1:1" }).catch(complain);
  };
  return make("label", {}, make("span", {}, "new cue"), name);
}

/** @param {string} [picked] */
function show(picked) {
  /** @type {[string, string][]} No segment has an empty name. */
  const options = [
    ["", "Master, buses, stingers and clips"],
    ...live.score.segments.map(({ name }) => /** @type {[string, string]} */ ([name, name])),
  ];
  const name = showChoices(list, options, picked);
  if (name === "") {
    const fields = [
      gain("master"),
      ...gainsIn("bus", "buses"),
      ...gainsIn("stinger", "stingers"),
      ...gainsIn("clip", "clips"),
    ];
    return showFields(form, [{ heading: "Gains", fields }]);
  }
  const [segment, cues] = [
    ["segments", { name }],
    ["segments", { name }, "cues"],
  ];
  const gains = {
    heading: "Gains",
    fields: [gain("the whole segment", ...segment), ...gainsIn("layer", ...segment, "layers")],
  };
  if (typeof written(...cues) === "string")
    return showFields(form, [gains, { heading: "Its cues are the markers in its audio", fields: [] }]);
  const fields = entries(written(...cues)).map(([name]) => ({
    label: name,
    path: [...cues, { name }],
    usual: "removed",
    isList: true,
  }));
  showFields(form, [gains, { heading: "Cues, as bar:beat", fields, extra: () => cueAdder(cues) }]);
}

list.onchange = () => show();
follow("score", () => show());
whenOpened("gains", () => show(list.value || (live.state.segment ?? "")));
