package demo

import (
	"cmp"
	"context"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/sys/parallel"
)

// Run steps an ocean and writes its run into dir, which must be new or empty.
// After an error, or once ctx has ended, it leaves nothing there.
func Run(ctx context.Context, dir string, o Options) (*Summary, error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	o.Threads = cmp.Or(o.Threads, parallel.Cores())
	if o.Progress == nil {
		o.Progress = func(string, float64) {}
	}
	var summary *Summary
	err := fillDirectory(dir, func(hidden string) error {
		ocean, err := NewOcean(ctx, o.Size, o.Threads)
		if err != nil {
			return err
		}
		ledger, err := simulate(ctx, hidden, &o, ocean)
		if err != nil {
			return err
		}
		summary = summarise(dir, &o, ocean, ledger)
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	return summary, nil
}

// simulate steps the ocean through the whole run, writes its files into dir, and
// returns its budget.
func simulate(ctx context.Context, dir string, o *Options, ocean *Ocean) (hsb.Ledger, error) {
	engine, err := o.newEngine(ocean)
	if err != nil {
		return hsb.Ledger{}, err
	}
	runErr := timeLoop(ctx, dir, o, ocean, engine)
	closeErr := engine.Close()
	return engine.Ledger(), cmp.Or(runErr, closeErr)
}

func (o *Options) newEngine(ocean *Ocean) (Engine, error) {
	if o.Backend == OnGPU {
		return NewDevice(ocean)
	}
	return NewHost(ocean, o.Threads, o.Backend)
}

// timeLoop makes every step of the run, and writes the files into dir.
func timeLoop(ctx context.Context, dir string, o *Options, ocean *Ocean, engine Engine) error {
	out, err := startOutput(ctx, dir, o, ocean)
	if err != nil {
		return err
	}
	steps := o.totalSteps()
	leakFrom, leakTo := o.leakSteps()
	for step := 1; step <= steps; step++ {
		o.Progress("stepping", float64(step-1)/float64(steps))
		factors := NewStepFactors(step, o.Leak && leakFrom <= step && step <= leakTo)
		if err := out.addToMeans(ctx, factors); err != nil {
			return err
		}
		if err := engine.Step(ctx, factors); err != nil {
			return err
		}
		if err := out.endStep(ctx, step, engine); err != nil {
			return err
		}
	}
	if out.restart == nil {
		return nil
	}
	return out.finishRestart(ctx, engine.Ledger().Inputs)
}
