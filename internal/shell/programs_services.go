package shell

const (
	deletesLive     = "deletes live resources"
	deletesVolumes  = "deletes containers' data"
	emptiesDatabase = "empties a database"
	remoteOperand   = "*:*"
)

// networkPrograms fetch and send.
var networkPrograms = []usage{
	{
		names: "curl", does: Network | Downloads | Sends, unlisted: harmless, exact: true,
		neutral: "-s,--silent -S,--show-error -f,--fail -L,--location -v,--verbose",
		plain: "-A,--user-agent= -X,--request= -u,--user= -m,--max-time= -x,--proxy= -e,--referer= -b,--cookie= " +
			"-E,--cert= --key= --cacert= --netrc-file= --url= --data-raw= --form-string= -i -I,--head -k --ssl",
		sends: "-d,--data,--data-ascii= --data-binary= --data-urlencode= --json= -F,--form= -H,--header=",
		writes: "-o,--output= --output-dir= -D,--dump-header= -c,--cookie-jar= --trace= --trace-ascii= --stderr= " +
			"--libcurl= --etag-save= --hsts= --alt-svc= --ssl-sessions= --expand-output=",
		changes: "-O,--remote-name --remote-name-all -w,--write-out=", runs: "-K,--config= --engine=",
		reads: "-T,--upload-file=", cases: []special{{with: "-T", does: Changes}},
	},
	{
		names: "wget", does: Network | Downloads | Sends | Changes, unlisted: harmless, exact: true, neutral: "-q,--quiet",
		plain: "--header= --post-data= --user= --password=", reads: "--post-file= --body-file=",
		writes: "-O,--output-document= -o,--output-file= -a,--append-output=",
		runs:   "-e,--execute= -i,--input-file= --use-askpass= --config=",
	},
	{names: "http https xh fetch nc ncat netcat socat", does: Network | Downloads | Sends, takes: fields, exact: true},
	{names: "mail mailx sendmail", does: Network | Sends, exact: true, reads: "-A,--attach= -a="},
	{names: "telnet ftp", does: Network | Sends | Interactive, exact: true},
	{
		// Some of its options run a program here.
		names: "ssh", does: Network | Sends | Hides, takes: joinedLine, skips: 1, style: elsewhere, exact: true,
		unlisted: harmless, runs: "-o= -F= -I=", writes: "-E=",
		plain: "-B= -b= -c= -D= -e= -i= -J= -L= -l= -m= -O= -P= -p= -Q= -R= -S= -W= -w= -N -T -V -G -f -n -q -t -v -A",
		cases: []special{
			{without: "MORE", does: Interprets},
			{without: "MORE -N -T -V -G -O -Q -W -f -n", does: Interactive},
		},
	},
	{names: "mosh", does: Network | Interactive, exact: true},
	{
		names: "scp", does: Network | Changes, takes: filesCopied, unlisted: harmless, exact: true,
		plain: "-i= -P= -J= -l= -c= -r -p -q", runs: "-o= -F= -S= -D=", cases: []special{{with: remoteOperand, does: Sends}},
	},
	{
		names: "sftp", does: Network | Changes, unlisted: harmless, exact: true, plain: "-i= -P= -J=",
		runs: "-o= -F= -S= -D= -b=", cases: []special{{without: "-b", does: Interactive}},
	},
	{
		names: "rsync", does: Changes, takes: filesCopied, unlisted: harmless, exact: true, rehearses: "-n,--dry-run",
		neutral: "-v,--verbose -q,--quiet -z,--compress -h -P --progress",
		plain: "-a,--archive -r,--recursive --exclude= --include= -f,--filter= --exclude-from= --files-from= " +
			"--delete,--del,--delete-after,--delete-before,--delete-during,--delete-delay,--delete-excluded",
		writes: "--log-file= --write-batch=", changes: "--remove-source-files",
		runs: "-e,--rsh= --rsync-path= -M,--remote-option=",
		cases: []special{
			{with: "--delete", harm: "deletes what the source lacks"},
			{with: remoteOperand, does: Network | Sends},
		},
	},
}

const (
	containerOptions = "-i,--interactive -t,--tty -d,--detach -u,--user= -w,--workdir= "
	containerRun     = containerOptions + "--rm --name= -v,--volume= --mount= -p,--publish= --network= --platform= " +
		"--entrypoint= -l,--label= -m,--memory= --cpus= --restart="
)

