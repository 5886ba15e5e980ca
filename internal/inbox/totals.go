package inbox

import (
	"cmp"
	"fmt"
	"math/big"
	"strings"

	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
	"signoff/internal/wording"
)

// currenciesOf gives each member's currency, or "" where it names none.
func currenciesOf(columns []*inspect.Column, members int) []string {
	currencies := make([]string, members)
	for _, column := range columns {
		if strings.Contains(strings.ToLower(column.Path), "currency") {
			holders, texts := column.ByMember()
			for i, member := range holders {
				currencies[member] = cmp.Or(currencies[member], texts[i])
			}
		}
	}
	return currencies
}

// totalsOf adds up exactly, and never across currencies. It says how many values it had to leave out.
func totalsOf(column *inspect.Column, currencies []string) []Field {
	var order []string
	sums := map[string]*big.Rat{}
	decimals, skipped := 0, 0
	for _, sample := range column.Samples {
		digits, sign := splitAmount(sample.Value)
		amount, isAmount := new(big.Rat).SetString(digits)
		if !isAmount {
			skipped++
			continue
		}
		currency := strings.TrimSpace(sign + " " + currencies[sample.Member])
		if sums[currency] == nil {
			order = append(order, currency)
			sums[currency] = new(big.Rat)
		}
		sums[currency].Add(sums[currency], amount)
		_, fraction, _ := strings.Cut(digits, ".")
		decimals = max(decimals, len(fraction))
	}
	if len(order) == 0 {
		return nil
	}
	text := wording.Join(order, " + ", func(currency string) string {
		return strings.TrimSpace(withThousands(sums[currency].FloatString(decimals)) + " " + currency)
	})
	if skipped > 0 {
		text += fmt.Sprintf(", without %s that cannot be added", wording.Count(skipped, "value"))
	}
	return []Field{{column.Path, Cell{Text: text}}}
}

// splitAmount takes "$1,200.50" apart into "1200.50" and "$". The digits are "" for what is no plain amount,
// such as "12,50", whose comma may be a decimal one.
func splitAmount(value jsonvalue.Value) (digits, sign string) {
	const longestAmount = 40
	_, isAmount := inspect.Amount(value)
	if !isAmount || len(value.Text) > longestAmount || strings.ContainsAny(value.Text, "eExX_") {
		return "", ""
	}
	written := strings.TrimFunc(value.Text, func(r rune) bool { return !strings.ContainsRune("0123456789+-.", r) })
	digits = strings.ReplaceAll(written, ",", "")
	if written != digits && written != withThousands(digits) {
		return "", ""
	}
	return digits, strings.TrimSpace(strings.Replace(value.Text, written, "", 1))
}

func withThousands(number string) string {
	whole, _, _ := strings.Cut(number, ".")
	firstDigit := len(whole) - len(strings.TrimLeft(whole, "+-"))
	for at := len(whole) - 3; at > firstDigit; at -= 3 {
		number = number[:at] + "," + number[at:]
	}
	return number
}
