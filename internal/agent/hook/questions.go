package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"signoff/client"
	"signoff/internal/jsonvalue"
)

const questionTool = "AskUserQuestion"

// question is one of those that Claude Code's AskUserQuestion or Gemini CLI's ask_user puts to its user.
type question struct {
	Text    string   `json:"question"`
	Options []option `json:"options"`
	Several bool     `json:"multiSelect"`
	// Type is Gemini CLI's: "choice", "text" or "yesno".
	Type string `json:"type"`
}

type option struct {
	Label       string `json:"label"`
	Description string `json:"description"`
	Preview     string `json:"preview"`
}

// questions is empty for a call of any other tool.
func (e *exchange) questions() []question {
	asks := e.hook.Host == &claude && e.input.Tool == questionTool || e.hook.Host == &gemini && e.input.Tool == "ask_user"
	if !asks {
		return nil
	}
	var questions []question
	if err := json.Unmarshal([]byte(gjson.GetBytes(e.input.Arguments, "questions").Raw), &questions); err != nil {
		return nil
	}
	return questions
}

// askQuestions asks each in turn, with its options as choices. Approving such a call would answer nothing.
func (e *exchange) askQuestions(ctx context.Context, questions []question) {
	answers := map[string]string{}
	for _, q := range questions {
		draft, place := e.input.origin(e.hook.Host)
		draft.Place = place
		draft.Question = q.Text
		draft.Several = q.Several
		draft.Asker = client.Asker{CarriesNote: true}
		var details []string
		for _, option := range q.Options {
			draft.Choices = append(draft.Choices, option.Label)
			if detail := strings.TrimSpace(option.Description + "\n" + option.Preview); detail != "" {
				details = append(details, option.Label+": "+detail)
			}
		}
		if q.Type == "yesno" {
			draft.Choices = []string{"Yes", "No"}
		} else if details != nil {
			draft.Context, _ = jsonvalue.Encode(map[string][]string{"options": details}) // strings always encode
		}
		ticket := e.askPerson(ctx, draft)
		if !ticket.Approved() {
			e.refuse(ticket)
			return
		}
		answers[q.Text] = cmp.Or(ticket.Outcome().Answer, "No preference: decide for yourself.")
	}
	if e.hook.Host == &gemini {
		// Its tool takes answers only from its own dialog. A denial is the one way to keep that shut and tell the model.
		text, _ := jsonvalue.Encode(answers) // strings always encode
		e.reply(answer{decision: deny, text: "The dialog was not needed. The user has answered in signoff: " + string(text)})
		return
	}
	answered, err := sjson.SetBytes(e.input.Arguments, "answers", answers)
	if err != nil {
		e.hook.fail(err)
		return
	}
	e.reply(answer{decision: allow, arguments: answered})
}
