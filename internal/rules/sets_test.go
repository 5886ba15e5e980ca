package rules_test

import (
	"cmp"
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/rules"
	"signoff/internal/shell"
)

const (
	useBoth = "use = ['read', 'work']\n"
	byRead  = "the built-in set read"
	byWork  = "the built-in set work"
)

func amongLinks(c rules.Call) rules.Call {
	const shop = "/home/ada/shop"
	c.Place = client.Place{Folder: shop, Root: shop, Repo: shop, Home: "/home/ada", Links: []client.Link{
		{Path: shop + "/out", Target: "/etc"},
		{Path: shop + "/docs/notes.txt", Target: shop + "/.env"},
		{Path: shop + "/hooks", Target: shop + "/.git/hooks"},
		{Path: shop + "/.venv/bin/python", Target: "/usr/bin/python3"},
	}}
	return c
}

// examples reads one call a line: a shell line, or a tool and its arguments in JSON. ⏎ stands for a line break.
func examples(text string) (calls []rules.Call) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		line = strings.TrimSpace(line)
		if tool, arguments, _ := strings.Cut(line, " "); strings.HasPrefix(arguments, `{"`) {
			calls = append(calls, amongLinks(call(tool, arguments)))
		} else {
			calls = append(calls, amongLinks(bash(strings.ReplaceAll(line, "⏎", "\n"))))
		}
	}
	return calls
}

const readingLines = `
	ls -la src
	cat README.md .env.example
	cat token.go tokens.json tokenizer.json secrets.example.yaml locales/en/auth.json chart/templates/secret.yaml
	git diff -- 'requirements*.txt'
	git grep a -- '*.ini'
	grep -rn Find internal/secret internal/credentials
	bash -lc "nl -ba src/app.py | sed -n '10,40p'"
	rg -n --hidden -g '!.git' -g '*.{ts,tsx}' 'process.env' src
	rg --files | head -50
	grep -rn --include=*.go "/api/" .
	wc -l src/*.go
	ls .golangci*
	find . -name '*.py' -not -path './.venv/*'
	git -C src log --oneline -5 main..HEAD
	git show HEAD~2:src/main.go
	git tag -l
	git config --get user.name
	gh pr view 12 --json title --jq .title
	gh api repos/ada/shop/pulls/12/comments
	jq '.scripts.env' package.json
	cat /tmp/test.log ~/go/pkg/mod/example.com/a@v1.0.0/a.go
	head /usr/lib/python3.12/site-packages/a/b.py
	timeout 5 tail -n 3 app.log 2>/dev/null
	echo "exit $?"
	jq --arg a b '.[] | select(.a == $a)' list.json
	grep -RIn --exclude-dir=node_modules TODO .
	rg -n --color never /api/ -g '*.json' -g 'src/**'
	sed -n '/todo/Ip;3l;y/ab/cd/' a.go
	awk '/a|b/ {print NR": "$0} NR>40{exit}' a.go
	git -c core.pager=cat tag --contains main
	git symbolic-ref --short HEAD
	git config user.name
	gh api -X GET search/issues -f q=a -F per_page=5
	node -v && python3 --version && go env GOCACHE GOFLAGS
	pip show requests
	command -v go`

const readingTools = `
	Read {"file_path": "/home/ada/shop/app/[id]/page.tsx", "limit": 20}
	Grep {"pattern": "TODO", "glob": "*.go", "-n": true}
	Grep {"pattern": "name", "glob": "**/*.json"}
	Glob {"pattern": "**/*", "path": "src"}
	TodoWrite {"todos": []}
	read_file {"file_path": "src/a.go", "start_line": 3}
	grep_search {"pattern": "x", "dir_path": "src", "include_pattern": "*.{js,jsx}"}
	read_many_files {"include": ["src/**/*.go", "README.md"]}
	list_directory {"dir_path": "."}
	run_shell_command {"command": "ls", "dir_path": "src", "description": "look"}
	shell {"command": ["bash", "-lc", "rg -n x"], "workdir": "/home/ada/shop", "timeout_ms": 1000}`

