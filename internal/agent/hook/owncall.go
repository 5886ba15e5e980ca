package hook

import (
	"path/filepath"
	"reflect"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// ownCall finds the hook's call in a transcript, since some events come without its id.
type ownCall struct {
	input     input
	atStart   *transcript
	startedAt time.Time
}

// follow is for a gate, whose call is settled without it only when its turn is stopped.
func (c ownCall) follow(now *transcript) (modelWaits bool, over error) {
	if open, settled := c.find(now); len(open) == 0 && len(settled) > 0 {
		return false, errInterrupted
	}
	return true, nil
}

// find gives the ids that the call may have. There are several if the model has made it more than once.
func (c ownCall) find(now *transcript) (open, settled []string) {
	ids := []string{c.input.CallID}
	if c.input.CallID == "" {
		ids = c.likeliest(now)
	}
	for _, id := range ids {
		if now.settled[id] {
			settled = append(settled, id)
		} else {
			open = append(open, id)
		}
	}
	return open, settled
}

// likeliest gives the calls that were open when the hook started and that match it best, oldest first.
func (c ownCall) likeliest(now *transcript) []string {
	arguments := gjson.ParseBytes(c.input.Arguments).Map()
	var ids []string
	best := 0
	for _, turn := range now.turns {
		if turn.role == roleUser && !turn.at.IsZero() && turn.at.Before(c.startedAt) {
			// A call that an earlier turn left open waits no more.
			ids, best = nil, 0
		}
		call := now.calls[turn.callID]
		if turn.role != roleAgent || call.Name != c.input.Tool || !c.wasOpen(now, call.ID) {
			continue
		}
		switch score, matches := likeness(arguments, gjson.ParseBytes(call.Arguments).Map()); {
		case matches && score > best:
			ids, best = []string{call.ID}, score
		case matches && score == best:
			ids = append(ids, call.ID)
		}
	}
	return ids
}

// wasOpen also goes by a call's own time, since a transcript is written a moment late.
func (c ownCall) wasOpen(now *transcript, id string) bool {
	settledAt := now.endings[id].at
	return !c.atStart.settled[id] && (settledAt.IsZero() || settledAt.After(c.startedAt))
}

// likeness compares a hook's arguments with those that the model wrote. A host adds defaults, makes a path absolute,
// drops a needless cd, and changes the order of keys.
func likeness(own, written map[string]gjson.Result) (score int, matches bool) {
	alike, unlike := 0, 0
	for key, theirs := range written {
		switch ours := own[key]; {
		case reflect.DeepEqual(ours.Value(), theirs.Value()):
			alike++
			score++
		case ours.Str != "" && theirs.Str != "" && endAlike(ours.Str, theirs.Str):
			alike++
		case ours.Exists():
			unlike++
		}
	}
	return score, alike > unlike || len(written) == 0
}

func endAlike(a, b string) bool {
	return strings.HasSuffix(a, " "+b) || strings.HasSuffix(b, " "+a) ||
		filepath.IsAbs(a) && !filepath.IsAbs(b) && filepath.Base(a) == filepath.Base(b)
}
