// What the timeline costs with 32 layers in view, as they scroll, and as a parameter moves eight of their gains.

import { test } from "node:test";
import { wav, withStudio } from "./studio.js";

const SECONDS = 10;

const layers = Array.from(
  { length: 32 },
  (_, index) => `layers.stem${index} = { file = "stem.wav"${index % 4 ? "" : ', follow = "p"'} }`,
);
const score = `tempo = 120\nstart = "a"\nparameters.p = 0.5\n[segments.a]\nbars = 4\ngain = "-30 dB"\n${layers.join("\n")}`;
const files = { "score.toml": score, "stem.wav": wav(9, (time) => Math.sin(900 * time) * (1 - ((2 * time) % 1))) };

/** Runs in the page. */
async function countFrames({ seconds, isMoving }) {
  const { ask } = await import("./api.js");
  const fader = setInterval(() => isMoving && ask(`set p ${Math.random().toFixed(2)}`), 50);
  let frames = 0;
  for (const end = performance.now() + 1000 * seconds; performance.now() < end; frames++)
    await new Promise(requestAnimationFrame);
  clearInterval(fader);
  return frames;
}

test("32 layers", () =>
  withStudio(files, async ({ page, sees }) => {
    await page.setViewportSize({ width: 1920, height: 1400 });
    await sees("#lanes", "stem31");
    const tools = await page.context().newCDPSession(page);
    await tools.send("Performance.enable", { timeDomain: "threadTicks" });
    const busy = async () =>
      (await tools.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration").value;
    for (const isMoving of [false, true]) {
      const before = await busy();
      const frames = await page.evaluate(countFrames, { seconds: SECONDS, isMoving });
      const cost = ((1000 * ((await busy()) - before)) / frames).toFixed(1);
      console.log(
        `${isMoving ? "moving" : "scrolling"}: ${frames / SECONDS} frames a second, ${cost} ms of the page's thread each`,
      );
    }
  }));
