// Signoff is the terminal inbox in which people approve or refuse what AI agents want to do.
package main

import (
	"os"

	"signoff/internal/cli"
	"signoff/internal/tmux/hidden"
)

func main() {
	hidden.Restore()
	os.Exit(cli.Main())
}
