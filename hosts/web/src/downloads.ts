// The files of one score, each fetched when it is first asked for and then kept.

import type { Bytes, Files, Tape } from "./core.js";

/** What `file_length` gives for a download that got no answer. One that was refused gives minus its status. */
const NO_ANSWER = -1;

const decoder = new TextDecoder();

export class Downloads implements Files {
  /** While this is set, every answer is added to it. */
  tape: Tape | undefined;
  onArrival: () => void = () => {};
  readonly #arrived = new Map<string, Bytes | number>();
  readonly #running = new Map<string, Promise<void>>();
  readonly #score: { name: string; url: string };

  constructor(name: Bytes, url: string) {
    this.#score = { name: decoder.decode(name), url };
  }

  hasArrived(path: Bytes): boolean {
    return this.#get(path) !== undefined;
  }

  length(path: Bytes): number {
    const file = this.#get(path) ?? NO_ANSWER;
    const length = typeof file === "number" ? file : file.length;
    this.tape?.push(length);
    return length;
  }

  read(path: Bytes, position: number, count: number): Bytes {
    const bytes = (this.#get(path) as Bytes).subarray(position, position + count);
    // Posting a view would copy the whole file.
    this.tape?.push(bytes.slice());
    return bytes;
  }

  /** Waits for the downloads that have started, and gives whether there were any. */
  async finish(): Promise<boolean> {
    return (await Promise.all(this.#running.values())).length > 0;
  }

  forgetFailures(): void {
    for (const [name, file] of this.#arrived) if (typeof file === "number") this.#arrived.delete(name);
  }

  #get(path: Bytes): Bytes | number | undefined {
    const name = decoder.decode(path);
    if (!this.#arrived.has(name) && !this.#running.has(name)) {
      const arrive = (file: Bytes | number) => {
        this.#arrived.set(name, file);
        this.#running.delete(name);
        this.onArrival();
      };
      this.#running.set(
        name,
        this.#fetch(name).then(arrive, () => arrive(NO_ANSWER)),
      );
    }
    return this.#arrived.get(name);
  }

  async #fetch(name: string): Promise<Bytes | number> {
    const response = await fetch(name === this.#score.name ? this.#score.url : new URL(asUrl(name), this.#score.url));
    return response.ok ? new Uint8Array(await response.arrayBuffer()) : -response.status;
  }
}

/** A path names a file, so `#`, `?`, `%` and `:` in it mean nothing, and it stays on the score's server. */
function asUrl(path: string): string {
  const names = path.split(/[\\/]+/);
  return names.map(encodeURIComponent).join("/");
}
