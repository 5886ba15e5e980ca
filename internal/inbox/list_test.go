package inbox_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/approval/approvaltest"
	"signoff/internal/inbox"
	"signoff/internal/query"
)

func TestASearchTypedKeyByKeyShowsWhatItWouldShowIfPasted(t *testing.T) {
	entries := []*approval.Entry{
		approvaltest.Call(0, "shop.refund", `{"cents":4200,"note":"a lamp"}`),
		approvaltest.Call(1, "Bash", `{"command":"git push --force"}`),
		approvaltest.Call(2, "mail.send", `{"body":"is the tool late? cents<5"}`),
		query.WithoutBody(approvaltest.Call(3, "shop.note", `{"note":"lamp"}`), "lamp"),
	}
	entries[0].ID, entries[2].ProjectID = "3f2a9c1e-77", "p"
	source := &inbox.Source{
		Viewer: approvaltest.Ada, Names: approval.NewNames([]client.Project{{ID: "p", Name: "Care"}}, nil, nil),
	}
	words := rapid.SampledFrom([]string{
		" ", `"`, "-", "lamp", "late", "care", "destructive", "3f2a9c1e-7", "tool:shop.*", "is:flagged", "cents<5000",
		`"a lamp"`, "--force",
	})
	rapid.Check(t, func(t *rapid.T) {
		listed := entries[:rapid.IntRange(3, 4).Draw(t, "entries")]
		listOf := func(search string) *inbox.List {
			list := inbox.NewList(query.LongestWaiting)
			list.Add(source, listed...)
			list.SetFilter(query.Filter{Search: search})
			return list
		}
		typed, search := listOf(""), ""
		for _, word := range rapid.SliceOfN(words, 1, 4).Draw(t, "words") {
			for _, letter := range word {
				search += string(letter)
				typed.SetFilter(query.Filter{Search: search})
				require.Equal(t, inbox.EntriesOf(listOf(search).Shown()), inbox.EntriesOf(typed.Shown()), search)
			}
		}
	})
}
