package shell

import (
	"slices"
	"strings"
)

// grammar is as much of a wrapper's usage as it takes to find where its own arguments end.
type grammar struct {
	// valued is the short options that take a value, and attached those that may have one in the same word.
	valued, attached string
	// longValued is the long options that take a value, with spaces between them.
	longValued string
	// operands counts the arguments between the options and the command, such as timeout's duration.
	operands int
	// assigns is true if NAME=VALUE may come before the command, and plus if +x is an option.
	assigns, plus bool
}

var sshOptions = grammar{valued: "BbcDEeFIiJLlmOoPpQRSWw"}

// wrapperGrammar knows the programs that run the rest of their arguments, in their GNU and BSD forms.
func wrapperGrammar(name string) (grammar, bool) {
	switch name {
	case "builtin", "busybox", "command", "nohup", "setsid", "unbuffer":
		return grammar{}, true
	case "sudo":
		const long = "auth-type chdir chroot close-from command-timeout group host login-class other-user prompt role " +
			"type user"
		return grammar{valued: "aCcDghpRrTtUu", longValued: long, assigns: true}, true
	case "doas", "pkexec":
		return grammar{valued: "aCu", longValued: "user"}, true
	case "env":
		return grammar{valued: "aCLPSUu", longValued: "argv0 chdir split-string unset", assigns: true}, true
	case "xargs":
		const long = "arg-file delimiter max-args max-chars max-procs process-slot-var"
		return grammar{valued: "adEIJLnPRSs", attached: "eil", longValued: long}, true
	case "parallel":
		return grammar{valued: "adEIjLNnPSs", longValued: "colsep delimiter jobs max-args"}, true
	case "exec":
		return grammar{valued: "a"}, true
	case "nice":
		return grammar{valued: "n", longValued: "adjustment"}, true
	case "ionice":
		return grammar{valued: "cnPpu", longValued: "class classdata pgid pid uid"}, true
	case "stdbuf":
		return grammar{valued: "eio", longValued: "error input output"}, true
	case "time":
		return grammar{valued: "fo", longValued: "format output"}, true
	case "caffeinate":
		return grammar{valued: "tw"}, true
	case "strace":
		return grammar{valued: "abEeIOoPpSsUuX", longValued: "attach env output trace user"}, true
	case "watch":
		return grammar{valued: "nqs", attached: "d", longValued: "equexit interval shotsdir"}, true
	case "timeout":
		return grammar{valued: "ks", longValued: "kill-after signal", operands: 1}, true
	case "chroot":
		return grammar{valued: "Ggu", longValued: "groups userspec", operands: 1}, true
	case "taskset":
		return grammar{operands: 1}, true
	case "flock":
		return grammar{valued: "Ew", longValued: "conflict-exit-code timeout wait", operands: 1}, true
	case "ssh":
		return grammar{valued: sshOptions.valued, operands: 1}, true
	}
	return grammar{}, false
}

type option struct {
	short byte
	long  string
	value Word
}

// isLong reports whether the option is this long one, or a shortened form of it.
func (o option) isLong(name string) bool { return o.long != "" && strings.HasPrefix(name, o.long) }

// options is a wrapper's own arguments, and the words after them.
type options struct {
	found       []option
	assignments []string
	rest        []Word
	// unsure is true if an expansion could move the place where rest starts.
	unsure bool
}

func readOptions(args []Word, g grammar) options {
	o := options{rest: args}
	for len(o.rest) > 0 {
		text := o.rest[0].Text
		if !strings.HasPrefix(text, "-") && (!g.plus || !strings.HasPrefix(text, "+")) {
			break
		}
		word := o.take()
		o.unsure = o.unsure || !word.Literal
		if text == "--" {
			break
		}
		if strings.HasPrefix(text, "--") {
			o.readLong(word, g)
		} else {
			o.readShort(word, g)
		}
	}
	for range g.operands {
		operand := o.take()
		o.unsure = o.unsure || operand.MayBeOption()
	}
	for g.assigns && len(o.rest) > 0 && strings.Contains(o.rest[0].Prefix, "=") {
		name, _, _ := strings.Cut(o.take().Text, "=")
		o.assignments = append(o.assignments, name)
	}
	return o
}

func (o *options) take() Word {
	if len(o.rest) == 0 {
		return literal("")
	}
	word := o.rest[0]
	o.rest = o.rest[1:]
	o.unsure = o.unsure || word.Several
	return word
}

func (o *options) readLong(word Word, g grammar) {
	name, value, attached := strings.Cut(word.Text[2:], "=")
	found := option{long: name, value: literal(value)}
	// A long option may be shortened. The flag --login is a name of its own, and not short for --login-class.
	if !attached && name != "login" && strings.Contains(" "+g.longValued, " "+name) {
		found.value = o.take()
	}
	o.found = append(o.found, found)
}

func (o *options) readShort(word Word, g grammar) {
	for i := 1; i < len(word.Text); i++ {
		letter, tail := word.Text[i], word.Text[i+1:]
		takesValue := strings.IndexByte(g.valued, letter) >= 0
		switch {
		case takesValue && tail == "":
			o.found = append(o.found, option{short: letter, value: o.take()})
		case takesValue || strings.IndexByte(g.attached, letter) >= 0:
			o.found = append(o.found, option{short: letter, value: literal(tail)})
			return
		default:
			o.found = append(o.found, option{short: letter})
		}
	}
}

func (o *options) has(short byte) bool {
	return slices.ContainsFunc(o.found, func(found option) bool { return found.short == short })
}

func (o *options) value(short byte, long string) (Word, bool) {
	for _, found := range o.found {
		if found.short == short || found.isLong(long) {
			return found.value, true
		}
	}
	return Word{}, false
}

// doubt adds an unknown command to the jobs if they may not be the ones that run.
func (o *options) doubt(jobs []job) []job {
	if o.unsure {
		return append(jobs, unknownJob(""))
	}
	return jobs
}
