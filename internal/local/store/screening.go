package store

import (
	"signoff/client"
	"signoff/internal/rules"
)

// Screen says what the deny and ask rules make of calls that an agent would run without asking. It writes nothing.
func (tx *Tx) Screen(agent string, screening client.Screening) (client.Restrictions, error) {
	set := tx.rules().set
	call := rules.Call{
		Agent: agent, Server: screening.Server, Project: screening.Project,
		Tool: screening.Tool, Arguments: screening.Arguments, LinksOn: tx.store.rulebook.file.LinksOn,
		Setting: screening.Setting,
	}
	project, err := tx.findProject(screening.Project)
	if err != nil {
		return client.Restrictions{}, err
	}
	if project != nil {
		call.Project = project.Name
	}
	return client.Restrictions{Tools: set.RestrictedTools(call), Applies: call.Tool != "" && set.Restricts(call)}, nil
}
