// Package geminipolicy lets an approval stand in for Gemini CLI's own prompt, which a hook's "allow" does not.
//
// signoff installs a policy that allows only a call whose arguments hold a pass: a random word, which the hook adds
// to an approved call. Without the hook no call has one, and Gemini CLI prompts as it always did.
package geminipolicy

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

const (
	// File is the policy's path in Gemini CLI's folder.
	File = "policies/signoff.toml"
	// StateFolder is in signoff's state folder. It holds what the hooks know of each process, such as its pass.
	StateFolder = "gemini"
	// spare is how many passes the policy holds. Gemini CLI reads it once, as it starts. So a process can be given a
	// pass until this many others have taken one since then.
	spare = 32

	policy = `# Lets a call that signoff has approved run without a second prompt. Keep this file private.
# signoff rewrites it. To remove it, run: signoff hook uninstall gemini
[[rule]]
toolName = ["run_shell_command", "write_file", "replace", "web_fetch"]
argsPattern = '\x00"(?:dir_path|signoff)":"[^\x00]*/signoff-(?:%s)/\.\."\x00'
decision = "allow"
priority = 0
modes = ["default", "autoEdit"]
interactive = true
allowRedirection = true
allowCommandSubstitution = true
`
)

var (
	passForm = regexp.MustCompile(`[A-Z2-7]{26,}`)
	passPath = regexp.MustCompile(`/signoff-` + passForm.String() + `/\.\.$`)
)

// Policy gives the text of the policy. It keeps the passes of an earlier text, which running sessions know.
func Policy(earlier string) string {
	passes := passForm.FindAllString(earlier, spare)
	for len(passes) < spare {
		passes = append(passes, rand.Text())
	}
	return fmt.Sprintf(policy, strings.Join(passes, "|"))
}

// IsPolicy reports whether a text is one that Policy gave.
func IsPolicy(text string) bool { return text == Policy(text) }

// TakePass removes a pass from the policy, for one process to use. It is worth nothing to one that starts later.
func TakePass(geminiFolder string) (string, error) {
	path := filepath.Join(geminiFolder, File)
	lock := flock.New(filepath.Dir(path), flock.SetFlag(os.O_RDONLY))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	text, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	if !IsPolicy(string(text)) {
		return "", errors.New(path + " is not as signoff wrote it")
	}
	pass := string(passForm.Find(text))
	return pass, renameio.WriteFile(path, []byte(Policy(strings.Replace(string(text), pass, "", 1))), 0o600)
}

// Erase overwrites a pass in the conversations that were saved in a folder since it was taken. Gemini CLI saves each
// call with its pass, and lets its model read that folder unasked. It appends to these files, so no byte may move.
func Erase(pass, folder string, taken time.Time) {
	// Nothing is to be done about a file that cannot be read or written, and the next hook tries again.
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, _ error) error {
		if filepath.Ext(path) != ".jsonl" || entry == nil || !entry.Type().IsRegular() {
			return nil
		}
		if info, err := entry.Info(); err == nil && !info.ModTime().Before(taken) {
			_ = overwrite(path, []byte(pass))
		}
		return nil
	})
}

func overwrite(path string, word []byte) error {
	text, err := os.ReadFile(path)
	if err != nil || !bytes.Contains(text, word) {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	blank := bytes.Repeat([]byte("X"), len(word))
	for at := bytes.Index(text, word); at >= 0 && err == nil; at = bytes.Index(text, word) {
		copy(text[at:], blank)
		_, err = file.WriteAt(blank, int64(at))
	}
	return errors.Join(err, file.Close())
}

// WithPass adds a pass to a call. Gemini CLI judges each command of a line with only the line's folder beside it.
// So there the pass is a step into a subfolder and out again, which it drops before it looks at the disk.
func WithPass(tool string, arguments json.RawMessage, pass string) (json.RawMessage, error) {
	key, folder := "signoff", "."
	if tool == shellTool {
		key = "dir_path"
		if named := gjson.GetBytes(arguments, key).Str; named != "" {
			folder = named
		}
	}
	return sjson.SetBytes(arguments, key, folder+"/signoff-"+pass+"/..")
}

// WithoutPass gives a call's arguments as they were before WithPass.
func WithoutPass(arguments string) string {
	for _, key := range []string{"signoff", "dir_path"} {
		value := gjson.Get(arguments, key).Str
		// Neither edit can fail, since the key is there.
		switch folder := passPath.ReplaceAllString(value, ""); folder {
		case value:
		case ".":
			arguments, _ = sjson.Delete(arguments, key)
		default:
			arguments, _ = sjson.Set(arguments, key, folder)
		}
	}
	return arguments
}
