// Draws the score as segments and the ways between them. A few stand in a ring; more, in rows in the score's order.

/** @import { Route } from "../types.js" */
import { shape } from "../dom.js";
import { live } from "../live.js";
import { colourOf } from "../palette.js";

const NODE = { width: 90, height: 24 };
const CELL = { width: 108, height: 44 };
const MOST_IN_A_RING = 9;
/** With more edges than this, only those of the chosen segment and those to a neighbour are drawn. */
const MOST_EDGES = 40;
const MOST_LETTERS = 11;

/** @typedef {{ x: number, y: number }} Point */
/** @typedef {{ from: string, to: string, kind: "next" | "rule" | "member", label: string, words: string }} Edge */

/**
 * In a ring there is room to draw every way out of the chosen segment, in place of the rules from `any`.
 * @type {(chosen: string, routes: Route[], isRing: boolean) => Edge[]}
 */
function listEdges(chosen, routes, isRing) {
  const { segments, groups } = live.score;
  const ways = routes.filter(({ to, isNamed }) => isNamed || live.segments.get(to)?.isBridge === false);
  const others = live.score.rules.filter(({ from, to }) => from !== chosen && from !== "any" && to !== "any");
  const rules = isRing ? [...others, ...ways.map((route) => ({ ...route, from: chosen }))] : live.score.rules;
  /** @type {(from: string, to: string, kind: Edge["kind"], label: string, words?: string) => Edge} */
  const edge = (from, to, kind, label, words = label) => ({ from, to, kind, label, words });
  return [
    ...segments.flatMap(({ name, next }) => (next === null ? [] : [edge(name, next, "next", "next")])),
    ...groups.flatMap(({ name, members }) => members.map((member) => edge(name, member, "member", "", "member"))),
    ...rules.flatMap(({ from, to, via, at, words }) =>
      via === null
        ? [edge(from, to, "rule", at, words)]
        : [edge(from, via, "rule", at, words), edge(via, to, "rule", "", words)],
    ),
  ].filter(({ from, to }) => from !== to);
}

/** @type {(count: number, width: number, height: number, isRing: boolean) => Point[]} */
function arrange(count, width, height, isRing) {
  const columns = Math.max(1, Math.floor(width / CELL.width));
  return Array.from({ length: count }, (_, index) => {
    if (!isRing) {
      return { x: ((index % columns) + 0.5) * (width / columns), y: (Math.floor(index / columns) + 0.5) * CELL.height };
    }
    const angle = Math.PI * (1 + (2 * index) / count);
    const [across, down] = [Math.min(width - CELL.width - 10, 520) / 2, (Math.max(height, 170) - CELL.height) / 2];
    return { x: width / 2 + across * Math.cos(angle), y: down + CELL.height / 2 + down * Math.sin(angle) };
  });
}

/**
 * Where the line from a node's centre to a point leaves the node.
 * @type {(centre: Point, toward: Point) => Point}
 */
function rim(centre, toward) {
  const [dx, dy] = [toward.x - centre.x, toward.y - centre.y];
  const share = Math.min((NODE.width / 2 + 2) / Math.abs(dx), (NODE.height / 2 + 2) / Math.abs(dy));
  return { x: centre.x + dx * share, y: centre.y + dy * share };
}

/**
 * Each edge bows to its left, and a rule further than a `next`, so that those between two nodes stay apart.
 * @type {(edge: Edge, from: Point, to: Point, isNear: boolean) => SVGElement}
 */
function drawEdge(edge, from, to, isNear) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const length = Math.hypot(dx, dy);
  const bow = (edge.kind === "rule" ? 36 : length < 1.3 * CELL.width ? 6 : 16) / length;
  const bend = { x: from.x + dx / 2 + dy * bow, y: from.y + dy / 2 - dx * bow };
  const [start, end] = [rim(from, bend), rim(to, bend)];
  const angle = (Math.atan2(end.y - bend.y, end.x - bend.x) * 180) / Math.PI;
  const middle = { x: (start.x + 2 * bend.x + end.x) / 4, y: (start.y + 2 * bend.y + end.y) / 4 };
  return shape(
    "g",
    { class: `edge ${edge.kind}${isNear ? " is-near" : ""}` },
    shape("title", {}, `${edge.from} to ${edge.to}: ${edge.words}`),
    shape("path", { d: `M${start.x} ${start.y}Q${bend.x} ${bend.y} ${end.x} ${end.y}` }),
    shape("polygon", { points: "0,0 -7,-3 -7,3", transform: `translate(${end.x} ${end.y}) rotate(${angle})` }),
    Math.hypot(end.x - start.x, end.y - start.y) > 50 && shape("text", middle, edge.label),
  );
}

/** @type {(name: string, at: Point, chosen: string, choose: (name: string) => void) => SVGElement} */
function drawNode(name, { x, y }, chosen, choose) {
  const letters = [...(name === live.state.segment ? `▶ ${name}` : name)];
  const label =
    letters.length > MOST_LETTERS ? `${letters.slice(0, 5).join("")}…${letters.slice(-4).join("")}` : letters.join("");
  const box = shape("rect", { x: x - NODE.width / 2, y: y - NODE.height / 2, ...NODE, rx: 4 });
  const node = shape("g", { class: "node" }, shape("title", {}, name), box, shape("text", { x, y }, label));
  if (!live.segments.has(name)) return node;
  node.style.setProperty("--colour", colourOf(name));
  return Object.assign(node, {
    role: "button",
    ariaPressed: String(name === chosen),
    onclick: () => choose(name),
    /** @param {KeyboardEvent} event */
    onkeydown: (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      choose(name);
    },
  });
}

/** @type {(size: { width: number, height: number }, chosen: string, routes: Route[], choose: (name: string) => void) => SVGElement} */
export function drawGraph({ width, height }, chosen, routes, choose) {
  const isRing = live.segments.size + live.score.groups.length <= MOST_IN_A_RING;
  const edges = listEdges(chosen, routes, isRing);
  const names = [...new Set([...live.segments.keys(), ...edges.flatMap(({ from, to }) => [from, to])])];
  const points = arrange(names.length, width, height, isRing);
  const places = new Map(names.map((name, index) => [name, points[index] ?? { x: 0, y: 0 }]));
  const lines = edges.flatMap((edge) => {
    const [from, to, isNear] = [places.get(edge.from), places.get(edge.to), edge.from === chosen || edge.to === chosen];
    if (!from || !to) return [];
    const isShort = Math.hypot(to.x - from.x, to.y - from.y) < 1.3 * CELL.width;
    return isNear || isShort || edges.length <= MOST_EDGES ? [drawEdge(edge, from, to, isNear)] : [];
  });
  const bottom = points.reduce((lowest, point) => Math.max(lowest, point.y), 0) + CELL.height / 2;
  const svg = shape("svg", { class: "graph", width, height: Math.floor(Math.max(height, bottom)) });
  for (const line of lines) svg.append(line);
  for (const [name, at] of places) svg.append(drawNode(name, at, chosen, choose));
  return svg;
}
