// Seed fills the store at the given path with the demo's data, so that the conformance check
// meets the subject kinds and conversations that no agent can ask for.
package main

import (
	"context"
	"errors"
	"log"
	"os"

	"signoff/internal/local/demo"
	"signoff/internal/local/store"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: seed STORE")
	}
	s, err := store.Open(os.Args[1], store.Options{})
	if err == nil {
		err = errors.Join(s.Update(context.Background(), demo.Fill), s.Close())
	}
	if err != nil {
		log.Fatal(err)
	}
}
