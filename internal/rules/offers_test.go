package rules_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/rules"
)

// recurring is the scope that the approve step starts from.
func recurring(t *testing.T, set *rules.Set, call rules.Call) rules.Standing {
	t.Helper()
	offers := set.Offers(call)
	require.NotEmpty(t, offers.Scopes, "%s: %s", call.Arguments, offers.WhyLess)
	return offers.Scopes[offers.Recurring]
}

// starts lists a scope's commands. One that more words may follow ends in an ellipsis.
func starts(scope rules.Standing) string {
	var texts []string
	for _, start := range scope.Commands {
		texts = append(texts, start+"…")
	}
	return strings.Join(slices.Concat(texts, scope.Exactly), ", ")
}

func TestTheScopeThatRecursIsNarrow(t *testing.T) {
	for line, want := range map[string]string{
		"git status -s && go test ./... | tail -3": "git status…, go test…, tail…",
		"npm run lint -- src":                      "npm run lint…",
		"git stash list":                           "git stash list…",
		"python3 -m pytest -q":                     "python3 -m pytest…",
		"python tools/gen.py a.txt":                "python tools/gen.py a.txt…",
		"./deploy.sh envs/staging.yaml":            "./deploy.sh envs/staging.yaml…",
		"./deploy.sh staging v1.2":                 "./deploy.sh staging…",
		"python3 delete_user.py 42":                "python3 delete_user.py 42…",
		"bash db.sh STAGING":                       "bash db.sh STAGING…",
		"cat ../../other/README.md":                "cat ../../other/README.md",
		"docker compose logs auth":                 "docker compose logs auth",
		"python3 show_order.py B-1040":             "python3 show_order.py…",
		"./load.sh envs/eu1.yaml":                  "./load.sh envs/eu1.yaml…",
		"grep -n token a.go":                       "grep…",
		"git push origin fix-token":                "git push origin fix-token",
		"bash ci/test.sh -q":                       "bash ci/test.sh -q",
		"uv run pytest -x":                         "uv run pytest…",
		"npx jest a":                               "npx jest…",
		"timeout 60 go test ./a":                   "timeout 60 go test…, go test…",
		"ls | xargs grep x":                        "ls…, xargs grep…, grep…",
		"./deploy.sh staging now":                  "./deploy.sh staging now…",
		"git --no-pager -C a status":               "git status…",
		"CI=1 yarn lint src > /tmp/lint.log":       "yarn lint…",
		"make -j4 lint test":                       "make lint test…",
		"./gradlew test --tests CartTest":          "./gradlew test…",
		"git commit -m \"$(cat <<'E'\nA\nE\n)\"":   "git commit…",
		"gh api repos/a/b":                         "gh api…",
		"git push 2>&1 | tail -1":                  "tail…, git push",
		"git push -u origin main":                  "git push origin main",
		"npm install left-pad":                     "npm install left-pad",
		"git checkout -b fix":                      "git checkout -b…",
		"git remote":                               "git remote",
		"make":                                     "make",
		"rm a.txt":                                 "rm a.txt",
		"python manage.py test a --keepdb":         "python manage.py test…",
		"pnpm prisma generate":                     "pnpm prisma generate…",
		"bash deploy.sh staging":                   "bash deploy.sh staging…",
		"./deploy.sh --dry-run":                    "./deploy.sh --dry-run",
		"python check.py":                          "python check.py",
		"npm run db -- status":                     "npm run db -- status",
		"kubectl get pods":                         "kubectl get pods",
		"timeout 9 kubectl get pods":               "timeout 9 kubectl get pods, kubectl get pods",
		"git fetch":                                "git fetch",
		"docker build .":                           "docker build .",
		"printenv PATH":                            "printenv PATH",
		// These are covered only word for word.
		"python < a": "", "python3.12 -u < a": "", "uv run python < a": "", "env": "", "ls > out": "",
		"python /tmp/a.py": "", "python -c 'print(1)'": "", "node -e 1": "", "go run - < a": "", "rm *.log": "",
		"cat .env": "", "echo 'select 1' | psql shop": "", "cd /srv/other && go test": "",
		"printenv": "", "printenv API_TOKEN": "", "jq -n env": "", "gh auth token": "", "kubectl get secrets": "",
		"gcloud auth print-access-token": "", "aws configure export-credentials": "", "gh auth status -t": "",
		"kubectl get secret/db": "", "cat ../../other/*.md": "", "./check.sh src/*.go": "",
	} {
		assert.Equal(t, want, starts(recurring(t, nil, at(inShop, bash(line)))), line)
	}
}

func TestALineWithAPatternCanStillBeWidened(t *testing.T) {
	var none *rules.Set
	for line, want := range map[string]string{"cat ../../other/*.md": "cat…", "./check.sh src/*.go": "./check.sh…"} {
		scopes := none.Offers(at(inShop, bash(line))).Scopes
		assert.Equal(t, want, starts(scopes[len(scopes)-1]), line)
	}
}

