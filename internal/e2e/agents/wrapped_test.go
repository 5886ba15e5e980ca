package agents_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// wrappedServerArgument turns the test binary into the MCP server that signoff stands in front of.
const wrappedServerArgument = "wrapped-server"

const (
	wrappedHello = `"capabilities":{"tools":{}},"serverInfo":{"name":"pay","version":"1"},"instructions":"Be careful."`
	wrappedTools = `
{"name":"stripe_charge","description":"Charges a card.","inputSchema":{"type":"object"},
	"annotations":{"destructiveHint":false}},
{"name":"stripe_refund","inputSchema":{"type":"object"},"outputSchema":{"type":"object","required":["cents"]}},
{"name":"report","inputSchema":{"type":"object"},"execution":{"taskSupport":"required"}},
{"name":"echo","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true},"futureField":1.10}`
	wrappedTask = `"taskId":"t1","ttl":null,"createdAt":"2027-01-01T00:00:00Z","lastUpdatedAt":"2027-01-01T00:00:00Z"`
)

// wrapped speaks literal JSON, and writes the params of each call that it runs to a log.
type wrapped struct {
	lines *bufio.Scanner
	log   *os.File
	tools string
	// result is that of the last call, and stuck the id of one that waits for test/finish.
	result, stuck string
}

func serveWrapped(logPath string) {
	log, err := os.OpenFile(logPath, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		panic(err)
	}
	w := wrapped{lines: bufio.NewScanner(os.Stdin), log: log, tools: strings.ReplaceAll(wrappedTools, "\n", "")}
	w.lines.Buffer(nil, 8<<20)
	for w.lines.Scan() {
		request := gjson.Parse(w.lines.Text())
		reply := w.handle(request)
		if id := request.Get("id"); id.Exists() && reply != "" {
			printMessage(`"id":` + id.Raw + "," + reply)
		}
	}
}

func printMessage(fields string) { fmt.Println(`{"jsonrpc":"2.0",` + fields + "}") }

func (w *wrapped) handle(request gjson.Result) (reply string) {
	switch params := request.Get("params"); request.Get("method").Str {
	case "initialize":
		return `"result":{"protocolVersion":` + params.Get("protocolVersion").Raw + "," + wrappedHello + "}"
	case "tools/list":
		return `"result":{"tools":[` + w.tools + "]}"
	case "tools/call":
		return w.call(request)
	case "tasks/get", "tasks/result":
		return w.task(request)
	case "test/finish":
		printMessage(`"id":` + w.stuck + `,"result":` + w.result)
	case "test/add-tool":
		w.tools += `,{"name":` + params.Get("name").Raw + "}"
		printMessage(`"method":"notifications/tools/list_changed"`)
	case "test/environment":
		return fmt.Sprintf(`"result":{"variables":%q}`, strings.Join(os.Environ(), " "))
	case "test/ask-the-client":
		printMessage(`"id":"s1","method":"roots/list"`)
		w.lines.Scan()
		return `"result":` + gjson.Get(w.lines.Text(), "result").Raw
	case "test/print":
		fmt.Println(strings.Repeat(params.Get("text").Str, max(int(params.Get("times").Int()), 1)))
	case "test/stall":
		fmt.Fprintln(os.Stderr, "stalled")
		time.Sleep(patience)
	case "test/crash-with-helper":
		helper := exec.Command("/bin/sleep", "30")
		helper.Stdin, helper.Stdout, helper.Stderr = os.Stdin, os.Stdout, os.Stderr
		if err := helper.Start(); err != nil {
			panic(err)
		}
		os.Exit(1)
	case "test/crash":
		os.Exit(1)
	}
	return `"error":{"code":-32601,"message":"no such method"}`
}

func (w *wrapped) call(request gjson.Result) (reply string) {
	params := request.Get("params")
	fmt.Fprintln(w.log, params.Raw)
	w.result = `{"content":[{"type":"text","text":"ran"}],"isError":false}`
	if params.Get("arguments.fail").Bool() {
		w.result = `{"content":[{"type":"text","text":"card declined"}],"isError":true}`
	}
	if token := params.Get("_meta.progressToken"); token.Exists() {
		for progress := range 2 {
			printMessage(fmt.Sprintf(`"method":"notifications/progress","params":{"progressToken":%s,"progress":%d}`,
				token.Raw, progress))
		}
	}
	switch {
	case params.Get("task").Exists():
		return `"result":{"task":{"status":"working",` + wrappedTask + "}}"
	case params.Get("arguments.stick").Bool():
		w.stuck = request.Get("id").Raw
		return ""
	}
	return `"result":` + w.result
}

func (w *wrapped) task(request gjson.Result) (reply string) {
	switch {
	case request.Get("params.taskId").Str != "t1":
		return `"error":{"code":-32602,"message":"no such task"}`
	case request.Get("method").Str == "tasks/result":
		return `"result":` + w.result
	case gjson.Get(w.result, "isError").Bool():
		return `"result":{"status":"failed",` + wrappedTask + "}"
	}
	return `"result":{"status":"completed",` + wrappedTask + "}"
}

func (m *machine) wrappedServer() []string {
	self, err := os.Executable()
	require.NoError(m.t, err)
	return []string{self, wrappedServerArgument, filepath.Join(m.home, "ran.log")}
}

// ran is the params of every call that the wrapped server has run.
func (m *machine) ran() []string {
	log, err := os.ReadFile(filepath.Join(m.home, "ran.log"))
	require.NoError(m.t, err)
	return strings.Fields(string(log))
}
