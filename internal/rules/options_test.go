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

func TestOnlySyntaxThatBashAndZshReadAlikeIsAllowed(t *testing.T) {
	set := parse(t, allowEverything)
	expectLines(t, set, rules.Allow, `
		echo $x "$x" ${x} ${#x} ${x[0]} ${x[@]} ${x:-a} ${x%.go} ${x/a/b} ${x:1:2} "$@" $# $? $x:8080 "$x"[1]
		grep -E "a$|b$" a$ '$x[1]' \$x[1] "\$(a)"
		echo === a=b ~ ~/a HEAD~1 HEAD@{1}..HEAD@{0} {a,b} $'a\n'
		printf '%s: %d\n' "$x" 3; exit 1
		cat <<E⏎=a $x {b⏎E
		cat <<'E'⏎$x[1]⏎E`)
	expectLines(t, set, rules.Ask, `
		echo $x['$(touch M)']
		echo $x\⏎['$(touch M)']
		echo "$x[i]"
		echo $#x['$(touch M)']
		echo $+x['$(touch M)']
		echo $@['$(touch M)']
		echo $x:F:'a[$(touch M)]':h
		echo $~x
		echo $=x
		echo $^x
		echo $[x]
		echo ${x:-$y[i]}
		echo ${x^^}
		echo ${ touch M; }
		echo $"a"
		echo ~[a]
		cat <<E⏎$x[i]⏎E
		cat <<< $x[i]
		for a in $x[i]; do ls; done
		case $x[i] in a) ls;; esac
		=rm -r a
		{rm -r a}
		sort {-..-}oout
		cd /tmp && echo a >! b
		repeat 1 ls
		printf %d 'a[$(touch M)]'
		printf '%s %d' a "$x"
		printf '%*s' "$x" a
		[ -t 'a[$(touch M)]' ]
		exit 'a[$(touch M)]'
		shift "$x"`)
}

func TestAnAllowRulePassesOverOptionsThatChangeNothing(t *testing.T) {
	set := parse(t, commandRule(rules.Allow, "git status", "git commit", "./gradlew test", "make test", "npm test",
		"gh api", "cd", "go test", "env"))
	expectLines(t, set, rules.Allow, `
		git --no-pager status
		git -C lib status
		git -C lib/.. -P status -s
		./gradlew test --tests CartTest
		./gradlew --offline test -x lint
		make -j4 -C lib test
		git commit -m "$(cat <<'EOF'⏎Fix $it (at last)⏎⏎- add a note⏎EOF⏎)"
		git commit --amend -m "$(cat <<EOF⏎Fix it⏎EOF⏎)"
		gh api repos/a/b/pulls --paginate -q '.[].id'
		gh api -X GET "repos/$repo"
		CI=1 npm test
		export NO_COLOR=1 && env TZ=Europe/Paris GOOS=linux go test`)
	expectLines(t, set, rules.Ask, `
		git -C ../other status
		git -C /etc status
		git -C ~ status
		git -C "$x" status
		cd .. && git -C lib status
		git -C status push
		git --git-dir=x status
		./gradlew test --tests A publish
		./gradlew test -Ievil.gradle
		make test --directory=../other
		npm test --prefix ../other
		git commit -m "$(cat <<EOF⏎$(rm x)⏎EOF⏎)"
		git commit -m "$(cat a <<'EOF'⏎x⏎EOF⏎)"
		git commit -m $(cat <<'EOF'⏎x⏎EOF⏎)
		git commit "$(cat <<'EOF'⏎--template=x⏎EOF⏎)"
		gh api -X DELETE repos/a/b
		gh api repos/a/b -XPUT
		gh api --method=PATCH repos/a/b
		gh api -X GET -X POST repos/a/b
		gh api -X "$x" repos/a/b
		gh api repos/a/b/issues -f title=x
		gh api repos/a/b/issues -iF title=x
		gh api repos/a/b --input a.json
		CI=$(ls) npm test
		CI+=1 npm test
		NODE_ENV=production npm test
		NODE_OPTIONS=--require=x npm test
		TZ=../../x npm test
		export CI=1 PATH=.`)
}

