-- Words in braces stand for each engine's own; see dialect in migrate.go.
-- Times are Unix microseconds, and 0 means none.
-- A scattered index write costs more than a sync, so most indexes are partial
-- and hold open work only.

-- One row. probed_at is written to prove that writing works.
CREATE TABLE store (secret {blob} NOT NULL, probed_at {int} NOT NULL DEFAULT 0) {table};

CREATE TABLE leases (
    name       TEXT PRIMARY KEY,
    holder     TEXT NOT NULL,
    expires_at {int} NOT NULL
) {clustered};

-- What every message reads and writes. Keep it narrow.
CREATE TABLE conversations (
    id             {id},
    channel        TEXT NOT NULL,
    key            TEXT NOT NULL,
    party_id       TEXT NOT NULL,
    created_at     {int} NOT NULL,
    activity_at    {int} NOT NULL,
    -- The handoff's state, or 'closed'.
    queue          TEXT NOT NULL,
    version        {int} NOT NULL DEFAULT 0,
    operator       TEXT NOT NULL DEFAULT '',
    reason         TEXT NOT NULL DEFAULT '',
    handoff_at     {int} NOT NULL,
    head_seq       {int} NOT NULL DEFAULT 0,
    head_hash      {blob},
    -- JSON: what is unanswered, the live turn, guards and reminders.
    work           TEXT NOT NULL DEFAULT '{}',
    timer_at       {int} NOT NULL DEFAULT 0
) {table};
-- No two begin alike, or PostgreSQL would choose among them by chance until it has statistics.
CREATE UNIQUE INDEX conversations_by_key ON conversations (key, channel);
CREATE INDEX conversations_by_party ON conversations (party_id, channel);
-- Every list is a merge of runs of this one index.
CREATE INDEX conversations_by_activity ON conversations (queue, channel, activity_at, id);
CREATE INDEX conversations_by_timer ON conversations (timer_at) WHERE timer_at > 0;

CREATE TABLE conversation_details (
    conversation_id {rowid},
    title           TEXT NOT NULL,
    url             TEXT NOT NULL,
    metadata        TEXT NOT NULL,
    party_name      TEXT NOT NULL,
    party_kind      TEXT NOT NULL,
    party_verified  {bool} NOT NULL,
    agent_state     TEXT NOT NULL DEFAULT '',
    opening         TEXT NOT NULL
) {table};

-- Further names under which a channel finds a conversation.
CREATE TABLE refs (
    key             {blob} PRIMARY KEY,
    conversation_id {int} NOT NULL
) {clustered};
CREATE INDEX refs_by_conversation ON refs (conversation_id);

-- The log. The hash covers every column before it.
CREATE TABLE entries (
    conversation_id {int} NOT NULL,
    seq             {int} NOT NULL,
    at              {int} NOT NULL,
    kind            TEXT NOT NULL,
    role            TEXT NOT NULL,
    author_id       TEXT NOT NULL,
    author_name     TEXT NOT NULL,
    facts           TEXT NOT NULL,
    text            TEXT NOT NULL,
    hash            {blob} NOT NULL,
    -- Bookkeeping, never shown or exported.
    -- follows is the start of the previous hash, by which a fork is told from an edit.
    follows         {int} NOT NULL,
    asks            {bool} NOT NULL,
    place           TEXT NOT NULL,
    route           {blob},
    receipt         {int} NOT NULL,
    client_id       TEXT NOT NULL,
    PRIMARY KEY (conversation_id, seq)
) {table};
CREATE INDEX entries_handoffs ON entries (conversation_id, seq) WHERE kind = 'handoff';
CREATE UNIQUE INDEX entries_by_client_id ON entries (conversation_id, author_id, client_id) WHERE client_id <> '';

CREATE TABLE files (
    id              {id},
    conversation_id {int} NOT NULL,
    name            TEXT NOT NULL,
    content_type    TEXT NOT NULL,
    ref             TEXT NOT NULL,
    data            {blob}
) {table};
CREATE INDEX files_by_conversation ON files (conversation_id);

CREATE TABLE turns (
    id              {id},
    conversation_id {int} NOT NULL,
    channel         TEXT NOT NULL,
    state           TEXT NOT NULL,
    created_at      {int} NOT NULL,
    deadline        {int} NOT NULL,
    -- When it may start if queued; when its lease ends if running.
    due_at          {int} NOT NULL,
    -- JSON: its messages, captured version, attempts and decisions.
    progress        TEXT NOT NULL DEFAULT '{}'
) {table};
CREATE INDEX turns_by_conversation ON turns (conversation_id, id);
CREATE INDEX turns_queued ON turns (channel, due_at, id) WHERE state = 'queued';
CREATE INDEX turns_queued_by_deadline ON turns (deadline) WHERE state = 'queued';
CREATE INDEX turns_running ON turns (due_at) WHERE state = 'running';
CREATE INDEX turns_dead ON turns (id) WHERE state = 'dead';

