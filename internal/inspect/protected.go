package inspect

import (
	"path"
	"slices"
	"strings"

	"signoff/internal/lazy"
	"signoff/internal/secret"
)

// ClaudeProtects is the folders and files in which Claude Code prompts for every change, anywhere and in any case.
const ClaudeProtects = `
	.git .config/git .claude .vscode .idea .husky .cargo .devcontainer .yarn .mvn
	.gitconfig .gitmodules .mcp.json .claude.json .devcontainer.json .ripgreprc pyrightconfig.json
	.bashrc .bash_profile .bash_login .bash_aliases .bash_logout .profile .envrc
	.zshrc .zprofile .zshenv .zlogin .zlogout
	.npmrc .yarnrc .yarnrc.yml .pnp.cjs .pnp.loader.mjs .pnpmfile.cjs .pnpmfile.mjs bunfig.toml .bunfig.toml
	.bazelrc .bazelversion .bazeliskrc gradle-wrapper.properties maven-wrapper.properties
	.pre-commit-config.yaml lefthook.yml lefthook.yaml .lefthook.yml .lefthook.yaml
	lefthook-local.yml lefthook-local.yaml .lefthook-local.yml .lefthook-local.yaml`

// alsoProtected is the other hosts' settings, the usual folders of git's hooks, and signoff's rules under any path.
const alsoProtected = ".codex .gemini .agents .githooks .hooks rules.toml"

// usualSecrets is the files of credentials that their ending does not give away.
const usualSecrets = "credentials.json .credentials.json .kindgirc.json .claude.json service-account.json " +
	"secrets.json secrets.yaml secrets.yml secrets.toml .secrets .dev.vars .vault-token id_dsa " +
	".bash_history .zsh_history .psql_history .mysql_history " +
	".env.local .env.development .env.dev .env.production .env.prod .env.staging " +
	".netrc .npmrc .pypirc .pgpass .my.cnf .git-credentials .htpasswd .envrc .envrc.local kubeconfig client_secret.json"

// dataEndings are those of the files that hold a secret if their name says so. A token.go only handles one.
const dataEndings = ".json .yaml .yml .toml .ini .txt"

// copyEndings are added to the name of a file's spare copy.
const copyEndings = ".bak .backup .old .orig .save .swp"

// IsProtected reports whether a change to a path could give an agent more than it has, or make code run later.
func IsProtected(written string) bool {
	// The hosts keep their worktrees beside their settings, and those hold ordinary work.
	ordinary := written
	for _, host := range []string{"claude", "codex", "gemini"} {
		ordinary = strings.ReplaceAll(ordinary, "/."+host+"/worktrees/", "/")
	}
	file, _ := newFileName(ordinary)
	isOnTheWay := func(name string) bool { return file.isUnder("/" + name + "/") }
	return sensitiveFile(written) != "" ||
		slices.ContainsFunc(strings.Fields(ClaudeProtects+" "+alsoProtected), isOnTheWay)
}

var otherSpellings = strings.NewReplacer(".env-", ".env.", ".env_", ".env.", ".tfvars.json", ".tfvars")

// IsPrivate reports whether a path names credentials or signoff's own files. git's config can hold a token too.
func IsPrivate(written string) bool {
	return IsSurelyPrivate(written) || isNamedForSecret(originalOf(written))
}

// originalOf takes the ending off a spare copy's name.
func originalOf(written string) string {
	written = strings.TrimSuffix(written, "~")
	if ending := path.Ext(written); Among(ending, copyEndings) {
		return strings.TrimSuffix(written, ending)
	}
	return written
}

// IsSurelyPrivate leaves out the names that only hint at a secret, as reset_password.yaml does.
func IsSurelyPrivate(written string) bool {
	written = otherSpellings.Replace(originalOf(written))
	file, _ := newFileName(written)
	return holdsSecrets(written) || file.isOwn() || file.isUnder("/.git/") && file.base == "config" ||
		file.isNamed(usualSecrets) || Among(path.Ext(file.base), ".env .tfvars .ppk .p8") ||
		strings.HasPrefix(file.base, "client_secret") && path.Ext(file.base) == ".json"
}

// isNamedForSecret knows names such as api_key.txt, db-secret.yaml and .token, and the data in a folder of secrets.
func isNamedForSecret(written string) bool {
	folder, name := path.Split(written)
	ending := path.Ext(name)
	isData, isAmongSecrets := Among(strings.ToLower(ending), dataEndings), path.Base(folder) == "secrets"
	if isData {
		name = strings.TrimSuffix(name, ending)
	}
	// A plain name with no ending is most often a package's folder.
	mayHoldOne := isData || ending == name || ending == "" && isAmongSecrets
	saysSo := secret.SurelyNamed(name) || isData && (isAmongSecrets || name+ending == "auth.json")
	return mayHoldOne && saysSo && !folderOfTexts().MatchString(folder)
}

// folderOfTexts holds the words of a page about passwords, perhaps in one language, or a blank for a secret.
var folderOfTexts = lazy.Regexp(`(^|/)(locales?|i18n|lang|messages|translations|templates)/([a-z]{2}([-_]\w+)?/)?$`)

// MayMatchSecrets reports whether a pattern could pick a file of credentials. Only a fixed ending rules that out.
func MayMatchSecrets(pattern string) bool {
	picksData := strings.ContainsAny(path.Base(pattern), "*?[") && Among(strings.ToLower(path.Ext(pattern)), dataEndings)
	return picksData || MayMatchUsualSecrets(pattern)
}

// MayMatchUsualSecrets leaves out the files that people name themselves, such as the api_key.txt that *.txt could pick.
func MayMatchUsualSecrets(pattern string) bool {
	const signs = `*?[]\(`
	folder, name := path.Split(strings.ToLower(pattern))
	isHiddenFolder := func(part string) bool { return strings.HasPrefix(part, ".") && strings.ContainsAny(part, signs) }
	if slices.ContainsFunc(strings.Split(folder, "/"), isHiddenFolder) {
		return true
	}
	if !strings.ContainsAny(name, signs) {
		return IsPrivate(name)
	}
	ending := path.Ext(name)
	mayMatch := func(secret string) bool {
		matches, err := path.Match(strings.ReplaceAll(name, "[!", "[^"), secret)
		return matches || err != nil
	}
	return ending == "" || name[0] == '.' || strings.ContainsAny(ending, signs) || IsPrivate("x"+ending) ||
		Among(ending, copyEndings) || strings.HasSuffix(ending, "~") ||
		slices.ContainsFunc(strings.Fields(usualSecrets), mayMatch)
}
