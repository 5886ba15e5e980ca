// Package conformance checks the real binary against programs that we did not write: Kindgi's HTTP layer and client,
// the official MCP SDKs and servers, agent frameworks and coding agents.
//
// The checks are behind the build tag "conformance". The script named run installs those programs and runs them.
package conformance
