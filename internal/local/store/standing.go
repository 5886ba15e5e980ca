package store

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"signoff/client"
	"signoff/internal/inspect"
	"signoff/internal/rules"
	"signoff/internal/safetext"
)

// How a standing approval starts, and the ways in which it ends.
const (
	standingCreated   = "created"
	standingRevoked   = "revoked"
	standingExpired   = "expired"
	standingMakerLeft = "maker-left"
)

// argumentsStartLength is how much of a call's arguments a list of standing approvals shows.
const argumentsStartLength = 200

// standingName names no person, since nobody looked at the calls that it allows.
func standingName(id string) string { return fmt.Sprintf("standing approval %.8s", id) }

// covers reports whether a call comes from where the scope's did, at a tier that it reaches.
func covers(scope client.StandingScope, call origin) bool {
	return scope.Agent == call.Agent && scope.Session == call.session && scope.Project == call.Project &&
		scope.Server == call.Server && call.tier.Rank() <= scope.UpTo.Rank()
}

// standingFor reads the standing approvals that could allow a call.
// It goes by the clock and not by tx.Now, so that a call that queued across an expiry is not let through.
func (tx *Tx) standingFor(call origin) (inForce []rules.Standing) {
	const query = `SELECT doc, identity FROM standing WHERE agent = ? AND session = ? AND ends_at > ? ORDER BY rowid`
	var doc, identity []byte
	for range tx.rows(query, []any{call.Agent, call.session, tx.store.clock.now().UnixMicro()}, &doc, &identity) {
		standing := decode[client.Standing](tx, doc)
		if covers(standing.StandingScope, call) {
			found := rules.Standing{ID: standing.ID, Name: standingName(standing.ID), StandingScope: standing.StandingScope}
			copy(found.Identity[:], identity)
			inForce = append(inForce, found)
		}
	}
	return inForce
}

const whyNoRun = "This agent names no run, and a standing approval covers one run only."

// offersFor lists the scopes that would allow an approval's call, each with the rule that would make it last.
func (tx *Tx) offersFor(by Caller, approval *client.Approval) (*client.StandingOffers, inspect.Identity) {
	offers := &client.StandingOffers{Offers: []client.StandingOffer{}}
	call, isCall := tx.originOf(approval)
	if !isCall {
		offers.WhyNone = "Only a held call can be approved in advance."
		return offers, inspect.Identity{}
	}
	set := tx.rules().set
	found := set.Offers(call.Call)
	offers.WhyNone, offers.Set = found.WhyLess, found.Set
	for i, scope := range found.Scopes {
		offer := client.StandingOffer{StandingScope: scope.StandingScope}
		offer.Session, offer.UpTo = call.session, by.Reviewer.Role
		if tx.mayAddRuleFor(by, approval) {
			offer.Rule = set.RuleFor(call.Call, scope)
		}
		if offer.Session == "" && offer.Rule == "" {
			continue
		}
		if i == found.Recurring {
			offers.Recurring = len(offers.Offers)
		}
		offers.Offers = append(offers.Offers, offer)
	}
	if len(offers.Offers) == 0 && len(found.Scopes) > 0 {
		offers.WhyNone = whyNoRun
	}
	return offers, call.Identity()
}

// StandingOffers lists what a reviewer could make of an approval, each with the waiting calls that it covers.
func (tx *Tx) StandingOffers(caller Caller, id string) (*client.StandingOffers, error) {
	approval, err := tx.decidable(caller, id, client.Approve)
	if err != nil {
		return nil, err
	}
	found, identity := tx.offersFor(caller, approval)
	if len(found.Offers) == 0 {
		return found, nil
	}
	set, others := tx.rules().set, tx.openCallsBeside(approval)
	for i := range found.Offers {
		offer := &found.Offers[i]
		timed, withRule := rules.Standing{StandingScope: offer.StandingScope, Identity: identity}, set.With(offer.Rule)
		for _, other := range others {
			if covers(offer.StandingScope, other.origin) && set.Judge(other.Call, timed).Verdict == rules.Allow {
				offer.Waiting = append(offer.Waiting, other.id)
			}
			if withRule != nil && other.hasOwnRules && withRule.Judge(other.Call).Verdict == rules.Allow {
				offer.WaitingForRule = append(offer.WaitingForRule, other.id)
			}
		}
	}
	return found, nil
}

