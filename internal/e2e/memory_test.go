package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signoff/internal/local/localtest"
)

// largeCall is just under the 2 MiB of a request. Only its last argument says "endNend".
func largeCall(n int, filler string) ask {
	const size = 2<<20 - 1<<10
	data := fmt.Sprintf(filler, strings.Repeat("0,", size/2))
	return ask{Tool: "bulk.load", Arguments: fmt.Sprintf(`{"n":%d,"data":%s,"last":"%s end%dend"}`,
		n, data, strings.Repeat("x", 400), n)}
}

const manyValues, oneText = "[%s0]", `"%s"`

// peakMiB is the most memory that a process has had so far, or 0 once it has ended.
func peakMiB(pid int) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	found := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)
	if found == nil {
		return 0
	}
	kilobytes, _ := strconv.ParseFloat(string(found[1]), 64)
	return kilobytes / 1024
}

// BenchmarkLargeRequests takes peak memory with the runtime embedded, so that its share counts too.
// The larger case writes a store of 2 GiB.
func BenchmarkLargeRequests(b *testing.B) {
	for _, count := range []int{10, 1000} {
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			d := deskFor(b).loggedOut()
			world := localtest.At(b, filepath.Join(d.home, ".local/share/signoff/signoff.db"))
			for n := range count {
				world.Add(largeCall(n, manyValues))
			}
			for name, args := range map[string][]string{"list": nil, "list-json": {"--json"}} {
				cmd := d.command(binary, append([]string{"list", "--local", "--limit", "1000"}, args...)...)
				start := time.Now()
				require.NoError(b, cmd.Start())
				peak := 0.0
				for now := peakMiB(cmd.Process.Pid); now > 0; now = peakMiB(cmd.Process.Pid) {
					peak = now
					time.Sleep(5 * time.Millisecond)
				}
				require.NoError(b, cmd.Wait())
				report(b, name+"-MiB", peak, 0)
				report(b, name+"-s", time.Since(start).Seconds(), 0)
			}

			start := time.Now()
			term := d.start("--local", "--limit", "1000")
			// Reading them all can take longer than one wait of a scenario.
			awaitText := func(text string) {
				shows := func() bool { return strings.Contains(term.Screen(), text) }
				require.Eventually(b, shows, 10*time.Minute, 50*time.Millisecond, text)
			}
			awaitText(fmt.Sprintf(" %d waiting", count))
			report(b, "inbox-s", time.Since(start).Seconds(), 0)
			term.Press("G").Sees(fmt.Sprintf("n     %d ", count-1))
			term.Press("g").Press("/").Paste(fmt.Sprintf("end%dend", count-2))
			awaitText(" 1 of 1 ")
			report(b, "inbox-MiB", peakMiB(term.PID()), 0)
		})
	}
}

// BenchmarkLargeRequestsOnKindgi serves pages as Kindgi does: not cut by size, and whole at every poll.
func BenchmarkLargeRequestsOnKindgi(b *testing.B) {
	d := deskFor(b)
	var wires []string
	for n := range 10 {
		wires = append(wires, string(d.Add(largeCall(n, manyValues)).Wire))
	}
	d.when(isOpenList, func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		query, ordered := r.URL.Query(), slices.Clone(wires)
		if query.Get("order") == "desc" {
			slices.Reverse(ordered)
		}
		from, _ := strconv.Atoi(query.Get("cursor"))
		limit, _ := strconv.Atoi(query.Get("limit"))
		to := min(from+limit, len(wires))
		const page = `{"data":[%s],"hasMore":%v,"nextCursor":"%d","order":%q}`
		fmt.Fprintf(w, page, strings.Join(ordered[from:to], ","), to < len(wires), to, query.Get("order"))
	})
	term := d.open("--poll", "1s").Sees("10 waiting")
	d.eventually("several polls", func() bool { return d.count("/v1/approvals$") > 20 })
	report(b, "inbox-MiB", peakMiB(term.PID()), 0)
}