const workingLines = `
	go test -race -run 'TestA/b' ./... 2>&1 | tail -5
	go build -o /tmp/shop ./cmd/shop
	go vet ./... > /tmp/vet.log
	gofmt -w src/*.go
	golangci-lint run --fix
	npm test -- --watch=false
	npm run lint:fix
	yarn build
	pnpm exec vitest run
	node_modules/.bin/prettier --write src
	python3 -m pytest -q tests/test_a.py::test_b
	.venv/bin/python -m unittest
	python manage.py test cart
	uv run ruff check --fix .
	poetry run black .
	cargo clippy --all-targets -- -D warnings
	./gradlew :app:test spotlessApply
	mvn -q -Dtest=CartTest test
	make -j8
	npx tsc --noEmit
	pnpm -r build:web
	yarn workspace web test
	source .venv/bin/activate && coverage run -m pytest 'a.py::test_b[x-1]'
	GOCACHE=/tmp/cache go test ./... | tee /tmp/test.log
	PYTHONPATH=src:$PWD/lib python -m pytest
	cat > src/a.py <<'END'⏎a⏎END⏎true
	echo a >> notes.md
	sed -i s/a/b/ a.go
	sed -i '' '3a text' a.go
	mise run test:ci
	mkdir -p src/cart
	git add -A && git commit -m "$(cat <<'END'⏎Fix $it⏎END⏎)"`

const workingTools = `
	Edit {"file_path": "/home/ada/shop/src/a.go", "old_string": "a", "new_string": "b"}
	Write {"file_path": "/home/ada/shop/new/a.md", "content": "see /etc/passwd"}
	NotebookEdit {"notebook_path": "a.ipynb", "new_source": "1"}
	replace {"file_path": "a.go", "old_string": "a", "new_string": "b", "instruction": "fix"}
	apply_patch {"command": "*** Begin Patch\n*** Update File: a.go\n@@\n-a\n+b\n*** Add File: b.go\n+c\n*** End Patch"}`

