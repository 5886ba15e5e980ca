package session

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"signoff/client"
)

func at(second int) time.Time { return time.Unix(int64(1_800_000_000+second), 0) }

func recordOf(events ...Event) *Record {
	var r Record
	for _, event := range events {
		r.Add(event, &Origin{Process: Process{ID: 7, Start: "a"}})
	}
	return &r
}

func inOrder(kinds ...Kind) (events []Event) {
	for second, kind := range kinds {
		events = append(events, Event{Kind: kind, At: at(second)})
	}
	return events
}

func TestTheStateFollowsFromTheEvents(t *testing.T) {
	for _, c := range []struct {
		kinds []Kind
		want  client.SessionState
	}{
		{[]Kind{Started}, client.SessionIdle},
		{[]Kind{Started, Prompted}, client.SessionWorking},
		{[]Kind{Prompted, Started}, client.SessionWorking},
		{[]Kind{Prompted, Asked}, client.SessionWaiting},
		{[]Kind{Prompted, Asked, Moved}, client.SessionWorking},
		{[]Kind{Prompted, Asked, Stopped}, client.SessionFinished},
		{[]Kind{Prompted, Stopped, Moved}, client.SessionFinished},
		{[]Kind{Prompted, Stopped, Asked}, client.SessionWaiting},
		{[]Kind{Prompted, Stopped, Prompted}, client.SessionWorking},
		{[]Kind{Prompted, Ended, Stopped}, client.SessionGone},
		{[]Kind{Prompted, Stopped, Ended, Started}, client.SessionFinished},
	} {
		assert.Equal(t, c.want, recordOf(inOrder(c.kinds...)...).Session().State, "%v", c.kinds)
	}
}

func TestTheOrderInWhichEventsArriveChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		events := inOrder(rapid.SliceOf(rapid.Map(rapid.IntRange(0, int(kinds)-1), func(n int) Kind { return Kind(n) })).
			Draw(t, "kinds")...)
		for i := range events {
			events[i].Text = events[i].At.String()
		}
		assert.Equal(t, recordOf(events...).Session(), recordOf(rapid.Permutation(events).Draw(t, "order")...).Session())
	})
}

func TestAPromptWhoseHookStartsAfterItsTurnEndedDoesNotReopenIt(t *testing.T) {
	stop := Event{Kind: Stopped, At: at(1), Turn: "t"}
	s := recordOf(stop, Event{Kind: Prompted, At: at(2), Turn: "t", Text: "Go"}).Session()
	assert.Equal(t, client.SessionFinished, s.State)
	assert.Equal(t, "Go", s.Task)
}

func TestOnlyTheAskersOwnCallEndsItsWait(t *testing.T) {
	for _, c := range []struct {
		asker, mover string
		want         client.SessionState
	}{
		{"", "a", client.SessionWaiting},
		{"a", "", client.SessionWaiting},
		{"a", "b", client.SessionWaiting},
		{"a", "a", client.SessionWorking},
	} {
		events := inOrder(Prompted, Asked, Moved)
		events[1].Subagent, events[2].Subagent = c.asker, c.mover
		assert.Equal(t, c.want, recordOf(events...).Session().State, "%+v", c)
	}
}

func TestASessionThatIsResumedAfterAKillIsNotWorking(t *testing.T) {
	r := recordOf(inOrder(Started, Prompted)...)
	r.Add(Event{Kind: Started, At: at(9)}, &Origin{Process: Process{ID: 8, Start: "b"}})
	assert.Equal(t, client.SessionIdle, r.Session().State)
}

func TestAnotherProcessWithTheSameIDIsNotTheAgent(t *testing.T) {
	self, runs := readProcess(os.Getpid(), false)
	require.True(t, runs)
	assert.False(t, self.Gone())
	assert.True(t, Process{ID: self.ID, Start: self.Start + "1"}.Gone())
}

func TestWorkingIsNotClaimedWhereItCannotBeKnown(t *testing.T) {
	self, _ := readProcess(os.Getpid(), false)
	stateOf := func(process Process, later time.Duration) client.SessionState {
		f := &followed{Record: *recordOf(inOrder(Prompted)...), activeAt: at(0)}
		f.Process = process
		return f.current(at(0).Add(later)).State
	}
	assert.Equal(t, client.SessionWorking, stateOf(self.Process, 29*time.Minute))
	assert.Equal(t, client.SessionUnknown, stateOf(self.Process, 31*time.Minute))
	assert.Equal(t, client.SessionUnknown, stateOf(Process{}, 0))
}
