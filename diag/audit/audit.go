package audit

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/assemble/catalog"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/sys/version"
	"github.com/hsbdiag/hsbdiag/mpp"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// An Audit is a run that has been found, and the means to sum it. It is not safe
// for concurrent use.
type Audit struct {
	run      *ocean.Run
	paths    []string
	settings namelist.Settings
	device   kernel.Device
	summer   *integrate.Summer
	progress func(stage string, done float64) // may be nil

	hasPositions map[*ocean.Mesh]bool // the meshes whose positions have been reserved
	inOtherRun   *reservation         // what the audit of [Options.Beside] has set aside for this one, or nil
}

// Options say how a run is read and summed. The zero value leaves everything to the run's files.
type Options struct {
	// Settings are those of the command. The ones that say what to print or save have no effect here.
	Settings namelist.Settings
	// Comm may be nil. Otherwise its ranks share the work. Each must make the same calls on
	// its audit, with maps or without, and each gets the whole of every result.
	Comm mpp.Comm
	// Progress may be nil. It is told how far a stage of the work has come, from 0 to 1.
	// It may be called from any goroutine.
	Progress func(stage string, done float64)
	// Beside may be nil. It is an audit that stays open while this one is used, as for [Compare]. Each of the
	// two then counts the other against the memory limit.
	Beside *Audit
}

// Open finds the run at the paths, each of which is a directory, a file or a pattern.
func Open(ctx context.Context, paths []string, o Options) (*Audit, error) {
	return open(ctx, paths, o, catalog.Default())
}

// open is Open for the formats and models of any catalog.
func open(ctx context.Context, paths []string, o Options, known assemble.Catalog) (*Audit, error) {
	if o.Comm == nil {
		o.Comm = mpp.Single{}
	}
	if o.Comm.Size() > 1 && integrate.Subdomains(o.Settings) > 1 {
		return nil, fmt.Errorf("--ranks %s simulates subdomains in one process, but %d real ranks share this run, "+
			"by record and chunk; leave it out", o.Settings.Ranks, o.Comm.Size())
	}
	device, err := integrate.OpenDevice(o.Settings.Backend)
	if err != nil {
		return nil, err
	}
	a := &Audit{paths: paths, settings: o.Settings, device: device, progress: o.Progress}
	a.hasPositions = map[*ocean.Mesh]bool{}
	if err := a.findRun(ctx, o, known); err != nil {
		a.Close()
		return nil, err
	}
	return a, nil
}

// findRun gives the audit its run and its summer.
func (a *Audit) findRun(ctx context.Context, o Options, known assemble.Catalog) (err error) {
	if o.Beside != nil {
		a.inOtherRun, err = o.Beside.reserveSecondRun()
		if err != nil {
			return err
		}
	}
	a.run, err = assemble.Open(ctx, a.paths, assemble.Options{
		Catalog: known, Settings: o.Settings, Comm: o.Comm, Progress: o.Progress,
	})
	if err != nil {
		return err
	}
	if o.Beside != nil {
		if err := reserveForOtherRun(a.run, a.inOtherRun.bytes); err != nil {
			return err
		}
	}
	a.summer, err = integrate.New(a.run, a.device, o.Settings, o.Progress)
	return err
}

// Close closes the run's files, and any GPU. It saves any totals that the cache still lacks.
func (a *Audit) Close() {
	if a.summer != nil {
		a.summer.Close()
	}
	if a.run != nil {
		a.run.Close()
	}
	if a.inOtherRun != nil {
		a.inOtherRun.release()
	}
	_ = a.device.Close() // All the results are on the host, so an error here cannot change them.
}

// Warnings returns those that have come up so far.
func (a *Audit) Warnings() []string { return append([]string{}, a.run.Warnings...) }

// Provenance says how the audit's results are made.
func (a *Audit) Provenance() Provenance {
	p := Provenance{
		Program:           version.String(),
		Libraries:         catalog.Libraries(),
		Files:             append([]string{}, a.run.Files...),
		Rho0:              a.run.Constants.Rho0,
		Cp:                a.run.Constants.Cp,
		ReferenceSalinity: a.referenceSalinity(),
		Sum:               cmp.Or(a.settings.Sum, string(hsb.Exact)),
		Backend:           a.summer.Backend(),
		Ranks:             cmp.Or(a.settings.Ranks, "1x1"),
		Threads:           a.run.Threads,
	}
	p.NotSummed = append(p.NotSummed, withoutEmpty(append(slices.Clone(a.run.NotChecked), a.run.TracersNotSummed))...)
	if a.run.Comm != (mpp.Single{}) {
		p.MPIRanks = a.run.Comm.Size()
	}
	return p
}

// referenceSalinity is by default the one that is in use for the Arctic [psu].
func (a *Audit) referenceSalinity() float64 { return cmp.Or(a.settings.ReferenceSalinity, 34.8) }

// sumAll sums every series, each with the extras that a function chooses for it.
func (a *Audit) sumAll(ctx context.Context, extrasOf func(*ocean.Series) extras) ([]*summedSeries, error) {
	if a.run.NoSeries != nil {
		return nil, a.run.NoSeries
	}
	return a.sumSome(ctx, a.run.Series, extrasOf)
}

func noExtras(*ocean.Series) extras { return extras{} }

// sumSome sums some series, and compares those that share a time.
func (a *Audit) sumSome(
	ctx context.Context, list []*ocean.Series, extrasOf func(*ocean.Series) extras,
) (all []*summedSeries, err error) {
	a.summer.StartStage("summing", list...)
	for _, series := range list {
		summed, err := a.sumSeries(ctx, series, list, extrasOf(series))
		if err != nil {
			return nil, err
		}
		all = append(all, summed)
	}
	settleTolerances(all)
	compareSharedTimes(all, a.settings)
	return all, nil
}

// settleTolerances turns each tolerance that is a share of a content into a rate, unless that has been done.
// It takes the largest content that some series hold.
func settleTolerances(all []*summedSeries) {
	for _, q := range all[0].Quantities {
		if q.YearlyShare == nil || q.Tolerance > 0 {
			continue
		}
		for _, s := range all {
			for _, p := range s.pointsWith(q) {
				rate := q.RateOf(s.run.Constants, p.amount(q).Mul(*q.YearlyShare), p.Area.Hi, hsb.Year)
				q.Tolerance = max(q.Tolerance, math.Abs(rate))
			}
		}
	}
}
