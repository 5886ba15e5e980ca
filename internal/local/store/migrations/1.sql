-- A doc column holds the record as the API serves it; the other columns exist to find it.
-- Times are microseconds since 1970.

CREATE TABLE tenant (id TEXT NOT NULL, org_id TEXT NOT NULL, signing_seed BLOB NOT NULL);

CREATE TABLE people (id TEXT PRIMARY KEY, tenant_admin INTEGER NOT NULL, doc TEXT NOT NULL);
CREATE TABLE reviewers (id TEXT PRIMARY KEY, user_id TEXT NOT NULL UNIQUE, doc TEXT NOT NULL);
CREATE TABLE tokens (hash BLOB PRIMARY KEY, doc TEXT NOT NULL);
CREATE TABLE projects (slug TEXT PRIMARY KEY, doc TEXT NOT NULL);

-- No two approvals share a created_at, so it is at once the key, the order and the cursor.
CREATE TABLE approvals (
  created_at INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  chain_id TEXT NOT NULL, -- the first approval of its escalation chain
  open INTEGER NOT NULL,
  status TEXT NOT NULL,
  tier INTEGER NOT NULL,
  project_id TEXT,
  assigned_to TEXT,
  decided_by TEXT,
  run_id TEXT,
  wait_token TEXT,
  expires_at INTEGER NOT NULL,
  doc TEXT NOT NULL
);
CREATE INDEX approvals_due ON approvals (expires_at) WHERE open;
CREATE INDEX approvals_all ON approvals (status, tier, created_at);
CREATE INDEX approvals_project ON approvals (project_id, status, tier, created_at) WHERE project_id IS NOT NULL;
CREATE INDEX approvals_assigned ON approvals (assigned_to, status, tier, created_at, project_id) WHERE assigned_to IS NOT NULL;
CREATE INDEX approvals_decided ON approvals (decided_by, status, tier, created_at) WHERE decided_by IS NOT NULL;
CREATE INDEX approvals_decided_in ON approvals (decided_by, project_id, status, tier, created_at) WHERE decided_by IS NOT NULL;
CREATE INDEX approvals_run ON approvals (run_id) WHERE run_id IS NOT NULL;
CREATE INDEX approvals_wait ON approvals (wait_token) WHERE wait_token IS NOT NULL;

CREATE TABLE runs (id TEXT PRIMARY KEY, parent_id TEXT, doc TEXT NOT NULL);
CREATE INDEX runs_parent ON runs (parent_id) WHERE parent_id IS NOT NULL;
CREATE TABLE journal (run_id TEXT, sequence INTEGER, doc TEXT NOT NULL, PRIMARY KEY (run_id, sequence)) WITHOUT ROWID;

CREATE TABLE conversations (id TEXT PRIMARY KEY, doc TEXT NOT NULL);
CREATE TABLE messages (conversation_id TEXT, sequence INTEGER, doc TEXT NOT NULL, PRIMARY KEY (conversation_id, sequence));
CREATE TABLE promotions (id TEXT PRIMARY KEY, agent TEXT NOT NULL, approval_id TEXT NOT NULL UNIQUE, doc TEXT NOT NULL);

-- A tool that came with an agent's request has a digest, and is served by its version only.
CREATE TABLE tools (id TEXT, version TEXT, digest BLOB UNIQUE, doc TEXT NOT NULL, PRIMARY KEY (id, version));

-- A request shares its id with the run that waits for it. Its lease ends with that run.
CREATE TABLE requests (id TEXT PRIMARY KEY, agent TEXT NOT NULL, digest BLOB NOT NULL, lease INTEGER NOT NULL, lease_ends INTEGER);
CREATE INDEX requests_due ON requests (lease_ends) WHERE lease_ends IS NOT NULL;
CREATE INDEX requests_live ON requests (agent) WHERE lease_ends IS NOT NULL;

CREATE TABLE events (id INTEGER PRIMARY KEY, at INTEGER NOT NULL, agent TEXT, chain_id TEXT, run_id TEXT, batch TEXT, doc TEXT NOT NULL);
CREATE INDEX events_chain ON events (chain_id) WHERE chain_id IS NOT NULL;

CREATE TABLE replays (scope BLOB PRIMARY KEY, digest BLOB NOT NULL, at INTEGER NOT NULL, answer BLOB NOT NULL);
CREATE INDEX replays_age ON replays (at);
