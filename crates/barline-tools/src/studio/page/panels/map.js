// The map: a graph of the score, and beside it every way out of one segment, to hear or to edit.

/** @import { Route } from "../types.js" */
import { call, complain, tell } from "../api.js";
import { find, make, moveByArrows, nameView, refill } from "../dom.js";
import { follow, live } from "../live.js";
import { isOpen, whenOpened } from "../tabs.js";
import { showScript } from "../timeline.js";
import { rounded } from "../words.js";
import { drawGraph } from "./graph.js";
import { addRule, showRule } from "./rules.js";

/** The desk's search narrows a longer list. */
const MOST_ROUTES = 300;

const graph = find("div", "graph");
/** The segment whose ways out are listed. Opening the map picks the one that is playing. */
let chosen = "";
let listed = "";
/** @type {Route[]} */
let routes = [];

/** @type {(from: string, to: string | null, title: string) => HTMLElement} */
function auditionButton(from, to, title) {
  const onclick = () => {
    showScript(null);
    call("audition", { from, to }).then(() => tell(`Playing ${title} from two bars before it.`), complain);
  };
  return make("button", { ariaLabel: `Audition ${title}`, onclick }, "▶ Audition");
}

/** @type {(to: string, ...rest: (Node | string)[]) => HTMLElement} */
function row(to, ...rest) {
  const cells = [nameView(to), ...rest];
  return make("tr", {}, ...cells.map((cell, index) => make("td", { className: index < 2 ? "" : "tight" }, cell)));
}

/** @type {(from: string, route: Route) => HTMLElement} */
function routeRow(from, { to, words, transition, waits }) {
  const onclick = () => (transition === null ? addRule(from, to) : showRule(transition));
  const title = transition === null ? "No rule applies. Add one" : "Edit this rule";
  const range = make("span", {}, `${rounded(waits.shortest, 2)}–${rounded(waits.longest, 2)} s`);
  range.append(make("span", { className: "quiet" }, `, mean ${rounded(waits.mean, 1)} s`));
  return row(
    to,
    make("button", { className: "link", title, onclick }, words),
    range,
    auditionButton(from, to, `${from} to ${to}`),
  );
}

async function listRoutes() {
  const [from, search] = [chosen, find("input", "filter").value.toLowerCase()];
  const key = JSON.stringify([from, search, live.score.revision]);
  if (key === listed) return;
  listed = key;
  routes = [];
  const found = live.segments.has(from) ? await call("routes", { name: from }) : [];
  if (key !== listed) return;
  routes = found;
  const next = live.segments.get(from)?.next ?? from;
  const seam = next === from ? `the loop seam of ${from}` : `the end of ${from}`;
  const shown = routes.filter((route) => route.to.toLowerCase().includes(search));
  shown.sort((one, other) => Number(other.isNamed) - Number(one.isNamed));
  find("th", "from").replaceChildren(nameView(`From ${from}`));
  refill(find("tbody", "routes"), key, () => [
    routes.length > 0 &&
      row(next, next === from ? "loop seam" : "next, at the end", "", auditionButton(from, null, seam)),
    ...shown.slice(0, MOST_ROUTES).map((route) => routeRow(from, route)),
    shown.length > MOST_ROUTES && row("…", "Use the desk's search to find the others.", "", ""),
  ]);
}

function show() {
  if (!isOpen("map")) return;
  if (!live.segments.has(chosen)) chosen = live.state.segment ?? live.score.segments[0]?.name ?? "";
  /** @param {string} name */
  const choose = (name) => {
    chosen = name;
    show();
  };
  listRoutes().catch(complain);
  // With room for a scroll bar, so that one which appears does not change the layout.
  const size = { width: graph.offsetWidth - 14, height: graph.offsetHeight - 2 };
  refill(graph, [live.score.revision, live.state.segment, chosen, routes.length, size], () => [
    drawGraph(size, chosen, routes, choose),
  ]);
}

moveByArrows(graph);
follow("state", show);
whenOpened("map", () => {
  chosen = live.state.segment ?? chosen;
  show();
  graph.querySelector("[aria-pressed=true]")?.scrollIntoView({ block: "nearest" });
});
