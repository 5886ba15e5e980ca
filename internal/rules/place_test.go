package rules_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/rules"
)

// inShop is the folder web of Ada's repository. /work leads to her code, and two links lead out of the repository.
var inShop = client.Place{
	Folder: "/home/ada/code/shop/web", Root: "/home/ada/code/shop", Repo: "/home/ada/code/shop", Home: "/home/ada",
	Links: []client.Link{
		{Path: "/work", Target: "/home/ada/code"},
		{Path: "/home/ada/code/shop/docs", Target: "/home/ada/private"},
		{Path: "/home/ada/code/shop/web/a.md", Target: "/home/ada/.bashrc"},
	},
}

func at(place client.Place, call rules.Call) rules.Call {
	call.Place, call.Project = place, place.Project()
	return call
}

func inFolder(folder, root, repo string) client.Place {
	return client.Place{Folder: folder, Root: root, Repo: repo, Home: "/home/ada"}
}

func TestPathsMeanTheSameHoweverEitherSideSpellsThem(t *testing.T) {
	var nowhere client.Place
	for _, example := range []struct {
		place      client.Place
		when, path string
		want       outcome
	}{
		{inShop, `startsWith "~/private/"`, "/home/ada/private/a.txt", holds},
		{inShop, `startsWith "$HOME/private/"`, "../../../private/a.txt", holds},
		{inShop, `startsWith "/home/ada/private/"`, "~/private/a.txt", holds},
		{inShop, `startsWith "~/private/"`, "../docs/a.txt", holds},
		{inShop, `startsWith "~/private/"`, "file:///home/ada/private/a.txt", unjudged},
		{inShop, `startsWith "~/private/"`, "/home/ada/PRIVATE/a.txt", unjudged},
		{inShop, `startsWith "~/private/"`, "~ada/private/a.txt", unjudged},
		{inShop, `startsWith "~/private/"`, "/work/../private/a.txt", unjudged},
		{inShop, `startsWith "~/private/"`, "/home/ada/private-notes/a.txt", fails},
		{inShop, `startsWith "~/private/"`, "private/a.txt", fails},
		{inShop, `== "~/.bashrc"`, "a.md", holds},
		{inShop, `in ["/etc/hosts", "~/.netrc"]`, "/home/ada/.netrc", holds},
		{inShop, `startsWith "/work/shop/"`, "b.md", holds},
		{inShop, `startsWith root + "/"`, "/work/shop/go.mod", holds},
		{inShop, `startsWith root + "/"`, "/home/ada/code/shop-old/go.mod", fails},
		{inShop, `startsWith root`, "/home/ada/code/shop-old/go.mod", fails},
		{inShop, `startsWith root + "/" + "web/"`, "/home/ada/code/shop/website/a", fails},
		{inShop, `startsWith root + "/docs/"`, "/home/ada/code/shop/docs/a.txt", unjudged},
		{inShop, `startsWith folder`, "../go.mod", fails},
		{inShop, `startsWith "web/"`, "/home/ada/code/shop/web/b.md", holds},
		{inShop, `startsWith "src/"`, "src/b.md", holds},
		{inShop, `startsWith "web/"`, "b.md", unjudged},
		{inShop, `startsWith ".."`, "b.md", fails},
		{inShop, `startsWith "/"`, "b.md", fails},
		{inShop, `endsWith ".md"`, "b.md", holds},
		{inShop, `endsWith ".md"`, "a.md", unjudged},
		{inShop, `endsWith "/.env"`, ".ENV", unjudged},
		{inShop, `contains "/private/"`, "../docs/a.txt", unjudged},
		{inShop, `contains "~/private"`, "/home/ada/private/a.txt", unjudged},
		{inShop, `matches "^~/private/"`, "/home/ada/private/a.txt", unjudged},
		{inShop, `matches "^/home/ada/private/"`, "~/private/a.txt", unjudged},
		{inShop, `matches "^src/"`, "src/a.go", holds},
		{inShop, `matches "^/etc/"`, "src/a.go", fails},

		{nowhere, `startsWith "~/private/"`, "/home/ada/private/a.txt", unjudged},
		{nowhere, `startsWith "~/private/"`, "/srv/shop/a.txt", fails},
		{nowhere, `startsWith "~/private/"`, "~/private/a.txt", holds},
		{nowhere, `startsWith "/home/ada/private/"`, "private/a.txt", unjudged},
		{nowhere, `startsWith "secrets/"`, "/srv/shop/secrets/a", unjudged},
		{nowhere, `== "~/.netrc"`, "/home/ada/.netrc", unjudged},
		{nowhere, `== "/etc/hosts"`, "notes.txt", fails},
		{nowhere, `matches "^/etc/"`, "../../etc/hosts", unjudged},
		{nowhere, `startsWith root + "/"`, "/a", unjudged},
	} {
		called := at(example.place, call("Read", fmt.Sprintf(`{"file_path":%q}`, example.path)))
		got := judgeCall(t, "args.file_path "+example.when, called)
		assert.Equal(t, example.want, got, "%s %s, in %q", example.path, example.when, example.place.Folder)
	}
}

