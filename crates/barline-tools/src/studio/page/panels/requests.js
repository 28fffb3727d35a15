// The timeline in words: the latest requests and news, newest first.

/** @import { Note, Request } from "../types.js" */
import { find, make, refill } from "../dom.js";
import { follow } from "../live.js";
import { isOpen } from "../tabs.js";
import { hasFailed, textOf } from "../timeline/requests.js";
import { shownTrace, showStretch } from "../timeline.js";
import { boundary, moment, span } from "../words.js";

const MOST_ROWS = 200;

/** @type {(item: Request | Note) => number} */
const secondsOf = (item) => (item.type === "note" ? item.seconds : item.stampSeconds);

/** @type {(request: Request) => [outcome: string, why: string]} */
function explain({ landing, status, stampSeconds, words }) {
  if (status !== "pending" && status !== "landed") return [status, words];
  if (!landing) return status === "landed" ? ["took effect", ""] : ["waiting", words];
  const wait = span(landing.seconds - stampSeconds);
  return [`${status === "landed" ? "landed" : "will land"} at ${boundary(landing)}, after ${wait}`, landing.why];
}

/** @param {Request | Note} item */
function row(item) {
  const time = make("td", { className: "tight quiet" }, moment(secondsOf(item)));
  if (item.type === "note") {
    return make(
      "tr",
      {},
      time,
      make("td", { colSpan: 3, className: item.kind === "fault" ? "bad" : "quiet" }, item.words),
    );
  }
  const onclick = () => showStretch(item.stamp, item.landing?.at ?? item.end ?? item.stamp);
  const [outcome, why] = explain(item);
  return make(
    "tr",
    { className: hasFailed(item) ? "bad" : "" },
    time,
    make("td", {}, make("button", { className: "link", title: "Show it on the timeline", onclick }, textOf(item))),
    make("td", {}, outcome),
    make("td", { className: "quiet" }, why),
  );
}

/** @type {{ requests?: Request[], notes?: Note[] }} */
let listed = {};

follow("state", () => {
  const { requests, notes } = shownTrace();
  if (!isOpen("requests") || (listed.requests === requests && listed.notes === notes)) return;
  listed = { requests, notes };
  const items = [...notes.slice(-MOST_ROWS), ...requests.slice(-MOST_ROWS)].sort(
    (one, other) => secondsOf(one) - secondsOf(other),
  );
  const latest = items.slice(-MOST_ROWS).reverse();
  refill(find("tbody", "log"), latest, () => latest.map(row));
  find("p", "no-requests").hidden = requests.length > 0;
});
