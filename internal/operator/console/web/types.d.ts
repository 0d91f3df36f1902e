// The API's answers, as far as the console reads them. /openapi.json describes them in full.
import type { Child } from "./shared/dom.js";
import type { Shell } from "./shell/shell.js";
import type { Thread } from "./conversation/thread.js";
import type { Transcript } from "./conversation/transcript.js";

export interface List<T> {
  items: T[];
  next_cursor: string | null;
}
export interface Member {
  id: string;
  name: string;
}
export interface Session {
  operator: Member;
  roles: string[];
  read_only: boolean;
  team: Member[];
  public_url: string;
}

export type Role = "party" | "agent" | "operator" | "system";
export type HandoffState = "agent" | "requested" | "person";

export interface Conversation {
  id: string;
  channel: string;
  key: string;
  title: string;
  url: string;
  metadata: Record<string, unknown>;
  party: { id: string; name: string; kind: string; verified: boolean };
  handoff: { state: HandoffState; version: number; operator: string | null; reason: string | null; since: string };
  closed: boolean;
  banned: boolean;
  unanswered: number;
  waiting: boolean;
  contact_id: string | null;
  contact_name?: string;
  assignee: string | null;
  tags: string[];
  snoozed_until: string | null;
  score?: number;
  viewers?: (Member & { typing: boolean })[];
  last_seq: number;
  drafts: number;
  draft_seqs?: number[];
  match?: Match;
  summary?: { seq: number; text: string };
  preview_seq?: number;
  replies_refused: boolean;
  holder_name?: string;
  opted_out_at?: string;
  window?: { ends_at: string | null; invites: boolean };
  releasable?: boolean;
  preview: { role: Role; text: string; file?: string } | null;
  created_at: string;
  activity_at: string;
}

export interface Author {
  role: Role;
  id: string;
  name: string;
}
export interface Match {
  seq: number;
  kind?: string;
  author?: Author;
  snippet: { text: string; hit?: boolean }[];
}

export type DeliveryState =
  "draft" | "pending" | "sending" | "sent" | "uncertain" | "failed" | "withdrawn" | "recorded";
export interface DeliveryOffer {
  id: string;
  state: DeliveryState;
  role?: Role;
  seq?: number;
  actions?: ("approve" | "retry" | "withdraw")[];
  takes_over?: boolean;
  in_doubt?: boolean;
  parts_sent?: number;
}
export interface Attachment {
  id?: string;
  name: string;
  content_type?: string;
  size?: number;
  url?: string;
  error?: string;
}

export interface Choice {
  id?: string;
  label: string;
  url?: string;
}
export interface Source {
  title: string;
  url?: string;
}
export interface AnswerSoFar {
  text: string;
  html: string;
  running: boolean;
  tag: string;
}

export interface Excerpt {
  kind: "quote" | "forward" | "embed" | "signature";
  author?: string;
  title?: string;
  url?: string;
  text?: string;
}
export interface Held {
  conversation_id: string;
  channel: string;
  seq: number;
  title: string;
  author: Author;
  excerpt: string;
  reason: string;
  at: string;
}

export interface Entry {
  seq: number;
  kind: "message" | "note" | "handoff" | "notice" | "record" | "edit" | "deletion";
  text: string;
  at: string;
  author: Author;
  html?: string;
  context?: Excerpt[];
  unreadable?: string;
  held?: string;
  released?: number[];
  attachments?: Attachment[];
  choices?: Choice[];
  sources?: Source[];
  choice?: { id: string; seq: number };
  of?: number;
  erased?: boolean;
  redacted?: boolean;
  remains?: { seq: number }[];
  summary?: boolean;
  tool?: { name: string; changes?: boolean; failed?: boolean };
  decision?: "deliver" | "draft" | "suppress";
  turn_id?: string;
  approves?: number;
  approved_by?: string;
  via?: string;
  action?: string;
  mentions?: string[];
  assignee?: string;
  tag?: string;
  until?: string;
  score?: number;
  passed_over?: number;
  damaged?: boolean;
  handoff?: { state: HandoffState; from_operator?: string };
  delivery?: DeliveryOffer & { reason?: string; replaced?: boolean; delivered_at?: string; read_at?: string };
}