func TestAPathUnderAnotherKeyOrInAnotherCaseGetsRoundNoRule(t *testing.T) {
	for when, arguments := range map[string]string{
		`args.source startsWith "~/private/"`:      `{"source":"/home/ada/private/a.txt"}`,
		`args.destination startsWith "/work/shop"`: `{"destination":"lib/a.txt"}`,
	} {
		assert.Equal(t, unjudged, judgeCall(t, when, at(inShop, call("move", arguments))), when)
	}
	onAMac := client.Place{Folder: "/Users/Ada", Home: "/Users/Ada"}
	read := call("Read", `{"path":"Private/a"}`)
	assert.Equal(t, holds, judgeCall(t, `lower(args.path) startsWith "~/private/"`, at(onAMac, read)))
	assert.Equal(t, fails, judgeCall(t, `args.command contains "shop"`, at(inShop, bash("./build.sh"))))
}

// respell writes a path in Ada's home in one of the many ways that lead to it from inShop.
func respell(random *rand.Rand, inHome string) string {
	starts := []string{"~", "$HOME", "/home/ada", "/home//ada/.", "/etc/../home/ada"}
	var written strings.Builder
	written.WriteString(starts[random.IntN(len(starts))])
	for name := range strings.SplitSeq(inHome, "/") {
		written.WriteString([]string{"/", "//", "/./", "/x/../"}[random.IntN(4)] + name)
	}
	return written.String()
}

func TestNoSpellingOfAPathChangesARuling(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		when := fmt.Sprintf(`args.path startsWith "%s/"`, respell(random, "private/tax"))
		for file, want := range map[string]outcome{"private/tax/a": holds, "private/taxes/a": fails, "private": fails} {
			arguments := fmt.Sprintf(`{"path":%q}`, respell(random, file))
			require.Equal(t, want, judgeCall(t, when, at(inShop, call("Read", arguments))), "%s on %s", when, arguments)
		}
	}
}

func TestRepoMatchesTheMainRepository(t *testing.T) {
	const shop = "/home/ada/code/shop"
	for _, repo := range []string{shop, shop + "/", "~/code/shop", "$HOME/code/shop/.git", "~/code/sh*", "*/code/shop"} {
		allows := parse(t, commandRule(rules.Allow, "make")+fmt.Sprintf("repo = %q", repo))
		denies := parse(t, commandRule(rules.Deny, "make")+fmt.Sprintf("repo = %q", repo))
		for place, isShop := range map[*client.Place]bool{
			new(inFolder(shop+"/web", shop, shop)):                              true,
			new(inFolder("/tmp/shop-fix/web", "/tmp/shop-fix", shop)):           true,
			new(inFolder("/srv/shop", "/srv/shop", "/srv/shop")):                false,
			new(inFolder("/home/ada/code/blog", "", "")):                        false,
			new(inFolder("/home/ada/code", "/home/ada/code", "/home/ada/code")): false,
		} {
			assert.Equal(t, isShop, allows.Judge(at(*place, bash("make"))).Verdict == rules.Allow, "%s in %v", repo, place)
			assert.Equal(t, isShop, denies.Judge(at(*place, bash("make"))).Verdict == rules.Deny, "%s in %v", repo, place)
		}
	}
}

