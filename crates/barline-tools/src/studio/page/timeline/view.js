// What each painter of the timeline is given, and the strokes that they share.

import { INK } from "../palette.js";

/** The top of each band, in pixels. timeline.css gives the captions the same heights. */
export const TOP = { segments: 18, bars: 38, requests: 56, brief: 134, lanes: 152 };

/** A stretch of the score's clock, spread over a canvas. */
export class View {
  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {{ from: number, scale: number, width: number, height: number }} frame `scale` is in pixels a second.
   */
  constructor(pen, { from, scale, width, height }) {
    this.pen = pen;
    this.from = from;
    this.until = from + width / scale;
    this.scale = scale;
    this.width = width;
    this.height = height;
    pen.font = INK.font;
    pen.textBaseline = "middle";
  }

  /** @param {number} time */
  x(time) {
    return (time - this.from) * this.scale;
  }

  /** @type {(from: number, until: number) => boolean} */
  shows(from, until) {
    return until >= this.from && from <= this.until;
  }

  /** @type {(colour: string, alpha: number, left: number, top: number, width: number, height: number) => void} */
  box(colour, alpha, left, top, width, height) {
    const from = Math.max(-1, Math.round(left));
    Object.assign(this.pen, { fillStyle: colour, globalAlpha: alpha });
    this.pen.fillRect(from, top, Math.max(1, Math.min(this.width, Math.round(left + width)) - from), height);
    this.pen.globalAlpha = 1;
  }

  /** @type {(colour: string, ...corners: [number, number][]) => void} */
  polygon(colour, ...corners) {
    this.#trace(corners);
    this.pen.fillStyle = colour;
    this.pen.fill();
  }

  /** @type {(colour: string, width: number, ...corners: [number, number][]) => void} */
  line(colour, width, ...corners) {
    this.#trace(corners);
    Object.assign(this.pen, { strokeStyle: colour, lineWidth: width }).stroke();
  }

  /** @param {[number, number][]} corners */
  #trace(corners) {
    this.pen.beginPath();
    for (const [x, y] of corners) this.pen.lineTo(x, y);
  }

  /**
   * Writes as much of some text as there is room for, on a patch of the ground if that is asked for.
   * @type {(text: string, colour: string, left: number, middle: number, room?: number, isPatched?: boolean) => void}
   */
  text(text, colour, left, middle, room = Infinity, isPatched = false) {
    if (room < 20) return;
    const width = this.pen.measureText(text).width;
    const fitted = width <= room ? text : `${text.slice(0, Math.max(1, (text.length * room) / width - 3))}…`;
    if (isPatched) this.box(INK.ground, 0.8, left - 2, middle - 7, Math.min(width, room) + 4, 13);
    this.pen.fillStyle = colour;
    this.pen.fillText(fitted, Math.round(left), middle);
  }
}
