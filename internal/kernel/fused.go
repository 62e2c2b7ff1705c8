package kernel

import (
	"math"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// blockColumns is about how many columns are summed together. That gives the prefetcher long enough runs, and the
// running sums still fit the second-level cache.
const blockColumns = 4096

// A fusedSummer is the processor's [Summer] in the fused form. It sums each column, and then adds the columns exactly.
type fusedSummer[F domain.Float] struct {
	linearSurface bool
	weighted      bool // whether the tracers have been multiplied by the thickness

	wet    *domain.Mask
	blocks []Block   // Each block is some whole rows, so it is contiguous within a level.
	area   mpp.Exact // the area of the wet columns [m2]
	zeros  []F       // one for each column of a block

	workers     []*worker[F]
	inputs      *Inputs[F]
	blocksTaken atomic.Int64 // how many blocks the workers have started in this step
	running     sync.WaitGroup
}

// A worker is one thread's scratch space and its share of the sums.
type worker[F domain.Float] struct {
	run     func() // This closure is made once, so that starting the thread allocates nothing.
	columns *Columns
	top     [3][]F // a weight and two tracers, in the first wet cell of each column
	totals  StepTotals
	peak    float64 // the largest magnitude that the worker has read, or NaN if it has read a bad cell
	fault   any     // what the worker panicked with, if it did
}

func newFusedSummer[F domain.Float](p Processor, options StepOptions) *fusedSummer[F] {
	f := &fusedSummer[F]{linearSurface: options.LinearSurface}
	for range options.Threads {
		w := &worker[F]{columns: p.NewColumns()}
		w.run = func() { f.work(w) }
		f.workers = append(f.workers, w)
	}
	return f
}

// SumWeighted makes the sums of one state whose tracers have been multiplied by the thickness, in the fused form.
func (p Processor) SumWeighted(
	area domain.Field[float64], wet *domain.Mask, in *Inputs[float64], threads int,
) (*StepTotals, error) {
	f := newFusedSummer[float64](p, StepOptions{Threads: threads})
	f.weighted = true
	if err := f.Remask(area, wet); err != nil {
		return nil, err
	}
	if err := f.Submit(in); err != nil {
		return nil, err
	}
	return f.Collect()
}

func (f *fusedSummer[F]) Remask(area domain.Field[float64], wet *domain.Mask) error {
	f.wet = wet
	f.blocks = nil
	f.area = mpp.Exact{}

	g := wet.Grid()
	rowsInCache := blockColumns / max(g.Nx, 1)
	rowsPerWorker := g.Ny / len(f.workers)
	rows := max(1, min(rowsInCache, rowsPerWorker))
	var largest Block
	for j := 0; j < g.Ny; j += rows {
		var b Block
		b.Load(wet, area, domain.Box{I1: g.Nx, J0: j, J1: min(j+rows, g.Ny)})
		if b.Depth == 0 {
			continue
		}
		f.blocks = append(f.blocks, b)
		if b.Len() > largest.Len() {
			largest = b
		}
		for _, a := range b.Area() {
			f.area.Add(a)
		}
	}
	f.zeros = make([]F, largest.Len())
	// The workers take all their memory here, so that a step allocates nothing.
	for _, w := range f.workers {
		w.columns.Start(&largest)
		for n := range w.top {
			w.top[n] = make([]F, largest.Len())
		}
	}
	return nil
}

// Submit does all the work, and leaves this rank's sums with the first worker.
func (f *fusedSummer[F]) Submit(in *Inputs[F]) error {
	f.inputs = in
	for _, w := range f.workers {
		w.totals = StepTotals{}
		w.peak = 0
	}
	first := f.workers[0]
	first.totals[TermArea] = f.area
	f.runWorkers()
	for _, w := range f.workers[1:] {
		first.peak = max(first.peak, w.peak)
		for t := range w.totals {
			first.totals[t].Merge(&w.totals[t])
		}
	}
	if unusable(first.peak) {
		return findBadCell(f.wet, in)
	}
	return nil
}

func (f *fusedSummer[F]) Collect() (*StepTotals, error) { return &f.workers[0].totals, nil }

// runWorkers returns when all the blocks have been summed. If a worker has panicked, it repeats that panic.
func (f *fusedSummer[F]) runWorkers() {
	f.blocksTaken.Store(0)
	f.running.Add(len(f.workers))
	for _, w := range f.workers[1:] {
		go w.run()
	}
	f.workers[0].run()
	f.running.Wait()
	for _, w := range f.workers {
		if w.fault != nil {
			panic(w.fault)
		}
	}
}

// work sums blocks until none is left. A bad pointer from C causes a panic, which must reach the caller, but only
// when no thread is reading any more. So the worker keeps the panic for runWorkers.
func (f *fusedSummer[F]) work(w *worker[F]) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		w.fault = recover()
		f.running.Done()
	}()
	for {
		next := int(f.blocksTaken.Add(1)) - 1
		if next >= len(f.blocks) {
			return
		}
		b := &f.blocks[next]
		if f.inputs[InThickness].Present() {
			f.addCells(w, b)
		}
		f.add2DFields(w, b)
		if f.linearSurface {
			f.addLinearSurface(w, b)
		}
	}
}

