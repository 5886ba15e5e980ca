package inspect

import (
	"path"
	"slices"
	"strings"
)

// harmOf says what a program would destroy with these arguments, or gives "".
func harmOf(name string, args arguments) string {
	if name == "git" {
		return gitHarm(args)
	}
	for _, harm := range []func(string, arguments) string{fileHarm, systemHarm, serviceHarm} {
		if evidence := harm(name, args); evidence != "" {
			return evidence
		}
	}
	return ""
}

func fileHarm(name string, args arguments) string {
	isEverything := func(file string) bool { return Among(path.Base(file), "* .* *.*") }
	switch {
	case name == "rm" && args.has("rR", "recursive"), name == "rimraf":
		return recursiveDelete
	case name == "rm" && slices.ContainsFunc(args.operands, isEverything):
		return "deletes every file of a folder"
	case name == "rsync" && !args.has("n", "") &&
		args.has("", "del delete delete-after delete-before delete-during delete-delay delete-excluded"):
		return "deletes what the source lacks"
	case Among(name, "shred srm"):
		return "erases files for good"
	case name == "truncate" && (slices.Contains(args.operands, "0") || anyAmong(args.options, "-s0 --size=0")):
		return "empties a file"
	case name == "chmod" && args.has("R", "recursive") && args.says("777 0777 666 a+w o+w a+rw a+rwx ugo+rwx ugo+rw"):
		return "lets anyone change a whole tree"
	case Among(name, "chmod chown chgrp") && args.has("R", "recursive") &&
		args.says("/ /* /etc /usr /var /bin /lib /home /boot"):
		return "changes who may use the system's files"
	}
	return ""
}

func systemHarm(name string, args arguments) string {
	switch {
	case strings.HasPrefix(name, "mkfs"), Among(name, "mke2fs mkswap wipefs blkdiscard lvremove"),
		Among(name, "fdisk sfdisk sgdisk parted") && !args.has("lp", "list") && !args.says("print"),
		name == "diskutil" && args.says("eraseDisk eraseVolume"), Among(name, "zfs zpool") && args.says("destroy"):
		return "erases a disk"
	case Among(name, "shutdown reboot halt poweroff"), name == "systemctl" && args.says("reboot poweroff halt"):
		return "stops the machine"
	case name == "kill" && len(args.options) > 1 && args.options[len(args.options)-1] == "-1":
		return "kills every process"
	case name == "crontab" && (args.has("r", "") || !args.has("le", "")):
		return "replaces the scheduled jobs"
	case Among(name, "iptables ip6tables") && args.has("F", "flush"), name == "ufw" && args.says("disable reset"):
		return "turns the firewall off"
	case Among(name, "userdel deluser"):
		return "deletes an account"
	}
	return ""
}

func serviceHarm(name string, args arguments) string {
	startsWithDelete := func(word string) bool {
		return strings.HasPrefix(word, "delete-") || strings.HasPrefix(word, "terminate-")
	}
	isFlush := func(word string) bool { return Among(strings.ToLower(word), "flushall flushdb") }
	switch {
	case Among(name, "aws gsutil gcloud") && args.says("rm") && args.has("rR", "recursive"):
		return recursiveDelete
	case Among(name, "terraform tofu pulumi cdk") && args.says("destroy"),
		Among(name, "terraform tofu") && args.says("apply") && slices.Contains(args.options, "-destroy"),
		Among(name, "kubectl oc gcloud az gh doctl") && args.says("delete"),
		name == "helm" && args.says("uninstall delete"),
		name == "aws" && (args.says("rb") || slices.ContainsFunc(args.operands, startsWithDelete)):
		return "deletes live resources"
	case Among(name, "docker podman docker-compose") &&
		(args.says("prune") || args.says("volume") && args.says("rm") || args.says("down") && args.has("v", "volumes")):
		return "deletes containers' data"
	case name == "dropdb", name == "mysqladmin" && args.says("drop"),
		Among(name, "redis-cli valkey-cli") && slices.ContainsFunc(args.operands, isFlush):
		return "empties a database"
	}
	return ""
}

func gitHarm(args arguments) string {
	// The values of -C and -c come before the subcommand.
	skipped := 0
	for _, option := range args.options {
		if !Among(option, "-C -c --git-dir --work-tree") {
			break
		}
		skipped++
	}
	if skipped >= len(args.operands) {
		return ""
	}
	subcommand := args.operands[skipped]
	args = arguments{args.options[skipped:], args.operands[skipped+1:]}
	refStarts := func(sign string) bool {
		return slices.ContainsFunc(args.operands, func(ref string) bool { return strings.HasPrefix(ref, sign) })
	}
	switch {
	case Among(subcommand, "push clean") && args.has("n", ""):
		return ""
	case subcommand == "push" && (args.has("f", "force force-with-lease mirror") || refStarts("+")):
		return forcePush
	case subcommand == "push" && (args.has("d", "delete prune") || refStarts(":")):
		return "deletes a remote branch"
	case subcommand == "reset" && args.has("", "hard"),
		subcommand == "checkout" && (args.has("f", "force") || args.says(".") || slices.Contains(args.options, "--")),
		subcommand == "restore" && (!args.has("S", "staged") || args.has("W", "worktree")),
		subcommand == "stash" && len(args.operands) > 0 && Among(args.operands[0], "drop clear"):
		return "discards uncommitted work"
	case subcommand == "clean" && args.has("f", "force"):
		return "deletes untracked files"
	case subcommand == "branch" && (args.has("D", "") || args.has("d", "delete") && args.has("f", "force")):
		return "deletes a branch, merged or not"
	case Among(subcommand, "filter-branch filter-repo"):
		return "rewrites history"
	}
	return ""
}
