package proxy

// The methods that are named in more than one place.
const (
	methodInitialize = "initialize"
	methodDiscover   = "server/discover"
	methodSubscribe  = "subscriptions/listen"
	methodCall       = "tools/call"
	methodList       = "tools/list"
	methodCancelled  = "notifications/cancelled"
	methodProgress   = "notifications/progress"
	methodReady      = "notifications/initialized"
)

// The keys of _meta that stand in for the handshake from MCP 2026-07-28 on.
const (
	versionKey      = "io.modelcontextprotocol/protocolVersion"
	clientInfoKey   = "io.modelcontextprotocol/clientInfo"
	capabilitiesKey = "io.modelcontextprotocol/clientCapabilities"
	serverInfoKey   = "io.modelcontextprotocol/serverInfo"
)

// The codes of errors.
const (
	codeParseError         = -32700
	codeInvalidRequest     = -32600
	codeMethodNotFound     = -32601
	codeInvalidParams      = -32602
	codeInternalError      = -32603
	codeUnsupportedVersion = -32022
)
