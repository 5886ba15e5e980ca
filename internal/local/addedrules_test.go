package local_test

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/local/localtest"
	"signoff/internal/local/store"
)

const ownRules = "# Mine\n[[rule]]\ncommand = 'git push'\nthen = 'deny'\n"

func owning(t *testing.T) (world *localtest.World, bot, owner wire) {
	t.Parallel()
	world, bot, _ = asking(t)
	return world, bot, as(t, world, world.Person("Mei", client.Admin, true))
}

// ruleWish is the body that asks for the rule on offer.
func (w wire) ruleWish(approvalID string) string {
	return `{"standing":` + w.offers(approvalID).Get("offers.1.{commands,rule}").Raw + `}`
}

func rulesOf(t *testing.T, world *localtest.World) string {
	text, err := os.ReadFile(world.RulesPath())
	require.NoError(t, err)
	return string(text)
}

func TestAnAddedRuleHoldsAtOnceAndItsRemovalRestoresTheFile(t *testing.T) {
	t.Parallel()
	for name, saved := range map[string]string{
		"empty": "", "plain": ownRules, "BOM and CRLF": "\xef\xbb\xbf# Mine\r\nuse = 'read'", "UTF-16": "\xff\xfe#\x00\n\x00",
	} {
		t.Run(name, func(t *testing.T) {
			world, bot, owner := owning(t)
			world.WriteRules(saved)
			id := bot.hold(shell("go test ./a", "")).approval
			owner.approveWith(id, owner.ruleWish(id)).has("approval.status", "approved", "standing.id", id)
			bot.post(requests, shell("go test ./b", `,"session":"s2"`)).has("status", "approved")
			owner.get(standing).has("data.#.id", `["`+id+`"]`, "data.0.makerName", "Mei")

			owner.post(standing+"/"+id+"/revoke", "").has("ended", "revoked")
			bot.post(requests, shell("go test ./b", "")).has("status", "pending")
			assert.Equal(t, saved, rulesOf(t, world))
			assert.Equal(t, []string{"created", "revoked"}, standingOutcomes(world))
		})
	}
}

func TestARuleIsAddedThroughALink(t *testing.T) {
	world, bot, owner := owning(t)
	world.WriteRules(ownRules)
	dotfile := filepath.Join(t.TempDir(), "rules.toml")
	require.NoError(t, os.Rename(world.RulesPath(), dotfile))
	require.NoError(t, os.Symlink(dotfile, world.RulesPath()))
	id := bot.hold(shell("go test ./a", "")).approval
	owner.approveWith(id, owner.ruleWish(id)).has()
	text, err := os.ReadFile(dotfile)
	require.NoError(t, err)
	assert.Contains(t, string(text), `command = ["go test"]`)
}

func TestNothingIsRecordedUnlessTheRuleIsAdded(t *testing.T) {
	t.Parallel()
	for cause, spoil := range map[string]func(path string) error{
		"read-only":   func(path string) error { return os.Chmod(path, 0o400) },
		"a mistake":   func(path string) error { return os.WriteFile(path, []byte("[[rule"), 0o600) },
		"just been":   func(path string) error { return os.WriteFile(path, []byte("# Half writ"), 0o600) },
		"comes first": func(path string) error { return os.WriteFile(path, []byte("[[rule]]\nthen = 'ask'"), 0o600) },
	} {
		t.Run(cause, func(t *testing.T) {
			world, bot, owner := owning(t)
			world.WriteRules(ownRules)
			id := bot.hold(shell("go test ./a", "")).approval
			wish := owner.ruleWish(id)
			require.NoError(t, spoil(world.RulesPath()))
			before := rulesOf(t, world)
			refusal := owner.approveWith(id, wish)
			refusal.refused(400, "bad-input")
			assert.Contains(t, refusal.Get("error.message").Str, cause)
			owner.approval(id).has("status", "pending")
			assert.Equal(t, before, rulesOf(t, world))
		})
	}
}

func TestARuleGoesAgainIfItsApprovalIsNotStored(t *testing.T) {
	world, bot, _ := owning(t)
	world.WriteRules(ownRules)
	id, owner := bot.hold(shell("go test ./a", "")).approval, world.Person("Ola", client.Admin, true)
	err := world.Runtime.Store.Update(t.Context(), func(tx *store.Tx) error {
		caller, _ := tx.Caller(owner.UserID)
		found, _ := tx.StandingOffers(caller, id)
		wish := client.NewStanding{Cover: found.Offers[1].Cover, Rule: found.Offers[1].Rule}
		_, err := tx.DecideWith(caller, id, client.Approve, client.Approving{Standing: &wish})
		require.NoError(t, err)
		assert.Contains(t, rulesOf(t, world), "go test")
		return os.ErrClosed
	})
	require.ErrorIs(t, err, os.ErrClosed)
	assert.Equal(t, ownRules, rulesOf(t, world))
}

func TestOnlyTheRuleOnOfferIsAddedAndOnlyByTheOwner(t *testing.T) {
	world, bot, owner := owning(t)
	ben := as(t, world, world.Reviewer("Ben", client.Standard))
	id := bot.hold(shell("go test ./a", "")).approval
	ben.offers(id).has("offers.1.rule", "")
	ben.approveWith(id, owner.ruleWish(id)).refused(400, "bad-input")
	const wider = `{"standing":{"commands":["go test"],"rule":"tool = '*'\nthen = 'allow'"}}`
	owner.approveWith(id, wider).refused(400, "bad-input")
	assert.NoFileExists(t, world.RulesPath())

	owner.approveWith(id, owner.ruleWish(id)).has()
	ben.get(standing).has("data.#", "0")
	ben.post(standing+"/"+id+"/revoke", "").refused(404, "standing-not-found")
}

func TestRulesThatAreAddedAtOnceAreAllKept(t *testing.T) {
	world, bot, owner := owning(t)
	world.WriteRules(ownRules)
	wishes := map[string]string{}
	for _, line := range []string{"go test", "go vet", "go build", "git status", "git log", "ls"} {
		id := bot.hold(shell(line, "")).approval
		wishes[id] = owner.ruleWish(id)
	}
	var adding sync.WaitGroup
	for id, wish := range wishes {
		adding.Go(func() { owner.approveWith(id, wish).has("approval.status", "approved") })
	}
	adding.Wait()
	owner.get(standing).has("data.#", "6")
}