// The subcommands that the container tools share.
var (
	containerLists = usage{names: "ps,ls,list images inspect top stats version info history df config port"}
	containerLogs  = usage{names: "logs", plain: "-f,--follow"}
	containerActs  = usage{
		names: "start stop restart kill pause unpause rm rmi pull push tag", does: Changes, takes: targets,
		plain: "-f,--force",
	}
	containerExec = usage{
		names: "exec", does: Changes, takes: wrapped, skips: 1, style: elsewhere, plain: containerOptions + "-T --index=",
	}
	containerStarts = usage{
		names: "run", does: Changes | Runs, takes: launched, skips: 1, style: elsewhere, plain: containerRun,
		cases: []special{{with: "-i", without: "MORE -d", does: Interactive}},
	}
	containerAttach   = usage{names: "attach", does: Interactive, exact: true}
	containerPrunes   = usage{names: "prune", does: Changes, exact: true, harm: deletesVolumes}
	containerCommands = []usage{
		containerLists, containerLogs, containerActs, containerExec, containerStarts, containerAttach, containerPrunes,
	}
	composeCommands = []usage{
		containerLists, containerLogs, containerActs, containerExec, containerStarts,
		{names: "up build", does: Changes | Runs, takes: targets},
		{
			names: "down", does: Changes, takes: targets, plain: "-v,--volumes",
			cases: []special{{with: "-v", harm: deletesVolumes}},
		},
	}
)

const (
	composeOptions = "-f,--file= -p,--project-name= --profile= --project-directory= --ansi= --progress="
	containerCode  = "-e,--env= --env-file="
)

