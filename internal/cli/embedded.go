package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"time"

	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/agent/slack"
	"signoff/internal/local"
	"signoff/internal/local/store"
	"signoff/internal/locate"
	"signoff/internal/login"
	"signoff/internal/xdg"
)

const webhookVariable = "SIGNOFF_SLACK_WEBHOOK"

// ownRules is the rules file in signoff's config folder. Without a home there is none, and everything is asked.
func ownRules() store.RulesFile {
	path, _ := xdg.RulesFile()
	return store.RulesFile{Path: path, LinksOn: locate.LinksOn}
}

func openEmbedded(options local.Options) (*local.Runtime, error) {
	path, err := xdg.Store()
	if err != nil {
		return nil, err
	}
	return local.Open(path, options)
}

// openAnnouncing opens the embedded runtime so that it tells Slack of new requests, if a webhook is set.
// done waits up to patience for the last messages.
func openAnnouncing(
	cmd *cobra.Command, rules store.RulesFile, inboxCommand string, patience time.Duration,
) (runtime *local.Runtime, done func(), err error) {
	var notify func(client.Notice)
	stopSlack := func() {}
	webhook := setting("", webhookVariable)
	if safeWebhook(webhook) {
		notifier := slack.Start(cmd.Context(), webhook, inboxCommand, stderrLog(cmd))
		notify = notifier.Notify
		stopSlack = func() { notifier.Close(patience) }
	} else if webhook != "" {
		stderrLog(cmd)("Slack is off: " + webhookVariable + " is not an https URL.")
	}
	runtime, err = openEmbedded(local.Options{Rules: rules, OnRequest: notify})
	if err != nil {
		stopSlack()
		return nil, nil, err
	}
	return runtime, func() {
		_ = runtime.Close() // every change was committed when it was made
		stopSlack()
	}, nil
}

// safeWebhook keeps the URL, which is a secret, from leaving this machine in clear text.
func safeWebhook(webhook string) bool {
	address, err := url.Parse(webhook)
	if err != nil || address.Host == "" {
		return false
	}
	return address.Scheme == "https" || address.Scheme == "http" && login.Loopback(address.Hostname())
}

// transaction is Store.View or Store.Update.
type transaction func(*store.Store, context.Context, func(*store.Tx) error) error

// inStore runs work on the embedded runtime's file, and creates that if it is not there.
func inStore(cmd *cobra.Command, run transaction, work func(*store.Tx) error) error {
	runtime, err := openEmbedded(local.Options{})
	if err != nil {
		return err
	}
	defer runtime.Close()
	err = run(runtime.Store, cmd.Context(), work)
	if client.AsError(err).Code != "" {
		return askFailure(err)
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
