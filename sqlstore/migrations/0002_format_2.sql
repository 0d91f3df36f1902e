-- Words in braces stand for each engine's own; see dialect in migrate.go.

-- An inbox is ordered by when each alert last happened.
ALTER TABLE inbox ADD COLUMN raised_at {int} NOT NULL DEFAULT 0;
UPDATE inbox SET raised_at = COALESCE((SELECT a.updated_at FROM alerts a WHERE a.id = inbox.alert_id), 0);
CREATE INDEX inbox_by_time ON inbox (operator, raised_at, alert_id);
DROP INDEX inbox_unread;
CREATE INDEX inbox_unread ON inbox (operator, raised_at, alert_id, urgency, channel) WHERE read_at = 0 AND archived_at = 0;

-- The conversation in which a ban was made. It may have been forgotten since.
ALTER TABLE bans ADD COLUMN conversation_id {int} NOT NULL DEFAULT 0;
UPDATE bans SET conversation_id = COALESCE(
    (SELECT c.id FROM conversations c WHERE bans.scope = 'conversation' AND c.key = bans.subject AND c.channel = bans.channel),
    (SELECT MAX(c.id) FROM conversations c WHERE bans.scope = 'party' AND c.party_id = bans.subject AND c.channel = bans.channel),
    0);

-- Conversations that are gone for every reader, and whose rows are still being deleted.
CREATE TABLE forgotten (
    conversation_id {int} PRIMARY KEY,
    channel         TEXT NOT NULL
) {clustered};

ALTER TABLE quarantine ADD COLUMN party_name TEXT NOT NULL DEFAULT '';

-- What is derived from the log follows other rules, so it is emptied, and the gateway fills it again.
DROP TABLE search_words;
{search_words};
DELETE FROM summaries;
UPDATE search_mark SET at = 0;
UPDATE daily_counts SET conversations = gone, agent_alone = gone_alone;

-- No reply has reached the party yet, and one is on its way.
ALTER TABLE summaries ADD COLUMN awaits_reply {bool} NOT NULL DEFAULT FALSE;
CREATE INDEX summaries_awaiting ON summaries (conversation_id) WHERE awaits_reply;
-- These hold all that a median needs.
DROP INDEX summaries_replied;
DROP INDEX summaries_joined;
CREATE INDEX summaries_replied ON summaries (channel, created_at, asked_at, replied_at) WHERE replied_at > 0;
CREATE INDEX summaries_joined ON summaries (channel, created_at, requested_at, person_at) WHERE person_at > 0;

-- Messages that got no answer on a guess, until they are released or their conversation moves on.
CREATE TABLE held_messages (
    id              {id},
    conversation_id {int} NOT NULL,
    seq             {int} NOT NULL,
    channel         TEXT NOT NULL
) {table};
CREATE UNIQUE INDEX held_messages_by_entry ON held_messages (conversation_id, seq);
CREATE INDEX held_messages_by_channel ON held_messages (channel, id);
-- Format 1 held such mail without listing it.
INSERT INTO held_messages (conversation_id, seq, channel)
    SELECT e.conversation_id, e.seq, c.channel FROM entries e JOIN conversations c ON c.id = e.conversation_id
    WHERE (e.facts LIKE '{"held":"it is list or bulk mail"%' OR e.facts LIKE '{"held":"it is automatic mail"%')
        AND e.route IS NOT NULL AND c.work LIKE '{"%'
        AND NOT EXISTS (SELECT 1 FROM entries later WHERE later.conversation_id = e.conversation_id
            AND later.seq > e.seq AND (later.asks OR later.role = 'operator'))
    ORDER BY e.at;
UPDATE conversations SET work = '{"first_held":'
    || CAST((SELECT MIN(h.seq) FROM held_messages h WHERE h.conversation_id = conversations.id) AS TEXT) || ',' || SUBSTR(work, 2)
    WHERE id IN (SELECT conversation_id FROM held_messages);

-- The failures of an agent, a platform or a receiver since its last success.
CREATE TABLE outages (
    target    TEXT PRIMARY KEY,
    since     {int} NOT NULL DEFAULT 0,
    failed_at {int} NOT NULL DEFAULT 0,
    failures  {int} NOT NULL DEFAULT 0,
    witnesses {int} NOT NULL DEFAULT 0,
    reason    TEXT NOT NULL DEFAULT '',
    probe_at  {int} NOT NULL DEFAULT 0
) {clustered};

