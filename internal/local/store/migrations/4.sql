-- The coding agents' sessions, as their hosts' events tell of them.
CREATE TABLE sessions (
  revision INTEGER PRIMARY KEY AUTOINCREMENT, -- new with each change
  agent TEXT NOT NULL,
  id TEXT NOT NULL,
  tier INTEGER NOT NULL,
  heard_at INTEGER NOT NULL,
  ends_at INTEGER NOT NULL, -- when it leaves the list
  doc TEXT NOT NULL,
  UNIQUE (agent, id)
);

-- The tiers above standard that a session's requests have had. A request may come before the session's first report.
CREATE TABLE session_tiers (agent TEXT, id TEXT, tier INTEGER, PRIMARY KEY (agent, id, tier)) WITHOUT ROWID;

-- True while the approval holds lines of the files that its call edits, which a prune removes.
ALTER TABLE approvals ADD COLUMN has_excerpts INTEGER NOT NULL DEFAULT FALSE;
