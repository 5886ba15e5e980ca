package inspect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"signoff/client"
	"signoff/internal/jsonvalue"
)

// The roles of Kindgi's messages that matter here. Any other is taken as a source too, like the system's.
const (
	roleUser  = "user"
	roleAgent = "agent"
	roleTool  = "tool"
)

// Conversation is the messages that led to a call. Its zero value is ready for Add.
// Once it is filled, any number of goroutines may check calls against it.
type Conversation struct {
	messages []message
	calls    []madeCall
}

type message struct {
	role string
	// tool names the tool that a result is from.
	tool    string
	content jsonvalue.Value
	// folded is what can be found in it: its text in lower case, without JSON's escapes.
	folded string
}

// madeCall is a call in the conversation. result is the index of its answer, or 0 if it has none.
type madeCall struct {
	id, tool        string
	arguments       jsonvalue.Value
	message, result int
}

// NewConversation reads some messages.
func NewConversation(messages []client.Message) *Conversation {
	var conversation Conversation
	for _, message := range messages {
		conversation.Add(message)
	}
	return &conversation
}

// Add appends the next message.
func (c *Conversation) Add(wire client.Message) {
	added := message{role: wire.Role, content: jsonvalue.Parse(string(wire.Content))}
	switch wire.Role {
	case roleAgent:
		for call := range added.content.Get("toolCalls").Items() {
			c.calls = append(c.calls, madeCall{
				id: call.Get("id").Text, tool: call.Get("name").Text, arguments: ArgumentsOf(call),
				message: len(c.messages),
			})
		}
		if added.content.Container() {
			added.content = added.content.Get("text")
		}
	case roleTool:
		added.content = unwrap(added.content)
		added.tool = cmp.Or(c.answer(wire.ToolCall.InvocationID), wire.ToolCall.ToolID)
	}
	added.folded = fold(added.content)
	c.messages = append(c.messages, added)
}

// ArgumentsOf reads the arguments of one of a message's tool calls.
func ArgumentsOf(call jsonvalue.Value) jsonvalue.Value { return unwrap(call.Get("arguments")) }

// unwrap reads JSON that was sent inside a string. A member keeps its key.
func unwrap(value jsonvalue.Value) jsonvalue.Value {
	text := strings.TrimSpace(value.Text)
	if value.Type != jsonvalue.String || strings.IndexAny(text, "[{") != 0 || !gjson.Valid(text) {
		return value
	}
	inner := jsonvalue.Parse(text)
	inner.Key = value.Key
	return inner
}

// answer gives the next message to the call that it answers, and names that call's tool.
// Models use an id again, so only the calls of the agent's last turn are candidates.
func (c *Conversation) answer(id string) string {
	found := -1
	for i := len(c.calls) - 1; i >= 0 && c.calls[i].message == c.calls[len(c.calls)-1].message; i-- {
		if c.calls[i].result == 0 && (id == "" || c.calls[i].id == id) {
			found = i
		}
	}
	if found < 0 {
		return ""
	}
	c.calls[found].result = len(c.messages)
	return c.calls[found].tool
}

