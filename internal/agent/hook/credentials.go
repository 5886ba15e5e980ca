package hook

import (
	"slices"

	"github.com/tidwall/gjson"

	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
	"signoff/internal/lazy"
)

// credentialsMark takes the place of a result that may show a file of credentials.
const credentialsMark = "[not sent: this call read a file of credentials]"

// withheld gives the ids of the calls whose results are not sent. Such a file may hold secrets in any form.
func (t *transcript) withheld() map[string]bool {
	withheld := map[string]bool{}
	// The later output of a command is collected by calls that name no file, but the job that it goes on as.
	jobs, lastRead := map[string]bool{}, false
	for _, turn := range t.turns {
		call, isCall := t.calls[turn.callID]
		switch {
		case isCall && turn.role == roleAgent:
			collects := call.Name == "wait" || call.Name == "write_stdin"
			lastRead = readsCredentials(call) || collects && lastRead || jobs[jobOf(call)]
			withheld[call.ID] = lastRead
		case withheld[turn.callID]:
			if job := runningJob().FindStringSubmatch(turn.text); job != nil {
				jobs[job[1]] = true
			}
		}
	}
	return withheld
}

var runningJob = lazy.Regexp(`running [a-z ]+ ID:? ([\w-]+)`)

// jobOf gives the job whose output a call asks for, or "".
func jobOf(call toolCall) string {
	return gjson.GetBytes(call.Arguments, "[cell_id,session_id,bash_id,task_id].0").String()
}

// scriptStrings finds the strings of JavaScript, in each of its three quotes.
var scriptStrings = lazy.Regexp(`"(?:[^"\\]|\\.)*"|'[^']*'|` + "`[^`]*`")

func readsCredentials(call toolCall) bool {
	arguments := jsonvalue.ParseBytes(call.Arguments)
	if call.Name != "exec" {
		return inspect.ReadsCredentials(call.Name, arguments)
	}
	// In Codex's code mode a call is a script, and any of its strings may be a command or a path.
	return slices.ContainsFunc(scriptStrings().FindAllString(arguments.Get("command").Text, -1), func(quoted string) bool {
		text := quoted[1 : len(quoted)-1]
		if quoted[0] == '"' {
			text = gjson.Parse(quoted).Str
		}
		asArguments, _ := jsonvalue.Encode(map[string]string{"command": text, "uri": text}) // strings always encode
		return inspect.ReadsCredentials(call.Name, jsonvalue.ParseBytes(asArguments))
	})
}
