// Line icons on a 24-unit grid.
import { h } from "./dom.js";

const ring = "M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0";
const bubble = "M7 4h10a4 4 0 0 1 4 4v5a4 4 0 0 1-4 4h-5l-5 4v-4a4 4 0 0 1-4-4V8a4 4 0 0 1 4-4z";
const frame = "M6 4h12a3 3 0 0 1 3 3v10a3 3 0 0 1-3 3H6a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3z";

const paths = {
  agent: "M7 8h10a3 3 0 0 1 3 3v6a3 3 0 0 1-3 3H7a3 3 0 0 1-3-3v-6a3 3 0 0 1 3-3zM12 8V4h-2M9 13v2M15 13v2",
  archive: "M3 4h18v5H3zM5 9v9a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2V9M10 13h4",
  assign: "M6 8a4 4 0 1 0 8 0 4 4 0 1 0-8 0M3 21a7 6 0 0 1 10-5.4M16 18h6M19.5 15.5L22 18l-2.5 2.5",
  back: "M15 5l-7 7 7 7",
  ban: `${ring}M5.7 5.7l12.6 12.6`,
  bell: "M6 10a6 6 0 0 1 12 0c0 5 2 7 2 7H4s2-2 2-7M10 20.5h4",
  book: "M12 6.5C10 5 7 4.5 3 4.5v14c4 0 7 .5 9 2 2-1.5 5-2 9-2v-14c-4 0-7 .5-9 2zM12 6.5v14",
  bookmark: "M7 3h10a1 1 0 0 1 1 1v17l-6-4-6 4V4a1 1 0 0 1 1-1z",
  branch: "M6 3v12M3 18a3 3 0 1 0 6 0 3 3 0 1 0-6 0M15 6a3 3 0 1 0 6 0 3 3 0 1 0-6 0M18 9a9 9 0 0 1-9 9",
  bubble,
  chart: "M4 4v16h16M9 16v-4M14 16V7M19 16v-6",
  check: "M5 12.5l4.5 4.5L19 7.5",
  clip: "M20 11.5l-8 8a5 5 0 0 1-7-7L13.5 4a3.4 3.4 0 0 1 4.8 4.8l-8.4 8.4a1.7 1.7 0 0 1-2.4-2.4L15 7.3",
  clock: `${ring}M12 7v5l3 2`,
  code: "M8 7l-5 5 5 5M16 7l5 5-5 5M13.5 5l-3 14",
  copy: "M10 8h8a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2h-8a2 2 0 0 1-2-2v-8a2 2 0 0 1 2-2zM4 15V6a2 2 0 0 1 2-2h9",
  cross: "M6 6l12 12M18 6L6 18",
  done: `${ring}M8.5 12.5l2.5 2.5 4.5-5.5`,
  down: "M12 5v14M6 13l6 6 6-6",
  eraser: "M8 20l-4-4a2 2 0 0 1 0-3l9-9a2 2 0 0 1 3 0l4 4a2 2 0 0 1 0 3l-9 9M8 20h13M8 9l7 7",
  eye: "M2.5 12s3.5-7 9.5-7 9.5 7 9.5 7-3.5 7-9.5 7-9.5-7-9.5-7zM9 12a3 3 0 1 0 6 0 3 3 0 1 0-6 0",
  file: "M14 3H7a2 2 0 0 0-2 2v14a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2V8zM14 3v5h5",
  fold: "M6 9l6 6 6-6",
  hand:
    "M8 13V5.5a1.5 1.5 0 0 1 3 0V11V4a1.5 1.5 0 0 1 3 0v7V5.5a1.5 1.5 0 0 1 3 0V12V8.5a1.5 1.5 0 0 1 3 0" +
    "V15a6 6 0 0 1-6 6h-1.5a6 6 0 0 1-5-2.7L4 13a1.5 1.5 0 0 1 2.3-1.8z",
  hash: "M5 9h15M4 15h15M10 4L8 20M16 4l-2 16",
  inbox: "M3 13l3-8h12l3 8v5a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2zM3 13h5l1.5 3h5l1.5-3h5",
  info: `${ring}M12 11v5M12 8v.1`,
  keyboard: "M9 9V6a3 3 0 1 0-3 3h12a3 3 0 1 0-3-3v12a3 3 0 1 0 3-3H6a3 3 0 1 0 3 3z",
  leave: "M10 4H6a2 2 0 0 0-2 2v12a2 2 0 0 0 2 2h4M15 8l4 4-4 4M19 12H9",
  lock: "M7 11h10a2 2 0 0 1 2 2v5a2 2 0 0 1-2 2H7a2 2 0 0 1-2-2v-5a2 2 0 0 1 2-2zM8 11V8a4 4 0 0 1 8 0v3",
  mail: `${frame}M3.5 7.5L12 13l8.5-5.5`,
  menu: "M4 7h16M4 12h16M4 17h16",
  outside: "M14 4h6v6M20 4l-9 9M18 14v4a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2V8a2 2 0 0 1 2-2h4",
  panel: `${frame}M15 4v16`,
  pencil: "M4 20l1-4L16.5 4.5a2.1 2.1 0 0 1 3 3L8 19zM14.5 6.5l3 3",
  people:
    "M5.5 8.5a3.5 3.5 0 1 0 7 0 3.5 3.5 0 1 0-7 0M3 20a6 5 0 0 1 12 0M16 5.2a3.5 3.5 0 0 1 0 6.6M18 15.6a5.5 5 0 0 1 3 4.4",
  person: "M8 8a4 4 0 1 0 8 0 4 4 0 1 0-8 0M5 21a7 6 0 0 1 14 0",
  plug: "M9 3v5M15 3v5M6 8h12v4a6 6 0 0 1-12 0zM12 18v3",
  plus: "M12 5v14M5 12h14",
  question: `${ring}M9.5 9.5a2.5 2.5 0 1 1 3.7 2.2c-.8.5-1.2 1-1.2 1.8M12 16.8v.1`,
  retry: "M4 12a8 8 0 1 0 2.5-5.8L4 8.5M4 4v4.5h4.5",
  search: "M4 11a7 7 0 1 0 14 0 7 7 0 1 0-14 0M16 16l4.5 4.5",
  send: "M21 3L3 10l7.5 3.5L14 21zM21 3L10.5 13.5",
  shield: "M12 3l8 3v6c0 4.5-3.5 7.5-8 9-4.5-1.5-8-4.5-8-9V6zM12 8v4.5M12 15.5v.1",
  star: "M12 3.5l2.6 5.5 6 .8-4.4 4.1 1.1 6L12 17l-5.3 2.9 1.1-6-4.4-4.1 6-.8z",
  tag: "M4 4h7.5l9 9-7.5 7.5-9-9zM8.5 8.5v.1",
  theme: "M20 14.5A8.5 8.5 0 1 1 9.5 4a7 7 0 0 0 10.5 10.5z",
  ticks: "M3.5 7l2 2L9 5M3.5 17l2 2L9 15M13 7h8M13 17h8",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
  warning: "M12 4l9.5 16h-19zM12 10v4.5M12 17.3v.1",
};

/** @typedef {keyof typeof paths} IconName */

/** @param {IconName} name */
export const icon = (name) =>
  h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d: paths[name] }));

/** @type {Record<string, IconName | undefined>} */
const kinds = {
  widget: "bubble",
  github: "branch",
  discord: "hash",
  slack: "hash",
  telegram: "send",
  whatsapp: "bubble",
  twilio: "bubble",
  email: "mail",
  webhook: "code",
};

/** @param {string} [kind] */
export const channelIcon = (kind = "") => icon(kinds[kind] ?? "plug");
