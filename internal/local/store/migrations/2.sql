-- The process that hears a request's asker. See leases.go.
ALTER TABLE requests ADD COLUMN keeper TEXT;

-- Each approval's latest change. AUTOINCREMENT keeps a revision from being used twice.
CREATE TABLE changes (
  revision INTEGER PRIMARY KEY AUTOINCREMENT,
  approval_id TEXT NOT NULL UNIQUE,
  run_id TEXT NOT NULL,
  status TEXT NOT NULL,
  tier INTEGER NOT NULL
);

-- The last text of each rules file that had no mistake in it.
CREATE TABLE good_rules (path TEXT PRIMARY KEY, text TEXT NOT NULL);

-- A standing approval's ends_at is NULL once it has ended. tier and identity are those of the call it was made with.
CREATE TABLE standing (
  id TEXT PRIMARY KEY,
  agent TEXT NOT NULL,
  session TEXT NOT NULL,
  tier INTEGER NOT NULL,
  ends_at INTEGER,
  identity BLOB NOT NULL,
  doc TEXT NOT NULL
);
CREATE INDEX standing_due ON standing (ends_at) WHERE ends_at IS NOT NULL;
CREATE INDEX standing_live ON standing (agent, session) WHERE ends_at IS NOT NULL;
