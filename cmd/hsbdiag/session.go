package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync/atomic"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
	"github.com/hsbdiag/hsbdiag/internal/sys/terminal"
	"github.com/hsbdiag/hsbdiag/mpp"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// A session is the state of one rank while it carries out a command.
type session struct {
	namelist.Settings        // those of the settings file, with the flags laid over them
	settingsFile      string // "" if there is none
	allowsCSV         bool   // whether the command has a CSV form

	ctx      context.Context
	comm     mpp.Comm
	progress *terminal.Progress // nil unless standard error is a terminal, or Python reads it
	audits   []*audit.Audit     // those that are open

	savedMaps   bool    // whether a file of maps has been written
	writeErrors []error // one for each output that could not be written
	brokenPipe  bool    // whether the reader of a standard stream has left
	completed   bool    // whether this rank has done its part with no error
	exitCode    int

	// Only these fields may be read by the goroutine that waits after a signal.
	isSaving atomic.Bool // whether the work is done, so that its results are saved despite a signal
	isSilent atomic.Bool // whether another rank is the writer
}

// configure reads the settings file, and lays over it the common flags and any others.
func (s *session) configure(common *commonFlags, others ...func(*namelist.Settings)) error {
	s.settingsFile = common.Config
	if s.settingsFile != "" {
		settings, err := namelist.LoadSettings(s.settingsFile)
		if err != nil {
			return err
		}
		s.Settings = settings
	}
	if err := common.applyCommon(&s.Settings); err != nil {
		return err
	}
	for _, apply := range others {
		apply(&s.Settings)
	}
	if s.Format == "csv" && !s.allowsCSV {
		return errors.New("only run has a CSV form; use --format json or table")
	}
	return s.Validate()
}

// open finds a run, and checks that the targets can be written without harm.
// The audit is closed when the command ends.
func (s *session) open(paths []string, targets ...target) (*audit.Audit, error) {
	options := audit.Options{Settings: s.Settings, Comm: s.comm}
	if s.progress != nil {
		options.Progress = s.progress.Update
	}
	if len(s.audits) > 0 {
		options.Beside = s.audits[0]
	}
	a, err := audit.Open(s.ctx, paths, options)
	if err != nil {
		return nil, err
	}
	s.audits = append(s.audits, a)
	// Only the writer looks at the files. The other ranks must hear of a refusal before they set to work.
	return a, team.Agree(s.comm, s.checkTargets(targets, s.inputsOf(a)))
}

// inputsOf lists the files that a command reads, and so must not replace.
func (s *session) inputsOf(a *audit.Audit) []string {
	return append([]string{s.settingsFile}, a.Provenance().Files...)
}

func (s *session) closeAudits() {
	for _, a := range s.audits {
		a.Close()
	}
	s.audits = nil
}

func (s *session) clearProgress() {
	if s.progress != nil {
		s.progress.Clear()
	}
}

// isWriter reports whether this is the one rank that prints and saves.
func (s *session) isWriter() bool { return s.comm.Rank() == 0 }

// errRankDone ends a command on the ranks that are not the writer.
var errRankDone = errors.New("this rank has done its share")

// finishWork comes between a command's work and its output. It prints the warnings,
// even if the work failed, but not if it was interrupted. It returns nil only on
// the writer, and only if the work succeeded.
func (s *session) finishWork(workErr error, warnings []string) error {
	if !s.isWriter() {
		return cmp.Or(workErr, errRankDone)
	}
	s.clearProgress()
	// Once the maps are saved, it is too late to stop with nothing written.
	if err := s.ctx.Err(); err != nil && !s.savedMaps {
		return cmp.Or(workErr, err)
	}
	s.isSaving.Store(workErr == nil)
	s.noteStreamError("standard error", terminal.Warnings(os.Stderr, warnings))
	return workErr
}