// expectAt judges lines that run in a place.
func expectAt(t *testing.T, set *rules.Set, place client.Place, want map[string]rules.Verdict) {
	t.Helper()
	for line, verdict := range want {
		call := bash(line)
		call.Place = place
		ruling := set.Judge(call)
		assert.Equal(t, verdict, ruling.Verdict, "%s\n%s", line, ruling.Why())
	}
}

func TestAnOptionMayMoveACommandWithinItsRepository(t *testing.T) {
	place := client.Place{
		Folder: "/w/shop/web", Root: "/w/shop", Repo: "/w/shop", Home: "/w",
		Links: []client.Link{{Path: "/w/shop/web/out", Target: "/w/other"}},
	}
	set := parse(t, commandRule(rules.Allow, "git status"))
	expectAt(t, set, place, map[string]rules.Verdict{
		"git -C ../lib status": rules.Allow, "git -C /w/shop status": rules.Allow, "git -C ~/shop status": rules.Allow,
		"git -C ../.. status": rules.Ask, "git -C /w/shop2 status": rules.Ask, "git -C out status": rules.Ask,
	})
	elsewhere := call("Bash", `{"command":"git -C lib status","workdir":"/w/other"}`)
	elsewhere.Place = place
	assert.Equal(t, rules.Ask, set.Judge(elsewhere).Verdict)
}

func TestALineMayWriteAScratchFileButNotRunOne(t *testing.T) {
	set := parse(t, commandRule(rules.Allow, "go test", "echo", "cd", "tail", "make test", "npm test", "go run a.go",
		"bash /tmp/a.sh"))
	expectLines(t, set, rules.Allow, `
		go test > /tmp/t.log
		go test ./... >> /var/tmp/a/../t.log 2>&1; tail /var/tmp/t.log
		go test &> "$TMPDIR/t.log"
		cd /tmp && echo a > b
		bash /tmp/a.sh`)
	expectLines(t, set, rules.Ask, `
		go test > /tmp/../etc/passwd2
		go test > /tmpx/t.log
		go test > /tmp/$x
		go test > /tmp/*.log
		go test > $TMPDIR/etc/motd
		go test > '$TMPDIR/t.log'
		echo a > /tmp/a/.hidden/config
		cd /tmp; echo a > b
		{ cd /tmp && echo a; } > b
		cd /tmp && for i in 1 2; do echo a > b; cd /etc; done
		echo a > /tmp/a.sh && bash /tmp/a.sh
		cd /tmp && make test
		go test /tmp/a_test.go
		cd /tmp && go run a.go
		npm test -- --config=/tmp/a.js`)
	expectLines(t, parse(t, allowEverything), rules.Ask, `
		echo a > /tmp/a.sh && bash /tmp/a.sh
		echo a > /tmp/a.py; cd /tmp; python a.py
		echo a > /tmp/a.py; python < /tmp/a.py
		echo a > /tmp/a; mytool --script=/tmp/a`)

	place := client.Place{
		Folder: "/tmp/fix", Root: "/tmp/fix", Repo: "/tmp/shop", Home: "/tmp/home",
		Links: []client.Link{{Path: "/tmp/link", Target: "/etc/motd"}},
	}
	expectAt(t, set, place, map[string]rules.Verdict{
		"go test > /tmp/t.log": rules.Allow, "make test": rules.Allow, "go test ./a": rules.Allow,
		"echo > a.go": rules.Ask, "echo > /tmp/fix/a.go": rules.Ask, "echo > /tmp/shop/a.go": rules.Ask,
		"echo > /tmp/home/a": rules.Ask, "echo > ~/a": rules.Ask, "echo > /tmp/link": rules.Ask,
	})
}

