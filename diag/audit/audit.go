package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/model"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
	"github.com/hsbdiag/hsbdiag/internal/sys/version"
	"github.com/hsbdiag/hsbdiag/mpp"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// An Audit is a run that has been found, and the means to sum it. It is not safe
// for concurrent use.
type Audit struct {
	comm     mpp.Comm // the ranks that share the work; simulated ones meet apart
	run      *model.Run
	paths    []string
	settings namelist.Settings
	backend  *backend
	sweepers chan *model.Sweeper // one for each rank that may work at a time
	meter    meter

	warnings     []string
	warnedOfWild bool
}

// Options say how a run is read and summed. The zero value leaves all to its files.
type Options struct {
	// Settings are those of the command. The ones that say what to print or save
	// have no effect here.
	Settings namelist.Settings
	// Comm, unless it is nil, is the ranks that share the work. Each must make the
	// same calls on its audit, with maps or without, and gets the whole of every result.
	Comm mpp.Comm
	// Progress, unless it is nil, is told how far a stage of the work has come, from
	// 0 to 1. It may be called from any goroutine.
	Progress func(stage string, done float64)
}

// Open finds the run at the paths, each a directory, a file or a pattern.
func Open(ctx context.Context, paths []string, o Options) (*Audit, error) {
	s, comm, progress := o.Settings, o.Comm, o.Progress
	if comm == nil {
		comm = mpp.Single{}
	}
	ni, nj, _ := s.Layout() // the run checks it
	if comm.Size() > 1 && ni*max(nj, 1) > 1 {
		return nil, fmt.Errorf("--ranks %s simulates subdomains in one process, but %d real ranks share this run, by record and chunk; leave it out", s.Ranks, comm.Size())
	}
	backend, err := openBackend(s.Backend)
	if err != nil {
		return nil, err
	}
	run, err := model.Open(ctx, comm, paths, s, progress)
	if err != nil {
		backend.close()
		return nil, err
	}
	a := &Audit{comm: comm, run: run, paths: paths, settings: s, backend: backend, warnings: slices.Clone(run.Warnings)}
	a.meter.report = progress
	if s.Regions != "" {
		run.Files = append(run.Files, s.Regions)
	}
	workers := min(ni*max(nj, 1), run.Threads)
	a.sweepers = make(chan *model.Sweeper, workers)
	for range workers {
		sweeper := model.NewSweeper(run.Threads / workers)
		sweeper.InOrder, sweeper.Comm = a.staged(), comm
		a.sweepers <- sweeper
	}
	return a, nil
}

// Close closes the run's files, and any GPU.
func (a *Audit) Close() {
	a.run.Close()
	a.backend.close()
}

// Warnings returns those that have come up so far.
func (a *Audit) Warnings() []string { return append([]string{}, a.warnings...) }

func (a *Audit) warn(format string, args ...any) {
	a.warnings = withNew(a.warnings, fmt.Sprintf(format, args...))
}

func (a *Audit) staged() bool { return hsb.Summation(a.settings.Sum) == hsb.DDPDD }

// Provenance says how the audit's results are made.
func (a *Audit) Provenance() Provenance {
	p := Provenance{
		Program: version.String(), Libraries: netcdf.Libraries(), Files: append([]string{}, a.run.Files...),
		Rho0: a.run.Constants.Rho0, Cp: a.run.Constants.Cp,
		ReferenceSalinity: a.referenceSalinity(),
		Sum:               cmp.Or(a.settings.Sum, string(hsb.Exact)), Backend: a.backend.device.Backend(a.staged()),
		Ranks: cmp.Or(a.settings.Ranks, "1x1"), Threads: a.run.Threads,
	}
	if a.comm != (mpp.Single{}) {
		p.MPIRanks = a.comm.Size()
	}
	return p
}

// referenceSalinity is by default the one in use for the Arctic.
func (a *Audit) referenceSalinity() float64 { return cmp.Or(a.settings.ReferenceSalinity, 34.8) }

// Run returns the contents and budget of every series, region and layer.
func (a *Audit) Run(ctx context.Context) (*Result, error) { return a.RunWithMaps(ctx, nil) }

// RunWithMaps is Run that also hands over the map of each record in turn, unless
// each is nil. An error from each ends the work.
func (a *Audit) RunWithMaps(ctx context.Context, each func(*Map) error) (*Result, error) {
	books, err := a.keepBooks(ctx, extras{parts: true, eachMap: each})
	if err != nil {
		return nil, err
	}
	return a.result(books), nil
}

func (a *Audit) result(books []*book) *Result {
	r := &Result{Provenance: a.Provenance(), Warnings: a.Warnings()}
	for _, b := range books {
		r.Records = append(r.Records, b.allRecords(a.settings)...)
	}
	return r
}

// extras are what is wanted of a run beyond its global budget.
type extras struct {
	parts   bool // the regions and layers of the settings
	eachMap func(*Map) error
	// shown is the series of a report. It gets a profile, and only its last record is mapped.
	shown *model.Series
}

func (a *Audit) keepBooks(ctx context.Context, x extras) ([]*book, error) {
	if len(a.run.Series) == 0 {
		return nil, a.run.NoSeries(a.paths)
	}
	a.meter.start("summing", a.run.Series)
	var books []*book
	for _, s := range a.run.Series {
		b, err := a.keepBook(ctx, s, x)
		if err != nil {
			return nil, err
		}
		books = append(books, b)
	}
	return books, nil
}