CREATE TABLE deliveries (
    id              {id},
    conversation_id {int} NOT NULL,
    seq             {int} NOT NULL,
    channel         TEXT NOT NULL,
    -- Who receives it. Deliveries to one target leave a conversation in order.
    target          TEXT NOT NULL,
    kind            TEXT NOT NULL,
    role            TEXT NOT NULL,
    state           TEXT NOT NULL,
    created_at      {int} NOT NULL,
    -- If pending: when to try, or 0 behind another. If sending: when its lease ends.
    due_at          {int} NOT NULL,
    -- JSON: its key, parts sent, attempts and last error.
    progress        TEXT NOT NULL
) {table};
CREATE INDEX deliveries_by_entry ON deliveries (conversation_id, seq);
CREATE INDEX deliveries_open ON deliveries (conversation_id, id) WHERE state IN ('draft', 'pending', 'sending');
CREATE INDEX deliveries_due ON deliveries (target, due_at) WHERE due_at > 0;
CREATE INDEX deliveries_by_state ON deliveries (state, id) WHERE state NOT IN ('sent', 'recorded');

-- A target takes no send before resume_at.
CREATE TABLE pauses (
    target    TEXT PRIMARY KEY,
    resume_at {int} NOT NULL
) {clustered};

-- Counts that any transaction may change. They are locked last.
CREATE TABLE tallies (
    channel     TEXT PRIMARY KEY,
    waiting     {int} NOT NULL DEFAULT 0,
    turns_since {int} NOT NULL DEFAULT 0,
    turns       {int} NOT NULL DEFAULT 0
) {clustered};

-- Counts that change under the channel's intake lock only.
CREATE TABLE channels (
    channel      TEXT PRIMARY KEY,
    last_receipt {int} NOT NULL,
    -- JSON: rate windows and the size of quarantine.
    counts       TEXT NOT NULL
) {clustered};

CREATE TABLE channel_values (
    channel TEXT NOT NULL,
    name    TEXT NOT NULL,
    value   TEXT NOT NULL,
    PRIMARY KEY (channel, name)
) {clustered};

CREATE TABLE parties (
    channel  TEXT NOT NULL,
    party_id TEXT NOT NULL,
    since    {int} NOT NULL,
    messages {int} NOT NULL,
    PRIMARY KEY (channel, party_id)
) {clustered};

CREATE TABLE receipts (
    channel         TEXT NOT NULL,
    number          {int} NOT NULL,
    at              {int} NOT NULL,
    event_id        TEXT NOT NULL,
    status          TEXT NOT NULL,
    reason          TEXT NOT NULL,
    conversation_id {int} NOT NULL,
    seq             {int} NOT NULL,
    -- Of the text and the party's kind, to tell a repeat from a conflict.
    digest          {blob},
    -- Its rows in event_keys, end to end.
    keys            {blob},
    -- Set once no conversation keeps it.
    expires_at      {int} NOT NULL,
    PRIMARY KEY (channel, number)
) {clustered};
CREATE INDEX receipts_by_expiry ON receipts (channel, expires_at) WHERE expires_at > 0;

CREATE TABLE event_keys (
    key     {blob} PRIMARY KEY,
    receipt {int} NOT NULL
) {clustered};

CREATE TABLE bans (
    id         {id},
    channel    TEXT NOT NULL,
    -- 'conversation' with its key, or 'party' with its id.
    scope      TEXT NOT NULL,
    subject    TEXT NOT NULL,
    operator   TEXT NOT NULL,
    created_at {int} NOT NULL
) {table};
CREATE UNIQUE INDEX bans_by_subject ON bans (channel, scope, subject);

CREATE TABLE quarantine (
    id               {id},
    channel          TEXT NOT NULL,
    state            TEXT NOT NULL,
    at               {int} NOT NULL,
    code             TEXT NOT NULL,
    detail           TEXT NOT NULL,
    limit_name       TEXT NOT NULL,
    limit_value      {int} NOT NULL,
    actual           {int} NOT NULL,
    event_id         TEXT NOT NULL,
    event_key        {blob},
    conversation_key TEXT NOT NULL,
    party_id         TEXT NOT NULL,
    size             {int} NOT NULL,
    -- Later refusals of the same event that have no row of their own.
    repeats          {int} NOT NULL DEFAULT 0,
    settled_by       TEXT NOT NULL DEFAULT '',
    -- The receipt that a release or the sender's own retry earned.
    receipt          {int} NOT NULL DEFAULT 0,
    excerpt          TEXT NOT NULL,
    -- The event as JSON, or a malformed body as it came. Dropped once settled.
    payload          {blob}
) {table};
CREATE INDEX quarantine_by_state ON quarantine (state, id);
CREATE INDEX quarantine_by_age ON quarantine (channel, at);
CREATE INDEX quarantine_by_conversation ON quarantine (conversation_key, channel);
CREATE INDEX quarantine_open_by_event ON quarantine (event_key, id) WHERE state = 'open';

