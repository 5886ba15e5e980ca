package shell

import (
	"cmp"
	"slices"
	"strings"
)

// reader sorts the words of one command into options and operands. Nothing else in signoff does.
type reader struct {
	*Command
	// entries is those whose options hold, from the program's down to the last subcommand's.
	entries []*usage
	// next is the index of the next word, and rest that of the first word of the command that it runs.
	next, rest int
	// ended is true once the options have. If that may be a misreading, so is endInDoubt.
	ended, endInDoubt bool
	// inDoubt is true if the word before the next may take that as its value.
	inDoubt bool
	// counted is the operands so far that are no subcommand.
	counted int
	// offender is the first word that goes beyond the job, and open the first that could become any option.
	offender, open *Word
	// doesMoreThanWrite is true if an offender does other than write the files that the command names.
	doesMoreThanWrite bool
	// assigned is the variables that it sets for the command that it runs.
	assigned []Operand
	// replaced is true after one of the entry's instead options, and launches is what an option names to run.
	replaced bool
	launches *job
	// dashes is the index of the first --, or -1.
	dashes int
	// mayBeOther is true if the program may only share its name with the entry, which then vouches for no option.
	mayBeOther bool
}

func readWords(command *Command, program *usage) *reader {
	r := &reader{Command: command, next: 1, rest: len(command.Words)}
	r.dashes = slices.IndexFunc(r.Words, func(word Word) bool { return word.Text == "--" })
	r.mayBeOther = command.isOwn() && !program.does.Any(Task)
	r.enter(program)
	for r.next < r.rest {
		at, mayBeValue := r.next, r.inDoubt
		word := r.Words[at]
		r.next++
		r.inDoubt = false
		switch {
		case r.ended:
			r.afterOptions(at)
		case word.Literal && word.Text == "--":
			r.add(Option{Names: "--", At: at, Listed: true, Neutral: true}, plainOption)
			r.ended, r.endInDoubt = true, mayBeValue
		case r.isOption(at):
			r.option(at, mayBeValue)
		case word.firstPrefix != "" && r.splitOption(at, mayBeValue):
		default:
			r.operand(at, mayBeValue)
		}
	}
	slices.SortStableFunc(r.Options, func(a, b Option) int { return a.At - b.At })
	return r
}

// enter goes on with the entry of the program, or of a subcommand.
func (r *reader) enter(entry *usage) {
	if r.usage != nil && r.usage.shared != nil {
		r.entries[len(r.entries)-1] = r.usage.shared
	}
	r.entries = append(r.entries, entry)
	r.usage = entry
	r.Does |= entry.does
}

func (r *reader) styled(wanted style) bool {
	return slices.ContainsFunc(r.entries, func(entry *usage) bool { return entry.style&wanted != 0 })
}

func (r *reader) unlisted() unlistedKind {
	kind := guessed
	for _, entry := range r.entries {
		kind = cmp.Or(entry.unlisted, kind)
	}
	if kind != refused && r.mayBeOther {
		return guessed
	}
	return kind
}

func (r *reader) offend(word Word) {
	r.doesMoreThanWrite = true
	r.offendByWriting(word)
}

func (r *reader) offendByWriting(word Word) { r.offender = cmp.Or(r.offender, &word) }

// mayBeAnyOption notes a word that is not spelled out: `sort *` runs `sort -ofile` if a file has that name.
func (r *reader) mayBeAnyOption(word Word) {
	r.inDoubt, r.MayHaveAnyOption = true, true
	r.open = cmp.Or(r.open, &word)
}

func (r *reader) isOption(at int) bool {
	word := r.Words[at]
	switch {
	case word.Literal && word.Text == "-":
		return r.styled(assigns)
	case at == 1 && r.styled(bareFirst), r.styled(plus) && strings.HasPrefix(word.Prefix, "+"):
		return word.Prefix != ""
	}
	return strings.HasPrefix(word.Prefix, "-") || r.styled(pairs) && strings.Contains(word.Prefix, "=")
}

