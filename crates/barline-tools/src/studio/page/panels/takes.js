// Keeps what was just played, and opens a script that was recorded elsewhere.

import { call, complain, faultOf, faultView } from "../api.js";
import { find, make, write } from "../dom.js";
import { follow, live } from "../live.js";
import { showScript } from "../timeline.js";
import { Trace } from "../trace.js";
import { stopwatch } from "../words.js";

/** As many as the server keeps. */
const MOST_TAKES = 32;

const chooser = find("input", "script");
const status = find("div", "take-status");

async function keep() {
  const { number, start, seconds } = await call("take", null);
  /** @type {(extension: string, words: string) => HTMLElement} */
  const link = (extension, words) => make("a", { href: `take-${number}.${extension}`, download: "" }, words);
  const about = make("span", { className: "quiet" }, `${stopwatch(seconds)} long, from ${stopwatch(start)}`);
  const links = [link("txt", "Download the script"), link("wav", "Download the WAV")];
  const kept = find("ul", "kept");
  kept.prepend(make("li", { className: "row" }, make("strong", {}, `Take ${number}`), about, ...links));
  kept.children[MOST_TAKES]?.remove();
}

/** @param {File} file */
async function open(file) {
  status.replaceChildren(`Rendering ${file.name}…`);
  try {
    const script = await call("script", file);
    const trace = new Trace();
    trace.update(script.trace);
    const length = `${script.isCutShort ? "the first " : ""}${stopwatch(script.seconds)}`;
    showScript({ trace, end: script.clock, title: `${file.name}, ${length}` });
    status.replaceChildren();
  } catch (error) {
    status.replaceChildren(faultView(faultOf(error)));
  }
}

find("button", "keep").onclick = () => keep().catch(complain);
find("button", "new-take").onclick = () => call("new-take", null).catch(complain);
find("button", "open").onclick = () => chooser.click();
chooser.onchange = () => {
  const file = chooser.files?.[0];
  if (file) open(file);
  // So that the same file can be opened again after it is edited.
  chooser.value = "";
};
follow("state", () => write(find("span", "take-length"), `This take is ${stopwatch(live.state.take)} long.`));
