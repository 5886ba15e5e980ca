package views_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"signoff/views"
)

func TestAnyLineMasksASecretUnlessItsThemeShowsThem(t *testing.T) {
	theme := &views.Theme{}
	text := views.Dim.Of("run DB_PASS").And(views.Dim, "=").And(views.Data, "hun").And(views.Strong, "ter2 now")
	assert.Equal(t, "run DB_PASS=••• now", theme.Fit(text, 40).String())
	assert.Equal(t, "run DB_PASS=••…", theme.Fit(text, 15).String())
	assert.Equal(t, []string{"run DB_PASS=••• now"}, plain(views.Message(text), 40))
	assert.Equal(t, "run DB_PASS=hunter2 now", theme.WithSecrets().Fit(text, 40).String())

	size := views.Size{Width: 40, Height: 9}
	typed := theme.Field(views.FieldText{Rows: []views.Text{views.Data.Of("DB_PASS=hunter2")}}, size)
	box, _ := theme.Box(views.Box{Field: typed.Lines, Length: 15}, size)
	assert.Equal(t, "▌ DB_PASS=hunter2", box.Lines[0].String(), "what is being typed")
}

func TestAFindingMasksWhatTheCallBelowItShows(t *testing.T) {
	entry := call("Bash", `{"command":"git push --force https://ada:hunter2@git.test/shop"}`)
	doc := views.Brief(views.ApprovalState{Entry: entry})(&views.Theme{}, 200, math.MaxInt)
	assert.Contains(t, doc.Lines[doc.FindingsEnd-1].String(), "https://ada:•••@git.test/shop")
	assert.Equal(t, 1, strings.Count(doc.Stream(), "hunter2"))
}

func TestNoMaskHidesWhatEnterAgreesTo(t *testing.T) {
	const tool = "sk-deleteAllCustomers1"
	theme := &views.Theme{}
	step := views.Box{Question: "Approve " + tool + "?", Terms: "And calls of " + tool}
	box, _ := theme.Box(step, views.Size{Width: 60, Height: 9})
	assert.Equal(t, "Approve "+tool+"?", box.Lines[0].String())
	assert.Equal(t, "And calls of "+tool, box.Lines[1].String())
	doc := views.Brief(views.ApprovalState{Entry: call(tool, `{}`)})(theme, 200, math.MaxInt)
	assert.Contains(t, doc.Lines[0].String(), tool)
}