func (r *reader) option(at int, mayBeValue bool) {
	text := r.Words[at].Prefix
	if strings.HasPrefix(text, "--") || text == "-" || r.styled(whole|pairs) {
		r.wholeOption(at, mayBeValue)
	} else {
		r.group(at, mayBeValue)
	}
}

// splitOption reads a word such as --name=$x, and reports whether it is one. Any words may follow that option.
func (r *reader) splitOption(at int, mayBeValue bool) bool {
	word := r.Words[at]
	r.Words[at].Prefix = word.firstPrefix
	isOption := r.isOption(at)
	if isOption {
		r.mayBeAnyOption(word)
		r.option(at, mayBeValue)
		r.inDoubt = true
	}
	r.Words[at] = word
	return isOption
}

// wholeOption reads a word such as --name or --name=value.
func (r *reader) wholeOption(at int, mayBeValue bool) {
	word := r.Words[at]
	name, _, isAttached := strings.Cut(word.Prefix, "=")
	option := Option{Names: name, At: at}
	if isAttached {
		option.Value = word.from(len(name) + 1)
	} else if !word.Literal {
		r.mayBeAnyOption(word)
	}
	listed, isShortened := r.find(name), false
	if listed == nil && strings.HasPrefix(name, "--") && !r.styled(whole) {
		listed, isShortened = r.findShortened(name), true
	}
	switch {
	case listed == nil:
		r.inDoubt = !isAttached
		r.addUnlisted(option)
	case isShortened && !r.usage.takes.startsCommand():
		// It may be an option of its own that the table lacks, so it is not trusted with the next word.
		r.inDoubt = !isAttached
		r.addShortened(option, listed)
	default:
		if r.takesNext(listed) && !isAttached && word.Literal {
			option.Value = r.takeValue(mayBeValue)
			if among(name, r.usage.twoValues) {
				r.takeValue(mayBeValue)
			}
		}
		r.addListed(option, listed)
	}
}

// group reads a word such as -rf or -mtext.
func (r *reader) group(at int, mayBeValue bool) {
	word := r.Words[at]
	letters := word.Prefix
	start := 0
	if strings.IndexAny(letters, "-+") == 0 {
		start = 1
	}
	if r.unlisted() == guessed && r.find("-"+letters[start:min(start+1, len(letters))]) == nil {
		r.guess(at)
	}
	// After a letter that the table lacks, the rest of the word may be that letter's value.
	afterUnlisted := false
	for i := start; i < len(letters); i++ {
		name := "-" + letters[i:i+1]
		option := Option{Names: name, At: at}
		listed := r.find(name)
		switch {
		case letters[i] <= ' ' || letters[i] == '=':
			if r.unlisted() == refused {
				r.offend(word)
			}
			r.inDoubt = false
			i = len(letters)
		case strings.IndexByte(letters[start:i], letters[i]) >= 0:
		case listed == nil:
			afterUnlisted, r.inDoubt = true, true
			r.addUnlisted(option)
		case r.takesNext(listed) && i+1 == len(letters) && word.Literal:
			option.Value = r.takeValue(mayBeValue || afterUnlisted)
			r.addListed(option, listed)
		case listed.takesValue || listed.mayAttach:
			if i+1 < len(word.Text) {
				option.Value = word.from(i + 1)
			}
			// If what is attached turns out to be empty, the next word is the value.
			r.inDoubt = i+1 == len(letters) && !word.Literal
			r.addListed(option, listed)
			return
		default:
			r.inDoubt = false
			r.addListed(option, listed)
		}
	}
	if !word.Literal {
		r.mayBeAnyOption(word)
	}
}

func (r *reader) takesNext(listed *listedOption) bool {
	return listed.takesValue ||
		listed.mayTakeNumber && r.next < len(r.Words) && strings.Trim(r.Words[r.next].Text, "0123456789") == ""
}