func TestWhatNamesAWholeLineAllowsIt(t *testing.T) {
	for _, line := range []string{"go test > out.log", "FLAVOR=a make", "sed -i s/a/b/ a", "export A=1; go build -o a"} {
		for when, want := range map[string]rules.Verdict{
			"args.command == %q":                          rules.Allow,
			`tool == "Bash" and args.command in ["", %q]`: rules.Allow,
			"args.command startsWith %q":                  rules.Ask,
			`args.command != %q + "x"`:                    rules.Ask,
			`not (args.command == %q) or true`:            rules.Ask,
		} {
			set := parse(t, fmt.Sprintf("[[rule]]\nwhen = '%s'\nthen = 'allow'", fmt.Sprintf(when, line)))
			assert.Equal(t, want, set.Judge(bash(line)).Verdict, when, line)
		}
		var none *rules.Set
		offers := none.Offers(bash(line)).Scopes
		require.Len(t, offers, 2, line)
		for _, offer := range offers {
			assert.Equal(t, rules.Allow, none.Judge(bash(line), offer).Verdict, line)
			assert.Equal(t, rules.Ask, none.Judge(bash(line+" x"), offer).Verdict, line)
		}
	}

	set := parse(t, `[[rule]]
when = 'args.command in ["ls > out", "rm -r a > out", "$x > out", "ls > ~/.zshrc"]'
then = "allow"`)
	expectLines(t, set, rules.Ask, "rm -r a > out\n$x > out\nls > ~/.zshrc")
	assert.Equal(t, rules.Ask, set.Judge(call("Bash", `{"command":"ls > out","host":"prod"}`)).Verdict)
	assert.Equal(t, rules.Ask, set.Judge(call("Bash", `{"command":"ls > out","args":["a"]}`)).Verdict)
}

func TestAPrefixThatNamesATargetCoversNoOther(t *testing.T) {
	var none *rules.Set
	for line, further := range map[string][]string{
		"git push origin a":          {"b", "--tags", "--all", `"$x"`, "-v$x"},
		"docker stop a":              {"b"},
		"systemctl restart a":        {"b", "-H prod"},
		"kubectl rollout restart a":  {"b", "-n prod"},
		"mkdir -p a":                 {"b"},
		"make test":                  {"deploy"},
		"timeout 9 mise run test:ci": {"::: deploy"},
	} {
		offers := none.Offers(bash(line)).Scopes
		require.GreaterOrEqual(t, len(offers), 2, line)
		suggestion := parse(t, suggested(nil, often(bash(line))))
		assert.Equal(t, rules.Allow, suggestion.Judge(bash(line)).Verdict, line)
		for _, more := range further {
			assert.Equal(t, rules.Ask, none.Judge(bash(line+" "+more), offers[1]).Verdict, "%s %s", line, more)
			assert.Equal(t, rules.Ask, suggestion.Judge(bash(line+" "+more)).Verdict, "%s %s", line, more)
		}
	}

	expectLines(t, parse(t, commandRule(rules.Allow, "git push origin a", "git pull origin", "mytool sub")), rules.Allow,
		"git push -u origin a -q\ngit pull origin b\nmytool sub b")
}

func TestAMessageInAHereDocumentNeedsNoRuleForCat(t *testing.T) {
	file := suggested(nil, often(bash("git commit -m \"$(cat <<'EOF'\nFix N\nEOF\n)\"")))
	assert.Equal(t, "[[rule]]\n"+hostShells+"\ncommand = [\"git commit\"]\nthen = \"allow\"\n", file)
}

