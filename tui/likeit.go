package tui

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/inbox"
	"signoff/internal/wording"
	"signoff/keymap"
	"signoff/views"
)

// standingLives is the times that a standing approval can be given.
var standingLives = []time.Duration{
	5 * time.Minute, 15 * time.Minute, client.DefaultStandingLife, 4 * time.Hour, 8 * time.Hour, 24 * time.Hour,
}

// likeIt is a step's "and calls like it". The zero value is off.
type likeIt struct {
	// offers is nil while it is off, and picked is the one in force.
	offers  []client.StandingOffer
	picked  int
	life    time.Duration
	reading bool
}

func (l *likeIt) on() bool { return l.offers != nil }

func (l *likeIt) request() *client.NewStanding {
	return &client.NewStanding{Commands: l.offers[l.picked].Commands, LifeMs: l.life.Milliseconds()}
}

// lengthen moves to a longer time, or with a negative step to a shorter one.
func (l *likeIt) lengthen(steps int) {
	l.life = standingLives[within(slices.Index(standingLives, l.life)+steps, len(standingLives))]
}

// nextScope turns "and calls like it" on with the narrowest scope, goes on to each wider one, and then turns it off.
func (s *step) nextScope() action {
	switch {
	case s.verdict != client.Approve:
		return say(views.Warn, "Only an approval can cover calls like this one.")
	case s.single == nil:
		return say(views.Warn, "A standing approval is made from one call: approve one on its own.")
	case !s.single.row.Source.Viewer.KeepsStanding:
		return say(views.Warn, whyNoStanding)
	case s.rationale.arguments != "":
		return say(views.Warn, "A changed call is approved on its own. Undo the change to cover calls like it.")
	case s.likeIt.reading:
		return nil
	case !s.likeIt.on():
		return s.readOffers()
	case s.likeIt.picked+1 < len(s.likeIt.offers):
		s.likeIt.picked++
	default:
		s.likeIt = likeIt{}
	}
	s.retarget()
	return nil
}

// offersMsg is the scopes that a step can offer.
type offersMsg struct {
	step  *step
	found *client.StandingOffers
	err   error
}

func (s *step) readOffers() action {
	s.likeIt.reading = true
	on, id := s.single.on, s.single.row.ID
	return command(func() tea.Msg {
		found, err := on.API.StandingOffers(on.Context(), id)
		return offersMsg{s, found, err}
	})
}

func (s *step) addOffers(read offersMsg) action {
	s.likeIt = likeIt{}
	switch {
	case read.err != nil:
		return say(views.Bad, "What calls like it would be cannot be read. "+client.Explain(read.err))
	case len(read.found.Offers) == 0:
		return say(views.Warn, read.found.WhyNone)
	}
	s.likeIt = likeIt{offers: read.found.Offers, life: client.DefaultStandingLife}
	s.retarget()
	return nil
}

// retarget makes targets of the calls that already wait and that the scope covers.
func (s *step) retarget() {
	s.targets = s.single
	s.changedAt = time.Now()
	s.seen = seenFindings{}
	if !s.likeIt.on() || len(s.likeIt.offers[s.likeIt.picked].Waiting) == 0 {
		return
	}
	origin, covered := s.single.row, map[string]bool{}
	for _, id := range s.likeIt.offers[s.likeIt.picked].Waiting {
		covered[id] = true
	}
	selection := selectTargets(s.inbox, s.deployments, client.Approve, func(row *inbox.Row) bool {
		return row == origin || row.Source == origin.Source && covered[row.ID]
	})
	if slices.Contains(selection.Rows, origin) {
		for _, row := range selection.Rows {
			row.Swept = row.Swept || !row.Chosen && row != origin
		}
		s.targets = newBatchTargets(s, selection)
	}
}

// describeLikeIt spells out the standing approval that Enter would make.
func (s *step) describeLikeIt(box *views.Box) {
	if s.likeIt.reading && box.Obstacle == "" {
		box.Obstacle = "Reading what calls like it would be…"
	}
	if !s.likeIt.on() {
		return
	}
	scope := approval.StandingScope(s.likeIt.offers[s.likeIt.picked].StandingScope, "these arguments")
	box.Terms = "▲ And for " + wording.Span(s.likeIt.life) + " nobody is asked about " + scope + "."
	switch {
	case box.Obstacle != "" || s.targets == targets(s.single):
	case s.single.obstacle() != "":
		// The standing approval goes with the decision on this call, so the others alone would not make it.
		box.Obstacle = "The call that the others are like cannot be approved. " + s.single.obstacle()
	case s.rationale.dropped[s.single.row.Key()]:
		box.Obstacle = "The call that the others are like is dropped. Take it back, or turn this off with " +
			keymap.Key(keymap.LikeIt) + "."
	}
}

func (s *step) likeItHints() []views.Hint {
	next := views.Hint{Action: keymap.LikeIt, Label: "only this call"}
	if s.likeIt.picked+1 < len(s.likeIt.offers) {
		next.Label = "wider"
	}
	return []views.Hint{next, {Action: keymap.Up, Label: "longer"}, {Action: keymap.Down, Label: "shorter"}}
}
