// The fields of the dialog that invites or changes an operator.
/** @import { Shell } from "../shell/shell.js" */
/** @import { Account } from "./types" */
import { checkbox, field } from "../shared/dialogs.js";
import { h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";

/** The kinds of channel on which nobody writes as staff. */
const withoutStaff = ["widget", "webhook"];
const plain = { autocomplete: "off", autocapitalize: "none", spellcheck: "false" };

/** @param {Shell} shell @param {Account} [account] without one, it is for a newcomer */
export function operatorFields(shell, account) {
  const { name = "", email = "", roles = [], read_only = false } = account ?? {};
  const id = { name: "id", required: true, maxlength: 64, pattern: "[a-z0-9][a-z0-9_\\-]*", ...plain };
  const otherRoles = roles.filter((role) => role !== "owner").join(", ");
  const named = { name: "name", required: true, maxlength: 80, autocomplete: "off", value: name };
  return [
    field("Name", h("input", { ...named, onblur: suggestId })),
    !account && field("Id: lower-case letters, digits, - and _", h("input", { ...id, onfocus: suggestId })),
    field("Email (optional)", h("input", { name: "email", type: "email", value: email, ...plain })),
    group("Rights", [
      checkbox("owner", "Owner: manages the team, and may erase", roles.includes("owner")),
      checkbox("read_only", "Read-only: may look, and change nothing", read_only),
    ]),
    channelChoice(shell, account?.channels ?? null),
    h(
      "details.further",
      {},
      h("summary", {}, "Roles and accounts on platforms", icon("fold")),
      field("Other roles, with commas between", h("input", { name: "roles", value: otherRoles, ...plain })),
      accountFields(shell, account?.accounts ?? {}),
    ),
  ];
}

/** @param {FocusEvent} event */
function suggestId(event) {
  const { form } = /** @type {HTMLInputElement} */ (event.target);
  const input = form?.elements.namedItem("id");
  if (!form || !(input instanceof HTMLInputElement) || input.value) return;
  const name = String(new FormData(form).get("name"));
  const unaccented = name.normalize("NFD").replace(/\p{M}/gu, "");
  input.value = unaccented.toLowerCase().match(/[a-z0-9]+/)?.[0] ?? "";
  if (input === event.target) input.select();
}

/** @param {string} legend @param {import("../shared/dom.js").Child} content */
const group = (legend, content) => h("fieldset.group", {}, h("legend", {}, legend), content);

/** @param {Shell} shell @param {string[] | null} chosen null is all */
function channelChoice(shell, chosen) {
  const configured = shell.channels.filter(({ health }) => health !== "removed").map(({ id }) => id);
  const boxes = [...new Set([...configured, ...(chosen ?? [])])].map((id) =>
    checkbox(`channel:${id}`, id, chosen?.includes(id)),
  );
  return group("Channels", [
    checkbox("everywhere", "All, also those added later", !chosen),
    h("div.some-channels", {}, boxes),
  ]);
}

/** @param {Shell} shell @param {Record<string, string>} accounts */
function accountFields(shell, accounts) {
  const inUse = shell.channels.map(({ kind }) => kind ?? "").filter((kind) => kind && !withoutStaff.includes(kind));
  return [...new Set([...inUse, ...Object.keys(accounts)])].map((kind) =>
    field(
      kind === "email" ? "The address that they send mail from" : `Their user id on ${kind}`,
      h("input", { name: `account:${kind}`, value: accounts[kind] ?? "", ...plain }),
    ),
  );
}

/** Returns the fields as the API takes them. @param {FormData} fields */
export function profileOf(fields) {
  /** @param {string} prefix */
  const under = (prefix) =>
    [...fields]
      .filter(([name]) => name.startsWith(prefix))
      .map(([name, value]) => [name.slice(prefix.length), String(value).trim()]);
  const roles = String(fields.get("roles")).match(/[^\s,]+/g) ?? [];
  return {
    name: fields.get("name"),
    email: fields.get("email"),
    roles: fields.has("owner") ? ["owner", ...roles] : roles,
    read_only: fields.has("read_only"),
    channels: fields.has("everywhere") ? null : under("channel:").map(([id]) => id),
    accounts: Object.fromEntries(under("account:").filter(([, account]) => account)),
  };
}