const askedLines = `
	cat .env
	cat config/prod.env
	cat .e*
	cat *
	cat certs/*.pem
	cat *.json
	cat {a,.env}
	cat docs/notes.txt
	cat docs/*.txt
	cat */hosts.txt
	cat .*/a.txt
	cat out/passwd
	cat ../other/a.go
	cat .git/config
	cat < .env
	echo $(< .env)
	echo $TOKEN
	echo /etc/*
	cat <<< "$TOKEN"
	cat $TMPDIR/../etc/passwd
	ls ~
	(cd /etc && ls)
	grep -r KEY --include=.env .
	grep -r KEY --include='*.key' .
	rg --in=list KEY
	git grep --no-index KEY
	git stash show -p -u
	grep -r KEY $TMPDIR/a
	cat .env~
	cat .env-local
	cat terraform.tfstate.backup
	cat *.bak
	cat .git/modules/lib/config
	cat client_secret_1.json
	grep --reg=KEY .env
	jq --arg a b . .env
	cat k8s/secrets.yaml
	cat k8s/db-secret.yaml
	cat config/credentials.yml
	cat secrets/stripe.txt
	cat secrets/db_password
	cat token.json
	cat .token
	cat api_key.txt
	cat serviceAccountKey.json
	cat auth.json
	cat secrets.prod.ini
	sed -i s/a/b/ *.txt
	cat $TMPDIR/*.txt
	cat [[:lower:]]*.txt
	cd 'app/[id]' && cat *.txt
	cat lang/shop/api_key.txt
	cat .bash_history
	gh variable list
	gh api repos/a/b/actions/variables
	node --test /tmp/a.js
	grep -f/etc/passwd a
	rg -g '.env*' KEY
	rg --iglob '*.{go,pem}' KEY
	rg --pre ./x KEY
	fd --search-path /etc
	diff --from-file=.env a
	sort --files0=list
	git show HEAD:.env
	git cat-file -p HEAD:.env
	git log -p -- '*.env'
	git log -L1,5:.env
	git config --list
	git -C /tmp/other status
	git branch new
	git tag v1
	git stash
	git fetch
	gh api repos/a/b/issues -f title=x
	gh api https://example.com/a
	gh api user -q env.GH_TOKEN
	gh auth token
	gh pr view --web
	env
	env -0
	printenv
	set
	ps eww
	jq -n env
	jq -n '$ENV.A'
	awk 'BEGIN { print ENVIRON["A"] }'
	find . -name '.e*' -exec cat {} +
	ls | xargs cat
	./cat a
	bash ci.sh
	python a.py
	python -c 'print(1)'
	python -m http.server
	python -m pip install a
	sed -i s/a/b/ .git/hooks/pre-commit
	sed -i s/a/b/ out/hosts
	sed -i 's/a/b/w /etc/a' a.go
	sed -i '' 'e id' a.go
	sed -i p w/etc/a a.go
	sed -i../a p a.go
	sed -e '1a x' -e 'w b' a.go
	awk '{print "}" > "a"}' b
	awk '{print a && b > "a"}' b
	awk '{print | "sh"}' b
	echo a > .mcp.json
	echo a > out/hosts
	echo a | tee .envrc
	mytool > a.go
	PYTHONPATH=/tmp pytest
	PYTHONPATH=src:$X pytest
	GOCACHE=~/.ssh go test
	gofmt -cpuprofile=.git/hooks/pre-commit .
	source ../other/bin/activate
	go env GOPROXY
	git symbolic-ref HEAD refs/heads/a
	git config user.name ada
	git config edit
	git -c core.pager=less log
	gh api -X GET a -F b=@.env
	make -p
	pytest --override-ini=cache_dir=/etc
	eslint --inspect-config
	yarn workspace test add a
	pip list --outdated
	sort -o a.go b
	rm a.go
	git push
	git commit --amend
	git commit --amen
	git commit -nm a
	git add .env
	git reset HEAD~1
	npm install
	npx -y jest
	npx ada/jest
	npx jest@1
	npx cowsay
	yarn
	yarn deploy
	pnpm dlx jest
	pipx run black .
	go run example.com/a@v1
	go generate ./...
	go test -exec ./x ./...
	go build -o .git/hooks/pre-commit .
	go build -o ~/bin/a .
	gofmt -w ../other
	uv run --with a pytest
	uv run --with-requirements=r.txt pytest
	mise exec node@20 -- npm test
	mypy --install-types
	pytest /tmp/a.py
	pytest --cov-report=html:/var/www
	jest --coverageDirectory=.git/hooks
	prettier --write .claude/settings.json
	make deploy
	make test deploy
	make clean
	make -C /tmp test
	npm run build:deploy
	npm run --cache test publish
	npm --cache test publish
	mise run test ::: deploy
	mvn install
	./gradlew test publish
	cargo +nightly test
	mkdir .git/hooks
	touch hooks/pre-commit
	sudo ls
	curl https://example.com`

