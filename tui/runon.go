package tui

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"signoff/client"
	"signoff/internal/deployment"
	"signoff/keymap"
	"signoff/views"
)

const (
	// A person may think this long before the next line of a rationale that they believe to be open.
	// Where Shift+Enter does add a line, only a habit of pressing plain Enter is left, and that comes quickly.
	thinkingTime           = 15 * time.Second
	thinkingTimeShiftEnter = 2 * time.Second
	// The letters of a word come closer together than this. Where between the two depends on the typist.
	shortestWordGap = 500 * time.Millisecond
	longestWordGap  = 2 * time.Second
	// rest is a pause after which the reject key is more likely a key than the start of a word.
	rest = 2 * time.Second
)

// recorded says that a step has recorded. If a rationale was typed in it, more of that may follow.
type recorded struct {
	typed bool
	// drafts is where such text is kept.
	drafts *deployment.Drafts
}

func (recorded) isAction() {}

// runOnWatch tells keys from the next line of a rationale that was sent too early. Many terminals send
// Shift+Enter as Enter, and the "a" of "ask first" would then open the step that the next Enter records.
type runOnWatch struct {
	// until is zero while nothing is watched.
	until        time.Time
	thinkingTime time.Duration
	drafts       *deployment.Drafts
	// depth is the number of screens that were open when the watch began.
	depth int
	// typed is the characters since then, and typedAt when the latest came.
	typed   string
	typedAt time.Time
	// pace is the usual time between this person's characters.
	pace time.Duration
	// rested is true if the latest key came after a rest. lastKeyAt is when it came.
	rested    bool
	lastKeyAt time.Time
	// onTrial is a rejection that was opened after a rest, until the first word in it tells whether it was meant.
	onTrial *step
	// takeBackInput numbers a take-back key that waits to see whether a word goes on from it, or is 0.
	takeBackInput int
}

func (w *runOnWatch) begin(sent recorded, depth int, shiftEnter bool) {
	*w = runOnWatch{pace: w.pace, drafts: sent.drafts, depth: depth, thinkingTime: thinkingTime, lastKeyAt: time.Now()}
	if shiftEnter {
		w.thinkingTime = thinkingTimeShiftEnter
	}
	if sent.typed {
		w.until = time.Now().Add(w.thinkingTime)
	}
}

func (w *runOnWatch) end() {
	w.until = time.Time{}
	w.onTrial = nil
	w.takeBackInput = 0
}

func (w *runOnWatch) active() bool { return time.Now().Before(w.until) }

func (w *runOnWatch) wordGap() time.Duration {
	return min(max(3*w.pace, shortestWordGap), longestWordGap)
}

// noteCharacter reports whether a character came as soon after the last as letters of a word do.
func (w *runOnWatch) noteCharacter(inField bool) (inWord bool) {
	gap := time.Since(w.typedAt)
	inWord = gap < w.wordGap()
	if inField && gap < longestWordGap {
		w.pace = (3*w.pace + gap) / 4
	}
	w.typedAt = time.Now()
	return inWord
}

// catchRunOn reports whether it took the key, because that is or may be more of the last rationale.
func (a *app) catchRunOn(key tea.KeyPressMsg, pressed keymap.Action) bool {
	w := &a.runOn
	afterRest := w.rested
	w.rested = time.Since(w.lastKeyAt) >= rest
	w.lastKeyAt = time.Now()
	afterTakeBack := w.takeBackInput != 0 && w.takeBackInput == a.enter.inputs-1
	switch {
	case afterTakeBack && (key.Text == "" || pressed == keymap.TakeBack):
		// No word goes on like this. The key is spent, since it was not meant for the step that comes back.
		a.do(takeBack{})
		return pressed != keymap.Interrupt
	case w.onTrial != nil:
		return a.tryFirstWord(key, pressed)
	}
	if key.Text == "" {
		// No text has an arrow, a Tab or an Esc in it, so the person is looking at the screen.
		if key.Code != tea.KeyEnter && key.Code != tea.KeyBackspace && pressed != keymap.NewLine {
			w.end()
		}
		return false
	}
	inWord := w.noteCharacter(a.field() != nil)
	if !w.active() {
		return false
	}
	before := w.typed
	w.typed += key.Text
	w.until = time.Now().Add(w.thinkingTime)

	opened, inStep := a.top().(*step)
	switch {
	case a.top().scope() == keymap.Search:
		return false
	case inStep && !continuesWord(before, key.Text, inWord):
		w.end()
		return false
	case inStep && afterRest && opened.verdict == client.Reject && opened.rationale.text == "" && key.Text != " ":
		w.onTrial = opened
		w.typed = before
		return false
	case pressed == keymap.None, pressed == keymap.TakeBack && inWord:
		a.captureRunOn(before)
	case pressed == keymap.TakeBack:
		w.takeBackInput = a.enter.inputs
		// The key came in time, and must still be in time when it acts.
		a.batchLog.postpone(time.Now().Add(w.wordGap() + shortestWordGap))
		a.do(after(w.wordGap(), delayedKeyMsg{a.enter.inputs, key, pressed}))
	case slices.Contains([]keymap.Action{keymap.Quit, keymap.Stop, keymap.Bell, keymap.SaveBundle}, pressed):
		a.do(after(w.wordGap(), delayedKeyMsg{a.enter.inputs, key, pressed}))
	default:
		a.status.flash = nil
		a.dispatch(key, pressed)
		// The last letter of "be" opens a step just as the first of "eggs" does.
		if _, confirms := a.top().(confirmer); confirms && inWord {
			a.captureRunOn(w.typed)
		}
	}
	return true
}

