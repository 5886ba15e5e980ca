package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/e2e/ptytest"
)

// busyQueue fills the runtime with calls of several tools, whose arguments and conversations all differ.
func busyQueue(d *desk, count int) []client.Approval {
	random := rand.New(rand.NewPCG(1, 2))
	words := strings.Fields(
		"lamp order late broken refund invoice please parcel account twice missing blue charger thanks monday address",
	)
	sentence := func(length int) string {
		picked := make([]string, length)
		for i := range picked {
			picked[i] = words[random.IntN(len(words))]
		}
		return strings.Join(picked, " ")
	}
	approvals := make([]client.Approval, count)
	for n := range approvals {
		call := []ask{
			{
				Tool:      "shop.refund",
				Arguments: fmt.Sprintf(`{"order":"B-%d","cents":%d,"reason":%q}`, n, random.IntN(9000), sentence(3)),
			},
			{
				Tool:      "mail.send",
				Agent:     "desk.mailer",
				Arguments: fmt.Sprintf(`{"to":"user%d@example.test","body":%q}`, n, sentence(6)+"\n"+sentence(12)),
			},
			{
				Tool:      "db.update",
				Agent:     "ops.dba",
				Project:   "Platform",
				Arguments: fmt.Sprintf(`{"table":"carts","where":{"id":%d},"set":{"note":%q}}`, n, sentence(4)),
			},
		}[random.IntN(3)]
		call.Arguments = fmt.Sprintf(`%s,"ticket":"T-%d"}`, strings.TrimSuffix(call.Arguments, "}"), n)
		call.Age, call.Said, call.ToolDescription = time.Duration(
			count-n,
		)*time.Second+5*time.Hour, []string{
			sentence(8),
			sentence(10),
		}, "Does what its name says."
		approvals[n] = d.Add(call)
	}
	return approvals
}

// program is signoff or its peer, showing a list of so many rows with the detail of the first.
type program struct {
	start func() *ptytest.Terminal
	ready []string
	rows  int
	toTop string
	// detail is text that only the detail of a row has, counting from 1.
	detail func(row int) string
}

func signoffOn(d *desk, rows int, args ...string) program {
	return program{func() *ptytest.Terminal { return d.start(args...) }, []string{"│▌○ ", "wants to call"}, rows, "g",
		func(row int) string { return fmt.Sprintf("  T-%d ", row-1) }}
}

func lazygitOn(d *desk) program {
	lazygit, git := need(d.t, "lazygit"), need(d.t, "git")
	d.setenv("PATH=" + filepath.Dir(git) + ":/bin")
	d.write("lazygit.yml", "disableStartupPopups: true\nupdate:\n  method: never\ngit:\n  autoFetch: false\n")
	var history strings.Builder
	for n := range 500 {
		fmt.Fprintf(
			&history,
			"commit refs/heads/main\ncommitter Ada <ada@example.test> %d +0000\ndata <<END\nRefund order B-%d\nEND\n"+
				"M 644 inline orders\ndata <<END\norder B-%d\nEND\n\n",
			1_700_000_000+n,
			n,
			n,
		)
	}
	fill := d.command(git, "-C", "repo", "fast-import", "--quiet")
	fill.Stdin = strings.NewReader(history.String())
	require.NoError(d.t, d.command(git, "init", "-q", "-b", "main", "repo").Run())
	require.NoError(d.t, fill.Run())
	require.NoError(d.t, d.command(git, "-C", "repo", "reset", "-q", "--hard").Run())
	return program{func() *ptytest.Terminal {
		return ptytest.Start(
			d.t,
			d.command(lazygit, "-ucf", filepath.Join(d.home, "lazygit.yml"), "-p", filepath.Join(d.home, "repo"), "log"),
			d.Options,
		)
	}, []string{"Refund order B-498", "+order B-499"}, 300, "<", func(row int) string {
		return fmt.Sprintf("+order B-%d ", 500-row)
	}}
}

func timeOf(term *ptytest.Terminal, texts ...string) time.Time {
	return term.Until(strings.Join(texts, " and "), func(screen string) bool {
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(screen, text) })
	})
}

