package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
	"github.com/hsbdiag/hsbdiag/internal/sys/terminal"
	"github.com/hsbdiag/hsbdiag/mpp"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// A session is what a command runs in.
type session struct {
	namelist.Settings
	config string // the settings file
	hasCSV bool

	ctx       context.Context
	comm      mpp.Comm
	progress  *terminal.Progress // nil unless standard error is a terminal
	completed bool               // this rank's part, with no error
	exit      int

	savedMaps  bool
	failures   []error // of writing
	brokenPipe bool
}

// configure reads the settings file, and lays the flags over it.
func (s *session) configure(f *commonFlags, more ...func(*namelist.Settings)) (err error) {
	if s.config = f.Config; f.Config != "" {
		if s.Settings, err = namelist.LoadSettings(f.Config); err != nil {
			return err
		}
	}
	err = f.applyCommon(&s.Settings)
	for _, apply := range more {
		apply(&s.Settings)
	}
	if err == nil && s.Format == "csv" && !s.hasCSV {
		err = errors.New("only run has a CSV form; use --format json or table")
	}
	return cmp.Or(err, s.Validate())
}

// open finds a run, and checks that the targets can be written without harm.
func (s *session) open(paths []string, targets ...target) (*audit.Audit, error) {
	options := audit.Options{Settings: s.Settings, Comm: s.comm}
	if s.progress != nil {
		options.Progress = s.progress.Update
	}
	a, err := audit.Open(s.ctx, paths, options)
	if err != nil {
		return nil, err
	}
	inputs := append([]string{s.config}, a.Provenance().Files...)
	for n, t := range targets {
		if t.path != "" && slices.ContainsFunc(targets[:n], func(o target) bool { return filepath.Clean(o.path) == filepath.Clean(t.path) }) {
			err = cmp.Or(err, fmt.Errorf("%s is named for two results; give each its own file", t.path))
		}
		if err == nil && s.writes() {
			err = t.check(inputs)
		}
	}
	return a, team.Agree(s.comm, err) // before the other ranks set to work
}

func (s *session) clearProgress() {
	if s.progress != nil {
		s.progress.Clear()
	}
}

// writes reports whether this is the rank that prints and saves.
func (s *session) writes() bool { return s.comm.Rank() == 0 }

// errShareDone ends a command on the ranks that do not write.
var errShareDone = errors.New("this rank has done its share")

// finish ends the work and prints its warnings, unless it was interrupted. Only
// the rank that writes gets past it.
func (s *session) finish(warnings []string) error {
	if !s.writes() {
		return errShareDone
	}
	s.clearProgress()
	if err := s.ctx.Err(); err != nil && !s.savedMaps { // or it is too late to write nothing
		return err
	}
	s.streamed("standard error", terminal.Warnings(os.Stderr, warnings))
	return nil
}
