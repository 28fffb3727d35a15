// A promise for each request. The player numbers requests in the order of their arrival, and so does this.

import { type Bytes, MOST_REQUESTS } from "./core.js";
import { BarlineError } from "./error.js";
import type { Landing, MusicEvent, Outcome } from "./events.js";

/** A request. It resolves with its one outcome and never rejects, so it need not be awaited. */
export interface Ticket extends Promise<Outcome> {
  /** The `ticket` of its events, and its label in requests such as `withdraw 3`. It is 0 while it is held back. */
  readonly id: number;
  /** Resolves when its first boundary is chosen, or with `undefined` if it has its outcome without one. */
  readonly landing: Promise<(MusicEvent & Landing) | undefined>;
}

interface Entry {
  ticket: Ticket & { id: number };
  request: Bytes;
  land(event: (MusicEvent & Landing) | undefined): void;
  end(outcome: Outcome): void;
}

function entryFor(request: Bytes): Entry {
  const entry = { request } as Entry;
  const landing: Ticket["landing"] = new Promise((resolve) => {
    entry.land = resolve;
  });
  const outcome = new Promise<Outcome>((resolve) => {
    entry.end = resolve;
  });
  entry.ticket = Object.assign(outcome, { id: 0, landing });
  return entry;
}

/** @internal */
export class Tickets {
  readonly #open = new Map<number, Entry>();
  readonly #held = new Map<string, Entry>();
  readonly #post: (requests: Bytes[], stamp: number) => void;
  #count = 0;

  constructor(post: (requests: Bytes[], stamp: number) => void) {
    this.#post = post;
  }

  /** Sends requests with one stamp: all of them, or none. */
  send(requests: Bytes[], stamp = -1): Ticket[] {
    if (this.#open.size + this.#held.size + requests.length > MOST_REQUESTS) {
      throw new BarlineError("QueueFull", `${MOST_REQUESTS} requests have no outcome yet; is the context suspended?`);
    }
    this.release();
    const entries = requests.map(entryFor);
    this.#issue(entries, stamp);
    return entries.map((entry) => entry.ticket);
  }

  /**
   * For a request that games repeat on every frame, while no audio is rendered. Once the queue is half full, only the
   * latest request about each subject is kept, so a page can wait for its first click for any length of time.
   */
  sendOrHold(subject: string, request: Bytes): Ticket {
    if (this.#open.size < MOST_REQUESTS / 2 || this.#open.size + this.#held.size >= MOST_REQUESTS) {
      return this.send([request])[0] as Ticket;
    }
    const entry = this.#held.get(subject) ?? entryFor(request);
    entry.request = request;
    this.#held.set(subject, entry);
    return entry.ticket;
  }

  /** Sends what was held. */
  release(): void {
    if (this.#held.size > 0) this.#issue([...this.#held.values()], -1);
    this.#held.clear();
  }

  hear(event: MusicEvent): void {
    const entry = this.#open.get(event.ticket ?? 0);
    if (!entry) return;
    if ("at" in event) entry.land(event as MusicEvent & Landing);
    if (event.outcome) {
      this.#open.delete(entry.ticket.id);
      entry.land(undefined);
      entry.end(event as Outcome);
    }
  }

  /** The tickets that have no outcome yet. */
  unanswered(): number[] {
    this.release();
    return [...this.#open.keys()];
  }

  #issue(entries: Entry[], stamp: number): void {
    for (const entry of entries) {
      entry.ticket.id = ++this.#count;
      this.#open.set(this.#count, entry);
    }
    const requests = entries.map((entry) => entry.request);
    this.#post(requests, stamp);
  }
}
