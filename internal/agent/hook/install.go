package hook

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/syntax"

	"signoff/internal/jsonvalue"
)

const (
	// MaxWait keeps a time-out within what a JavaScript timer can count. Past that, it would fire at once.
	MaxWait = 24 * 24 * time.Hour
	// timeoutMargin is how much longer the host waits than its hook.
	timeoutMargin = time.Minute
	// exitOnFailure does for a gate what a fail-closed option would: it turns a crash or a kill into a denial.
	exitOnFailure = ` || { echo 'signoff failed, so the tool did not run.' >&2; exit 2; }`
)

// Installation is how signoff is to be set up in a host.
type Installation struct {
	// Program is the path of signoff, and Flags are for the hook that asks. They include its Wait.
	Program string
	Flags   []string
	Wait    time.Duration
	// Gate sees every call. Without it, a host that has a relay uses that.
	Gate bool
}

// group is an entry in a host's list for an event.
type group struct {
	Matcher string        `json:"matcher"`
	Hooks   []commandHook `json:"hooks"`
}

type commandHook struct {
	Type      string `json:"type"`
	Command   string `json:"command"`
	Timeout   int64  `json:"timeout,omitempty"`
	OnFailure string `json:"onFailure,omitempty"`
}

// plannedHook is a hook that an installation needs.
type plannedHook struct {
	event string
	hook  commandHook
}

func (i Installation) event(host *Host) event {
	if i.Gate || !host.HasRelay() {
		return host.gate
	}
	return host.relay
}

func (i Installation) hooks(host *Host) ([]plannedHook, error) {
	words := append([]string{i.Program, "hook", host.Name}, i.Flags...)
	for n, word := range words {
		quoted, err := syntax.Quote(word, syntax.LangPOSIX)
		if err != nil {
			return nil, fmt.Errorf("%q cannot be part of a command: %w", word, err)
		}
		words[n] = quoted
	}
	event := i.event(host)
	timeout := int64((i.Wait + timeoutMargin) / host.settings.timeoutUnit)
	asking := commandHook{Type: "command", Command: strings.Join(words, " "), Timeout: timeout}
	if event == host.gate && host.settings.blocksOnFailure {
		asking.OnFailure = "block"
	} else if event == host.gate {
		asking.Command += exitOnFailure
	}

	hooks := []plannedHook{{event.name, asking}}
	if !event.tellsModel {
		// This one decides nothing, so its failure must not count against a tool that has run.
		passingNotes := commandHook{Type: "command", Command: strings.Join(words[:3], " ") + " || true"}
		for _, after := range host.afterEvents {
			hooks = append(hooks, plannedHook{after, passingNotes})
		}
	}
	return hooks, nil
}

// Install puts signoff's hooks in place of any that it had. One that is right already stays where it is.
func (s *Settings) Install(i Installation) error {
	hooks, err := i.hooks(s.host)
	if err != nil {
		return err
	}
	if strings.TrimSpace(s.edited.plain()) == "" {
		// All that the file can hold is comments, which stay.
		s.edited = "{}\n" + s.edited
	}
	err = s.removeHooks(func(own installed) bool {
		at := slices.IndexFunc(hooks, own.is)
		if at >= 0 {
			hooks = slices.Delete(hooks, at, at+1)
		}
		return at < 0
	})
	if err != nil {
		return err
	}
	for _, planned := range hooks {
		if err := s.add(planned); err != nil {
			return err
		}
	}
	return nil
}

func (p plannedHook) group() group { return group{Matcher: "*", Hooks: []commandHook{p.hook}} }

func (own installed) is(planned plannedHook) bool {
	wanted, _ := jsonvalue.Encode(planned.group()) // strings and numbers always encode
	return own.event == planned.event && sameValue(own.group, gjson.ParseBytes(wanted))
}

// add goes last in its list. Codex trusts a hook by its position, so the others must keep theirs.
func (s *Settings) add(planned plannedHook) error {
	path, key := []string{"hooks", planned.event}, ""
	var value any = planned.group()
	switch groups := s.edited.get(path...); {
	case !s.edited.get("hooks").Exists():
		path, key, value = nil, "hooks", map[string][]group{planned.event: {planned.group()}}
	case !groups.Exists():
		path, key, value = path[:1], planned.event, []group{planned.group()}
	case !groups.IsArray():
		return fmt.Errorf("%s was left alone, since its %s is not a list: mend that and run this again",
			s.Path, planned.event)
	}
	text, err := jsonvalue.Encode(value)
	if err != nil {
		return err
	}
	s.edited, err = s.edited.add(path, key, text)
	return err
}

// Advice says what is left to do after an installation, and what the host cannot guarantee.
func (s *Settings) Advice(i Installation) []string {
	format := s.host.settings
	var advice []string
	if format.offPath != "" && gjson.Get(s.edited.plain(), format.offPath).Raw == format.offValue {
		advice = append(advice, fmt.Sprintf("No hook runs while %s is %s there: change that first.",
			format.offPath, format.offValue))
	}
	advice = append(advice, format.nextStep)
	if i.event(s.host) == s.host.gate {
		advice = append(advice,
			"This is a gate: every call of "+s.host.Title+" waits for you, unless a rule decides it.", format.gateLimits)
	} else {
		advice = append(advice,
			"This is a relay: you see only what "+s.host.Title+" would prompt for. --gate sees every call.",
			format.relayLimits)
	}
	return append(advice, "Whoever can edit these settings can turn the hook off, and that may include the agent.")
}
