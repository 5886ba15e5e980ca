package ask

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"signoff/internal/agent/hook/setup"
	"signoff/internal/cli/cmdutil"
	"signoff/internal/login"
)

// A host may give its hook other variables than the user's: Codex's daemon keeps those of its first start, and Gemini
// CLI can filter them. So install saves the ones that say where requests go, and the hook puts them back.

// embeddedVariables say where the embedded runtime keeps its store and rules, who asks it, and whom it tells.
var embeddedVariables = []string{"XDG_DATA_HOME", "XDG_CONFIG_HOME", cmdutil.AgentNameVariable, cmdutil.WebhookVariable}

func sameServer(a, b string) bool {
	first, firstErr := login.ParseAddress(a, true)
	second, secondErr := login.ParseAddress(b, true)
	return a == b || firstErr == nil && secondErr == nil && *first == *second
}

// envToSave keeps a token or a webhook that was saved before, so that installing again needs neither at hand.
func envToSave(host *setup.Host, address, token string, before setup.SavedEnv) setup.SavedEnv {
	if address != "" {
		if sameServer(before[cmdutil.AgentURLVariable], address) {
			token = cmp.Or(token, before[cmdutil.AgentTokenVariable])
		}
		if token == "" {
			return nil
		}
		return setup.SavedEnv{cmdutil.AgentURLVariable: address, cmdutil.AgentTokenVariable: token}
	}
	env := setup.SavedEnv{}
	for _, name := range append([]string{cmdutil.AgentURLVariable, cmdutil.AgentTokenVariable}, embeddedVariables...) {
		value := cmdutil.Setting("", name)
		if _, isSet := os.LookupEnv(name); !isSet && name == cmdutil.WebhookVariable {
			value = before[name]
		}
		if value != "" || host.StaleEnvironment {
			env[name] = value
		}
	}
	return env
}

// useSavedEnv puts the saved variables in place of the host's. The token stays out of the environment, where a child
// process would get it.
func (f *hookFlags) useSavedEnv(cmd *cobra.Command) error {
	if err := cmdutil.RefuseEmpty(cmd, setup.SavedEnvFlag); err != nil || f.savedEnv == "" {
		return err
	}
	saved, err := setup.ReadSavedEnv(f.savedEnv)
	if err != nil {
		return err
	}
	token := strings.TrimSpace(saved[cmdutil.AgentTokenVariable])
	if token != "" {
		if !sameServer(saved[cmdutil.AgentURLVariable], cmp.Or(f.url, saved[cmdutil.AgentURLVariable])) {
			return fmt.Errorf("the token in %s is for another address than the hook's", f.savedEnv)
		}
		f.token = token
		saved[cmdutil.AgentTokenVariable] = ""
	}
	return setVariables(saved)
}

func setVariables(variables map[string]string) error {
	for name, value := range variables {
		if err := os.Setenv(name, value); err != nil {
			return fmt.Errorf("the variable %q cannot be set: %w", name, err)
		}
	}
	return nil
}

// keepVariables returns a function that gives this process back the variables that it has now.
func keepVariables() (restore func()) {
	before := os.Environ()
	return func() {
		os.Clearenv()
		for _, pair := range before {
			name, value, _ := strings.Cut(pair, "=")
			_ = os.Setenv(name, value) // it was set before
		}
	}
}