const askedTools = `
	Read {"file_path": "/home/ada/shop/.env"}
	Read {"file_path": "docs/notes.txt"}
	Read {"file_path": "/home/ada/.ssh/id_rsa"}
	Read {"file_path": "/tmp/x/signoff/rules.toml"}
	Read {"limit": 1}
	read_file {"file_path": "%2e%2e/other/a"}
	read_file {"file_path": "a", "absolute_path": "/etc/passwd"}
	read_many_files {"include": ["a.go", "**/*"]}
	read_many_files {"include": ["**/*.txt"]}
	Grep {"pattern": "KEY", "glob": "*.go .env"}
	Grep {"pattern": "KEY", "path": "/home/ada"}
	Glob {"pattern": "/etc/*"}
	Glob {"pattern": "{a,/etc}/*"}
	Write {"file_path": "/tmp/a.sh", "content": "a"}
	Write {"file_path": "out/hosts", "content": "a"}
	Write {"file_path": "hooks/pre-push", "content": "a"}
	Write {"file_path": ".Claude/commands/a.md", "content": "a"}
	write_file {"file_path": ".gemini/policies/a.toml", "content": "a"}
	replace {"file_path": "settings.json", "old_string": "a", "new_string": "b"}
	Edit {"file_path": ".husky/pre-commit", "old_string": "a", "new_string": "b"}
	apply_patch {"command": "*** Begin Patch\n*** Delete File: a.go\n*** End Patch"}
	apply_patch {"command": "*** Begin Patch\n*** Update File: a.go\n*** Move to: b.go\n*** End Patch"}
	apply_patch {"command": "*** Begin Patch\n*** Add File: a\n+a\n  *** Add File: .codex/a\n+a\n*** End Patch"}
	run_shell_command {"command": "ls", "dir_path": "/etc"}
	Bash {"command": "ls", "host": "prod"}
	Bash {"command": "ls", "dangerouslyDisableSandbox": true}
	remote_shell {"command": "ls"}
	WebFetch {"url": "https://example.com"}`

func TestEachSetAllowsWhatItSaysAndNoMore(t *testing.T) {
	read, both := parse(t, "use = 'read'"), parse(t, useBoth)
	for _, c := range examples(readingLines + readingTools) {
		assert.Equal(t, byRead, read.Judge(c).Why(), "%s", c.Arguments)
		assert.Equal(t, byWork, parse(t, "use = 'work'").Judge(c).Why(), "%s", c.Arguments)
	}
	for _, c := range examples(workingLines + workingTools) {
		assert.Equal(t, rules.Ask, read.Judge(c).Verdict, "%s", c.Arguments)
		assert.Contains(t, both.Judge(c).Why(), byWork, "%s", c.Arguments)
	}
	for _, c := range examples(askedLines + askedTools) {
		assert.Equal(t, rules.Ask, both.Judge(c).Verdict, "%s", c.Arguments)
	}
}

func TestSetsYieldToAllElse(t *testing.T) {
	both, asksAll := parse(t, useBoth), parse(t, useBoth+"[[rule]]\ntool = '*'\nthen = 'ask'")
	for _, c := range examples(readingLines + readingTools + workingLines + workingTools) {
		assert.Equal(t, rules.Ask, asksAll.Judge(c).Verdict)
		assert.Equal(t, rules.Ask, rules.Broken(both).Judge(c).Verdict)
		for _, change := range []func(*rules.Call){
			func(c *rules.Call) { c.Server = "files" },
			func(c *rules.Call) { c.OutsideSandbox = true },
			func(c *rules.Call) { c.HostReason = "plan mode" },
			func(c *rules.Call) { c.AlwaysAsk = true },
		} {
			changed := c
			change(&changed)
			assert.Equal(t, rules.Ask, both.Judge(changed).Verdict, "%s", c.Arguments)
		}
	}
	assert.Contains(t, both.Judge(amongLinks(bash("echo a\u202eb"))).Why(), "hidden text")
}

func TestSetsNeedARepository(t *testing.T) {
	for _, place := range []client.Place{
		{},
		{Folder: "/home/ada/shop", Home: "/home/ada"},
		{Folder: "/home/ada/shop", Root: "/home/ada", Home: "/home/ada"},
		{Folder: "/home/ada/shop", Root: "/"},
	} {
		for _, c := range examples(readingLines + readingTools + workingLines + workingTools) {
			c.Place = place
			assert.Equal(t, c.Tool == "TodoWrite", parse(t, useBoth).Judge(c).Verdict == rules.Allow, "%s", c.Arguments)
		}
	}
}

func TestSetsAndRulesShareALineCommandByCommand(t *testing.T) {
	set := parse(t, useBoth+commandRule(rules.Allow, "git push", "gofmt"))
	why := func(line string) string { return set.Judge(amongLinks(bash(line))).Why() }
	assert.Equal(t, byWork+" and the rule at rules.toml:2 and "+byRead, why("gofmt -w . && git push | tail"))
	assert.Equal(t, "no rule allows `gofmt -w /etc`", why("ls; gofmt -w /etc"))
}

