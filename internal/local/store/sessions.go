package store

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"signoff/client"
	"signoff/internal/rules"
)

const (
	// MaxSessions bounds a list, and what is kept for one agent.
	MaxSessions = 200
	// A session is listed for goneSessionLife once it has gone, and for silentSessionLife after its last report.
	goneSessionLife   = time.Hour
	silentSessionLife = 24 * time.Hour
)

// ReportSession records how a session of an agent's stands. Two agents' sessions never mix, whatever their ids.
func (tx *Tx) ReportSession(agent string, session client.Session) error {
	if err := checkSession(session); err != nil {
		return err
	}
	var before client.Session
	var doc []byte
	var tier int
	var heardAt int64
	const find = `SELECT doc, tier, heard_at FROM sessions WHERE agent = ? AND id = ?`
	if tx.row(find, []any{agent, session.ID}, &doc, &tier, &heardAt) {
		before = decode[client.Session](tx, doc)
	}
	// Words that were kept from a tier stay so.
	tier = max(tier, tx.sessionTier(agent, session))
	session.Agent, session.Role, session.Since = agent, client.Roles[tier-1], before.Since
	session = withEarlierWords(session, before)
	if session.State != before.State || !session.FinishedAt.Equal(before.FinishedAt) {
		session.Since = tx.Now
	}
	life := silentSessionLife
	if session.State == client.SessionGone {
		life = goneSessionLife
	}
	now, endsAt := tx.Now.UnixMicro(), tx.Now.Add(life).UnixMicro()
	if tx.doc(session) == string(doc) && !tx.lapsed(heardAt) {
		tx.exec(`UPDATE sessions SET heard_at = ?, ends_at = ? WHERE agent = ? AND id = ?`, now, endsAt, agent, session.ID)
		return nil
	}
	tx.exec(`REPLACE INTO sessions VALUES (NULL, ?, ?, ?, ?, ?, ?)`, agent, session.ID, tier, now, endsAt, tx.doc(session))
	tx.exec(`DELETE FROM sessions WHERE ends_at <= ? OR revision IN
		(SELECT revision FROM sessions WHERE agent = ? ORDER BY ends_at DESC LIMIT -1 OFFSET ?)`, now, agent, MaxSessions)
	tx.announced = true
	return nil
}

// withEarlierWords fills in what a report leaves out, as that of a resumed session does.
func withEarlierWords(session, before client.Session) client.Session {
	session.Task = cmp.Or(session.Task, before.Task)
	// An earlier turn's message would read as the answer of a turn that ended without one.
	if session.State != client.SessionFinished {
		session.Message = cmp.Or(session.Message, before.Message)
	}
	if session.State == client.SessionIdle && session.Task != "" {
		session.Note = "" // it would say that there is no task yet
	}
	return session
}

func checkSession(s client.Session) error {
	tooLong := func(text string) bool { return utf8.RuneCountInString(text) > client.MaxSessionText }
	switch {
	case s.ID == "":
		return BadInput("A session needs an id")
	case !slices.Contains(client.SessionStates, s.State):
		return BadInput("A session's state must be one of %v", client.SessionStates)
	case s.Role != "" && s.Role.Rank() == 0:
		return BadInput("requiredRole must be standard, senior or admin")
	case slices.ContainsFunc([]string{s.Task, s.Message, s.Note, s.Pane.Server}, tooLong):
		return BadInput("A session's texts can have up to %d characters each", client.MaxSessionText)
	}
	return cmp.Or(checkLength("id", s.ID), checkLength("host", s.Host), checkLength("project", s.Project),
		checkLength("machine", s.Pane.Machine), checkLength("pane", s.Pane.ID), checkSetting(client.Setting{Place: s.Place}))
}

// sessionTier is the rank that any request of the session would get: its own, or that of a rule for all its calls.
func (tx *Tx) sessionTier(agent string, session client.Session) int {
	anyCall := rules.Call{
		Agent: agent, Project: session.Project, Tool: "session", Arguments: []byte("{}"),
		Setting: client.Setting{Place: session.Place},
	}
	if project, _ := tx.findProject(session.Project); project != nil {
		anyCall.Project = project.Name
	}
	return max(client.Standard.Rank(), session.Role.Rank(), tx.rules().set.Judge(anyCall).Tier.Rank())
}

// raiseSession keeps a session from those who may not see one of its requests, whose conversation has the same words.
func (tx *Tx) raiseSession(approval *client.Approval) {
	if tier := approval.RequiredRole.Rank(); tier > client.Standard.Rank() {
		asker := gjson.GetManyBytes(approval.SubjectRef, "agentId", "session")
		tx.exec(`INSERT OR IGNORE INTO session_tiers VALUES (?, ?, ?)`, asker[0].Str, asker[1].Str, tier)
	}
}

func (tx *Tx) lapsed(heardAt int64) bool {
	return tx.Now.Sub(fromMicros(heardAt)) > client.SessionLease
}

// listedSessions ends a query for the ?3 sessions that changed last, of those that tier ?1 may see at the time ?2.
const listedSessions = ` FROM sessions WHERE tier <= ?1 AND ends_at > ?2
	AND NOT EXISTS (SELECT 1 FROM session_tiers t WHERE t.agent = sessions.agent AND t.id = sessions.id AND t.tier > ?1)
	ORDER BY revision DESC LIMIT ?3`

// SessionsRevision changes with the list that Sessions gives.
func (tx *Tx) SessionsRevision(upTo client.Role) string {
	args := []any{upTo.Rank(), tx.Now.UnixMicro(), MaxSessions + 1}
	var revision, heardAt int64
	digest := fnv.New64()
	for range tx.rows(`SELECT revision, heard_at`+listedSessions, args, &revision, &heardAt) {
		fmt.Fprintln(digest, revision, tx.lapsed(heardAt))
	}
	return fmt.Sprintf("%x.%s", digest.Sum64(), tx.store.Instance())
}

// Sessions lists those up to a tier. It leaves the items out if their revision is the known one.
func (tx *Tx) Sessions(upTo client.Role, known string) (list client.Sessions) {
	if list.Revision = tx.SessionsRevision(upTo); list.Revision == known {
		return list
	}
	args := []any{upTo.Rank(), tx.Now.UnixMicro(), MaxSessions + 1}
	var heardAt int64
	var doc []byte
	for range tx.rows(`SELECT doc, heard_at`+listedSessions, args, &doc, &heardAt) {
		session := decode[client.Session](tx, doc)
		if session.State != client.SessionGone && tx.lapsed(heardAt) {
			session.State, session.Since = client.SessionUnknown, fromMicros(heardAt)
			session.Note = "Its machine has stopped reporting."
		}
		list.Items = append(list.Items, session)
	}
	list.Cut = len(list.Items) > MaxSessions
	list.Items = list.Items[:min(len(list.Items), MaxSessions)]
	return list
}
