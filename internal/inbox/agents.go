package inbox

import (
	"cmp"
	"slices"
	"strings"

	"signoff/client"
	"signoff/internal/query"
)

// Agent is a session that reports, or else a session or a run that is known only by its open approvals.
type Agent struct {
	client.Session
	Source *Source
	// Run is the id of a run that stands in for a session.
	Run string
	// Requests is its open approvals.
	Requests []*Row
}

// AgentKey tells one agent from another.
type AgentKey struct {
	source             *Source
	name, session, run string
}

// Key stays the same when the agent's state changes.
func (a *Agent) Key() AgentKey { return AgentKey{a.Source, a.Agent, a.ID, a.Run} }

// Search finds its approvals.
func (a *Agent) Search() string {
	if a.Run != "" {
		return query.Term("run", a.Run)
	}
	return query.Term("agent", a.Agent) + " " + query.Term("session", a.ID)
}

// WaitsInWindow reports whether a prompt of its host's is up that the Inbox has no request for.
func (a *Agent) WaitsInWindow() bool { return a.State == client.SessionWaiting && len(a.Requests) == 0 }

// agentOf describes the agent that asks for an approval. It has neither a session nor a run if the approval names none.
func agentOf(row *Row) Agent {
	agent := Agent{Source: row.Source}
	agent.Session = client.Session{Agent: row.Agent, ID: row.Session, Place: row.Setting.Place}
	if row.Session == "" {
		agent.Run = row.Provenance.RunID
	}
	return agent
}

// Sessions lists the agents that report, with their open approvals. Those that need a person come first.
func (in *Inbox) Sessions(sources []*Source) []*Agent { return in.agents(sources, false) }

// Agents is Sessions, and every other session or run that has an open approval.
func (in *Inbox) Agents(sources []*Source) []*Agent { return in.agents(sources, true) }

func (in *Inbox) agents(sources []*Source, withOthers bool) (agents []*Agent) {
	byKey := map[AgentKey]*Agent{}
	add := func(agent Agent) {
		byKey[agent.Key()] = &agent
		agents = append(agents, &agent)
	}
	for _, source := range sources {
		for _, session := range source.Sessions.Items {
			if source.SessionsProblem != "" && session.State != client.SessionGone {
				session.State, session.Note = client.SessionUnknown, "It could not be read again."
			}
			add(Agent{Session: session, Source: source})
		}
	}
	if len(agents) == 0 && !withOthers {
		return nil
	}
	for _, row := range in.all {
		asker := agentOf(row)
		if row.Gone() || asker.ID+asker.Run == "" {
			continue
		}
		if byKey[asker.Key()] == nil && withOthers {
			add(asker)
		}
		if agent := byKey[asker.Key()]; agent != nil {
			agent.addRequest(row)
		}
	}
	// Gemini CLI leaves such a session behind when it restarts in a folder that was just trusted.
	agents = slices.DeleteFunc(agents, func(a *Agent) bool {
		return a.State == client.SessionGone && a.Task+a.Message == "" && len(a.Requests) == 0
	})
	slices.SortStableFunc(agents, compareAgents)
	return agents
}

// addRequest leaves one that has gone as it is: its request is about to be withdrawn.
func (a *Agent) addRequest(row *Row) {
	if a.State != client.SessionGone && (len(a.Requests) == 0 || row.CreatedAt.Before(a.Since)) {
		a.State, a.Since, a.Note = client.SessionWaiting, row.CreatedAt, ""
	}
	a.Requests = append(a.Requests, row)
}

// compareAgents goes by state, and then by who has been in it longest. Runs come last: the Inbox says all of them.
func compareAgents(a, b *Agent) int {
	rank := func(agent *Agent) int {
		if agent.Run != "" {
			return len(client.SessionStates)
		}
		return slices.Index(client.SessionStates, agent.State)
	}
	since := a.Since.Add(-a.Source.Skew).Compare(b.Since.Add(-b.Source.Skew))
	return cmp.Or(cmp.Compare(rank(a), rank(b)), since, strings.Compare(a.ID, b.ID))
}
