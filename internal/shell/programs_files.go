package shell

// usualNames is the names of options that write or run in most programs that have them.
const usualNames = "o output output-file output-dir out outfile out-file out-dir outdir outDir outFile log-file " +
	"junitxml junit-xml basetemp write in-place inplace fix delete exec execute eval command pager editor env env-file " +
	"fix-only add-noqa update-snapshots snapshot-update updateSnapshot target-dir kubeconfig"

// outputFormats is the values with which -o and --output name no file.
const outputFormats = "json yaml text table tsv wide name jsonpath custom-columns"

const (
	contextOptions = "-A,--after-context= -B,--before-context= -m,--max-count= -e,--regexp= "
	searchSwitches = "-v,--invert-match -i,--ignore-case -n,--line-number -F,--fixed-strings " +
		"-a -c -H -I -l -o -q -s -w -x "
)

// readerPrograms only read, unless an option or a script says otherwise. They are listed in their GNU and BSD forms.
var readerPrograms = []usage{
	{
		names: "ls stat du df realpath readlink", takes: filesListed, unlisted: inert,
		chore: Reading, except: "-L --dereference --files0-from",
	},
	{
		names: "wc md5 md5sum sha1sum sha256sum shasum cksum", takes: filesListed, unlisted: inert,
		chore: Reading, except: "--check --files0-from",
	},
	// A file is never among the operands of these.
	{names: "basename dirname tr seq sleep whoami id uname nproc expr", unlisted: inert, chore: Reading},
	{names: "ps pgrep free uptime printenv", unlisted: inert},
	{
		names: "cat tac nl rev paste join comm cmp column fold fmt expand unexpand od hexdump strings zcat",
		takes: filesRead, unlisted: inert, chore: Reading, except: "@*",
	},
	{names: "head tail", chore: Reading, takes: filesRead, unlisted: inert, plain: "-n,--lines= -c,--bytes="},
	{
		names: "cut", takes: filesRead, unlisted: inert, plain: "-b,--bytes= -c,--characters= -d,--delimiter= -f,--fields=",
		chore: Reading,
	},
	{
		names: "jq", takes: filesRead, skips: 1, instead: "-f", unlisted: inert, reads: "-f,--from-file=",
		chore: Reading, except: "-f -L", hasJQ: true, plain: "--arg= --argjson= -c -e -n -r -s", twoValues: "--arg --argjson",
	},
	{
		names: "grep egrep fgrep ggrep", takes: filesRead, skips: 1, instead: "-e -f", unlisted: inert,
		chore: Reading, except: "-S", filters: "--include --exclude --exclude-from", reads: "-f,--file= --exclude-from=",
		plain: contextOptions + searchSwitches + "-C= --context? --color? --include= --exclude= --exclude-dir= -E -P -h -z " +
			"-r,--recursive -R,--dereference-recursive -d,--directories=",
		// Even without -r, ugrep reads the files of a folder that it is given.
		cases: []special{{with: "-R", reach: LinkedFiles}, {with: "MORE -r -d -e -f", reach: AllFiles}},
		// Only ugrep has these, and only as a shell's alias, so what xargs adds cannot reach them.
		runs: "--filter --pager --view --save-config --config",
	},
	{
		names: "rg", takes: filesRead, skips: 1, instead: "-e -f --files", unlisted: harmless, reads: "-f,--file=",
		chore: Reading, except: "--type-add --in --in0", filters: "-g --iglob -t",
		plain: contextOptions + searchSwitches + "-C,--context= -g,--glob= --iglob= -t,--type= -T,--type-not= " +
			"-r,--replace= -M,--max-columns= -d,--max-depth= --color= --sort= -S -U -P -N --no-heading --files " +
			"-L,--follow -.,--hidden -u,--unrestricted --no-ignore --passthru,--passthrough",
		cases: []special{
			{with: "-L", without: "--files", reach: LinkedFiles},
			// A filter also picks hidden files.
			{with: "-. -u -g --iglob -t", without: "--files", reach: AllFiles},
			{without: "--files", reach: VisibleFiles},
		},
		runs: "-z,--search-zip --pre= --pre-glob= --hostname-bin=",
	},
	{names: "ag ack", takes: filesRead, skips: 1, unlisted: harmless, runs: "--pager= --output= --ackrc="},
	{
		names: "find gfind", takes: expression, style: whole, unlisted: inert, language: findOffender,
		chore: Reading, except: "-L -follow",
		changes: "-delete", writes: "-fprint= -fprint0= -fprintf= -fls=",
		plain: "-name= -iname= -path= -ipath= -regex= -iregex= -printf=",
		cases: []special{{with: "-delete", harm: DeleteWithFind}},
	},
	{
		names: "fd fdfind", takes: filesListed, skips: 1, unlisted: harmless, runs: "-x,--exec -X,--exec-batch",
		chore: Reading, except: "-L --follow",
		plain: "-d,--max-depth= -e,--extension= -E,--exclude= -t,--type=",
	},
	{
		names: "sort gsort", takes: filesRead, unlisted: harmless, runs: "--compress-program=",
		chore: Reading, except: "--files0-from",
		plain:  "-k,--key= -t,--field-separator= -S,--buffer-size= -f -h -n -r -u -V",
		writes: "-o,--output= -T,--temporary-directory=",
	},
	{
		// To BSD, even an option after the input is the output's name.
		names: "uniq guniq", takes: inputAndOutput, style: optionsFirst, unlisted: inert, language: severalOffender,
		chore: Reading,
		plain: "-f= -s= -w= -c -d -i -u",
	},
	{
		names: "xxd", takes: inputAndOutput, style: optionsFirst | whole, unlisted: inert, language: severalOffender,
		chore: Reading,
		plain: "-c= -g= -l= -o= -s=",
	},
	{
		names: "diff", takes: filesRead, unlisted: harmless, writes: "--output=", plain: "-q -r -u",
		chore: Reading, except: "--from-file --to-file", cases: []special{{reach: LinkedFiles}},
	},
	// Its options take their values from the next word, so a group goes on after one.
	{names: "tree", chore: Reading, except: "-l", takes: filesListed, unlisted: harmless, changes: "-o -R"},
	{
		names: "file", takes: filesListed, unlisted: harmless, changes: "-C,--compile",
		chore: Reading, except: "-f --files-from",
	},
	{
		names: "base64", chore: Reading, takes: filesRead, unlisted: harmless, plain: "-d,-D,--decode -w=",
		reads: "-i,--input=", writes: "-o,--output=",
	},
	{
		names: "iconv shuf sdiff info", takes: filesRead, unlisted: harmless, writes: "-o,--output=",
		runs: "--diff-program=",
	},
	{
		names: "less more man bat", takes: filesRead, unlisted: harmless, refuses: "+*",
		runs: "-o -O -k -P -H -C --log-file --LOG-FILE --lesskey-file --lesskey-src --pager --html --config-file",
	},
	{
		names: "yq", takes: filesRead, skips: 1, unlisted: harmless, inPlace: "-i,--inplace,--in-place",
		changes: "-s,--split-exp",
	},
	{
		names: "sed gsed", takes: filesRead, skips: 1, instead: "-e -f", unlisted: refused, language: sedOffender,
		chore: Reading, except: "-I -i=*/* -i=*\\**",
		plain:   "-n,--quiet,--silent -E,-r,--regexp-extended -s -u -z -e,--expression=",
		inPlace: "-i,--in-place? -I?", runs: "-f,--file=",
	},
	{
		// To gawk, a file under /inet is a connection.
		names: "awk gawk mawk nawk", takes: filesRead, skips: 1, instead: "-f", unlisted: refused, refuses: "/inet*",
		chore: Reading, except: "*ENVIRON*",
		plain: "-F= -v=", runs: "-f=", language: awkOffender,
	},
	{
		names: "date gdate", chore: Reading, unlisted: refused, language: dateOffender,
		plain: "-d,--date= -u,--utc -R -I,--iso-8601? --rfc-3339=", reads: "-r,--reference=",
	},
	{
		// Only a listing is harmless. An archive named host:file is fetched by a remote shell.
		// Its -f is listed with no value, since in a first word with no dash the letters go on after it.
		names: "tar gtar bsdtar", takes: filesRead, style: bareFirst, unlisted: refused, refuses: "*:*", exact: true,
		plain: "-t,--list -v,--verbose -f -z,--gzip -j,--bzip2 -J,--xz -a --wildcards --exclude=", reads: "--file=",
		changes: "-c,--create -x,--extract",
	},
}

