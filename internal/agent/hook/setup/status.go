package setup

import (
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"signoff/client"
	"signoff/internal/lists"
	"signoff/internal/locate"
	"signoff/internal/wording"
)

// Status is whether a host that is started in one folder calls signoff.
type Status struct {
	// Hooks are those that ask, each command once. There are none if signoff is not installed.
	Hooks []Hook
	// Fires is true if the host runs one of them.
	Fires bool
	// Gate is false for a relay.
	Gate bool
	// Misses are calls that do not reach signoff even so.
	Misses   []string
	Problems []Problem
	// NoEvents is why its sessions do not tell how they stand, or nil.
	NoEvents *Problem
	// Note is something that works less well under these settings, or "".
	Note string
	// Env is the variables that the host's settings give a hook.
	Env map[string]string
}

// Hook is a command that a host runs to ask signoff.
type Hook struct {
	Command
	File string
	// Timeout is when the host stops waiting for it.
	Timeout time.Duration
	// Repair says how to have the command written anew.
	Repair string
}

// Problem keeps a hook from doing its job. Cause and Cure are sentences.
type Problem struct{ Cause, Cure string }

// Status reads the settings that the host would in a folder. It starts no program.
func (h *Host) Status(folder string) (Status, error) {
	place := locate.Place(folder)
	userPath, err := h.settingsPath()
	if err != nil {
		return Status{}, err
	}
	s := &survey{host: h, place: place, userPath: userPath, env: map[string]string{}}
	h.look(s)
	for _, hook := range s.hooks {
		hook.skipped = slices.Concat(s.off, hook.skipped)
	}
	status := Status{Env: s.env, Problems: s.unread, Note: s.note}
	status.Gate = slices.ContainsFunc(s.at(h.Gate.Name), func(hook *found) bool {
		return !slices.Contains(hook.command.Flags, "--"+RelayFlag)
	})
	asking := s.at(h.askingEvents(status.Gate)[0])
	if len(asking) == 0 {
		return status, nil
	}
	for _, hook := range s.hooks {
		if !hook.command.programExists(place) {
			hook.skipped = append(hook.skipped, Problem{
				Cause: "The hook runs " + hook.command.program.Text + ", and there is no such program.",
				Cure:  s.repair(asking, hook, status.Gate),
			})
		}
	}
	status.Fires = len(firing(asking)) > 0
	if status.Fires {
		asking = firing(asking)
	}
	for _, hook := range asking {
		status.Hooks = append(status.Hooks, Hook{
			Command: hook.command,
			File:    hook.file,
			Timeout: cmp.Or(time.Duration(hook.hook.Get("timeout").Int())*h.timeoutUnit, h.defaultTimeout),
			Repair:  s.repair(asking, hook, status.Gate),
		})
	}
	status.Hooks = lists.Distinct(status.Hooks, func(hook Hook) string { return hook.line })
	status.NoEvents = s.lifeAdvice(asking, status.Gate)
	status.Misses = s.misses(asking, status.Gate)
	status.Problems = append(status.Problems, s.problems(asking, status.Gate)...)
	status.Problems = lists.Distinct(status.Problems, func(p Problem) Problem { return p })
	return status, nil
}

// problems is given the hooks that make signoff a gate or a relay: those that fire, if any does.
func (s *survey) problems(asking []*found, gate bool) (problems []Problem) {
	var missing []string
	for _, event := range slices.Concat(s.host.askingEvents(gate), s.host.AfterEvents) {
		hooks := s.at(event)
		if len(hooks) == 0 {
			missing = append(missing, event)
		}
		if len(firing(hooks)) == 0 {
			for _, hook := range hooks {
				problems = append(problems, hook.skipped...)
			}
		}
	}
	// Hooks that were written by hand for one project, or for some tools, are as their author wants them.
	if at := slices.IndexFunc(asking, s.isInstalled); at >= 0 {
		cure := s.installAgain(asking[at], gate)
		if len(missing) > 0 && asking[at].seesAllTools() {
			cause := "The installation is not whole: it has no hook for " + strings.Join(missing, " or ") + "."
			problems = append(problems, Problem{Cause: cause, Cure: cure})
		}
		if s.outdated != "" {
			problems = append(problems, Problem{Cause: s.outdated, Cure: cure})
		}
	}
	broad := lists.Filter(firing(asking), (*found).seesAllTools)
	identity := func(hook *found) string { return hook.hook.Get("name").Str + ":" + hook.command.line }
	if broad = lists.Distinct(broad, identity); len(broad) > 1 {
		problems = append(problems, Problem{
			Cause: fmt.Sprintf("Each call is asked about twice, by hooks in %s and %s.", broad[0].file, broad[1].file),
			Cure:  "Remove one, or give both the same command and name.",
		})
	}
	return problems
}

func (s *survey) misses(asking []*found, gate bool) (misses []string) {
	if !slices.ContainsFunc(asking, (*found).seesAllTools) {
		misses = append(misses, "tools that do not match "+wording.Join(asking, " or ", (*found).matcher))
	}
	for _, event := range s.host.askingEvents(gate) {
		if len(s.at(event)) == 0 {
			misses = append(misses, "calls that come as "+event)
		}
	}
	if gate {
		return slices.Concat(misses, s.host.gateMisses, s.alsoMisses)
	}
	return slices.Concat(misses, s.host.relayMisses, s.alsoMisses)
}

// isInstalled reports whether install would replace the hook.
func (s *survey) isInstalled(hook *found) bool {
	extension := filepath.Join(filepath.Dir(s.userPath), s.host.extension, extensionHooks)
	return sameFile(hook.file, s.userPath) || hook.file == extension
}

// repair says how to have a broken hook written anew.
func (s *survey) repair(asking []*found, broken *found, gate bool) string {
	at := slices.IndexFunc(asking, s.isInstalled)
	if at < 0 || !s.isInstalled(broken) {
		return "Correct the hook in " + broken.file + "."
	}
	return s.installAgain(asking[at], gate)
}

// installAgain gives the command that keeps a hook's flags, since install replaces them.
func (s *survey) installAgain(hook *found, gate bool) string {
	words := []string{"signoff", "hook", "install", s.host.Name}
	if gate {
		words = append(words, "--gate")
	}
	_, flags := hook.command.savedEnv()
	flags = slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return flag == "--"+RelayFlag })
	line, err := commandLine(append(words, flags...)...)
	// A token in a hook's command must not be printed.
	if err != nil || hook.command.Computed || strings.Contains(line, "--token") {
		return "Run " + strings.Join(words, " ") + ", with the flags and variables that the hook has now."
	}
	return "Run: " + line
}

// programExists is true also where that cannot be told.
func (c Command) programExists(place client.Place) bool {
	program, known := c.program.Text, true
	if strings.Contains(program, "/") {
		program, known = place.Resolve(program)
	}
	if !known || !c.program.Literal && strings.ContainsAny(program, "$`*") {
		return true
	}
	_, err := exec.LookPath(program)
	return err == nil
}

func (s *survey) at(event string) []*found {
	return lists.Filter(s.hooks, func(hook *found) bool { return hook.event == event })
}

func firing(hooks []*found) []*found {
	return lists.Filter(hooks, func(hook *found) bool { return len(hook.skipped) == 0 })
}

func (f *found) matcher() string { return f.group.Get("matcher").Str }

func (f *found) seesAllTools() bool { return slices.Contains([]string{"", "*", ".*"}, f.matcher()) }
