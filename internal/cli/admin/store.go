package admin

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/local"
	"signoff/internal/local/store"
	"signoff/internal/xdg"
)

// transaction is Store.View or Store.Update.
type transaction func(*store.Store, context.Context, func(*store.Tx) error) error

// inStore runs work on the embedded runtime's file, and creates that if it is not there.
func inStore(cmd *cobra.Command, run transaction, work func(*store.Tx) error) error {
	runtime, err := cmdutil.OpenEmbedded(local.Options{})
	if err != nil {
		return err
	}
	defer runtime.Close()
	err = run(runtime.Store, cmd.Context(), work)
	if client.AsError(err).Code != "" {
		return cmdutil.AskFailure(err)
	}
	return err
}

// inExistingStore is inStore, but creates nothing.
func inExistingStore(cmd *cobra.Command, run transaction, work func(*store.Tx) error) error {
	if err := requireStore(); err != nil {
		return err
	}
	return inStore(cmd, run, work)
}

// requireStore keeps a missing store from looking like an empty one.
func requireStore() error {
	path, err := xdg.Store()
	if err == nil {
		_, err = os.Stat(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no store at %s: run this on the machine and under the account that has it", path)
	}
	return err
}
