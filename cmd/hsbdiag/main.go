// Command hsbdiag computes the heat, salt and volume budgets of NEMO-like ocean
// models from their NetCDF files.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
	"golang.org/x/term"

	"github.com/hsbdiag/hsbdiag/internal/terminal"
	"github.com/hsbdiag/hsbdiag/io/netcdf"
	"github.com/hsbdiag/hsbdiag/mpp"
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
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	// The heap is mostly large buffers with no pointers, which cost the collector little.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(30)
	}

	s := &session{ctx: ctx, comm: mpp.Single{}}
	return starter()(ctx, func(comm mpp.Comm) error {
		s.comm = comm
		err := s.execute(args)
		s.completed = err == nil
		return err
	}, s.conclude)
}

// conclude says what went wrong, if anything, and returns the exit code. A rank
// that does not write comes here only if it has lost the others.
func (s *session) conclude(err error) int {
	switch s.clearProgress(); {
	case errors.Is(err, errNotFirst):
		return exitBadInput
	case !s.writes() && s.ctx.Err() != nil:
		return exitInterrupted
	case errors.Is(err, context.Canceled) && s.completed: // too late to matter
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(os.Stderr, "hsbdiag: interrupted; nothing was written")
		return exitInterrupted
	case err != nil:
		fmt.Fprintf(os.Stderr, "hsbdiag: %v\n", err)
		return exitBadInput
	}
	return s.exit
}

// A sharedCommand runs on every rank, up to [session.finish]. Any other runs on
// rank 0 alone.
type sharedCommand interface{ shared() }

// execute is one rank's part in a command line.
func (s *session) execute(args []string) error {
	stdout, patience := io.Writer(os.Stdout), uint(0)
	if !s.writes() {
		stdout, patience = io.Discard, 5
	}
	answered := false // by --help or --version
	parser := kong.Must(&commandLine{}, kong.Name("hsbdiag"), kong.Description(description), kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Writers(stdout, os.Stderr), kong.Exit(func(int) { answered = true }))
	command, err := parser.Parse(args)
	if answered {
		return nil
	} else if refusal := s.refuseIfApart(); refusal != nil {
		return refusal
	} else if err != nil {
		return fmt.Errorf("%w\n%s", err, seeHelp)
	}
	if _, shared := command.Selected().Target.Addr().Interface().(sharedCommand); !shared {
		if !s.writes() {
			return nil
		}
		s.comm = mpp.Single{}
	}

	netcdf.ExplainCrashes("hsbdiag: ", patience)
	if s.writes() && term.IsTerminal(int(os.Stderr.Fd())) {
		s.progress = &terminal.Progress{Terminal: os.Stderr, Now: time.Now}
	}
	if err := command.Run(s); !errors.Is(err, errShareDone) {
		return err
	}
	return nil
}

const seeHelp = "See hsbdiag --help."