func TestACallCannotLeaveTheRepositoryOfItsRule(t *testing.T) {
	const rule = "repo = '~/code/shop'\n"
	allows := parse(t, commandRule(rules.Allow, "make")+rule)
	denies := parse(t, allowEverything+commandRule(rules.Deny, "make")+rule)
	makeIn := func(folder string) rules.Call { return call("Bash", `{"command":"make","dir_path":"`+folder+`"}`) }
	inBlog := inFolder("/home/ada/code/blog", "/home/ada/code/blog", "/home/ada/code/blog")
	inSubmodule := inFolder(inShop.Root+"/lib", inShop.Root+"/lib", inShop.Root+"/lib")

	assert.Equal(t, rules.Allow, allows.Judge(at(inShop, makeIn("../api"))).Verdict)
	assert.Equal(t, rules.Ask, allows.Judge(at(inShop, makeIn("../../blog"))).Verdict)
	assert.Equal(t, rules.Ask, allows.Judge(at(inShop, makeIn("../docs"))).Verdict)
	assert.Equal(t, rules.Ask, allows.Judge(bash("make")).Verdict)

	for line, want := range map[string]rules.Verdict{
		"cd .. && make": rules.Allow, "make -C ../api": rules.Allow,
		"cd ../../blog && make": rules.Ask, "cd ../docs && make": rules.Ask, `cd "$x" && make`: rules.Ask,
	} {
		withCd := parse(t, commandRule(rules.Allow, "cd")+commandRule(rules.Allow, "make")+rule)
		assert.Equal(t, want, withCd.Judge(at(inShop, bash(line))).Verdict, line)
	}

	for line, want := range map[string]rules.Verdict{
		"cd ../shop && make": rules.Deny, "make -C ~/code/shop/web": rules.Deny, `cd "$x" && make`: rules.Ask,
		"cd ../shop-old && make": rules.Allow,
	} {
		assert.Equal(t, want, denies.Judge(at(inBlog, bash(line))).Verdict, line)
	}
	assert.Equal(t, rules.Deny, denies.Judge(at(inBlog, makeIn("../shop"))).Verdict)
	assert.Equal(t, rules.Deny, denies.Judge(at(inSubmodule, bash("make"))).Verdict)
	assert.Equal(t, rules.Allow, denies.Judge(at(inBlog, bash("make"))).Verdict)
	assert.Contains(t, denies.Judge(bash("make")).Why(), "the folder in which it runs is not known")
}

func TestRulesThatNameAFolderStillDenyButDoNotAllow(t *testing.T) {
	place := inFolder("/tmp/shop-fix/web", "/tmp/shop-fix", "/home/ada/shop")
	place.Names = []string{"started-here"}
	for _, name := range []string{"shop", "shop-fix", "web", "started-here", "blog"} {
		for _, key := range []string{"project = %q", "when = 'project == %q'"} {
			key = fmt.Sprintf(key, name)
			denied := parse(t, commandRule(rules.Deny, "make")+key).Judge(at(place, bash("make")))
			allowed := parse(t, commandRule(rules.Allow, "make")+key).Judge(at(place, bash("make")))
			assert.Equal(t, name != "blog", denied.Verdict == rules.Deny, key)
			assert.Equal(t, name == "shop", allowed.Verdict == rules.Allow, key)
		}
	}
}

func TestToolsHaveTheNamesThatClaudeCodeGivesThem(t *testing.T) {
	set := parse(t, commandRule(rules.Deny, "git push")+commandRule(rules.Allow, "tail")+`
[[rule]]
tool = "mcp__forge"
then = "deny"`)
	assert.Equal(t, rules.Deny, set.Judge(call("mcp__forge__merge", `{}`)).Verdict)
	assert.Equal(t, rules.Ask, set.Judge(call("mcp__forgery__merge", `{}`)).Verdict)
	assert.Equal(t, rules.Deny, set.Judge(call("Monitor", `{"command":"git push"}`)).Verdict)
	assert.Equal(t, rules.Allow, set.Judge(call("Monitor", `{"command":"tail -f log"}`)).Verdict)
	byCondition := parse(t, "[[rule]]\nwhen = 'tool == \"Bash\"'\nthen = 'deny'")
	assert.Equal(t, rules.Deny, byCondition.Judge(call("Monitor", `{"command":"ls"}`)).Verdict)
}

func TestOnlyARuleThatSaysSoLetsACallLeaveTheSandbox(t *testing.T) {
	byItsHost := bash("make test")
	byItsHost.OutsideSandbox = true
	for _, leaving := range []rules.Call{
		byItsHost,
		call("Bash", `{"command":"make test","dangerouslyDisableSandbox":true}`),
		call("Bash", `{"command":"make test","sandbox_permissions":"require_escalated"}`),
	} {
		for _, rule := range []string{allowEverything, commandRule(rules.Allow, "make test")} {
			assert.Contains(t, parse(t, rule).Judge(leaving).Why(), "outside the sandbox")
			assert.Equal(t, rules.Ask, parse(t, rule+"outside_sandbox = false").Judge(leaving).Verdict)
			assert.Equal(t, rules.Allow, parse(t, rule+"outside_sandbox = true").Judge(leaving).Verdict)
		}
	}
	mixed := parse(t, commandRule(rules.Allow, "ls")+commandRule(rules.Allow, "make test")+"outside_sandbox = true")
	both := bash("make test && ls")
	assert.Equal(t, rules.Allow, mixed.Judge(both).Verdict)
	both.OutsideSandbox = true
	assert.Equal(t, "no rule allows `ls` outside the sandbox", mixed.Judge(both).Why())
}

