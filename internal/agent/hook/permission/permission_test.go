package permission_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"signoff/internal/agent/hook/permission"
	"signoff/internal/locate"
)

// home is a user's folder with the project "shop" in it.
type home struct {
	t    *testing.T
	path string
}

func newHome(t *testing.T) home {
	h := home{t, t.TempDir()}
	t.Setenv("HOME", h.path)
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	h.write("shop/.husky/pre-commit", "")
	h.write("shop/secret/key", "")
	require.NoError(t, os.Symlink(".husky", h.path+"/shop/hooks"))
	require.NoError(t, os.Symlink("secret", h.path+"/shop/keys"))
	require.NoError(t, os.Symlink("..", h.path+"/shop/up"))
	return h
}

func (h home) write(name, text string) {
	require.NoError(h.t, os.MkdirAll(filepath.Dir(filepath.Join(h.path, name)), 0o700))
	require.NoError(h.t, os.WriteFile(filepath.Join(h.path, name), []byte(text), 0o600))
}

// call reads "Tool argument", where the argument is the one that matters for that tool.
func (h home) call(text string) permission.Call {
	tool, argument, _ := strings.Cut(strings.ReplaceAll(text, "HOME/", h.path+"/"), " ")
	key := map[string]string{"Bash": "command", "Monitor": "command", "WebFetch": "url", "Skill": "skill", "Grep": "path"}
	if key[tool] == "" {
		key[tool] = "file_path"
	}
	arguments, err := json.Marshal(map[string]any{key[tool]: argument, "run_in_background": false})
	require.NoError(h.t, err)
	shop := locate.Place(h.path + "/shop")
	return permission.Call{Tool: tool, Arguments: gjson.ParseBytes(arguments), Mode: "default", Place: shop, Start: shop}
}

func (h home) why(text string) string { return h.call(text).WhyPrompted(permission.Offer{}) }

func asking(rule string) string {
	quoted, _ := json.Marshal(rule)
	return `{"permissions":{"ask":[` + string(quoted) + `]}}`
}

func TestAskRulesMatchWhatTheyName(t *testing.T) {
	h := newHome(t)
	for rule, calls := range map[string]struct{ asks, routine []string }{
		"Bash(git push:*)": {
			[]string{
				"Bash git push", "Bash make && git  push origin", "Bash echo $(git push)", "Bash timeout 5 /bin/git 'push'",
				"Bash CI=1 git push", "Monitor git push", `Bash sh -c "git push"`, "Bash make; if",
			},
			[]string{"Bash git pull", "Bash git pushy", "Bash echo git push", "Write git push"},
		},
		"Bash(git * main)":              {[]string{"Bash git merge main"}, []string{"Bash git merge dev"}},
		"Bash(make)":                    {[]string{"Bash ls; make"}, []string{"Bash make test"}},
		"Bash":                          {[]string{"Bash make", "Monitor make"}, []string{"Write a"}},
		"Bash(run_in_background:false)": {[]string{"Bash make"}, []string{"Write a"}},
		"Edit(secret/**)": {
			[]string{"Write secret/a", "Edit HOME/shop/lib/secret/a/b", "Write keys/a", "Bash echo x > keys/a"},
			[]string{"Write secrets/a", "Read secret/key", "Write HOME/secret/a", "Bash make"},
		},
		"Edit(keys/**)":     {[]string{"Write secret/a"}, []string{"Write a"}},
		"Edit(/src/*.ts)":   {[]string{"Edit src/a.ts"}, []string{"Edit lib/src/a.ts", "Edit src/a/b.ts"}},
		"Edit(app/[id]/**)": {[]string{"Edit app/[id]/page.ts"}, []string{"Edit lib/a"}},
		"Read(./.env*)":     {[]string{"Read .env", "Read web/.env.local", "Bash cat .env"}, []string{"Read env"}},
		"Read(~/notes)":     {[]string{"Read HOME/notes/a", "Grep ../notes", "Read up/notes/a"}, []string{"Read notes/a"}},
		"Read(//etc/**)":    {[]string{"Read /etc/hosts"}, []string{"Read etc/hosts"}},
		"WebFetch(domain:*.example.com)": {
			[]string{"WebFetch https://API.example.com.:8443/a"}, []string{"WebFetch https://example.org/a.example.com"},
		},
		"mcp__forge":        {[]string{"mcp__forge__merge a"}, []string{"mcp__forgery__merge a"}},
		"mcp__forge__get_*": {[]string{"mcp__forge__get_issue a"}, []string{"mcp__forge__merge a"}},
		"Skill(deploy *)":   {[]string{"Skill deploy"}, []string{"Skill review"}},
		"Agent(Explore)":    {[]string{"Agent a"}, []string{"Bash make"}},
	} {
		h.write(".claude/settings.json", asking(rule))
		for _, call := range calls.asks {
			assert.Equal(t, "your Claude Code settings ask about "+rule, h.why(call), call)
		}
		for _, call := range calls.routine {
			assert.Empty(t, h.why(call), "%s under %s", call, rule)
		}
	}
}

