// Package demo runs a throwaway runtime with sample agents and colleagues.
package demo

import (
	"context"
	"errors"
	"net/http"
	"time"

	"signoff/client"
	"signoff/internal/local"
	"signoff/internal/local/sample"
	"signoff/internal/local/store"
	"signoff/internal/loop"
)

// pace is the time between the things that happen while the demo runs.
const pace = 25 * time.Second

// office is the people of the demo. The viewer is ada.
type office struct{ ada, ben, mei store.Caller }

// Start fills a store in memory. The handler takes every request to be Ada Okafor's, who is
// a senior reviewer and a tenant admin. Things keep happening for a few minutes, or until stop.
func Start(ctx context.Context) (handler http.Handler, stop func(), err error) {
	return start(ctx, pace)
}

func start(ctx context.Context, pace time.Duration) (http.Handler, func(), error) {
	runtime, err := local.Open("", local.Options{Throwaway: true, DefaultProject: support})
	if err != nil {
		return nil, nil, err
	}
	var o office
	if err := runtime.Store.Update(ctx, o.open); err != nil {
		return nil, nil, errors.Join(err, runtime.Close())
	}
	stopReporting := loop.Start(ctx, func(ctx context.Context) {
		for reporting := true; reporting; reporting = loop.Sleep(ctx, client.SessionLease/3) {
			_ = runtime.Store.Update(ctx, reportSessions) // it fails only once the demo has ended
		}
	})
	stopPlaying := loop.Start(ctx, func(ctx context.Context) {
		for _, happening := range o.happenings() {
			slept := loop.Sleep(ctx, pace)
			if !slept {
				return
			}
			// The viewer may have got there first, or removed the colleague.
			_ = runtime.Store.Update(ctx, happening)
		}
	})
	return runtime.PersonHandler(o.ada.Person.UserID), func() {
		stopPlaying()
		stopReporting()
		_ = runtime.Close() // nothing in memory can be lost
	}, nil
}

// Fill writes the demo's people, history and queue into another store.
func Fill(tx *store.Tx) error { return new(office).open(tx) }

func (o *office) open(tx *store.Tx) error {
	if err := o.hire(tx); err != nil {
		return err
	}
	for _, past := range o.history() {
		if err := past.play(tx); err != nil {
			return err
		}
	}
	for _, ask := range o.queue() {
		if _, err := sample.File(tx, ask); err != nil {
			return err
		}
	}
	return nil
}

func (o *office) hire(tx *store.Tx) (err error) {
	defer func(now time.Time) { tx.Now = now }(tx.Now)
	tx.Now = tx.Now.Add(-120 * day)
	for _, person := range []struct {
		as   *store.Caller
		name string
		role client.Role
	}{
		{&o.mei, "Mei Tanaka", client.Admin},
		{&o.ada, "Ada Okafor", client.Senior},
		{&o.ben, "Ben Carter", client.Standard},
		{new(store.Caller), "Priya Nair", ""},
		{new(store.Caller), "Tomás Rivera", ""},
		{new(store.Caller), "Noor Haddad", ""},
	} {
		tenantAdmin := person.role.Rank() >= client.Senior.Rank()
		*person.as, err = sample.AddPerson(tx, person.name, person.role, tenantAdmin)
		if err != nil {
			return err
		}
		tx.Now = tx.Now.Add(17 * day)
	}
	return nil
}

// happenings are new requests, and Ben deciding some of them.
func (o *office) happenings() []func(*store.Tx) error {
	ids := map[string]string{}
	arrive := func(name string, ask sample.Ask) func(*store.Tx) error {
		return func(tx *store.Tx) error {
			approval, err := sample.File(tx, ask)
			if err == nil {
				ids[name] = approval.ID
			}
			return err
		}
	}
	benDecides := func(name string, verdict client.Verdict, rationale string) func(*store.Tx) error {
		return func(tx *store.Tx) error {
			ben, err := tx.Caller(o.ben.Person.UserID)
			if err == nil {
				_, err = tx.Decide(ben, ids[name], verdict, rationale)
			}
			return err
		}
	}
	return []func(*store.Tx) error{
		arrive("kettle", refund("B-131", 3450, "arrived dented", 0, "The kettle has a big dent in its side.")),
		arrive("restart", restart("checkout", 0)),
		benDecides("kettle", client.Approve, "The photo shows the dent."),
		arrive(
			"rug",
			refund(
				"B-134",
				15900,
				"changed their mind",
				0,
				"I have had the rug for five months and I no longer like the colour.",
			),
		),
		benDecides("restart", client.Escalate, "Checkout takes orders right now, so this is not mine to call."),
		benDecides("rug", client.Reject, "It is past the 30 days for returns. Offer store credit."),
		arrive("frame", refund("B-140", 1275, "wrong size sent", 0, "I ordered the A3 frame and got the A4.")),
	}
}