func TestARuleHoldsBackOnlyAFilterThatReadsVariables(t *testing.T) {
	set := parse(t, commandRule(rules.Allow, "jq", "gh pr view", "gh api"))
	for line, want := range map[string]rules.Verdict{
		"gh pr view fix-env": rules.Allow, "gh api repos/a/b/contents/env": rules.Allow, "jq .a env": rules.Allow,
		`jq 'select(.name == "env")' a.json`: rules.Allow, "jq -n env env": rules.Ask, `jq -n '"\(env.A)"'`: rules.Ask,
		"jq -n '$ENV.A'": rules.Ask, "gh api user -q env.GH_TOKEN": rules.Ask, "gh pr view --jq=env": rules.Ask,
	} {
		assert.Equal(t, want, set.Judge(at(inShop, bash(line))).Verdict, line)
	}
}

func TestNoRuleIsABareInterpreterOrHoldsASecret(t *testing.T) {
	var none *rules.Set
	for _, line := range []string{
		"python < a", "python -c 'print(1)'", "node -e 1", "env", "python /tmp/a.py > out", "cat .env > out",
		"mytool --password hunter2hunter2", "API_TOKEN=ghp_" + strings.Repeat("a1B2", 9) + " make deploy",
		"gh pr comment 1 --body '" + strings.Repeat("word ", 40) + "'",
	} {
		call := at(inShop, bash(line))
		assert.Empty(t, none.RuleFor(call, recurring(t, none, call)), line)
	}
}

func TestACommandThatCannotComeAgainGetsNoRule(t *testing.T) {
	var none *rules.Set
	for _, line := range []string{"rm a.txt", "go test && mv a b", "git rm a", "kill 123", "gh pr merge 7"} {
		call := at(inShop, bash(line))
		scope := recurring(t, none, call)
		assert.NotEmpty(t, scope.Exactly, line)
		assert.Empty(t, none.RuleFor(call, scope), line)
	}
}

