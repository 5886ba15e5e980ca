package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"signoff/internal/local/sample"
)

// longConversation fills the runtime with changes to orders, all asked in one conversation of 1,000 messages.
func longConversation(d *desk, count int) {
	const arguments = `{"order_id":"B-%d","quantity":2,"ticket":"T-%[1]d"}`
	first := ask{Tool: "shop.change_order", Arguments: fmt.Sprintf(arguments, 0), ToolDescription: "Changes an order."}
	for n := range 249 {
		first.Said = append(first.Said, fmt.Sprintf("Please send two of order B-%d.", n), "Shall I change it to two?")
		first.Lookups = append(first.Lookups, sample.Lookup{
			Tool: "shop.get_order", Arguments: fmt.Sprintf(`{"order_id":"B-%d"}`, n),
			Result: fmt.Sprintf(`{"order_id":"B-%d","title":"Lamp %[1]d","status":"packed","quantity":1}`, n),
		})
	}
	first.Said = append(first.Said, "And the others?", "Those too. Shall I go on?", "Yes", "I will.")
	conversation := gjson.GetBytes(d.Add(first).SubjectRef, "conversationId").Str
	for n := 1; n < count; n++ {
		const subject = `{"agentId":"shop.clerk","toolId":"shop.change_order","toolVersion":"0.3.0",` +
			`"conversationId":%q,"arguments":%s}`
		d.Add(ask{SubjectRef: fmt.Sprintf(subject, conversation, fmt.Sprintf(arguments, n))})
	}
}

// BenchmarkLongConversation times j both on the move and after a rest, when the next row comes with all its context.
func BenchmarkLongConversation(b *testing.B) {
	d := deskFor(b)
	longConversation(d, 500)
	var resting, moving [2]float64
	for i, p := range []program{signoffOn(d, 500), lazygitOn(d)} {
		term := p.settled()
		if i == 0 {
			timeOf(term, "Asked", "Lamp 0", "1 → 2")
		}
		times, _ := timeKeys(term, 40, 500*time.Millisecond, func(n int) (string, string) { return "j", p.detail(n + 2) })
		resting[i] = milliseconds(times, 50)
		times, _ = timeKeys(term, 180, 80*time.Millisecond, func(n int) (string, string) { return "j", p.detail(n + 42) })
		moving[i] = milliseconds(times, 50)
		kill(term)
	}
	report(b, "resting-p50-ms", resting[0], resting[1])
	report(b, "moving-p50-ms", moving[0], moving[1])
}
