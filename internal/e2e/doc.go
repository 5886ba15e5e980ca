// Package e2e holds scenarios and benchmarks that drive the real binary, in a pty and over real HTTP.
package e2e
