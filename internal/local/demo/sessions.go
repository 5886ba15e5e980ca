package demo

import (
	"signoff/client"
	"signoff/internal/local/store"
)

// reportSessions has three coding agents at work, each in its own worktree.
func reportSessions(tx *store.Tx) error {
	for _, s := range []struct {
		agent, branch string
		client.Session
	}{
		{"claude", "fix-tax", client.Session{
			Host: "Claude Code", State: client.SessionFinished, Task: "The tax on gift cards is rounded twice. Fix it.",
			Message: "Tax is now rounded once, on the order's total. All 212 tests pass.\n\nShall I open a pull request?",
		}},
		{"codex", "csv-export", client.Session{
			Host: "Codex", State: client.SessionWorking, Task: "Add a CSV export to the orders page.",
			Message: "The export works. I am adding a test for orders with commas in their notes.",
		}},
		{"gemini", "docs", client.Session{
			Host: "Gemini CLI", State: client.SessionGone, Task: "Bring the API's manual up to date.",
			Message: "I have rewritten the pages on refunds and on webhooks.",
		}},
	} {
		s.ID, s.Project = s.branch, platform
		folder := "/home/ada/shop-" + s.branch
		s.Place = client.Place{Folder: folder, Root: folder, Repo: "/home/ada/shop", Branch: s.branch, Home: "/home/ada"}
		if err := tx.ReportSession(s.agent, s.Session); err != nil {
			return err
		}
	}
	return nil
}
