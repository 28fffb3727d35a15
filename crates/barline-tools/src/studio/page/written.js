// Reads the score's keys and values as the composer wrote them.

/** @import { Step } from "./types.js" */
import { live } from "./live.js";

/** @type {(value: unknown) => [string, unknown][]} */
export const entries = (value) => (typeof value === "object" && value !== null ? Object.entries(value) : []);

/** @type {(key: string) => string} Keys may be in any letter case. */
const plain = (key) => key.toLowerCase().replace(/[_ ]/g, "-");

/** @type {(step: Step, key: string) => boolean} */
const matches = (step, key) => (typeof step === "object" ? step.name === key : plain(String(step)) === plain(key));

/** @param {Step[]} path */
export function written(...path) {
  let value = live.score.written;
  for (const step of path) value = entries(value).find(([key]) => matches(step, key))?.[1];
  return value;
}

/**
 * Whether a value has a control in it, which no field can hold.
 * @param {Step[]} path
 */
export const isControlled = (...path) => [written(...path)].flat().some((part) => entries(part).length > 0);

/**
 * A value as a field shows it: a list has commas between its members.
 * @param {Step[]} path
 */
export function writtenText(...path) {
  const value = written(...path) ?? "";
  if (isControlled(...path)) return "follows a parameter";
  return Array.isArray(value) ? value.join(", ") : String(value);
}
