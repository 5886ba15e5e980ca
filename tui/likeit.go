package tui

import (
	"math"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/inbox"
	"signoff/internal/wording"
	"signoff/keymap"
	"signoff/views"
)

const (
	// sessionLife stands for the rest of an agent's session, whose end may never be heard of.
	sessionLife = 24 * time.Hour
	// always is the life of a scope that becomes a rule.
	always = time.Duration(math.MaxInt64)
	// atOnce is too short for anyone to see a step without its scope.
	atOnce = 100 * time.Millisecond
)

// standingLives is the times that a standing approval can be given.
var standingLives = []time.Duration{
	5 * time.Minute, 15 * time.Minute, client.DefaultStandingLife, 4 * time.Hour, 8 * time.Hour, sessionLife,
}

// keyNotes says how far the keys of a rule reach, where their names do not.
var keyNotes = map[string]string{
	"repo":    "  # and its worktrees, for any agent",
	"command": "  # with any arguments",
	"exactly": "  # with no more arguments",
	"edits":   "  # apart from protected files",
	"reads":   "  # and below, apart from credentials",
}

// likeIt is a step's "and calls like it". The zero value is off.
type likeIt struct {
	// offers is nil while it is off, and picked is the one in force.
	offers []client.StandingOffer
	picked int
	// wanted is the life that was asked for. An offer that cannot have it gets the nearest.
	wanted  time.Duration
	reading bool
	// whyLess says why no scope that recurs was chosen.
	whyLess string
	// set names a built-in rule set that would spare more questions than any offer.
	set string
}

func (l *likeIt) on() bool { return l.offers != nil }

// lives is those that the picked offer can have, shortest first.
func (l *likeIt) lives() (lives []time.Duration) {
	if l.offers[l.picked].Session != "" {
		lives = slices.Clone(standingLives)
	}
	if l.offers[l.picked].Rule != "" {
		lives = append(lives, always)
	}
	return lives
}

func (l *likeIt) life() time.Duration {
	lives := l.lives()
	return max(lives[0], min(l.wanted, lives[len(lives)-1]))
}

func (l *likeIt) request() *client.NewStanding {
	offer := l.offers[l.picked]
	if l.life() == always {
		return &client.NewStanding{Cover: offer.Cover, Rule: offer.Rule}
	}
	return &client.NewStanding{Cover: offer.Cover, LifeMs: l.life().Milliseconds()}
}

// waiting is the ids of the other calls that wait, and that it covers.
func (l *likeIt) waiting() []string {
	switch {
	case !l.on():
		return nil
	case l.life() == always:
		return l.offers[l.picked].WaitingForRule
	}
	return l.offers[l.picked].Waiting
}

// openForAlways opens the step, and goes on to the narrowest scope that is likely to recur.
func (s *step) openForAlways(row *inbox.Row) action {
	if !row.Source.Viewer.KeepsStanding {
		return say(views.Warn, whyNoStanding)
	}
	opening := s.openOnOne(row)
	s.alwaysAt = time.Now()
	if s.offersModes() {
		s.mode = client.AcceptEdits
		return opening
	}
	if s.rationale.arguments != "" {
		return sequence{opening, say(views.Warn, whyNotChanged)}
	}
	return sequence{opening, s.readOffers(true)}
}

// noteTyping tells the always key from the capital that starts a sentence, by how soon text follows it.
func (s *step) noteTyping() {
	s.typedOver = s.typedOver || time.Since(s.alwaysAt) < readingTime
}

// withAlwaysHint names the key beside the one that approves, where it can do more than that.
func withAlwaysHint(shown shownApproval, hints []views.Hint) []views.Hint {
	at := slices.IndexFunc(hints, func(hint views.Hint) bool { return hint.Action == keymap.Approve })
	if at < 0 || shown.entry == nil || !shown.source.Viewer.KeepsStanding || !shown.entry.IsCall() {
		return hints
	}
	return slices.Insert(hints, at+1, views.Hint{Action: keymap.Always})
}

// lengthen moves to a longer time, or with a negative step to a shorter one.
func (s *step) lengthen(steps int) action {
	lives, waiting := s.likeIt.lives(), s.likeIt.waiting()
	at := slices.Index(lives, s.likeIt.life()) + steps
	if at == len(lives) && s.likeIt.life() != always {
		return say(views.Dim, "No rule can be added for this: it will hardly come again, or the rules are a server's.")
	}
	s.likeIt.wanted = lives[within(at, len(lives))]
	if !slices.Equal(waiting, s.likeIt.waiting()) {
		s.retarget()
	}
	return nil
}

// pressSideways changes the scope. It leaves the arrows to a rationale once that has text to move in.
func (s *step) pressSideways(pressed keymap.Action) action {
	if !s.likeIt.on() || s.rationale.text != "" {
		return passOn{}
	}
	next := s.likeIt.picked + 1
	if pressed == keymap.Narrower {
		next = s.likeIt.picked - 1
	}
	if next >= 0 && next < len(s.likeIt.offers) {
		s.likeIt.picked, s.likeIt.whyLess = next, ""
		s.retarget()
	}
	return nil
}