func TestOnlyASetAnswersForWhatItLetsACommandWrite(t *testing.T) {
	set := parse(t, useBoth+commandRule(rules.Allow, "mytool", "sed"))
	for _, line := range []string{"mytool > a.go", "PYTHONPATH=. mytool", "sed -i p /etc/a", "sh -c 'mytool > a.go'"} {
		assert.Equal(t, rules.Ask, set.Judge(amongLinks(bash(line))).Verdict, line)
	}
}

func TestRulesReadOtherSpellingsOfACommand(t *testing.T) {
	set := parse(t, commandRule(rules.Allow, "make test", "gh api", "terraform", "git-lfs")+
		commandRule(rules.Deny, "git push"))
	for line, want := range map[string]rules.Verdict{
		"git-push origin": rules.Deny, "/usr/lib/git-core/git-push": rules.Deny, "git-lfs pull": rules.Allow,
		"make -j 4 test": rules.Allow, "make --jobs 4 test": rules.Allow, "make -j test": rules.Allow,
		"make -j deploy test": rules.Ask, "gh api -X GET a -f b=c": rules.Allow, "gh api -X GET -X POST a -f b=c": rules.Ask,
		"terraform state list": rules.Allow, "terraform state rm -dry-run a": rules.Allow,
		"terraform state rm a": rules.Ask, "terraform workspace delete a": rules.Ask,
	} {
		assert.Equal(t, want, set.Judge(bash(line)).Verdict, line)
	}
}

func TestADenialOfComposeHoldsForBothItsNames(t *testing.T) {
	for _, engine := range []string{"docker", "podman"} {
		names := []string{engine + " compose", engine + "-compose"}
		for _, denied := range names {
			set := parse(t, commandRule(rules.Allow, names...)+commandRule(rules.Deny, denied+" down"))
			for _, name := range names {
				assert.Equal(t, rules.Deny, set.Judge(bash("sudo /usr/bin/"+name+" -f a.yml down")).Verdict, denied, name)
				assert.Equal(t, rules.Allow, set.Judge(bash(name+" ps")).Verdict, denied, name)
			}
		}
	}
}

func TestANoBreakSpaceDoesNotDisarmARule(t *testing.T) {
	set := parse(t, "[[rule]]\ncommand = 'git\u00a0push'\nthen = 'deny'")
	assert.Equal(t, rules.Deny, set.Judge(bash("git push")).Verdict)
}

func TestAHeldCallSaysWhyNoSetAllowsIt(t *testing.T) {
	read := parse(t, "use = 'read'")
	for _, c := range examples("grep -r KEY .\n" + `Grep {"pattern": "KEY"}`) {
		c.Place.Caveat = "it could show .env"
		assert.Contains(t, read.Judge(c).Why(), ": it could show .env")
	}
	assert.Equal(t, "it redirects to the file a", read.Judge(amongLinks(bash("ls > a"))).Why())
}

func TestALineIsAsGoodAsItsWorstCommand(t *testing.T) {
	random := rand.New(rand.NewPCG(21, 1))
	read, both := parse(t, "use = 'read'"), parse(t, useBoth)
	pick := func(lines string) string {
		list := strings.Split(strings.TrimSpace(lines), "\n")
		return strings.ReplaceAll(strings.TrimSpace(list[random.IntN(len(list))]), "⏎", "\n")
	}
	verdict := func(set *rules.Set, one, other string) (rules.Verdict, string) {
		if random.IntN(2) == 0 {
			one, other = other, one
		}
		line := one + []string{" && ", "; ", " || ", "\n"}[random.IntN(4)] + other
		arguments := map[string]any{"command": []any{line, "(" + line + ")", []string{"bash", "-lc", line}}[random.IntN(3)]}
		text, err := json.Marshal(arguments)
		require.NoError(t, err)
		return set.Judge(amongLinks(call("Bash", string(text)))).Verdict, line
	}
	for range 500 {
		got, line := verdict(read, pick(readingLines), pick(readingLines))
		assert.Equal(t, rules.Allow, got, line)
		got, line = verdict(read, pick(readingLines), pick(workingLines))
		assert.Equal(t, rules.Ask, got, line)
		got, line = verdict(both, pick(readingLines+workingLines), pick(askedLines))
		assert.Equal(t, rules.Ask, got, line)
	}
}

