package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"signoff/internal/inspect"
	"signoff/internal/safetext"
	"signoff/internal/shell"
)

// The reasons that say no more than a reviewer sees anyway.
const (
	noMatch    = "no rule matches"
	hasFinding = "it has the finding"
)

// Judge gives the ruling on a call. Deny beats ask, ask beats allow, and no match means ask.
// The caller passes only the standing approvals that are in force for this agent's run and this tier.
func (s *Set) Judge(call Call, standing ...Standing) Ruling {
	return s.strictest(newJudgedCall(call), standing...)
}

func (s *Set) strictest(call *judgedCall, standing ...Standing) Ruling {
	if call.Tool == "" {
		return asking("a question is always for a person")
	}
	var strictest Ruling
	for i, version := range s.versions() {
		if ruling := version.judge(call, standing); i == 0 || ruling.isStricterThan(strictest) {
			strictest = ruling
		}
	}
	return strictest
}

// versions gives the set itself, and then the others that hold beside it. None is nil.
func (s *Set) versions() []*Set {
	if s == nil {
		return []*Set{{}}
	}
	versions := []*Set{s}
	for _, other := range s.others {
		versions = append(versions, cmp.Or(other, &Set{}))
	}
	return versions
}

func (r Ruling) isStricterThan(other Ruling) bool {
	order := []Verdict{Allow, Ask, Deny}
	byVerdict := slices.Index(order, r.Verdict) - slices.Index(order, other.Verdict)
	namesTheRule := r.Verdict == Ask && r.Rule != "" && other.Rule == ""
	return cmp.Or(byVerdict, r.Tier.Rank()-other.Tier.Rank()) > 0 || byVerdict == 0 && namesTheRule
}

func (s *Set) judge(call *judgedCall, standing []Standing) Ruling {
	if ruling, found := s.restrict(call); found {
		return ruling
	}
	switch {
	case s.broken:
		return asking("nothing is allowed while the rules file has a mistake")
	case call.AlwaysAsk:
		return asking("--always-ask names this tool")
	case call.HostReason != "":
		return asking(call.HostReason)
	}
	return s.allow(call, standing)
}

func asking(reason string) Ruling { return Ruling{Verdict: Ask, Reason: reason} }

// restrict finds the first rule that denies the call, or else the one that asks for the highest tier.
func (s *Set) restrict(call *judgedCall) (strictest Ruling, found bool) {
	for _, r := range s.strict {
		verdict, doubt := r.restriction(call)
		isStricter := verdict == Deny || verdict == Ask && (!found || r.tier.Rank() > strictest.Tier.Rank())
		if !isStricter {
			continue
		}
		found = true
		strictest = Ruling{Verdict: verdict, Rule: s.nameOf(r), Tier: r.tier, Reason: cmp.Or(r.reason, doubt)}
		if r.reason != "" && doubt != "" {
			strictest.Reason += " (" + doubt + ")"
		}
		if verdict == Deny {
			break
		}
	}
	return strictest, found
}

// restriction is what one deny or ask rule makes of a call, or "" if it does not apply.
func (r *rule) restriction(call *judgedCall) (verdict Verdict, doubt string) {
	if !r.names(call) {
		return "", ""
	}
	verdict = r.then
	switch r.touchesRepo(call) {
	case unlike:
		return "", ""
	case perhaps:
		verdict, doubt = Ask, "the folder in which it runs is not known"
	}
	if len(r.commands) > 0 {
		switch likeness, prefix := closest(r.commands, call.shell()); likeness {
		case unlike:
			return "", ""
		case perhaps:
			verdict, doubt = Ask, fmt.Sprintf("the line may run `%s`", prefix)
		}
	}
	// Otherwise a call could shake off the rule by sending "500" for 500.
	holds, err := r.when.HoldsForAny(call.mayBe)
	switch {
	case err != nil:
		return verdict, "its condition cannot be judged: " + err.Error()
	case !holds:
		return "", ""
	}
	return verdict, doubt
}

