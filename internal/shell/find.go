package shell

import (
	"slices"
	"strings"
)

// The words of find's expressions, in GNU and BSD. Any other is refused.
const (
	findWrites = "-delete -rm -fprint -fprint0 -fprintf -fls -cpio -ncpio -files0-from"
	findRuns   = "-exec -execdir -ok -okdir"
	findFlags  = "( ) ! , -a -and -o -or -not -print -print0 -ls -prune -quit -true -false -empty -readable -writable " +
		"-executable -nouser -nogroup -daystart -depth -d -follow -mount -xdev -noleaf -warn -nowarn -acl -xattr " +
		"-ignore_readdir_race -noignore_readdir_race -help --help -version --version"
	findTests = "-name -iname -path -ipath -wholename -iwholename -lname -ilname -regex -iregex -regextype -type -xtype " +
		"-size -perm -user -group -uid -gid -links -inum -samefile -fstype -context -flags -maxdepth -mindepth " +
		"-atime -ctime -mtime -Btime -amin -cmin -mmin -Bmin -used -newer -anewer -cnewer -mnewer -Bnewer -printf"
)

// findOffender reads a whole expression, since what is a test's value and what is an action depends on the order.
func findOffender(command *Command) (Word, bool) {
	args := command.Args()
	// inStep is true while each word is sure to play the part that it has here.
	inStep, inExpression := true, false
	for i := 0; i < len(args); i++ {
		arg := args[i]
		switch {
		case !arg.Literal && (inExpression || mayAct(arg)):
			return arg, true
		case !inExpression && isFindStart(arg):
			inStep = inStep && (arg.Literal || !arg.MayBeOption())
			continue
		case among(arg.Text, findFlags):
		case isFindTest(arg.Text) && i+1 < len(args):
			i++
			value := args[i]
			inStep = inStep && !value.Several
			if mayAct(value) && (value.Literal || !inStep) {
				return value, true
			}
		case among(arg.Text, findRuns):
			length := commandLength(args[i+1:])
			if length <= 0 {
				return arg, true
			}
			// A variable in the command could end it early, and hand the rest back to find.
			if word, found := first(args[i+1:i+1+length], mayAct); found {
				return word, true
			}
			inStep = false
			i += length + 1
		default:
			return arg, true
		}
		inExpression = true
	}
	return Word{}, false
}

// isFindStart reports whether a word can come before the expression: a folder, or an option such as -L.
func isFindStart(arg Word) bool {
	return !arg.Literal || among(arg.Text, "-H -L -P -E -X -d -s -x -O0 -O1 -O2 -O3") ||
		!strings.HasPrefix(arg.Text, "-") && !among(arg.Text, "( !")
}

func isFindTest(word string) bool {
	times, isNewer := strings.CutPrefix(word, "-newer")
	return among(word, findTests) || isNewer && len(times) == 2 && strings.Trim(times, "aBcmt") == ""
}

// mayAct reports whether a word is, or could become, an action that writes or runs.
func mayAct(arg Word) bool {
	return arg.MayBeOption() && slices.ContainsFunc(strings.Fields(findWrites+" "+findRuns), arg.MayBe)
}

// commandLength counts the words before the end of an -exec, or gives -1.
func commandLength(args []Word) int {
	for i, arg := range args {
		if arg.Literal && (arg.Text == ";" || arg.Text == "+" && i > 0 && args[i-1].Text == "{}") {
			return i
		}
	}
	return -1
}

// findJobs gives the commands after -exec and its like.
func findJobs(args []Word) []job {
	var jobs []job
	for i := range args {
		if !among(args[i].Text, findRuns) {
			continue
		}
		if len(jobs) == maxRepeats {
			return append(jobs, unknownJob(""))
		}
		// "-exec" may itself be the value of a test, as in -name -exec, so the words after it are read again.
		words := args[i+1:]
		length := commandLength(words)
		takesSeveral := length > 0 && words[length].Text == "+"
		if length >= 0 {
			words = words[:length]
		}
		// What find puts in starts with the folder that it searches, and so never with a dash.
		// BSD's -execdir puts in the bare name.
		prefix, movesAway := "{}", strings.HasSuffix(args[i].Text, "dir")
		if movesAway {
			prefix = ""
		}
		words = withPlaceholder(words, "{}", prefix)
		if takesSeveral {
			words[len(words)-1].Several = true
		}
		jobs = append(jobs, job{words: words, movesAway: movesAway})
	}
	return jobs
}

// startingPoints gives the folders that come before the expression.
func (r *reader) startingPoints() []Operand {
	end := 1 + slices.IndexFunc(r.Args(), func(arg Word) bool { return !isFindStart(arg) })
	count := slices.IndexFunc(r.Operands, func(operand Operand) bool { return operand.At >= end })
	if end > 0 && count >= 0 {
		return r.Operands[:count]
	}
	return r.Operands
}
