package rules_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/internal/rules"
	"signoff/internal/shell"
)

var readers = []string{"find", "grep", "ls", "cat", "sort", "head", "tail", "wc", "xargs", "echo"}

func TestALineIsAllowedOnlyIfEveryCommandIs(t *testing.T) {
	set := parse(t, commandRule(rules.Allow, readers...)+commandRule(rules.Allow, "git status", "sh", "env"))
	expectLines(t, set, rules.Allow, `
		git status --short && ls -l | wc -l
		"git" 'status' # ; rm x
		echo "$(ls) $HOME" '$(rm x)' $((1 + 2))
		for f in *.go; do wc -l "$f"; done
		(ls; { cat a; }) 2>/dev/null 2>&1 < in
		cat <<'END'⏎$(rm x)⏎END
		echo "$(cat <<'END'⏎Fix (it) \⏎END⏎)"
		find . -name '*.go' -print0 | xargs -0 grep -n x
		find . -type f -exec grep -l x {} +
		env sh -c 'ls | head'
		sort <(ls) <(ls a)`)
	expectLines(t, set, rules.Ask, `
		git statusx
		git
		git -c core.fsmonitor=x status
		git $x
		ls; rm x
		ls & rm x
		ls⏎rm x
		ls # a \⏎rm x
		echo "$(rm x)"
		cat <<END⏎$(rm x)⏎END
		cat <(rm x)
		ls | xargs rm
		ls | xargs sh -c
		ls | xargs -I{} sh -c 'echo {}'
		ls | xargs -I ls ls
		ls | xargs --process-slot-var=PATH ls
		find . -exec rm {} \;
		find . -exec {} \;
		env rm x
		env PATH=. ls
		env -P . ls
		sudo ls
		sh -c "$x"
		sh -ik -c ls
		sh script.sh
		echo rm x | sh
		./ls
		/tmp/ls
		$x
		l? a
		{ls,x}
		PATH=. ls
		PATH=.; ls
		for PATH in .; do ls; done
		for path in .; do ls; done
		ls() { rm x; }; ls
		ls > out
		ls >> out
		ls &> out
		ls >& out
		ls <> out
		ls > /dev/null/../../tmp/x
		ls > /dev/stdout
		{ ls; } > out
		> out
		cat < /dev/tcp/example.com/80
		cat < "$x"
		echo ${x@P}
		echo $((x))
		ls *(e:'rm x':)
		[[ -f a ]]
		cat <<E⏎\⏎E⏎rm x⏎E
		echo "$(cat <<'E'⏎E$(rm x)⏎E⏎)"
		echo ${x:-<(rm x)}
		ls⏎ls $((⏎E
		ls 'open
		# nothing`)
	expectLines(t, set, rules.Ask, "echo `echo '`; rm x; `'`")
}

func TestAnOptionThatWritesOrRunsMeansAsk(t *testing.T) {
	set := parse(t, commandRule(rules.Allow, "find", "sort", "uniq", "grep", "rg", "git", "go", "sed", "awk", "tar",
		"xargs", "ls", "printf", "[", "read", "export", "python3", "curl", "kubectl get", "mytool", "tree", "source",
		"bash test.sh", "make test", "date", "less", "docker", "script", "cargo test", "wait"))
	expectLines(t, set, rules.Allow, `
		find -L . src/* \( -iname "$x" -o -name *.go \) -newermt today -printf '%p\n'
		find "./$x" -maxdepth 1
		sort -rn -k2,2 -to a
		sort -k "$n" a -- *
		find . -exec sort {} \;
		uniq -c -f 1 a
		grep -o x *
		rg -e "$x" -n --pretty src
		git --no-pager -C a log --oneline main -- *.go
		git commit -q -am "$(ls)"
		date -u -d "$x" +%s
		sort -rn -- *
		git config --get user.name
		go test -run X -count=1 ./...
		sed -n -e '1,20p' -e '/^w/d;s|[[:space:]]|w|g' a
		awk -F: -v n=1 '$3 > n || $4 { print $1 }' a
		tar tzf a.tgz
		printf '%s\n' "$x"
		[ -f "$x" ] && [ "$x" = y ]
		ls | while read -r line; do ls "$line"; done
		python3 -m pytest
		curl -sS -XPOST https://example.com
		kubectl get pods -o json
		git remote -v show origin
		git branch -a --contains main
		git branch --list 'a*'
		cargo test --color never --target x
		make test -j 4 --keep-going
		bash test.sh quick`)
	expectLines(t, set, rules.Ask, `
		find . -delete
		find . -de'l'ete
		find . -fprint out
		find . -fls out
		find . -newflag
		find *
		find $x
		find "$x" -name a
		find . -name *
		find . -name *.go -name "$x"
		find . -name -name "$x"
		find . -{delete,print}
		find . ["-"]delete
		find . -exec ls "$a" "$b" \;
		find . -exec sort -o {} {} \;
		find . -exec uniq {} +
		find . -execdir sort {} +
		ls | xargs find
		ls | xargs -I{} find {}
		ls | xargs sort
		sort -o out a
		sort a -uoout
		sort --out=x a
		sort --o x a
		sort --compress-prog=x
		sort *.txt
		sort -t -- *
		sort -t -k "$x"
		uniq a b
		uniq - b
		uniq a -c
		grep --filter=x a
		rg --pre x a
		git -c core.pager=x log
		git --exec-path=. log
		git diff --output=x
		git log --outp x
		git diff "$x"
		git grep -nOx a
		git fetch --upload-pack=x
		git rebase -x x
		git branch -m a
		git config core.pager x
		git bisect run x
		go test -exec x
		go test --toolexec=x
		go test -test.coverprofile=x
		go build -o x
		go env -w A=b
		sed -i s/a/b/ x
		sed -ni p x
		sed p x --in-pl
		sed -f script x
		sed 'w out' x
		sed 's/a/b/w out' x
		sed 's/a/b/e' x
		sed '1e rm x' x
		sed -e p -e 'w out' x
		sed 's/[[:alpha:]/]/g;s/w x/y/' x
		sed "$x" a
		awk 'BEGIN { system("rm x") }'
		awk '{ print > "out" }'
		awk '{ print | "sh" }'
		awk -f script
		awk -i inplace 1 a
		tar xf a.tar
		tar -tf a.tar --to-command=x
		tar -tIx -f a.tar
		tar tf host:a.tar
		tree -ao out
		printf -v PATH .
		printf '%n' PATH
		make test CC=x
		date 010100002020
		less '+!rm x' a
		docker exec -e A=1 box ls
		script -c ls out
		[ -v 'a[$(rm x)]' ]
		[ $x ]
		read PATH
		export A=1
		source /dev/stdin <<< 'rm x'
		source env.sh
		python3 -Bc 'print(1)'
		curl -sSo out https://example.com
		mytool --output out
		mytool -oout
		mytool --fix
		mytool *
		git remote -v remove origin
		git branch -v new
		git branch --list --no-list new
		go test -fuzz=F
		cargo test --config 'target.x.runner="sh"'
		kubectl get pods --kubeconfig=x
		mytool --fix-only
		mytool --snapshot-update
		wait -p PATH
		ls | xargs -J % sort
		make test deploy
		make test -k deploy
		bash other.sh`)
}

