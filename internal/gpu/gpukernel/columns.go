package gpukernel

import (
	"cmp"
	"math"
	"sync"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/gpu/cuda"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A Card is a GPU on which many threads keep [Columns].
type Card struct {
	device *cuda.Device
	mu     sync.Mutex
	err    error
}

// OpenCard opens a GPU.
func OpenCard(ordinal int) (*Card, error) {
	device, err := cuda.Open(ordinal)
	if err != nil {
		return nil, err
	}
	return &Card{device: device}, nil
}

// Err returns the first error of any of its Columns. After one, their sums are void.
func (g *Card) Err() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.err
}

// Close frees all its Columns.
func (g *Card) Close() error { return g.device.Close() }

// do waits for its calls, so the stream of whichever thread it is on will serve.
func (g *Card) do(calls func(*cuda.Calls, cuda.Stream)) {
	if g.Err() != nil {
		return
	}
	err := g.device.Do(func(c *cuda.Calls) {
		calls(c, cuda.ThreadStream)
		c.Drain(cuda.ThreadStream)
	})
	g.mu.Lock()
	defer g.mu.Unlock()
	g.err = cmp.Or(g.err, err)
}

// Columns is a [kernel.Remote] on a card.
type Columns struct {
	card  *Card
	block *kernel.Block

	mask, surface cuda.Array[uint8]
	area, rows    cuda.Array[float64]
	slab          cuda.Array[uint8]
	chosen        cuda.Array[int32]
	result        cuda.Array[int64]
	words         [kernel.PartSums * accumulatorWords]int64

	last      slab // that was added
	lastTerms cuda.Kernel
	stages    stages
}

// NewColumns returns running sums that last as long as the card.
func (g *Card) NewColumns() *Columns { return &Columns{card: g} }

// slab is Slab in slab.cu.
type slab struct {
	columns, first, levels, weighted int
	mask                             source
	state                            [3]source
	rows                             source
	peaks                            cuda.Pointer
}

// Start copies a block to the device, and zeroes its sums.
func (o *Columns) Start(b *kernel.Block) {
	o.block = b
	planes, surface := b.Planes()
	o.card.do(func(c *cuda.Calls, s cuda.Stream) {
		o.mask.Set(c, s, planes)
		o.surface.Set(c, s, surface)
		o.area.Set(c, s, b.Area())
		o.result.Resize(c, len(o.words))
		o.rows.Resize(c, 6*b.Len())
		o.rows.Zero(c, s)
	})
}

// Add32 is [kernel.Add] or, for the surface, [kernel.AddSurface].
func (o *Columns) Add32(s kernel.Slab[float32], surface bool) kernel.Peaks { return add(o, s, surface) }

// Add64 is the same for float64.
func (o *Columns) Add64(s kernel.Slab[float64], surface bool) kernel.Peaks { return add(o, s, surface) }

func add[F domain.Float](o *Columns, s kernel.Slab[F], surface bool) kernel.Peaks {
	n := o.block.Len()
	o.lastTerms, o.last = cuda.Precise[F](stagedModule, "stage_terms"), slab{
		columns: n, first: s.First, levels: min(s.Levels, o.block.Depth-s.First), weighted: number(s.Weighted),
		mask: source{o.mask.Pointer, o.surface.Len}, rows: source{o.rows.Pointer, n}, peaks: o.result.Pointer,
	}
	if surface {
		o.last.mask.values, o.last.levels = o.surface.Pointer, 1
	}
	if o.last.levels <= 0 {
		return kernel.Peaks{}
	}
	values, peaks := (o.last.levels-1)*s.Stride+n, o.words[:2]
	o.card.do(func(c *cuda.Calls, stream cuda.Stream) {
		o.slab.Resize(c, 3*values*cuda.SizeOf[F]())
		for q, array := range [][]F{s.Thickness, s.Temperature, s.Salinity} {
			o.last.state[q] = source{o.slab.At(q * values * cuda.SizeOf[F]()), s.Stride}
			cuda.Upload(c, stream, o.last.state[q].values, array[:values])
		}
		o.result.Zero(c, stream)
		cuda.Launch(c, stream, cuda.Precise[F](slabModule, "add_slab"), cuda.Threads(n), o.last)
		cuda.Download(c, stream, peaks, o.result.Pointer)
	})
	p := kernel.Peaks{Thickness: math.Float64frombits(uint64(peaks[0])), Tracers: math.Float64frombits(uint64(peaks[1]))}
	if p.Max() > math.MaxFloat64 || math.IsNaN(p.Max()) {
		p.Tracers = math.NaN()
	}
	return p
}

// Fetch copies the six rows of sums to the host.
func (o *Columns) Fetch(rows []float64, stride int) {
	n := o.block.Len()
	o.card.do(func(c *cuda.Calls, s cuda.Stream) {
		for row := range 6 {
			cuda.Download(c, s, rows[row*stride:][:n], o.rows.At(row*n))
		}
	})
}

// Reduce is [kernel.Columns.ReducePart], for all the columns if chosen is nil.
func (o *Columns) Reduce(chosen []int32, totals *[kernel.PartSums]mpp.Exact) {
	type reduction struct {
		columns    int
		chosen     cuda.Pointer
		rows       source
		area, sums cuda.Pointer
	}
	args := reduction{o.block.Len(), 0, source{o.rows.Pointer, o.block.Len()}, o.area.Pointer, o.result.Pointer}
	o.accumulate(totals, func(c *cuda.Calls, s cuda.Stream) {
		if chosen != nil {
			o.chosen.Set(c, s, chosen)
			args.columns, args.chosen = len(chosen), o.chosen.Pointer
		}
		cuda.Launch(c, s, cuda.Kernel{Module: slabModule, Name: "reduce_columns"}, cuda.Threads(args.columns), args)
	})
}

// Stage takes the slab that was added last through the staged form, from an empty
// initial state, and returns its volume, heat and salt.
func (o *Columns) Stage() [3]mpp.DoubleDouble {
	var totals [kernel.PartSums]mpp.Exact
	sum := func(n int) cuda.Pointer { return o.result.At(n * accumulatorWords) }
	o.accumulate(&totals, func(c *cuda.Calls, s cuda.Stream) {
		l := o.last
		o.stages.run(c, s, o.lastTerms, stageTerms{columns: l.columns, weighted: l.weighted, mask: l.mask, first: l.first, area: o.area.Pointer, state: l.state},
			max(l.levels, 0), o.surface.Pointer, [...]cuda.Pointer{sum(3), sum(1), sum(2), sum(0)})
	})
	return [...]mpp.DoubleDouble{totals[0].DoubleDouble(), totals[1].DoubleDouble(), totals[2].DoubleDouble()}
}

func (o *Columns) accumulate(totals *[kernel.PartSums]mpp.Exact, launch func(*cuda.Calls, cuda.Stream)) {
	o.card.do(func(c *cuda.Calls, s cuda.Stream) {
		o.result.Zero(c, s)
		launch(c, s)
		cuda.Download(c, s, o.words[:], o.result.Pointer)
	})
	for n := range totals {
		addAccumulator(&totals[n], o.words[n*accumulatorWords:])
	}
}
