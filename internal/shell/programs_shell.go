package shell

const (
	canRunCode  = "can run code that the line does not show"
	canSteer    = "can change what other commands do"
	shellSwitch = "-e -u -x"
	shellModes  = "pipefail errexit nounset xtrace"
)

// builtinPrograms is the shells, and what Bash and Zsh have built in. The walker gives some syntax these names too.
var builtinPrograms = []usage{
	{
		names: "sh bash zsh dash ksh ash", does: Runs, takes: shellScript, style: plus, unlisted: refused,
		chore: wrapping, needs: "-c",
		plain:      shellSwitch + " -c -l,--login -n --norc --noprofile --version",
		runs:       "-o= -O= -i -s --rcfile= --init-file=",
		safeValues: shellModes, cases: []special{{with: "-i", without: "-c", does: Interactive}},
	},
	// Their syntax is not Bash's.
	{names: "csh tcsh fish", does: Runs, takes: shellScript, unlisted: refused, runs: "-c"},
	{names: "source .", does: Runs, takes: script, style: inShell, unlisted: refused},
	{names: "eval", takes: joinedLine, style: inShell, unlisted: harmless},
	{names: "trap", takes: firstLine, unlisted: harmless},

	{names: "cd pushd popd chdir", chore: Reading, takes: newFolder, unlisted: inert, neutral: "-L -P"},
	{names: "echo pwd true false : type which", chore: Reading, unlisted: inert},
	{names: "test [", chore: Reading, unlisted: inert, language: testOffender},
	{names: "printf", chore: Reading, style: optionsFirst, unlisted: inert, runs: "-v=", language: printfOffender},
	{names: "read", unlisted: refused, plain: "-r", language: readOffender},
	{names: "exit return break continue shift logout bye", chore: Reading, unlisted: inert, language: numbersOffender},
	{names: "wait", unlisted: harmless, runs: "-p="},
	{
		names: "set", style: plus, unlisted: refused, refuses: "*", plain: shellSwitch, runs: "-o=", safeValues: shellModes,
		chore: Reading, needs: "-e -u -o",
	},

	{names: "[[ (( let", does: Hides, never: canRunCode},
	{names: uncommonSyntax, does: Hides, never: "can run code that the line does not show, in Bash or in Zsh"},
	{
		names: "compgen complete bind fc r print emulate sched zargs zle zstyle zformat zparseopts zregexparse vared " +
			"foreach",
		does: Hides, never: canRunCode,
	},
	{
		names: "export declare typeset local readonly nameref integer float private unset function functions coproc " +
			"alias hash enable disable shopt setopt unsetopt autoload zmodload mapfile readarray getopts getln",
		does: Changes, never: canSteer,
	},
}

const (
	changesName = "writes a file, or changes which program a name means"
	// aLoginShell is what sudo and its like start when they are given no command.
	aLoginShell = Hides | Interprets | Interactive
)

