package agents_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signoff/client"
)

// sourceText is code for a session's tools to print.
func sourceText(b *testing.B) string {
	paths, err := filepath.Glob("../../local/store/*.go")
	require.NoError(b, err)
	var all strings.Builder
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(b, err)
		all.Write(text)
	}
	return all.String()
}

// BenchmarkStoreSize runs a session of 150 calls through the hook, and a person approves each.
// Nearly all of its transcript is text that is sent, where a real one is mostly the host's bookkeeping.
func BenchmarkStoreSize(b *testing.B) {
	const calls, resultBytes = 150, 2300
	source := sourceText(b)
	for b.Loop() {
		team := newMachine(b)
		s := team.serve()
		ada := team.reviewerOf(s, "Ada")
		var transcript bytes.Buffer
		add := func(kind string, part fields) {
			row := fields{"type": kind, "timestamp": time.Now(), "message": fields{"content": []fields{part}}}
			require.NoError(b, json.NewEncoder(&transcript).Encode(row))
		}
		for i := range calls {
			id := fmt.Sprint("toolu_", i)
			arguments := fields{"command": fmt.Sprintf("git show HEAD~%d", i)}
			add("assistant", fields{"type": "tool_use", "id": id, "name": "Bash", "input": arguments})
			input, err := json.Marshal(fields{
				"hook_event_name": "PreToolUse", "session_id": "s1", "cwd": team.home, "tool_use_id": id,
				"tool_name": "Bash", "tool_input": arguments,
				"transcript_path": team.writeFile("transcript.jsonl", transcript.String()),
			})
			require.NoError(b, err)
			hook := team.hookOn("claude", bytes.NewReader(input))
			ada.decide(ada.next().ID, client.Approve, "")
			hook.exits(0)
			start := i * resultBytes % (len(source) - resultBytes)
			add("user", fields{"type": "tool_result", "tool_use_id": id, "content": source[start : start+resultBytes]})
		}
		s.signal(syscall.SIGTERM).exits(0)

		var stored int64
		for _, suffix := range []string{"", "-wal"} {
			info, err := os.Stat(team.storePath() + suffix)
			require.NoError(b, err)
			stored += info.Size()
		}
		b.ReportMetric(float64(transcript.Len())/1e3, "KB-transcript")
		b.ReportMetric(float64(stored)/1e3, "KB-store")
		require.LessOrEqual(b, stored, 3*int64(transcript.Len()))
	}
}
