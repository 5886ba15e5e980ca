package inbox

import (
	"maps"
	"slices"
	"time"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/journal"
	"signoff/internal/lists"
	"signoff/internal/query"
)

// Source is one runtime as the lists know it: who the viewer is there, and what its polls have found.
type Source struct {
	// Name is short and unique among the sources. Title also gives the address.
	Name, Title string
	// Colour names the colour that its profile gives it, if any.
	Colour string
	Viewer approval.Viewer
	Names  approval.Names
	// Skew is how far the runtime's clock is ahead of this machine's.
	Skew time.Duration
	// AsOf is the runtime's time at the latest read. A search's ages count back from it.
	AsOf time.Time
	// Sessions is from their last good read, and zero before that. Only signoff's own runtime has any.
	Sessions client.Sessions
	// SessionsProblem is why their latest read failed.
	SessionsProblem string

	coverage query.Coverage
	covers   query.Filter
	polls    int
	// newest is the latest arrival so far. An older one that comes into view was only out of reach.
	newest time.Time
	// closed keeps a poll that was already under way from bringing a decided approval back.
	closed    map[string]int
	attempts  journal.AttemptIndex
	handOvers map[string]*approval.HandOver
}

// Coverage is that of the latest finished reading, or Partial before the first.
func (s *Source) Coverage() query.Coverage { return s.coverage }

// Now turns this machine's time into the runtime's.
func (s *Source) Now(local time.Time) time.Time { return local.Add(s.Skew) }

// Narrow gives the filter as this runtime can be asked it, and whether any of its approvals can pass.
func (s *Source) Narrow(filter query.Filter) (query.Filter, bool) {
	if filter.Deployment != "" && filter.Deployment != s.Name {
		return query.Filter{}, false
	}
	if filter.Project != "" {
		at := slices.IndexFunc(s.Names.Projects, func(project client.Project) bool {
			return project.Called(filter.Project) || approval.SameID(project.ID, filter.Project)
		})
		if at < 0 {
			return query.Filter{}, false
		}
		filter.ProjectID = s.Names.Projects[at].ID
	}
	filter.Deployment, filter.Project = "", ""
	return filter, true
}

// Covers reports whether all that passes the filter's remote part has been read.
func (s *Source) Covers(filter query.Filter) bool {
	filter, passes := s.Narrow(filter)
	if !passes || s.coverage == query.Complete {
		return true
	}
	return s.covers.Remote() && filter.SameQuery(s.covers)
}

func (s *Source) decided(id string) bool {
	attempt := s.attempts[id]
	return attempt.Item != nil && attempt.Closed
}

// KnownClosed reports whether an approval has closed, whatever an older reading of it says.
func (s *Source) KnownClosed(id string) bool {
	_, closed := s.closed[id]
	return closed || s.decided(id)
}

func (s *Source) rememberClosed(id string) {
	if s.closed == nil {
		s.closed = map[string]int{}
	}
	s.closed[id] = s.polls
}

// Freshness is how far a source's rows can be trusted.
type Freshness struct {
	// ReadAt is when the latest read ended well. It is zero before the first.
	ReadAt time.Time
	// Problem is why the latest read failed.
	Problem string
	// Overdue is true when a read is taking longer than it should.
	Overdue bool
}

// Stale reports whether the rows may be out of date.
func (f Freshness) Stale() bool { return f.Problem != "" || f.Overdue }

// HandOver is nil for an approval that was not sent on, and until the earlier ones have been read.
func (s *Source) HandOver(e *approval.Entry) *approval.HandOver {
	if e.EscalatedFrom == "" {
		return nil
	}
	return s.handOvers[e.ID]
}

// FirstAsked is when the agent began to wait for an approval, by the runtime's clock.
func (s *Source) FirstAsked(e *approval.Entry) time.Time { return e.FirstAsked(s.HandOver(e)) }

// LearnHandOvers takes in hand-overs by their approval's id.
func (s *Source) LearnHandOvers(found map[string]*approval.HandOver) {
	if s.handOvers == nil {
		s.handOvers = map[string]*approval.HandOver{}
	}
	maps.Copy(s.handOvers, found)
}

// UnreadHandOvers gives the entries that wait and were sent on, and whose earlier approvals have not been read.
func (s *Source) UnreadHandOvers(entries []*approval.Entry) []*approval.Entry {
	return lists.Filter(entries, func(e *approval.Entry) bool { return e.HandedOver() && s.HandOver(e) == nil })
}
