// A folder with the packed package installed and the hosts' fixture, served to Chromium. `.ci/stages/web.sh` makes it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
export const SITE = here("../../../target/web/site");
const TYPES = { ".js": "text/javascript", ".html": "text/html" };
const NO_SERVICES = {
  PULSE_SERVER: `unix:${join(SITE, "absent")}`,
  ALSA_CONFIG_PATH: "/dev/null",
  DBUS_SESSION_BUS_ADDRESS: "disabled:",
  DBUS_SYSTEM_BUS_ADDRESS: "disabled:",
};
const BLANK = `<!doctype html><link rel="icon" href="data:,"><button>Fight</button>
  <script type="importmap">{ "imports": { "barline": "/node_modules/barline/dist/index.js" } }</script>`;

/** Runs `barline render` in the site's music folder. */
export function render(...args) {
  execFileSync(here("../../../target/debug/barline"), ["render", ...args], { cwd: join(SITE, "music"), stdio: "pipe" });
}

function fileFor(path) {
  if (path.startsWith("/test/") || /^\/example\/[^/]+$/.test(path)) return here(`..${path}`);
  return join(SITE, path.replace(/^\/example/, "").replace(/^\/dist/, "/node_modules/barline/dist"));
}

/** Runs a test on a new page. `answers` can hold back or replace the answer for a path. No isolation header is sent. */
export async function withPage(test, { autoplay = true, answers = {} } = {}) {
  const requested = [];
  const server = createServer(async (request, response) => {
    const path = decodeURIComponent(new URL(request.url, "http://localhost").pathname);
    requested.push(path);
    const own = path === "/" ? BLANK : await answers[path]?.();
    const body = own ?? (await readFile(fileFor(path)).catch(() => 404));
    const type = path === "/" ? "text/html" : (TYPES[extname(path)] ?? "application/octet-stream");
    response.writeHead(body === 404 ? 404 : 200, { "content-type": type }).end(body === 404 ? "" : body);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
    args: [
      `--autoplay-policy=${autoplay ? "no-user-gesture-required" : "document-user-activation-required"}`,
      // A timer stands in for the sound card, and the browser reaches no server but this one.
      "--disable-audio-output",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
    env: { ...process.env, ...NO_SERVICES },
  });
  try {
    const page = await browser.newPage({ baseURL: `http://127.0.0.1:${server.address().port}` });
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.setDefaultTimeout(60_000);
    /** Runs a function in the page, with the package's exports and those of tape.js, and one more argument. */
    const run = async (script, argument) => {
      if (page.url() === "about:blank") await page.goto("/");
      const modules = `{ ...(await import("barline")), ...(await import("/test/tape.js")) }`;
      return page.evaluate(`(async () => (${script})(${modules}, ${JSON.stringify(argument)}))()`);
    };
    await test({ page, run, requested });
    assert.deepEqual(faults, []);
  } finally {
    await browser.close();
    server.closeAllConnections();
    server.close();
  }
}