const whyNotChanged = "A changed call is approved on its own. Undo the change to cover calls like it."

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
		return say(views.Warn, whyNotChanged)
	case s.likeIt.reading:
		return nil
	case !s.likeIt.on():
		return s.readOffers(false)
	case s.likeIt.picked+1 < len(s.likeIt.offers):
		s.likeIt.picked, s.likeIt.whyLess = s.likeIt.picked+1, ""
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
	// recurring is true if the step starts from the scope that recurs, and not from the very call.
	recurring bool
	askedAt   time.Time
}

func (s *step) readOffers(recurring bool) action {
	s.likeIt.reading = true
	on, id, askedAt := s.single.on, s.single.row.ID, time.Now()
	return command(func() tea.Msg {
		found, err := on.API.StandingOffers(on.Context(), id)
		return offersMsg{s, found, err, recurring, askedAt}
	})
}

func (s *step) addOffers(read offersMsg) action {
	switch {
	case read.err != nil:
		s.likeIt = likeIt{whyLess: "What calls like it would be cannot be read. " + client.Explain(read.err)}
	case len(read.found.Offers) == 0:
		s.likeIt = likeIt{whyLess: read.found.WhyNone}
	case read.recurring:
		s.likeIt = likeIt{offers: read.found.Offers, wanted: sessionLife, whyLess: read.found.WhyNone, set: read.found.Set}
		s.likeIt.picked = within(read.found.Recurring, len(s.likeIt.offers))
		if s.likeIt.offers[s.likeIt.picked].ListsCommands() {
			s.likeIt.wanted = always
		}
	default:
		s.likeIt = likeIt{offers: read.found.Offers, wanted: client.DefaultStandingLife}
	}
	s.retarget()
	if read.recurring && s.likeIt.whyLess == "" && s.targets == targets(s.single) && time.Since(read.askedAt) < atOnce {
		// To the eye, the step opened like this.
		s.changedAt = time.Time{}
	}
	return nil
}

// retarget makes targets of the calls that already wait and that the scope covers.
func (s *step) retarget() {
	s.targets = s.single
	s.changedAt = time.Now()
	s.seen = seenFindings{}
	if len(s.likeIt.waiting()) == 0 {
		return
	}
	origin, covered := s.single.row, map[string]bool{}
	for _, id := range s.likeIt.waiting() {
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
	if s.typedOver {
		box.Obstacle = "Text came right after " + keymap.Key(keymap.Always) + ", so it may be meant for another window. " +
			"To go on, leave this step and open it again."
	}
	if s.likeIt.reading && box.Obstacle == "" {
		box.Obstacle = "Reading what calls like it would be…"
	}
	if s.likeIt.whyLess != "" {
		box.Warnings = append(box.Warnings, s.likeIt.whyLess)
	}
	if !s.likeIt.on() {
		return
	}
	if s.likeIt.set != "" {
		advice := "The rule set " + s.likeIt.set + " would allow this too: see signoff rules sets."
		box.Effect = strings.TrimSpace(box.Effect + " " + advice)
	}
	offer := s.likeIt.offers[s.likeIt.picked]
	scope := approval.StandingScope(offer.StandingScope, "these arguments")
	switch life := s.likeIt.life(); life {
	case always:
		box.Terms = "▲ And always allow such calls, by adding this to rules.toml:"
		if offer.OutsideSandbox {
			box.Terms = "▲ And always allow such calls, also outside the sandbox, by adding this to rules.toml:"
		}
		for line := range strings.SplitSeq(offer.Rule, "\n") {
			key, _, _ := strings.Cut(line, " = ")
			box.Rule = append(box.Rule, line+keyNotes[key])
		}
	case sessionLife:
		box.Terms = "▲ And for this session, 24 h at most, nobody is asked about " + scope + "."
	default:
		box.Terms = "▲ And for " + wording.Span(life) + " nobody is asked about " + scope + "."
	}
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

func (s *step) likeItHints() (hints []views.Hint) {
	isWidest := s.likeIt.picked+1 == len(s.likeIt.offers)
	offer := func(applies bool, action keymap.Action, label string) {
		if applies {
			hints = append(hints, views.Hint{Action: action, Label: label})
		}
	}
	lives, life, arrowsAreFree := s.likeIt.lives(), s.likeIt.life(), s.rationale.text == ""
	offer(arrowsAreFree && s.likeIt.picked > 0, keymap.Narrower, "narrower")
	offer(arrowsAreFree && !isWidest, keymap.Wider, "wider")
	offer(!arrowsAreFree && !isWidest, keymap.LikeIt, "wider")
	offer(life != lives[len(lives)-1], keymap.Up, "longer")
	offer(life != lives[0], keymap.Down, "shorter")
	offer(isWidest, keymap.LikeIt, "only this call")
	return hints
}