func fold(content jsonvalue.Value) string {
	if !content.Container() || !strings.Contains(content.Text, `\`) {
		return strings.ToLower(content.Text)
	}
	var text strings.Builder
	for value := range content.Walk() {
		text.WriteString(value.Key + "\n")
		if !value.Container() {
			text.WriteString(value.Text + "\n")
		}
	}
	return strings.ToLower(text.String())
}

// Report is what a conversation says about a call.
type Report struct {
	Findings []Finding
	// Sources says where the call's ids came from, in the order of the arguments.
	Sources []Source
	// Unchecked says, in whole sentences, what could not be checked.
	Unchecked []string
	Asked     Asked
}

// Check compares a call with what came before it. callID is its id among the agent's calls, if it has one.
// Only where the conversation is whole, from its first message on, is an id reported as not in it.
func (c *Conversation) Check(tool string, arguments jsonvalue.Value, callID string, whole bool) Report {
	identity := Identify("", arguments)
	before, name := c.before(tool, identity, callID)
	isOfOtherTool := func(made madeCall) bool { return made.tool != tool && made.tool != name }
	earlier := slices.DeleteFunc(slices.Clone(before.calls), isOfOtherTool)

	var findings findingList
	routine := len(earlier) > 0 && new(LineReader).isRoutine(arguments)
	repeat, isRepeat := before.repeatOf(earlier, arguments, identity)
	switch {
	case !isRepeat:
		before.checkPaidTwice(earlier, arguments, &findings)
	case repeat.Word == RejectedBefore || !routine:
		findings.add(repeat)
	}
	// What a shell or an editor last failed at was another job.
	if !routine {
		before.checkFailure(earlier, &findings)
	}
	report := Report{Asked: before.asked()}
	// An agent's own words prove nothing, but a conversation of nothing else was not really seen.
	if slices.ContainsFunc(before.messages, func(m message) bool { return m.role != roleAgent }) {
		report.Sources, report.Unchecked = before.trace(arguments, whole, &findings)
	}
	if whole {
		before.checkSums(arguments, &findings)
	}
	report.Findings = findings.all()
	return report
}

// before cuts the conversation at a call, and gives the name that the call's tool has in it.
func (c *Conversation) before(tool string, identity Identity, callID string) (*Conversation, string) {
	for i, made := range slices.Backward(c.calls) {
		hasID := callID != "" && made.id == callID
		mayBeIt := made.result == 0 && made.tool == tool
		if hasID && mayBeIt || (hasID || mayBeIt) && Identify("", made.arguments) == identity {
			return &Conversation{messages: c.messages[:made.message+1], calls: c.calls[:i]}, made.tool
		}
	}
	return c, tool
}

// resultOf is a call's answer, if the conversation has it.
func (c *Conversation) resultOf(made madeCall) (jsonvalue.Value, bool) {
	if made.result == 0 || made.result >= len(c.messages) {
		return jsonvalue.Value{}, false
	}
	return c.messages[made.result].content, true
}

// repeatOf finds the last of the earlier calls that this one repeats. With another remark, it repeats only
// one that was rejected, or that has paid the same sum.
func (c *Conversation) repeatOf(earlier []madeCall, arguments jsonvalue.Value, identity Identity) (Finding, bool) {
	gist := gistOf("", arguments, identity)
	for _, made := range slices.Backward(earlier) {
		madeIdentity := Identify("", made.arguments)
		madeGist := gistOf("", made.arguments, madeIdentity)
		if madeGist.Identity != gist.Identity {
			continue
		}
		where := "earlier in this conversation"
		identical := madeIdentity == identity
		if !identical {
			where += " with another " + cmp.Or(gist.Remarks, madeGist.Remarks)
		}
		result, answered := c.resultOf(made)
		failed := answered && ErrorIn(result) != ""
		finding := Finding{Word: SameCall, Evidence: "was made " + where}
		switch {
		case answered && isRejection(result):
			finding = Finding{Word: RejectedBefore, Evidence: where, Quote: quote(result.Get("rationale").Text)}
		case !identical && (failed || !gist.Pays):
			continue
		case failed:
			finding.Evidence += ", and failed"
		case answered:
			finding.Evidence += ", and went through"
		}
		return finding, true
	}
	return Finding{}, false
}

func (c *Conversation) checkFailure(earlier []madeCall, findings *findingList) {
	for _, made := range slices.Backward(earlier) {
		result, answered := c.resultOf(made)
		if !answered {
			continue
		}
		if failure := ErrorIn(result); failure != "" {
			findings.add(Finding{Word: FailedBefore, Evidence: "this tool's last call returned", Quote: quote(failure)})
		}
		return
	}
}

func isRejection(result jsonvalue.Value) bool { return result.Get("status").Text == "rejected" }

// ErrorIn gives the message of a result that is an error, or "". Tools have no one way to say so.
func ErrorIn(result jsonvalue.Value) string {
	result = unwrap(result)
	if result.Type == jsonvalue.String {
		if readsAsError(result.Text) {
			return result.Text
		}
		return ""
	}
	// A tool that says it succeeded is believed, whatever it has left in its field for errors.
	succeeded := result.Get("ok").Text == "true" || result.Get("success").Text == "true"
	failed := false
	for member := range result.Items() {
		switch key := PlainKey(member.Key); {
		case Among(key, "error errors"):
			failed = failed || !succeeded && !saysNothing(member)
		case key == "iserror":
			failed = failed || member.Text == "true"
		case Among(key, "ok success"):
			failed = failed || member.Text == "false"
		case Among(key, "status kind"):
			failed = failed || Among(strings.ToLower(member.Text), "error failed failure")
		case Among(key, "exitcode returncode"):
			failed = failed || member.Type == jsonvalue.Number && !saysNothing(member)
		}
	}
	if !failed {
		return ""
	}
	for value := range result.Walk() {
		if value.Type == jsonvalue.String && !saysNothing(value) && Among(value.Key, "error message text stderr detail") {
			return value.Text
		}
	}
	return result.Text
}

// saysNothing reports whether an error's field holds only what programs leave there when all went well:
// null, false, zero, "ok" or an empty text, also inside a list or an object.
func saysNothing(field jsonvalue.Value) bool {
	for value := range field.Walk() {
		text := strings.ToLower(strings.TrimSpace(value.Text))
		if !value.Container() && strings.Trim(text, "0.") != "" && !Among(text, "null false none nil <nil> ok success") {
			return false
		}
	}
	return true
}

// readsAsError knows "Error: …", "ValueError: …" and their like, but not a text that merely speaks of errors.
func readsAsError(text string) bool {
	const longestLead = 64
	lead := strings.ToLower(strings.TrimLeft(text[:min(len(text), longestLead)], " \n[<"))
	first := lead[:wordLength(lead)]
	rest := lead[len(first):]
	isLabel := strings.IndexAny(cmp.Or(rest, ":"), ":]>") == 0
	return Among(first, "error traceback") && !strings.HasPrefix(rest, ".") ||
		isLabel && (strings.HasSuffix(first, "error") || strings.HasSuffix(first, "exception")) ||
		isLabel && Among(first, "failed failure fatal") ||
		strings.HasPrefix(lead, "failed to ") || strings.HasPrefix(lead, "mcp error") ||
		strings.HasPrefix(lead, "exit code ") && !strings.HasPrefix(lead, "exit code 0")
}
