import { resumeOnGesture } from "./autoplay.js";
import { type Bytes, type Core, Failure } from "./core.js";
import { type Engine, startEngine } from "./engine.js";
import { BarlineError, explained } from "./error.js";
import type { Events, MusicEvent, Playhead } from "./events.js";
import { type GoOptions, goWords, optionWords, quoted } from "./requests.js";
import { type Ticket, Tickets } from "./tickets.js";

export interface Options {
  /** The game's own context, whose rate the music takes. By default the music makes one, and closes it at the end. */
  context?: BaseAudioContext;
  /** Where the music goes; by default, the context's destination. */
  destination?: AudioNode;
  /** The bytes of decoded audio to keep; 256 MiB by default. What does not fit is decoded as it plays. */
  memoryBudget?: number;
  /** @deprecated It has no effect: every format is always read. */
  allFormats?: boolean;
}

/** The names in a score, and what is doubtful in it. */
export type Contents = {
  readonly [List in
    | "segments"
    | "groups"
    | "parameters"
    | "stingers"
    | "clips"
    | "buses"
    | "warnings"]: readonly string[];
};

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/**
 * A score that is playing. A request throws a `BarlineError` at once if it names something that the score lacks.
 * Otherwise it gives a `Ticket`, and the audio thread does the rest, however busy the page is.
 */
export class Music {
  readonly context: BaseAudioContext;
  /** The music's stereo output. */
  readonly node: AudioNode;
  readonly score: Contents;
  readonly #engine: Engine;
  readonly #tickets: Tickets;
  readonly #listeners = new Map<string, Set<(event: never) => void>>();
  readonly #life: AbortController;
  #origin: number | undefined;

