package local

import (
	"context"
	"log"
	"net"
	"net/http"
	"time"

	"signoff/internal/crash"
)

const (
	// restartGrace is the time that a waiting agent has to find the server again, before its lease counts.
	restartGrace = time.Minute
	// shutdownWait is how long the requests in progress have to finish.
	shutdownWait = 10 * time.Second
)

// Serve answers on listener until ctx ends, then lets the requests in progress finish.
// publicURL is where people reach it, if that is not the address in their requests.
func (r *Runtime) Serve(ctx context.Context, listener net.Listener, publicURL string, errorLog *log.Logger) error {
	r.publicURL = publicURL
	r.Store.RestartLeases(restartGrace)
	server := &http.Server{
		Handler: r.Handler(), ErrorLog: errorLog, MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute,
		WriteTimeout: 2 * time.Minute, IdleTimeout: 2 * time.Minute,
	}
	server.RegisterOnShutdown(r.Drain)
	failed := make(chan error, 1)
	crash.Go(func() { failed <- server.Serve(listener) })
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	r.Store.RestartLeases(shutdownWait)
	patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownWait)
	defer cancel()
	_ = server.Shutdown(patience) // whoever is still there is cut off next
	return server.Close()
}