func TestADenyRuleMatchesIfAnyCommandDoes(t *testing.T) {
	set := parse(t, allowEverything+
		commandRule(rules.Deny, "git push", "rm -rf", "npm publish --force", "cat /etc/shadow", "shred"))
	expectLines(t, set, rules.Deny, `
		ls && git push origin
		echo $(/usr/bin/git push) > out
		git -C a --no-pager push
		A=1 env timeout 5 sh -c 'git "push"'
		ls | xargs shred
		trap -- 'shred x' EXIT
		find . -exec shred {} +
		shred x⏎ls 'open
		rm -f a -r
		npm publish a --forc
		cat a /etc/../etc//shadow
		delete from b; shred x
		@@ -1⏎shred x`)
	expectLines(t, set, rules.Ask, `
		git "$x"
		ls | xargs git
		rm *
		cat /etc/shado?
		$x push
		sh -c "$x"`)
	expectLines(t, set, rules.Allow, `
		git stash push
		git commit -m push
		echo git push
		rm -f a
		npm publish`)
	assert.Equal(t, rules.Deny, set.Judge(call("Bash", `{"command":"ls","command":"shred x"}`)).Verdict)
	assert.Equal(t, rules.Deny, set.Judge(call("Bash", `{"command":"shred","path":"x"}`)).Verdict)
}

func TestAStrictRuleAppliesToALineThatMayRunItsCommand(t *testing.T) {
	set := parse(t, allowEverything+commandRule(rules.Deny, "prisma migrate", "make deploy")+
		commandRule(rules.Ask, "terraform apply")+`tier = "senior"`)
	for _, line := range []string{
		"$(which terraform) apply", "t=terraform; $t apply", "{terraform,apply}", "echo terraform apply | sh",
		"ls 'open", "uv run --frozen terraform apply", "direnv exec . terraform apply",
	} {
		ruling := set.Judge(bash(line))
		assert.Equal(t, rules.Ask, ruling.Verdict, line)
		assert.EqualValues(t, "senior", ruling.Tier, line)
		assert.True(t, set.Restricts(bash(line)), line)
	}
	expectLines(t, set, rules.Ask, "npx -y prisma migrate reset\npnpm prisma migrate")
	expectLines(t, set, rules.Deny, "make test deploy\nmake -j 4 deploy")
	expectLines(t, set, rules.Allow, "npx prisma generate\nuv add terraform\nmake test")
}

func TestCleaningAPathLiftsNoStrictRule(t *testing.T) {
	for when, path := range map[string]string{
		`args.path endsWith "/.env"`: "./.env",
		`args.path matches "/.env$"`: "./.env",
		`args.path matches "^/etc/"`: "/etc/",
	} {
		set := parse(t, allowEverything+fmt.Sprintf("[[rule]]\nwhen = '%s'\nthen = 'deny'", when))
		assert.Equal(t, rules.Deny, set.Judge(call("Write", `{"path":"`+path+`"}`)).Verdict, when)
		assert.Equal(t, rules.Allow, set.Judge(call("Write", `{"path":"/etc/../a.env"}`)).Verdict, when)
	}
}

