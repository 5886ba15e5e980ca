package shell

const (
	gitQuiet = "-q,--quiet -v,--verbose "
	// gitHistory is the options of log, diff and their like.
	gitHistory = "-n,--max-count= --skip= --since,--after= --until,--before= --author= --committer= --grep= -S= -G= " +
		"-L= -U,--unified? -M? -C? -B? -p,--patch -w -s,--no-patch --quiet --oneline --stat --numstat --shortstat " +
		"--name-only --name-status --cached --staged --all --graph --follow --reverse --no-merges --first-parent " +
		"--no-color " + otherPatches
	otherPatches = "-u -c -m --cc --dd --remerge-diff --diff-merges --patch-with-stat --patch-with-raw --binary --check"
	// notOfGit reads files that the repository's index does not list.
	notOfGit      = "--stdin --no-index --recurse-submodules --submodule=diff"
	gitMessage    = "-m,--message= "
	discardsWork  = "discards uncommitted work"
	losesCommits  = "erases the way back to lost commits"
	runsACommand  = "runs a command that the line may not show"
	deletesRemote = "deletes a remote branch"
)

var showsPatches = []special{
	{with: "-p -U " + otherPatches, reach: TrackedFiles},
	{without: "-s --quiet --stat --numstat --shortstat --name-only --name-status", reach: TrackedFiles},
}

var showsRemotes = []special{{with: "-v", reach: GitSettings}}