CREATE TABLE alerts (
    id              {id},
    kind            TEXT NOT NULL,
    severity        TEXT NOT NULL,
    -- Empty if an operator raised it.
    channel         TEXT NOT NULL,
    conversation_id {int} NOT NULL,
    subject         TEXT NOT NULL,
    body            TEXT NOT NULL,
    -- JSON.
    payload         TEXT NOT NULL,
    raised_by       TEXT NOT NULL,
    source_event_id TEXT NOT NULL,
    -- Of who raised it, for whom, and source_event_id.
    source_key      {blob},
    -- Repeats under the same fold raise count instead of making another alert.
    fold            TEXT NOT NULL,
    -- Alerts that differ only in their conversation. Too many of them are a flood.
    series          TEXT NOT NULL,
    count           {int} NOT NULL DEFAULT 1,
    -- Its notifications have been queued.
    announced       {bool} NOT NULL,
    created_at      {int} NOT NULL,
    updated_at      {int} NOT NULL
) {table};
CREATE INDEX alerts_by_fold ON alerts (fold, id) WHERE fold <> '';
CREATE INDEX alerts_by_series ON alerts (series, id) WHERE series <> '';
CREATE INDEX alerts_by_conversation ON alerts (conversation_id) WHERE conversation_id > 0;
CREATE UNIQUE INDEX alerts_by_source ON alerts (source_key) WHERE source_key IS NOT NULL;
CREATE INDEX alerts_by_age ON alerts (created_at);
CREATE INDEX alerts_unannounced ON alerts (id) WHERE NOT announced;

CREATE TABLE inbox (
    operator    TEXT NOT NULL,
    alert_id    {int} NOT NULL,
    -- Copies of the alert's, so that one index answers the unread count.
    urgency     {int} NOT NULL,
    channel     TEXT NOT NULL,
    read_at     {int} NOT NULL DEFAULT 0,
    archived_at {int} NOT NULL DEFAULT 0,
    PRIMARY KEY (operator, alert_id)
) {clustered};
CREATE INDEX inbox_by_alert ON inbox (alert_id);
CREATE INDEX inbox_unread ON inbox (operator, alert_id, urgency, channel) WHERE read_at = 0 AND archived_at = 0;

-- What a notify target is still owed.
CREATE TABLE notifications (
    alert_id {int} NOT NULL,
    target   TEXT NOT NULL,
    -- Random. With sent, it names one message across its retries.
    key      TEXT NOT NULL,
    due_at   {int} NOT NULL,
    sent     {int} NOT NULL DEFAULT 0,
    failures {int} NOT NULL DEFAULT 0,
    PRIMARY KEY (alert_id, target)
) {clustered};
CREATE INDEX notifications_due ON notifications (target, due_at, alert_id);

-- Sign-in links that were used and sessions that were ended, until they would have expired.
CREATE TABLE spent_passes (
    id         TEXT PRIMARY KEY,
    expires_at {int} NOT NULL
) {clustered};

CREATE TABLE saved_replies (
    id     {id},
    title  TEXT NOT NULL,
    text   TEXT NOT NULL,
    author TEXT NOT NULL
) {table};

-- The rest is derived from the log, in batches, by package search.

CREATE TABLE search_mark (
    -- Every conversation last active before this has been read.
    at        {int} NOT NULL,
    -- When the index last shed forgotten words, and how many conversations were gone by then.
    purged_at {int} NOT NULL DEFAULT 0,
    purged    {int} NOT NULL DEFAULT 0
) {table};
INSERT INTO search_mark (at) VALUES (0);

-- search_words (rowid, words): the words of each entry. See ledger.Passage for rowid.
{search_words};

-- How far each conversation has been read, and when things first happened in it.
CREATE TABLE summaries (
    conversation_id {rowid},
    channel         TEXT NOT NULL,
    created_at      {int} NOT NULL,
    seq             {int} NOT NULL,
    -- Of the key, title and party's name as they were indexed.
    heading         {blob},
    asked_at        {int} NOT NULL,
    replied_at      {int} NOT NULL,
    requested_at    {int} NOT NULL,
    person_at       {int} NOT NULL,
    needed_person   {bool} NOT NULL
) {table};
CREATE INDEX summaries_replied ON summaries (channel, created_at) WHERE replied_at > 0;
CREATE INDEX summaries_joined ON summaries (channel, created_at) WHERE person_at > 0;

-- Conversations by the day they began, in days since 1970, UTC. It outlives them.
CREATE TABLE daily_counts (
    channel       TEXT NOT NULL,
    day           {int} NOT NULL,
    conversations {int} NOT NULL,
    agent_alone   {int} NOT NULL,
    -- The share of each that was forgotten since, and so cannot be counted again from the log.
    gone          {int} NOT NULL DEFAULT 0,
    gone_alone    {int} NOT NULL DEFAULT 0,
    PRIMARY KEY (channel, day)
) {clustered};
