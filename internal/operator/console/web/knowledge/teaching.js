// The dialog in which an operator words a taught answer. Nothing is learnt any other way.
/** @import { Shell } from "../shell/shell.js" */
/** @import { Lesson, TaughtAnswer } from "../types" */
import { call, post } from "../shared/api.js";
import { baseChoice } from "./base-choice.js";
import { basePath } from "./bases.js";
import { ask, field } from "../shared/dialogs.js";
import { h } from "../shared/dom.js";
import { status } from "../shared/parts.js";
import { scratch } from "../shared/storage.js";

export const longestQuestion = 500;
const longestAnswer = 10_000;
const caution = "Any party may get this answer. Take out names, addresses and other personal details.";

/** Makes a message one line that is short enough. @param {string} text */
export const asQuestion = (text) => [...text.trim().replace(/\s+/g, " ")].slice(0, longestQuestion).join("");

/**
 * @typedef {object} Teaching
 * @property {string} origin names what it starts from, so that words typed before a reload come back there
 * @property {Lesson} lesson
 * @property {string} [base] without one, the operator chooses
 * @property {() => Promise<unknown>} [afterwards] if it fails, the dialog stays; teaching twice counts once
 */

/** @param {Shell} shell @param {Teaching} teaching */
export function teach(shell, { origin, lesson, base, afterwards }) {
  const bases = base ? [base] : shell.bases.ids;
  /** @param {Lesson} worded @param {string} chosen */
  async function save(worded, chosen) {
    await post(`${basePath(chosen)}/answers`, worded);
    await afterwards?.();
  }
  const form = { title: "Teach an answer", accept: "Teach", origin, lesson, bases, save };
  return shell.perform(() => askForLesson(shell, form), "Taught");
}

/** @param {Shell} shell @param {string} base @param {TaughtAnswer} taught */
export function reword(shell, base, taught) {
  /** @param {Lesson} worded */
  const save = (worded) => call("PATCH", `${basePath(base)}/answers/${taught.id}`, worded);
  const form = { title: "Edit the taught answer", accept: "Save", origin: taught.id, lesson: taught, bases: [base] };
  return shell.perform(() => askForLesson(shell, { ...form, save }), "Saved");
}

/** @param {FormData} fields @returns {Lesson} */
const lessonIn = (fields) => ({ question: String(fields.get("question")), answer: String(fields.get("answer")) });

/**
 * @param {Shell} shell
 * @param {{
 *   title: string, accept: string, origin: string, lesson: Lesson, bases: string[],
 *   save: (lesson: Lesson, base: string) => Promise<unknown>,
 * }} form
 */
function askForLesson(shell, { title, accept, origin, lesson, bases, save }) {
  const shelf = `lesson/${shell.me}/${origin}`;
  const { question, answer } = scratch.read(shelf, lesson);
  scratch.write(shelf, undefined);
  /** @param {string} name @param {number} rows @param {number} maxlength @param {string} text */
  const box = (name, rows, maxlength, text) =>
    h("textarea", { name, rows, maxlength, dir: "auto", required: true }, text);
  return ask({
    title,
    accept,
    body: [
      field("Question", box("question", 2, longestQuestion, asQuestion(question))),
      field("Answer", box("answer", 7, longestAnswer, answer)),
      bases.length > 1 && field("Knowledge base", baseChoice(bases, {})),
      status("warning", caution, "warn"),
    ],
    submit: (fields) => save(lessonIn(fields), String(fields.get("base") ?? bases[0])),
    keep: (fields) => scratch.write(shelf, lessonIn(fields)),
  });
}
