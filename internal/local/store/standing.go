package store

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"signoff/client"
	"signoff/internal/rules"
	"signoff/internal/safetext"
)

// The ways in which a standing approval ends.
const (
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
		scope.Server == call.Server && scope.Tool == call.Tool && call.tier.Rank() <= scope.UpTo.Rank()
}

// standingFor reads the standing approvals that could allow a call.
// It goes by the clock and not by tx.Now, so that a call that queued across an expiry is not let through.
func (tx *Tx) standingFor(call origin) (inForce []rules.Standing) {
	const query = `SELECT doc, identity FROM standing WHERE agent = ? AND session = ? AND ends_at > ? ORDER BY rowid`
	var doc, identity []byte
	for range tx.rows(query, []any{call.Agent, call.session, tx.store.clock.now().UnixMicro()}, &doc, &identity) {
		standing := decode[client.Standing](tx, doc)
		if covers(standing.StandingScope, call) {
			found := rules.Standing{
				ID: standing.ID, Name: standingName(standing.ID), Tool: standing.Tool, Commands: standing.Commands,
				Folder: standing.Folder, Repo: standing.Repo, OutsideSandbox: standing.OutsideSandbox,
			}
			copy(found.Identity[:], identity)
			inForce = append(inForce, found)
		}
	}
	return inForce
}

// offers lists the standing approvals that would allow an approval's call, or says why there is none.
func (tx *Tx) offers(approval *client.Approval) (call origin, offers []rules.Standing, whyNone string) {
	call, isCall := tx.originOf(approval)
	switch {
	case !isCall:
		return call, nil, "Only a held call can be approved in advance."
	case call.session == "":
		return call, nil, "This agent names no run, and a standing approval covers one run only."
	}
	offers, whyNone = tx.rules().set.Offers(call.Call)
	return call, offers, whyNone
}

func scopeOf(call origin, offer rules.Standing, maker Caller) client.StandingScope {
	return client.StandingScope{
		Agent: call.Agent, Session: call.session, Project: call.Project, Server: call.Server, Tool: call.Tool,
		Commands: offer.Commands, Folder: offer.Folder, Repo: offer.Repo, OutsideSandbox: offer.OutsideSandbox,
		UpTo: maker.Reviewer.Role,
	}
}

// StandingOffers lists what a reviewer could make of an approval, each with the waiting calls that it covers.
func (tx *Tx) StandingOffers(caller Caller, id string) (*client.StandingOffers, error) {
	approval, err := tx.decidable(caller, id, client.Approve)
	if err != nil {
		return nil, err
	}
	call, offers, whyNone := tx.offers(approval)
	found := &client.StandingOffers{Offers: make([]client.StandingOffer, len(offers)), WhyNone: whyNone}
	if len(offers) == 0 {
		return found, nil
	}
	for i, offer := range offers {
		found.Offers[i].StandingScope = scopeOf(call, offer, caller)
		offers[i].ID = "offer"
	}
	for _, otherID := range tx.openApprovalsOf(call.Agent) {
		other, err := tx.Approval(otherID)
		if err != nil {
			return nil, err
		}
		otherCall, isCall := tx.originOf(other)
		for i, offer := range offers {
			if isCall && otherID != id && covers(found.Offers[i].StandingScope, otherCall) && tx.allows(offer, otherCall) {
				found.Offers[i].Waiting = append(found.Offers[i].Waiting, otherID)
			}
		}
	}
	return found, nil
}

// allows leaves out a call that the rules would now allow by themselves: the offer is not about it.
func (tx *Tx) allows(offer rules.Standing, call origin) bool {
	ruling := tx.rules().set.Judge(call.Call, offer)
	return ruling.Verdict == rules.Allow && len(ruling.Standing) > 0
}

func (tx *Tx) openApprovalsOf(agent string) (ids []string) {
	return column[string](tx, `
		SELECT approvals.id FROM requests JOIN approvals INDEXED BY approvals_run ON run_id = requests.id
		WHERE agent = ? AND lease_ends IS NOT NULL AND open ORDER BY created_at`, agent)
}

// makeStanding accepts only a scope that was on offer, so that nobody can make a wider one by hand.
func (tx *Tx) makeStanding(by Caller, approval *client.Approval, wish client.NewStanding) (*client.Standing, error) {
	if wish.LifeMs != 0 && (wish.LifeMs < MinWait.Milliseconds() || wish.LifeMs > client.MaxStandingLife.Milliseconds()) {
		return nil, BadInput("A standing approval lasts from a second to 7 days")
	}
	call, offers, whyNone := tx.offers(approval)
	chosen := slices.IndexFunc(offers, func(o rules.Standing) bool { return slices.Equal(o.Commands, wish.Commands) })
	if chosen < 0 {
		return nil, BadInput("%s", cmp.Or(whyNone, "These commands are not among the offers for this call"))
	}
	life := cmp.Or(time.Duration(wish.LifeMs)*time.Millisecond, client.DefaultStandingLife)
	standing := &client.Standing{
		ID: uuid.NewString(), StandingScope: scopeOf(call, offers[chosen], by), ApprovalID: approval.ID,
		MakerID: by.Person.UserID, MakerName: by.name(), CreatedAt: tx.Now, ExpiresAt: tx.Now.Add(life),
	}
	if len(standing.Commands) == 0 {
		standing.ArgumentsStart = safetext.Clip(string(call.Arguments), argumentsStartLength)
	}
	tx.exec(`INSERT INTO standing VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`, standing.ID, standing.Agent, standing.Session,
		approval.RequiredRole.Rank(), standing.ExpiresAt.UnixMicro(), offers[chosen].Identity[:], tx.doc(standing),
		(uptime() + life).Microseconds(), tx.Now.UnixMicro())
	tx.recordStanding(standing, Event{Outcome: "created", Actor: by.Actor(), ActorName: by.name()})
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

// RevokeStanding ends a standing approval that the caller can see. Repeating it changes nothing.
func (tx *Tx) RevokeStanding(caller Caller, id string) (*client.Standing, error) {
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
