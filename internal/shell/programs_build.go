package shell

// languagePrograms are interpreters, and what finds a program and runs it.
var languagePrograms = []usage{
	{
		names: "python* pypy* ipython*", does: Runs, takes: script, instead: "-c -V -h", launches: "-m=", runs: "-c=",
		chore:   launching,
		neutral: "-u -B -q", plain: "-W= -X= -i -V,--version -h,--help -E -I -O -s -S -v",
		cases: []special{{with: "-i -m=code -m=asyncio", does: Interactive}},
	},
	{
		names: "node nodejs tsx ts-node", does: Runs, takes: script, instead: "-e -p -v -h --test --run",
		chore: Working, needs: "--test -c", except: "--run",
		plain: "-i,--interactive -v,--version -h,--help --test --run= -c,--check", runs: javaScriptCode,
		cases: []special{{with: "-i", does: Interactive}},
	},
	{
		names: "perl* ruby*", does: Runs, takes: script, instead: "-e -E -v -V", unlisted: harmless,
		plain: "-v,--version -V -I= -n -p -w -a", runs: "-e= -E= -M? -m? -r=", inPlace: "-i?",
	},
	{
		names: "php*", does: Runs, takes: script, instead: "-r -v -m -S -l -i", plain: "-v,--version -m -S= -l -a -i",
		runs: "-r= -B= -R= -E= -e", cases: []special{{with: "-a", does: Interactive}},
	},
	{
		names: "lua* osascript rscript julia", does: Runs, takes: script, instead: "-e -v", plain: "-v,--version -i",
		runs: "-e=", cases: []special{{with: "-i", does: Interactive}},
	},
	{
		names: "pwsh powershell", does: Runs, takes: script, style: whole, instead: "-c -v", plain: "-v,-Version",
		runs: "-c,-Command,-command=",
	},
	{
		names: "irb pry ghci iex erl jshell bpython ptpython pdb ipdb nix-shell", does: Runs, exact: true,
		plain: "--run=", cases: []special{{without: "--run", does: Interactive}},
	},
	{
		names: "gdb lldb", does: Runs, style: whole, exact: true, plain: "-batch,-b",
		cases: []special{{without: "-batch", does: Interactive}},
	},
	{
		names: "tmux screen", does: Runs | Unknown, exact: true, plain: "-d -V -v -l",
		cases: []special{
			{without: "MORE -d -V -v -l", does: Interactive},
			{with: "new new-session attach attach-session a", without: "-d", does: Interactive},
		},
	},
	{
		names: "npx bunx", does: Runs | Network, takes: launched, runs: npmCode, plain: "-y,--yes -p,--package= --no-install",
		chore: launching, except: "-y -p", cases: []special{{reach: Package}},
	},
	{names: "pnpx", does: Runs | Network, takes: launched, plain: "-y,--yes -p,--package=", runs: npmCode},
	{names: "uvx", does: Runs | Network, takes: launched, plain: uvOptions},
	{names: "direnv", subcommands: []usage{{names: "exec", does: Runs, takes: launched, skips: 1}}},
}

const (
	javaScriptCode = "-e,--eval= -p,--print -r,--require= --import= --loader= --experimental-loader= --preload="
	npmCode        = "-c,--call --script-shell= --node-options= --shell-mode --userconfig= --globalconfig= " +
		"--browser= --git="
	uvOptions = "--with= --from= -p,--python= --extra= --group= --package= --frozen --locked --no-sync --all-extras"
	// goWrites and goRuns are also taken by a test's own binary, under names that start with "test.".
	goWrites = "-o= -modfile= -pkgdir= -outputdir,-test.outputdir= -coverprofile,-test.coverprofile= " +
		"-cpuprofile,-test.cpuprofile= -memprofile,-test.memprofile= -blockprofile,-test.blockprofile= " +
		"-mutexprofile,-test.mutexprofile= -trace,-test.trace= -testlogfile,-test.testlogfile= " +
		"-fuzzcachedir,-test.fuzzcachedir= -gocoverdir,-test.gocoverdir= -debug-actiongraph= -debug-trace= " +
		"-debug-runtime-trace="
	goRuns = "-exec= -toolexec= -vettool= -fixtool= -overlay= -ldflags= -gcflags= -asmflags= -gccgoflags= -compiler="
	// installs is the job of fetching other people's code, which may run as it is installed.
	installs = Changes | Network | Runs
)

