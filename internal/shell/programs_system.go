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
		cases: []special{{harm: erasesDisk}},
	},
	{
		names: "fdisk sfdisk sgdisk parted", does: Changes, exact: true, plain: "-l,--list -p,--print",
		cases: []special{{without: "-l -p print", harm: erasesDisk}},
	},
	{names: "diskutil", does: Unknown, cases: []special{{with: "eraseDisk eraseVolume", harm: erasesDisk}}},
	{names: "zfs zpool", subcommands: []usage{
		{names: "list status get"},
		{names: "destroy", does: Changes, takes: targets, cases: []special{{harm: erasesDisk}}},
	}},
	{names: "shutdown reboot halt poweroff", does: Changes, exact: true, cases: []special{{harm: stopsMachine}}},
	{
		names: "systemctl", neutral: "--no-pager -q,--quiet -l,--full",
		plain: "--user -H,--host= -M,--machine= -t,--type= -p,--property= -n,--lines= --state= -a,--all --now",
		subcommands: []usage{
			{names: "status show cat is-active is-enabled is-failed list-units list-unit-files list-timers"},
			{names: "start stop restart reload enable disable mask unmask kill", does: Changes, takes: targets},
			{names: "reboot poweroff halt", does: Changes, exact: true, cases: []special{{harm: stopsMachine}}},
		},
	},
	{
		names: "kill", does: Changes, takes: targets, style: whole, exact: true, plain: "-s= -n= -l -1",
		// Alone, -1 is a signal. After another option it is every process.
		cases: []special{{with: "-1", without: "?* -l", harm: killsAll}, {with: `\-1`, harm: killsAll}},
	},
	{names: "pkill killall", does: Changes, takes: targets, exact: true},
	{
		names: "crontab", does: Changes, exact: true, plain: "-u= -l -e -r",
		cases: []special{{with: "-r", harm: replacesJobs}, {without: "-l -e", harm: replacesJobs}},
	},
	{
		names: "iptables ip6tables", does: Changes, exact: true, plain: "-F,--flush -t,--table= -j,--jump=",
		cases: []special{{with: "-F", harm: dropsWall}},
	},
	{names: "ufw", subcommands: []usage{
		{names: "status"},
		{names: "disable reset", does: Changes, exact: true, cases: []special{{harm: dropsWall}}},
	}},
	{names: "userdel deluser", does: Changes, takes: targets, exact: true, cases: []special{{harm: "deletes an account"}}},
	{names: "brew apt apt-get dnf yum", neutral: "-y,--yes -q", subcommands: []usage{
		{names: "list info show search"},
		{names: "install uninstall remove purge upgrade", does: installs, takes: targets, exact: true},
	}},
}

const (
	killsAll     = "kills every process"
	replacesJobs = "replaces the scheduled jobs"
)