-- Dead turns that are tried again when their agent answers.
CREATE TABLE stalled_turns (
    turn_id         {int} PRIMARY KEY,
    conversation_id {int} NOT NULL,
    channel         TEXT NOT NULL,
    since           {int} NOT NULL,
    -- From then on it is revived unless its agent has an outage.
    due_at          {int} NOT NULL
) {clustered};
CREATE INDEX stalled_turns_by_age ON stalled_turns (channel, since, turn_id);

-- When the trouble that it tells of was mended.
ALTER TABLE alerts ADD COLUMN ended_at {int} NOT NULL DEFAULT 0;

-- The last receipt of format 1, whose adapters made other text of some events.
ALTER TABLE channels ADD COLUMN last_old_receipt {int} NOT NULL DEFAULT 0;
UPDATE channels SET last_old_receipt = last_receipt;

-- Format 1 knew the cost guard's request only by its reason.
UPDATE conversations SET work = '{"cause":"cost_guard",' || SUBSTR(work, 2)
    WHERE queue = 'requested' AND reason LIKE 'the cost guard%' AND work LIKE '{"%';

-- Large bytes are stored a chunk at a time, ahead of the row that owns them.
CREATE TABLE blobs (
    id      {id},
    size    {int} NOT NULL,
    -- When it is deleted, or 0 while a row owns it.
    drop_at {int} NOT NULL
) {table};
CREATE INDEX blobs_loose ON blobs (drop_at) WHERE drop_at > 0;
CREATE TABLE chunks (
    blob_id {int} NOT NULL,
    start   {int} NOT NULL,
    data    {blob} NOT NULL,
    PRIMARY KEY (blob_id, start)
) {table};
-- If set, the blob stands for data, or for payload.
ALTER TABLE files ADD COLUMN blob_id {int} NOT NULL DEFAULT 0;
-- The channel that fetches ref, unless that is the conversation's own.
ALTER TABLE files ADD COLUMN carrier TEXT NOT NULL DEFAULT '';
ALTER TABLE quarantine ADD COLUMN blob_id {int} NOT NULL DEFAULT 0;

-- The salt is under the hash, so that an erased text cannot be guessed. Format 1 had none.
ALTER TABLE entries ADD COLUMN salt {blob};
-- The message that an edit or a deletion is of.
ALTER TABLE entries ADD COLUMN of_seq {int} NOT NULL DEFAULT 0;
CREATE INDEX entries_revisions ON entries (conversation_id, of_seq, seq) WHERE of_seq > 0;
-- How many erasures the index has followed.
ALTER TABLE search_mark ADD COLUMN erased {int} NOT NULL DEFAULT 0;

-- The entry behind each id that a platform has given a message, theirs or ours.
CREATE TABLE message_ids (
    key             {blob} PRIMARY KEY,
    conversation_id {int} NOT NULL,
    seq             {int} NOT NULL
) {clustered};
CREATE INDEX message_ids_by_entry ON message_ids (conversation_id, seq);

-- How an answer that is being written reaches other nodes. One node keeps these in memory.
CREATE {unlogged} TABLE previews (
    conversation_id {int} PRIMARY KEY,
    turn_id         {int} NOT NULL,
    epoch           {int} NOT NULL,
    said            {int} NOT NULL,
    text            TEXT NOT NULL,
    at              {int} NOT NULL
) {table};

-- Answers that operators have taught a base. The version counts their changes, so that every node sees one at once.
CREATE TABLE taught_answers (
    id         {id},
    base       TEXT NOT NULL,
    question   TEXT NOT NULL DEFAULT '',
    answer     TEXT NOT NULL DEFAULT '',
    author     TEXT NOT NULL DEFAULT '',
    updated_at {int} NOT NULL DEFAULT 0
) {table};
CREATE INDEX taught_answers_by_base ON taught_answers (base, id);
CREATE TABLE taught_versions (
    base    TEXT PRIMARY KEY,
    version {int} NOT NULL
) {clustered};

-- A passage's embedding, by a hash of its text and model.
CREATE TABLE vectors (
    base   TEXT NOT NULL,
    key    {blob} NOT NULL,
    vector {blob} NOT NULL,
    PRIMARY KEY (base, key)
) {table};

