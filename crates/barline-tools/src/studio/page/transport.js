// The bar along the top: where the music is, what is pending, and the level of the output.

import { ask } from "./api.js";
import { find, nameView, refill, showLevel, write } from "./dom.js";
import { follow, live } from "./live.js";
import { decibels, rounded, stopwatch } from "./words.js";

/** The figure beside the meters is the highest sample for this long, so that it can be read. */
const HOLD_MILLISECONDS = 1500;

let held = { peak: 0, at: 0 };

find("button", "pause").onclick = () => ask(live.state.isPaused ? "resume" : "pause");
find("button", "stop").onclick = () => ask("stop");
find("button", "cancel").onclick = () => ask("cancel");

follow("score", () => {
  const path = live.score.path ?? "A score that is not on disk";
  const short = path.split(/[\\/]/).slice(-2).join("/");
  Object.assign(find("span", "path"), { textContent: short, title: path });
  document.title = `${short} – Barline studio`;
});

follow("state", () => {
  const { segment, bar, beat, seconds, tempo, meter, pending, isPaused, peaks, output } = live.state;
  write(find("button", "pause"), isPaused ? "Resume" : "Pause");
  refill(find("dd", "playing"), segment, () => [nameView(segment ?? "silence")]);
  write(find("dd", "position"), bar === null ? "–" : `${bar}:${beat}`);
  write(find("dd", "time"), stopwatch(seconds));
  write(find("dd", "pace"), tempo === null ? "–" : `${rounded(tempo, 1)} · ${meter}`);
  refill(find("span", "pending"), pending?.to ?? null, () => [nameView(pending?.to ?? "nothing")]);
  const wait = pending?.wait ?? null;
  write(find("span", "countdown"), wait === null ? (pending ? "waits" : "") : `in ${Math.max(0, wait).toFixed(1)} s`);
  find("div", "coming").classList.toggle("is-due", pending !== null);
  find("button", "cancel").disabled = pending === null;

  write(find("span", "output"), output || "Output");
  showLevel(find("i", "left"), peaks[0]);
  showLevel(find("i", "right"), peaks[1]);
  const now = { peak: Math.max(...peaks), at: performance.now() };
  if (now.peak > held.peak || now.at - held.at > HOLD_MILLISECONDS) held = now;
  const peak = find("span", "peak");
  write(peak, held.peak > 1 ? `CLIP +${decibels(held.peak)}` : held.peak > 0.001 ? decibels(held.peak) : "silent");
  peak.classList.toggle("bad", held.peak > 1);
});
