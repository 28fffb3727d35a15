// One instance of the wasm. `../wasm/src/lib.rs` describes the three that make up a `Music`.

export type Bytes = Uint8Array<ArrayBuffer>;

/** The order is that of `Channel` in `wire.rs`. */
const [REPLY, FAILURE, PAGE, PEER] = [0, 1, 2, 3];

/** How many requests may be without an outcome at once. */
export const MOST_REQUESTS = 4096;

export interface Settings {
  rate: number;
  memoryBudget: number;
}

/** What an instance asks of files. Paths are UTF-8, since a worklet has no `TextDecoder`. */
export interface Files {
  hasArrived(path: Bytes): boolean;
  length(path: Bytes): number;
  read(path: Bytes, position: number, count: number): Bytes;
}

/** Every answer that files gave while a score was compiled. Compiling it again asks the same questions. */
export type Tape = (number | Bytes)[];

/** Answers from a tape, so that only the loader holds whole files. */
export function replay(tape: Tape): Files {
  let at = 0;
  return { hasArrived: () => true, length: () => tape[at++] as number, read: () => tape[at++] as Bytes };
}

interface Exports {
  memory: WebAssembly.Memory;
  input_reserve(bytes: number): number;
  score_open(rate: number, memoryBudget: number, mostRequests: number): void;
  page_contents(): void;
  page_segment(): number;
  page_request(): number;
  page_state(): number;
  page_events(): void;
  page_playhead(): void;
  player_start(): number;
  player_ask(stamp: number): void;
  player_deliver(): void;
  player_render(frames: number): number;
  player_playhead(frame: number): void;
  player_save(latency: number): void;
  loader_start(memoryBudget: number): void;
  loader_want(): void;
  loader_step(): number;
  loader_expect(segment: number): void;
  loader_preload(segment: number): void;
  loader_release(segment: number): void;
  loader_retry(): void;
  loader_is_idle(): number;
  loader_is_ready(segment: number, whole: boolean): number;
}

/** An error from the wasm, as JSON in UTF-8. Only the page reads it. */
export class Failure extends Error {
  constructor(readonly json: Bytes) {
    super("the wasm refused a call");
  }
}

export interface Listeners {
  toPage?(message: Bytes): void;
  toPeer?(message: Bytes): void;
}

export class Core {
  readonly exports: Exports;
  #replies: Bytes[] = [];
  #failure: Bytes | undefined;

  constructor(module: WebAssembly.Module, files: Files, listeners: Listeners = {}) {
    // An address past 2 GB arrives as a negative number.
    const view = (start: number, length: number) => new Uint8Array(this.exports.memory.buffer, start >>> 0, length);
    const host = {
      host_send: (channel: number, head: number, headBytes: number, body: number, bodyBytes: number) => {
        const message = new Uint8Array(headBytes + bodyBytes);
        message.set(view(head, headBytes));
        message.set(view(body, bodyBytes), headBytes);
        if (channel === REPLY) this.#replies.push(message);
        else if (channel === FAILURE) this.#failure = message;
        else if (channel === PAGE) listeners.toPage?.(message);
        else if (channel === PEER) listeners.toPeer?.(message);
      },
      file_has_arrived: (path: number, pathBytes: number) => files.hasArrived(view(path, pathBytes)),
      file_length: (path: number, pathBytes: number) => files.length(view(path, pathBytes)),
      file_read: (path: number, pathBytes: number, position: number, into: number, count: number) =>
        view(into, count).set(files.read(view(path, pathBytes), position, count)),
      text_compose: (start: number, count: number, room: number) => {
        const units = new Uint16Array(this.exports.memory.buffer, start >>> 0, room);
        const text = units.subarray(0, count).reduce((sum, unit) => sum + String.fromCharCode(unit), "");
        const composed = text.normalize("NFC");
        for (let index = 0; index < composed.length; index++) units[index] = composed.charCodeAt(index);
        return composed.length;
      },
    };
    this.exports = new WebAssembly.Instance(module, { host }).exports as unknown as Exports;
  }

  /** Calls exports with an input, and throws a `Failure` if they fail. */
  call<T>(run: (exports: Exports) => T, input?: Bytes): { value: T; replies: Bytes[] } {
    if (input) {
      const start = this.exports.input_reserve(input.length) >>> 0;
      new Uint8Array(this.exports.memory.buffer).set(input, start);
    }
    const value = run(this.exports);
    const [replies, failure] = [this.#replies, this.#failure];
    this.#replies = [];
    this.#failure = undefined;
    if (failure) throw new Failure(failure);
    return { value, replies };
  }

  open(name: Bytes, { rate, memoryBudget }: Settings): void {
    this.call((wasm) => wasm.score_open(rate, memoryBudget, MOST_REQUESTS), name);
  }
}
