// Command hsbdiag computes the heat, salt and volume budgets of NEMO-like ocean
// models from their NetCDF files.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
	"golang.org/x/term"

	"github.com/hsbdiag/hsbdiag/io/netcdf"
	"github.com/hsbdiag/hsbdiag/io/report"
)

// Exit codes.
const (
	exitOK          = 0
	exitFail        = 1
	exitBadInput    = 2
	exitUndecided   = 3
	exitInterrupted = 130
)

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	parser := kong.Must(&commandLine{}, kong.Name("hsbdiag"), kong.Description(description), kong.ConfigureHelp(kong.HelpOptions{Compact: true}))
	command, err := parser.Parse(args)
	if err != nil {
		fmt.Fprintf(os.Stderr, "hsbdiag: %v\nSee hsbdiag --help.\n", err)
		return exitBadInput
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	// The heap is mostly large buffers with no pointers, which cost the collector little.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(30)
	}
	netcdf.ExplainCrashes("hsbdiag: ")
	s := &session{ctx: ctx}
	if term.IsTerminal(int(os.Stderr.Fd())) {
		s.progress = &report.Progress{Terminal: os.Stderr, Now: time.Now}
	}

	err = command.Run(s)
	s.clearProgress()
	switch {
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(os.Stderr, "hsbdiag: interrupted; nothing was written")
		return exitInterrupted
	case err != nil:
		fmt.Fprintf(os.Stderr, "hsbdiag: %v\n", err)
		return exitBadInput
	}
	return s.exit
}
