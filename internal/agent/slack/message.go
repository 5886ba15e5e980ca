package slack

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"signoff/client"
	"signoff/internal/safetext"
)

// maxRunes keeps each piece of an agent's text well within the 3,000 characters of a section.
const maxRunes = 300

type text struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type block struct {
	Type string `json:"type"`
	Text text   `json:"text"`
}

// message keeps the agent's words in a plain_text block: Slack finds links and mentions only in mrkdwn.
// The top-level text is mrkdwn, so it holds none of them.
func message(notice client.Notice, inboxCommand string) []byte {
	what := fmt.Sprintf("%s asks: %s", defuse(notice.Agent), defuse(notice.Question))
	if notice.Tool != "" {
		what = fmt.Sprintf("%s wants to call %s", defuse(notice.Agent), defuse(notice.Tool))
	}
	command := inboxCommand + " " + notice.ApprovalID
	body, _ := json.Marshal(struct { // strings always encode
		Text        string  `json:"text"`
		Blocks      []block `json:"blocks"`
		UnfurlLinks bool    `json:"unfurl_links"`
	}{
		Text: "An agent waits for a reviewer: " + command,
		Blocks: []block{
			{"section", text{"plain_text", fmt.Sprintf("%s\nProject %s, tier %s", what, defuse(notice.Project), notice.Role)}},
			{"section", text{"plain_text", "Open it with: " + command}},
		},
	})
	return body
}

// defuse is the second guard, for whatever else reads the message:
// it breaks mentions, <links>, addresses and host names.
func defuse(words string) string {
	words = strings.NewReplacer("<", "‹", ">", "›", "&", "＆", "@", "＠", "://", "[:]//").Replace(safetext.Line(words))
	words = regexp.MustCompile(`\.(\pL\pL)`).ReplaceAllString(words, "[.]$1")
	return safetext.Clip(words, maxRunes)
}
