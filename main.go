// Signoff is the terminal inbox in which people approve or refuse what AI agents want to do.
package main

import (
	"os"

	"signoff/internal/cli"
)

func main() { os.Exit(cli.Main()) }
