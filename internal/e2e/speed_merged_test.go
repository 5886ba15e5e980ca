package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/local/localtest"
)

// BenchmarkMerged compares five runtimes of 500 with one of them.
func BenchmarkMerged(b *testing.B) {
	home := deskFor(b).loggedOut()
	var runtimes []*desk
	var profiles []string
	for n := range 5 {
		d := deskFor(b)
		busyQueue(d, 500)
		runtimes = append(runtimes, d)
		profiles = append(profiles, fmt.Sprintf(`"site%d": {"url": %q, "token": %q}`, n, d.URL(), d.ada.Token))
	}
	home.write(".config/signoff/config.json", `{"profiles": {`+strings.Join(profiles, ",")+`}}`)
	one, five := signoffOn(home, 500, "--profile", "site0"), signoffOn(home, 2500, "--all")

	b.Run("j", func(b *testing.B) {
		// The two take turns, so that a drift of the machine reaches both.
		var times [2][]time.Duration
		for range 3 {
			for i, p := range []program{one, five} {
				term := p.settled()
				taken, _ := timeKeys(term.Press("g").Sees("1 of "), 80, 80*time.Millisecond, moveDown(1))
				times[i] = append(times[i], taken...)
				report(b, []string{"one-MiB", "five-MiB"}[i], residentMiB(term), 0)
				kill(term)
			}
		}
		report(b, "one-p50-ms", milliseconds(times[0], 50), 0)
		report(b, "five-p50-ms", milliseconds(times[1], 50), 0)
		report(b, "five/one", milliseconds(times[1], 50)/milliseconds(times[0], 50), 0)
	})
	b.Run("start-100ms-to-2s-away", func(b *testing.B) {
		for n, delay := range []time.Duration{2000, 500, 100, 1000, 300} {
			runtimes[n].Intercept(func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
				time.Sleep(delay * time.Millisecond)
				runtime.ServeHTTP(w, r)
			})
		}
		report(b, "ms", milliseconds([]time.Duration{five.firstFrame(), five.firstFrame(), five.firstFrame()}, 50), 0)
	})
}

// BenchmarkRequestReachesTheInbox times a request until its row is on the screen, with 500 others waiting.
func BenchmarkRequestReachesTheInbox(b *testing.B) {
	for _, where := range []string{"embedded", "served"} {
		b.Run(where, func(b *testing.B) {
			d := deskFor(b)
			args := []string{"--limit", "1000"}
			if where == "embedded" {
				d.World = worldAtDefaultStore(d)
				args = append(args, "--local")
			}
			d.OfferFeatures()
			busyQueue(d, 500)
			agent := d.Client(d.Agent("bot"))
			term := signoffOn(d, 500, args...).settled()
			var times []time.Duration
			for n := range 60 {
				asked := time.Now()
				_, err := agent.Ask(b.Context(), client.NewRequest{Question: "Deploy?", Key: fmt.Sprint(n)})
				require.NoError(b, err)
				times = append(times, timeOf(term, fmt.Sprintf(" of %d", 501+n)).Sub(asked))
				time.Sleep(200 * time.Millisecond)
			}
			report(b, "p50-ms", milliseconds(times, 50), 0)
			report(b, "p99-ms", milliseconds(times, 99), 0)

			cpu := cpuMilliseconds(term)
			time.Sleep(30 * time.Second)
			report(b, "idle-%core", (cpuMilliseconds(term)-cpu)/300, 0)
		})
	}
}

// BenchmarkEdit times the key that lands on an edit of 1 MB until its one change, in the middle, is on the screen.
func BenchmarkEdit(b *testing.B) {
	const edits = 9
	d := deskFor(b)
	d.refunds(1)
	for n := range edits {
		var before strings.Builder
		for line := 0; before.Len() < 1_000_000; line++ {
			fmt.Fprintf(&before, "\tif total%d > limit%d { return nil }\n", line, n)
		}
		after := strings.Replace(before.String(), "total12345 >", fmt.Sprintf("changed%d >", n), 1)
		arguments, err := json.Marshal(map[string]string{"path": "a.go", "old_text": before.String(), "new_text": after})
		require.NoError(b, err)
		d.Add(ask{Tool: "edit", Arguments: string(arguments)})
	}
	term := signoffOn(d, edits+1).settled()
	times, _ := timeKeys(term, edits, 300*time.Millisecond, func(n int) (string, string) {
		return "j", fmt.Sprintf("if changed%d >", n)
	})
	report(b, "p50-ms", milliseconds(times, 50), 0)
	report(b, "worst-ms", milliseconds(times, 100), 0)
}

func worldAtDefaultStore(d *desk) *localtest.World {
	return localtest.At(d.t, filepath.Join(d.home, ".local/share/signoff/signoff.db"))
}
