package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/atomicfile"
	"github.com/hsbdiag/hsbdiag/internal/output"
	"github.com/hsbdiag/hsbdiag/internal/team"
	"github.com/hsbdiag/hsbdiag/internal/terminal"
	"github.com/hsbdiag/hsbdiag/io/result"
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

// A target is a file to be written, if it has a path.
type target struct {
	path  string
	kinds []string // the extensions that it may have; nil for any but .nc
}

var jsonOnly = []string{".json"}

func (t target) check(inputs []string) error {
	if t.path == "" {
		return nil
	}
	if t.kinds == nil {
		if t.kinds = []string{output.Kind(t.path)}; t.kinds[0] == ".nc" {
			t.kinds[0] = ".xml"
		}
	}
	return output.CheckTarget(t.path, inputs, t.kinds...)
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
	for n, t := range targets {
		if t.path != "" && slices.ContainsFunc(targets[:n], func(o target) bool { return filepath.Clean(o.path) == filepath.Clean(t.path) }) {
			err = cmp.Or(err, fmt.Errorf("%s is named for two results; give each its own file", t.path))
		}
		if err == nil && s.writes() {
			err = t.check(append([]string{s.config}, a.Provenance().Files...))
		}
	}
	return a, team.Agree(s.comm, err) // before the other ranks set to work
}

// withMaps does some work, and saves the maps that it hands over if they are wanted.
func (s *session) withMaps(a *audit.Audit, title string, work func(each func(*audit.Map) error) error) (saved bool, err error) {
	if s.Maps == "" {
		return false, work(nil)
	}
	if !s.writes() {
		return false, work(func(*audit.Map) error { return nil })
	}
	return result.SaveMaps(s.Maps, title, a.Provenance(), work)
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
	if err := s.ctx.Err(); err != nil {
		return err
	}
	return terminal.Warnings(os.Stderr, warnings)
}

// show prints a result as a table or as JSON, and saves it if a JSON file is wanted.
func show[T any](s *session, r *T, table func(io.Writer, *T) error) error {
	if output.Kind(s.Output) == ".json" {
		if err := atomicfile.Write(s.Output, func(w io.Writer) error { return output.WriteObject(w, r) }); err != nil {
			return err
		}
	}
	if s.Format == "json" {
		return output.WriteObject(os.Stdout, r)
	}
	return table(os.Stdout, r)
}