func TestADenyRuleReadsOptionsAsTheProgramDoes(t *testing.T) {
	set := parse(t, allowEverything+commandRule(rules.Deny, "git commit -n", "git push", "gh api -X GET",
		"kubectl -n prod get", "xargs touch -c", "python -m pip install", "mytool --stage prod", "bash deploy.sh",
		"npm publish", "docker run --privileged", "env STAGE=prod", "sh -c reboot"))
	expectLines(t, set, rules.Deny, `
		git commit -anm Tidy
		git commit -m Tidy --no-verify
		git commit --no-veri
		git --new x push
		gh api a --method=GET
		kubectl get pods --namespace prod
		ls | xargs -n 1 touch a -c
		python -u -m pip -q install a
		python3 -m pip install a
		mytool deploy --stage=prod
		bash -x ./deploy.sh
		docker run --new a --newer b --privileged alpine
		env A=1 STAGE=prod ls
		npm -w web publish
		sh -ec reboot`)
	expectLines(t, set, rules.Allow, `
		git commit -m Tidy -m "- add a note"
		git commit -m -n
		git commit -uno
		git commit -m "$x" -- -n
		git --no-pager stash push
		git -C push status
		gh api a -X HEAD
		kubectl get pods -n test
		python -m pip list
		mytool deploy --stage test
		bash test.sh
		docker run --rm alpine mytool --privileged
		env CI=1 sh -c ls`)
	expectLines(t, set, rules.Ask, "git commit --new -m -n\ngit commit \"$x\"\nls; $x")
	assert.True(t, set.Restricts(bash(`echo $x['$(git push)']`)))
	assert.True(t, set.Restricts(bash(`git -C $x status`)))
}

func TestADenyRuleKnowsTheOtherNamesOfACommand(t *testing.T) {
	set := parse(t, allowEverything+commandRule(rules.Deny, "pip install", "python2", "npm install", "npm un",
		"docker push", "poetry publish", "docker compose rm db", "base"))
	expectLines(t, set, rules.Deny, `
		pip3 install a
		.venv/bin/pip3.12 install a
		npm i a
		npm uninstall a
		poetry -n publish
		docker compose -f a.yml rm -f db`)
	expectLines(t, set, rules.Ask, "docker image push a")
	expectLines(t, set, rules.Allow, "python3 a.py\npipx install a\nnpm ci\ndocker image ls\nbase64 a\nbash --version")
}

func TestAProjectsOwnProgramIsNotTheSystemsOfThatName(t *testing.T) {
	set := parse(t, commandRule(rules.Allow, "./script", "bin/watch", "./test", "./export", "./ls", "./touch",
		"./git status", "/usr/bin/script", ".venv/bin/python a.py"))
	expectLines(t, set, rules.Allow, `
		./script test
		bin/watch src
		./test -v 'a[1]'
		./export users
		.venv/bin/python -u a.py`)
	expectLines(t, set, rules.Ask, `
		./ls --output=a
		./touch --exec a
		./git --no-pager status
		/usr/bin/script -c ls`)
}

func TestAnOptionThatReachesPastAToolsJobMeansAsk(t *testing.T) {
	set := parse(t, commandRule(rules.Allow, "git fetch", "git pull", "kubectl get", "helm template", "terraform plan",
		"./gradlew test", "mvn test", "sh"))
	expectLines(t, set, rules.Allow, `
		git fetch origin main:main
		git fetch -f --tags
		./gradlew test -Dlevel=debug
		mvn test -Dtest=CartTest`)
	expectLines(t, set, rules.Ask, `
		git fetch origin +main:main
		git fetch -f origin main:main
		git pull -s other
		kubectl get pods --server=https://other.test
		kubectl get pods --profile-output=a
		helm template a --post-renderer ./b
		terraform plan -generate-config-out=a.tf
		./gradlew test -Dorg.gradle.jvmargs=-javaagent:a.jar
		mvn test -DargLine=-javaagent:a.jar
		sh --version < a.sh`)
}

func TestARuleMayNameTheFindingOfAPrompt(t *testing.T) {
	expectLines(t, parse(t, allowEverything), rules.Ask, "python\nbash\npsql shop")
	set := parse(t, commandRule(rules.Allow, "python", "bash", "psql")+`findings = "interactive"`)
	expectLines(t, set, rules.Allow, "python\nbash\npsql shop")
	expectLines(t, set, rules.Ask, "psql -c 'DROP TABLE t'\necho ls | bash")
}

