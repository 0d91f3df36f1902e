// What the API says of accounts; openapi/accounts.yaml describes it.

export interface Account {
  id: string;
  name: string;
  email: string;
  roles: string[];
  /** Null is all. */
  channels: string[] | null;
  read_only: boolean;
  accounts: Record<string, string>;
  configured: boolean;
  has_password: boolean;
  has_identity: boolean;
  hides_stored: boolean;
  invited_until: string | null;
  invitation?: string;
}

export interface AccountChange {
  id: string;
  at: string;
  by: string;
  operator: string;
  action: string;
  detail: string;
}

export interface ApiToken {
  id: string;
  name: string;
  created_at: string;
  used_at: string | null;
  token?: string;
}