// takeValue gives the next word as an option's value. If the option may itself be a value, so may that word not be.
func (r *reader) takeValue(inDoubt bool) Word {
	r.inDoubt = false
	if r.next == len(r.Words) {
		return Word{}
	}
	at := r.next
	value := r.Words[at]
	r.next++
	r.readAsOption(at, inDoubt)
	if value.Several || inDoubt && !value.Literal && value.MayBeOption() {
		r.mayBeAnyOption(value)
	}
	return value
}

// readAsOption gives a second reading to a word that starts with a dash, and was not taken for an option.
// What would go beyond the job always counts, since versions of a program differ on which options take a value.
func (r *reader) readAsOption(at int, mayBeOne bool) {
	if !strings.HasPrefix(r.Words[at].Prefix, "-") || r.Words[at].Text == "--" {
		return
	}
	second := reader{Command: &Command{Words: r.Words[:at+1], usage: r.usage}, entries: r.entries, next: at + 1}
	second.mayBeOther = r.mayBeOther
	second.option(at, true)
	if second.offender != nil {
		r.offend(*second.offender)
	}
	if mayBeOne {
		for _, option := range second.Options {
			option.Doubtful, option.Neutral, option.Moves = true, false, false
			r.Options = append(r.Options, option)
		}
		r.inDoubt = true
	}
}

func (r *reader) find(name string) *listedOption {
	if r.styled(whole) && strings.HasPrefix(name, "--") {
		name = name[1:]
	}
	for _, entry := range slices.Backward(r.entries) {
		if listed := entry.optionsByName()[name]; listed != nil {
			return listed
		}
	}
	return nil
}

// findShortened gives the long option that starts with a name. Of several, it gives the one that does the most.
func (r *reader) findShortened(start string) (found *listedOption) {
	for _, entry := range r.entries {
		for name, listed := range entry.optionsByName() {
			if strings.HasPrefix(name, start) &&
				(found == nil || cmp.Or(cmp.Compare(listed.role, found.role), cmp.Compare(found.names, listed.names)) > 0) {
				found = listed
			}
		}
	}
	return found
}

func (r *reader) add(option Option, role optionRole) {
	option.End, option.role = r.next, role
	r.Options = append(r.Options, option)
}

func (r *reader) addListed(option Option, listed *listedOption) {
	role := listed.role
	isSafe := option.Value.Literal &&
		(among(option.Value.Text, listed.safeValues) || role == writesOption && option.Value.Text == nullDevice)
	switch {
	case role.goesBeyond() && isSafe:
		role = plainOption
	case role == writesOption, role == inPlaceOption:
		r.offendByWriting(r.Words[option.At])
	case role.goesBeyond():
		r.offend(r.Words[option.At])
	}
	option.Names, option.Listed = listed.names, true
	option.Neutral = role == neutralOption && !r.mayBeOther && r.Words[option.At].Literal && !option.Value.Several
	option.Moves = role == movesOption
	r.add(option, role)
	for name := range strings.FieldsSeq(r.usage.instead) {
		r.replaced = r.replaced || option.Is(name)
	}
	if role == launchesOption {
		r.launch(option)
	}
}

// launch takes an option's value and the words after it for a command.
func (r *reader) launch(option Option) {
	r.launches = &job{words: slices.Insert(slices.Clone(r.Words[r.next:]), 0, option.Value), launched: true}
	// A module is only the table's program of the same name if that is a project's tool, as pytest and pip are.
	program := usageOf(option.Value.Text)
	r.launches.isScript = !program.does.Any(Task|Runs) && len(program.subcommands) == 0
	if r.next > option.At+1 {
		r.launches.at = option.At + 1
	}
	r.rest = r.next
}

// addShortened adds an option that may be short for a listed one, and is taken for that only where it does more.
func (r *reader) addShortened(option Option, listed *listedOption) {
	if listed.role != plainOption && listed.role != neutralOption && listed.role != rehearsesOption {
		r.addListed(option, listed)
		return
	}
	r.addUnlisted(option)
	r.Options[len(r.Options)-1].Names += "," + listed.names
}

