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

export interface Item {
  seq: number;
  id?: string;
  author: { role: "party" | "agent" | "operator" | "system"; name: string };
  text: string;
  html?: string;
  at: string;
  attachments?: Attachment[];
}

export interface Status {
  conversation_id?: string;
  handoff: "agent" | "requested" | "person";
  operator?: string;
  typing: boolean;
  takes_email?: boolean;
  email?: string;
  tag: string;
}

export interface Pass {
  token: string;
  visitor_id: string;
}

/** A message that the transcript does not show yet. */
export interface Outgoing {
  id: string;
  text: string;
  files: File[];
  state: "sending" | "retrying" | "sent" | "refused";
  /** The name of the string that explains a refusal. */
  refusal?: string;
}

/** What the site's own storage keeps, which browsers treat better than a frame's. */
export interface Saved {
  /** An anonymous visitor's. A signed-in user's is never kept. */
  pass?: Pass;
  read?: { conversation: string; seq: number };
}

export interface ToFrame {
  open: boolean;
  /** The visitor has just opened it, so it may take the focus. */
  focus: boolean;
  identity: string;
  saved: Saved;
  page: string;
}

export type ToLoader =
  | { type: "ready" | "close" | "expired" }
  | { type: "save"; saved: Saved }
  | { type: "unread"; count: number };
