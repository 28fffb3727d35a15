// Writes a score and its stems to a new folder, runs `barline studio` on it, and opens the page in Chromium.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const BARLINE = fileURLToPath(new URL("../../../../target/debug/barline", import.meta.url));
const PATIENCE_MILLISECONDS = 90_000;
export const RATE = 48_000;

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
});
after(() => browser.close());

/** A mono WAV of floats. */
export function wav(seconds, signal) {
  const samples = Float32Array.from({ length: seconds * RATE }, (_, frame) => signal(frame / RATE));
  const header = Buffer.from("RIFF....WAVEfmt ....................data....");
  const fields = {
    4: 36 + samples.byteLength,
    16: 16,
    20: 0x10003,
    24: RATE,
    28: 4 * RATE,
    32: 0x200004,
    40: samples.byteLength,
  };
  for (const [at, value] of Object.entries(fields)) header.writeUInt32LE(value, Number(at));
  return Buffer.concat([header, Buffer.from(samples.buffer)]);
}

/** The left channel of a WAV that Barline wrote. */
export function leftOf(bytes) {
  const first = bytes.indexOf("data") + 8;
  return Float32Array.from({ length: (bytes.length - first) / 8 }, (_, frame) => bytes.readFloatLE(first + 8 * frame));
}

export async function eventually(condition) {
  for (const deadline = Date.now() + PATIENCE_MILLISECONDS; !(await condition()); await sleep(50)) {
    assert.ok(Date.now() < deadline, `this never held: ${condition}`);
  }
}

/** Runs a test on a studio of its own. Any error in the console, and any dialog, fails it. */
export async function withStudio(files, test) {
  const folder = mkdtempSync(join(tmpdir(), "barline-studio-"));
  const read = (name) => readFileSync(join(folder, name), "utf8");
  const write = (name, content) => {
    writeFileSync(join(folder, "draft"), content);
    renameSync(join(folder, "draft"), join(folder, name));
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  const options = { cwd: folder, stdio: ["ignore", "pipe", "inherit"] };
  const server = spawn(BARLINE, ["studio", "score.toml", "--silent", "--no-open"], options);
  const ended = once(server, "exit");
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("dialog", (dialog) => faults.push(`a dialog: ${dialog.message()}`) && dialog.dismiss());
  page.setDefaultTimeout(PATIENCE_MILLISECONDS);

  const button = (name) => page.getByRole("button", { name, exact: true });
  const tab = (name) => page.getByRole("tab", { name }).click();
  const sees = (selector, text) => page.locator(selector).filter({ hasText: text }).first().waitFor();
  const download = async (name) => {
    const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name }).first().click()]);
    return readFileSync(await file.path());
  };
  /** Keeps the take, and gives its script, its WAV and what `barline render` makes of that script. */
  const take = async () => {
    await tab("Takes");
    const number = (await page.locator("#kept li").count()) + 1;
    await button("Keep this take").click();
    await sees("#kept", `Take ${number}`);
    const [script, audio] = [String(await download("script")), await download("WAV")];
    write("take.txt", script);
    execFileSync(BARLINE, ["render", "score.toml", "--script", "take.txt", "-o", "take.wav"], {
      cwd: folder,
      stdio: "pipe",
    });
    return { script, audio, rendered: readFileSync(join(folder, "take.wav")) };
  };
  try {
    const [line] = await Promise.race([once(createInterface(server.stdout), "line"), ended]);
    await page.goto(/http\S+/.exec(line)[0]);
    await sees("#time", /\d/);
    await test({ page, read, write, button, tab, sees, take });
    assert.deepEqual(faults, []);
  } finally {
    await page.close();
    server.kill("SIGINT");
    await ended;
    rmSync(folder, { recursive: true });
  }
}