func TestNoProgramOfASetOpensCredentialsOrWhatLiesOutside(t *testing.T) {
	random := rand.New(rand.NewPCG(21, 2))
	both := parse(t, useBoth)
	pick := func(list string) string {
		items := strings.Split(list, ",")
		return items[random.IntN(len(items))]
	}
	for range 2000 {
		line := pick("cat,head -n 3,nl -ba,sed -n 1p,awk 1,grep -n a,rg -S a,jq .,sort,cut -c1,xxd,base64 -d,diff a,cat <,"+
			"git diff --,git blame,git commit -F,pytest,gofmt -w,npm test --,uv run mypy,timeout 1 tac") + " " +
			pick(",./,src/../,/home/ada/shop/,~/shop/,$HOME/shop/") +
			pick(".env,.ENV.local,'.env',.en?,.[e]nv,a/id_rsa,a/*.key,docs/notes.txt,out/hosts,../a,../.aws/credentials")
		assert.Equal(t, rules.Ask, both.Judge(amongLinks(bash(line))).Verdict, line)
	}
}

func FuzzWhatASetAllowsStaysWithinItsWords(f *testing.F) {
	for line := range strings.Lines(readingLines + workingLines + askedLines) {
		f.Add(strings.ReplaceAll(strings.TrimSpace(line), "⏎", "\n"))
	}
	read, _ := rules.Parse("rules.toml", []byte("use = 'read'"))
	both, _ := rules.Parse("rules.toml", []byte(useBoth))
	f.Fuzz(func(t *testing.T, line string) {
		c := amongLinks(bash(line))
		c.Paths()
		onlyReads := read.Judge(c).Verdict == rules.Allow
		if both.Judge(c).Verdict != rules.Allow {
			require.False(t, onlyReads, "work allows all that read does")
			return
		}
		for _, command := range shell.Parse(line).Commands {
			require.Empty(t, command.Harm)
			for _, file := range command.Files {
				target, _ := c.Place.Resolve(file.Text)
				require.NotEqual(t, "/home/ada/shop/.env", target)
				if file.Use == shell.Written && target != "/dev/null" {
					require.False(t, onlyReads)
					require.True(t, client.Within(target, c.Place.Root) || shell.ScratchFolderOf(cmp.Or(target, file.Text)) != "")
				}
			}
		}
	})
}

func TestUseIsCheckedAndCanBeAddedTo(t *testing.T) {
	for file, mistake := range map[string]string{
		"use = ['reed']":             `rules.toml:1: use cannot be "reed": write "read" or "work"`,
		"use = 'read'\nuse = 'work'": "rules.toml:2: use is there twice",
		allowEverything + useBoth:    "rules.toml:4: use belongs at the top",
	} {
		_, err := rules.Parse("rules.toml", []byte(file))
		require.ErrorContains(t, err, mistake)
	}
	for before, after := range map[string]string{
		"":                               "use = [\"read\", \"work\"]\n",
		"# mine\r\n":                     "use = [\"read\", \"work\"]\r\n\r\n# mine\r\n",
		"use = 'read' # safe\n":          "use = [\"read\", \"work\"] # safe\n",
		"use = [\n  'read', # safe\n]\n": "use = [\n  'read', \"work\", # safe\n]\n",
		useBoth:                          useBoth,
	} {
		text, err := rules.WithUse("rules.toml", before, []string{"read", "work"})
		require.NoError(t, err)
		assert.Equal(t, after, text)
	}
}
