// Starts the three instances of the wasm, joins them, and ends them.

import { type Bytes, Core, replay } from "./core.js";
import { BarlineError, explained } from "./error.js";
import type { LoaderCalls, LoaderNews, PlayerCalls, PlayerNews } from "./messages.js";
import { PROCESSOR, Remote } from "./messages.js";
import type { Options } from "./music.js";

export interface Engine {
  page: Core;
  player: Remote<PlayerCalls, PlayerNews>;
  loader: Remote<LoaderCalls, LoaderNews>;
  node: AudioWorkletNode;
  /** Files that failed before the music started. */
  errors: Bytes[];
  end(why: Error): void;
}

let compiled: Promise<WebAssembly.Module> | undefined;

async function compile(): Promise<WebAssembly.Module> {
  const url = new URL("./barline.wasm", import.meta.url);
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered ${response.status} for ${url}`);
  // `compileStreaming` would refuse a server that does not know the type of a wasm.
  return WebAssembly.compile(await response.arrayBuffer());
}

async function loadCode(context: BaseAudioContext): Promise<WebAssembly.Module> {
  if (!context.audioWorklet) {
    throw new BarlineError("Unsupported", "there is no AudioWorklet here; serve the page from HTTPS or localhost");
  }
  try {
    compiled ??= compile();
    const worklet = context.audioWorklet.addModule(new URL("./worklet.js", import.meta.url));
    return (await Promise.all([compiled, worklet]))[0];
  } catch (error) {
    compiled = undefined;
    throw new BarlineError("Io", `cannot load the wasm and worklet.js, which go beside index.js: ${error}`);
  }
}

/** Resolves when the music that plays first is ready. The player renders nothing until it is told to start. */
export async function startEngine(context: BaseAudioContext, url: URL, options: Options): Promise<Engine> {
  const { memoryBudget = 256 << 20 } = options;
  if (!(memoryBudget >= 0))
    throw new BarlineError("Invalid", `memoryBudget is ${memoryBudget}; give a number of bytes`);
  const module = await loadCode(context);
  const node = new AudioWorkletNode(context, PROCESSOR, { numberOfInputs: 0, outputChannelCount: [2] });
  const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module", name: "barline" });
  const player: Engine["player"] = new Remote(node.port);
  const loader: Engine["loader"] = new Remote(worker);
  const errors: Bytes[] = [];
  const end = (why: Error) => {
    player.tell("close");
    player.end(why);
    loader.end(why);
    worker.terminate();
    node.disconnect();
  };
  player.onFault = end;
  loader.onFault = end;
  loader.onNews = ({ error }) => errors.push(error);
  node.onprocessorerror = (event) => player.onFault(new Error(event.message));
  worker.onerror = (event) => loader.onFault(new Error(event.message ?? "cannot load worker.js"));

  try {
    const name = new TextEncoder().encode(url.pathname.split("/").pop()?.slice(-200) || "score");
    const setup = { module, name, rate: context.sampleRate, memoryBudget };
    const { port1, port2 } = new MessageChannel();
    const tape = await loader.call("open", setup, url.href, port1);
    const first = await player.call("open", { ...setup, tape }, port2);
    const page = new Core(module, replay(tape));
    page.open(name, setup);
    // With nothing to wait for, asking for an idle loader only sets it going.
    if (first < 0) loader.tell("idle");
    else await loader.call("expect", first);
    return { page, player, loader, node, errors, end };
  } catch (error) {
    end(explained(error));
    throw explained(error);
  }
}
