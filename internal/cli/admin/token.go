package admin

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"signoff/client"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/local/store"
	"signoff/internal/span"
)

// TokenCommand is `signoff token`.
func TokenCommand() *cobra.Command {
	cmd := tokenListCommand()
	cmd.Use, cmd.Short = "token", "Create, list and revoke the tokens of signoff serve"
	cmd.AddCommand(tokenCreateCommand(), tokenListCommand(), tokenRevokeCommand())
	return cmd
}

type tokenFlags struct {
	agent, role string
	person      store.Enrolment
	life        span.Flag
}

func tokenCreateCommand() *cobra.Command {
	var f tokenFlags
	cmd := &cobra.Command{
		Use:   "create --reviewer NAME | --agent NAME",
		Short: "Make a token and print it, this once",
		Example: `  signoff token create --reviewer "Ada Okafor" --role senior --tenant-admin
  signoff token create --agent deploy-bot --expires 90d`,
		Args: cobra.NoArgs,
		RunE: f.create,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.agent, "agent", "", "for the agent of this `name`, which can only ask")
	flags.StringVar(&f.person.Name, "reviewer", "", "for the person of this `name`, who is put on the roster if new")
	flags.StringVar(&f.person.Email, "email", "", "the person's email, which tells namesakes apart")
	flags.StringVar(&f.role, "role", "",
		"standard, senior or admin (default: the role they have, or standard if new)")
	flags.BoolVar(&f.person.TenantAdmin, "tenant-admin", false,
		"let the person change the roster and read every tier")
	flags.Var(&f.life, "expires", "end the token after this long (default: never)")
	cmd.MarkFlagsOneRequired("agent", "reviewer")
	for _, personal := range []string{"reviewer", "email", "role", "tenant-admin"} {
		cmd.MarkFlagsMutuallyExclusive("agent", personal)
	}
	cmdutil.CompleteWith(cmd, "role", client.Roles)
	return cmd
}

func (f *tokenFlags) create(cmd *cobra.Command, _ []string) (err error) {
	if err := cmdutil.RefuseEmpty(cmd, "expires", "role", "email"); err != nil {
		return err
	}
	if f.role != "" {
		f.person.Role, err = cmdutil.OneOf("--role", f.role, client.Roles)
		if err != nil {
			return err
		}
	}
	var token store.Token
	var secret, holder string
	err = inStore(cmd, (*store.Store).Update, func(tx *store.Tx) error {
		name, userID, err := f.holder(tx, cmd.Flags().Changed("agent"))
		if err == nil {
			token, secret = tx.CreateToken(name, userID, time.Duration(f.life))
			holder = tokenHolder(tx, token)
		}
		return err
	})
	if err != nil {
		return err
	}
	cmdutil.StderrLog(cmd)(fmt.Sprintf("Token %s is for %s (%s). It is not shown again.", token.ID, token.Name, holder))
	_, err = fmt.Fprintln(cmd.OutOrStdout(), secret)
	return err
}

func (f *tokenFlags) holder(tx *store.Tx, forAgent bool) (name, userID string, err error) {
	if forAgent {
		name, err = store.CleanName("an agent", f.agent)
		return name, "", err
	}
	caller, err := tx.Enrol(f.person)
	if err != nil {
		return "", "", err
	}
	return caller.Person.DisplayName, caller.Person.UserID, nil
}

// tokenHolder says what a token's holder is today.
func tokenHolder(tx *store.Tx, token store.Token) string {
	caller, err := tx.Caller(token.UserID)
	if err != nil {
		return "agent"
	}
	holder := "off the roster"
	if role := caller.Reviewer.Role; role != "" {
		holder = string(role) + " reviewer"
	}
	if caller.TenantAdmin {
		holder += ", tenant admin"
	}
	return holder
}

type listedToken struct {
	store.Token
	Holder string `json:"holder"`
	State  string `json:"state"`
}

func tokenState(token store.Token, now time.Time) string {
	switch {
	case !token.RevokedAt.IsZero():
		return "revoked"
	case token.Expired(now):
		return "expired"
	}
	return "active"
}

func tokenListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the tokens, without their secrets", Args: cobra.NoArgs}
	asJSON := cmd.Flags().Bool("json", false, "print a JSON array")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		tokens := []listedToken{}
		err := inExistingStore(cmd, (*store.Store).View, func(tx *store.Tx) error {
			for _, token := range tx.Tokens() {
				tokens = append(tokens, listedToken{token, tokenHolder(tx, token), tokenState(token, tx.Now)})
			}
			return nil
		})
		if err != nil {
			return err
		}
		if *asJSON {
			return cmdutil.PrintJSON(cmd.OutOrStdout(), tokens)
		}
		var rows [][]string
		for _, t := range tokens {
			expires := cmp.Or(cmdutil.Stamp(t.ExpiresAt), "never")
			rows = append(rows, []string{t.ID, t.Name, t.Holder, t.State, cmdutil.Stamp(t.CreatedAt), expires})
		}
		return cmdutil.PrintTable(cmd.OutOrStdout(), []string{"ID", "NAME", "HOLDER", "STATE", "CREATED", "EXPIRES"}, rows)
	}
	return cmd
}

func tokenRevokeCommand() *cobra.Command {
	return &cobra.Command{
		Use: "revoke ID", Short: "End a token at once, given its id or the token itself", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var token *store.Token
			err := inExistingStore(cmd, (*store.Store).Update, func(tx *store.Tx) (err error) {
				token, err = tx.RevokeToken(strings.TrimSpace(args[0]))
				return err
			})
			if err == nil {
				cmdutil.StderrLog(cmd)(fmt.Sprintf("Token %s of %s is revoked.", token.ID, token.Name))
			}
			return err
		},
	}
}
