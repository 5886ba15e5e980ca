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

-- A standing approval's ends_at is NULL once it has ended. arguments is NULL where it covers commands.
CREATE TABLE standing (
  id TEXT PRIMARY KEY,
  agent TEXT NOT NULL,
  session TEXT NOT NULL,
  ends_at INTEGER,
  doc TEXT NOT NULL,
  arguments TEXT
);
CREATE INDEX standing_due ON standing (ends_at) WHERE ends_at IS NOT NULL;
CREATE INDEX standing_live ON standing (agent, session) WHERE ends_at IS NOT NULL;
