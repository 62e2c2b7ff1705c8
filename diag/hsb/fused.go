package hsb

import (
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/internal/kernel/terms"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// blockColumns is about how many columns are summed together: long enough runs
// for the prefetcher, and running sums that stay in the second-level cache.
const blockColumns = 4096

// fused is the form that sums each column, and then the columns exactly.
type fused[F domain.Float] struct {
	isa      kernel.ISA
	linear   bool
	weighted bool // the tracers come multiplied by the thickness

	wet    *domain.Mask
	blocks []kernel.Block // bands of whole rows, so each is contiguous in a level
	area   mpp.Exact

	workers []*worker[F]
	inputs  *[terms.NumInputs]terms.Input[F]
	next    atomic.Int64 // block
	running sync.WaitGroup
}

// A worker is one thread's scratch space and share of the sums.
type worker[F domain.Float] struct {
	run     func()
	columns kernel.Columns
	top     [3][]F
	totals  terms.Sums
	peak    float64
	fault   any // the cause of a panic
}

func newFused[F domain.Float](isa kernel.ISA, threads int, linear bool) *fused[F] {
	f := &fused[F]{isa: isa, linear: linear}
	for range threads {
		w := &worker[F]{}
		w.run = func() {
			// A bad pointer from C must reach the caller, once no thread is reading.
			defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
			defer func() {
				w.fault = recover()
				f.running.Done()
			}()
			for n := int(f.next.Add(1)); n <= len(f.blocks); n = int(f.next.Add(1)) {
				f.addBlock(w, &f.blocks[n-1])
			}
		}
		f.workers = append(f.workers, w)
	}
	return f
}

func (f *fused[F]) Remask(area domain.Field[float64], wet *domain.Mask) error {
	f.wet, f.blocks, f.area = wet, nil, mpp.Exact{}
	g := wet.Grid()
	rows := max(1, min(blockColumns/max(g.Nx, 1), g.Ny/len(f.workers)))
	var widest kernel.Block
	for j := 0; j < g.Ny; j += rows {
		var b kernel.Block
		if b.Load(wet, area, domain.Box{I1: g.Nx, J0: j, J1: min(j+rows, g.Ny)}); b.Depth == 0 {
			continue
		}
		if f.blocks = append(f.blocks, b); b.Len() > widest.Len() {
			widest = b
		}
		for _, a := range b.Area() {
			f.area.Add(a)
		}
	}
	for _, w := range f.workers {
		w.columns.Start(f.isa, &widest)
		for i := range w.top {
			w.top[i] = make([]F, widest.Len())
		}
	}
	return nil
}

func (f *fused[F]) Submit(in *[terms.NumInputs]terms.Input[F]) error {
	for _, w := range f.workers {
		w.totals, w.peak = terms.Sums{}, 0
	}
	first := f.workers[0]
	f.inputs, first.totals[terms.Area] = in, f.area
	if f.addBlocks(); !(first.peak < kernel.FillMagnitude) {
		return findBadCell(f.wet, in)
	}
	return nil
}

func (f *fused[F]) Collect() (*terms.Sums, error) { return &f.workers[0].totals, nil }

// addBlocks leaves this rank's sums with the first worker.
func (f *fused[F]) addBlocks() {
	first, others := f.workers[0], f.workers[1:]
	f.next.Store(0)
	f.running.Add(len(f.workers))
	for _, w := range others {
		go w.run()
	}
	first.run()
	f.running.Wait()
	for _, w := range f.workers {
		if w.fault != nil {
			panic(w.fault)
		}
	}
	for _, w := range others {
		first.peak = max(first.peak, w.peak)
		for t := range w.totals {
			first.totals[t].Merge(&w.totals[t])
		}
	}
}

func (f *fused[F]) addBlock(w *worker[F], b *kernel.Block) {
	in, g, c := f.inputs, f.wet.Grid(), &w.columns
	from := b.Box.J0 * g.Nx
	part := func(n int) []F { return in[n].Field.Data[from:] }

	c.Start(f.isa, b)
	w.peak = max(w.peak, kernel.Add(c, kernel.Slab[F]{
		Thickness: part(terms.InThickness), Temperature: part(terms.InTemperature), Salinity: part(terms.InSalinity),
		Stride: g.Columns(), Levels: g.Nz, Weighted: f.weighted,
	}).Max())
	c.Reduce(kernel.Volume, &w.totals[terms.Volume])
	c.Reduce(kernel.Heat, &w.totals[terms.Heat])
	c.Reduce(kernel.Salt, &w.totals[terms.Salt])

	for n := terms.InSSH; n < terms.NumInputs; n++ {
		if in[n].Present() {
			w.peak = max(w.peak, kernel.Integrate(c, part(n), &w.totals[in[n].Term]))
		}
	}
	if !f.linear {
		return
	}

	top := func(slot, n int) []F {
		kernel.GatherTop(b, w.top[slot], part(n), g.Columns(), 0, g.Nz)
		return w.top[slot]
	}
	addProducts := func(a, t, s []F, heat, salt terms.Term) {
		c.Start(f.isa, b)
		w.peak = max(w.peak, kernel.AddSurface(c, a, t, s))
		c.Reduce(kernel.Heat, &w.totals[heat])
		c.Reduce(kernel.Salt, &w.totals[salt])
	}
	addProducts(part(terms.InSSH), top(1, terms.InTemperature), top(2, terms.InSalinity), terms.SurfaceHeat, terms.SurfaceSalt)
	if in[terms.InUpwelling].Present() {
		addProducts(top(0, terms.InUpwelling), top(1, terms.InTemperatureBefore), top(2, terms.InSalinityBefore), terms.UpwelledHeat, terms.UpwelledSalt)
	}
}

func (*fused[F]) Close() error { return nil }
