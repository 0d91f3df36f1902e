// A choice among several bases.
import { h } from "../shared/dom.js";

/** @param {string[]} ids @param {import("../shared/dom.js").Props} props */
export const baseChoice = (ids, props) =>
  h(
    "select",
    { name: "base", "aria-label": "Knowledge base", ...props },
    ids.map((id) => h("option", { key: id, value: id }, id)),
  );
