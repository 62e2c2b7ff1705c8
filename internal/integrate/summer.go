package integrate

import (
	"context"
	"fmt"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/gpu/gpukernel"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/sweep"
	"github.com/hsbdiag/hsbdiag/internal/sys/parallel"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// A Summer sums the fields of one run. It is not safe for concurrent use. If the run
// has several MPI ranks, all must make the same calls, and each gets the whole of every result.
type Summer struct {
	run        *ocean.Run
	settings   namelist.Settings
	device     kernel.Device
	workspaces workspacePool
	sweepers   chan *sweep.Sweeper // one for each subdomain that may be at work at a time
	meter      meter
	cache      *sharedCache // nil unless the settings name one

	sites map[*domain.Mask]*sampleSites
	areas map[*ocean.Mesh][]field.Evidence

	warnedOfExtremeValue, warnedOfCache bool
}

// OpenDevice opens the back end of a name. It takes a GPU only if that is named, because
// the processor sums a slab in less time than it takes to send it.
func OpenDevice(name string) (kernel.Device, error) {
	if name != "cuda" {
		isa, err := kernel.Choose(name)
		return kernel.Processor{ISA: isa}, err
	}
	device, err := gpukernel.Open(0, 0)
	if err != nil {
		return nil, fmt.Errorf("%w; leave out --backend cuda, as the processor gives the same bits", err)
	}
	return device, nil
}

// New returns a summer that works on a device. It reserves the memory that the settings call for,
// and lowers the run's threads if there is no room for them all. progress may be nil.
func New(
	run *ocean.Run, device kernel.Device, settings namelist.Settings, progress func(stage string, done float64),
) (*Summer, error) {
	s := &Summer{run: run, settings: settings, device: device, cache: newSharedCache(settings.Cache, run.Comm)}
	s.sites, s.areas = map[*domain.Mask]*sampleSites{}, map[*ocean.Mesh][]field.Evidence{}
	s.workspaces.device = device
	s.meter.report = progress
	if err := s.reserveForSettings(); err != nil {
		return nil, err
	}
	subdomains := Subdomains(settings)
	if subdomains > 1 { // Each that is at work has a window and chunks of its own.
		for _, series := range run.Series {
			fitting := run.Memory.Room() / 2 / max(1, sweep.UsualBytes(series.States[0].Fields()))
			run.Threads = max(1, min(run.Threads, fitting))
		}
	}
	atWork := min(subdomains, run.Threads)
	s.sweepers = make(chan *sweep.Sweeper, atWork)
	for range atWork {
		sweeper := sweep.New(run.Comm, run.Threads/atWork, run.Memory)
		sweeper.InOrder = s.staged()
		s.sweepers <- sweeper
	}
	return s, nil
}

// staged reports whether the cells are to be added one by one in array order, as a model adds them.
func (s *Summer) staged() bool { return hsb.Summation(s.settings.Sum) == hsb.DDPDD }

// Backend names the code that does the sums.
func (s *Summer) Backend() string { return s.device.Backend(s.staged()) }

// withSweeper lends a sweeper to a function. It waits until one is free.
func (s *Summer) withSweeper(use func(*sweep.Sweeper) error) error {
	sweeper := <-s.sweepers
	defer func() { s.sweepers <- sweeper }()
	return use(sweeper)
}

// onThreads shares a loop among the run's threads. It runs to its end even if ctx ends, since
// every MPI rank must go on to the same next call.
func (s *Summer) onThreads(ctx context.Context, count int, body func(n int)) error {
	return parallel.For(context.WithoutCancel(ctx), s.run.Threads, count, func(_, n int) error {
		body(n)
		return nil
	})
}

func (s *Summer) warn(format string, args ...any) { s.run.Warnings.Add(format, args...) }