export interface Turn {
  unknown_fields?: string[];
  id: string;
  conversation_id: string;
  channel: string;
  agent: string | null;
  state: "queued" | "running" | "done" | "cancelled" | "dead";
  messages: number;
  after_seq: number;
  last_seq: number;
  replies: number;
  attempts: number;
  last_error: string | null;
  created_at: string;
  ended_at?: string;
  stranded: boolean;
  retryable: boolean;
  party_name?: string;
  preview?: string;
  recovers?: boolean;
  passages?: Passage[];
}

export interface Delivery extends DeliveryOffer {
  conversation_id: string;
  channel: string;
  target: string;
  kind: string;
  role: Role;
  text: string;
  preview: string;
  party_name: string;
  attempts: number;
  last_error: string | null;
  created_at: string;
}

export interface HealthProblem {
  cause: "connection" | "signature" | "sending" | "agent" | "undelivered" | "quarantine";
  detail: string;
  since: string;
  waiting: number;
}
export interface Agent {
  id: string;
  kind: string;
  channels: string[];
  health: "ok" | "degraded" | "down";
  problems: HealthProblem[];
  queued: number;
  running: number;
  stalled: number;
  knowledge?: string[];
  probe_at?: string;
}

export interface Channel {
  problems: HealthProblem[];
  id: string;
  kind: string;
  agent: string | null;
  mode: "auto" | "approve";
  takes_hook: boolean;
  sends: boolean;
  notifies: boolean;
  demo?: boolean;
  addressing?: string;
  health: "ok" | "degraded" | "down" | "suspended" | "removed";
  bridge_only?: boolean;
  connection?: { up: boolean; detail: string; since: string };
  last_event_at?: string;
  paused_until?: string;
  waiting: number;
  quarantined: number;
  held: number;
  unsent: number;
  undelivered: number;
}

export interface Receipt {
  event_id: string;
  status: "accepted" | "held" | "ignored";
  reason?: string;
  conversation_id?: string;
  at: string;
}

export interface Quarantined {
  id: string;
  channel: string;
  state: string;
  code: string;
  detail: string;
  conversation: string;
  party_id: string;
  excerpt: string;
  size: number;
  repeats?: number;
  settled_by?: string;
  at: string;
  event_id: string;
  party_name?: string;
  releasable: boolean;
  conversation_id?: string;
}

export interface Settled {
  id: string;
  status: "released" | "discarded" | "done" | "refused";
  code?: string;
  detail?: string;
}
export interface Ban {
  id: string;
  channel: string;
  scope: "conversation" | "party";
  subject: string;
  operator: string;
  created_at: string;
  name?: string;
  conversation_id?: string;
}

export interface Alert {
  id: string;
  kind: string;
  severity: "info" | "warning" | "urgent" | "critical";
  subject: string;
  body: string;
  payload: Record<string, unknown>;
  raised_by: string | null;
  count: number;
  updated_at: string;
  ended_at?: string;
  words?: string;
  thread_url?: string;
  read_at: string | null;
  archived_at: string | null;
}

export interface SavedReply {
  id: string;
  title: string;
  text: string;
  author: string;
}

