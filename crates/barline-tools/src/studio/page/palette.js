// Colours. Each segment has one, and wherever that is shown its name is too.

import { live } from "./live.js";

const HUES = ["#7db8e8", "#86d1a0", "#d9a0e0", "#eba67f", "#6fd0cf", "#b3b0f5", "#c9cf7a", "#ee9fb4"];

const style = getComputedStyle(document.documentElement);
/** @type {(name: string) => string} */
const named = (name) => style.getPropertyValue(`--${name}`);

export const INK = {
  ground: named("ground"),
  panel: named("panel"),
  line: named("line"),
  text: named("text"),
  quiet: named("quiet"),
  accent: named("accent"),
  bad: named("bad"),
  font: `11px ${style.fontFamily}`,
};

/** @param {string | null} segment */
export function colourOf(segment) {
  return HUES[(live.segments.get(segment ?? "")?.id ?? -1) % HUES.length] ?? INK.quiet;
}