type openCall struct {
	origin
	id          string
	hasOwnRules bool
}

// openCallsBeside reads the other calls that wait in an approval's project, oldest first.
// It leaves out those that the rules would now allow by themselves, since no offer is about them.
func (tx *Tx) openCallsBeside(approval *client.Approval) (calls []openCall) {
	const query = `
		SELECT approvals.id FROM requests JOIN approvals INDEXED BY approvals_run ON run_id = requests.id
		WHERE lease_ends IS NOT NULL AND open AND project_id = ? AND approvals.id != ? ORDER BY created_at`
	for _, id := range column[string](tx, query, approval.ProjectID, approval.ID) {
		other := tx.storedApproval(id)
		if call, isCall := tx.originOf(other); isCall && tx.rules().set.Judge(call.Call).Verdict != rules.Allow {
			calls = append(calls, openCall{call, id, other.Extras.RulesFile == approval.Extras.RulesFile})
		}
	}
	return calls
}

// makeStanding accepts only a scope that was on offer, so that nobody can make a wider one by hand.
func (tx *Tx) makeStanding(by Caller, approval *client.Approval, wish client.NewStanding) (*client.Standing, error) {
	if wish.LifeMs != 0 && (wish.LifeMs < MinWait.Milliseconds() || wish.LifeMs > client.MaxStandingLife.Milliseconds()) {
		return nil, BadInput("A standing approval lasts from a second to 7 days")
	}
	found, identity := tx.offersFor(by, approval)
	at := slices.IndexFunc(found.Offers, func(offer client.StandingOffer) bool { return offer.Equal(wish.Cover) })
	if at < 0 {
		return nil, BadInput("%s", cmp.Or(found.WhyNone, "This scope is not among the offers for this call"))
	}
	chosen := found.Offers[at]
	switch {
	case wish.Rule != "" && !tx.mayAddRuleFor(by, approval):
		return nil, BadInput("The rules of this call are a server's, so it can only be covered for a time")
	case wish.Rule != "" && wish.Rule != chosen.Rule:
		return nil, BadInput("This rule is not among the offers for this call")
	case wish.Rule != "":
		return tx.addRule(by, approval, chosen)
	case chosen.Session == "":
		return nil, BadInput(whyNoRun)
	}
	life := cmp.Or(time.Duration(wish.LifeMs)*time.Millisecond, client.DefaultStandingLife)
	standing := &client.Standing{
		ID: uuid.NewString(), StandingScope: chosen.StandingScope, ApprovalID: approval.ID,
		MakerID: by.Person.UserID, MakerName: by.name(), CreatedAt: tx.Now, ExpiresAt: tx.Now.Add(life),
	}
	if standing.IsOneCall() {
		arguments := decode[requestSubject](tx, approval.SubjectRef).Arguments
		standing.ArgumentsStart = safetext.Clip(string(arguments), argumentsStartLength)
	}
	tx.exec(`INSERT INTO standing VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`, standing.ID, standing.Agent, standing.Session,
		approval.RequiredRole.Rank(), standing.ExpiresAt.UnixMicro(), identity[:], tx.doc(standing),
		(uptime() + life).Microseconds(), tx.Now.UnixMicro())
	tx.recordStanding(standing, Event{Outcome: standingCreated, Actor: by.Actor(), ActorName: by.name()})
	return standing, nil
}

// Standing reads the standing approvals in force that came from approvals up to a tier, oldest first.
func (tx *Tx) Standing(upTo client.Role) []client.Standing {
	const query = `
		SELECT doc FROM standing INDEXED BY standing_due WHERE ends_at IS NOT NULL AND tier <= ? ORDER BY rowid`
	return documents[client.Standing](tx, query, upTo.Rank())
}