// The harms that more than one kind of call can do.
const (
	RecursiveDelete = "recursive delete"
	DeleteWithFind  = RecursiveDelete + " with find"
	ForcePush       = "force push"
)

const (
	recursive     = "-R,--recursive "
	systemTrees   = `/ /\* /etc /usr /var /bin /lib /home /boot`
	opensToSystem = "changes who may use the system's files"
)

// filePrograms write, and that is the job that a rule names with them.
var filePrograms = []usage{
	{
		names: "rm grm unlink rmdir", does: Changes, takes: filesWritten, unlisted: inert, exact: true,
		neutral: "-f,--force -v,--verbose -i -I", plain: "-r," + recursive + "-d,--dir",
		cases: []special{
			{with: "-r", harm: RecursiveDelete},
			{with: `\* */\* .\* */.\* \*.\* */\*.\*`, harm: "deletes every file of a folder"},
		},
	},
	{names: "rimraf", does: Changes, takes: filesWritten, exact: true, harm: RecursiveDelete},
	{
		names: "shred srm", does: Changes, takes: filesWritten, exact: true, plain: "-n,--iterations= -s,--size=",
		harm: "erases files for good",
	},
	{
		names: "truncate", does: Changes, takes: filesWritten, exact: true, plain: "-s,--size= -r,--reference=",
		cases: []special{{with: "-s=0", harm: "empties a file"}},
	},
	{
		names: "mkdir", does: Changes, takes: filesTouched, unlisted: inert, neutral: "-p,--parents -v", plain: "-m,--mode=",
		chore: Working, except: "-m",
	},
	{
		names: "touch", does: Changes, takes: filesTouched, unlisted: inert, plain: "-d,--date= -t=",
		chore: Working, reads: "-r,--reference=",
	},
	{
		names: "tee", does: Changes, takes: filesWritten, unlisted: inert, exact: true, neutral: "-a,--append",
		chore: Working,
	},
	{
		names: "mv", does: Changes, takes: filesWritten, unlisted: inert, exact: true,
		neutral: "-f,--force -v,--verbose -i -n",
	},
	{
		names: "cp ln", does: Changes, takes: filesCopied, unlisted: inert, exact: true,
		neutral: "-f,--force -v,--verbose -i -n", plain: "-a -p -r," + recursive + "-s",
	},
	{
		names: "install", does: Changes, takes: filesCopied, exact: true, plain: "-m,--mode= -g,--group=",
		changes: "-o,--owner=",
	},
	{
		names: "chmod", does: Changes, takes: filesTouched, skips: 1, unlisted: inert, exact: true, plain: recursive,
		cases: []special{
			{with: "-R", and: "777 0777 666 a+w o+w a+rw a+rwx ugo+rwx ugo+rw", harm: "lets anyone change a whole tree"},
			{with: "-R", and: systemTrees, harm: opensToSystem},
		},
	},
	{
		names: "chown chgrp", does: Changes, takes: filesTouched, skips: 1, exact: true, plain: recursive,
		cases: []special{{with: "-R", and: systemTrees, harm: opensToSystem}},
	},
	{
		// These can start a shell.
		names: "vi vim nvim nano emacs ed ex", does: Changes | Runs, takes: filesWritten, exact: true,
		plain: "-c= -s --batch --headless", cases: []special{{without: "-c -s --batch --headless", does: Interactive}},
	},
	{names: "dd", does: Changes, style: pairs, exact: true, reads: "if=", writes: "of="},
	{
		names: "zip", does: Changes, takes: filesRead, unlisted: harmless, exact: true, changes: "-m,--move",
		runs: "-T --unzip-command",
	},
	{names: "split", does: Changes, takes: filesRead, unlisted: harmless, exact: true, runs: "--filter="},
}