// buildPrograms build, test and check a project, and manage its packages.
var buildPrograms = []usage{
	{
		names: "go", style: whole, moves: "-C=", writes: goWrites + " -c", runs: goRuns,
		changes: "-w -u -fix -update -fuzz,-test.fuzz=", neutral: "-v",
		plain: "-run= -skip= -bench= -count= -timeout= -tags= -p= -parallel= -f= -race -short -json -cover",
		subcommands: []usage{
			{
				names: "version list doc help", chore: Reading,
				except: "*@* -versions --versions -http --http -export --export -mod --mod",
			},
			{names: "env", chore: Reading, needs: "GO* CGO_*", except: "*PROXY *AUTH GOSUMDB"},
			{names: "test build vet fmt", does: Task, takes: filesRun, chore: Working, except: "*@* -mod=mod --mod=mod mod"},
			{names: "generate", does: Task, takes: filesRun},
			{names: "run", does: Runs, takes: oneTask},
			{names: "tool", does: Runs, takes: launched, chore: launching},
			{names: "get install", does: installs, takes: targets, exact: true},
			{names: "mod work", subcommands: []usage{
				{names: "graph why verify", chore: Reading},
				{names: "tidy download vendor sync", does: Changes | Network},
			}},
		},
	},
	{
		names: "gofmt gofumpt goimports", chore: Working, takes: filesRead, style: whole, unlisted: harmless, inPlace: "-w",
		plain: "-r= -local= -d -l -s", writes: "-cpuprofile= -memprofile= -trace=",
	},
	{names: "shfmt", chore: Working, takes: filesRead, unlisted: harmless, inPlace: "-w,--write"},
	{names: "json.tool", chore: Working, does: Task, takes: inputAndOutput, plain: "--indent="},
	{
		names: "prettier", does: Task, takes: filesRun, unlisted: harmless, inPlace: "-w,--write", runs: "--plugin=",
		chore: Working,
	},
	{names: "next vite playwright", subcommands: []usage{
		{names: "build lint test", chore: Working, does: Task, takes: filesRun},
	}},
	{names: "turbo", does: Task, takes: tasks, chore: Working, plain: "-F,--filter=", subcommands: []usage{
		{names: "run", takes: tasks, chore: Working},
	}},
	{names: "coverage", subcommands: []usage{
		{names: "run", does: Task, takes: script, launches: "-m=", chore: launching},
		{names: "report", does: Task, takes: filesRun, chore: Working},
	}},
	{names: "golangci-lint ruff biome ty", subcommands: []usage{
		{names: "run check fmt format lint", chore: Working, does: Task, takes: filesRun},
		{names: "version linters", chore: Reading},
	}},
	{
		names: "unittest jest vitest mocha rspec phpunit tsc eslint mypy pyright flake8 pylint shellcheck staticcheck " +
			"rubocop black isort rustfmt javac py_compile oxlint stylelint compileall vue-tsc basedpyright ktlint",
		does: Task, takes: filesRun, chore: Working,
		except: "--install-types --init init --clean --createstub --inspect-config --mcp --api --ui",
	},
	{
		names: "pytest py.test", does: Task, takes: filesRun, plain: "-k= -m= -n= -q -v -x -s --pdb --trace",
		chore: Working, except: "--pastebin --override-ini",
		cases: []special{{with: "--pdb --trace", does: Interactive}},
	},
	{
		// A setting can name the program that runs the tests.
		names: "cargo", runs: "--config=", moves: "-C=", reads: "--manifest-path=",
		neutral: "-q,--quiet -v,--verbose --color= --offline --locked --frozen",
		plain:   "-p,--package= --target= -F,--features= --bin= --test= -j,--jobs=",
		subcommands: []usage{
			{names: "tree metadata version", chore: Working},
			{names: "test build check clippy fmt doc bench nextest", chore: Working, except: "self --open -Z", does: Task},
			{names: "add remove install uninstall update publish", does: installs, takes: targets, exact: true},
		},
	},
	{
		names: "npm", moves: "-C,--prefix=", runs: npmCode, neutral: npmNeutral,
		plain:       npmPlain + " -w,--workspace=",
		subcommands: []usage{npmLists, npmTests, npmRun, npmInstalls, npmExec},
	},
	{
		// Any other word is a task of the project, or else a program that it has installed.
		names: "pnpm yarn", does: Task, bare: installs, takes: launched, moves: "-C,--dir,--cwd=", runs: npmCode,
		neutral: npmNeutral, plain: npmPlain + " -F,--filter= -r,--recursive -w,--workspace-root --if-present",
		chore: launching, subcommands: []usage{
			npmLists, npmTests, npmRun, npmInstalls,
			{names: "workspace", takes: oneTask, skips: 1, chore: Working},
			// Unlike npm's, their exec fetches nothing.
			{names: "exec", does: Runs, takes: launched, chore: launching},
			{names: "x dlx", does: Runs | Network, takes: launched, plain: "-p,--package="},
		},
	},
	{
		names: "bun", does: Runs, takes: launched, moves: "--cwd=", runs: javaScriptCode,
		subcommands: []usage{npmTests, npmRun, npmInstalls, npmExec, {names: "repl", does: Interactive, exact: true}},
	},
	{
		names: "deno", does: Runs, takes: script, instead: "-V", plain: "-V,--version", runs: javaScriptCode,
		subcommands: []usage{
			{names: "test check lint fmt", chore: Working, does: Task, takes: filesRun},
			{names: "task", does: Task, takes: oneTask, chore: Working},
			{names: "run", does: Task, takes: oneTask},
			{names: "eval", never: canRunCode},
			{names: "repl", does: Interactive, exact: true},
		},
	},
	{names: "pip*", neutral: "-q,--quiet", subcommands: []usage{pipLists, pipInstalls}},
	{
		names: "uv", moves: "--directory=", neutral: "-q,--quiet", plain: uvOptions,
		subcommands: []usage{
			{
				names: "run", does: Runs, takes: launched, launches: "-m,--module=",
				chore: launching, except: "--with --from -p --extra --group --all-extras",
			},
			{names: "pip", subcommands: []usage{pipLists, pipInstalls}},
			{names: "tool", subcommands: []usage{{names: "run", does: Runs | Network, takes: launched}}},
			{names: "sync lock", does: installs},
			pipInstalls,
		},
	},
	{
		names: "poetry pdm", moves: "-C,--directory=", neutral: "-n,--no-interaction,--non-interactive",
		subcommands: environmentCommands,
	},
	{names: "pipenv hatch bundle", subcommands: environmentCommands},
	{names: "pipx", subcommands: []usage{{names: "run", does: Runs | Network, takes: launched}, pipLists, pipInstalls}},
	{names: "conda", plain: "-n,--name=", subcommands: environmentCommands},
	{
		names: "dotnet swift mix", subcommands: []usage{{names: "test build compile format", does: Task}},
	},
	{names: "rails", subcommands: []usage{{names: "console,c dbconsole,db", does: Interactive, exact: true}}},

	{
		names: "make gmake", does: Task, takes: tasks, unlisted: harmless, refuses: "*=*", moves: "-C,--directory=",
		chore: Working, except: "-p --print-data-base",
		neutral: "-j,--jobs# -k,--keep-going -s,--silent --no-print-directory", plain: "-B -n",
		runs: "-f,--file,--makefile= -E,--eval= -e,--environment-overrides", changes: "-t,--touch",
	},
	{
		names: "just task rake", does: Task, takes: tasks,
		chore: Working, except: "-g --global --global-justfile -c --command --set --shell -e -E -p --execute",
	},
	{
		names: "gradle gradlew", does: Task, takes: tasks, moves: "-p,--project-dir=",
		chore: Working, except: "--scan --refresh-dependencies",
		neutral: "-q,--quiet -i,--info -s,--stacktrace --offline --no-daemon --console= --continue",
		plain:   "--tests= -x,--exclude-task= -P,--project-prop= -D,--system-prop= --max-workers= --warning-mode=",
		runs:    "-I,--init-script= -b,--build-file= -c,--settings-file=",
		// These properties name the Java that runs the build, or code for it to load.
		cases: []special{{with: "-D=org.gradle.j* -P=org.gradle.j*", does: Runs}},
	},
	{
		names: "mvn mvnw", chore: Working, except: "-U", does: Task, takes: tasks, style: whole,
		neutral: "-q,-quiet -B,-batch-mode -ntp,-no-transfer-progress",
		plain:   "-pl,-projects= -P,-activate-profiles= -D,-define= -T,-threads= -am",
		runs:    "-DargLine -Djvm -Dmaven.ext.class.path -s,-settings= -gs,-global-settings= -t,-toolchains=",
	},
	{
		names: "mise", moves: "-C,--cd=", neutral: "-q,--quiet",
		subcommands: []usage{
			// ::: starts another task.
			{
				names: "run,r", does: Task, takes: oneTask, cases: []special{{with: ":::", does: Runs}},
				chore: Working, except: "-t --tool",
			},
			{
				// A tool that is named before -- is installed.
				names: "exec,x", does: Runs, takes: launched, style: afterDashes, runs: "-c,--command=",
				chore: launching, except: "MORE",
			},
			{names: "ls list current which where version"},
		},
	},
}

const (
	npmNeutral = "-s,--silent -q,--quiet --loglevel="
	npmPlain   = "-g,--global -y,--yes --registry= --tag="
)

// The subcommands that package managers share.
var (
	npmLists    = usage{names: "ls,list why outdated view,info", does: Network}
	npmTests    = usage{names: "test,t", chore: Working, does: Task, takes: filesRun}
	npmRun      = usage{names: "run,run-script", chore: Working, does: Task, takes: oneTask}
	npmExec     = usage{names: "exec,x dlx", does: Runs | Network, takes: launched, plain: "-p,--package="}
	npmInstalls = usage{
		names: "install,i,in ci add remove,rm,r,uninstall,un update,up,upgrade link,ln publish,pub", does: installs,
		takes: targets, exact: true,
	}
	pipLists = usage{
		names: "list show freeze check", chore: Reading, except: "-o --outdated -u --uptodate --python --log",
	}
	pipInstalls = usage{names: "install uninstall add remove update publish", does: installs, takes: targets, exact: true}

	environmentCommands = []usage{
		{names: "run exec", does: Runs, takes: launched, chore: launching},
		{names: "shell console", does: Interactive, exact: true},
		pipLists, pipInstalls,
	}
)
