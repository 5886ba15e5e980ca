package effects

import (
	"slices"
	"strings"

	"signoff/internal/inspect"
	"signoff/internal/shell"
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
func findOffender(args []shell.Word) (shell.Word, bool) {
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
		case inspect.Among(arg.Text, findFlags):
		case isFindTest(arg.Text) && i+1 < len(args):
			i++
			value := args[i]
			inStep = inStep && !value.Several
			if mayAct(value) && (value.Literal || !inStep) {
				return value, true
			}
		case inspect.Among(arg.Text, findRuns):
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
	return shell.Word{}, false
}

// isFindStart reports whether a word can come before the expression: a folder, or an option such as -L.
func isFindStart(arg shell.Word) bool {
	return !arg.Literal || inspect.Among(arg.Text, "-H -L -P -E -X -d -s -x -O0 -O1 -O2 -O3") ||
		!strings.HasPrefix(arg.Text, "-") && !inspect.Among(arg.Text, "( !")
}

func isFindTest(word string) bool {
	times, isNewer := strings.CutPrefix(word, "-newer")
	return inspect.Among(word, findTests) || isNewer && len(times) == 2 && strings.Trim(times, "aBcmt") == ""
}

// mayAct reports whether a word is, or could become, an action that writes or runs.
func mayAct(arg shell.Word) bool {
	return arg.MayBeOption() && slices.ContainsFunc(strings.Fields(findWrites+" "+findRuns), arg.MayBe)
}

// commandLength counts the words before the end of an -exec, or gives -1.
func commandLength(args []shell.Word) int {
	for i, arg := range args {
		if arg.Literal && (arg.Text == ";" || arg.Text == "+" && i > 0 && args[i-1].Text == "{}") {
			return i
		}
	}
	return -1
}
