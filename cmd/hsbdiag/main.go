// Command hsbdiag computes the heat, salt and volume budgets of NEMO-like ocean
// models from their NetCDF files.
package main

import (
	"bytes"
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

	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
	"github.com/hsbdiag/hsbdiag/internal/sys/memory"
	"github.com/hsbdiag/hsbdiag/internal/sys/terminal"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// Exit codes.
const (
	exitOK          = 0
	exitFail        = 1
	exitBadInput    = 2
	exitUndecided   = 3
	exitInterrupted = 130
	exitBrokenPipe  = 141
)

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	signal.Ignore(syscall.SIGPIPE) // or a warning to a closed pipe would end the program before it saves
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	memory.Restrain()
	// The heap is mostly large buffers with no pointers, which cost the collector little.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(30)
	}

	s := &session{ctx: ctx, comm: mpp.Single{}}
	return starter()(ctx, func(comm mpp.Comm) error {
		s.comm = comm
		err := s.execute(args)
		s.completed = err == nil
		if s.failures != nil {
			s.exit = exitBadInput
		} else if s.brokenPipe {
			s.exit = exitBrokenPipe
		}
		return err
	}, s.conclude)
}

// conclude says what went wrong, if anything, and returns the exit code. A rank
// that does not write comes here only if it has lost the others.
func (s *session) conclude(err error) int {
	s.clearProgress()
	for _, failure := range s.failures {
		fmt.Fprintf(os.Stderr, "hsbdiag: %v\n", failure)
	}
	switch {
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
	var answer bytes.Buffer // to --help or --version
	answered := false
	parser := kong.Must(&commandLine{}, kong.Name("hsbdiag"), kong.Description(description), kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Writers(&answer, os.Stderr), kong.Exit(func(int) { answered = true }))
	args = spellOutHelp(args)
	command, err := parser.Parse(args)
	if answered {
		if s.writes() {
			s.print(func(w io.Writer) error {
				_, err := answer.WriteTo(w)
				return err
			})
		}
		return nil
	} else if refusal := s.refuseIfApart(); refusal != nil {
		return refusal
	} else if err != nil {
		return explainUsage(parser.Model, args, err)
	} else if err := checkChoices(command); err != nil {
		return err
	}
	if _, shared := command.Selected().Target.Addr().Interface().(sharedCommand); !shared {
		if !s.writes() {
			return nil
		}
		s.comm = mpp.Single{}
	}

	patience := uint(0)
	if !s.writes() {
		patience = 5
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
