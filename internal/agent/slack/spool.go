package slack

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"signoff/internal/xdg"
)

// spool is what waits to be posted to one webhook. It is a file beside the store, because each `signoff ask`
// is a process of its own, and all of them together must keep to Slack's pace.
type spool struct {
	Entries []entry `json:"entries"`
	// NotBefore is the earliest time for the next post.
	NotBefore time.Time `json:"notBefore"`
	// Failures counts the posts in a row that have failed.
	Failures int `json:"failures"`
}

// withSpool lets change work on the spool while no other process can.
func withSpool(ctx context.Context, webhook string, change func(*spool)) error {
	store, err := xdg.Store()
	if err != nil {
		return err
	}
	sum := sha256.Sum256([]byte(webhook))
	path := filepath.Join(filepath.Dir(store), fmt.Sprintf("slack-%x.json", sum[:6]))
	lock := flock.New(path)
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	stored, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var s spool
	_ = json.Unmarshal(stored, &s) // a new or damaged file is an empty spool
	change(&s)
	stored, err = json.Marshal(s)
	if err != nil {
		return err
	}
	return os.WriteFile(path, stored, 0o600)
}
