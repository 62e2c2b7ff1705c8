package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/hsbdiag/hsbdiag/internal/sys/atomicfile"
)

// After a signal, the command has this long to stop by itself. It has longer if it is saving finished results.
const (
	timeToStop = 3 * time.Second
	timeToSave = 20 * time.Second
)

// listenForSignals returns a context that ends when the program is asked to stop.
// A second signal ends the program at once.
func listenForSignals() (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // It is ignored under nohup.
		signals = append(signals, syscall.SIGHUP)
	}
	// Otherwise a warning to a closed pipe would end the program before it saves.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// exitIfStuck is called after a signal. The command stops between two reads, but a read may never return, as from a
// file server that is down or a plugin of HDF5 that loops. So this ends the program if it has not ended in time.
func (s *session) exitIfStuck() {
	time.Sleep(timeToStop)
	outcome := "nothing was written"
	if s.isSaving.Load() {
		time.Sleep(timeToSave)
		outcome = "not every output was written"
	}
	// These steps may wait for ever too.
	time.AfterFunc(time.Second, func() { os.Exit(exitInterrupted) })
	if !s.isSilent.Load() {
		fmt.Fprintf(os.Stderr, "hsbdiag: interrupted; %s\n", outcome)
	}
	atomicfile.Abandon()
	os.Exit(exitInterrupted)
}
