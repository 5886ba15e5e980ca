package session

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"signoff/client"
	"signoff/internal/agent"
	"signoff/internal/loop"
	"signoff/internal/textfile"
)

const (
	// An event is noticed within lookInterval, and the end of a process or a line in a transcript within roundInterval.
	lookInterval  = 250 * time.Millisecond
	roundInterval = 2 * time.Second
	failurePause  = 5 * time.Second
	// longestSilence is how long a turn counts as working with no event and no line in its transcript.
	longestSilence = 30 * time.Minute
	// A record is kept for goneLife once its session has gone, for events that come late.
	// If its process was never found, nothing will tell that it has gone, and it is kept for idleLife.
	goneLife = 5 * time.Second
	idleLife = 24 * time.Hour
)

// Progress is what a host's own files say of a session.
type Progress struct {
	// Message is the agent's latest words in its turn.
	Message string
	// Ending is the note of a turn that was cut short, or "". Hosts have no event for some of the ways in which one is.
	Ending string
	// Branch is the one that its folder is on now. A turn can change it, and no event says so.
	Branch string
	// Answered is true if the latest prompt is no longer up.
	Answered bool
}

// Reporter tells a runtime how the sessions in a folder stand.
type Reporter struct {
	Folder Folder
	// Host is its title.
	Host         string
	Connect      func() (gate *agent.Gate, done func(), err error)
	ReadProgress func(*Record) Progress

	sessions map[string]*followed
}

// followed is what a reporter remembers of a record.
type followed struct {
	Record
	progress Progress
	// activeAt is when the record or a file of the host's was last written.
	activeAt time.Time
	// settled is true if they were read well after that, so that no hook of what they show is still running.
	settled bool
	sent    client.Session
	sentAt  time.Time
}

// Run returns when no session is left, when another reporter has the folder, or a pause after a report has failed.
func (r *Reporter) Run(ctx context.Context) (tryAgain bool) {
	for _, records := range find("*/*/records") {
		folder := filepath.Dir(records)
		if time.Since(lastWritten(records)) > 2*idleLife && Folder(folder).NeedsReporter() {
			_ = os.RemoveAll(folder) // its reporter has long gone, and the next one tries again
		}
	}
	// A hook that finds the lock taken starts no reporter, so the last look comes after the lock is given up.
	for ctx.Err() == nil && len(r.files()) > 0 {
		lock := lockOn(string(r.Folder))
		if taken, _ := lock.TryLock(); !taken {
			return false
		}
		err := r.follow(ctx)
		// The lock is held meanwhile, or each event would start one more reporter.
		worthRetrying := err != nil && loop.Sleep(ctx, failurePause) && slices.ContainsFunc(r.files(), isLive)
		_ = lock.Unlock() // the end of the process gives it up too
		if err != nil {
			return worthRetrying
		}
	}
	return false
}

func isLive(path string) bool {
	record, err := readRecord(path)
	return err == nil && record.Session().State != client.SessionGone && !record.Process.Gone()
}

func (r *Reporter) files() []string { return textfile.List(r.Folder.records()) }

func (r *Reporter) follow(ctx context.Context) error {
	gate, done, err := r.Connect()
	if err != nil {
		return err
	}
	defer done()
	for ctx.Err() == nil {
		began, written := time.Now(), lastWritten(r.Folder.records())
		present := map[string]*followed{}
		for _, path := range r.files() {
			present[path] = cmp.Or(r.sessions[path], &followed{})
			if err := r.report(ctx, gate, path, present[path]); err != nil {
				return err
			}
		}
		if r.sessions = present; len(present) == 0 {
			break
		}
		for quiet := true; quiet && loop.Sleep(ctx, lookInterval); {
			quiet = time.Since(began) < roundInterval && lastWritten(r.Folder.records()).Equal(written)
		}
	}
	return nil
}

// report sends one session if it has changed, or if a third of its lease has passed.
func (r *Reporter) report(ctx context.Context, gate *agent.Gate, path string, f *followed) error {
	// The wall clock, since the monotonic one stands still while a laptop sleeps.
	now := time.Now().Round(0)
	if err := r.refresh(path, f, now); err != nil {
		removeIfOlder(path, now)
		return nil //nolint:nilerr // the session's next event makes its record anew
	}
	session := f.current(now)
	session.Host, session.Role, session.Project = r.Host, gate.Role, cmp.Or(gate.Project, session.Project)
	if !reflect.DeepEqual(session, f.sent) || now.Sub(f.sentAt).Abs() > client.SessionLease/3 {
		// One that the runtime will never take must not hold up the others.
		if err := gate.API.ReportSession(ctx, session); err != nil && !agent.Invalid(err) {
			return err
		}
		f.sent, f.sentAt = session, now
	}
	quiet := now.Sub(f.activeAt)
	if quiet > goneLife && session.State == client.SessionGone || quiet > idleLife && f.Process == (Process{}) {
		removeIfOlder(path, f.activeAt)
	}
	return nil
}

// refresh reads the record and the host's files if they may have changed, and records what only those tell.
func (r *Reporter) refresh(path string, f *followed, now time.Time) (err error) {
	activeAt := lastWritten(path, f.Transcript, f.Status)
	if f.settled && activeAt.Equal(f.activeAt) {
		return nil
	}
	if f.Record, err = readRecord(path); err != nil {
		return err
	}
	f.progress, f.activeAt = r.ReadProgress(&f.Record), lastWritten(path, f.Transcript, f.Status)
	f.settled = now.Sub(f.activeAt).Abs() > roundInterval
	if event, found := f.unhookedEvent(); found {
		_ = update(path, event, nil) // the next change to a file tries again
	}
	return nil
}

// unhookedEvent is one that the host has no hook for.
func (f *followed) unhookedEvent() (event Event, found bool) {
	stop, ended := f.Latest[Stopped], f.settled && f.progress.Ending != ""
	switch {
	case ended && f.InTurn():
		return Event{Kind: Stopped, At: f.next(), Text: f.progress.Message, Note: f.progress.Ending}, true
	case ended && stop.Note == "":
		stop.Note = f.progress.Ending
		return stop, true
	}
	moved := Event{Kind: Moved, At: f.next(), Subagent: f.Latest[Asked].Subagent}
	return moved, f.progress.Answered && f.Session().State == client.SessionWaiting
}

// current is the session by its events, unless its process or its silence says otherwise.
func (f *followed) current(now time.Time) client.Session {
	session := f.Session()
	session.Place.Branch = cmp.Or(f.progress.Branch, session.Place.Branch)
	if f.InTurn() || session.Message == "" {
		session.Message = cmp.Or(f.progress.Message, session.Message)
	}
	switch {
	case f.Process.Gone():
		session.State, session.Note = client.SessionGone, ""
	case session.State != client.SessionWorking:
	case f.Process == Process{}:
		session.State, session.Note = client.SessionUnknown, "It began a turn, and its process could not be found."
	case now.Sub(f.activeAt) > longestSilence:
		session.State, session.Note = client.SessionUnknown, "It began a turn, and has been silent for half an hour."
	}
	return session
}
