package query_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/approval/approvaltest"
	"signoff/internal/query"
)

func TestSearchTerms(t *testing.T) {
	entries := []*approval.Entry{
		approvaltest.Call(0, "shop.refund", `{"cents":4200,"note":"a lamp"}`),
		approvaltest.Call(1, "shop.refund_all", `{"lines":[{"cents":10},{"cents":900000}],"note":"cents<5000"}`),
		approvaltest.Call(2, "mail.send", `{"body":"see shop.refund at https://shop.test/a?b=1","cents":"$50.00"}`),
		approvaltest.Call(3, "Bash", `{"command":"push --force where id>0","k":1,"k":-5}`),
	}
	entries[2].ProjectID = "p"
	names := approval.NewNames([]client.Project{{ID: "p", Name: "Customer Care"}}, nil, nil)
	for search, want := range map[string]string{
		"shop.refund":             "012",
		"tool:shop.refund":        "0",
		"tool:shop.*":             "01",
		"tool:*s*d":               "02",
		"TOOL:bash":               "3",
		"-tool:shop.*":            "23",
		"tool:":                   "",
		"agent:bot":               "0123",
		"agent:bo":                "",
		`project:"customer care"`: "2",
		"project:cust*":           "2",
		"is:flagged":              "3",
		"-is:flagged lamp":        "0",
		"cents<5000":              "02",
		"cents>=4200":             "01",
		"cents>4200":              "1",
		"lines.cents>10":          "1",
		"cents=42":                "0",
		"id>0":                    "3",
		"shop -lamp":              "12",
		"--force -5":              "3",
		`"a lamp"`:                "0",
		"https://shop.test/a?b=1": "2",
	} {
		matches := query.Filter{Search: search}.Matcher(approvaltest.Ada, names, time.Now())
		var held, dropped string
		for _, entry := range entries {
			if matches(entry) {
				held += strings.TrimPrefix(entry.ID, "id")
			}
			if matches(query.WithoutBody(entry, search)) {
				dropped += strings.TrimPrefix(entry.ID, "id")
			}
		}
		assert.Equal(t, want, held, search)
		assert.Equal(t, want, dropped, "%s, without the bodies", search)
	}
}

func TestAnEntryWithoutItsBodyMatchesNoSearchThatItWasNotAsked(t *testing.T) {
	entry := approvaltest.Call(0, "t", `{"note":"lamp"}`).WithoutBody()
	for _, search := range []string{"lamp", "-lamp", "-chair"} {
		filter := query.Filter{Search: search}
		assert.False(t, filter.Matcher(approvaltest.Ada, approval.Names{}, time.Now())(entry))
		assert.Equal(t, 1, query.Unsearched([]*approval.Entry{entry}, filter))
	}
	assert.Zero(t, query.Unsearched([]*approval.Entry{entry}, query.Filter{Search: "tool:t"}))
}

func TestFlagsAreTermsThatKeepTheirCaseAndNeedNoQuotes(t *testing.T) {
	entry := approvaltest.Call(7200, "Shop refund", `{"size":"5\""}`)
	for filter, want := range map[query.Filter]bool{
		{Tool: "Shop refund", Search: `5"`}: true,
		{Tool: "Shop*", Agent: "bot"}:       true,
		{Tool: "shop*"}:                     false,
		{Agent: "Bot"}:                      false,
		{Since: "90m"}:                      true,
		{Since: "90m", Search: "since:30m"}: false,
		{Until: "90m"}:                      false,
		{Decider: "me"}:                     false,
	} {
		matches := filter.Matcher(approvaltest.Ada, approval.Names{}, entry.CreatedAt.Add(time.Hour))
		assert.Equal(t, want, matches(entry), "%+v", filter)
	}
}