func kill(term *ptytest.Terminal) {
	term.Signal(os.Kill)
	term.ExitCode()
}

func milliseconds(times []time.Duration, percentile int) float64 {
	slices.Sort(times)
	return float64(times[(len(times)-1)*percentile/100].Microseconds()) / 1000
}

func (p program) firstFrame() time.Duration {
	term := p.start()
	defer kill(term)
	return timeOf(term, p.ready...).Sub(term.StartedAt)
}

func (p program) settled() *ptytest.Terminal {
	term := p.start()
	timeOf(term, fmt.Sprintf(" of %d", p.rows))
	time.Sleep(2 * time.Second)
	return term
}

// timeKeys times each key until its text is on screen. The pauses vary, so that keys do not lock onto the frame rate.
func timeKeys(
	term *ptytest.Terminal,
	count int,
	pause time.Duration,
	next func(n int) (key, shown string),
) (times []time.Duration, meanBytes float64) {
	before := len(term.Output())
	for n := range count {
		key, shown := next(n)
		pressed := time.Now()
		times = append(times, timeOf(term.Press(key), shown).Sub(pressed))
		time.Sleep(pause + rand.N(20*time.Millisecond))
	}
	return times, float64(len(term.Output())-before) / float64(count)
}

func moveDown(from int) func(int) (string, string) {
	return func(n int) (string, string) { return "j", fmt.Sprintf("%d of ", from+n+1) }
}

func residentMiB(term *ptytest.Terminal) float64 { return statusMiB(term, "VmRSS") }

// ownMiB leaves out the pages of the binary, which all its processes share.
func ownMiB(term *ptytest.Terminal) float64 { return statusMiB(term, "RssAnon") }

func statusMiB(term *ptytest.Terminal, field string) float64 {
	kilobytes, _ := strconv.ParseFloat(
		regexp.MustCompile(field + `:\s*(\d+)`).FindStringSubmatch(term.ProcFile("status"))[1],
		64,
	)
	return kilobytes / 1024
}

func cpuMilliseconds(term *ptytest.Terminal) float64 {
	fields := strings.Fields(term.ProcFile("stat"))
	user, _ := strconv.ParseFloat(fields[13], 64)
	system, _ := strconv.ParseFloat(fields[14], 64)
	return 10 * (user + system)
}

func report(b *testing.B, name string, ours, theirs float64) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours, name)
	if theirs > 0 {
		b.ReportMetric(theirs, name+"-lazygit")
		b.ReportMetric(ours/theirs, name+"-ratio")
	}
}

