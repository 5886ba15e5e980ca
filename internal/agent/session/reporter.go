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
)

const (
	// lookInterval is how soon an event, or the end of a process, is reported.
	lookInterval = 250 * time.Millisecond
	failurePause = 5 * time.Second
	// glanceInterval is how often a transcript is read. It also gives a turn's last event time to come first.
	glanceInterval = 2 * time.Second
	// longestSilence is how long a turn counts as working with no event and no line in its transcript.
	longestSilence = 30 * time.Minute
	// A record is kept for goneLife once its session has gone, for events that come late, and otherwise for idleLife.
	goneLife = 5 * time.Second
	idleLife = 24 * time.Hour
)

// Glance is what the end of a transcript says of a turn.
type Glance struct {
	// Message is the agent's latest words in it.
	Message string
	// Ending is the note of a turn that is over, or "". Hosts have no event for some of the ways in which one ends.
	Ending string
}

// Reporter tells a runtime how the sessions in a folder stand.
type Reporter struct {
	Folder Folder
	// Host is its title.
	Host    string
	Connect func() (gate *agent.Gate, done func(), err error)
	Glance  func(transcript string, prompt Event) Glance

	sessions map[string]*followed
}

// followed is what a reporter remembers of a record.
type followed struct {
	Record
	file os.FileInfo
	// glance is of the transcript as it was written at writtenAt.
	glance               Glance
	writtenAt, glancedAt time.Time
	sent                 client.Session
	sentAt               time.Time
}

// Run returns when no session is left, when another reporter has the folder, or a pause after a report has failed.
func (r *Reporter) Run(ctx context.Context) (tryAgain bool) {
	// This reaches the folders that have no reporter any more, too.
	for _, path := range everyRecord("*") {
		removeIfOlder(path, time.Now().Add(-idleLife))
	}
	// A hook that finds the lock taken starts no reporter, so the last look comes after the lock is given up.
	for ctx.Err() == nil && len(r.files()) > 0 {
		lock := lockOn(string(r.Folder))
		if taken, _ := lock.TryLock(); !taken {
			return false
		}
		err := r.follow(ctx)
		// The lock is held meanwhile, or each event would start one more reporter.
		worthRetrying := err != nil && loop.Sleep(ctx, failurePause) && slices.ContainsFunc(r.files(), r.isLive)
		_ = lock.Unlock() // the end of the process gives it up too
		if err != nil {
			return worthRetrying
		}
	}
	return false
}

func (r *Reporter) isLive(file os.DirEntry) bool {
	record, err := readRecord(filepath.Join(r.Folder.records(), file.Name()))
	return err == nil && record.Session().State != client.SessionGone && !record.Process.Gone()
}

func (r *Reporter) files() []os.DirEntry {
	files, _ := os.ReadDir(r.Folder.records()) // a folder that has gone has no sessions
	return files
}

func (r *Reporter) follow(ctx context.Context) error {
	gate, done, err := r.Connect()
	if err != nil {
		return err
	}
	defer done()
	for files := r.files(); len(files) > 0 && ctx.Err() == nil; files = r.files() {
		present := map[string]*followed{}
		for _, file := range files {
			path := filepath.Join(r.Folder.records(), file.Name())
			present[path] = cmp.Or(r.sessions[path], &followed{})
			if err := r.report(ctx, gate, path, present[path]); err != nil {
				return err
			}
		}
		r.sessions = present
		loop.Sleep(ctx, lookInterval)
	}
	return nil
}

// report sends one session if it has changed, or if a third of its lease has passed.
func (r *Reporter) report(ctx context.Context, gate *agent.Gate, path string, f *followed) error {
	// The wall clock, since the monotonic one stands still while a laptop sleeps.
	now := time.Now().Round(0)
	if readable := f.refresh(path); !readable {
		removeIfOlder(path, now)
		return nil
	}
	session := r.standing(f, now)
	session.Host, session.Role, session.Project = r.Host, gate.Role, cmp.Or(gate.Project, session.Project)
	if !reflect.DeepEqual(session, f.sent) || now.Sub(f.sentAt).Abs() > client.SessionLease/3 {
		// One that the runtime will never take must not hold up the others.
		if err := gate.API.ReportSession(ctx, session); err != nil && !agent.Invalid(err) {
			return err
		}
		f.sent, f.sentAt = session, now
	}
	life := idleLife
	if session.State == client.SessionGone {
		life = goneLife
	}
	if changedAt := f.file.ModTime(); now.Sub(changedAt) > life {
		removeIfOlder(path, changedAt)
	}
	return nil
}

// refresh reads the record if it has changed.
func (f *followed) refresh(path string) (readable bool) {
	info, err := os.Stat(path)
	if err != nil || f.file != nil && os.SameFile(info, f.file) && info.ModTime().Equal(f.file.ModTime()) {
		return err == nil
	}
	prompt := f.Latest[Prompted]
	f.file = info
	f.Record, err = readRecord(path)
	if !prompt.At.Equal(f.Latest[Prompted].At) {
		f.glance, f.writtenAt = Glance{}, time.Time{}
	}
	return err == nil
}

// standing adds what no event tells: that the process has gone, or that the turn is over.
func (r *Reporter) standing(f *followed, now time.Time) client.Session {
	if f.inTurn() && now.Sub(f.glancedAt).Abs() > glanceInterval {
		f.glancedAt = now
		if info, err := os.Stat(f.Transcript); err == nil && !info.ModTime().Equal(f.writtenAt) {
			f.glance, f.writtenAt = r.Glance(f.Transcript, f.Latest[Prompted]), info.ModTime()
		}
	}
	record := f.Record
	if f.inTurn() && f.glance.Ending != "" && now.Sub(f.writtenAt) > glanceInterval {
		record.Add(Event{Kind: Stopped, At: f.writtenAt, Text: f.glance.Message, Note: f.glance.Ending}, nil)
	}
	session := record.Session()
	if record.inTurn() {
		session.Message = cmp.Or(f.glance.Message, session.Message)
	}
	silent := min(now.Sub(f.file.ModTime()), now.Sub(f.writtenAt)) > longestSilence
	switch {
	case f.Process.Gone():
		session.State, session.Note = client.SessionGone, ""
	case session.State != client.SessionWorking:
	case f.Process == Process{}:
		session.State, session.Note = client.SessionUnknown, "It began a turn, and its process could not be found."
	case silent:
		session.State, session.Note = client.SessionUnknown, "It began a turn, and has been silent for half an hour."
	}
	return session
}