func TestEveryFileOfSettingsCounts(t *testing.T) {
	for _, file := range []string{
		".claude/settings.json", ".claude/remote-settings.json", "shop/.claude/settings.json",
		"shop/.claude/settings.local.json",
	} {
		h := newHome(t)
		h.write(file, "\ufeff// mine\r\n"+asking("Bash(make:*)"))
		assert.Contains(t, h.why("Bash make"), "ask about Bash(make:*)", file)
		h.write(file, `{"permissions":`)
		assert.Contains(t, h.why("Bash make"), "~/"+file+" cannot be read")
		h.write(file, "\n")
		assert.Empty(t, h.why("Bash make"), file)
	}
}

func TestProtectedPathsAreFoundHoweverTheyAreReached(t *testing.T) {
	h := newHome(t)
	for call, name := range map[string]string{
		"Write .husky/pre-commit":                   ".husky",
		"Edit HOME/shop/web/.VSCode/tasks.json":     ".vscode",
		"Write hooks/pre-push":                      ".husky",
		"Write ~/.config/git/config":                ".config/git",
		"Write .claude/worktrees/fix/.claude/x":     ".claude",
		"Bash echo x >> ~/.zshrc":                   ".zshrc",
		"Bash make && cp a hooks/pre-commit":        ".husky",
		"Bash cd hooks && touch pre-push":           ".husky",
		"Bash touch .hus*/pre-push":                 ".husky",
		"Bash touch .{idea,other}/a":                ".idea",
		"Bash dd if=a of=.mcp.json":                 ".mcp.json",
		"Monitor sh -c 'sed -i s/a/b/ .git/config'": ".git",
		"Bash chmod +x hooks/pre-commit":            ".husky",
		"Bash mkdir -p .vscode":                     ".vscode",
		"Bash curl -o .envrc example.com":           ".envrc",
		"Bash git config -f .git/config a.b c":      ".git",
		"Bash mv .idea old":                         ".idea",
		"Bash tar xf a.tar -C .husky":               ".husky",
		"Bash cp templates/.npmrc .":                ".npmrc",
	} {
		assert.Equal(t, "Claude Code protects "+name, h.why(call), call)
	}
	for _, call := range []string{
		"Write .github/ci.yml", "Write .gitignore", "Write .claude/worktrees/fix/a.go", "Read .git/config", "Bash rm *",
		"Bash make < .envrc", "Bash cat .git/HEAD && make",
		"Bash grep -r --exclude-dir=.git a .", "Bash ~/.cargo/bin/just", "Bash cat .git/config",
	} {
		assert.Empty(t, h.why(call), call)
	}
}

func TestOnlySomeModesPromptAsRoutine(t *testing.T) {
	call := newHome(t).call("Bash make")
	for mode, want := range map[string]string{
		"default": "", "acceptEdits": "", "plan": "Claude Code is in plan mode",
		"auto":              "Claude Code's auto mode would not run it unasked",
		"bypassPermissions": "Claude Code asks about it even in bypassPermissions mode",
	} {
		call.Mode = mode
		assert.Equal(t, want, call.WhyPrompted(permission.Offer{}))
	}
}

func TestPromptThatOffersNothingIsNoRoutine(t *testing.T) {
	h := newHome(t)
	nothing := permission.Offer{Withheld: true}
	assert.Contains(t, h.call("Bash make").WhyPrompted(nothing), "each time")

	const gates = `{"hooks":{"PreToolUse":[{"hooks":[{"command":"signoff hook claude"}]}`
	h.write(".claude/settings.json", gates+`]},"enabledPlugins":{"a":false}}`)
	assert.Empty(t, h.call("Bash cd web && git status").WhyPrompted(nothing), "no such line comes with an offer")
	for _, other := range []string{`,{"hooks":[{"command":"guard"}]}]}}`, `]},"enabledPlugins":{"a":true}}`} {
		h.write(".claude/settings.json", gates+other)
		assert.Contains(t, h.call("Bash cd web && git status").WhyPrompted(nothing), "each time", other)
	}
}

func TestWorkingFoldersAreALimit(t *testing.T) {
	h := newHome(t)
	h.write("shop/.claude/settings.json", `{"permissions":{"additionalDirectories":["../docs"]}}`)
	for _, call := range []string{
		"Read ~/.ssh/config", "Write up/a", "Grep /etc", "Bash cat ../a", "Bash cd .. && ls", "Bash mkdir /usr/new",
		"Bash cat $A", "Bash git -C ../bank log",
	} {
		assert.True(t, h.call(call).Guarded(), call)
	}
	for _, call := range []string{
		"Edit a.go", "Write ~/docs/a", "WebFetch /a", "Bash /bin/make >/tmp/log 2>/dev/null", "Bash grep /etc/ a.go",
		"Bash fetch /api/users", "Bash cd web && make > $TMPDIR/log", "Bash make > /var/tmp/log",
		"Bash echo a > /dev/stderr",
	} {
		assert.False(t, h.call(call).Guarded(), call)
	}

	offering := func(folder string) string {
		return h.call("Bash touch a").WhyPrompted(permission.Offer{Folders: []string{h.path + folder}})
	}
	assert.Equal(t, "~/notes is outside Claude Code's working folders", offering("/notes"))
	assert.Empty(t, offering("/shop/web"))
	assert.Empty(t, offering("/docs"))
}
