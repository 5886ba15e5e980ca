package approval

import (
	"cmp"
	"slices"
	"strings"

	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
	"signoff/internal/safetext"
	"signoff/internal/secret"
)

const (
	// previewMembers is the most arguments that a row can show.
	previewMembers = 12
	// keptCharacters is how much of a text is kept for a row.
	keptCharacters = 300
)

// Preview is the start of what an approval asks, for a row or a list. Passwords and tokens are masked.
// It shares no memory with the approval's body.
type Preview struct {
	// Whole is set where there are no members to show: for a question, a fact or arguments that are no object.
	Whole jsonvalue.Value
	// Members starts with the short and decisive ones. More is true if they are not all.
	Members []jsonvalue.Value
	More    bool
}

// Preview is the start of what the entry asks.
func (e *Entry) Preview() Preview {
	e.derived.previewOnce.Do(func() { e.derived.preview = e.makePreview() })
	return e.derived.preview
}

// Headline is what the approval asks, in pieces for one line. For a changed call, it is what was approved.
func (e *Entry) Headline() inspect.Headline {
	if call := cmp.Or(e.Changed, e.Call); call != nil {
		return call.Headline()
	}
	preview := e.Preview()
	var headline inspect.Headline
	if preview.Whole.Type != jsonvalue.Absent {
		headline = append(headline, inspect.Piece{Kind: inspect.TextPiece, Text: preview.Whole.Text})
	}
	for _, member := range preview.Members {
		piece := inspect.Piece{Kind: inspect.ValuePiece, Key: member.Key, Label: member.Key, Text: member.Shown()}
		headline = append(headline, piece)
	}
	if preview.More {
		headline = append(headline, inspect.Piece{Kind: inspect.MorePiece, Text: "…"})
	}
	return headline
}

// Name is Phrase with what a call acts on in place of its agent, as in "shop.refund B-77".
// A question goes by its first words. The name holds an agent's text, so it is for the screen only.
func (e *Entry) Name() string {
	const longest = 32
	if e.Kind.Answered {
		return `"` + safetext.MaskedStart("", e.Text, longest) + `"`
	}
	if e.Call == nil || len(e.Call.Headline()) == 0 {
		return e.Phrase()
	}
	return e.Heading + " " + safetext.Clip(e.Call.Headline()[:1].String(), longest)
}

func (e *Entry) makePreview() Preview {
	switch {
	case e.Kind.HoldsMessage:
		return Preview{}
	case e.Text != "":
		return Preview{Whole: masked(jsonvalue.OfString(e.Text))}
	case e.Details.Type != jsonvalue.Object:
		return Preview{Whole: masked(e.Details)}
	}
	// A closed call's row must not show what was asked as if that had run.
	details := e.Details
	if e.Extras.Arguments != nil {
		details = jsonvalue.ParseBytes(e.Extras.Arguments)
	}
	members, all := e.members(details)
	preview := Preview{More: !all || len(members) > previewMembers}
	for _, member := range members[:min(len(members), previewMembers)] {
		preview.Members = append(preview.Members, masked(member))
	}
	return preview
}

// members gives the first members of an object, and whether they are all.
func (e *Entry) members(details jsonvalue.Value) (members []jsonvalue.Value, all bool) {
	parts, sorted := inspect.Parts(details, "")
	if !sorted || !e.IsCall() {
		members, all = details.List(previewMembers)
		// A promotion's heading names its agent already.
		repeatsHeading := func(member jsonvalue.Value) bool { return e.Kind.HasRecord && member.Key == "agentId" }
		return slices.DeleteFunc(members, repeatsHeading), all
	}
	for _, part := range parts {
		members = append(members, part.Value)
		if part.With.Type != jsonvalue.Absent {
			members = append(members, part.With)
		}
	}
	return members, true
}

func masked(value jsonvalue.Value) jsonvalue.Value {
	text := safetext.MaskedStart(value.Key, value.Text, keptCharacters)
	if text == secret.Masked {
		value.Type = jsonvalue.String
	}
	value.Key, value.Text = startOf(value.Key), strings.Clone(text)
	return value
}

// startOf gives a short copy of a text, with a mark where it is cut.
func startOf(text string) string {
	return strings.Clone(safetext.Clip(text, keptCharacters))
}
