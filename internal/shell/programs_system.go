package shell

const (
	erasesDisk   = "erases a disk"
	stopsMachine = "stops the machine"
	dropsWall    = "turns the firewall off"
)

// systemPrograms act on the machine.
var systemPrograms = []usage{
	{
		names: "mkfs* mke2fs mkswap wipefs blkdiscard lvremove", does: Changes, takes: targets, exact: true,
		harm: erasesDisk,
	},
	{
		names: "fdisk sfdisk sgdisk parted", does: Changes, exact: true, plain: "-l,--list -p,--print",
		looks: "-l",
		cases: []special{{without: "-l -p print", harm: erasesDisk}},
	},
	{names: "diskutil", does: Unknown, cases: []special{{with: "eraseDisk eraseVolume", harm: erasesDisk}}},
	{names: "zfs zpool", subcommands: []usage{
		{names: "list status get"},
		{names: "destroy", does: Changes, takes: targets, harm: erasesDisk},
	}},
	{names: "shutdown reboot halt poweroff", does: Changes, exact: true, harm: stopsMachine},
	{
		names: "systemctl", neutral: "--no-pager -q,--quiet -l,--full",
		plain: "--user -H,--host= -M,--machine= -t,--type= -p,--property= -n,--lines= --state= -a,--all --now",
		subcommands: []usage{
			{names: "status show cat is-active is-enabled is-failed list-units list-unit-files list-timers"},
			{names: "start stop restart reload enable disable mask unmask kill", does: Changes, takes: targets},
			{names: "reboot poweroff halt", does: Changes, exact: true, harm: stopsMachine},
		},
	},
	{names: "service", does: Changes, takes: targets, exact: true, looks: "status --status-all", plain: "--status-all"},
	{names: "nginx", does: Changes, exact: true, looks: "-t -T -v -V", plain: "-t -T -v -V"},
	{names: "lsof netstat lsblk blkid lspci lsusb lscpu lshw lsmod last who w", unlisted: harmless},
	{names: "ss", unlisted: harmless, changes: "-K,--kill", writes: "-D,--diag="},
	{
		names: "dmesg", unlisted: harmless,
		changes: "-c,--read-clear -C,--clear -n,--console-level -D,--console-off -E,--console-on",
	},
	{
		names: "journalctl", unlisted: harmless, plain: "-u,--unit= -S,--since= -U,--until= -o,--output= -p= -g,--grep=",
		changes: "--vacuum-size --vacuum-time --vacuum-files --rotate --flush --sync --relinquish-var --setup-keys " +
			"--smart-relinquish-var --update-catalog --cursor-file",
	},
	{
		names: "kill", does: Changes, takes: targets, style: whole, exact: true, plain: "-s= -n= -l -1",
		// Alone, -1 is a signal. After another option it is every process.
		cases: []special{{with: "-1", without: "?* -l", harm: killsAll}, {with: `\-1`, harm: killsAll}},
	},
	{names: "pkill killall", does: Changes, takes: targets, exact: true},
	{
		names: "crontab", does: Changes, exact: true, plain: "-u= -l -e -r", looks: "-l",
		cases: []special{{with: "-r", harm: replacesJobs}, {without: "-l -e", harm: replacesJobs}},
	},
	{
		names: "iptables ip6tables", does: Changes, exact: true, looks: "-L -S",
		plain: "-F,--flush -t,--table= -j,--jump= -L,--list -S,--list-rules -n -v",
		cases: []special{{with: "-F", harm: dropsWall}},
	},
	{names: "ufw", subcommands: []usage{
		{names: "status"},
		{names: "disable reset", does: Changes, exact: true, harm: dropsWall},
	}},
	{names: "userdel deluser", does: Changes, takes: targets, exact: true, harm: "deletes an account"},
	{names: "brew apt apt-get dnf yum", neutral: "-y,--yes -q", subcommands: []usage{
		{names: "list info show search"},
		{names: "install uninstall remove purge upgrade", does: installs, takes: targets, exact: true},
	}},
	{
		// With no subcommand, or with an id, it is the Inbox, in which whoever types can decide.
		names: "signoff", bare: Interactive, takes: targets,
		plain: "--url= --token= --profile= --project= --tier= --agent= --tool= --search= --local --all -v,--version",
		subcommands: []usage{
			{names: "list show audit rules help completion"},
			{names: "ask mcp serve demo", does: Unknown},
			{names: "standing", subcommands: []usage{{names: "list"}}},
			{names: "decide", does: Changes, exact: true, harm: "decides approvals itself"},
			{
				names: "token reviewers", does: Changes, exact: true,
				cases: []special{{without: "list", harm: "changes who may decide approvals"}},
			},
			{
				names: "hook", does: Unknown,
				cases: []special{{with: "install uninstall", harm: "changes the hook that gates an agent"}},
			},
			{names: "prune", does: Changes, exact: true, rehearses: "--dry-run", harm: "erases signoff's records"},
		},
	},
}

const (
	killsAll     = "kills every process"
	replacesJobs = "replaces the scheduled jobs"
)