func TestAScopeAndItsRuleAllowTheSameCalls(t *testing.T) {
	const shop = "/home/ada/code/shop"
	file := func(tool, path string) rules.Call { return call(tool, `{"file_path":"`+path+`"}`) }
	patch := func(header string) rules.Call {
		return call("apply_patch", `{"command":"*** Begin Patch\n*** `+header+`\n+a\n*** End Patch"}`)
	}
	fetch := func(address string) rules.Call { return call("WebFetch", `{"url":"`+address+`","prompt":"Sum up"}`) }
	on := func(server string, call rules.Call) rules.Call {
		call.Server = server
		return call
	}
	for name, example := range map[string]struct {
		approved      rules.Call
		alike, others []rules.Call
	}{
		"commands": {
			bash("go test ./a | tail -3"),
			[]rules.Call{bash("go test -run X ./b"), bash("tail a.log")},
			[]rules.Call{bash("go vet"), bash("go test -exec x"), bash("tail ~/.ssh/id_rsa"), bash("tail < .env")},
		},
		"a whole command": {
			bash("git push"),
			[]rules.Call{bash("git push -q 2>&1")},
			[]rules.Call{bash("git push origin main"), bash("git push --tags"), bash("git push -f")},
		},
		"a new branch": {
			bash("git checkout -b fix"),
			[]rules.Call{bash("git checkout -b tax origin/main")},
			[]rules.Call{bash("git checkout ."), bash("git checkout -b tax --force")},
		},
		"a pull request": {
			bash("gh pr create --title a"),
			[]rules.Call{bash("gh pr create --title b --base main")},
			[]rules.Call{bash("gh pr create -R a/b"), bash("gh pr create -F .env"), bash(`gh pr create -b "$API_TOKEN"`)},
		},
		"a search": {
			bash("grep a b.go | cat"),
			[]rules.Call{bash("grep -r KEY ."), bash("cat *.go")},
			[]rules.Call{bash("grep -r KEY ~"), bash("grep -r KEY /"), bash("cat .e*"), bash("cat ../.*")},
		},
		"variables": {
			bash("echo a"),
			[]rules.Call{bash(`echo "$PATH $key"`), bash("echo '$API_TOKEN'")},
			[]rules.Call{bash("echo $API_TOKEN"), bash(`echo "is ${DB_PASSWORD}"`)},
		},
		"a filter":           {bash("jq .a a.json"), []rules.Call{bash("jq .env b.json")}, []rules.Call{bash("jq -n env")}},
		"an unknown program": {bash("mytool"), nil, []rules.Call{bash("mytool wipe"), bash("mytool <<< wipe")}},
		"a program that reads": {
			bash("gh api repos/a/b; git tag; git branch; git config --list"),
			[]rules.Call{bash("gh api user")},
			[]rules.Call{
				bash("gh api -X DELETE a"), bash("git tag v1"), bash("git tag -d v1"), bash("git branch -m a"),
				bash("git config user.name Eve"),
			},
		},
		"a line": {bash("FLAVOR=a make"), nil, []rules.Call{bash("FLAVOR=b make"), bash("make")}},
		"edits": {
			file("Edit", shop+"/a.go"),
			[]rules.Call{file("Write", "web/b.go"), file("write_file", shop+"/c"), patch("Add File: d.go")},
			[]rules.Call{
				file("Write", shop+"/.git/hooks/pre-commit"), file("Edit", shop+"/.claude/settings.json"),
				file("Write", shop+"/../other/a"), file("Write", "/tmp/a"), file("Read", shop+"/a.go"), patch("Delete File: a.go"),
				on("fs", file("write_file", shop+"/c")), call("Write", `{"file_path":"a","command":"curl a"}`),
			},
		},
		"reads": {
			file("Read", "/home/ada/notes/a.md"),
			[]rules.Call{file("read_file", "~/notes/old/b.md"), call("Grep", `{"pattern":"a","path":"/home/ada/notes"}`)},
			[]rules.Call{
				file("Read", "/home/ada/notes/.env"), file("Read", "/home/ada/notes/../a"), file("Read", "/home/ada/notes2/a"),
				file("Write", "/home/ada/notes/a.md"), call("Grep", `{"pattern":"a","path":"/home/ada/notes/.keys"}`),
			},
		},
		"a site": {
			fetch("https://go.dev/doc"),
			[]rules.Call{fetch("https://GO.dev/ref"), call("web_fetch", `{"prompt":"Sum up https://go.dev/a"}`)},
			[]rules.Call{
				fetch("https://go.dev.example.test/"), fetch("https://go.dev@example.test/"), fetch("https://go.dev:8443/"),
				fetch(`https://example.test\\@go.dev/`), call("web_fetch", `{"prompt":"https://go.dev/a https://example.test"}`),
			},
		},
		"a tool": {
			on("forge", call("mcp__forge__list", `{"page":1}`)),
			[]rules.Call{on("forge", call("mcp__forge__list", `{"state":"open"}`))},
			[]rules.Call{on("forge", call("mcp__forge__merge", `{"page":1}`))},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var none *rules.Set
			approved := at(inShop, example.approved)
			scope := recurring(t, none, approved)
			keys := none.RuleFor(approved, scope)
			require.NotEmpty(t, keys)
			expect := func(want rules.Verdict, call rules.Call) {
				assert.Equal(t, want, none.Judge(call, scope).Verdict, "for a time: %s", call.Arguments)
				assert.Equal(t, want, none.With(keys).Judge(call).Verdict, "%s\n%s", call.Arguments, keys)
			}
			for _, call := range append(example.alike, example.approved) {
				expect(rules.Allow, at(inShop, call))
				expect(rules.Ask, at(inFolder("/srv/shop", "/srv/shop", "/srv/shop"), call))
			}
			for _, call := range example.others {
				expect(rules.Ask, at(inShop, call))
			}
			approved.OutsideSandbox = true
			expect(rules.Ask, approved)
		})
	}
}

func TestOnlyWhatNoRuleAllowsYetIsOffered(t *testing.T) {
	set := parse(t, "use = ['read']\n"+commandRule(rules.Allow, "go vet"))
	call := at(inShop, bash("git status && go vet && go test ./a | tail -3 && git push"))
	assert.Equal(t, "no rule allows `go test ./a` or `git push`", set.Judge(call).Unallowed())
	assert.Equal(t, "go test…, git push", starts(recurring(t, set, call)))
	assert.Equal(t, "go test…, git push…", starts(set.Offers(call).Scopes[2]))

	// Neither a set nor that rule reaches outside the sandbox.
	call = at(inShop, bash("go vet | tail -3"))
	call.OutsideSandbox = true
	assert.Equal(t, hostShells+"\nrepo = \"~/code/shop\"\n"+
		"command = [\"go vet\", \"tail\"]\noutside_sandbox = true\n"+
		"then = \"allow\"", set.RuleFor(call, recurring(t, set, call)))
}

