package agents_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"signoff/client"
)

// shopWithWorktree makes ~/shop with the folders web and infra, its worktree ~/shop-fix, and ~/link to its folder web.
func (m *machine) shopWithWorktree() (home string) {
	if _, err := exec.LookPath("git"); err != nil {
		m.t.Skip("git is not installed")
	}
	m.writeFile("shop/web/a.txt", "")
	m.writeFile("shop/infra/a.txt", "")
	for _, args := range []string{
		"init -b main", "add .", "-c user.name=Ada -c user.email=ada@example.com commit -m First",
		"worktree add -b fix-tax ../shop-fix",
	} {
		git := exec.CommandContext(m.t.Context(), "git", strings.Fields(args)...)
		git.Dir, git.Env = filepath.Join(m.home, "shop"), []string{"HOME=" + m.home}
		output, err := git.CombinedOutput()
		require.NoError(m.t, err, string(output))
	}
	require.NoError(m.t, os.Symlink("shop/web", filepath.Join(m.home, "link")))
	home, err := filepath.EvalSymlinks(m.home)
	require.NoError(m.t, err)
	return home
}

func runningIn(folder, command string) fields {
	call := running(command)
	call["cwd"] = folder
	return call
}

func TestAHookFindsItsPlaceWithoutGit(t *testing.T) {
	m := newMachine(t, "PATH=")
	home, owner := m.shopWithWorktree(), m.owner()
	for folder, want := range map[string]string{
		"shop":         `["~/shop","~/shop","~/shop","main"]`,
		"link":         `["~/shop/web","~/shop","~/shop","main"]`,
		"shop-fix/web": `["~/shop-fix/web","~/shop-fix","~/shop","fix-tax"]`,
	} {
		id := m.hook(codexGate, runningIn(filepath.Join(m.home, folder), "make")).waitsOn()
		place := gjson.GetBytes(owner.sees(id, client.Pending).SubjectRef, "place.[folder,root,repo,branch]")
		assert.JSONEq(t, strings.ReplaceAll(want, "~", home), place.Raw, folder)
		assert.Contains(t, m.run("list", "--local", "--project", "shop"), id)
	}
}

func TestADenyRuleHoldsThroughoutItsRepository(t *testing.T) {
	t.Parallel()
	everywhere := []string{"shop", "shop/web", "shop-fix", "shop-fix/web", "link"}
	for key, folders := range map[string][]string{
		`project = "shop"`: everywhere, `repo = "~/shop"`: everywhere, `repo = "~/other-name"`: everywhere,
		`project = "shop-fix"`: {"shop-fix", "shop-fix/web"}, `project = "web"`: {"shop/web"}, `project = "link"`: {"link"},
	} {
		t.Run(key, func(t *testing.T) {
			m := newMachine(t)
			m.shopWithWorktree()
			require.NoError(t, os.Symlink("shop", filepath.Join(m.home, "other-name")))
			m.writeFile(".config/signoff/rules.toml",
				"[[rule]]\ntool = 'Bash'\nthen = 'allow'\n[[rule]]\ncommand = 'git push'\nthen = 'deny'\n"+key)
			for _, folder := range folders {
				m.hook(codexGate, runningIn(filepath.Join(m.home, folder), "git push")).denies(codexGate)
			}
			assert.Equal(t, codexGate.allowed, m.hook(codexGate, runningIn(m.home, "git push")).answer())
		})
	}
}

func TestADenyRuleHoldsInARepositoryThatALineEnters(t *testing.T) {
	t.Parallel()
	for _, key := range []string{`project = "shop"`, `repo = "~/shop"`} {
		t.Run(key, func(t *testing.T) {
			m := newMachine(t)
			home := m.shopWithWorktree()
			m.writeFile("shop-fix/lib/.git/HEAD", "ref: refs/heads/main")
			m.writeFile("blog/.git/HEAD", "ref: refs/heads/main")
			m.writeFile(".config/signoff/rules.toml",
				"[[rule]]\ntool = 'Bash'\nthen = 'allow'\n[[rule]]\ncommand = 'git push'\nthen = 'deny'\n"+key)
			for _, line := range []string{"cd ../shop && git push", "git -C ../shop-fix push", "cd ~/link; git push"} {
				m.hook(codexGate, runningIn(home+"/blog", line)).denies(codexGate)
			}
			m.hook(codexGate, runningIn(home+"/shop-fix/lib", "git push")).denies(codexGate)
			assert.Equal(t, codexGate.allowed, m.hook(codexGate, runningIn(home+"/blog", "ls ../shop; git push")).answer())
		})
	}
}

func TestAnAllowRuleStopsAtARepositoryInsideItsOwn(t *testing.T) {
	m := newMachine(t)
	home := m.shopWithWorktree()
	m.writeFile("shop/cloned/.git/HEAD", "ref: refs/heads/main")
	m.writeFile("shop/fix/.git", "gitdir: ../.git/worktrees/shop-fix")
	m.writeFile(".config/signoff/rules.toml", "[[rule]]\nrepo = '~/shop'\ncommand = ['cd', 'make test']\nthen = 'allow'")
	for _, line := range []string{"cd web && make test", "cd fix && make test"} {
		assert.Equal(t, codexGate.allowed, m.hook(codexGate, runningIn(home+"/shop", line)).answer(), line)
	}
	m.hook(codexGate, runningIn(home+"/shop", "cd cloned && make test")).waitsOn()
}

