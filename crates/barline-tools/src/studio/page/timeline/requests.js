// Each request, from its stamp through its lead to its boundary; and, in a row under those, what took no time.

/** @import { Note, Request } from "../types.js" */
/** @import { Trace } from "../trace.js" */
/** @import { View } from "./view.js" */
import { INK } from "../palette.js";
import { boundary, moment } from "../words.js";
import { TOP } from "./view.js";

const ROWS = 3;
const ROW_PIXELS = (TOP.brief - TOP.requests) / ROWS;
/** Enough to find a row for a label with no need to measure it. */
const LETTER_PIXELS = 5.8;

/** @typedef {{ request: Request, label: string, row: number, until: number, room: number }} Placed */
/** @typedef {{ at: number, label: string, isBad: boolean }} Brief */

/** @type {(request: Request) => boolean} */
export const hasFailed = ({ status }) => status === "failed" || status === "dropped";

/** @type {(request: Request) => boolean} */
const takesTime = ({ landing, count, stamp, end }) =>
  count === 1 && (landing !== null || end === null || end - stamp > 0.02);

/** @type {(request: Request) => string} A run of requests, as from a fader, is known by its last. */
export const textOf = ({ text, count }) => (count > 1 ? `${text} (the last of ${count})` : text);

/** @param {Request} request */
function labelOf({ text, stampSeconds, landing, status, words }) {
  const asked = `${text}, asked at ${moment(stampSeconds)}`;
  if (!landing || (status !== "pending" && status !== "landed")) return `${asked}: ${words}`;
  return `${asked}, ${status === "landed" ? "landed" : "lands"} at ${boundary(landing)}`;
}

/** @type {(request: Request) => string} Why it skipped a boundary: its explanation, less the clause on its rule. */
const reasonOf = ({ skipped, landing }) =>
  landing && skipped.length > 0 ? `× ${landing.why.replace(/^.*?at ".*?"; /, "")}` : "";

/**
 * Gives each request the first row that is free, or else the one that is free soonest.
 * @type {(requests: Request[], scale: number) => Placed[]}
 */
function place(requests, scale) {
  /** @type {(Placed | undefined)[]} */
  const last = Array(ROWS).fill(undefined);
  return requests.filter(takesTime).map((request) => {
    const free = last.map((placed) => Math.max(request.stamp, placed?.until ?? 0));
    const [row, label] = [free.indexOf(Math.min(...free)), labelOf(request)];
    const [labelled, explained] = [label, reasonOf(request)].map((words) => (words.length * LETTER_PIXELS) / scale);
    const until = Math.max(request.stamp + (labelled ?? 0), (request.landing?.at ?? 0) + (explained ?? 0));
    const before = last[row];
    if (before) before.room = (request.stamp - before.request.stamp) * scale - 12;
    const placed = { request, label, row, until, room: Infinity };
    last[row] = placed;
    return placed;
  });
}

/** @type {(requests: Request[], notes: Note[]) => Brief[]} */
function listBrief(requests, notes) {
  const asked = requests.filter((request) => !takesTime(request));
  return [
    ...asked.map((each) => ({
      at: each.stamp,
      label: each.status === "landed" ? textOf(each) : `${textOf(each)}: ${each.words}`,
      isBad: hasFailed(each),
    })),
    ...notes
      .filter((note) => note.kind !== "news")
      .map(({ at, words, kind }) => ({ at, label: words, isBad: kind === "fault" })),
  ].sort((one, other) => one.at - other.at);
}

/** @type {(view: View, x: number, y: number) => void} */
function paintCross(view, x, y) {
  view.box(INK.bad, 0.7, x, TOP.bars, 1, y - TOP.bars);
  view.line(INK.bad, 2, [x - 4, y - 4], [x + 5, y + 5]);
  view.line(INK.bad, 2, [x - 4, y + 5], [x + 5, y - 4]);
}

/** @type {(view: View, placed: Placed, now: number) => void} */
function paintRequest(view, { request, label, row, room }, now) {
  const { landing, status } = request;
  const isAlive = status === "pending" || status === "landed";
  const colour = isAlive ? INK.accent : hasFailed(request) ? INK.bad : INK.quiet;
  const [stamp, y] = [view.x(request.stamp), TOP.requests + row * ROW_PIXELS + 20];
  const end = view.x((isAlive ? landing?.at : null) ?? request.end ?? Math.max(now, request.stamp));
  view.box(colour, 1, stamp, y - 1, end - stamp, 2);
  if (landing) view.box(colour, 0.5, stamp, y - 5, Math.min(end, view.x(landing.earliest)) - stamp, 10);
  view.polygon(colour, [stamp - 4, y - 16], [stamp + 5, y - 16], [stamp + 0.5, y - 7]);
  view.box(colour, 1, stamp, y - 8, 1, 13);
  for (const [at] of request.skipped) paintCross(view, view.x(at), y);
  if (landing && isAlive) {
    view.polygon(colour, [view.x(landing.first), y + 5], [end, y - 5], [end, y + 5]);
    view.box(colour, 0.8, end, TOP.bars, 1, view.height);
    view.polygon(colour, [end - 6, y], [end + 0.5, y - 6], [end + 7, y], [end + 0.5, y + 6]);
  } else if (request.end !== null) {
    view.box(colour, 1, end, y - 5, 2, 10);
  }
  if (end < 0) return;
  view.text(reasonOf(request), INK.bad, end + 12, y + 1, room - (end - stamp), true);
  // While any of a request is in view, so is the start of its label.
  const left = Math.max(stamp + 8, 4);
  view.text(label, isAlive ? INK.text : colour, left, y - 12, room - (left - stamp - 8), true);
}

/** @type {{ requests: Request[], notes: Note[], scale: number, placed: Placed[], brief: Brief[] } | undefined} */
let layout;

/** @type {(view: View, trace: Trace, now: number) => void} */
export function paintRequests(view, { requests, notes }, now) {
  const { scale } = view;
  if (layout?.requests !== requests || layout.notes !== notes || layout.scale !== scale) {
    layout = { requests, notes, scale, placed: place(requests, scale), brief: listBrief(requests, notes) };
  }
  for (const { at, until, kind } of notes) {
    if (kind === "stall" && view.shows(at, until)) {
      view.box(INK.text, 0.1, view.x(at), TOP.requests, (until - at) * scale, TOP.lanes - TOP.requests);
    }
  }
  for (const [index, { at, label, isBad }] of layout.brief.entries()) {
    const next = layout.brief[index + 1]?.at ?? Infinity;
    if (!view.shows(at, next)) continue;
    const colour = isBad ? INK.bad : INK.quiet;
    view.box(colour, 1, view.x(at), TOP.brief + 3, 2, 12);
    view.text(label, colour, view.x(at) + 6, TOP.brief + 10, (next - at) * scale - 10, true);
  }
  for (const placed of layout.placed) {
    if (view.shows(placed.request.stamp, Math.max(placed.until, placed.request.end ?? Infinity)))
      paintRequest(view, placed, now);
  }
}
