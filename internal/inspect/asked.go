package inspect

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"signoff/client"
	"signoff/internal/jsonvalue"
	"signoff/internal/lazy"
	"signoff/internal/secret"
)

// Asked is what the user wanted when a call was made. A part that there is not has no Text.
type Asked struct {
	// Last is the user's last words.
	Last Said
	// Proposal is what the agent had said, where Last only answers that.
	Proposal Said
	// Request is what the user had asked for before, where Last does not say.
	Request Said
}

// Said is the words of one message, with its secrets masked and without what a host added.
type Said struct {
	Text string
	// Message counts from 0.
	Message int
	byAgent bool
}

// The lengths, in characters, up to which a reply is taken for an answer.
const (
	// longestBareWord says too little to stand alone, whatever it follows.
	longestBareWord = 12
	// longestDetail, after a question, gives a detail or a choice, and is no request of its own.
	longestDetail = 80
	longestAnswer = 240
)

// Form tells an answer in any language. These words only add the cases that form misses.
const (
	assentWords = "yes yeah yep yup ok okay sure fine agreed confirm confirmed confirming proceed approved lgtm " +
		"ahead correct good perfect great ja oui sí si sim да tak evet"
	nudgeWords = "continue resume go on keep going carry try again retry please now"
)

// Short keeps both ends of each long text, in a copy that does not hold on to its conversation.
// It gives nil if the user said nothing.
func (a Asked) Short() *Asked {
	const half = 600
	if a == (Asked{}) {
		return nil
	}
	for _, said := range []*Said{&a.Last, &a.Proposal, &a.Request} {
		said.Text = strings.Clone(bothEnds(said.Text, half))
	}
	return &a
}

func (c *Conversation) asked() Asked {
	var asked Asked
	// Only so many of the user's messages are read, however many of them say "continue".
	left := 32
	for i := len(c.messages) - 1; i >= 0 && left > 0; i-- {
		said := c.userWords(i)
		if said.Text == "" {
			continue
		}
		left--
		proposal := c.proposalBefore(i)
		isQuestion := asksSomething(proposal.Text)
		length := utf8.RuneCountInString(said.Text)
		agrees := length <= longestBareWord || length <= longestAnswer && opensWithAssent(said.Text)
		answers := proposal.Text != "" && (agrees || isQuestion && length <= longestAnswer)
		switch {
		case isNudge(said.Text) && !isQuestion && c.hasUserWordsBefore(i):
		case asked.Last.Text == "":
			asked.Last = said
			if answers && (agrees || c.hasUserWordsBefore(i)) {
				asked.Proposal = proposal
			} else if length > longestBareWord {
				return asked
			}
		default:
			asked.Request = said
			if !answers || !agrees && length > longestDetail {
				return asked
			}
		}
	}
	return asked
}

// StatesTask reports whether a message has a person's own words, and more than a "yes" or a "go on".
func StatesTask(message client.Message) bool {
	text := NewConversation([]client.Message{message}).userWords(0).Text
	return utf8.RuneCountInString(text) > longestBareWord && !isNudge(text)
}

func (c *Conversation) hasUserWordsBefore(index int) bool {
	for i := index - 1; i >= 0; i-- {
		if c.userWords(i).Text != "" {
			return true
		}
	}
	return false
}

// proposalBefore gives the agent's words that a message follows, if it did nothing more after them.
func (c *Conversation) proposalBefore(index int) Said {
	for i := index - 1; i >= 0 && c.messages[i].role != roleTool && c.userWords(i).Text == ""; i-- {
		if text := wordsIn(c.messages[i].content); c.messages[i].role == roleAgent && text != "" {
			return Said{Text: secret.Mask(text), Message: i, byAgent: true}
		}
	}
	return Said{}
}

