package setup

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/match"

	"signoff/client"
	"signoff/internal/agent/hook/geminipolicy"
	"signoff/internal/agent/hook/permission"
	"signoff/internal/xdg"
)

// Gemini CLI drops the hooks in its settings in a folder that is not trusted, and those of an extension when it is
// told which extensions to use. So signoff's are in both. It runs two hooks with the same command only once.

const (
	geminiWithoutHooks = "a session started with --extensions in a folder that it does not trust"

	extensionName  = "signoff"
	extensionHooks = "hooks/hooks.json"
	manifestFile   = "gemini-extension.json"
	manifest       = `{
  "name": "` + extensionName + `",
  "version": "1.0.0",
  "description": "Asks signoff before a tool runs. Remove it with: signoff hook uninstall gemini"
}
`
)

var geminiAdminFolder = permission.AdminFolder("gemini-cli", "GeminiCli")

// Gemini is Gemini CLI.
var Gemini = &Host{
	Name:           "gemini",
	Title:          "Gemini CLI",
	Gate:           Event{Name: "BeforeTool", ChangesCall: true, MergesChange: true},
	AfterEvents:    []string{"AfterTool"},
	lifeEvents:     []string{"SessionStart", "BeforeAgent", "Notification", "AfterAgent", "SessionEnd"},
	path:           ".gemini/settings.json",
	variable:       "GEMINI_CLI_HOME",
	movedPath:      ".gemini/settings.json",
	extension:      "extensions/" + extensionName,
	timeoutUnit:    time.Millisecond,
	defaultTimeout: time.Minute,
	look:           lookAtGemini,
	gateMisses:     []string{geminiWithoutHooks},
	relayMisses: []string{
		"prompts that only its own window can answer, as for MCP tools, build files and your own ask policies",
		geminiWithoutHooks,
	},
}

// policyChange writes or removes the policy that lets an approval stand in for a prompt.
func policyChange(folder string, installing bool) (*change, error) {
	policy, err := readChange(filepath.Join(folder, geminipolicy.File))
	policy.summary = "a private policy that spares a call that signoff has approved a second prompt"
	policy.edited, policy.ownFolder = "", true
	if installing {
		policy.edited = document(geminipolicy.Policy(string(policy.saved)))
	} else if state, err := xdg.StateDir(); err == nil {
		policy.leftovers = filepath.Join(state, geminipolicy.StateFolder)
	}
	return policy, err
}

// GeminiSession reads the settings that Gemini CLI has in a folder.
func GeminiSession(place client.Place) (geminipolicy.Session, error) {
	userPath, err := Gemini.settingsPath()
	s := &survey{host: Gemini, place: place, userPath: userPath}
	session := geminipolicy.Session{Folder: filepath.Dir(userPath), AdminFolder: geminiAdminFolder}
	layers, _, trusted := s.geminiLayers()
	session.Trusted = trusted
	for _, l := range layers {
		session.Settings = append(session.Settings, l.get("@this"))
	}
	return session, err
}

// extensionChanges gives an extension these hooks. With none it goes, but for what the user has put in it.
func (h *Host) extensionChanges(folder string, hooks []plannedHook) ([]*change, error) {
	s, err := h.readSettings(filepath.Join(folder, extensionHooks))
	if err != nil {
		return nil, err
	}
	if err := s.setHooks(hooks); err != nil {
		return nil, err
	}
	s.summary, s.ownFolder = "the same hooks, for folders that "+h.Title+" does not trust", true
	naming, err := readChange(filepath.Join(folder, manifestFile))
	naming.summary, naming.ownFolder = "the name of their extension", true
	if len(hooks) > 0 {
		naming.edited = cmp.Or(naming.saved, manifest)
	} else if len(s.edited.get().Map()) == 0 {
		s.edited = ""
		if naming.saved == manifest {
			naming.edited = ""
		}
	}
	return []*change{&s.change, naming}, err
}

// geminiLayers gives the settings in force, and the project's own if they are not among them.
func (s *survey) geminiLayers() (layers, ignored []layer, trusted bool) {
	read := func(path string) layer { return s.readJSON(path, dialect{comments: true}) }
	systemPath := cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), filepath.Join(geminiAdminFolder, "settings.json"))
	defaultsPath := cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"),
		filepath.Join(filepath.Dir(systemPath), "system-defaults.json"))
	layers = []layer{read(defaultsPath), read(s.userPath), read(systemPath)}
	trusted = s.geminiTrustsFolder(layers)
	switch project := filepath.Join(s.place.Folder, ".gemini/settings.json"); {
	case sameFile(project, s.userPath):
	case trusted:
		layers = slices.Insert(layers, 2, read(project))
	default:
		ignored = []layer{read(project)}
	}
	return layers, ignored, trusted
}