var gitPrograms = []usage{{
	// Of the options before the subcommand, -c and several others can name a program.
	names: "git", unlisted: refused, moves: "-C=", plain: "--version", chore: Reading, needs: "--version",
	neutral:    "-P,--no-pager --no-optional-locks",
	safeValues: "color.ui=never color.ui=false core.pager=cat core.quotepath=false core.quotePath=false",
	runs:       "-c= --config-env= --git-dir= --work-tree= --namespace= --exec-path? -p,--paginate",
	shared: &usage{
		unlisted: harmless, plain: "--index", writes: "--output= --output-directory= --export-marks= --index-output=",
		runs: "--ext-diff --open-files-in-pager --upload-pack --receive-pack --exec --extcmd --tool --config " +
			"--template --unsafe-paths --strategy --to-cmd --cc-cmd --sendmail-cmd --smtp-server",
	},
	subcommands: []usage{
		{
			names: "status", takes: filesListed, unlisted: inert, plain: "-u? -s,--short -b,--branch",
			chore: Reading, except: "-v --verbose",
		},
		{
			names: "log whatchanged", takes: filesRead, plain: gitHistory, chore: Reading, except: notOfGit, filters: "-L",
			cases: showsPatches[:1],
		},
		{
			names: "show diff diff-tree diff-index diff-files range-diff", takes: filesRead, plain: gitHistory,
			chore: Reading, except: notOfGit, filters: "-L", cases: showsPatches,
		},
		{names: "blame annotate", chore: Reading, takes: filesRead, plain: "-L=", reads: "--contents="},
		{
			names: "shortlog rev-list rev-parse merge-base describe name-rev ls-files ls-tree for-each-ref " +
				"show-ref show-branch check-ignore check-attr count-objects cherry version",
			chore: Reading,
		},
		{
			names: "cat-file", chore: Reading, except: "--batch --batch-command --textconv --filters",
			cases: []special{{without: "*:*", reach: TrackedFiles}},
		},
		{
			names: "grep", takes: filesRead, skips: 1, instead: "-e -f", reads: "-f=", runs: "-O?",
			plain: "-e= -A= -B= -C= -E -P --not " + searchSwitches, cases: []special{{reach: TrackedFiles}},
			chore: Reading, except: notOfGit + " --untracked",
		},
		{
			names: "symbolic-ref", chore: Reading, language: severalOffender, plain: "-q --short", changes: "-d,--delete",
			cases: []special{{with: "TWO", does: Changes}},
		},
		{names: "hash-object", takes: filesListed, changes: "-w"},
		{names: "fsck", changes: "--lost-found"},
		{names: "archive format-patch bugreport diagnose", does: Changes, exact: true, writes: "-o="},
		{
			names: "branch", chore: Reading,
			plain: "-l,--list -a,--all -r,--remotes " + gitQuiet +
				"--contains= --no-contains= --merged= --no-merged= --points-at= --sort= --format=",
			changes: "-d,--delete -D -m,--move -M -c,--copy -C -f,--force -u,--set-upstream-to= --unset-upstream " +
				"--edit-description --no-list",
			cases: []special{
				{with: "-D", harm: "deletes a branch, merged or not"},
				{with: "-d", and: "-f", harm: "deletes a branch, merged or not"},
				{with: "*", without: "-l", does: Changes},
			},
		},
		{
			names: "tag", does: Changes, takes: targets, changes: "-d,--delete -f,--force",
			plain: gitMessage + "-a,--annotate -l,--list -u= --format= --sort= --cleanup= --trailer= " +
				"--contains= --points-at= --merged=",
			reads: "-F,--file=", looks: "-l NONE", chore: Reading,
		},
		{
			names: "config", style: optionsFirst, unlisted: refused, reads: "-f,--file=",
			plain: "--get --get-all --get-regexp -l,--list --global --local --system --show-origin --show-scope " +
				"--name-only --bool --int --type= -z",
			language: severalOffender,
			cases: []special{
				{with: "TWO edit", without: "--get --get-all --get-regexp", does: Changes}, {with: "remote.*", reach: GitSettings},
			},
			// Other settings can hold a token.
			chore: Reading, needs: "user.* core.* init.* branch.* remote.*", except: "--get-regexp -l TWO",
		},
		{names: "remote", chore: Reading, plain: gitQuiet, cases: showsRemotes, subcommands: []usage{
			{names: "get-url", chore: Reading, cases: []special{{reach: GitSettings}}},
			{names: "show", does: Network},
			{
				// Or else a rule for `git remote -v` would cover `git remote -v remove origin`.
				names: "add rename remove,rm prune update set-head set-branches set-url", does: Changes, takes: targets,
				exact: true, cases: []special{{with: "-v", does: Changes}},
			},
		}},
		{names: "stash", bare: Changes, plain: gitMessage + gitQuiet + "-u,--include-untracked", subcommands: []usage{
			{names: "list show", chore: Reading, plain: gitHistory, except: "-u --only-untracked", cases: showsPatches[:1]},
			{names: "push save pop apply", does: Changes},
			{names: "drop clear", does: Changes, takes: targets, harm: discardsWork},
		}},
		{names: "worktree", subcommands: []usage{
			{names: "list", chore: Reading},
			{names: "add move prune", does: Changes, takes: targets, exact: true, plain: "-b= -B="},
			{
				names: "remove", does: Changes, takes: targets, exact: true, plain: "-f,--force",
				cases: []special{{with: "-f", harm: discardsWork}},
			},
		}},
		{names: "notes", subcommands: []usage{{names: "show list", chore: Reading}}},
		{names: "reflog", chore: Reading, except: "-p -u --patch", subcommands: []usage{
			{names: "show list", chore: Reading, except: "-p -u --patch"},
			{names: "expire delete drop", does: Changes, exact: true, rehearses: "-n,--dry-run", harm: losesCommits},
		}},
		{
			names: "gc", does: Changes, exact: true, plain: "--prune?",
			cases: []special{{with: "--prune=now --prune=all", harm: losesCommits}},
		},
		{
			names: "update-ref", does: Changes, takes: targets, exact: true, plain: "-d -m=",
			cases: []special{{with: "-d", harm: "deletes a branch, merged or not"}},
		},
		{names: "submodule", subcommands: []usage{
			{names: "status summary", chore: Reading},
			{names: "update init sync", does: Changes | Network},
			{names: "foreach", does: Runs, never: runsACommand},
		}},
		{names: "bisect", does: Changes, subcommands: []usage{
			{names: "start good bad skip reset log"},
			{names: "run", does: Runs, never: runsACommand},
		}},
		{names: "difftool mergetool instaweb for-each-repo merge-index hook", does: Runs, never: runsACommand},
		{names: "filter-branch", does: Runs, never: runsACommand, harm: "rewrites history"},
		{names: "filter-repo", does: Changes, exact: true, harm: "rewrites history"},

		{
			names: "add", does: Changes, takes: filesListed, unlisted: inert, plain: "-A,--all -u,--update -f,--force",
			chore: Working, except: "-f -p --patch -i --interactive -e --edit --pathspec-from-file",
		},
		{
			names: "commit", does: Changes, takes: filesListed, neutral: gitQuiet, reads: "-F,--file=",
			chore: Working, except: "--amend --dry-run -n -e -c -p --patch --interactive --pathspec-from-file",
			plain: gitMessage + "-a,--all -s,--signoff -n,--no-verify --amend --no-edit --allow-empty -S,--gpg-sign? " +
				"-u,--untracked-files? -C,--reuse-message= -c,--reedit-message= --author= --date= --fixup= --squash= " +
				"--trailer= --cleanup= -e,--edit -i,--include -o,--only --allow-empty-message --no-gpg-sign --dry-run",
		},
		{names: "init", does: Changes, takes: targets, plain: "-b,--initial-branch="},
		{names: "mv", does: Changes, takes: targets, exact: true},
		{
			names: "rm", does: Changes, takes: targets, exact: true, plain: "-f,--force -r --cached", rehearses: "-n,--dry-run",
			cases: []special{{with: "-f", and: "-r", without: "--cached", harm: discardsWork}},
		},
		{names: "apply am", does: Changes, takes: filesRead, exact: true},
		{
			names: "merge cherry-pick revert", does: Changes, takes: targets, neutral: gitQuiet + "--no-edit",
			plain: gitMessage + "-X,--strategy-option=",
		},
		{
			names: "rebase", does: Changes, takes: targets, neutral: gitQuiet, plain: "--onto= -X,--strategy-option=",
			runs: "-x,--exec= -i,--interactive -s,--strategy=",
		},
		{
			names: "checkout switch", does: Changes, takes: targets, exact: true, neutral: "-q,--quiet",
			plain: "-b= -B= -c,--create= -C= --orphan= -f,--force,--discard-changes",
			cases: []special{{with: "-f . ./* -- TWO", harm: discardsWork}},
		},
		{
			names: "restore", does: Changes, takes: targets, exact: true, neutral: "-q,--quiet",
			plain: "-S,--staged -W,--worktree -s,--source=",
			cases: []special{{without: "-S", harm: discardsWork}, {with: "-W", harm: discardsWork}},
		},
		{
			names: "reset", does: Changes, takes: targets, exact: true, neutral: "-q,--quiet", plain: "--hard --soft --mixed",
			cases: []special{{with: "--hard", harm: discardsWork}},
		},
		{
			names: "clean", does: Changes, takes: targets, exact: true, neutral: "-q,--quiet", rehearses: "-n,--dry-run",
			plain: "-f,--force -d -x -X -e,--exclude=", cases: []special{{with: "-f", harm: "deletes untracked files"}},
		},

		{
			// A forced refspec with a colon overwrites a branch here.
			names: "fetch", does: Network, neutral: gitQuiet, plain: "--depth= -f,--force", changes: "-u,--update-head-ok",
			cases: []special{{with: "+*:*", does: Changes}, {with: "-f", and: "*:*", does: Changes}},
		},
		{names: "ls-remote", does: Network, runs: "-u="},
		{
			names: "clone", does: Changes | Network, takes: targets, exact: true, plain: "-b,--branch= --depth=",
			runs: "-u= -c=",
		},
		{
			names: "pull", does: Changes | Network, takes: targets, skips: 1,
			neutral: gitQuiet + "--ff-only --no-edit -r,--rebase?", runs: "-s=",
		},
		{
			names: "push", does: Changes | Network, takes: targets, skips: 1, rehearses: "-n,--dry-run",
			neutral: gitQuiet + "-u,--set-upstream --progress --porcelain --atomic",
			plain: "-f,--force --force-with-lease --force-if-includes --mirror -d,--delete --prune --all --tags " +
				"--follow-tags --no-verify -o,--push-option= --repo=",
			cases: []special{
				{with: "-f --force-with-lease --mirror +*", harm: ForcePush},
				{with: "-d --prune :*", harm: deletesRemote},
			},
		},
	},
}, {
	names: "gh", does: Network, plain: "-R,--repo= --hostname= -q,--jq= --json= --template=",
	subcommands: []usage{
		{
			// A field or an input turns the request into a POST, unless it names its method.
			names: "api", exact: true, changes: "-X,--method= --input=", safeValues: "GET HEAD",
			chore: Reading, except: ghExceptions + " */variables*", hasJQ: true,
			plain: "-H,--header= -t= -p,--preview= --cache= --paginate --slurp -i,--include --silent -f,--raw-field= " +
				"-F,--field=",
			cases: []special{
				{with: "-X=DELETE", harm: deletesLive},
				{with: "-f -F", without: "-X=GET", does: Changes},
				// -F sends the file that follows an @.
				{with: "-H=*method* -F=*@* -F=*$* -F=*`*", does: Changes},
			},
		},
		{names: "status search", chore: Reading, except: ghExceptions, hasJQ: true, plain: ghFilters},
		{names: "auth", subcommands: []usage{{names: "status", changes: "-t,--show-token"}}},
		// Unlike those of secrets, the values of variables are shown. So listing them is no chore.
		{names: "variable", subcommands: []usage{
			{names: "list,ls get"}, {names: "delete", does: Changes, takes: targets, harm: deletesLive},
		}},
		{
			names: "pr issue repo release run workflow gist label secret cache project ssh-key gpg-key codespace",
			subcommands: []usage{
				{
					names: "list,ls view status diff checks watch", plain: ghFilters,
					chore: Reading, except: ghExceptions + " *.*/*/*", hasJQ: true,
				},
				{
					names: "create", does: Changes | Sends, takes: filesRead, exact: true, plain: ghTexts,
					reads: "-F,--body-file=",
				},
				{
					names: "comment edit review merge close reopen ready checkout rerun cancel run", does: Changes,
					takes: targets, plain: ghTexts, reads: "-F,--body-file=",
				},
				{names: "delete delete-asset", does: Changes, takes: targets, harm: deletesLive},
			},
		},
	},
}}

const (
	// ghExceptions open a browser, or reach another host.
	ghExceptions = "-w --web --hostname -R=*/*/* *://* *@*:*"
	ghFilters    = "-L,--limit= -S,--search= --state= --author= --label= --branch= --base= --head= --workflow= --job="
	ghTexts      = "-t,--title= -b,--body= -B,--base= -H,--head= --label= --assignee= --reviewer= --notes="
)
