package views

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/inbox"
	"signoff/internal/lists"
	"signoff/internal/secret"
	"signoff/internal/wording"
)

const (
	// AgentLines is the height of one agent's row.
	AgentLines = 2
	// stateCells fits the longest state, and a gap.
	stateCells = 17
)

func agentState(a *inbox.Agent) Text {
	switch a.State {
	case client.SessionWaiting:
		return Warn.Of("◉ waits for you")
	case client.SessionFinished:
		if a.Note != "" {
			return Warn.Of("▲ has finished")
		}
		return Good.Of("✓ has finished")
	case client.SessionWorking:
		return Accent.Of("● working")
	case client.SessionIdle:
		return Dim.Of("○ waits for you")
	case client.SessionGone:
		return Dim.Of("× gone")
	case client.SessionUnknown:
	}
	return Warn.Of("? not known")
}

// agentName is the repository and the branch, or for an agent that works in no folder, its name.
func agentName(a *inbox.Agent, style Style) Text {
	if a.Place.Folder == "" {
		return style.Of(cmp.Or(a.Agent, "A run"))
	}
	return style.Of(a.Place.Project()).And(Plain, strings.TrimRight(" "+a.Place.Branch, " "))
}

// ending is as much of a message's end as fits on a line, since a question or a conclusion comes last.
func ending(message string, width int) Text {
	// Secrets are masked first, since they could not be told once they are cut.
	const searched = 4 << 10
	end := secret.Mask(strings.ToValidUTF8(message[max(len(message)-searched, 0):], ""))
	end = strings.Join(strings.Fields(end), " ")
	excess := ansi.StringWidth(end) - width
	if excess <= 0 && len(message) <= searched {
		return Plain.Of(end)
	}
	end = ansi.TruncateLeft(end, excess+len("... "), "")
	return Dim.Of("… ").And(Plain, end[strings.IndexByte(end, ' ')+1:])
}

// agentNews is the latest that a person needs to know of an agent.
func agentNews(a *inbox.Agent, width int) Text {
	switch {
	case len(a.Requests) > 1:
		return Plain.Of(wording.Count(len(a.Requests), "approval"))
	case len(a.Requests) == 1:
		return Plain.Of(Summary(a.Requests[0].Entry, width))
	}
	return ending(cmp.Or(a.Note, a.Message), width)
}

func agentTask(a *inbox.Agent) Text {
	if a.Run != "" {
		return Dim.Of("run " + approval.ShortID(a.Run))
	}
	return Dim.Of(a.Task)
}

// Agents draws each agent: its state, place and task, and under those who it is and its latest words.
func (t *Theme) Agents(agents []*inbox.Agent, cursor int, named bool, now time.Time, width int) []Line {
	var lines []Line
	for i, a := range agents {
		bar, style := cursorBar(i == cursor), Strong
		if i == cursor {
			style = Title
		}
		age := Dim.Of(wording.Span(a.Source.Now(now).Sub(a.Since)))
		if named {
			age = slices.Concat(SourceName(a.Source), Plain.Of(" "), age)
		}
		var who Text
		if a.Place.Folder != "" {
			who = Dim.Of("  " + cmp.Or(a.Host, a.Agent))
		}
		lead := t.columns(width, cell{bar, 0})
		state := t.columns(stateCells, cell{agentState(a), stateCells})
		news := agentNews(a, width-lead.width-stateCells)
		about := slices.Concat(agentName(a, style), Plain.Of("  "), agentTask(a))
		lines = append(lines,
			lead.join(state).join(t.Spread(about, age, width-lead.width-stateCells)),
			lead.join(t.columns(width-lead.width, cell{who, stateCells}, cell{news, 0})))
	}
	return lines
}

// AgentDetail has an agent's task and last message in full.
func AgentDetail(a *inbox.Agent) Layout {
	return layout(func(w *writer) {
		where := Dim.Of(a.Place.Short(a.Place.Folder))
		w.para(dotted(agentState(a), Plain.Of(a.Agent), where))
		if a.WaitsInWindow() {
			w.para(Plain.Of("A prompt is up in its own window: " + a.Note))
		} else if a.Note != "" {
			w.para(Plain.Of(a.Note))
		}
		if len(a.Requests) > 0 {
			w.section("In the Inbox")
		}
		for _, row := range a.Requests {
			if !w.full() {
				w.put(w.Fit(Plain.Of(Summary(row.Entry, w.width)), w.width))
			}
		}
		for _, part := range []struct{ title, text string }{{"Last message", a.Message}, {"Task", a.Task}} {
			if part.text != "" {
				w.section(part.title)
				w.para(Plain.Of(part.text))
			}
		}
	})
}

func needsPerson(a *inbox.Agent) bool { return a.WaitsInWindow() || a.State == client.SessionFinished }

// AgentsNote counts the agents that need a person outside the Inbox. It is nil if none does.
func AgentsNote(agents []*inbox.Agent) Text {
	prompting := lists.Count(agents, (*inbox.Agent).WaitsInWindow)
	finished := lists.Count(agents, needsPerson) - prompting
	var note Text
	if prompting > 0 {
		note = Warn.Of(wording.Count(prompting, "agent") + " at a prompt")
	}
	if finished > 0 {
		note = dotted(note, Accent.Of(wording.Count(finished, "agent")+" finished"))
	}
	return note
}

// AgentsToSee gives a line for each of the first few agents that AgentsNote counts.
func AgentsToSee(agents []*inbox.Agent) (lines []Text) {
	const most, longest = 4, 72
	for _, a := range agents {
		if len(lines) < most && needsPerson(a) {
			lines = append(lines, dotted(agentState(a), agentName(a, Strong), agentNews(a, longest)))
		}
	}
	return lines
}
