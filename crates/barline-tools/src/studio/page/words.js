// Numbers and names as text.

/** @type {(name: string) => string} A name as a script writes it. */
export const quoted = (name) => `"${name.replace(/["\\]/g, "\\$&")}"`;

/** @type {(value: number, places: number) => string} */
export const rounded = (value, places) => String(Number(value.toFixed(places)));

/** @type {(seconds: number) => string} */
export const span = (seconds) => (seconds < 1 ? `${rounded(seconds * 1000, 0)} ms` : `${rounded(seconds, 2)} s`);

/** @type {(seconds: number) => string} A moment of the output. */
export const moment = (seconds) => `${rounded(seconds, 3)} s`;

/** @type {(gain: number) => string} */
export const decibels = (gain) => (gain > 0.001 ? `${rounded(20 * Math.log10(gain), 1)} dB` : "off");

/** @param {number} seconds */
export function stopwatch(seconds) {
  const tenths = Math.floor(Math.max(0, seconds) * 10);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

/** @param {{ seconds: number, bar: number | null, beat: number | null, of?: string | null, via?: string | null }} place */
export function boundary({ seconds, bar, beat, of, via }) {
  const place = bar === null ? "" : ` (bar ${bar}${beat === 1 ? "" : ` beat ${beat}`}${of ? ` of ${of}` : ""})`;
  return `${moment(seconds)}${place}${via ? ` via ${via}` : ""}`;
}