// tryFirstWord lets the first word of a rationale into its field. At the word's end it ends the watch,
// or else takes the word out again as typing that ran on. It reports whether it took the key.
func (a *app) tryFirstWord(key tea.KeyPressMsg, pressed keymap.Action) bool {
	w := &a.runOn
	field := w.onTrial.rationale
	endsLine := key.Code == tea.KeyEnter || pressed == keymap.NewLine
	switch {
	case key.Code == tea.KeyBackspace || strings.ContainsFunc(key.Text, unicode.IsLetter):
		return false
	case key.Text == "" && !endsLine:
		w.end()
		return false
	}
	a.do(field.settle())
	if field.text == "" || startsRationale(field.text) {
		w.end()
		return false
	}
	asKeys := w.typed
	w.typed += field.text + key.Text
	if endsLine {
		w.typed += "\n"
	}
	field.pick("")
	a.captureRunOn(asKeys)
	return true
}

// openers is words that often start a rationale, though a word that starts with r could go on as they begin.
var openers = strings.Fields(`a about account after again against agent already also always amount another ask
	empty error exceeds excessive expired has have he high hold how i if in incomplete incorrect instead insufficient
	invalid irreversible is it its old only order our out outdated outside over unauthorised unauthorized unclear unknown
	unnecessary unneeded unrelated unsafe unverified use user you your`)

// startsRationale reports whether a word stands alone, and is not the rest of one such as "really", "rm" or "rsync".
func startsRationale(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	switch {
	case !unicode.Is(unicode.Latin, first):
		return true
	case strings.ContainsRune("bcdfgjklmnpqstvwx", first):
		return strings.ContainsAny(word, "aeiouy") && !slices.Contains([]string{"sync", "spec", "bac", "clone", "mdir"}, word)
	}
	return slices.Contains(openers, word)
}

// continuesWord reports whether a step's first character belongs with the key that opened the step.
// A capital starts a rationale of its own, except in the likes of eBay and eSIM.
func continuesWord(before, first string, inWord bool) bool {
	capital := strings.ContainsFunc(first, unicode.IsUpper) && !strings.HasSuffix(before, "e")
	return first == " " || inWord && !capital
}

// delayedKeyMsg is a key that cannot be taken back, such as the "q" of "quite". It acts only if no input followed it.
type delayedKeyMsg struct {
	input   int
	key     tea.KeyPressMsg
	pressed keymap.Action
}

// captureRunOn turns all that follows into text. asKeys is the start of it, which has acted as keys.
func (a *app) captureRunOn(asKeys string) {
	w := &a.runOn
	w.end()
	offer := ""
	if opened, inStep := a.top().(*step); inStep {
		offer = opened.describe().Question
	}
	a.status.flash = nil
	a.do(openScreen{newRunOnScreen(a.display.theme, w.drafts, w.typed, asKeys, offer)})
}

// leaveRunOn closes the run-on screen. With forStep, its text goes into the step below after all.
type leaveRunOn struct {
	forStep bool
	text    string
}

func (leaveRunOn) isAction() {}

func (a *app) leaveRunOn(leave leaveRunOn) {
	if leave.forStep {
		a.close(a.top())
		a.do(a.field().paste(leave.text))
		return
	}
	a.closeDownTo(min(a.runOn.depth, len(a.stack)-1))
	a.do(say(views.Dim, "Your text is kept: in a step, "+keymap.Key(keymap.Recall)+" brings it back."))
}
