package demo

import (
	"context"
	"path/filepath"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
)

// experiment starts the names of the files (cn_exp).
const experiment = "DEMO"

// An output is the files of a run, and the values that their next record will hold.
type output struct {
	*Options
	recordWriter
	dir   string
	ocean *Ocean

	state hsb.State[float64]

	// These are sums over the steps since the last record.
	seasonSum  float64     // the sum of the factor of the surface fluxes
	transports *transports // nil if the transports are not written

	streams []*file
	restart *file // nil if no restart is written
}

// startOutput writes what is known before the first step.
func startOutput(ctx context.Context, dir string, options *Options, ocean *Ocean) (*output, error) {
	o := &output{Options: options, dir: dir, ocean: ocean, state: ocean.Initial}
	if err := o.writeSetup(); err != nil {
		return nil, err
	}
	if err := o.writeMesh(ctx); err != nil {
		return nil, err
	}
	if o.Files == All {
		o.transports = newTransports(o.Size.Columns())
		if err := o.startRestart(ctx); err != nil {
			return nil, err
		}
	}
	return o, o.defineStreams()
}

// newFile describes a file that holds the whole basin. The first write creates it.
func (o *output) newFile(name string, fields []variable) *file {
	return &file{
		path:    filepath.Join(o.dir, name+".nc"),
		basin:   o.ocean.flow.basin,
		box:     o.Size.Box(),
		storage: o.Storage,
		depth:   "nav_lev",
		fields:  fields,
	}
}

// addToMeans adds the fluxes and the transports of the step that is about to be made.
func (o *output) addToMeans(ctx context.Context, factors StepFactors) error {
	o.seasonSum += factors.Season
	if o.transports == nil {
		return nil
	}
	return o.transports.add(ctx, o.Threads, o.ocean.flow, o.state)
}

// endStep writes a record if one is due. It asks the engine for its arrays only when
// the files need them, which is at each record, or at each step for the transports.
func (o *output) endStep(ctx context.Context, step int, engine Engine) error {
	recordDue := step%o.Steps == 0
	if !recordDue && o.transports == nil {
		return nil
	}
	var err error
	o.state, err = engine.State()
	if err != nil || !recordDue {
		return err
	}
	return o.writeRecord(ctx, step/o.Steps-1)
}
