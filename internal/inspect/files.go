package inspect

import (
	"path"
	"slices"
	"strings"
)

// sensitiveFile says what a file is, if changing it gives access, makes code run later, or ruins a disk.
func sensitiveFile(file string) string {
	const longestPath = 4096
	if file == "" || len(file) > longestPath {
		return ""
	}
	// The leading slash lets one test find a folder at the start of a relative path too.
	clean := path.Clean("/" + strings.ToLower(strings.ReplaceAll(file, `\`, "/")))
	name := path.Base(clean)
	under := func(folders ...string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return strings.Contains(clean+"/", folder) })
	}
	isEnv := name == ".env" ||
		strings.HasPrefix(name, ".env.") && !Among(path.Ext(name), ".example .sample .template .dist .test")
	switch {
	case isEnv,
		Among(name, ".netrc .npmrc .pypirc .pgpass .my.cnf .git-credentials .htpasswd authorized_keys id_rsa id_ed25519 "+
			"id_ecdsa credentials.json .kindgirc.json"),
		under("/.ssh/", "/.aws/", "/.gnupg/", "/.kube/config/", "/.docker/config.json/", "/.config/gcloud/",
			"/.config/gh/", "/etc/passwd/", "/etc/shadow/", "/etc/group/", "/etc/sudoers", "/etc/ssh/", "/etc/pam.d/"):
		return "credentials"
	case Among(name, ".bashrc .bash_profile .bash_login .bash_logout .bash_aliases .profile .zshrc .zshenv .zprofile "+
		".zlogin .cshrc .tcshrc .kshrc .xinitrc .xprofile .envrc .gitconfig config.fish"),
		under("/etc/profile", "/etc/bash", "/etc/zsh", "/etc/environment/", "/etc/cron", "/var/spool/cron/", "/etc/rc.",
			"/etc/init.d/", "/etc/systemd/", "/etc/fstab/", "/etc/ld.so.", "/.config/systemd/", "/.config/autostart/",
			"/launchagents/", "/launchdaemons/", "/.git/hooks/", "/.git/config/"):
		return "a start-up file"
	case under("/.claude/settings", "/.codex/config.toml/", "/.codex/hooks.json/", "/.gemini/settings.json/",
		"/.mcp.json/", "/.config/signoff/"):
		return "the settings that gate an agent"
	case under("/etc/hosts/", "/etc/resolv.conf/"):
		return "the system's host names"
	case isDisk(clean):
		return "a disk"
	}
	return ""
}

func isDisk(file string) bool {
	device, isDevice := strings.CutPrefix(file, "/dev/")
	kinds := []string{"sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "mapper/", "md"}
	return isDevice && slices.ContainsFunc(kinds, func(kind string) bool { return strings.HasPrefix(device, kind) })
}
