package views

import (
	"signoff/internal/approval"
)

// setting says where a coding agent's call runs, and what its host would otherwise hold it back for.
func (w *writer) setting(e *approval.Entry) {
	place := e.Setting.Place
	if place.Folder != "" {
		var branch, worktree Text
		if place.Branch != "" {
			branch = Dim.Of("on ").And(Plain, place.Branch)
		}
		if place.Repo != place.Root {
			worktree = Dim.Of("a worktree of " + place.Short(place.Repo))
		}
		w.para(dotted(Dim.Of("in ").And(Plain, e.Folder()), branch, worktree))
	}
	if e.Setting.OutsideSandbox {
		w.para(Plain.Of("It asks to run outside the agent's sandbox."))
	}
	if e.Setting.HostReason != "" {
		w.para(Plain.Of("It needs a person because " + e.Setting.HostReason + "."))
	}
}