export interface Base {
  id: string;
  state: "reading" | "ready" | "failed";
  error?: string;
  documents: number;
  passages: number;
  read_at: string | null;
  skipped: { path: string; reason: string }[];
  skipped_count: number;
  embeddings?: { model: string; passages: number; error?: string };
}
/** One that a search found, or that a turn was given. */
export interface Passage {
  path: string;
  title: string;
  heading: string;
  url: string;
  text: string;
  html?: string;
  taught?: boolean;
  used?: boolean;
}
export interface Lesson {
  question: string;
  answer: string;
}
export interface TaughtAnswer extends Lesson {
  id: string;
  author: string;
  updated_at: string;
}
export interface Asking {
  id: string;
  channel: string;
  seq: number;
  question: string;
  at: string;
  answer?: string;
  answered_by?: string;
}
export interface Gap {
  id: string;
  question: string;
  count: number;
  answer?: string;
  conversations: Asking[];
}

export interface Queues {
  requested: number;
  mine: number;
  drafts: number;
  assigned: number;
  snoozed: number;
  your_turn: number;
  dead_turns: number;
}

export interface Figures {
  conversations: number;
  agent_alone: number;
  median_first_reply_ms: number | null;
  median_time_to_person_ms: number | null;
}
export interface Day extends Figures {
  date: string;
}
export interface Stats extends Figures {
  days: Day[];
}

export interface Colleague extends Member {
  away: boolean;
  read_only: boolean;
  channels: string[];
}

export interface ContactParty {
  channel: string;
  party_id: string;
  name: string;
  kind: string;
  verified: boolean;
  address?: string;
}

export interface Contact {
  id: string;
  name: string;
  named: boolean;
  parties: ContactParty[];
  attributes: Record<string, unknown>;
  seen_at: string;
}

export interface ContactMove {
  action: "merge" | "split";
  channel: string;
  party_id: string;
  operator: string;
  at: string;
}

export interface ContactDetails extends Contact {
  suggestions: Contact[];
  history: ContactMove[];
}

export interface SideRecord {
  conversations: number;
  median_first_reply_ms: number | null;
  median_time_to_person_ms: number | null;
  ratings: number;
  mean_score: number | null;
}

export interface Sides {
  key?: string;
  agent: SideRecord;
  people: SideRecord;
}

export interface Comparison {
  total: Sides;
  items: Sides[];
}

// The console's own shapes.

export type Query = Record<string, string | number | boolean | null | undefined>;
export interface Route {
  page: string;
  id: string;
  query: Record<string, string>;
}

/** What a route shows. It lives until the route names another page. */
export interface Page {
  title(): string;
  /** Takes up the shell's route, which is new. */
  navigate(): void;
  /** Reads its data again. */
  refresh(): Promise<unknown>;
  view(): Child;
  /** Stops what it has running, since another page takes its place. */
  leave?(): void;
  /** What single keys do on it. */
  keys?(): Record<string, (() => unknown) | undefined>;
  /** What takes the characters that were typed outside any field, if anything does now. */
  writer?(): ((text: string) => void) | undefined;
}

/** What a transcript's lines are drawn from. */
export interface Scene {
  shell: Shell;
  thread: Thread;
  transcript: Transcript;
  /** The entry that a search led to, and the words that it matched. */
  sought: { seq: number; hits: string[] };
}

/** A file that has been attached and not sent. The shell's store has its bytes, until a reload. */
export interface Enclosure {
  id: string;
  name: string;
  size: number;
}

/** What is in a conversation's box. */
export interface Writing {
  text: string;
  note: boolean;
  files: Enclosure[];
}

/** A reply or note that the gateway has not acknowledged yet. */
export interface Unsent extends Writing {
  id: string;
  conversation: string;
  party: string;
  /** The handoff's version and the log's length when it was written, and the last entry that its writer had seen. */
  version: number;
  afterSeq: number;
  seenSeq: number;
  confirm?: boolean;
  retrying?: boolean;
  refusal?: string;
  /** The terms on which a refused one could go, if its writer agrees. */
  offer?: { version: number; confirm: boolean };
}

declare global {
  var trustedTypes:
    | {
        createPolicy(name: string, rules: { createHTML(html: string): string }): { createHTML(html: string): string };
      }
    | undefined;
}
