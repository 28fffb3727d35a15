// The tabs under the timeline, and the divider between them and it.

import { clamp, find, moveByArrows } from "./dom.js";

const list = find("div", "tabs");
const tabs = [...list.querySelectorAll("button")];
const divider = find("hr", "divider");
const opened = new EventTarget();
let open = "";
/** The panels' share of the window's height, in percent. */
let share = 0;

/** @type {(tab: Element | undefined) => string} */
const panelOf = (tab) => tab?.getAttribute("aria-controls") ?? "";

/** @type {(panel: string) => boolean} */
export const isOpen = (panel) => panel === open;

/** @type {(panel: string, listener: () => void) => void} */
export const whenOpened = (panel, listener) => opened.addEventListener(panel, listener);

/** @param {string} panel */
export function openTab(panel) {
  if (panel === open) return;
  open = panel;
  for (const tab of tabs) {
    const isChosen = panelOf(tab) === panel;
    Object.assign(tab, { ariaSelected: String(isChosen), tabIndex: isChosen ? 0 : -1 });
    find("div", panelOf(tab)).hidden = !isChosen;
  }
  opened.dispatchEvent(new Event(panel));
}

/** @param {number} step */
export function stepTab(step) {
  tabs.at((tabs.findIndex((tab) => panelOf(tab) === open) + step) % tabs.length)?.focus();
}

/** @param {number} percent */
function resize(percent) {
  share = Math.round(clamp(percent, Number(divider.ariaValueMin), Number(divider.ariaValueMax)));
  divider.ariaValueNow = String(share);
  find("section", "panels").style.height = `${share}vh`;
}

for (const tab of tabs) tab.onclick = tab.onfocus = () => openTab(panelOf(tab));
moveByArrows(list);
divider.onpointerdown = (event) => divider.setPointerCapture(event.pointerId);
divider.onpointermove = (event) => {
  if (divider.hasPointerCapture(event.pointerId)) resize(100 - (100 * event.clientY) / innerHeight);
};
divider.onkeydown = ({ key }) => resize(share + (key === "ArrowUp" ? 5 : key === "ArrowDown" ? -5 : 0));
openTab("requests");
resize(35);
