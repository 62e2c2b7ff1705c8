package gpukernel

import (
	"cmp"
	"sync"

	"github.com/hsbdiag/hsbdiag/internal/gpu/cuda"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
)

// A gpu is an open [kernel.Device].
type gpu struct {
	device      *cuda.Device
	modelStream cuda.Stream

	mu      sync.Mutex
	err     error               // the first driver call that failed, after which work may be half done
	waiters []func(*cuda.Calls) // Each of these waits for the work of one summer.
}

// Open opens a GPU, counted from 0 among those that are visible.
//
// The device's summers read a model's arrays in the order of modelStream, for which 0 is CUDA's default stream.
// Its Columns do not use that stream.
func Open(ordinal int, modelStream cuda.Stream) (kernel.Device, error) {
	device, err := cuda.Open(ordinal)
	if err != nil {
		return nil, err
	}
	return &gpu{device: device, modelStream: modelStream}, nil
}

func (*gpu) Backend(bool) string { return "cuda" }

func (g *gpu) NewColumns() *kernel.Columns { return kernel.ColumnsOf(&columnSums{gpu: g}) }

func (g *gpu) NewSummer32(options kernel.StepOptions) (kernel.Summer[float32], error) {
	return newSummer[float32](g, options)
}

func (g *gpu) NewSummer64(options kernel.StepOptions) (kernel.Summer[float64], error) {
	return newSummer[float64](g, options)
}

func (g *gpu) Err() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.err
}

func (g *gpu) Close() error {
	g.mu.Lock()
	waiters := g.waiters
	g.waiters = nil
	g.mu.Unlock()

	var waitErr error
	for _, wait := range waiters {
		err := g.device.Do(wait)
		waitErr = cmp.Or(waitErr, err)
	}
	closeErr := g.device.Close()
	return cmp.Or(waitErr, closeErr)
}

// waitOnClose makes Close call wait before it frees anything.
func (g *gpu) waitOnClose(wait func(*cuda.Calls)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.waiters = append(g.waiters, wait)
}

// do makes some driver calls, unless the GPU has failed before. It returns the GPU's first error.
func (g *gpu) do(calls func(*cuda.Calls)) error {
	if err := g.Err(); err != nil {
		return err
	}
	err := g.device.Do(calls)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.err = cmp.Or(g.err, err)
	return g.err
}
