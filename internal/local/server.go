package local

import (
	"context"
	"errors"
	"log"
	"net"
	"net/http"
	"time"
)

const (
	// restartGrace is the least time that a waiting agent has to find the server again.
	restartGrace = time.Minute
	// shutdownWait is how long the requests in progress have to finish.
	shutdownWait = 10 * time.Second
)

// Serve answers on listener until ctx ends, then lets the requests in progress finish.
func (r *Runtime) Serve(ctx context.Context, listener net.Listener, errorLog *log.Logger) error {
	if err := r.Store.ExtendLeases(context.WithoutCancel(ctx), restartGrace); err != nil {
		return errors.Join(err, listener.Close())
	}
	server := &http.Server{
		Handler: r.Handler(), ErrorLog: errorLog, MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, WriteTimeout: 2 * time.Minute, IdleTimeout: 2 * time.Minute,
	}
	server.RegisterOnShutdown(r.Drain)
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx = context.WithoutCancel(ctx)
	patience, cancel := context.WithTimeout(ctx, shutdownWait)
	defer cancel()
	_ = server.Shutdown(patience) // whoever is still there is cut off next
	// Another process on the file would otherwise take the agents for dead while the server is down.
	return errors.Join(server.Close(), r.Store.ExtendLeases(ctx, restartGrace))
}