  /**
   * Downloads a score, and resolves when the music that plays first is ready. That starts as soon as the context runs,
   * which may take a click or a key. Until then the music holds its position, and requests wait.
   */
  static async open(score: string | URL, options: Options = {}): Promise<Music> {
    const url = new URL(score, document.baseURI);
    const context = options.context ?? options.destination?.context ?? new AudioContext();
    const life = new AbortController();
    // A click that comes during the download counts too.
    if (context instanceof AudioContext) resumeOnGesture(context, life.signal);
    if (!options.context && !options.destination) {
      life.signal.onabort = () => context.state === "closed" || (context as AudioContext).close();
    }
    try {
      const engine = await startEngine(context, url, options);
      const music = new Music(engine, life);
      engine.node.connect(options.destination ?? context.destination);
      await engine.player.call("start");
      // These come after the game has had its turn to add a listener.
      for (const error of engine.errors) setTimeout(() => music.#emit("error", explained(new Failure(error))));
      return music;
    } catch (error) {
      life.abort();
      throw error;
    }
  }

  private constructor(engine: Engine, life: AbortController) {
    const { player, loader, node } = engine;
    const { signal } = life;
    this.#engine = engine;
    this.#life = life;
    this.context = node.context;
    this.node = node;
    this.#tickets = new Tickets((requests, stamp) => player.tell("ask", requests, stamp));
    this.score = this.#json<Contents>((wasm) => wasm.page_contents())[0] as Contents;
    player.onNews = (news) => {
      if ("origin" in news) this.#origin = news.origin;
      else for (const event of this.#json<MusicEvent>((wasm) => wasm.page_events(), news.events)) this.#hear(event);
    };
    loader.onNews = ({ error }) => this.#emit("error", explained(new Failure(error)));
    player.onFault = loader.onFault = (fault) => {
      this.close();
      this.#emit("error", explained(fault));
    };
    const follow = () => {
      if (this.context.state === "running") this.#tickets.release();
      // An offline context closes when it has rendered, and its last events are still on their way.
      else if (this.context.state === "closed" && this.context instanceof AudioContext) this.close();
    };
    this.context.addEventListener("statechange", follow, { signal });
    signal.addEventListener("abort", () => engine.end(closed()));
  }

  /** Asks for a segment or a group. On every frame, use `want`. */
  go(target: string, options: GoOptions = {}): Ticket {
    return this.#repeatable("go", `go ${goWords(target, options)}`);
  }

  /** `go`, for a game that asks on every frame: an intro plays once, and an ending stays over. */
  want(target: string, options: GoOptions = {}): Ticket {
    return this.#repeatable("go", `want ${goWords(target, options)}`);
  }

  /** Asks for silence. */
  stop(options: Pick<GoOptions, "at" | "fade"> = {}): Ticket {
    return this.go("stop", options);
  }

  /** Withdraws the pending transition, unless it is committed. */
  cancel(): Ticket {
    return this.ask("cancel");
  }

  /** Interrupts the music until a `pop`. The highest priority plays. */
  push(target: string, options: GoOptions & { priority?: number } = {}): Ticket {
    return this.ask(`push ${goWords(target, options)}${optionWords({ priority: options.priority })}`);
  }

  /** Ends the interruption by a target, or the topmost one. */
  pop(target?: string): Ticket {
    return this.ask(target === undefined ? "pop" : `pop ${quoted(target)}`);
  }

  /** Sets a parameter to a number, a boolean or the name of a state. `over` is a duration, such as `"2s"`. */
  set(parameter: string, value: number | boolean | string, { over }: { over?: string } = {}): Ticket {
    const request = `set ${quoted(parameter)} ${quoted(String(value))}${optionWords({ over })}`;
    return this.#repeatable(`set ${parameter}`, request);
  }

  /** Plays a stinger, on its own grid or the one given. */
  stinger(name: string, { at }: Pick<GoOptions, "at"> = {}): Ticket {
    return this.ask(`stinger ${quoted(name)}${optionWords({ at })}`);
  }

  /** Holds the music where it is. The context runs on. */
  pause(): Ticket {
    return this.ask("pause");
  }

  resume(): Ticket {
    return this.ask("resume");
  }

  /** Makes any request, written as in a script: `"tempo 150 at beat"`. With `frame`, it is stamped then. */
  ask(request: string, { frame }: { frame?: number } = {}): Ticket {
    if (frame !== undefined && !(Number.isSafeInteger(frame) && frame >= 0)) {
      throw new BarlineError("Invalid", `${frame} is not a frame; use a whole number from 0`);
    }
    return this.#tickets.send([this.#parse(request)], frame)[0] as Ticket;
  }

  /** Makes several requests with one stamp, in order: all of them or, on an error, none. */
  batch(requests: readonly string[]): Ticket[] {
    return this.#tickets.send(requests.map((request) => this.#parse(request)));
  }

  /** Calls a listener with each event of a kind, in order, until the function that this returns is called. */
  on<Kind extends keyof Events>(kind: Kind, listener: (event: Events[Kind]) => void): () => void {
    const listeners = this.#listeners.get(kind) ?? new Set();
    this.#listeners.set(kind, listeners.add(listener));
    return () => listeners.delete(listener);
  }

  /** The time of a frame on the clock of `context.currentTime`. Before the music starts, it is as if it started now. */
  timeOf(frame: number): number {
    return (this.#originFrame() + frame) / this.context.sampleRate;
  }

  /** The frame at a time on that clock. */
  frameAt(time: number): number {
    return Math.round(time * this.context.sampleRate) - this.#originFrame();
  }

  /** The segment, bar and beat that are being heard, allowing for the output's latency. Draw from this. */
  async playhead(): Promise<Playhead> {
    const frame = Math.max(0, this.frameAt(this.#audibleTime()));
    const [playhead] = await answer(this.#engine.player.call("playhead", frame));
    return this.#json<Playhead>((wasm) => wasm.page_playhead(), playhead)[0] as Playhead;
  }

  /** The state that is being heard, as a few lines of text that any host of Barline can restore. */
  async save(): Promise<string> {
    const latency = Math.max(0, this.context.currentTime - this.#audibleTime()) * this.context.sampleRate;
    return decoder.decode((await answer(this.#engine.player.call("save", latency)))[0]);
  }

  /** Goes to a saved state. The ticket is that of the segment's entry. */
  restore(state: string): Ticket {
    const { value: entry, replies } = this.#call((wasm) => wasm.page_state(), encoder.encode(state));
    return this.#tickets.send(replies)[entry] as Ticket;
  }

  /** Loads a segment and keeps it, as far as the budget allows. It rejects if one of its files cannot be loaded. */
  async preload(segment: string): Promise<void> {
    await answer(this.#engine.loader.call("preload", this.#segment(segment)));
  }

  /** Frees a segment's decoded audio once it is not playing. */
  release(segment: string): void {
    this.#engine.loader.tell("release", this.#segment(segment));
  }

  /** Resolves when nothing is left to download or decode for now: for a loading screen. */
  loaded(): Promise<void> {
    return answer(this.#engine.loader.call("idle"));
  }

  /** Tries again the files that failed, and resolves as `loaded` does. */
  retry(): Promise<void> {
    this.#engine.loader.tell("retry");
    return this.loaded();
  }

  /** Ends the sound at once and frees everything. Tickets with no outcome are `dropped`, with the reason `closed`. */
  close(): void {
    if (this.#life.signal.aborted) return;
    this.#life.abort();
    const frame = this.frameAt(this.context.currentTime);
    for (const ticket of this.#tickets.unanswered()) {
      this.#hear({ frame, event: "dropped", what: "request", to: "", ticket, outcome: true, reason: "closed" });
    }
  }

  #originFrame(): number {
    return this.#origin ?? Math.round(this.context.currentTime * this.context.sampleRate);
  }

  #audibleTime(): number {
    const { context } = this;
    if (!(context instanceof AudioContext) || context.state !== "running") return context.currentTime;
    const { contextTime = 0, performanceTime = 0 } = context.getOutputTimestamp();
    return Math.min(context.currentTime, contextTime + (performance.now() - performanceTime) / 1000);
  }

  #call<T>(run: (wasm: Core["exports"]) => T, input?: Bytes): { value: T; replies: Bytes[] } {
    if (this.#life.signal.aborted) throw closed();
    try {
      return this.#engine.page.call(run, input);
    } catch (error) {
      throw explained(error);
    }
  }

  #json<T>(run: (wasm: Core["exports"]) => void, input?: Bytes): T[] {
    return this.#call(run, input).replies.map((reply) => JSON.parse(decoder.decode(reply)));
  }

  #segment(name: string): number {
    return this.#call((wasm) => wasm.page_segment(), encoder.encode(name)).value;
  }

  #parse(request: string): Bytes {
    const { value: isRetry, replies } = this.#call((wasm) => wasm.page_request(), encoder.encode(request));
    if (isRetry) this.#engine.loader.tell("retry");
    return replies[0] as Bytes;
  }

  #repeatable(subject: string, request: string): Ticket {
    if (this.context.state === "running") return this.ask(request);
    return this.#tickets.sendOrHold(subject, this.#parse(request));
  }

  #hear(untimed: Omit<MusicEvent, "time">): void {
    const event = { ...untimed, time: this.timeOf(untimed.frame) };
    this.#tickets.hear(event);
    this.#emit(event.event, event);
    this.#emit("event", event);
  }

  #emit(kind: string, event: MusicEvent | BarlineError): void {
    const listeners = [...(this.#listeners.get(kind) ?? [])];
    if (kind === "error" && listeners.length === 0) console.error(event);
    for (const listener of listeners) {
      try {
        listener(event as never);
      } catch (error) {
        // One listener's fault must not cost the others their event, or a ticket its outcome.
        reportError(error);
      }
    }
  }
}

function closed(): BarlineError {
  return new BarlineError("Closed", "the music has been closed");
}

function answer<T>(call: Promise<T>): Promise<T> {
  return call.catch((error) => Promise.reject(explained(error)));
}