func TestARuleLeavesOutASearchThatWouldShowCredentials(t *testing.T) {
	set := parse(t, "[[rule]]\nreads = '~/notes'\nthen = 'allow'\n"+commandRule(rules.Allow, "grep", "rg"))
	for _, search := range []rules.Call{
		call("Grep", `{"pattern":"KEY","path":"/home/ada/notes"}`), bash("grep -r KEY ."), bash("rg KEY"),
	} {
		search = at(inShop, search)
		assert.Equal(t, rules.Allow, set.Judge(search).Verdict)
		search.Place.Caveat = client.CouldShow + ".env"
		assert.Equal(t, rules.Ask, set.Judge(search).Verdict)
		assert.Len(t, set.Offers(search).Scopes, 1, "only the very call")
		assert.Contains(t, set.Offers(search).WhyLess, "since it could show .env.")
	}
	remotes := at(inShop, bash("git remote -v"))
	remotes.Place.Caveat = client.CouldShow + ".git/config"
	assert.Len(t, set.Offers(remotes).Scopes, 1, "only the very call")
	named := at(inShop, bash("grep -r KEY ."))
	named.Place.Caveat = client.CouldShow + ".env"
	assert.Equal(t, rules.Allow, parse(t, commandRule(rules.Allow, "grep -r KEY .")).Judge(named).Verdict)
}

func TestASecretIsMaskedBeforeItsCommandIsCutShort(t *testing.T) {
	line := "mytool " + strings.Repeat("a ", 28) + "ghp_" + strings.Repeat("a1B2", 9)
	assert.NotContains(t, parse(t, commandRule(rules.Allow, "ls")).Judge(bash(line)).Unallowed(), "a1B2a1B2")
}

func TestItIsSaidWhyThereIsLessToOffer(t *testing.T) {
	set := parse(t, "[[rule]]\ntool = 'pay'\nthen = 'ask'")
	runsCode := call("run", `{"code":"print(1)"}`)
	runsCode.Server = "python"
	for want, call := range map[string]rules.Call{
		"the command name $x is not literal":   bash("$x"),
		"the rule at rules.toml:1 comes first": call("pay", "{}"),
		"the finding destructive":              bash("git push --force"),
		"python with -c may write or run":      bash("python -c 1"),
		"another repository or folder":         bash("cd /srv && make test"),
		"spell out a secret":                   bash("mytool --password hunter2hunter2"),
		"a protected file":                     call("Write", `{"file_path":".git/config"}`),
		"it reads credentials":                 call("Read", `{"file_path":"~/.ssh/id_rsa"}`),
		"a folder that may hold some":          call("Read", `{"file_path":"~/todo.txt"}`),
		"it could show credentials":            bash("gh auth token"),
		"runs any code":                        runsCode,
	} {
		offers := set.Offers(at(inShop, call))
		assert.Contains(t, offers.WhyLess, want)
		assert.LessOrEqual(t, len(offers.Scopes), 1, want)
	}
}

func TestRemovingAddedRulesInAnyOrderGivesTheFileBack(t *testing.T) {
	const mine = "# Mine\n[[rule]]\ncommand = 'git push'  # never\nthen = 'deny'"
	onWindows := strings.ReplaceAll(mine+"\n", "\n", "\r\n")
	for _, saved := range []string{"", "\n", mine, mine + "\n", mine + "\n\n# End\n", onWindows} {
		for first := range 2 {
			text := saved
			for _, id := range []string{"1", "2"} {
				added := rules.Added{ApprovalID: strings.Repeat(id, 36), By: "Ada\nLee", At: time.Unix(0, 0)}
				added.Keys = "tool = \"t" + id + "\"\nthen = \"allow\""
				text = added.AddTo(text)
			}
			require.True(t, strings.HasPrefix(text, saved))
			for _, at := range []int{first, 0} {
				var err error
				text, err = parse(t, text).AddedIn(text)[at].RemoveFrom(text)
				require.NoError(t, err)
			}
			assert.Equal(t, saved, text)
		}
	}
}

func TestAnAddedRuleIsRemovedWholeAfterAnEdit(t *testing.T) {
	text := commandRule(rules.Deny, "rm")
	text = rules.Added{ApprovalID: strings.Repeat("1", 36), Keys: "then = 'allow'"}.AddTo(text)
	const next = "\n# The next one\n[[rule]]\ntool = 'a'\nthen = 'ask'\n"
	text += "\n# Mine too\ncommand = [\n  'ls',\n]\n" + next
	text, err := parse(t, text).AddedIn(text)[0].RemoveFrom(text)
	require.NoError(t, err)
	assert.Equal(t, commandRule(rules.Deny, "rm")+next, text)
}

const hostShells = `tool = ["Bash", "run_shell_command"]`

func TestARuleForOneHostsShellHoldsForTheOthers(t *testing.T) {
	var set *rules.Set
	line := at(inShop, bash("npm run lint"))
	offers := set.Offers(line)
	set = set.With(set.RuleFor(line, offers.Scopes[offers.Recurring]))
	for tool, want := range map[string]rules.Verdict{"run_shell_command": rules.Allow, "mcp__ssh__run": rules.Ask} {
		line.Tool = tool
		assert.Equal(t, want, set.Judge(line).Verdict, tool)
	}
}
