package slack

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"signoff/client"
	"signoff/internal/lists"
	"signoff/internal/safetext"
)

// These keep a message within the 3,000 characters of a section.
const (
	maxNameRunes   = 64
	maxDigestLines = 10
)

type text struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type block struct {
	Type string `json:"type"`
	Text text   `json:"text"`
}

// entry is all that Slack hears of a request.
type entry struct {
	ApprovalID string `json:"approvalId"`
	Summary    string `json:"summary"`
	// InboxCommand is how a reviewer opens the Inbox.
	InboxCommand string `json:"inboxCommand"`
}

// entryOf takes nothing that a model wrote but the tool's name: a question can hold a password.
func entryOf(notice client.Notice, inboxCommand string) entry {
	what := "has a question"
	if notice.Tool != "" {
		what = "wants to call " + defuse(notice.Tool)
	}
	summary := fmt.Sprintf("%s %s. Project %s, tier %s", defuse(notice.Agent), what, defuse(notice.Project), notice.Role)
	return entry{ApprovalID: notice.ApprovalID, Summary: summary, InboxCommand: inboxCommand}
}

// message tells of one request, or is a digest of several. Names stay in plain_text blocks, since Slack finds links
// and mentions only in mrkdwn. The top-level text is mrkdwn, so it holds none of them.
func message(entries []entry) []byte {
	headline := "An agent waits for a reviewer"
	summary := entries[0].Summary
	command := entries[0].InboxCommand + " " + entries[0].ApprovalID
	if len(entries) > 1 {
		headline = fmt.Sprintf("%d requests wait for a reviewer", len(entries))
		summary = headline + ":\n" + digest(entries)
		command = entries[0].InboxCommand
	}
	body, _ := json.Marshal(struct { // strings always encode
		Text        string  `json:"text"`
		Blocks      []block `json:"blocks"`
		UnfurlLinks bool    `json:"unfurl_links"`
	}{
		Text: headline + ": " + command,
		Blocks: []block{
			{"section", text{"plain_text", summary}},
			{"section", text{"plain_text", "Open it with: " + command}},
		},
	})
	return body
}

// digest has a line for each sort of request, with how many there are.
func digest(entries []entry) string {
	sorts := lists.Group(entries, func(e entry) string { return e.Summary })
	var lines []string
	left := len(entries)
	for _, alike := range sorts[:min(len(sorts), maxDigestLines)] {
		lines = append(lines, fmt.Sprintf("%d × %s", len(alike), alike[0].Summary))
		left -= len(alike)
	}
	if left > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", left))
	}
	return strings.Join(lines, "\n")
}

// defuse is the second guard, for whatever else reads the message:
// it breaks mentions, <links>, addresses and host names.
func defuse(words string) string {
	words = strings.NewReplacer("<", "‹", ">", "›", "&", "＆", "@", "＠", "://", "[:]//").Replace(safetext.Line(words))
	words = regexp.MustCompile(`\.(\pL\pL)`).ReplaceAllString(words, "[.]$1")
	return safetext.Clip(words, maxNameRunes)
}