func TestNothingAllowsWhatItsHostHoldsBackForAReason(t *testing.T) {
	planning := bash("make test")
	planning.HostReason = "Claude Code is in plan mode"
	set := parse(t, allowEverything+"outside_sandbox = true")
	assert.Equal(t, rules.Ruling{Verdict: rules.Ask, Reason: "Claude Code is in plan mode"}, set.Judge(planning))
	offers := set.Offers(planning).Scopes
	assert.Empty(t, offers)
	assert.Equal(t, rules.Deny, parse(t, commandRule(rules.Deny, "make")).Judge(planning).Verdict)
}

func TestAStandingApprovalHoldsWhereItWasMade(t *testing.T) {
	var none *rules.Set
	in := func(folder, repo string, call rules.Call) rules.Call { return at(inFolder(folder, repo, repo), call) }
	test := call("Bash", `{"command":"go test ./...","description":"Run the tests","timeout":1000}`)
	offers := none.Offers(in("/shop/staging", "/shop", test)).Scopes
	require.Len(t, offers, 2)
	exact, wider := offers[0], offers[1]

	reworded := call("Bash", `{"description":"Test again","command":"go test ./..."}`)
	assert.Equal(t, rules.Allow, none.Judge(in("/shop/staging", "/shop", reworded), exact).Verdict)
	assert.Equal(t, rules.Ask, none.Judge(in("/shop/prod", "/shop", test), exact).Verdict)
	assert.Equal(t, rules.Allow, none.Judge(in("/shop/prod", "/shop", test), wider).Verdict)
	assert.Equal(t, rules.Ask, none.Judge(in("/old/shop", "/old/shop", test), wider).Verdict)

	leaving := in("/shop/staging", "/shop", test)
	leaving.OutsideSandbox = true
	assert.Equal(t, rules.Ask, none.Judge(leaving, exact, wider).Verdict)
	offers = none.Offers(leaving).Scopes
	require.Len(t, offers, 2)
	assert.True(t, offers[0].OutsideSandbox && offers[1].OutsideSandbox)
}

func TestMistakesInTheKeysOfAPlaceAreRefused(t *testing.T) {
	for rule, want := range map[string]string{
		"repo = 'shop'\nthen = 'deny'":                         "use project for a name",
		"tool = 'a'\noutside_sandbox = 'true'\nthen = 'allow'": "true or false",
		"tool = 'a'\noutside_sandbox = true\nthen = 'deny'":    `only goes with then = "allow"`,
	} {
		_, err := rules.Parse("rules.toml", []byte("[[rule]]\n"+rule))
		assert.ErrorContains(t, err, want)
	}
}

func TestAConditionReadsTheFolderThatALineMovesTo(t *testing.T) {
	const when = `folder startsWith root + "/infra/prod/"`
	assert.Equal(t, holds, judgeCall(t, when, at(inShop, bash("cd ../infra/prod && ls"))))
	assert.Equal(t, fails, judgeCall(t, when, at(inShop, bash("cd ../infra/production && ls"))))
	assert.Equal(t, unjudged, judgeCall(t, when, at(inShop, bash("ls; cd ../infra/prod && ls"))))
}

func TestASuggestionNamesItsRepositoryAndTheSandbox(t *testing.T) {
	var approved []rules.Call
	for range rules.ManyTimes {
		leaving := at(inFolder("/tmp/fix/web", "/tmp/fix", "/srv/shop"), bash("go vet ./..."))
		leaving.OutsideSandbox = true
		approved = append(approved, at(inShop, bash("go test ./...")), leaving)
	}
	approved = append(approved, at(inFolder("/srv/shop", "/srv/shop", "/srv/shop"), bash("go test ./...")))
	var suggested []string
	for _, suggestion := range parse(t, "").Suggest(slices.Values(approved), slices.Values([]rules.Call{})) {
		suggested = append(suggested, suggestion.Set+strings.ReplaceAll(suggestion.Rule, "\n", " "))
	}
	assert.Equal(t, []string{
		"work",
		`[[rule]] ` + hostShells + ` repo = "/srv/shop" command = ["go vet"] outside_sandbox = true then = "allow" `,
		`[[rule]] ` + hostShells + ` repo = "~/code/shop" command = ["go test"] then = "allow" `,
	}, suggested)
}
