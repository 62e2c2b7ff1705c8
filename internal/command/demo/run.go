package demo

import (
	"cmp"
	"context"
	"runtime"
)

// Run steps an ocean and writes its run into dir, which must be new or empty.
// After an error, or once ctx has ended, it leaves nothing there.
func Run(ctx context.Context, dir string, o Options) (summary *Summary, err error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	o.Threads = cmp.Or(o.Threads, runtime.GOMAXPROCS(0))
	if o.Progress == nil {
		o.Progress = func(string, float64) {}
	}
	err = fillDirectory(dir, func(hidden string) error {
		ocean, err := NewOcean(ctx, o.Size, o.Threads)
		if err != nil {
			return err
		}
		engine, err := o.newEngine(ocean)
		if err != nil {
			return err
		}
		out, err := startOutput(ctx, hidden, &o, ocean)
		if err == nil {
			err = timeLoop(ctx, engine, out)
		}
		if err := cmp.Or(err, engine.Close()); err != nil {
			return err
		}
		summary = summarise(dir, &o, ocean, engine.Ledger())
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	return summary, nil
}

func (o *Options) newEngine(ocean *Ocean) (Engine, error) {
	if o.Backend == OnGPU {
		return NewDevice(ocean)
	}
	return NewHost(ocean, o.Threads, o.Backend)
}

// timeLoop asks the engine for its arrays only when the files need them: at each
// record or, for the transports, at each step.
func timeLoop(ctx context.Context, engine Engine, out *output) (err error) {
	steps := out.Records * out.Steps
	leakFrom, leakTo := out.leakSteps()
	for step := 1; step <= steps; step++ {
		out.Progress("stepping", float64(step-1)/float64(steps))
		if out.transports != nil {
			if err := out.transports.add(ctx, out.Threads, out.ocean.flow, out.state); err != nil {
				return err
			}
		}
		drive := NewDrive(step, out.Leak && leakFrom <= step && step <= leakTo)
		if err := engine.Step(ctx, drive); err != nil {
			return err
		}
		out.season += drive.Season

		due := step%out.Steps == 0
		if due || out.transports != nil {
			out.state, err = engine.State()
		}
		if due && err == nil {
			err = out.writeRecord(ctx, step/out.Steps-1)
		}
		if err != nil {
			return err
		}
	}
	if out.restart == nil {
		return nil
	}
	return out.finishRestart(ctx, engine.Ledger().Inputs)
}