func BenchmarkInbox(b *testing.B) {
	d := deskFor(b)
	busyQueue(d, 500)
	ours, theirs := signoffOn(d, 500), lazygitOn(d)

	for _, silent := range []bool{false, true} {
		b.Run(map[bool]string{false: "start", true: "start-silent"}[silent], func(b *testing.B) {
			d.Silent = silent
			defer func() { d.Silent = false }()
			var our, their []time.Duration
			for range 21 {
				our, their = append(our, ours.firstFrame()), append(their, theirs.firstFrame())
			}
			report(b, "ms", milliseconds(our, 50), milliseconds(their, 50))
		})
	}
	b.Run("j", func(b *testing.B) {
		var p50, p99, detail50, detail99, moving, resting, resident [2]float64
		for i, p := range []program{ours, theirs} {
			term := p.settled()
			resident[i] = residentMiB(term)
			_, resting[i] = timeKeys(term, 12, 400*time.Millisecond, moveDown(1))
			var times []time.Duration
			times, moving[i] = timeKeys(term, 180, 80*time.Millisecond, moveDown(13))
			p50[i], p99[i] = milliseconds(times, 50), milliseconds(times, 99)
			timeOf(term.Press(p.toTop), p.detail(1))
			times, _ = timeKeys(term, 180, 80*time.Millisecond, func(n int) (string, string) { return "j", p.detail(n + 2) })
			detail50[i], detail99[i] = milliseconds(times, 50), milliseconds(times, 99)
			kill(term)
		}
		for name, pair := range map[string][2]float64{
			"cursor-p50-ms": p50, "cursor-p99-ms": p99, "detail-p50-ms": detail50, "detail-p99-ms": detail99,
			"B-moving": moving, "B-resting": resting, "MiB": resident,
		} {
			report(b, name, pair[0], pair[1])
		}
	})
	b.Run("memory", func(b *testing.B) {
		var resident, own, ownInUse [2]float64
		for i, p := range []program{ours, theirs} {
			term := p.settled()
			resident[i], own[i] = residentMiB(term), ownMiB(term)
			timeKeys(term, 60, 80*time.Millisecond, moveDown(1))
			ownInUse[i] = ownMiB(term)
			kill(term)
		}
		report(b, "MiB", resident[0], resident[1])
		report(b, "own-MiB", own[0], own[1])
		report(b, "own-after-keys-MiB", ownInUse[0], ownInUse[1])
	})
	b.Run("idle-minute", func(b *testing.B) {
		term := ours.settled()
		defer kill(term)
		cpu, drawn := cpuMilliseconds(term), len(term.Output())
		time.Sleep(time.Minute)
		report(b, "%core", (cpuMilliseconds(term)-cpu)/600, 0)
		report(b, "B", float64(len(term.Output())-drawn), 0)
		report(b, "MiB", residentMiB(term), 0)
	})
	b.Run("start-200ms-away", func(b *testing.B) {
		d.Intercept(func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
			time.Sleep(200 * time.Millisecond)
			runtime.ServeHTTP(w, r)
		})
		defer d.Intercept(nil)
		report(b, "ms", milliseconds([]time.Duration{ours.firstFrame(), ours.firstFrame(), ours.firstFrame()}, 50), 0)
	})
}

func BenchmarkLarge(b *testing.B) {
	b.Run("10000-open", func(b *testing.B) {
		d := deskFor(b)
		busyQueue(d, 10_000)
		term := signoffOn(d, 10_000, "--limit", "10000").settled()
		times, _ := timeKeys(term, 200, 80*time.Millisecond, moveDown(1))
		report(b, "j-p50-ms", milliseconds(times, 50), 0)
		report(b, "j-p99-ms", milliseconds(times, 99), 0)
		report(b, "own-MiB", ownMiB(term), 0)
		report(b, "MiB", residentMiB(term), 0)
		time.Sleep(2 * time.Second)
		report(b, "MiB-at-rest", residentMiB(term), 0)

		times = nil
		for _, search := range []string{"broken", "user17", "platform", "B-99", "zzz", "refund"} {
			term.Press(esc).SeesNo("hidden").Press("/").Sees("enter keep")
			typed, _ := timeKeys(
				term,
				len(search),
				80*time.Millisecond,
				func(n int) (string, string) { return search[n : n+1], `"` + search[:n+1] + `"` },
			)
			times = append(times, typed...)
		}
		report(b, "search-p50-ms", milliseconds(times, 50), 0)

		term.Press(esc, "X").Sees("10000 chosen")
		pressed := time.Now()
		report(b, "batch-step-ms", float64(timeOf(term.Press("a"), "Approve these").Sub(pressed).Milliseconds()), 0)
	})
	b.Run("1MB-argument", func(b *testing.B) {
		d := deskFor(b)
		for _, line := range []string{"UPDATE carts SET total = 0;\n", "word ", "東京"} {
			arguments, err := json.Marshal(map[string]string{"text": strings.Repeat(line, 1_000_000/len(line))})
			require.NoError(b, err)
			d.Add(ask{Arguments: string(arguments)})
		}
		term := signoffOn(d, 3).settled()
		times, _ := timeKeys(term, 200, 80*time.Millisecond, func(n int) (string, string) {
			return "jjkk"[n%4 : n%4+1], []string{"2 of 3", "3 of 3", "2 of 3", "1 of 3"}[n%4]
		})
		report(b, "j-p50-ms", milliseconds(times, 50), 0)
		report(b, "j-p99-ms", milliseconds(times, 99), 0)
		term.Press("\t")
		times, _ = timeKeys(
			term,
			200,
			20*time.Millisecond,
			func(n int) (string, string) { return "j", fmt.Sprintf("↑ %d ", n+1) },
		)
		report(b, "scroll-p50-ms", milliseconds(times, 50), 0)
		term.Press("/")
		times, _ = timeKeys(
			term,
			6,
			80*time.Millisecond,
			func(n int) (string, string) { return "total="[n : n+1], "/ " + "total="[:n+1] },
		)
		report(b, "first-search-ms", float64(times[0].Milliseconds()), 0)
		report(b, "search-p50-ms", milliseconds(times, 50), 0)
	})
	for name, text := range map[string]string{
		"500-character-rationale":        strings.Repeat("some words of a paragraph ", 19),
		"10000-character-rationale":      strings.Repeat("some words of a paragraph ", 380),
		"10000-characters-in-many-lines": strings.Repeat("some words on a short row\n", 380),
	} {
		b.Run(name, func(b *testing.B) {
			d := deskFor(b)
			d.refunds(1)
			term := d.open().Press("a").Sees("▌ Rationale (optional)").Paste(text + "END").Sees("END")
			before := cpuMilliseconds(term)
			times, _ := timeKeys(term, 100, 80*time.Millisecond, func(n int) (string, string) {
				letter := string(rune('Ā' + n))
				return letter, letter
			})
			report(b, "key-p50-ms", milliseconds(times, 50), 0)
			report(b, "key-cpu-ms", (cpuMilliseconds(term)-before)/float64(len(times)), 0)
		})
	}
}

