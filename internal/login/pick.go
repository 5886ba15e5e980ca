package login

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"signoff/internal/lists"
)

// pick gives the logins that the flags name. Without such flags, the references choose, and else the environment.
func (s *sources) pick() ([]candidate, error) {
	picked, err := s.byFlags()
	if err != nil {
		return nil, err
	}
	if len(picked) == 0 {
		return s.byReferences()
	}
	for _, reference := range s.request.References {
		if !slices.ContainsFunc(picked, reference.fits) {
			return nil, s.noLoginFor(reference, picked)
		}
	}
	return picked, nil
}

func (s *sources) byFlags() ([]candidate, error) {
	var picked []candidate
	if s.request.All {
		picked = slices.Concat(s.own, s.kindgi, s.nameless, s.existingStores())
	}
	for _, name := range s.request.Profiles {
		profile, err := s.profile(name, s.own, s.kindgi)
		if err != nil {
			return nil, err
		}
		picked = append(picked, profile)
	}
	if s.request.Local {
		picked = append(picked, s.stores[0])
	}
	if s.request.All && len(picked) == 0 {
		return nil, ErrNone
	}
	if len(picked) == 0 && (s.request.URL != "" || s.request.Token != "") {
		return s.byDefault()
	}
	return picked, nil
}

// byReferences never sends a token to a link's host on the link's word: a login must already name that host.
func (s *sources) byReferences() ([]candidate, error) {
	usual, usualErr := s.byDefault()
	var picked []candidate
	hasLink, hasBareID := false, false
	for _, reference := range s.request.References {
		var among []candidate
		switch {
		case reference.Deployment != "":
			among = slices.Concat(usual, s.own, s.kindgi, s.nameless, s.existingStores())
		case reference.LinkBase == "":
			hasBareID = true
			continue
		case getenv(ProfileVariable) != "" && usualErr != nil:
			return nil, usualErr
		case getenv(ProfileVariable) != "":
			among = usual
		default:
			among = slices.Concat(usable(usual), s.own, usable(s.nameless))
		}
		at := slices.IndexFunc(among, reference.fits)
		if at < 0 {
			return nil, s.noLoginFor(reference, among)
		}
		picked = append(picked, among[at])
		hasLink = hasLink || reference.LinkBase != ""
	}
	if len(picked) == 0 {
		return usual, usualErr
	}
	// Beside NAME/ID, a bare id may well be meant for the usual login.
	if hasBareID && !hasLink && !errors.Is(usualErr, ErrNone) {
		return append(picked, usual...), usualErr
	}
	return picked, nil
}

// byDefault follows Kindgi's CLI. Where that has no login, it gives signoff's own profiles.
func (s *sources) byDefault() ([]candidate, error) {
	if name := getenv(ProfileVariable); name != "" {
		for _, variable := range []string{URLVariable, TokenVariable} {
			if getenv(variable) != "" {
				return nil, fmt.Errorf("%s and %s are both set, so it is not clear which runtime is meant: "+
					"unset one, or pass --profile", ProfileVariable, variable)
			}
		}
		profile, err := s.profile(name, s.kindgi, s.own)
		// A file that cannot be read may hold this name for another runtime.
		if err := cmp.Or(s.homeErr, err); err != nil {
			return nil, fmt.Errorf("%s: %w", ProfileVariable, err)
		}
		return []candidate{profile}, nil
	}
	switch {
	case !errors.Is(s.usual.err, ErrNone):
		return []candidate{s.usual}, nil
	case len(s.own) > 0:
		return s.own, nil
	case len(s.kindgi) > 0:
		return nil, fmt.Errorf("a profile of Kindgi's is used only when named: pass --profile (%s) or --all, or set %s",
			listNames(s.kindgi), ProfileVariable)
	}
	return nil, ErrNone
}

// profile finds a profile by name, looking in first before second. --token replaces its token.
func (s *sources) profile(name string, first, second []candidate) (candidate, error) {
	profile, found := findProfile(name, first)
	if !found {
		profile, found = findProfile(name, second)
	}
	if !found {
		return candidate{}, cmp.Or(s.homeErr, fmt.Errorf(
			"neither %s nor ~/.kindgi/config.json has a profile %q (they have: %s): check the name, or add it",
			s.request.Config.Path, name, listNames(slices.Concat(first, second))))
	}
	if s.request.URL != "" && !sameAddress(s.request.URL, profile.url) {
		return candidate{}, fmt.Errorf("--url is not the address of profile %s: leave one of the two out", profile.name)
	}
	if s.request.Token != "" && profile.url != "" {
		profile.token = s.request.Token
		profile.origin = "--token"
		profile.err = nil
	}
	return profile, nil
}

// findProfile ignores letter case, unless that is all that tells two profiles apart.
func findProfile(name string, profiles []candidate) (candidate, bool) {
	name = strings.TrimSpace(name)
	at := slices.IndexFunc(profiles, func(c candidate) bool { return c.profile == name })
	if at < 0 {
		at = slices.IndexFunc(profiles, func(c candidate) bool {
			return strings.EqualFold(c.profile, name) || strings.EqualFold(c.name, name)
		})
	}
	if at < 0 {
		return candidate{}, false
	}
	return profiles[at], true
}

func (s *sources) noLoginFor(reference Reference, among []candidate) error {
	if reference.Deployment != "" {
		return fmt.Errorf("no login in use is called %q (there is: %s): check the name and the flags",
			reference.Deployment, listNames(among))
	}
	remedy := "add a profile for it to " + s.request.Config.Path + ", or pass --url and --token"
	profiles := slices.Concat(s.own, s.kindgi)
	if at := slices.IndexFunc(profiles, reference.fits); at >= 0 {
		remedy = "pass --profile " + profiles[at].name
	}
	return fmt.Errorf("the link is for %s, which matches no login in use, so no token was sent: %s",
		reference.LinkBase, remedy)
}

func usable(candidates []candidate) []candidate {
	return lists.Filter(candidates, func(c candidate) bool { return c.err == nil })
}

func listNames(candidates []candidate) string {
	names := lists.Map(candidates, func(c candidate) string { return c.name })
	slices.Sort(names)
	return cmp.Or(strings.Join(slices.Compact(names), ", "), "none")
}