// wordsIn reads a text, an object with one, or a list of blocks. Of a huge text it keeps both ends.
func wordsIn(content jsonvalue.Value) string {
	const half = 32 << 10
	text := content.Text
	if content.Container() {
		var blocks []string
		for value := range content.Walk() {
			if value.Type == jsonvalue.String && Among(value.Key, "text content") {
				blocks = append(blocks, value.Text)
			}
		}
		if len(blocks) > 0 {
			text = strings.Join(blocks, "\n")
		}
	} else if content.Type == jsonvalue.Literal {
		return ""
	}
	return strings.TrimSpace(bothEnds(text, half))
}

// hostTags enclose, and hostOpenings start, what the hosts of coding agents send in the user's name.
const hostTags = "system-reminder environment_context user_instructions INSTRUCTIONS session_context state_snapshot " +
	"local-command-stdout local-command-stderr local-command-caveat command-message bash-input bash-stdout bash-stderr " +
	"user_shell_command turn_aborted task-notification subagent_notification ide_opened_file ide_selection " +
	"user-prompt-submit-hook hook_context hook_prompt skill"

var hostOpenings = []string{
	"# AGENTS.md instructions", "[Request interrupted by user",
	"This session is being continued from", "Another language model started to solve",
	"This is the Gemini CLI.",
}

// UserWords leaves out of a message what a host has sent in the user's name.
func UserWords(message string) string {
	text := withoutHostTags(message)
	firstLine, _, _ := strings.Cut(text, "\n")
	if slices.ContainsFunc(hostOpenings, func(opening string) bool { return strings.HasPrefix(text, opening) }) ||
		strings.Contains(firstLine, " hook feedback:") && strings.Count(firstLine, " ") == 2 {
		return ""
	}
	return text
}

// userWords gives what a person wrote in a message, which is nothing if it is not the user's.
func (c *Conversation) userWords(index int) Said {
	if c.messages[index].role != roleUser {
		return Said{}
	}
	text := UserWords(wordsIn(c.messages[index].content))
	if text == "" {
		return Said{}
	}
	if strings.HasPrefix(text, "<command-name>") {
		// A slash command is a task, unless the host answered it itself.
		if index+1 < len(c.messages) && strings.HasPrefix(c.messages[index+1].content.Text, "<local-command-") {
			return Said{}
		}
		tags := strings.NewReplacer("<command-name>", "", "</command-name>", "", "<command-args>", "", "</command-args>", "")
		text = strings.Join(strings.Fields(tags.Replace(text)), " ")
	}
	text, _, _ = strings.Cut(text, "--- Content from referenced files ---")
	if _, request, ok := strings.Cut(text, "## My request for Codex:"); ok {
		text = request
	}
	return Said{Text: secret.Mask(strings.TrimSpace(text)), Message: index}
}

// withoutHostTags removes the hosts' elements. One that starts a line and is never closed was cut, and goes too.
func withoutHostTags(text string) string {
	for tag := range strings.SplitSeq(hostTags, " ") {
		var kept strings.Builder
		for {
			before, rest, found := strings.Cut(text, "<"+tag)
			if !found || strings.IndexAny(rest, "> ") != 0 {
				break
			}
			_, after, isClosed := strings.Cut(rest, "</"+tag+">")
			if !isClosed && before != "" && !strings.HasSuffix(before, "\n") {
				break
			}
			kept.WriteString(before)
			text = after
		}
		if kept.Len() > 0 {
			text = kept.String() + text
		}
	}
	return strings.TrimSpace(text)
}

// asksSomething reports whether a text ends with a question, or with a request to confirm or choose.
func asksSomething(text string) bool {
	const ending = 400
	end := strings.ToLower(text[max(len(text)-ending, 0):])
	return strings.ContainsAny(end, "?？؟") || strings.Contains(end, "confirm") || strings.Contains(end, "let me know") ||
		strings.Contains(end, "please ")
}

