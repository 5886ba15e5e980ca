package admin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/login"
)

type auditFlags struct {
	logins                 cmdutil.LoginFlags
	period                 cmdutil.PeriodFlags
	agent, approval, batch string
	json, csv              bool
}

// AuditCommand is `signoff audit`.
func AuditCommand() *cobra.Command {
	var f auditFlags
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Print the audit trail of the embedded runtime or of a signoff serve",
		Long: `Print every request, decision, deadline and tool call, and every change to the roster and the tokens,
oldest first.

It reads this machine's store if there is one, unless you name a login. A signoff serve takes a tenant admin's token.`,
		Example: `  signoff audit --since 7d --agent deploy-bot
  signoff audit --approval 3f2a --json
  signoff audit --profile team --since yesterday --csv`,
		Args: cobra.NoArgs,
		RunE: f.run,
	}
	f.logins.Register(cmd)
	f.period.Register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.agent, "agent", "", "only this agent's")
	flags.StringVar(&f.approval, "approval", "",
		"only this approval and its escalations, by `id` or a unique start of it")
	flags.StringVar(&f.batch, "batch", "", "only the decisions of the batch with this `id`")
	flags.BoolVar(&f.json, "json", false, "print a JSON array, with each request's whole subject")
	flags.BoolVar(&f.csv, "csv", false, "print CSV with a heading, for a spreadsheet")
	cmd.MarkFlagsMutuallyExclusive("json", "csv")
	return cmd
}

func (f *auditFlags) run(cmd *cobra.Command, _ []string) error {
	if err := cmdutil.RefuseEmpty(cmd, "agent", "approval", "batch"); err != nil {
		return err
	}
	if err := f.period.Check(cmd); err != nil {
		return err
	}
	api, done, err := f.connect(cmd)
	if err != nil {
		return err
	}
	defer done()
	period, err := f.period.At(api.Now())
	if err != nil {
		return err
	}
	query := client.AuditQuery{
		Since: period.Since, Until: period.Until,
		Agent: strings.TrimSpace(f.agent), Batch: strings.TrimSpace(f.batch), Approval: strings.TrimSpace(f.approval),
	}

	events := trail(func(visit func(json.RawMessage) error) error { return api.Audit(cmd.Context(), query, visit) })
	switch {
	case f.json:
		err = events.printJSON(cmd.OutOrStdout())
	case f.csv:
		err = events.printCSV(cmd.OutOrStdout())
	default:
		err = events.printTable(cmd.OutOrStdout())
	}
	switch refusal := client.AsError(err); refusal.Code {
	case client.CodeBadInput:
		return cmdutil.Misuse("%s", refusal.Message)
	case client.CodeApprovalNotFound:
		return errors.New(refusal.Message)
	}
	return cmdutil.Explained(err)
}

// connect prefers this machine's store to a login that nobody named, since that is where a server's trail is.
func (f *auditFlags) connect(cmd *cobra.Command) (api *client.Client, done func(), err error) {
	if err := f.logins.Check(); err != nil {
		return nil, nil, err
	}
	request := f.logins.Request
	namesLogin := request.URL != "" || request.Token != "" || len(request.Profiles) > 0
	if request.Local && !namesLogin {
		return openForAudit()
	}
	if !namesLogin && os.Getenv(login.ProfileVariable) == "" {
		usual, err := f.logins.Find(nil)
		hasStore := cmdutil.RequireStore() == nil
		if err == nil && hasStore {
			cmdutil.Warn(cmd,
				"this is the trail in this machine's store. For that of "+usual[0].Name+", pass --profile or --url")
		}
		if hasStore || errors.Is(err, login.ErrNone) {
			return openForAudit()
		}
	}
	c, err := f.logins.Connect()
	if err != nil {
		return nil, nil, err
	}
	if err := checkAuditor(cmd.Context(), c); err != nil {
		c.Close()
		return nil, nil, err
	}
	return c.API, c.Close, nil
}

func openForAudit() (api *client.Client, done func(), err error) {
	runtime, err := openExisting()
	if err != nil {
		return nil, nil, err
	}
	done = func() { _ = runtime.Close() } // it was only read
	return cmdutil.InProcessClient(runtime.AuditorHandler()), done, nil
}

func checkAuditor(ctx context.Context, c *cmdutil.Connection) error {
	const instead = "`signoff list --status closed --since 7d --csv` says who decided what, and why"
	err := c.Identify(ctx)
	switch viewer := c.Source.Viewer; {
	case err != nil:
		return cmdutil.Explained(err)
	case !viewer.TellsChanges:
		return fmt.Errorf("%s is Kindgi, which does not serve this trail. %s; "+
			"`kindgi approvals export ID` gives one decision, signed", c.Title, instead)
	case !viewer.TenantAdmin:
		return fmt.Errorf("only a tenant admin reads the trail of %s. With your token, %s", c.Title, instead)
	}
	return nil
}
