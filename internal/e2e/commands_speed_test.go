package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"signoff/client"
)

// BenchmarkProfiles times whole runs of the binary, on five runtimes of the usual size and of ten times that.
// A tenth of each runtime's approvals are closed.
func BenchmarkProfiles(b *testing.B) {
	for _, size := range []int{500, 5000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			d, id := deskWithProfiles(b, 5, size)
			for _, command := range []string{
				"list --profile p0",
				"list --profile p0 --search is:flagged",
				"list --profile p0 --decided-by ben --since today --csv",
				"list --all",
				"show p0/ID",
				"show --all ID",
				"audit --profile p0 --csv",
			} {
				args := strings.Fields(strings.Replace(command, "ID", id, 1))
				b.Run(command, func(b *testing.B) {
					for b.Loop() {
						got := d.run(args...)
						require.Zero(b, got.code, got.stderr)
					}
				})
			}
		})
	}
}

// deskWithProfiles has a tenant admin's profile for each runtime, p0 and on. It also gives an open id of p0.
func deskWithProfiles(b *testing.B, runtimes, size int) (*desk, string) {
	var profiles, id string
	for i := range runtimes {
		runtime := deskFor(b)
		runtime.OfferFeatures()
		refunds := runtime.refunds(size)
		for _, refund := range refunds[:size/10] {
			runtime.decideAs(runtime.ben, refund, client.Approve, "Within policy")
		}
		if i == 0 {
			id = refunds[size-1].ID
		}
		admin := runtime.Person("Tia Admin", client.Admin, true)
		profiles += fmt.Sprintf(`"p%d": {"url": %q, "token": %q},`, i, runtime.URL(), admin.Token)
	}
	d := deskFor(b).loggedOut()
	d.write(".config/signoff/config.json", `{"profiles": {`+profiles+`}}`)
	return d, id
}
