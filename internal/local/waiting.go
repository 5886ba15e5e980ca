package local

import (
	"strconv"
	"time"

	"signoff/client"
	"signoff/internal/local/store"
)

// recheckInterval is how often an Inbox's wait looks at the files, whose changes wake nobody.
const recheckInterval = 5 * time.Second

// requestedWait reads waitMs. Its bound keeps a long poll under the idle limits of the usual proxies.
func (c *call) requestedWait() (time.Duration, error) {
	ms, err := strconv.ParseUint("0"+c.URL.Query().Get("waitMs"), 10, 32)
	if err != nil {
		return 0, store.BadInput("waitMs must be a number of milliseconds")
	}
	return min(time.Duration(ms)*time.Millisecond, client.MaxChangesWait), nil
}

// awaited is what a long poll waits for.
type awaited struct {
	runID string
	// wait may be shortened by the first look.
	wait time.Duration
	// recheck, if set, reports a change that wakes nobody.
	recheck func() bool
}

// await calls look at once and after each change, until it reports true or the wait is over.
// It looks once more as it gives up, so that what it saw last is fresh.
func (c *call) await(what *awaited, look func() (done bool, err error)) error {
	if what.wait <= 0 {
		_, err := look()
		return err
	}
	changed, stop := c.runtime.Store.Watch(what.runID)
	defer stop()
	began := time.Now()
	timeLeft := true
	for {
		done, err := look()
		if done || err != nil || !timeLeft {
			return err
		}
		timeLeft = c.sleep(changed, time.After(what.wait-time.Since(began)), what.recheck)
	}
}

// sleep returns when there may be something new, and reports whether there is time to wait again.
func (c *call) sleep(changed <-chan struct{}, timeout <-chan time.Time, recheck func() bool) bool {
	for {
		var recheckDue <-chan time.Time
		if recheck != nil {
			recheckDue = time.After(recheckInterval)
		}
		select {
		case <-changed:
			return true
		case <-timeout:
			return false
		case <-c.Context().Done():
			return false
		case <-c.runtime.draining:
			return false
		case <-recheckDue:
		}
		found := recheck()
		if found {
			return true
		}
	}
}