func lookAtGemini(s *survey) {
	layers, ignored, trusted := s.geminiLayers()
	var inSettings []*found
	for _, l := range slices.Concat(layers, ignored) {
		inSettings = append(inSettings, s.addHooks(l)...)
	}
	if !geminipolicy.IsPolicy(string(s.readFile(filepath.Join(filepath.Dir(s.userPath), geminipolicy.File)))) {
		s.outdated = "Without signoff's policy, no approval can stand in for Gemini CLI's own prompt."
	}
	if !trusted {
		skip(inSettings, Problem{
			Cause: "Gemini CLI does not trust this folder, so it drops the hooks in its settings.",
			Cure:  "Trust the folder with /permissions.",
		})
	}
	s.lookAtExtension(layers)

	if value, file := lastSet(layers, "hooksConfig.enabled"); value.Type == gjson.False {
		s.off = append(s.off, switchedOff("hooksConfig.enabled", value, file))
	}
	for _, l := range layers {
		for _, hook := range s.hooks {
			if hasItem(l.get("hooksConfig.disabled"), cmp.Or(hook.hook.Get("name").Str, hook.command.line)) {
				hook.skipped = append(hook.skipped, Problem{
					Cause: "The " + hook.event + " hook is listed under hooksConfig.disabled in " + l.path + ".",
					Cure:  "Take it off that list.",
				})
			}
		}
	}
}

func (s *survey) lookAtExtension(layers []layer) {
	folder := filepath.Join(filepath.Dir(s.userPath), s.host.extension)
	var hooks []*found
	if s.readJSON(filepath.Join(folder, manifestFile), dialect{}).get("name").Str == extensionName {
		hooks = s.addHooks(s.readJSON(filepath.Join(folder, extensionHooks), dialect{}))
	}
	if len(hooks) == 0 {
		s.outdated = "Without signoff's extension, Gemini CLI drops the hook in any folder that it does not trust."
	}
	if allowed, file := lastSet(layers, "security.allowedExtensions"); len(allowed.Array()) > 0 {
		skip(hooks, Problem{
			Cause: "security.allowedExtensions in " + file + " keeps signoff's extension from loading.",
			Cure:  "Remove that setting.",
		})
	}
	// The last pattern that fits the folder counts. One that starts with ! turns the extension off.
	enablement := s.readJSON(filepath.Join(filepath.Dir(folder), "extension-enablement.json"), dialect{})
	enabled := true
	for _, override := range enablement.get(extensionName + ".overrides").Array() {
		pattern, disables := strings.CutPrefix(override.Str, "!")
		if match.Match(s.place.Folder+"/", pattern) {
			enabled = !disables
		}
	}
	if !enabled {
		skip(hooks, Problem{
			Cause: "signoff's extension is disabled in Gemini CLI.",
			Cure:  "Run: gemini extensions enable " + extensionName,
		})
	}
	if len(hooks) > 0 && len(firing(hooks)) == 0 {
		s.alsoMisses = []string{"anything in a folder that it does not trust. " + hooks[0].skipped[0].Cause}
	}
}

// geminiTrustsFolder goes by the longest path in trustedFolders.json that covers the folder.
func (s *survey) geminiTrustsFolder(layers []layer) bool {
	enabled, _ := lastSet(layers, "security.folderTrust.enabled")
	switch forced := os.Getenv("GEMINI_CLI_TRUST_WORKSPACE"); {
	case forced == "false" || os.Getenv("GEMINI_RESTRICTED_MODE") == "true":
		return false
	case forced == "true" || enabled.Type == gjson.False:
		return true
	}
	file := cmp.Or(os.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"),
		filepath.Join(filepath.Dir(s.userPath), "trustedFolders.json"))
	trusted, longest := false, 0
	s.readJSON(file, dialect{comments: true}).get("@this").ForEach(func(path, level gjson.Result) bool {
		top := path.Str
		if level.Str == "TRUST_PARENT" {
			top = filepath.Dir(top)
		}
		below, err := filepath.Rel(realPath(top), s.place.Folder)
		if err == nil && filepath.IsLocal(below) && len(path.Str) > longest {
			trusted, longest = level.Str != "DO_NOT_TRUST", len(path.Str)
		}
		return true
	})
	return trusted
}
