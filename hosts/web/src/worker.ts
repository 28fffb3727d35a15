// The loader: downloads and decodes in a Worker, and transfers chunks straight to the player.

import { type Bytes, Core } from "./core.js";
import { Downloads } from "./downloads.js";
import { type LoaderCalls, type LoaderNews, type Setup, serve, type ToLoader, type ToPlayer } from "./messages.js";

/** The most chunks on their way to the player, which bounds what the audio thread copies between two blocks. */
const MOST_IN_FLIGHT = 4;

interface Wait {
  isOver(): boolean;
  resolve(): void;
  reject(error: unknown): void;
}

let core: Core;
let downloads: Downloads;
let player: MessagePort;
let deliveries: Bytes[] = [];
let onTaken = () => {};
const waits = new Set<Wait>();
let isPumping = false;
let hasNews = false;

/** A score reads a file only if it takes a length or markers from it, and which files those are shows only by trying. */
async function compile(setup: Setup) {
  for (;;) {
    downloads.tape = [];
    try {
      core.open(setup.name, setup);
      return downloads.tape;
    } catch (error) {
      if (!(await downloads.finish())) throw error;
    } finally {
      downloads.tape = undefined;
    }
  }
}

function deliver(): Promise<void> {
  const sent: ToPlayer = deliveries;
  deliveries = [];
  const transfer = sent.map((delivery) => delivery.buffer);
  player.postMessage(sent, transfer);
  return new Promise((resolve) => {
    onTaken = resolve;
  });
}

async function pump(): Promise<void> {
  hasNews = true;
  if (isPumping) return;
  isPumping = true;
  while (hasNews) {
    hasNews = false;
    for (let steps = 0; steps < MOST_IN_FLIGHT && core.exports.loader_step(); steps++) hasNews = true;
    // A wait takes a round trip even with nothing to send, to hear of any demand that the player made before it.
    const due = [...waits];
    if (deliveries.length > 0 || due.length > 0) await deliver();
    due.forEach(settle);
  }
  isPumping = false;
}

function settle(wait: Wait): void {
  try {
    if (!wait.isOver()) return;
    wait.resolve();
  } catch (error) {
    wait.reject(error);
  }
  waits.delete(wait);
}

/** A trap in the wasm becomes the Worker's `error` event, which a rejected promise would not. */
function wake(): void {
  pump().catch(reportError);
}

function until(isOver: () => boolean): Promise<void> {
  return new Promise((resolve, reject) => {
    waits.add({ isOver, resolve, reject });
    wake();
  });
}

const isIdle = () => !hasNews && core.exports.loader_is_idle() !== 0;
const isReady = (segment: number, whole: boolean) =>
  core.call((wasm) => wasm.loader_is_ready(segment, whole)).value !== 0;

serve<LoaderCalls>(self, {
  async open(setup, url, port) {
    player = port;
    downloads = new Downloads(setup.name, url);
    core = new Core(setup.module, downloads, {
      toPage: (error) => self.postMessage({ error } satisfies LoaderNews),
      toPeer: (delivery) => deliveries.push(delivery),
    });
    const tape = await compile(setup);
    core.call((wasm) => wasm.loader_start(setup.memoryBudget));
    downloads.onArrival = wake;
    player.onmessage = ({ data }: MessageEvent<ToLoader>) => {
      if (data === "taken") return onTaken();
      core.call((wasm) => wasm.loader_want(), data);
      wake();
    };
    return tape;
  },
  expect(segment) {
    core.exports.loader_expect(segment);
    return until(() => isReady(segment, false) || isIdle());
  },
  preload(segment) {
    core.exports.loader_preload(segment);
    // An idle loader has read all that the budget holds.
    return until(() => isReady(segment, true) || isIdle());
  },
  release(segment) {
    core.exports.loader_release(segment);
    wake();
  },
  retry() {
    downloads.forgetFailures();
    core.exports.loader_retry();
    wake();
  },
  idle: () => until(isIdle),
});
