package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"signoff/client"
)

func TestAReviewerSeesWhereACallRunsAndWhyItsHostAsks(t *testing.T) {
	d := newDesk(t)
	d.OfferFeatures()
	coder := d.Client(d.Agent("coder"))
	apply := func(folder string, setting client.Setting) {
		setting.Place = client.Place{
			Folder: "/home/ada/fix/" + folder, Root: "/home/ada/fix", Repo: "/home/ada/shop", Branch: "tax", Home: "/home/ada",
		}
		call := &client.HeldCall{Tool: "Bash", Arguments: []byte(`{"command":"terraform apply"}`), Setting: setting}
		_, err := coder.Ask(t.Context(), client.NewRequest{Call: call, Session: "1", LeaseMs: 600_000})
		require.NoError(t, err)
	}
	apply("staging", client.Setting{OutsideSandbox: true})
	apply("prod", client.Setting{HostReason: "Claude Code is in plan mode"})
	apply("dev", client.Setting{})

	term := d.open().Sees("in ~/fix/staging", "on tax", "a worktree of ~/shop", "outside the agent's sandbox", "fix/prod")
	term.Press("a", "\x19").Sees("only in the folder /home/ada/fix/staging, also outside the sandbox")
	term.Press("\x1b").SeesNo("only in the folder")
	term.Press("j").Sees("It needs a person because Claude Code is in plan mode.")
	term.Press("*", "a").Sees("Approve these 3?", "~/fix/staging", "~/fix/prod", "~/fix/dev", "plan mode").SeesNo("▲")
}
