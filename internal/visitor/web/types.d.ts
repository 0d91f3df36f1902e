// The shapes that cross between the gateway, the frame and the loader.

export interface Look {
  title: string;
  greeting_html: string;
  suggestions?: string[];
  color: string;
  on_color: string;
  position: string;
  theme: string;
  language: string;
  strings: Record<string, string>;
  require_identity: boolean;
  max_chars: number;
  max_files: number;
  max_file_bytes: number;
}

export interface Attachment {
  name: string;
  content_type?: string;
  size?: number;
  url?: string;
  error?: string;
}

/** A button under a reply. One with a url only leads there; any other has an id. */
export interface Choice {
  id?: string;
  label: string;
  url?: string;
}

/** Names one choice of the reply at seq. */
export interface Press {
  id: string;
  seq: number;
}

export interface Source {
  title: string;
  url?: string;
}

/** The agent's answer so far. An empty text takes it away. */
export interface Preview {
  text: string;
  html?: string;
}

export interface Item {
  seq: number;
  id?: string;
  author: { role: "party" | "agent" | "operator" | "system"; name: string };
  text: string;
  html?: string;
  at: string;
  attachments?: Attachment[];
  choices?: Choice[];
  sources?: Source[];
  choice?: Press;
  erased?: boolean;
}

export interface Status {
  conversation_id?: string;
  handoff: "agent" | "requested" | "person";
  operator?: string;
  typing: boolean;
  closed?: boolean;
  seen?: number;
  /** When this grows, an item that was read may have been erased. */
  erasures?: number;
  takes_rating?: boolean;
  score?: number;
  takes_email?: boolean;
  email?: string;
  tag: string;
}

export interface Pass {
  token: string;
  visitor_id: string;
}

/** A file as it was when the visitor attached it. */
export interface Upload {
  /** What its bytes are kept under. */
  key: string;
  name: string;
  type: string;
  size: number;
}

/** Something that the visitor did and the gateway has not acknowledged, as it is kept. */
export interface Letter {
  id: string;
  /** Orders the letters. */
  at: number;
  route: "messages" | "handoff" | "email";
  /** A message's text, or an email address. */
  text: string;
  /** The choice whose label the text is. */
  choice?: Press;
  files: Upload[];
  /** The names of the files that it must go without. */
  missing: string[];
  /** The name of the string that says why it stays until the visitor decides. */
  refusal?: string;
}

/** A letter that the transcript does not show yet. */
export interface Outgoing extends Letter {
  state: "sending" | "retrying" | "sent" | "refused";
  /** The name of the string that says what it waits for, if not for the line. */
  delay?: string;
  /** Whether all of it would outlast the page. Unknown while it is being stored. */
  kept?: boolean;
  /** How much of an upload has left, from 0 to 1. */
  progress?: number;
}

export interface Draft {
  text: string;
  /** The names of the files that were attached. */
  files: string[];
}

/** What the site's own storage keeps, which browsers treat better than a frame's. */
export interface Saved {
  /** Changes at each reset(). Nothing that was kept under another is used. */
  generation?: string;
  /** Names the last sign-in or reset() that the writer knew of. */
  decision?: string;
  /** The subject who signed in last. */
  user?: string;
  /** Numbers the anonymous visitors. Each sign-in ends one. */
  guest?: number;
  /** The first of them whose unsent words may be the present user's. */
  firstGuest?: number;
  /** An anonymous visitor's. A signed-in user's is never kept. */
  pass?: Pass;
  /** The frame has something to send or to delete, so it is loaded even with no pass. */
  unsent?: boolean;
  /** How far the visitor had read, from before the gateway kept that. */
  read?: { conversation: string; seq: number };
}

/** "working", or the name of the string that stands in for the chat. */
export type Health = "working" | "loading" | "reconnecting";

/** What leaving the page does to the visitor's words: "kept" ones go on at the site's next page. */
export type Unsent = "none" | "kept" | "fragile";

export interface ToFrame {
  open: boolean;
  /** The visitor has just opened it, so it may take the focus. */
  focus: boolean;
  identity: string;
  saved: Saved;
  page: string;
}

/** The loader answers "ready" with a ToFrame. */
export type ToLoader =
  | { type: "ready"; again?: boolean }
  | { type: "expired" | "pong" }
  | { type: "close"; byKey: boolean }
  | { type: "save"; saved: Saved }
  | { type: "unsent"; unsent: Unsent; refused: boolean }
  | { type: "unread"; count: number };
