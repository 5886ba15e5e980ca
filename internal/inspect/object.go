package inspect

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"signoff/internal/jsonvalue"
	"signoff/internal/shell"
)

// Object is a thing that a call acts on. Calls of any tool that act on the same thing have the same key.
type Object struct {
	// Name is its id or its path, as the call has it.
	Name string
	key  string
}

const (
	maxObjects = 4
	// ownerWords name whose thing a call acts on. They are its object only where it names nothing else.
	ownerWords = "user customer client member owner tenant org organization workspace project team agent"
	// settingKeys say where a number or a relative path counts.
	settingKeys = "owner repo repository project projectid database table bucket"
	// verbKeys choose among the jobs of a tool that has several.
	verbKeys = "action operation op method mode command subcommand"
)

// objectsOf gives the files that a call names, or else its ids.
func objectsOf(parts []Part, ids []Object, folder string) []Object {
	var objects []Object
	add := func(file string) {
		const longestPath = 1024
		if len(objects) < maxObjects && file != "" && len(file) <= longestPath && file != "/dev/null" {
			object := Object{Name: strings.Clone(file), key: "file " + settingOf(parts) + inFolder(folder, file)}
			objects = appendNew(objects, object, maxObjects)
		}
	}
	for _, part := range parts {
		switch part.Kind {
		case Shell:
			return nil
		case Path:
			add(part.Value.Text)
		case Patch:
			for line := range PatchLines(part.Value.Text) {
				add(patchedFile(line))
			}
		}
	}
	if len(objects) > 0 {
		return objects
	}
	return ids
}

// idObjects gives a call's first id, those of the same kind, and the one that its tool is named after.
func idObjects(tool toolName, parts []Part) []Object {
	var ids members
	for _, part := range parts {
		value := part.Value
		isOne := part.Kind == Recipient && isShort(value) || part.Kind == Plain && isID(value.Key, value)
		if isOne && withoutNew(value.Key) == value.Key && !isSecret(value.Key, value) {
			ids = append(ids, value)
		}
	}
	kindOf := func(id jsonvalue.Value) string { return cmp.Or(lastOf(nounsOf(id.Key)), tool.noun()) }
	rank := func(id jsonvalue.Value) int {
		switch {
		case kindOf(id) == tool.noun():
			return 0
		case paysWith(id.Key):
			return 3
		case Among(kindOf(id), ownerWords):
			return 1
		case !isKeyedAsID(id):
			return 2
		}
		return 0
	}
	slices.SortStableFunc(ids, func(a, b jsonvalue.Value) int { return rank(a) - rank(b) })
	var objects []Object
	for _, id := range ids {
		if kind := kindOf(id); len(objects) < maxObjects && (kind == kindOf(ids[0]) || kind == tool.noun()) {
			key := "id " + bare(id.Text)
			if !isDistinct(id.Text) {
				key = settingOf(parts) + kind + " " + key
			}
			objects = append(objects, Object{Name: strings.Clone(id.Text), key: key})
		}
	}
	return objects
}

func settingOf(parts []Part) string { return valuesAt(parts, settingKeys) }

// valuesAt joins the short values under some keys, in the order of those keys.
func valuesAt(parts []Part, keys string) string {
	var values strings.Builder
	for key := range strings.SplitSeq(keys, " ") {
		at := slices.IndexFunc(parts, func(part Part) bool { return part.Kind == Plain && PlainKey(part.Value.Key) == key })
		if at >= 0 && isShort(parts[at].Value) {
			values.WriteString(parts[at].Value.Text + "\n")
		}
	}
	return values.String()
}

// jobOf is equal for calls that are really alike: those of one tool that run the same programs and subcommands,
// begin their statements alike, or write the same type of file, and that are destructive or not alike.
func (r *LineReader) jobOf(call *Call, parts []Part) Identity {
	jobs := []string{valuesAt(parts, verbKeys)}
	for _, part := range parts {
		switch part.Kind {
		case Shell:
			programs, ok := r.programsOf(part)
			if !ok {
				return call.Identity
			}
			jobs = append(jobs, programs...)
		case SQL:
			jobs = append(jobs, statementsOf(part.Value.Text)...)
		case Path:
			jobs = append(jobs, brief(path.Ext(part.Value.Text)), sensitiveFile(part.Value.Text))
		case Plain:
			if leavesSandbox(part.Value) {
				jobs = append(jobs, "outside the sandbox")
			} else if strings.Contains(part.Value.Text, "://") {
				jobs = append(jobs, destination(part.Value))
			}
		}
	}
	if slices.Contains(WordsOf(call.Findings), Destructive) {
		jobs = append(jobs, string(Destructive))
	}
	slices.Sort(jobs)
	return Identify(call.Tool, jsonvalue.OfString(strings.Join(slices.Compact(jobs), "\x00")))
}

// programsOf names the commands of a line that do something, or else those that read. A pipe into tail is no news.
func (r *LineReader) programsOf(part Part) ([]string, bool) {
	const longestLine = 8 << 10
	if len(part.Value.Text)+len(part.With.Text) > longestLine {
		return nil, false
	}
	script := r.ScriptOf(part)
	var acting, reading []string
	for _, command := range script.Commands {
		job := command.Name()
		for _, operand := range command.Operands {
			if operand.Role == shell.Subcommand || operand.Role == shell.NamedTask || operand.Role == shell.ShellScript {
				job += " " + operand.Text
			}
		}
		if length := command.JobLength(); length > 1 && !strings.HasSuffix(job, command.Words[length-1].Text) {
			job += " " + command.Words[length-1].Text
		}
		writes := slices.ContainsFunc(command.Redirects, func(redirect shell.Redirect) bool {
			return redirect.Kind == shell.Writes && redirect.Target.Text != "/dev/null"
		})
		switch {
		case len(command.Words) > 0 && job == "":
			return nil, false
		case writes || !command.OnlyReads():
			acting = append(acting, job)
		case job != "cd" && len(command.Piped) == 0:
			reading = append(reading, "reads with "+job)
		}
	}
	if len(acting) == 0 {
		return reading, script.Err == nil
	}
	return acting, script.Err == nil
}

// statementsOf gives each statement's verb, and the table of one that changes something.
func statementsOf(sql string) []string {
	const longestRead = 8 << 10
	var statements []string
	for statement := range strings.SplitSeq(strings.ToLower(sql[:min(len(sql), longestRead)]), ";") {
		words := strings.Fields(strings.ReplaceAll(statement, "(", " "))
		words = slices.DeleteFunc(words, func(word string) bool { return Among(word, "from into table if not exists") })
		if len(words) > 1 && words[0] != "select" {
			statements = append(statements, words[0]+" "+words[1])
		} else if len(words) > 0 {
			statements = append(statements, words[0])
		}
	}
	return statements
}