// allow rules on a call that nothing restricts.
func (s *Set) allow(call *judgedCall, standing []Standing) Ruling {
	candidates, whyNone := s.candidates(call, standing)
	if len(candidates) == 0 {
		return asking(whyNone + s.caveatOf(call))
	}
	if call.OutsideSandbox && !candidates.keep(func(r *rule) bool { return r.outsideSandbox }) {
		return asking("it would run outside the sandbox, and no matching rule has outside_sandbox = true")
	}
	if obstacle := call.obstacle(); obstacle != "" {
		return asking(obstacle)
	}
	line := call.shell()
	// A set judges what a redirect, a formatter or a build writes by where that lies.
	letsWrite := func(r *rule) bool { return r.builtin != nil && r.builtin.allows(shell.Working) }
	leftToSets := !line.beyondResults && slices.ContainsFunc(candidates, letsWrite)
	if line.beyond != "" && !leftToSets && !candidates.keep(func(r *rule) bool { return r.namesWhole(line) }) {
		return asking(line.beyond)
	}
	findings, unchecked := call.findings()
	if unchecked != "" {
		return asking(unchecked)
	}
	for _, finding := range findings {
		if !candidates.keep(accepts(finding.Word)) {
			return asking(fmt.Sprintf("%s %s (%s)", hasFinding, finding.Word, finding.Evidence))
		}
	}
	// A harmless command under sudo is no finding for a person, but a rule must still mean to allow it.
	if slices.ContainsFunc(line.all(), command.elevates) && !candidates.keep(accepts(inspect.Destructive)) {
		return asking(`it runs as another user, and no matching rule has findings = ["destructive"]`)
	}
	used, whyNot := cover(line, candidates)
	if whyNot == "" {
		return s.allowedBy(used)
	}
	if len(findings) > 0 {
		whyNot += " in a line with the finding " + string(findings[0].Word)
	}
	if call.OutsideSandbox {
		whyNot += " outside the sandbox"
	}
	return asking(whyNot + s.caveatOf(call))
}

// caveatOf ends a reason with what the call's hook found that keeps the sets from allowing it.
func (s *Set) caveatOf(call *judgedCall) string {
	if len(s.uses) == 0 || call.Place.Caveat == "" {
		return ""
	}
	return ": " + safetext.Clip(call.Place.Caveat, longestQuote)
}

func accepts(finding inspect.Word) func(*rule) bool {
	return func(r *rule) bool { return slices.Contains(r.findings, finding) }
}

// shortlist is the rules that may still allow a call.
type shortlist []*rule

// keep drops the rules that fail a test, and reports whether any is left.
func (s *shortlist) keep(passes func(*rule) bool) bool {
	*s = slices.DeleteFunc(*s, func(r *rule) bool { return !passes(r) })
	return len(*s) > 0
}

// candidates gives the allow rules, sets and standing approvals, in that order, that fit a call but for its commands.
func (s *Set) candidates(call *judgedCall, standing []Standing) (candidates shortlist, whyNone string) {
	whyNone = noMatch
	for _, r := range s.allowing {
		if !r.names(call) || !r.staysInRepo(call) || !r.fitsTool(call) {
			continue
		}
		holds, err := r.when.HoldsForAll(call.runsIn)
		if err != nil {
			whyNone = fmt.Sprintf("the condition of %s cannot be judged: %v", s.nameOf(r), err)
		} else if holds {
			candidates = append(candidates, r)
		}
	}
	candidates = append(candidates, s.builtinRules(call)...)
	for i := range standing {
		if r := standing[i].ruleFor(call); r != nil {
			candidates = append(candidates, r)
		}
	}
	return candidates, whyNone
}

func (s *Set) allowedBy(used []*rule) Ruling {
	ruling := Ruling{Verdict: Allow}
	var names, reasons []string
	for _, r := range used {
		names = append(names, s.nameOf(r))
		reasons = append(reasons, r.reason)
		if r.standing != nil {
			ruling.Standing = append(ruling.Standing, r.standing.ID)
		}
	}
	ruling.Rule = strings.Join(slices.Compact(names), " and ")
	ruling.Reason = joinGiven("; ", reasons...)
	return ruling
}
