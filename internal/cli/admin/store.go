package admin

import (
	"context"

	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/local"
	"signoff/internal/local/store"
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
	if err := cmdutil.RequireStore(); err != nil {
		return err
	}
	return inStore(cmd, run, work)
}

// openExisting opens the embedded runtime, but creates nothing.
func openExisting() (*local.Runtime, error) {
	if err := cmdutil.RequireStore(); err != nil {
		return nil, err
	}
	return cmdutil.OpenEmbedded(local.Options{})
}