func TestOnlyARuleThatNamesTheFindingAllowsSudo(t *testing.T) {
	const line = "sudo systemctl status nginx"
	listed := commandRule(rules.Allow, "sudo", "systemctl status")
	spelled := fmt.Sprintf("[[rule]]\nwhen = 'args.command == %q'\nthen = 'allow'\n", line)
	for _, file := range []string{allowEverything, listed, spelled} {
		expectLines(t, parse(t, file), rules.Ask, line+"\nenv "+line+"\nuv run "+line+"\nsu -c ls")
		expectLines(t, parse(t, file+`findings = "destructive"`), rules.Allow, line)
	}
	assert.Equal(t, rules.Ask, parse(t, allowEverything).Judge(call("t", `{"script":"SELECT 1; sudo ls"}`)).Verdict)
	var none *rules.Set
	offers := none.Offers(bash(line)).Scopes
	assert.Empty(t, offers)
}

// example is a command in pieces, and the options that change nothing about it.
type example struct {
	pieces []string
	// leading may stand before the subcommand, and trailing anywhere after it.
	leading, trailing []string
}

func (e example) withOptions(random *rand.Rand) string {
	pieces := slices.Clone(e.pieces)
	for range 1 + random.IntN(3) {
		if len(e.leading) > 0 && random.IntN(2) == 0 {
			pieces[0] += " " + e.leading[random.IntN(len(e.leading))]
		} else {
			pieces[1+random.IntN(len(pieces)-1)] += " " + e.trailing[random.IntN(len(e.trailing))]
		}
	}
	return strings.Join(pieces, " ")
}

func TestAHarmlessOptionChangesNoFindingAndNoDenial(t *testing.T) {
	git := []string{"--no-pager", "-P", "-C lib", "-C push", "-C stash", "--no-optional-locks"}
	push := []string{"-q", "-v", "--progress", "-u", "-o ci.skip", "-o -n", "-o -f", "-o+x", "--thin"}
	message := []string{"-q", "-m push", `-m "- add a note"`, "-m -n", "-mn", "--message=-n", "-m drop"}
	cluster := []string{"-n delete", "--context get", "--namespace=x", "-v 2", "--request-timeout 5s"}
	compose := []string{"-p down", "-f a.yml", "--ansi never"}
	database := []string{"-h db", "-u root", "-psecret", "--batch", "-D shop"}
	examples := []example{
		{[]string{"git", "push", "origin", "a"}, git, push[:5]},
		{[]string{"git", "push", "--force", "origin"}, git, push},
		{[]string{"git", "push", "origin", "+a"}, git, push},
		{[]string{"git", "push", "origin"}, git, push[:8]},
		{[]string{"git", "stash push"}, git, message},
		{[]string{"git", "commit", "-a"}, git, message},
		{[]string{"git", "commit", "-n"}, git, message},
		{[]string{"git", "reset", "--hard", "HEAD"}, git, []string{"-q", "--no-refresh"}},
		{[]string{"git", "clean", "-fd"}, git, []string{"-q", "-e -n", "-enode"}},
		{[]string{"kubectl", "delete", "pod", "a"}, cluster, cluster},
		{[]string{"kubectl", "get", "pod", "a"}, cluster, cluster},
		{[]string{"docker compose", "down", "-v"}, compose, []string{"--remove-orphans", "-t 5"}},
		{[]string{"docker compose", "ps"}, compose, []string{"-a", "--format json"}},
		{[]string{"rm", "a", "-r"}, nil, []string{"-v", "-f", "--one-file-system"}},
		{[]string{"rm", "a"}, nil, []string{"-v", "-f", "--preserve-root"}},
		{[]string{"mysql", "-e'DROP TABLE t'"}, database, database},
		{[]string{"mysql", "-e 'SELECT 1'"}, database, database},
	}
	open := parse(t, allowEverything)
	strict := parse(t, allowEverything+
		commandRule(rules.Deny, "git push", "git commit -n", "kubectl delete", "docker compose down", "rm -r"))
	random := rand.New(rand.NewPCG(17, 1))
	for _, e := range examples {
		plain := bash(strings.Join(e.pieces, " "))
		for range 60 {
			line := e.withOptions(random)
			// With everything allowed, the reason for asking is the finding.
			require.Equal(t, open.Judge(plain), open.Judge(bash(line)), line)
			require.Equal(t, strict.Judge(plain), strict.Judge(bash(line)), line)
		}
	}
}
