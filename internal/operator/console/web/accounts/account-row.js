// An operator as a row of a list.
/** @import { Child } from "../shared/dom.js" */
/** @import { Account } from "./types" */
import { record } from "../shared/layout.js";
import { avatar, badge, isolated } from "../shared/parts.js";

/** @param {Account} account @param {Child} actions */
export const accountRow = (account, actions) =>
  record(account.id, {
    mark: avatar(account.name),
    title: [
      isolated(account.name),
      account.roles.map((role) => (role === "owner" ? badge("accent", "Owner") : badge("neutral", role))),
      account.read_only && badge("neutral", "Read-only"),
      invitationBadge(account),
    ],
    meta: [account.id, account.email, channelsOf(account), waysIn(account)],
    actions,
  });

/** @param {Account} account */
function invitationBadge({ invited_until }) {
  if (!invited_until) return false;
  return Date.parse(invited_until) > Date.now() ? badge("warn", "Invited") : badge("bad", "Invitation expired");
}

/** @param {Account} account */
const channelsOf = ({ channels }) => (channels ? channels.join(", ") || "No channels" : "All channels");

/** @param {Account} account */
const waysIn = ({ configured, has_password, has_identity }) =>
  [configured && "In the configuration", has_password && "Password", has_identity && "Single sign-on"]
    .filter(Boolean)
    .join(" · ");