// CountStanding counts what Standing reads.
func (tx *Tx) CountStanding(upTo client.Role) int {
	count, _ := one[int](tx, `SELECT count(*) FROM standing WHERE ends_at IS NOT NULL AND tier <= ?`, upTo.Rank())
	return count
}

// RevokeStanding ends a standing approval or removes an added rule that the caller can see.
// Repeating it changes nothing.
func (tx *Tx) RevokeStanding(caller Caller, id string) (*client.Standing, error) {
	for _, rule := range tx.AddedRules(caller) {
		if rule.ID == id {
			return &rule, tx.removeRule(caller, &rule)
		}
	}
	const query = `SELECT doc FROM standing WHERE id = ? AND tier <= ?`
	standing, err := found(document[client.Standing](tx, query, id, caller.ReadsUpTo().Rank()), "standing", id)
	if err == nil && standing.Ended == "" {
		tx.endStanding(standing, Event{Outcome: standingRevoked, Actor: caller.Actor(), ActorName: caller.name()})
	}
	return standing, err
}

func (tx *Tx) countUse(id string) {
	const count = `UPDATE standing SET doc = json_set(doc, '$.uses', (doc ->> 'uses') + 1), used_at = ? WHERE id = ?`
	tx.exec(count, tx.Now.UnixMicro(), id)
}

// followMaker ends the standing approvals of one who left the roster, and lowers those of one who was demoted.
func (tx *Tx) followMaker(maker *client.Reviewer) {
	for _, standing := range tx.Standing(client.Admin) {
		switch {
		case standing.MakerID != maker.UserID:
		case !maker.Active():
			tx.endStanding(&standing, Event{Outcome: standingMakerLeft})
		case maker.Role.Rank() < standing.UpTo.Rank():
			standing.UpTo = maker.Role
			tx.exec(`UPDATE standing SET doc = ? WHERE id = ?`, tx.doc(standing), standing.ID)
		}
	}
}

// outlived is true of a standing approval that must end whatever the clock says. Either its life has passed by the
// machine's uptime, or the clock is behind its last use. The second is all that can tell after a restart.
// Its parameters are outlivedArgs, whose third is the transaction's time.
const outlived = `(ends_uptime <= ?1 OR used_at > ?2)`

// outlivedArgs lets the clock be a little behind, as it is after an ordinary correction.
func (tx *Tx) outlivedArgs() []any {
	const correction = time.Minute
	return []any{uptime().Microseconds(), tx.store.clock.now().Add(correction).UnixMicro(), tx.Now.UnixMicro()}
}

func (tx *Tx) dueStanding() (next due, overdue bool) {
	const query = `
		SELECT id, min(ends_at, ?3) FROM standing INDEXED BY standing_due
		WHERE ends_at IS NOT NULL AND (ends_at <= ?3 OR ` + outlived + `) ORDER BY ends_at LIMIT 1`
	var ends int64
	overdue = tx.row(query, tx.outlivedArgs(), &next.id, &ends)
	next.at = fromMicros(ends)
	next.apply = (*Tx).expireStanding
	return next, overdue
}

func (tx *Tx) expireStanding(id string) {
	standing := document[client.Standing](tx, `SELECT doc FROM standing WHERE id = ?`, id)
	if standing != nil {
		tx.endStanding(standing, Event{Outcome: standingExpired})
	}
}

func (tx *Tx) endStanding(standing *client.Standing, event Event) {
	standing.Ended = event.Outcome
	tx.exec(`UPDATE standing SET ends_at = NULL, doc = ? WHERE id = ?`, tx.doc(standing), standing.ID)
	tx.recordStanding(standing, event)
}

func (tx *Tx) recordStanding(standing *client.Standing, event Event) {
	event.Kind = EventStanding
	event.Agent = standing.Agent
	event.About = standing.Tool
	event.ApprovalID = standing.ApprovalID
	event.StandingID = standing.ID
	event.Standing = standing
	tx.record(event)
	tx.announced = true
}
