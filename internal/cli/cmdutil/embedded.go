package cmdutil

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/agent/slack"
	"signoff/internal/local"
	"signoff/internal/local/store"
	"signoff/internal/locate"
	"signoff/internal/login"
	"signoff/internal/rules"
	"signoff/internal/textfile"
	"signoff/internal/xdg"
)

// The agent side has variables of its own, so that it can never pick up a reviewer's login.
const (
	AgentURLVariable   = "SIGNOFF_URL"
	AgentTokenVariable = "SIGNOFF_TOKEN"
	AgentNameVariable  = "SIGNOFF_AGENT"

	LocalInboxCommand = "signoff --local"
)

// WebhookVariable names the address at which Slack hears of new requests.
const WebhookVariable = "SIGNOFF_SLACK_WEBHOOK"

// OwnRules is the rules file in signoff's config folder. Without a home there is none, and everything is asked.
func OwnRules() store.RulesFile {
	xdg.NoteMovedRules()
	path, _ := xdg.RulesFile()
	return store.RulesFile{Path: path, Own: path != "", LinksOn: locate.LinksOn}
}

// OpenEmbedded opens this account's store, and creates it if it is not there.
func OpenEmbedded(options local.Options) (*local.Runtime, error) {
	path, err := xdg.Store()
	if err != nil {
		return nil, err
	}
	return local.Open(path, options)
}

// RequireStore fails unless this account has a store, so that a missing one cannot look like an empty one.
func RequireStore() error {
	path, err := xdg.Store()
	if err == nil {
		_, err = os.Stat(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no store at %s: run this on the machine and under the account that has it", path)
	}
	return err
}

// OpenAnnouncing opens the embedded runtime so that it tells Slack of new requests, if a webhook is set.
// done waits up to patience for the last messages.
func OpenAnnouncing(
	cmd *cobra.Command, rules store.RulesFile, inboxCommand string, patience time.Duration,
) (runtime *local.Runtime, done func(), err error) {
	var notify func(client.Notice)
	stopSlack := func() {}
	webhook := Setting("", WebhookVariable)
	if safeWebhook(webhook) {
		notifier := slack.Start(webhook, inboxCommand, StderrLog(cmd))
		notify = notifier.Notify
		stopSlack = func() { notifier.Close(patience) }
	} else if webhook != "" {
		StderrLog(cmd)("Slack is off: " + WebhookVariable + " is not an https URL.")
	}
	runtime, err = OpenEmbedded(local.Options{Rules: rules, OnRequest: notify})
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

// ReadRulesFile gives fs.ErrNotExist for a file that is not there, but not for a link that leads nowhere.
func ReadRulesFile(path string) (*rules.Set, error) {
	text, err := textfile.ReadFile(path, rules.MaxFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		err = cmp.Or(textfile.DanglingLink(path), err)
	}
	if err != nil {
		return nil, fmt.Errorf("the rules in %s cannot be read: %w", path, err)
	}
	set, err := rules.Parse(filepath.Base(path), text)
	if err != nil {
		return nil, fmt.Errorf("%w\nCorrect that line of %s", err, path)
	}
	return set, nil
}