func TestADeniedFolderStaysDeniedUnderAnySpellingOnAServerToo(t *testing.T) {
	team := newMachine(t)
	team.writeFile(".config/signoff/rules.toml", `
[[rule]]
tool = "Read"
then = "allow"

[[rule]]
when = 'args.file_path startsWith "~/private/"'
then = "deny"`)
	for _, m := range []*machine{team, team.agentOf(team.serve())} {
		private := filepath.Dir(m.writeFile("private/a.txt", ""))
		work := filepath.Dir(m.writeFile("work/b.txt", ""))
		require.NoError(t, os.Symlink(private, work+"/shortcut"))
		read := func(path string) *process {
			return m.hook(claudeGate, fields{"cwd": work, "tool_name": "Read", "tool_input": fields{"file_path": path}})
		}
		for _, path := range []string{private + "/a.txt", "~/private/a.txt", "../private/a.txt", "shortcut/new.txt"} {
			read(path).denies(claudeGate)
		}
		assert.Equal(t, claudeGate.allowed, read("b.txt").answer())
	}
}

func TestAnExactStandingApprovalKeepsItsFolder(t *testing.T) {
	m := newMachine(t)
	home, owner := m.shopWithWorktree(), m.owner()
	apply := func(folder, description string) *process {
		return m.hook(claudeGate, fields{
			"cwd":        home + folder,
			"tool_input": fields{"command": "terraform apply -auto-approve", "description": description},
		})
	}
	first, elsewhere := apply("/shop/infra", "Apply").waitsOn(), apply("/shop/web", "Apply").waitsOn()
	assert.NotContains(t, m.run("list", "--local", "--findings"), "same call")
	offers, err := owner.StandingOffers(t.Context(), first)
	require.NoError(t, err)
	assert.Empty(t, offers.Offers[0].Waiting)
	_, err = owner.ApproveWith(t.Context(), first, client.Approving{Standing: &client.NewStanding{}}, "")
	require.NoError(t, err)

	assert.Equal(t, claudeGate.allowed, apply("/shop/infra", "Apply it again").answer())
	again := apply("/shop/web", "Roll it out").waitsOn()
	assert.Contains(t, m.run("show", "--local", again), "also waits as "+elsewhere[:8])
	assert.Contains(t, m.run("standing", "--local"), "only in the folder "+home+"/shop/infra")
}

func TestRulesCheckTakesAPlaceThatIsOnNoDisk(t *testing.T) {
	m := newMachine(t)
	m.writeFile(".config/signoff/rules.toml", `
[[rule]]
repo = "/srv/shop"
when = 'args.file_path startsWith root + "/" and not (folder endsWith "/prod")'
then = "allow"`)
	var calls string
	for _, place := range []string{
		`"folder":"/srv/shop/web","root":"/srv/shop/"`, `"root":"/tmp/fix","repo":"/srv/shop"`,
		`"folder":"/srv/shop/prod","root":"/srv/shop"`, `"folder":"/srv/blog","root":"/srv/blog"`, `"folder":"shop"`,
	} {
		calls += fmt.Sprintf(`{"tool":"Edit","arguments":{"file_path":"a.go"},%s}`+"\n", place)
	}
	assert.Regexp(t, "^allow.*\nallow.*\nask.*\nask.*\nask\tline 5 has a folder that is not a whole path\n$",
		m.checkRules(calls).exits(1).stdout.String())
}

func TestNoToolRunsUntilTheRulesHaveBeenRead(t *testing.T) {
	team := newMachine(t)
	team.writeFile(".config/signoff/rules.toml", echoRules)
	runtime := team.serve()
	mistyped := team.elsewhere("SIGNOFF_URL="+runtime.url, "SIGNOFF_TOKEN="+team.token("--agent", "other")+"x")
	down := team.agentOf(runtime)
	refused := func(m *machine, cause string) {
		s := m.gate("--always-ask", "stripe_*")
		s.call(1, "report", `{}`)
		result := s.response(1).Get("result")
		assert.True(t, result.Get("isError").Bool())
		assert.Regexp(t, "did not run.*not been able to read its rules.*"+cause, result.Raw)
		assert.Empty(t, m.ran())
	}
	refused(mistyped, "token")
	runtime.signal(os.Kill).exits(-1)
	refused(down, "reach")
}

func TestAServerKnowsWhereTheLinksOfAShellLineLead(t *testing.T) {
	team := newMachine(t)
	team.writeFile(".config/signoff/rules.toml", "[[rule]]\ncommand = 'git status'\nthen = 'allow'")
	m := team.agentOf(team.serve())
	home := m.shopWithWorktree()
	require.NoError(t, os.Symlink("..", home+"/shop/up"))
	assert.Equal(t, codexGate.allowed, m.hook(codexGate, runningIn(home+"/shop", "git -C web status")).answer())
	m.hook(codexGate, runningIn(home+"/shop", "git -C up status")).waitsOn()
}
