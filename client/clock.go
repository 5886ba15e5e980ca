package client

import (
	"net/http"
	"time"
)

// skewTolerance is how far two clocks may differ and still count as one. A Date header has whole seconds only.
const skewTolerance = 5 * time.Second

// Now is the time by the runtime's clock, which is the one to compare an approval's times with.
// It is this machine's time until an answer shows that the two clocks differ.
func (c *Client) Now() time.Time { return time.Now().Add(c.Skew()) }

// Skew is how far the runtime's clock is ahead of this machine's.
func (c *Client) Skew() time.Duration { return time.Duration(c.skew.Load()) }

// learnClock reads the Date of an answer, which the runtime wrote at some moment between sent and now.
// The skew changes only when that rules the known one out, so a slow answer moves nothing.
func (c *Client) learnClock(response *http.Response, sent time.Time) {
	date, err := http.ParseTime(response.Header.Get("Date"))
	if err != nil {
		return
	}
	least := time.Until(date)
	most := date.Sub(sent)
	fits := func(skew time.Duration) bool { return skew >= least-skewTolerance && skew <= most+skewTolerance }
	switch {
	case fits(c.Skew()):
	case fits(0):
		c.skew.Store(0)
	default:
		// The header drops the fraction of its second, so the true time is up to one later.
		c.skew.Store(int64(least + time.Second))
	}
}