-- A site's pages as they were last read. A reading is numbered by its time.
CREATE TABLE site_readings (
    site    TEXT PRIMARY KEY,
    number  {int} NOT NULL,
    skipped TEXT NOT NULL
) {table};
CREATE TABLE site_pages (
    site     TEXT NOT NULL,
    number   {int} NOT NULL,
    place    {int} NOT NULL,
    document TEXT NOT NULL,
    PRIMARY KEY (site, number, place)
) {table};

-- Turns that an agent's knowledge had no answer for. The question is read from the entries with after < seq <= last.
CREATE TABLE gaps (
    id              {id},
    conversation_id {int} NOT NULL,
    channel         TEXT NOT NULL,
    after_seq       {int} NOT NULL,
    last_seq        {int} NOT NULL,
    at              {int} NOT NULL,
    summed_up       {bool} NOT NULL DEFAULT FALSE
) {table};
CREATE INDEX gaps_unsummed ON gaps (at, channel) WHERE NOT summed_up;
CREATE UNIQUE INDEX gaps_by_conversation ON gaps (conversation_id, last_seq);
CREATE INDEX gaps_by_channel ON gaps (channel, id);

-- The operators whom an owner has invited. ledger.Member explains life and stamp.
CREATE TABLE operators (
    id            TEXT PRIMARY KEY,
    -- JSON.
    profile       TEXT NOT NULL,
    life          TEXT NOT NULL,
    stamp         TEXT NOT NULL,
    -- An argon2id hash, or empty.
    password      TEXT NOT NULL DEFAULT '',
    -- The digest of an invitation's secret, or empty.
    invitation    TEXT NOT NULL DEFAULT '',
    invited_until {int} NOT NULL DEFAULT 0
) {table};

CREATE TABLE api_tokens (
    id         {id},
    digest     TEXT NOT NULL,
    operator   TEXT NOT NULL,
    life       TEXT NOT NULL,
    name       TEXT NOT NULL,
    created_at {int} NOT NULL,
    used_at    {int} NOT NULL DEFAULT 0
) {table};
CREATE UNIQUE INDEX api_tokens_by_digest ON api_tokens (digest);
CREATE INDEX api_tokens_by_life ON api_tokens (life, id);

-- Who an operator is at a provider of single sign-on.
CREATE TABLE identities (
    issuer  TEXT NOT NULL,
    subject TEXT NOT NULL,
    life    TEXT NOT NULL,
    PRIMARY KEY (issuer, subject)
) {clustered};
CREATE UNIQUE INDEX identities_by_life ON identities (life, issuer);

-- When an allowance of wrong passwords is whole again.
CREATE TABLE password_guesses (
    key      {blob} PRIMARY KEY,
    whole_at {int} NOT NULL
) {clustered};
CREATE INDEX password_guesses_by_age ON password_guesses (whole_at);

CREATE TABLE account_changes (
    id       {id},
    at       {int} NOT NULL,
    actor    TEXT NOT NULL,
    operator TEXT NOT NULL,
    action   TEXT NOT NULL,
    detail   TEXT NOT NULL
) {table};
CREATE INDEX account_changes_by_time ON account_changes (at);

-- Edits and deletions that came before their message, which may yet come.
CREATE TABLE early_revisions (
    id          {id},
    channel     TEXT NOT NULL,
    message_key {blob} NOT NULL,
    at          {int} NOT NULL,
    -- JSON.
    event       TEXT NOT NULL
) {table};
CREATE INDEX early_revisions_by_message ON early_revisions (message_key, id);
CREATE INDEX early_revisions_by_age ON early_revisions (channel, at);

-- A channel's unanswered messages are the sum of its parts, so that two transactions seldom want the same row.
CREATE TABLE waiting_counts (
    channel TEXT NOT NULL,
    part    {int} NOT NULL,
    waiting {int} NOT NULL,
    PRIMARY KEY (channel, part)
) {clustered};
INSERT INTO waiting_counts (channel, part, waiting) SELECT channel, 0, waiting FROM tallies;
ALTER TABLE tallies DROP COLUMN waiting;

