package views

import (
	"hash/maphash"
	"sync/atomic"

	"signoff/internal/secret"
	"signoff/internal/wording"
)

// WithSecrets gives a theme that masks nothing. It is for what is under review, and for what a person types.
func (t *Theme) WithSecrets() *Theme {
	showing := *t
	showing.showsSecrets = true
	return &showing
}

// withSecrets lets write show secrets.
func (w *writer) withSecrets(write func()) {
	theme := w.Theme
	w.Theme = theme.WithSecrets()
	write()
	w.Theme = theme
}

// masked hides the secrets of a text, also where a name and its value are in different spans.
func (t Text) masked() Text {
	secrets := t.secrets()
	if len(secrets) == 0 {
		return t
	}
	var masked Text
	start := 0
	for _, span := range t {
		end := start + len(span.Text)
		from := start
		for len(secrets) > 0 && secrets[0].Start < end {
			if secrets[0].Start >= from {
				masked = append(masked, Span{span.Text[from-start : secrets[0].Start-start], span.Style}, Span{secret.Masked, Dim})
			}
			from = min(secrets[0].End, end)
			if secrets[0].End > end {
				break
			}
			secrets = secrets[1:]
		}
		masked = append(masked, Span{span.Text[from-start:], span.Style})
		start = end
	}
	return masked
}

// A frame draws much the same lines as the one before, so the hashes of texts without a secret are remembered.
// The seed is random, so nobody can craft a text with another's hash.
var (
	harmlessTexts [1024]atomic.Uint64
	textSeed      = maphash.MakeSeed()
)

func (t Text) secrets() []secret.Span {
	var hash maphash.Hash
	hash.SetSeed(textSeed)
	for _, span := range t {
		_, _ = hash.WriteString(span.Text) // it never fails
	}
	sum := hash.Sum64()
	slot := &harmlessTexts[sum%uint64(len(harmlessTexts))]
	if slot.Load() == sum {
		return nil
	}
	found := secret.Find(wording.Join(t, "", func(span Span) string { return span.Text }))
	if len(found) == 0 {
		slot.Store(sum)
	}
	return found
}

// clipped keeps the first bytes of a text, with a mark where it cuts.
func (t Text) clipped(most int) Text {
	for i, span := range t {
		if len(span.Text) > most {
			return t[:i].And(span.Style, span.Text[:runeStart(span.Text, most)]).And(Dim, "…")
		}
		most -= len(span.Text)
	}
	return t
}