// BenchmarkDay makes a day's polls at full speed. At each, one of 100 approvals leaves and another comes.
func BenchmarkDay(b *testing.B) {
	for name, polls := range map[string]int{"one-hour": 240, "whole-day": 5760} {
		b.Run(name, func(b *testing.B) {
			d := deskFor(b)
			d.setenv("GOTRACEBACK=all")
			open := busyQueue(d, 100)
			term := d.open("--poll", "24h", "--search", "churn")
			for n := range polls {
				d.decideAs(d.ben, open[0], client.Approve, "")
				open = append(open[1:], d.Add(ask{Tool: "churn", Arguments: fmt.Sprintf(`{"n":%d}`, n)}))
				term.Press("R")
				for shown := fmt.Sprintf("n %d ", n); !strings.Contains(term.Screen(), shown); time.Sleep(2 * time.Millisecond) {
					term.Press("G")
				}
			}
			time.Sleep(time.Second)
			report(b, "MiB", residentMiB(term), 0)
			term.Signal(syscall.SIGQUIT)
			term.ExitCode()
			report(b, "goroutines", float64(strings.Count(term.Output(), "\ngoroutine ")), 0)
		})
	}
}

func BenchmarkCommands(b *testing.B) {
	for _, size := range []int{10, 500, 10_000} {
		b.Run(fmt.Sprint(size, "-open"), func(b *testing.B) {
			d := deskFor(b)
			open := ids(busyQueue(d, size)...)
			measure := func(name string, runs int, args func(run int) []string) {
				times := make([]time.Duration, runs)
				for run := range times {
					start := time.Now()
					require.Zero(b, d.run(args(run)...).code)
					times[run] = time.Since(start)
				}
				report(b, name+"-ms", milliseconds(times, 50), 0)
			}
			for name, args := range map[string]string{
				"version": "--version", "list": "list --limit 10000", "list-json": "list --json --limit 10000",
				"show": "show " + open[0], "show-prefix": "show " + open[0][:8], "reviewers": "reviewers list",
			} {
				measure(name, 5, func(int) []string { return strings.Fields(args) })
			}
			measure("decide-one", 5, func(run int) []string { return []string{"decide", "approve", "-y", open[run]} })
			measure(
				"decide-up-to-500",
				1,
				func(int) []string { return append([]string{"decide", "approve", "-y"}, open[5:min(size, 505)]...) },
			)
		})
	}
}