// wrapperPrograms run the rest of their arguments. They are listed in their GNU and BSD forms.
var wrapperPrograms = []usage{
	{names: "busybox nohup setsid unbuffer", takes: wrapped, unlisted: harmless},
	{names: "builtin noglob nocorrect -", takes: wrapped, style: inShell, unlisted: harmless},
	{
		names: "command", takes: wrapped, style: inShell, unlisted: harmless, plain: "-p -v -V", instead: "-v -V",
		chore: wrapping,
	},
	// Its count is arithmetic.
	{names: "repeat", does: Hides, takes: wrapped, skips: 1, style: inShell, never: canRunCode},
	{names: "exec", takes: wrapped, unlisted: harmless, runs: "-a="},
	{
		names: "env genv", takes: wrapped, style: assigns, unlisted: harmless, plain: "-i -L= -U= -u,--unset=",
		chore: wrapping,
		moves: "-C,--chdir=", line: "-S,--split-string=", runs: "-a,--argv0= -P=",
		cases: []special{{with: "-S", does: Hides}},
	},
	{
		names: "xargs gxargs", takes: wrappedWithInput, unlisted: harmless,
		neutral: "-0,--null -r,--no-run-if-empty -n,--max-args= -P,--max-procs=", reads: "-a,--arg-file=",
		plain: "-d,--delimiter= -E= -I= -J= -L= -R= -S= -s,--max-chars= -e? -i,--replace? -l?",
		runs:  "--process-slot-var=",
	},
	{
		// It has too many options to be sure where they end.
		names: "parallel", does: Hides, takes: joinedLine, unlisted: harmless,
		plain: "-a= -d,--delimiter= -E= -I= -j,--jobs= -L= -N= -n,--max-args= -P= -S= -s= --colsep=",
	},
	{names: "nice", chore: wrapping, takes: wrapped, unlisted: harmless, neutral: "-n,--adjustment="},
	{
		names: "ionice", takes: wrapped, unlisted: harmless,
		plain: "-c,--class= -n,--classdata= -P,--pgid= -p,--pid= -u,--uid=",
	},
	{names: "stdbuf", takes: wrapped, unlisted: harmless, neutral: "-e,--error= -i,--input= -o,--output="},
	{
		names: "time gtime", takes: wrapped, unlisted: harmless, plain: "-f,--format=", writes: "-o,--output=",
		chore: wrapping,
	},
	{names: "caffeinate", takes: wrapped, unlisted: harmless, plain: "-t= -w="},
	{
		names: "strace", takes: wrapped, unlisted: harmless, writes: "-o,--output=", runs: "-E,--env=",
		plain: "-a= -b= -e= -I= -O= -P= -p,--attach= -S= -s= -U= -u,--user= -X= --trace=",
	},
	{
		names: "watch", takes: joinedLine, unlisted: harmless, plain: "-n,--interval= -q,--equexit= -d?",
		writes: "-s,--shotsdir=",
	},
	{
		names: "timeout gtimeout", takes: wrapped, skips: 1, unlisted: harmless, neutral: "-k,--kill-after= -s,--signal=",
		chore: wrapping,
	},
	{names: "taskset", takes: wrapped, skips: 1, unlisted: harmless},
	{
		names: "chroot", does: Changes, takes: wrapped, skips: 1, style: elsewhere, never: changesName,
		plain: "-G= -g= -u= --groups= --userspec=", cases: []special{{without: "MORE", does: Interactive}},
	},
	{
		names: "flock", does: Changes, takes: wrapped, skips: 1, never: changesName, line: "-c,--command=",
		plain: "-E,--conflict-exit-code= -w,--wait,--timeout=",
	},
	{
		names: "script", does: Changes, never: changesName, line: "-c,--command=",
		cases: []special{{without: "-c", does: Hides | Interactive}},
	},

	{
		names: "sudo", does: Elevates, takes: wrapped, style: assigns, unlisted: harmless,
		neutral: "-n,--non-interactive", moves: "-D,--chdir=", changes: "-e,--edit", runs: "-R,--chroot=",
		plain: "-a,--auth-type= -C,--close-from= -c,--login-class= -g,--group= -h,--host= -p,--prompt= -r,--role= " +
			"-T,--command-timeout= -t,--type= -U,--other-user= -u,--user= -i,--login -s,--shell",
		cases: []special{{with: "-i -s", without: "MORE", does: aLoginShell}},
	},
	{
		names: "doas pkexec", does: Elevates, takes: wrapped, unlisted: harmless, plain: "-a= -C= -u,--user= -s",
		cases: []special{{with: "-s", without: "MORE", does: aLoginShell}},
	},
	{
		names: "su runuser", does: Elevates, line: "-c,--command=", plain: "-g,--group= -G= -u,--user=",
		runs:  "-s,--shell=",
		cases: []special{{without: "-c", does: aLoginShell}, {with: "-u", does: Hides}},
	},
}
