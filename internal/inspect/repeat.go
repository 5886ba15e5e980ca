package inspect

import (
	"path"
	"slices"
	"strings"

	"signoff/internal/jsonvalue"
	"signoff/internal/shell"
)

// This file says when one call repeats another, and when that is worth a finding.

// Gist is what a call does, apart from what its author says about it.
type Gist struct {
	// Identity is that of the call without its remarks.
	Identity Identity
	// Remarks names the arguments that were left out.
	Remarks string
	// Pays is true if the call has both a sum of money and an id.
	Pays bool
}

// gistOf reads the gist of a call whose identity is known.
// No standing approval goes by it, since a remark may matter to the tool.
func gistOf(tool string, arguments jsonvalue.Value, identity Identity) Gist {
	members, all := arguments.List(maxMembers)
	if arguments.Type != jsonvalue.Object || !all {
		return Gist{Identity: identity}
	}
	if slices.ContainsFunc(members, holdsCommand) {
		members = slices.DeleteFunc(members, isRemark)
	}
	gist := Gist{Identity: identity, Pays: pays(arguments)}
	var kept []jsonvalue.Value
	var remarks []string
	for _, member := range members {
		if explains(member, gist.Pays) {
			remarks = append(remarks, member.Key)
		} else {
			kept = append(kept, member)
		}
	}
	// Where nothing else is said, the remark is the call.
	if len(remarks) > 0 && len(kept) > 0 {
		gist.Identity = identifyMembers(tool, kept)
		gist.Remarks = strings.Clone(brief(strings.Join(remarks, " or ")))
	}
	return gist
}

// explains reports whether an argument only says why a call is made. Beside a sum of money, any note does.
func explains(member jsonvalue.Value, pays bool) bool {
	const longestRemark = 400
	if member.Type != jsonvalue.String || len(member.Text) > longestRemark {
		return false
	}
	words := nameWords(member.Key)
	return lastAmong(words, "description explanation justification reason rationale purpose intent why thought") ||
		pays && lastAmong(words, "note notes comment comments memo message remark remarks")
}

func pays(arguments jsonvalue.Value) bool {
	var hasSum, hasID bool
	left := maxFields
	for value := range arguments.Walk() {
		left--
		if left < 0 || hasSum && hasID {
			break
		}
		if amount, isAmount := Amount(value); isAmount && IsMoney(value.Key) {
			hasSum = hasSum || amount != 0
		} else {
			hasID = hasID || isID(value.Key, value) || destination(value) != ""
		}
	}
	return hasSum && hasID
}

// isRoutine reports whether a call is of the work that agents do again and again, at no risk of doing it twice:
// a change to a file, a query, or a command that sends nothing.
func (r *LineReader) isRoutine(arguments jsonvalue.Value) bool {
	if arguments.Type != jsonvalue.Object {
		return false
	}
	parts, _ := Parts(arguments, "")
	routine := false
	for _, part := range parts {
		switch {
		case part.Kind == Edit || part.Kind == Patch || part.Kind == Code && part.File != "":
			routine = true
		case part.Kind == SQL && addsRows(part.Value.Text):
			return false
		case part.Kind == Shell && slices.ContainsFunc(r.ScriptOf(part).Commands, sends):
			return false
		case part.Kind == SQL || part.Kind == Shell:
			routine = true
		}
	}
	return routine
}

// addsRows also holds for an update, which may add to a number, and for a procedure.
func addsRows(sql string) bool {
	words := nameWords(strings.ToLower(sql[:min(len(sql), maxScriptBytes)]))
	return anyAmong(words, "insert update merge copy call exec execute")
}

// sends reports whether a command may make something a second time elsewhere, such as a message, a payment or a row.
func sends(command shell.Command) bool {
	const verbs = "send post publish create comment submit pay refund charge transfer invoke trigger dispatch"
	if len(command.Words) == 0 {
		return false
	}
	words, _ := shell.Texts(command.Words)
	program, arguments := path.Base(words[0]), words[1:]
	switch {
	case Among(program, "mail mailx sendmail mutt msmtp"):
		return true
	case Among(program, "curl wget http https xh"):
		return slices.ContainsFunc(arguments, sendsBody)
	case Among(program, "psql mysql mariadb sqlite3 sqlcmd duckdb"):
		return addsRows(command.Source)
	case command.OnlyReads():
		return false
	}
	// The verb is in the program's name, or in a subcommand before any option.
	for i, word := range words[:min(len(words), 4)] {
		if strings.HasPrefix(word, "-") {
			break
		}
		isFile := i > 0 && strings.ContainsAny(word, "/. ")
		if !isFile && anyAmong(nameWords(path.Base(word)), verbs) {
			return true
		}
	}
	return false
}

func sendsBody(option string) bool {
	name, _, _ := strings.Cut(option, "=")
	return strings.HasPrefix(name, "-d") || strings.HasPrefix(name, "--data") || strings.HasPrefix(name, "--post") ||
		Among(name, "-F --form --json POST PATCH -XPOST -XPATCH") || strings.HasSuffix(option, "=POST")
}