func (r *reader) addUnlisted(option Option) {
	switch kind := r.unlisted(); {
	case kind == refused:
		r.offend(r.Words[option.At])
	case kind == guessed && (len(option.Names) > len("-x") || r.styled(whole)):
		r.guess(option.At)
	}
	r.add(option, plainOption)
}

// guess goes by the name of an option that the table lacks.
func (r *reader) guess(at int) {
	name, value, isAttached := strings.Cut(r.Words[at].Prefix, "=")
	if !isAttached && at+1 < len(r.Words) {
		value = r.Words[at+1].Text
	}
	if strings.HasPrefix(name, "-o") && name != "-o" && !among(name[1:], usualNames) && !r.styled(whole) {
		name, value = "-o", name[len("-o"):]
	}
	format, _, _ := strings.Cut(value, "=")
	choosesFormat := among(name, "-o --output") && among(format, outputFormats)
	if among(name, "--fix --write") {
		r.offendByWriting(r.Words[at])
	} else if strings.HasPrefix(name, "-") && among(strings.TrimLeft(name, "-"), usualNames) && !choosesFormat {
		r.offend(r.Words[at])
	}
}

// afterOptions reads a word that follows --.
func (r *reader) afterOptions(at int) {
	word := r.Words[at]
	r.operand(at, false)
	switch {
	case at >= r.rest:
	case r.endInDoubt && !word.Literal && word.MayBeOption():
		r.mayBeAnyOption(word)
	case r.endInDoubt || r.unlisted() == guessed:
		// A program such as npm hands these words on to another.
		r.readAsOption(at, true)
	}
}

func (r *reader) operand(at int, mayBeValue bool) {
	word := r.Words[at]
	operand := Operand{Word: word, At: at, MayBeValue: mayBeValue}
	if r.counted == 0 && len(r.usage.subcommands) > 0 && r.subcommand(operand) {
		return
	}
	if r.styled(assigns) && strings.Contains(word.Prefix, "=") {
		r.assigned = append(r.assigned, operand)
		if word.Several {
			r.mayBeAnyOption(word)
		}
		return
	}
	if r.startsCommand(at) {
		r.rest, r.inDoubt = at, mayBeValue
		return
	}
	if !r.ended && !word.Literal && word.MayBeOption() && !word.IsPipe() {
		r.mayBeAnyOption(word)
	}
	r.Operands = append(r.Operands, operand)
	r.counted++
	r.ended = r.ended || r.styled(optionsFirst)
}

// subcommand reads a word where one is due, and reports whether that is all there is to it.
func (r *reader) subcommand(operand Operand) bool {
	entry, names := r.usage.subcommand(operand.Word)
	switch {
	case entry != nil:
	case r.usage.takes != texts && (operand.Literal || !operand.MayBeOption()):
		return false
	case !operand.Literal, operand.MayBeValue, strings.HasPrefix(operand.Text, "+"):
		// The subcommand may be still to come, as it is after the +nightly of cargo.
		if !operand.Literal {
			r.offend(operand.Word)
		}
		operand.MayBeValue, r.inDoubt = true, !operand.Literal
		r.Operands = append(r.Operands, operand)
		return true
	default:
		entry = &unknownSubcommand
	}
	operand.Role, operand.names, operand.Omissible = Subcommand, names, entry.style&omissible != 0
	r.Operands = append(r.Operands, operand)
	r.enter(entry)
	return true
}

// startsCommand reports whether an operand is the first word of what the command runs.
func (r *reader) startsCommand(at int) bool {
	switch {
	case !r.usage.takes.startsCommand() || r.replaced:
		return false
	case r.styled(afterDashes) && r.dashes >= 0:
		return at > r.dashes
	}
	return r.counted >= r.usage.skips
}

func (r *reader) hasRole(role optionRole) bool {
	return slices.ContainsFunc(r.Options, func(option Option) bool { return option.role == role })
}
