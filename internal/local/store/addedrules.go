package store

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"signoff/client"
	"signoff/internal/rules"
	"signoff/internal/textfile"
)

// This file adds the rule of an approval that is meant for good to the rules file, lists such rules, and removes them.
// The file is their only record, so they can be edited and copied like any other.

// editsRules reports whether a caller may change the rules file through the API.
func (tx *Tx) editsRules(caller Caller) bool { return tx.store.rulebook.file.Own && caller.TenantAdmin }

// mayAddRuleFor is false for a call that a server's rules judged, since the next would never meet the new rule.
func (tx *Tx) mayAddRuleFor(caller Caller, approval *client.Approval) bool {
	return tx.editsRules(caller) && approval.Extras.RulesFile == tx.store.rulebook.file.Path
}

func (tx *Tx) addRule(by Caller, approval *client.Approval, offer client.StandingOffer) (*client.Standing, error) {
	added := rules.Added{ApprovalID: approval.ID, By: by.name(), At: tx.Now, Keys: offer.Rule}
	edited, err := tx.editRules(func(text string) (string, error) { return added.AddTo(text), nil })
	if err != nil {
		return nil, BadInput("The rule could not be added, so the call still waits: %v", err)
	}
	all := tx.addedIn(edited)
	standing := &all[len(all)-1]
	standing.StandingScope, standing.MakerID = offer.StandingScope, by.Person.UserID
	tx.recordStanding(standing, Event{Outcome: standingCreated, Actor: by.Actor(), ActorName: by.name()})
	return standing, nil
}

// AddedRules lists the rules that were added with an approval, for a caller who could remove them.
func (tx *Tx) AddedRules(caller Caller) []client.Standing {
	if !tx.editsRules(caller) || tx.rules().latest == nil {
		return nil
	}
	return tx.addedIn(tx.rules().latest)
}

func (tx *Tx) addedIn(file *parsedRules) (list []client.Standing) {
	for _, added := range file.set.AddedIn(file.text) {
		list = append(list, client.Standing{
			ID: added.ApprovalID, ApprovalID: added.ApprovalID, MakerName: added.By, CreatedAt: added.At,
			Rule: added.Keys, RuleAt: fmt.Sprintf("%s:%d", filepath.Base(tx.store.rulebook.file.Path), added.Line),
		})
	}
	return list
}

// removeRule also removes any copy of the rule that kept its comment, so that nothing of that id stays in force.
func (tx *Tx) removeRule(by Caller, rule *client.Standing) error {
	_, err := tx.editRules(func(text string) (string, error) {
		set, err := rules.Skim("", []byte(text))
		for _, added := range slices.Backward(set.AddedIn(text)) {
			if added.ApprovalID == rule.ID && err == nil {
				text, err = added.RemoveFrom(text)
			}
		}
		return text, err
	})
	if err != nil {
		return BadInput("The rule could not be removed: %v", err)
	}
	rule.Ended = standingRevoked
	tx.recordStanding(rule, Event{Outcome: standingRevoked, Actor: by.Actor(), ActorName: by.name()})
	return nil
}

// editRules changes the rules file, and puts the old text back if the transaction fails.
// The store's write lock keeps two signoffs from doing so at once.
func (tx *Tx) editRules(edit func(text string) (string, error)) (*parsedRules, error) {
	file, inForce := tx.store.rulebook.file, tx.rules()
	name := filepath.Base(file.Path)
	if inForce.latest == nil {
		return nil, errors.New(inForce.problem)
	}
	// The store holds the last text that had settled, also if another signoff has only just written it. A file that
	// differs from it may be half written, and what its editor has still to write would be lost.
	old, _ := one[string](tx, `SELECT text FROM good_rules WHERE path = ?`, file.Path)
	text, err := edit(old)
	if err != nil {
		return nil, err
	}
	if len(text) > rules.MaxFileBytes {
		return nil, fmt.Errorf("%s would be larger than %d MiB", name, rules.MaxFileBytes>>20)
	}
	set, err := rules.Parse(name, []byte(text))
	if err != nil {
		return nil, err
	}
	err = textfile.Replace(file.Path, old, text)
	if errors.Is(err, textfile.ErrChanged) {
		return nil, fmt.Errorf("%s has just been changed by another program. Try again in a moment", name)
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be written: %w", name, err)
	}
	tx.undo = func() error { return textfile.Replace(file.Path, text, old) }
	// This text is whole, so the next call need not wait for it to settle.
	tx.keepRules(text)
	return &parsedRules{text: text, set: set}, nil
}
