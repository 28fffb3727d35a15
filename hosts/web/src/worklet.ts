// The player: renders on the audio thread. It hears from the loader directly, so a busy page delays nothing.

import { type Bytes, Core, replay } from "./core.js";
import { type PlayerCalls, type PlayerNews, PROCESSOR, serve, type ToLoader, type ToPlayer } from "./messages.js";

declare const currentFrame: number;
declare class AudioWorkletProcessor {
  readonly port: MessagePort;
}
declare function registerProcessor(name: string, processor: typeof AudioWorkletProcessor): void;

class Player extends AudioWorkletProcessor {
  #core: Core | undefined;
  #state: "loading" | "playing" | "closed" = "loading";
  #rendered = 0;
  #origin = -1;
  /** Views of the wasm's block, kept so that rendering makes no garbage. */
  #left = new Float32Array();
  #right = new Float32Array();

  constructor() {
    super();
    let core: Core;
    let loaderPort: MessagePort | undefined;
    serve<PlayerCalls>(this.port, {
      open: (setup, loader) => {
        loaderPort = loader;
        core = new Core(setup.module, replay(setup.tape), {
          toPage: (events) => this.port.postMessage({ events } satisfies PlayerNews, [events.buffer]),
          toPeer: (wanted: Bytes) => loader.postMessage(wanted satisfies ToLoader, [wanted.buffer]),
        });
        core.open(setup.name, setup);
        loader.onmessage = ({ data }: MessageEvent<ToPlayer>) => {
          for (const delivery of data) core.call((wasm) => wasm.player_deliver(), delivery);
          loader.postMessage("taken" satisfies ToLoader);
        };
        this.#core = core;
        return core.call((wasm) => wasm.player_start()).value;
      },
      start: () => {
        this.#state = "playing";
      },
      ask: (requests, stamp) => {
        for (const request of requests) core.call((wasm) => wasm.player_ask(stamp), request);
      },
      playhead: (frame) => core.call((wasm) => wasm.player_playhead(frame)).replies,
      save: (latency) => core.call((wasm) => wasm.player_save(latency)).replies,
      close: () => {
        this.#state = "closed";
        loaderPort?.close();
        this.port.close();
      },
    });
  }

  process(_inputs: Float32Array[][], outputs: Float32Array[][]): boolean {
    const left = outputs[0]?.[0];
    const right = outputs[0]?.[1];
    if (this.#state !== "playing" || !this.#core || !left || !right) return this.#state !== "closed";

    // The origin moves on if the node was not pulled for a while. It never moves back: `currentFrame` can be stale.
    if (currentFrame - this.#rendered > this.#origin) {
      this.#origin = currentFrame - this.#rendered;
      this.port.postMessage({ origin: this.#origin } satisfies PlayerNews);
    }
    const { exports } = this.#core;
    const block = exports.player_render(left.length) >>> 0;
    // A view is empty once the memory has grown.
    if (this.#left.length !== left.length || this.#left.byteOffset !== block) {
      this.#left = new Float32Array(exports.memory.buffer, block, left.length);
      this.#right = new Float32Array(exports.memory.buffer, block + this.#left.byteLength, left.length);
    }
    left.set(this.#left);
    right.set(this.#right);
    this.#rendered += left.length;
    return true;
  }
}

registerProcessor(PROCESSOR, Player);
