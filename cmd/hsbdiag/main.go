// Command hsbdiag computes the heat, salt and volume budgets of ocean models from
// their files.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
	"github.com/hsbdiag/hsbdiag/internal/sys/memory"
	"github.com/hsbdiag/hsbdiag/internal/sys/terminal"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// These are the exit codes.
const (
	exitOK          = 0
	exitFail        = 1
	exitBadInput    = 2
	exitUndecided   = 3
	exitInterrupted = 130
	exitBrokenPipe  = 141
)

func main() { os.Exit(run(os.Args[1:])) }

// run carries out a command line, and returns the exit code.
func run(args []string) int {
	ctx, stop := listenForSignals()
	defer stop()
	memory.Restrain()
	memory.TuneCollector()

	s := &session{ctx: ctx, comm: mpp.Single{}}
	defer context.AfterFunc(ctx, s.exitIfStuck)()
	runRank := func(comm mpp.Comm) error {
		s.comm = comm
		s.isSilent.Store(!s.isWriter())
		err := s.execute(args)
		s.completed = err == nil
		if s.writeErrors != nil {
			s.exitCode = exitBadInput
		} else if s.brokenPipe {
			s.exitCode = exitBrokenPipe
		}
		return err
	}
	start := chooseStart()
	return start(ctx, runRank, s.conclude)
}

// execute is one rank's part in a command line.
func (s *session) execute(args []string) error {
	line := parseCommandLine(args)
	if line.answered {
		if s.isWriter() {
			s.print(func(w io.Writer) error {
				_, err := line.answer.WriteTo(w)
				return err
			})
		}
		return nil
	}
	if err := s.refuseUnjoinedTasks(); err != nil {
		return err
	}
	if line.err != nil {
		return line.err
	}
	if !line.runsOnEveryRank() {
		if !s.isWriter() {
			return nil
		}
		s.comm = mpp.Single{}
	}

	s.setUpStandardError()
	defer s.closeAudits()
	if err := line.command.Run(s); !errors.Is(err, errRankDone) {
		return err
	}
	return nil
}

// setUpStandardError arranges for the message after a crash of libnetcdf, and for the progress line.
func (s *session) setUpStandardError() {
	// If all ranks crash on one file, the others wait, so that only the writer explains it.
	var secondsBeforeExplaining uint
	if !s.isWriter() {
		secondsBeforeExplaining = 5
	}
	netcdf.ExplainCrashes("hsbdiag: ", secondsBeforeExplaining)
	if s.isWriter() && (term.IsTerminal(int(os.Stderr.Fd())) || isCalledByPython()) {
		s.progress = &terminal.Progress{Terminal: os.Stderr, Now: time.Now}
	}
}

// conclude says what went wrong, if anything, and returns the exit code. A rank
// that is not the writer comes here only if it has lost the others.
func (s *session) conclude(err error) int {
	s.clearProgress()
	for _, writeErr := range s.writeErrors {
		fmt.Fprintf(os.Stderr, "hsbdiag: %v\n", writeErr)
	}
	interrupted := errors.Is(err, context.Canceled)
	switch {
	case errors.Is(err, errTaskZeroExplains):
		return exitBadInput
	case !s.isWriter() && s.ctx.Err() != nil:
		return exitInterrupted
	case interrupted && s.completed: // The signal came too late to matter.
		return s.exitCode
	case interrupted:
		fmt.Fprintln(os.Stderr, "hsbdiag: interrupted; nothing was written")
		return exitInterrupted
	case err != nil:
		fmt.Fprintf(os.Stderr, "hsbdiag: %v\n", err)
		return exitBadInput
	default:
		return s.exitCode
	}
}