func TestAConditionOnAPartOfALineAllowsNoFurtherCommand(t *testing.T) {
	set := parse(t, `
[[rule]]
when = 'args.command startsWith "ls"'
then = "allow"
[[rule]]
when = 'args.command in ["make && make test"]'
then = "allow"`)
	expectLines(t, set, rules.Allow, "ls -l\nmake && make test")
	expectLines(t, set, rules.Ask, "ls; rm x\nls $(rm x)\nls > out")
}

func TestTheOtherArgumentsOfAShellCallCount(t *testing.T) {
	set := parse(t, commandRule(rules.Allow, "ls", "bash")+commandRule(rules.Allow, "df")+`when = 'args.host == "test"'`)
	for arguments, want := range map[string]rules.Verdict{
		`{"command":"ls","description":"List","timeout":5,"dangerouslyDisableSandbox":false}`: rules.Allow,
		`{"command":["bash","-lc","ls"],"workdir":"/a"}`:                                      rules.Allow,
		`{"command":"ls","args":["-l","a; b"]}`:                                               rules.Allow,
		`{"commands":["ls","ls a"]}`:                                                          rules.Allow,
		`{"command":"df","host":"test"}`:                                                      rules.Allow,
		`{"command":"ls","host":"test"}`:                                                      rules.Ask,
		`{"command":"ls","dangerouslyDisableSandbox":true}`:                                   rules.Ask,
		`{"command":"ls","args":"; rm x"}`:                                                    rules.Ask,
		`{"command":"ls","Command":"rm x"}`:                                                   rules.Ask,
		`{"command":["bash","-lc","rm x"]}`:                                                   rules.Ask,
		`{"commands":["ls","rm x"]}`:                                                          rules.Ask,
		`{"script":["ls","rm x"]}`:                                                            rules.Ask,
		`{"command":7}`:                                                                       rules.Ask,
		`{"description":"ls"}`:                                                                rules.Ask,
	} {
		ruling := set.Judge(call("Bash", arguments))
		assert.Equal(t, want, ruling.Verdict, "%s\n%s", arguments, ruling.Why())
	}
}

// lineMaker builds random lines from allowed commands, with one place left open.
type lineMaker struct{ *rand.Rand }

func (m lineMaker) pick(choices ...string) string { return choices[m.IntN(len(choices))] }

func (m lineMaker) allowed() string {
	return m.pick("ls -l", "cat a", "echo 'rm x'", `grep -n "a b" c`, "sort -u a | head", "find . -name '*.go'")
}

// around gives a function that puts a command at the same place of the same line each time.
func (m lineMaker) around() func(string) string {
	other := m.allowed()
	if m.IntN(4) == 0 {
		form := m.pick("sh -c %s", "env sh -ec %s", "ls | xargs -n 1 sh -c %s", `find . -exec sh -c %s \;`, "eval %s")
		return func(inner string) string { return fmt.Sprintf(form, shell.Join([]string{inner})) }
	}
	form := m.pick("@; %", "%; @", "@ && %", "% || @", "@ | { %; }", "@ & %", "@\n%", "@ # note\n%", "( % )", "! { %; }",
		"echo $( % )", `echo "a$( % )b"`, "cat <( % )", `cat <<< "$( % )"`, "time { %; }",
		"if %; then @; fi", "if @; then @; else %; fi", "while %; do @; done", "until @; do %; done",
		"for x in a b; do %; done", "for x in $( % ); do @; done", "case a in b) @;; *) %;; esac", "{ %; } 2>/dev/null")
	return func(inner string) string { return strings.NewReplacer("@", other, "%", inner).Replace(form) }
}

func TestAForbiddenCommandAnywhereInAnAllowedLineIsNeverAllowed(t *testing.T) {
	allowing := commandRule(rules.Allow, readers...) + commandRule(rules.Allow, "sh", "env", "eval")
	unlisted := parse(t, allowing)
	denied := parse(t, allowing+allowEverything+commandRule(rules.Deny, "touch"))
	maker := lineMaker{rand.New(rand.NewPCG(13, 1))}
	for range 2000 {
		good := maker.allowed()
		bad := maker.pick("touch x", `t"ou"ch x`, `\touch x`, "/bin/touch x", "env touch x", "ls | xargs touch",
			"find . -exec touch {} +", "echo `touch x`", "echo ${x:-$(touch x)}")
		for range 1 + maker.IntN(3) {
			around := maker.around()
			good, bad = around(good), around(bad)
		}
		ruling := unlisted.Judge(bash(good))
		require.Equal(t, rules.Allow, ruling.Verdict, "%s\n%s", good, ruling.Why())
		require.Equal(t, rules.Ask, unlisted.Judge(bash(bad)).Verdict, bad)
		require.Equal(t, rules.Deny, denied.Judge(bash(bad)).Verdict, bad)
	}
}
