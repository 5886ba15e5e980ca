package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheDemoShowsWhatMattersOnTheFirstScreen(t *testing.T) {
	term := newDesk(t).open("demo").CursorOn("B-77")
	term.Sees("user   My money back, please.", "B-77  ┊ Brass desk lamp · delivered", "7 approved, 1 rejected")
	term.Press("jj").CursorOn("db.migrate").Sees("▲ destructive  removes for good: DROP TABLE carts", "> COMMIT;")
	term.Press("j").CursorOn("B-90").Sees("Shall I", "2027-03-12 → 2027-03-19", "┊ Two-seater, green", "┊ unchanged",
		"Earlier for B-90", "We missed two delivery dates.")
	term.Press("j").CursorOn("code.edit").Sees("web/auth.go", `if user.Role != "admin"`, `if user.Role == "admin"`)
	term.Press("j").CursorOn("B-93").Sees("▲ unusual  cents is 1899000; 6 of 7 approved calls had 990")
	term.Press("j").CursorOn("shop.charge").Sees("visa_5634  ┊ ▲ not in the conversation")
	term.Sees("┊ from shop.get_customer")

	term.Press("i").Sees("no user or tool message holds it", "from shop.get_customer · message 5", "Lena Fischer")
	screen := term.Screen()
	assert.Less(t, strings.Index(screen, "visa_5634"), strings.Index(screen, "B-119"))
	term.Press("i").CursorOn("shop.charge")
}

func TestAKeyGoesFromChangeToChange(t *testing.T) {
	var before strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&before, "return step%d\n", i)
	}
	after := strings.Replace(before.String(), "step100\n", "first\n"+strings.Repeat("return filler\n", 200), 1)
	after = strings.Replace(after, "step900\n", "second\n", 1)
	d := newDesk(t)
	d.Add(ask{Arguments: fmt.Sprintf(`{"old":%q,"new":%q,"path":"a.go"}`, before.String(), after)})

	term := d.open().Sees("in 2 places", "+ return first", "n next change").Wrote("mreturn\x1b[")
	term.Press("n").SeesNo("in 2 places").Press("n").Sees("+ return second").Press("N").Sees("+ return first")
	term.Press("a", "why").Sees("ctrl+n next change").Press("\x0e\x0e").Sees("+ return second", "why")
}

func TestShowPrintsTheViewAndTheFindings(t *testing.T) {
	d := newDesk(t)
	const form = `{"new":"%sb\n","old":"%[1]sa\n","path":"~/.bashrc"}`
	edit := d.Add(ask{Tool: "edit", Arguments: fmt.Sprintf(form, strings.Repeat(`same\n`, 9))})
	printed := d.run("show", edit.ID).stdout
	assert.Contains(t, printed, "▲ destructive  writes to a start-up file: ~/.bashrc")
	assert.Contains(t, printed, "… 7 unchanged lines (show --json has all)\n│ same\n│ same\n- a\n+ b\n")
}
