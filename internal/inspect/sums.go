package inspect

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"signoff/internal/jsonvalue"
)

// checkSums reports a sum of money that no message holds, where the last exchange with the user named others.
// Without that condition every sum that an agent works out would be a finding.
func (c *Conversation) checkSums(arguments jsonvalue.Value, findings *findingList) {
	var spoken []string
	var known map[int64]bool
	fields, _ := Flatten(arguments)
	for _, field := range fields {
		amount, ok := Amount(field.Value)
		if !ok || amount == 0 || field.Derived || !IsMoney(field.Path) {
			continue
		}
		if known == nil {
			spoken, known = c.lastSums(), c.numbers()
		}
		// A tool may count in cents what people say in dollars, or the other way round.
		isKnown := known[hundredths(amount)] || known[hundredths(amount/100)] || known[hundredths(amount*100)]
		if len(spoken) > 0 && !isKnown {
			evidence := fmt.Sprintf("%s is %s; the last sums named were %s", brief(field.Path), brief(field.Value.Shown()),
				brief(strings.Join(spoken, ", ")))
			findings.add(Finding{Word: NotInConversation, Evidence: evidence})
		}
	}
}

func hundredths(amount float64) int64 { return int64(math.Round(math.Abs(amount) * 100)) }

// lastSums gives the sums in the user's last message and in what the agent said just before it.
func (c *Conversation) lastSums() []string {
	var sums []string
	for i, last := range slices.Backward(c.messages) {
		if last.role != roleUser {
			continue
		}
		text := last.content.Text
		if i > 0 && c.messages[i-1].role == roleAgent {
			text = c.messages[i-1].content.Text + "\n" + text
		}
		const most = 64
		for _, sum := range moneyPattern().FindAllString(text, most) {
			sums = appendNew(sums, sum, most)
		}
		break
	}
	return sums
}

// numbers gives every number in the conversation, in hundredths. A comma is read in each way that it could be meant.
func (c *Conversation) numbers() map[int64]bool {
	numbers := map[int64]bool{}
	add := func(text string) {
		if number, err := strconv.ParseFloat(text, 64); err == nil {
			numbers[hundredths(number)] = true
		}
	}
	isOther := func(r rune) bool { return isNotDigit(r) && r != '.' && r != ',' }
	for _, message := range c.messages {
		for written := range strings.FieldsFuncSeq(message.folded, isOther) {
			written = strings.Trim(written, ".,")
			if written == "" {
				continue
			}
			add(strings.ReplaceAll(written, ",", ""))
			if strings.Contains(written, ",") {
				add(strings.Replace(strings.ReplaceAll(written, ".", ""), ",", ".", 1))
				for item := range strings.SplitSeq(written, ",") {
					add(item)
				}
			}
		}
	}
	return numbers
}

// checkPaidTwice reports a call that went through before, and now differs only in what it is paid with.
func (c *Conversation) checkPaidTwice(earlier []madeCall, arguments jsonvalue.Value, findings *findingList) {
	bought, payment := splitPayment(arguments)
	if payment == "" || len(bought) == 0 {
		return
	}
	for _, made := range slices.Backward(earlier) {
		result, answered := c.resultOf(made)
		if !answered || isRejection(result) || ErrorIn(result) != "" {
			continue
		}
		if boughtBefore, _ := splitPayment(made.arguments); slices.Equal(bought, boughtBefore) {
			evidence := "went through earlier in this conversation, with only " + brief(payment) + " different"
			findings.add(Finding{Word: SameCall, Evidence: evidence})
			return
		}
	}
}

// splitPayment gives the identities of a call's other arguments, and the key that says what it is paid with.
func splitPayment(arguments jsonvalue.Value) (others []Identity, payment string) {
	members, _ := arguments.List(maxMembers)
	slices.SortStableFunc(members, func(a, b jsonvalue.Value) int { return strings.Compare(a.Key, b.Key) })
	for _, member := range members {
		if anyAmong(nameWords(member.Key), "payment payments") {
			payment = member.Key
		} else {
			others = append(others, Identify(member.Key, member))
		}
	}
	// With no id among the others, the payment is what the call is about, as when two payments are refunded.
	isAboutMore := slices.ContainsFunc(members, func(member jsonvalue.Value) bool {
		return member.Key != payment && isID(member.Key, member)
	})
	if !isAboutMore {
		return nil, ""
	}
	return others, payment
}
