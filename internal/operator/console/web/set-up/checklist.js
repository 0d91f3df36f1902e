// The set-up steps as a list, in which the first that is left lies open.
/** @import { Shell } from "../shell/shell.js" */
/** @import { Progress } from "./progress.js" */
/** @import { Step } from "./steps.js" */
import { h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { placeholder, staleNotice } from "../shared/parts.js";
import { stepsOf } from "./steps.js";

export const checklistLead =
  "Each step ticks itself. Skip what you do not need, and restart the gateway after changing its configuration.";

/** @param {Shell} shell @param {Progress} progress */
export function checklist(shell, progress) {
  if (!progress.value) return placeholder(progress);
  const steps = stepsOf(shell, progress.value);
  const left = steps.filter(({ done }) => !done);
  const items = steps.map((step) => item(step, step === left[0]));
  return [
    staleNotice(progress),
    h("p.steps-done", { role: "status" }, `${steps.length - left.length} of ${steps.length} done`),
    h("ul.rows.steps", {}, items),
    h("p.hint.steps-after", {}, "Before real people write, read ", h("code", {}, "docs/guides/production.md"), "."),
  ];
}

/** @param {Step} step @param {boolean} open */
function item({ id, title, done, state, next, result }, open) {
  const mark = h("span.step-mark", { role: "img", "aria-label": done ? "Done" : "To do" }, done && icon("check"));
  const head = [mark, h("span.heading", {}, h("strong", {}, title), h("span.hint", {}, state))];
  const body = done
    ? h("div.step-head", {}, head, result)
    : h("details", { open }, h("summary.step-head", {}, head, icon("fold")), h("div.set-up", {}, next));
  return h("li", { key: id, id: `step-${id}`, class: done && "done" }, body);
}
