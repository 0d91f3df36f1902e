// Numbers, times and names as people read them.
/** @import { Conversation } from "../types" */

/** @param {number} n */
export const number = (n) => n.toLocaleString("en");

/** @param {number} n @param {string} one @param {string} [many] */
export const count = (n, one, many = `${one}s`) => `${number(n)} ${n === 1 ? one : many}`;

/** Leaves a key such as reply_url as it is spelt. @param {string} text */
export const capitalised = (text) => (/^[a-z]+_\w+ /.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1));

/** @param {number} ms */
export function duration(ms) {
  const seconds = Math.round(ms / 1000);
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (seconds < 10) return `${Number((ms / 1000).toFixed(1))} s`;
  if (seconds < 120) return `${seconds} s`;
  if (seconds < 7200) return `${Number((seconds / 60).toFixed(seconds < 600 ? 1 : 0))} min`;
  return `${Number((seconds / 3600).toFixed(1))} h`;
}

/** @param {string} time */
export function age(time) {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return "now";
  if (minutes < 60) return `${minutes}m`;
  if (minutes < 1440) return `${Math.floor(minutes / 60)}h`;
  return `${Math.floor(minutes / 1440)}d`;
}

/** @param {string} time */
export const ago = (time) => (age(time) === "now" ? "just now" : `${age(time)} ago`);

/** @param {Intl.DateTimeFormatOptions} options */
function dateFormat(options) {
  const format = new Intl.DateTimeFormat(undefined, options);
  return (/** @type {string | number} */ time) => format.format(new Date(time));
}

export const clock = dateFormat({ timeStyle: "short" });
export const moment = dateFormat({ dateStyle: "medium", timeStyle: "short" });
export const soon = dateFormat({ month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
export const utcDay = dateFormat({ month: "short", day: "numeric", timeZone: "UTC" });
const date = dateFormat({ dateStyle: "full" });

/** @param {string} time */
export const day = (time) => (date(time) === date(Date.now()) ? "Today" : date(time));

/** @param {number} bytes */
export function size(bytes) {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 999_500 ? `${Math.round(bytes / 1000)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** Plain HTTP has no randomUUID. */
export const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** @param {Conversation} conversation */
export const partyName = ({ party, key, contact_name }) => contact_name || party.name || party.id || key;

/** Returns an address from outside only if following it cannot run a script. @param {string | undefined} text */
export const webAddress = (text) => (text && /^https?:\/\/\S+$/i.test(text) ? text : undefined);

const baseLetters = new Map(Object.entries({ ø: "o", ł: "l", đ: "d", ı: "i", æ: "ae", œ: "oe", ß: "ss" }));

/** Drops differences of case, width and accent, as the gateway's search does. @param {string} text */
export const folded = (text) =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]|(?=[\u0591-\u0670])\p{Mn}/gu, "")
    .replace(/[øłđıæœß]/g, (letter) => baseLetters.get(letter) ?? letter);
