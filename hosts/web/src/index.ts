export { BarlineError, type ErrorKind } from "./error.js";
export type { Events, Landing, MusicEvent, Outcome, Place, Playhead } from "./events.js";
export { type Contents, Music, type Options } from "./music.js";
export type { GoOptions } from "./requests.js";
export type { Ticket } from "./tickets.js";
