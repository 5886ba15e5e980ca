// Manpages writes a man page for each command into a folder. It is apart from the binary to keep that small.
package main

import (
	"log"
	"os"

	"github.com/spf13/cobra/doc"

	"signoff/internal/cli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manpages FOLDER")
	}
	root := cli.Root()
	root.DisableAutoGenTag = true
	if err := doc.GenManTree(
		root,
		&doc.GenManHeader{Section: "1", Source: "signoff", Manual: "signoff manual"},
		os.Args[1],
	); err != nil {
		log.Fatal(err)
	}
}
