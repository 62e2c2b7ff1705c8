package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/output"
	"github.com/hsbdiag/hsbdiag/internal/sys/atomicfile"
	"github.com/hsbdiag/hsbdiag/io/result"
)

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

// withMaps does some work, and saves the maps that it hands over if they are wanted.
func (s *session) withMaps(a *audit.Audit, title string, work func(each func(*audit.Map) error) error) error {
	if s.Maps == "" {
		return work(nil)
	}
	if !s.writes() {
		return work(func(*audit.Map) error { return nil })
	}
	var done bool
	var err error
	s.savedMaps, err = result.SaveMaps(s.Maps, title, a.Provenance(), func(each func(*audit.Map) error) error {
		err := work(each)
		done = err == nil
		return err
	})
	if !done {
		return err
	}
	s.wrote(err)
	return nil
}

// wrote takes the outcome of writing one output. A failure does not stop the
// others, as they may be all that is left of a long run.
func (s *session) wrote(err error) {
	if err != nil {
		s.failures = append(s.failures, err)
	}
}

// streamed is wrote for a standard stream. A reader that has left needs no message.
func (s *session) streamed(name string, err error) {
	if pathErr := (*os.PathError)(nil); errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	if errors.Is(err, syscall.EPIPE) {
		s.brokenPipe = true
	} else if err != nil {
		s.wrote(fmt.Errorf("cannot write to %s: %w", name, err))
	}
}

// print writes to standard output.
func (s *session) print(write func(io.Writer) error) {
	if startedWithoutOutput() {
		s.wrote(errors.New("cannot write to standard output: it is closed; to do without it, send it to /dev/null"))
	} else {
		s.streamed("standard output", write(os.Stdout))
	}
}

// show prints a result as a table or as JSON, and saves it if a JSON file is wanted.
func show[T any](s *session, r *T, table func(io.Writer, *T) error) {
	asJSON := func(w io.Writer) error { return output.WriteObject(w, r) }
	if output.Kind(s.Output) == ".json" {
		s.wrote(atomicfile.Write(s.Output, asJSON))
	}
	if s.Format == "json" {
		s.print(asJSON)
	} else {
		s.print(func(w io.Writer) error { return table(w, r) })
	}
}