-- Who should come, and until when the conversation is out of the queues.
ALTER TABLE conversations ADD COLUMN assignee TEXT NOT NULL DEFAULT '';
ALTER TABLE conversations ADD COLUMN snoozed_until {int} NOT NULL DEFAULT 0;
CREATE INDEX conversations_by_assignee ON conversations (assignee, channel, queue, activity_at, id) WHERE assignee <> '';
CREATE INDEX conversations_snoozed ON conversations (channel, queue, activity_at, id) WHERE snoozed_until > 0;
-- Whose turn it last was under assign_to.
ALTER TABLE tallies ADD COLUMN last_assignee TEXT NOT NULL DEFAULT '';
CREATE TABLE away (
    operator TEXT PRIMARY KEY,
    since    {int} NOT NULL
) {clustered};

-- A row repeats its conversation's place in the queues, so that a tag's list is a merge of runs like any other.
CREATE TABLE tags (
    conversation_id {int} NOT NULL,
    tag             TEXT NOT NULL,
    channel         TEXT NOT NULL,
    queue           TEXT NOT NULL,
    activity_at     {int} NOT NULL,
    PRIMARY KEY (conversation_id, tag)
) {clustered};
CREATE INDEX tags_by_activity ON tags (channel, tag, queue, activity_at, conversation_id);

-- Who has a conversation open.
CREATE {unlogged} TABLE presence (
    conversation_id {int} NOT NULL,
    operator        TEXT NOT NULL,
    name            TEXT NOT NULL,
    typing          {bool} NOT NULL,
    at              {int} NOT NULL,
    PRIMARY KEY (conversation_id, operator)
) {table};

-- One for each close that was rated. The operator is who answered last, and is empty for the agent.
CREATE TABLE ratings (
    conversation_id {int} NOT NULL,
    close_seq       {int} NOT NULL,
    channel         TEXT NOT NULL,
    at              {int} NOT NULL,
    score           {int} NOT NULL,
    operator        TEXT NOT NULL,
    PRIMARY KEY (conversation_id, close_seq)
) {clustered};
CREATE INDEX ratings_by_time ON ratings (channel, at);
-- The last operator who replied.
ALTER TABLE summaries ADD COLUMN operator TEXT NOT NULL DEFAULT '';

-- A contact that was merged keeps its row, so that a split gives back its name and attributes.
CREATE TABLE contacts (
    id          {id},
    name        TEXT NOT NULL DEFAULT '',
    -- JSON.
    attributes  TEXT NOT NULL DEFAULT '{}',
    merged_into {int} NOT NULL DEFAULT 0
) {table};
CREATE INDEX contacts_merged ON contacts (merged_into, id) WHERE merged_into > 0;
CREATE TABLE contact_parties (
    id         {id},
    channel    TEXT NOT NULL,
    party_id   TEXT NOT NULL,
    contact_id {int} NOT NULL,
    -- The contact that it has by itself.
    home_id    {int} NOT NULL,
    name       TEXT NOT NULL,
    kind       TEXT NOT NULL,
    verified   {bool} NOT NULL,
    address    TEXT NOT NULL,
    -- When its latest conversation began.
    seen_at    {int} NOT NULL,
    -- Its rows in contact_words, each after a space.
    words      TEXT NOT NULL DEFAULT ''
) {table};
CREATE UNIQUE INDEX contact_parties_by_id ON contact_parties (party_id, channel);
CREATE INDEX contact_parties_by_contact ON contact_parties (contact_id);
CREATE INDEX contact_parties_by_time ON contact_parties (channel, seen_at, id);
CREATE INDEX contact_parties_by_address ON contact_parties (address) WHERE address <> '';
-- Bytes, since both engines order those alike, and a prefix is then a range.
CREATE TABLE contact_words (
    word  {blob} NOT NULL,
    party {int} NOT NULL,
    PRIMARY KEY (word, party)
) {clustered};
-- Others' conversations in which a party has written.
CREATE TABLE contact_guests (
    party           {int} NOT NULL,
    conversation_id {int} NOT NULL,
    PRIMARY KEY (party, conversation_id)
) {clustered};
CREATE INDEX contact_guests_by_conversation ON contact_guests (conversation_id);
-- Each move of a party from one contact to another.
CREATE TABLE contact_moves (
    id       {id},
    party    {int} NOT NULL,
    action   TEXT NOT NULL,
    from_id  {int} NOT NULL,
    to_id    {int} NOT NULL,
    operator TEXT NOT NULL,
    at       {int} NOT NULL
) {table};
CREATE INDEX contact_moves_by_party ON contact_moves (party);
CREATE INDEX contact_moves_by_origin ON contact_moves (from_id);