// servicePrograms act on containers, clusters, clouds and databases.
var servicePrograms = []usage{
	{
		names: "docker podman nerdctl", runs: containerCode, writes: "-o,--output=", rehearses: "--dry-run",
		plain: "-H,--host= -c,--context= --config= --log-level= --format= --filter= --tail= --since=",
		subcommands: []usage{
			containerLists, containerLogs, containerActs, containerExec, containerStarts, containerAttach,
			{names: "build", does: Changes | Runs, plain: "-t,--tag= -f,--file= --build-arg= --target="},
			{names: "compose", plain: composeOptions, subcommands: composeCommands},
			{names: "container image", style: omissible, subcommands: containerCommands},
			{names: "network system builder buildx", subcommands: containerCommands},
			{names: "volume", subcommands: []usage{
				containerLists, containerPrunes,
				{names: "rm,remove", does: Changes, takes: targets, harm: deletesVolumes},
			}},
		},
	},
	{
		names: "docker-compose podman-compose", runs: containerCode, plain: composeOptions, rehearses: "--dry-run",
		subcommands: composeCommands,
	},
	{
		names: "kubectl oc", does: Network, rehearses: "--dry-run?",
		// Another server would be sent this account's credentials.
		runs: "--kubeconfig= -s,--server=", writes: "--profile-output= --cache-dir= --output-directory=",
		neutral: "--request-timeout= -v,--v=",
		plain: "-n,--namespace= --context= --cluster= --user= --token= --as= --as-group= -o,--output= " +
			"-l,--selector= --field-selector= -c,--container= -A,--all-namespaces --all",
		subcommands: []usage{
			{names: "get describe logs top explain version api-resources cluster-info events"},
			{names: "config", subcommands: []usage{{names: "current-context get-contexts"}}},
			{names: "rollout", subcommands: []usage{
				{names: "status history"},
				{names: "restart undo pause resume", does: Changes, takes: targets},
			}},
			{names: "apply create replace", does: Changes, takes: targets, exact: true, reads: "-f,--filename="},
			{names: "scale patch label annotate cordon uncordon drain", does: Changes, takes: targets},
			{
				names: "delete", does: Changes, takes: targets, exact: true, reads: "-f,--filename=",
				plain: "--grace-period= --timeout=", harm: deletesLive,
			},
			{
				names: "exec", does: Changes, takes: wrapped, skips: 1, style: elsewhere | afterDashes,
				plain: "-i,--stdin -t,--tty",
			},
			{
				names: "run debug attach", does: Changes, exact: true, plain: "-i,--stdin -t,--tty",
				cases: []special{{with: "-i", does: Interactive}},
			},
		},
	},
	{
		names: "helm", does: Network, rehearses: "--dry-run?", plain: "-n,--namespace= --kube-context=",
		runs: "--post-renderer= --kube-apiserver=",
		subcommands: []usage{
			{names: "list ls status history get show version lint template"},
			{names: "install upgrade rollback", does: Changes, takes: targets, exact: true},
			{names: "uninstall,delete,del,un", does: Changes, takes: targets, harm: deletesLive},
		},
	},
	{
		names: "terraform tofu terragrunt", does: Network | Runs, style: whole, moves: "-chdir=",
		writes: "-generate-config-out= -state-out= -backup=",
		subcommands: []usage{
			{names: "plan validate show version fmt init"},
			{
				names: "apply", does: Changes, takes: targets, exact: true, plain: "-destroy",
				cases: []special{{with: "-destroy", harm: deletesLive}},
			},
			{names: "destroy", does: Changes, takes: targets, exact: true, harm: deletesLive},
			{names: "state workspace", subcommands: []usage{
				{names: "list show"},
				{
					names: "rm push delete", does: Changes, takes: targets, exact: true, rehearses: "-dry-run",
					harm: "loses track of live resources",
				},
			}},
			{names: "console", does: Interactive, exact: true},
		},
	},
	{names: "pulumi cdk", does: Network | Unknown, cases: []special{{with: "destroy", harm: deletesLive}}},
	{
		names: "aws", does: Network | Unknown, rehearses: "--dry-run,--dryrun",
		plain: "--profile= --region= --query= --endpoint-url= --recursive",
		cases: []special{
			{with: "rm", and: "--recursive", harm: RecursiveDelete},
			{with: "rb delete-* terminate-*", harm: deletesLive},
			{with: "cp mv sync", does: Sends},
		},
	},
	{
		names: "gcloud gsutil az doctl", does: Network | Unknown, rehearses: "--dry-run,--dryrun",
		plain: "--project= --region= --zone= --format= --filter= --name= --query= -r,-R,--recursive",
		cases: []special{
			{with: "rm", and: "-r", harm: RecursiveDelete},
			{with: "delete", harm: deletesLive},
			{with: "cp mv rsync", does: Sends},
		},
	},

	{
		names: "psql pgcli", does: database, exact: true, reads: "-f,--file=",
		plain: "-c,--command= -d,--dbname= -h,--host= -p,--port= -U,--username= -v,--set,--variable= -F= -P= " +
			"-l,--list -V,--version -A -t -q -X",
		writes: "-o,--output= -L,--log-file=", cases: []special{{without: "-c -f -l -V", does: Interactive}},
	},
	{
		names: "mysql mariadb mycli cqlsh", does: database, exact: true,
		plain: "-e,--execute= -D,--database= -h,--host= -P,--port= -u,--user= -S,--socket= -p,--password? -V,--version",
		cases: []special{{without: "-e -V", does: Interactive}},
	},
	{
		names: "sqlite3 duckdb", does: SQL | Changes, skips: 1, style: whole, exact: true,
		plain: "-cmd= -c,-s= -separator= -init= -version",
		cases: []special{{without: "MORE -c -version", does: Interactive}},
	},
	{
		names: "sqlcmd clickhouse-client snowsql", does: database, exact: true,
		plain: "-q,-Q,--query= -S= -U= -d= -h,--host= --user=", reads: "-i,-f,--queries-file=",
		cases: []special{{without: "-q -i", does: Interactive}},
	},
	{names: "cockroach bq clickhouse", does: database, exact: true, plain: "-e,--execute=", rehearses: "--dry_run"},
	{names: "dropdb", does: Network | Changes, takes: targets, exact: true, harm: emptiesDatabase},
	{names: "mysqladmin", does: Network | Changes, exact: true, cases: []special{{with: "drop", harm: emptiesDatabase}}},
	{
		names: "redis-cli valkey-cli", does: Network | Changes, exact: true,
		plain: "-h= -p= -n= -a= -u= -s= --user= --pass= --scan -v,--version",
		cases: []special{
			{with: "flushall flushdb", harm: emptiesDatabase},
			{without: "MORE --scan -v", does: Interactive},
		},
	},
	{
		names: "mongosh mongo", does: Network | Changes, exact: true, runs: "--eval=", reads: "-f,--file=",
		cases: []special{{without: "--eval -f *.js", does: Interactive}},
	},
}

const database = SQL | Network | Changes
