package rules

import (
	"cmp"
	"net/url"
	"path"
	"strings"

	"signoff/client"
	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
	"signoff/internal/shell"
)

// This file has the scopes of calls that run no shell line.

// startingTools search the web or start a subagent, whose own calls are judged one by one.
const startingTools = "WebSearch google_web_search Agent Task spawn_agent"

// coversOfTool gives two ways to cover calls like this one. whyNot holds if the first does not allow it.
func coversOfTool(call *judgedCall) (narrow, wide client.Cover, whyNot string) {
	files := plainFilesOf(call)
	switch host := fetchedHost(call); {
	case call.Server != "" || inspect.Among(call.Tool, noteTools+" "+startingTools):
		return client.Cover{WholeTool: !call.arguments.HasItem(holdsCode)}, wide, "the tool runs any code that it is given"
	case host != "":
		return client.Cover{Site: host}, wide, ""
	case len(files) == 0:
		return narrow, wide, "signoff cannot tell which other calls would do no more"
	case files[0].Use == shell.Written:
		return client.Cover{Edits: true}, wide, "it changes a protected file, or one outside the repository"
	}
	at := siteOf(call.Call, "")
	folder, _ := at.resolve(files[0].Path)
	if !isSearch(call) {
		folder = path.Dir(folder)
	}
	if client.Within(folder, at.repository) {
		wide.Reads = at.repository
	}
	if folder == at.repository || !mayHoldLogins(folder, at) {
		narrow.Reads = folder
	}
	return narrow, wide, cmp.Or(call.Place.Caveat, "it reads credentials, or a folder that may hold some")
}

func holdsCode(argument jsonvalue.Value) bool {
	return hasKey(argument, "code", "script", "expression", "function")
}

// mayHoldLogins is true of the home folder and those round it, of the system's own, and of such as ~/.config.
func mayHoldLogins(folder string, at site) bool {
	isSettings := path.Dir(folder) == at.place.Home && strings.HasPrefix(path.Base(folder), ".")
	isSystems := path.Dir(folder) == "/" && folder != "/tmp" || client.Within(folder, "/proc")
	return isEverywhere(folder) || client.Within(at.place.Home, folder) || isSettings || isSystems
}

func isSearch(call *judgedCall) bool {
	tool, _ := fileToolNamed(call.Tool)
	return tool.searches
}

// fetchedHost gives the one site that a host's own tool fetches from, with its port, or "".
func fetchedHost(call *judgedCall) (host string) {
	if call.Server != "" || !inspect.Among(call.Tool, "WebFetch web_fetch") {
		return ""
	}
	addresses := strings.Fields(call.arguments.Get("url").Text)
	if call.Tool == "web_fetch" {
		// Gemini CLI fetches each address in the prompt.
		for word := range strings.FieldsSeq(call.arguments.Get("prompt").Text) {
			if strings.Contains(word, "://") {
				addresses = append(addresses, word)
			}
		}
	}
	for _, written := range addresses {
		address, err := url.Parse(written)
		if err != nil || address.Host == "" || address.User != nil || !inspect.Among(address.Scheme, "http https") ||
			host != "" && !strings.EqualFold(host, address.Host) {
			return ""
		}
		host = strings.ToLower(address.Host)
	}
	return host
}
