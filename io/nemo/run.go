package nemo

import (
	"context"
	"errors"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/assemble/catalog"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/mpp"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// A Run is the files of a model's run, or of a mesh alone. It is made by [Open], and is
// not safe for concurrent use.
type Run struct {
	run    *ocean.Run
	closed bool
}

// Options say how a run is read. The zero value leaves everything to the run's files.
type Options struct {
	// Settings are those of the command. The ones that say how to sum, judge, print or save have no effect here.
	Settings namelist.Settings
}

var errClosed = errors.New("nemo: the run has been closed")

// Open finds the run at the paths, each of which is a directory, a file or a pattern.
// The paths may hold only a mesh: a mesh_mask or a domain_cfg, in one file or in one
// for each rank. The caller must close the run.
func Open(ctx context.Context, paths []string, o Options) (*Run, error) {
	if len(paths) == 0 {
		return nil, errors.New("nemo: no path is given; name a run's directory, or some of its files")
	}
	options := assemble.Options{Catalog: catalog.Default(), Settings: o.Settings, Comm: mpp.Single{}}
	run, err := assemble.Open(ctx, paths, options)
	if err != nil {
		return nil, err
	}
	return &Run{run: run}, nil
}

// Close closes the run's files. Reading is an error after that, but the other methods
// still work. A run may be closed more than once.
func (r *Run) Close() {
	if !r.closed {
		r.run.Close()
	}
	r.closed = true
}

// Constants returns those of the settings, or else those of the run's files, or else the model's defaults.
func (r *Run) Constants() hsb.Constants { return r.run.Constants }

// Warnings returns those that have come up so far, in opening the run and in reading it.
// They say what had to be assumed, so a program should show them.
func (r *Run) Warnings() []string { return slices.Clone(r.run.Warnings) }
