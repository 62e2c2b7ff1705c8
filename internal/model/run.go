package model

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/sys/memory"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
	"github.com/hsbdiag/hsbdiag/mpp"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// A Run is what was found at some paths.
type Run struct {
	Series []*Series // the restarts first, then by name
	Meshes []*Mesh   // those that the series use or, with no series, the best found

	Model     Configuration
	Constants hsb.Constants
	Scheme    Scheme
	TimeStep  float64 // [s], or 0 if unknown
	LastStep  int     // that the namelists run to, or 0
	Threads   int

	Choices  []Choice // that hold for the whole run
	Skipped  []Choice // files that are no series, and why
	Warnings []string
	Files    []string // all that were read

	Pool *store.Pool // holds the open files

	reserved int // of the process's memory [bytes]
}

// A Choice is a decision about how to read a run, with its grounds.
type Choice struct {
	What string `json:"what"`
	How  string `json:"how"`
}

type choices []Choice

func (c *choices) add(what, format string, args ...any) {
	*c = append(*c, Choice{what, fmt.Sprintf(format, args...)})
}

// Progress is told how far a stage of the work has come, from 0 to 1. It may be
// called from any goroutine.
type Progress func(stage string, done float64)

// An opener holds what is needed while a Run is put together.
type opener struct {
	*Run
	ctx      context.Context
	comm     mpp.Comm
	settings namelist.Settings
	progress Progress
	voc      *vocabulary
	setup    setup

	sets     []*dataset // at the paths
	beside   []*dataset // near them, and perhaps a mesh
	meshSets []*dataset // that the user named as the mesh
	meshes   map[*dataset]*Mesh
	facts    []team.Fact // of the files, for the ranks to compare
	reader   Reader
	sweeper  *Sweeper
}

// Open finds the run at the paths, each a directory, a file or a pattern. It
// reads headers and meshes, but only samples the fields. progress may be nil.
// The ranks all make the same calls, on the run as well, and share the reading of its fields.
func Open(ctx context.Context, comm mpp.Comm, paths []string, s namelist.Settings, progress Progress) (*Run, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	voc, err := newVocabulary(s.Variables)
	if err != nil {
		return nil, err
	}
	if progress == nil {
		progress = func(string, float64) {}
	}
	threads, err := team.Threads(comm)
	if err != nil {
		return nil, err
	}
	o := &opener{Run: &Run{Pool: store.NewPool(), Threads: memory.Threads(cmp.Or(s.Threads, threads))}, ctx: ctx, comm: comm, settings: s, progress: progress, voc: voc, meshes: map[*dataset]*Mesh{}}
	o.sweeper = NewSweeper(o.Threads)
	o.sweeper.Comm, o.reader.comm = comm, comm
	if err := o.open(paths); err != nil {
		o.Close()
		return nil, err
	}
	o.Model = o.configuration()
	o.limitSubdomains()
	o.reader, o.sweeper, o.facts = Reader{comm: comm}, nil, nil // the series outlive their buffers
	return o.Run, nil
}

func (o *opener) open(paths []string) error {
	if err := agree(o.comm, team.Sign(o.comm, o.discover(paths))); err != nil {
		return err
	}
	if err := o.checkSameRun(); err != nil {
		return err
	}
	streams := o.sortIntoStreams()
	o.completeSetup()
	var names []string
	for _, st := range streams.series {
		if names = append(names, st.source); !strings.Contains(st.source, o.settings.From) {
			continue
		}
		build := o.outputSeries
		if st.restarts {
			build = o.restartSeries
		}
		s, err := build(st, streams)
		if err == nil {
			err = o.checkFinished(s)
		}
		if err != nil {
			return err
		}
		o.Series = append(o.Series, s)
	}
	switch {
	case len(o.Series) == 0 && len(names) > 0:
		return fmt.Errorf("no series has %q in its name; choose --from among %s", o.settings.From, strings.Join(names, ", "))
	case len(o.Series) == 0:
		return o.openMeshAlone(paths)
	}
	o.warnOfOpenBudget()
	return nil
}

// NoSeries is the error for a run that has a mesh at most.
func (r *Run) NoSeries(paths []string) error {
	var why strings.Builder
	for _, s := range r.Skipped[:min(len(r.Skipped), 4)] {
		fmt.Fprintf(&why, "\n  %s: %s", s.What, s.How)
	}
	return fmt.Errorf("%s: found no restart (variable tn), and no output with 3-D temperature or salinity (such as thetao, toce or votemper); "+
		"give the run's restarts or grid_T files, or %s%s", strings.Join(paths, ", "), roleTemperature.remedy(), why.String())
}

// Close closes any files that reading the run left open, and gives back its memory.
func (r *Run) Close() {
	r.Pool.Close()
	memory.Reserve(-r.reserved)
	r.reserved = 0
}

func (r *Run) warn(format string, args ...any) {
	if w := fmt.Sprintf(format, args...); !slices.Contains(r.Warnings, w) {
		r.Warnings = append(r.Warnings, w)
	}
}

func (r *Run) choose(what, format string, args ...any) {
	(*choices)(&r.Choices).add(what, format, args...)
}