// values returns an input's array from the first column of a block on.
func (f *fusedSummer[F]) values(input int, b *Block) []F {
	return f.inputs[input].Field.Data[b.Box.J0*f.wet.Grid().Nx:]
}

// addCells adds the volume, heat and salt of a block's cells.
func (f *fusedSummer[F]) addCells(w *worker[F], b *Block) {
	g := f.wet.Grid()
	cells := cellsOf(f.inputs, g, b.Box.J0*g.Nx, f.zeros)
	cells.Weighted = f.weighted
	w.columns.Start(b)
	peaks := Add(w.columns, cells)
	w.peak = max(w.peak, peaks.Max())
	if peaks.Negative {
		w.peak = math.NaN()
	}
	w.columns.Reduce(Volume, &w.totals[TermVolume])
	w.columns.Reduce(Heat, &w.totals[TermHeat])
	w.columns.Reduce(Salt, &w.totals[TermSalt])
}

// add2DFields adds the area integrals of the sea level and the fluxes. One pass takes three of them.
func (f *fusedSummer[F]) add2DFields(w *worker[F], b *Block) {
	var room [NumInputs]int
	present := room[:0]
	for n := InSSH; n < NumInputs; n++ {
		if f.inputs[n].Present() {
			present = append(present, n)
		}
	}
	for ; len(present) > 0; present = present[min(len(present), int(NumSums)):] {
		var values [NumSums][]F
		for sum := range values {
			values[sum] = f.values(present[min(sum, len(present)-1)], b)[:b.columns]
		}
		w.columns.Start(b)
		peaks := addPass(w.columns, b.surface, Slab[F]{
			Thickness: values[Volume], Temperature: values[Heat], Salinity: values[Salt], Levels: 1, Weighted: true,
		})
		w.peak = max(w.peak, peaks.Max())
		for sum, n := range present[:min(len(present), int(NumSums))] {
			w.columns.Reduce(Sum(sum), &w.totals[f.inputs[n].Term])
		}
	}
}

// addLinearSurface adds the heat and salt between z = 0 and the sea surface, and those that flow up through z = 0.
func (f *fusedSummer[F]) addLinearSurface(w *worker[F], b *Block) {
	g := f.wet.Grid()
	atTop := func(scratch []F, input int) []F {
		GatherTop(b, scratch, f.values(input, b), g.Columns(), 0, g.Nz)
		return scratch
	}
	addProducts := func(weight []F, inTemperature, inSalinity int, heat, salt Term) {
		w.columns.Start(b)
		peak := AddSurface(w.columns, weight, atTop(w.top[1], inTemperature), atTop(w.top[2], inSalinity))
		w.peak = max(w.peak, peak)
		w.columns.Reduce(Heat, &w.totals[heat])
		w.columns.Reduce(Salt, &w.totals[salt])
	}
	if f.inputs[InSSH].Present() {
		addProducts(f.values(InSSH, b), InTemperature, InSalinity, TermSurfaceHeat, TermSurfaceSalt)
	}
	if f.inputs[InUpwelling].Present() {
		upwelling := atTop(w.top[0], InUpwelling)
		addProducts(upwelling, InTemperatureBefore, InSalinityBefore, TermUpwelledHeat, TermUpwelledSalt)
	}
}
