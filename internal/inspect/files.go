package inspect

import (
	"path"
	"slices"
	"strings"
)

// fileName is a path in the form in which well-known files are recognised.
type fileName struct {
	clean, base string
	// closed is clean with a last slash, so that one test finds both a folder and a file.
	closed string
}

func newFileName(written string) (file fileName, isPath bool) {
	const longestPath = 4096
	if written == "" || len(written) > longestPath {
		return fileName{}, false
	}
	// The leading slash lets one test find a folder at the start of a relative path too.
	clean := path.Clean("/" + strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(written, `\`, "/")), "/"))
	return fileName{clean, path.Base(clean), clean + "/"}, true
}

func (f fileName) isNamed(names string) bool { return Among(f.base, names) }

func (f fileName) isUnder(folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.Contains(f.closed, folder) })
}

func (f fileName) isCredentials() bool {
	isEnv := f.base == ".env" ||
		strings.HasPrefix(f.base, ".env.") && !Among(path.Ext(f.base), ".example .sample .template .dist .test")
	return isEnv ||
		f.isNamed(".netrc .npmrc .pypirc .pgpass .my.cnf .git-credentials .htpasswd id_rsa id_ed25519 id_ecdsa "+
			"credentials.json .kindgirc.json") ||
		f.isUnder("/.ssh/", "/.aws/", "/.gnupg/", "/.kube/config/", "/.docker/config.json/", "/.config/gcloud/",
			"/.config/gh/", "/etc/shadow/")
}

const ownFiles = "signoff's own rules or records"

var withoutBraces = strings.NewReplacer("{", "", "}", "")

// isOwn knows signoff's folders by their usual places, and its main files wherever the XDG variables put them.
func (f fileName) isOwn() bool {
	const xdgHomes = "$xdg_config_home $xdg_data_home $xdg_state_home"
	folder, _, isBelow := strings.Cut(f.closed, "/signoff/")
	return isBelow && Among(withoutBraces.Replace(path.Base(folder)), xdgHomes) ||
		strings.HasPrefix(f.base, "signoff.db") ||
		f.isUnder("/.config/signoff/", "/.config}/signoff/", "/.local/share/signoff/", "/.local/state/signoff/",
			"/signoff/rules.toml/")
}

// sensitiveFile says what a file is, if changing it gives access, makes code run later, or ruins a disk.
func sensitiveFile(written string) string {
	file, isPath := newFileName(written)
	switch {
	case !isPath:
		return ""
	case file.isOwn():
		return ownFiles
	case file.isCredentials(), file.isNamed("authorized_keys"),
		file.isUnder("/etc/passwd/", "/etc/group/", "/etc/sudoers", "/etc/ssh/", "/etc/pam.d/"):
		return "credentials"
	case file.isNamed(".bashrc .bash_profile .bash_login .bash_logout .bash_aliases .profile .zshrc .zshenv .zprofile " +
		".zlogin .cshrc .tcshrc .kshrc .xinitrc .xprofile .envrc .gitconfig config.fish"),
		file.isUnder("/etc/profile", "/etc/bash", "/etc/zsh", "/etc/environment/", "/etc/cron", "/etc/rc.",
			"/var/spool/cron/", "/etc/init.d/", "/etc/systemd/", "/etc/fstab/", "/etc/ld.so.", "/.config/systemd/",
			"/.config/autostart/", "/launchagents/", "/launchdaemons/", "/.git/hooks/", "/.git/config/"):
		return "a start-up file"
	case file.isUnder("/.claude/settings.json/", "/.claude/settings.local.json/", "/.codex/config.toml/",
		"/.codex/hooks.json/", "/.gemini/settings.json/", "/.mcp.json/"):
		return "the settings that gate an agent"
	case file.isUnder("/etc/hosts/", "/etc/resolv.conf/"):
		return "the system's host names"
	case isDisk(file.clean):
		return "a disk"
	}
	return ""
}

func isDisk(file string) bool {
	device, isDevice := strings.CutPrefix(file, "/dev/")
	kinds := []string{"sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "mapper/", "md"}
	return isDevice && slices.ContainsFunc(kinds, func(kind string) bool { return strings.HasPrefix(device, kind) })
}
