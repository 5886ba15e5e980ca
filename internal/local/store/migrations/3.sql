-- The texts of a rules file that were read while it was still settling. See rulebook.go.
CREATE TABLE settling_rules (path TEXT NOT NULL, text TEXT NOT NULL);

-- Each message is stored once for its agent. See conversations.go.
-- The step in migrate3.go empties copied_messages, and drops it.
ALTER TABLE messages RENAME TO copied_messages;
CREATE TABLE messages (id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE, doc TEXT NOT NULL);
-- The columns messages and passages are JSON arrays of ids. A conversation that was pruned has NULL.
CREATE TABLE passages (id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE, messages TEXT NOT NULL);
ALTER TABLE conversations ADD COLUMN passages TEXT;
-- The time of each message that has none, or a later one.
ALTER TABLE conversations ADD COLUMN latest INTEGER;

-- From this format on a doc may be packed, so SQL cannot look into it. See pack.go.
ALTER TABLE approvals ADD COLUMN conversation_id TEXT;
ALTER TABLE approvals ADD COLUMN tool_version TEXT;
UPDATE approvals SET
  conversation_id = doc ->> '$.subjectRef.conversationId', tool_version = doc ->> '$.subjectRef.toolVersion';

-- One row. While unfinished is above 0, the file may still hold bytes of what a prune removed.
CREATE TABLE pruning (finished_at INTEGER NOT NULL, unfinished INTEGER NOT NULL);
INSERT INTO pruning VALUES (0, 0);

-- These end a standing approval although the clock was set back. See outlived in standing.go.
ALTER TABLE standing ADD COLUMN ends_uptime INTEGER;
ALTER TABLE standing ADD COLUMN used_at INTEGER;
UPDATE standing SET used_at = unixepoch(doc ->> 'createdAt') * 1000000;
