package hook

import "signoff/internal/agent/hook/setup"

// Setup is what it takes to install the hook in the host, and to check on it.
func (h *Host) Setup() *setup.Host {
	host := &setup.Host{Name: h.Name, Title: h.Title, Format: h.settings, Gate: h.eventsFor(h.gate)}
	if h.skillGate.name != "" {
		host.Gate.Asking = append(host.Gate.Asking, h.skillGate.name)
	}
	if h.HasRelay() {
		host.Relay = h.eventsFor(h.relay)
	}
	return host
}

func (h *Host) eventsFor(asking event) setup.Events {
	events := setup.Events{Asking: []string{asking.name}}
	if !asking.tellsModel {
		events.Passing = h.afterEvents
	}
	return events
}

// runsAfterTools reports whether the settings have the hook that passes notes on.
func (h *Host) runsAfterTools() bool { return h.Setup().HasHookFor(h.afterEvents[0]) }