// opensWithAssent also takes any one short word before a comma, as "yes" is in most languages.
func opensWithAssent(text string) bool {
	const longestYes, openingWords = 5, 4
	end := strings.IndexFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) })
	if end > 0 && utf8.RuneCountInString(text[:end]) <= longestYes && strings.IndexAny(text[end:], ",，、،") == 0 &&
		!Among(strings.ToLower(text[:end]), "hi hello hey also now next then") {
		return true
	}
	words := nameWords(strings.ToLower(text))
	return anyAmong(words[:min(len(words), openingWords)], assentWords)
}

func isNudge(text string) bool {
	if len(text) > longestDetail || strings.ContainsFunc(text, unicode.IsDigit) {
		return false
	}
	words := nameWords(text)
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !Among(word, nudgeWords) })
}

var sentencePattern = lazy.Regexp(`(?m)\S.*?(?:[^\d\s][.!?] |\d\d[.!?] |[。！？]|$)`)

// Within gives the words as one line of at most so many characters, with … wherever some are left out.
// Of the user's it keeps both ends. Of a proposal it keeps the closing question, then the list and the figures.
func (s Said) Within(most int) string {
	text := s.Text
	if s.byAgent {
		text = strings.ReplaceAll(text, "**", "")
	}
	line := []rune(strings.Join(strings.Fields(text), " "))
	const mark, shortest = " … ", 12
	switch {
	case len(line) <= most:
		return string(line)
	case most < shortest:
		return string(line[:max(most-1, 0)]) + "…"
	case s.byAgent:
		sentences := sentencePattern().FindAllString(text, -1)
		telling := tellingPart(sentences, most)
		if !hasFigure(telling) && !strings.ContainsAny(telling, "?？؟") {
			// Part of a sentence with figures says more than a whole "Please confirm."
			for _, sentence := range slices.Backward(sentences) {
				if hasFigure(sentence) {
					return "… " + Said{Text: sentence}.Within(most-4) + " …"
				}
			}
		}
		return cmp.Or(telling, "…"+fromWord(line, len(line)-most+1))
	}
	tail := most / 3
	return upToWord(line, most-tail-utf8.RuneCountInString(mark)) + mark + fromWord(line, len(line)-tail)
}

// longestCutWord is how many characters are given up so that a cut falls between words. Half a number would mislead.
const longestCutWord = 16

func upToWord(line []rune, end int) string {
	for at := end; at > max(end-longestCutWord, 0); at-- {
		if line[at] == ' ' {
			return string(line[:at])
		}
	}
	return string(line[:end])
}

func fromWord(line []rune, start int) string {
	if space := slices.Index(line[start-1:], ' '); space >= 0 && space < longestCutWord {
		start += space
	}
	return string(line[start:])
}

func hasFigure(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

// tellingPart keeps whole sentences, in their order. Within each rank it takes them from the end.
func tellingPart(sentences []string, most int) string {
	const markLength = len(" _ ")
	isQuestion := func(i int) bool { return i >= len(sentences)-2 && strings.ContainsAny(sentences[i], "?？؟") }
	hasFacts := func(i int) bool { return hasFigure(sentences[i]) || strings.IndexAny(sentences[i], "-*•") == 0 }
	kept := make([]bool, len(sentences))
	room := most - markLength
	for _, isOfRank := range []func(int) bool{isQuestion, hasFacts, func(int) bool { return true }} {
		for i := range slices.Backward(sentences) {
			if kept[i] || !isOfRank(i) {
				continue
			}
			length := utf8.RuneCountInString(strings.TrimSpace(sentences[i])) + 1
			if i+1 == len(kept) || !kept[i+1] {
				length += markLength - 1
			}
			if length > room {
				break
			}
			kept[i] = true
			room -= length
		}
	}
	if !slices.Contains(kept, true) {
		return ""
	}
	var words []string
	for i, sentence := range sentences {
		if kept[i] {
			words = append(words, strings.Fields(sentence)...)
		} else if i == 0 || kept[i-1] {
			words = append(words, "…")
		}
	}
	return strings.Join(words, " ")
}
