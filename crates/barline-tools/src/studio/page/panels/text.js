// The score's text. Unsaved typing is never replaced, and never saved over a change made elsewhere.

import { call, complain, faultOf, faultView, tell } from "../api.js";
import { find, make, write } from "../dom.js";
import { follow, live, readScore } from "../live.js";
import { isOpen, openTab, whenOpened } from "../tabs.js";

const area = find("textarea", "text");
const gutter = find("pre", "gutter");
const status = find("div", "text-status");
/** The file from which the text in the editor started. */
let original = live.score.file;
area.value = original.text;

const isEdited = () => area.value !== original.text;

function show() {
  const { file } = live.score;
  if (file.text === area.value || !isEdited()) {
    const { selectionStart, selectionEnd, scrollTop } = area;
    original = file;
    if (area.value !== file.text) Object.assign(area, { value: file.text, selectionStart, selectionEnd, scrollTop });
  }
  area.readOnly = !file.isWritable;
  write(gutter, Array.from(area.value.split("\n"), (_, index) => index + 1).join("\n"));
  gutter.scrollTop = area.scrollTop;
  for (const id of ["save", "revert"]) find("button", id).disabled = !isEdited();
  const [className, words] = !file.isWritable
    ? ["quiet", "This score is in a pack or is not a file on disk, so it cannot be edited or saved."]
    : original.base !== file.base
      ? ["bad", "The file has been changed elsewhere. Copy what you need of your changes, then discard them."]
      : ["quiet", isEdited() ? "Not saved yet." : "This is the file as it is on disk."];
  status.replaceChildren(make("p", { className }, words));
}

/**
 * Opens the text with a line selected.
 * @param {number} line
 */
export function showLine(line) {
  openTab("score");
  const lines = area.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
  area.focus();
  area.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
  area.scrollTop = (line - 0.5) * Number.parseFloat(getComputedStyle(area).lineHeight) - area.clientHeight / 2;
}

async function save() {
  const text = area.value;
  try {
    original = { ...original, text, base: await call("save", { base: original.base, text }) };
    await readScore();
    tell("Saved to the score.");
  } catch (error) {
    const fault = faultOf(error);
    await readScore().catch(complain);
    status.replaceChildren(make("p", {}, "Nothing was saved."), faultView(fault));
    if (fault.line !== null) showLine(fault.line);
  }
}

area.oninput = show;
area.onscroll = () => {
  gutter.scrollTop = area.scrollTop;
};
find("button", "save").onclick = save;
find("button", "revert").onclick = () => {
  area.value = original.text;
  show();
};
document.addEventListener("keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey) || !isOpen("score")) return;
  event.preventDefault();
  if (isEdited()) save();
});
addEventListener("beforeunload", (event) => isEdited() && event.preventDefault());
follow("score", show);
// A broken file that is saved again with the same error is no new revision.
whenOpened("score", () => readScore().catch(complain));
