package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/output"
	"github.com/hsbdiag/hsbdiag/internal/sys/atomicfile"
	"github.com/hsbdiag/hsbdiag/io/result"
)

// A target is a file that a command is to write.
type target struct {
	path  string   // "" if the file is not wanted
	kinds []string // the extensions that it may have; nil allows any but .nc
}

var (
	jsonOnly   = []string{".json"}
	netCDFOnly = []string{".nc"}
)

// check makes sure that the target can be written, and that it is none of the inputs.
func (t target) check(inputs []string) error {
	if t.path == "" {
		return nil
	}
	kinds := t.kinds
	if kinds == nil {
		kind := output.Kind(t.path)
		if kind == ".nc" {
			kind = ".xml" // The error then suggests this.
		}
		kinds = []string{kind}
	}
	return output.CheckTarget(t.path, inputs, kinds...)
}

// checkTargets makes sure that the targets differ. On the writer it also checks each one.
func (s *session) checkTargets(targets []target, inputs []string) error {
	for n, t := range targets {
		samePath := func(other target) bool { return filepath.Clean(other.path) == filepath.Clean(t.path) }
		if t.path != "" && slices.ContainsFunc(targets[:n], samePath) {
			return fmt.Errorf("%s is named for two results; give each its own file", t.path)
		}
		if !s.isWriter() {
			continue
		}
		if err := t.check(inputs); err != nil {
			return err
		}
	}
	return nil
}

// A mapHandler is given each map that some work makes.
type mapHandler = func(*audit.Map) error

// withMaps does some work, and saves its maps if they are wanted. It returns an
// error only if the work could not be done.
func (s *session) withMaps(a *audit.Audit, title string, work func(mapHandler) error) error {
	if s.Maps == "" {
		return work(nil)
	}
	if !s.isWriter() {
		// Every rank takes part in making the maps.
		return work(func(*audit.Map) error { return nil })
	}
	workDone := false
	saved, err := result.SaveMaps(s.Maps, title, a.Provenance(), func(add mapHandler) error {
		err := work(add)
		workDone = err == nil
		return err
	})
	s.savedMaps = saved
	s.isSaving.Store(saved)
	if !workDone {
		return err
	}
	s.noteWriteError(err)
	return nil
}

// noteWriteError keeps any error in writing one output, to be printed at the end. It does
// not stop the other outputs, because they may be all that is left of a long run.
func (s *session) noteWriteError(err error) {
	if err != nil {
		s.writeErrors = append(s.writeErrors, err)
	}
}

// noteStreamError is [session.noteWriteError] for a standard stream. A reader that has
// left needs no message.
func (s *session) noteStreamError(stream string, err error) {
	var pathErr *os.PathError
	if errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	if errors.Is(err, syscall.EPIPE) {
		s.brokenPipe = true
	} else if err != nil {
		s.noteWriteError(fmt.Errorf("cannot write to %s: %w", stream, err))
	}
}

// print writes to standard output.
func (s *session) print(write func(io.Writer) error) {
	if startedWithoutOutput() {
		const remedy = "to do without it, send it to /dev/null"
		s.noteWriteError(errors.New("cannot write to standard output: it is closed; " + remedy))
		return
	}
	s.noteStreamError("standard output", write(os.Stdout))
}

// show prints an outcome as text or as JSON, and saves it if a JSON file is wanted.
func show[T any](s *session, outcome *T, writeText func(io.Writer, *T) error) {
	writeJSON := func(w io.Writer) error { return output.WriteObject(w, outcome) }
	if output.Kind(s.Output) == ".json" {
		s.noteWriteError(atomicfile.Write(s.Output, writeJSON))
	}
	if s.Format == "json" {
		s.print(writeJSON)
	} else {
		s.print(func(w io.Writer) error { return writeText(w, outcome) })
	}
}
