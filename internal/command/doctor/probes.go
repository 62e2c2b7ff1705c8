package doctor

//go:generate ../../../scripts/ptx

import (
	_ "embed" // the kernels
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/gpu/cuda"
)

//go:embed probes.ptx
var ptx string

var module = &cuda.Module{PTX: ptx}

func probe(name string) cuda.Kernel { return cuda.Kernel{Module: module, Name: name} }

// A GPU is a card, and what the probes found. Each has been verified on the host.
type GPU struct {
	cuda.Info
	Geometry   *Geometry   `json:"geometry,omitempty"`
	Bandwidth  *Bandwidth  `json:"bandwidth,omitempty"`
	Arithmetic *Arithmetic `json:"arithmetic,omitempty"`
	Problem    string      `json:"problem,omitempty"` // that stopped the probes
}

// examineGPU sizes its probes by the card, to fill it and yet be quick.
func examineGPU(d *cuda.Device) *GPU {
	g := &GPU{}
	if err := d.Do(func(c *cuda.Calls) {
		g.Info = c.Info()
		g.Geometry = countThreads(c, cuda.Shape{Grid: [3]int{7, 5, 3}, Block: [3]int{8, 4, 2}})
		const fields = 2
		state := domain.Grid{Nx: 8*g.Processors + 3, Ny: 4*g.Processors + 1, Nz: 75}
		for state.Ny > 1 && 3*fields*8*state.Cells() > g.FreeBytes/2 {
			state.Ny /= 2
		}
		g.Bandwidth = takeMidpoint(c, state, fields)
		g.Arithmetic = multiply(c, 15*g.Processors+7, 15*g.Processors+13, 15*g.Processors+2)
	}); err != nil {
		g.Problem = err.Error()
	}
	return g
}

// Geometry is what the threads of a launch saw.
type Geometry struct {
	Threads    int    `json:"threads"`
	Grid       [3]int `json:"grid"`
	Block      [3]int `json:"block"`
	LowestSum  int    `json:"lowest_index_sum"`
	HighestSum int    `json:"highest_index_sum"`
}

func countThreads(c *cuda.Calls, s cuda.Shape) *Geometry {
	var found cuda.Array[int64]
	defer found.Free(c)
	var f [9]int64
	found.Set(c, 0, f[:])
	cuda.Launch(c, 0, probe("count_threads"), s, found.Pointer)
	found.Get(c, 0, f[:])
	got := Geometry{int(f[0]), [3]int{int(f[1]), int(f[2]), int(f[3])}, [3]int{int(f[4]), int(f[5]), int(f[6])}, int(^f[8]), int(f[7])}
	want := Geometry{Threads: 1, Grid: s.Grid, Block: s.Block}
	for d := range 3 {
		want.Threads, want.HighestSum = want.Threads*s.Grid[d]*s.Block[d], want.HighestSum+s.Grid[d]*s.Block[d]-1
	}
	if got != want {
		c.Fail(fmt.Errorf("a launch of %+v was seen as %+v", want, got))
	}
	return ifSound(c, &got)
}

// Bandwidth is the rate of reading two time levels and writing their midpoint.
type Bandwidth struct {
	State  string  `json:"state"`
	ThreeD float64 `json:"indexed_3d_GB_s"`
	Flat   float64 `json:"indexed_flat_GB_s"`
}

func takeMidpoint(c *cuda.Calls, g domain.Grid, fields int) *Bandwidth {
	if c.Err() != nil {
		return nil
	}
	stacked := domain.Grid{Nx: g.Nx, Ny: g.Ny, Nz: g.Nz * fields}
	n := stacked.Cells()
	values, got := noise(2*n), make([]float64, n)
	var state, midpoint cuda.Array[float64]
	defer state.Free(c)
	defer midpoint.Free(c)
	state.Set(c, 0, values)
	midpoint.Resize(c, n)
	want := domain.Field[float64]{Grid: stacked, Data: values[:n]}
	domain.Midpoint(want, want, domain.Field[float64]{Grid: stacked, Data: values[n:]})

	rate := func(kernel string, s cuda.Shape) float64 {
		midpoint.Zero(c, 0)
		seconds := medianSeconds(c, func() {
			cuda.Launch(c, 0, probe(kernel), s, struct {
				domain.Grid
				fields          int
				state, midpoint cuda.Pointer
			}{g, fields, state.Pointer, midpoint.Pointer})
		})
		if midpoint.Get(c, 0, got); !slices.Equal(got, want.Data) {
			c.Fail(errors.New("the kernel " + kernel + " gives wrong values"))
		}
		return 3 * 8 * float64(n) / seconds / 1e9
	}
	return ifSound(c, &Bandwidth{
		State:  fmt.Sprintf("%vx%d", g, fields),
		ThreeD: rate("midpoint_3d", covering([3]int{g.Nx, g.Ny, g.Nz}, [3]int{64, 2, 2}, 1)),
		Flat:   rate("midpoint_flat", cuda.Threads(n)),
	})
}

// Arithmetic is the rate of a float64 matrix product.
type Arithmetic struct {
	Size          string  `json:"size"`
	Kernel        float64 `json:"GFLOP_s"`
	WithTransfers float64 `json:"with_transfers_GFLOP_s"`
}

func multiply(c *cuda.Calls, rows, inner, columns int) *Arithmetic {
	if c.Err() != nil {
		return nil
	}
	values, z := noise(rows*inner+inner*columns), make([]float64, rows*columns)
	var factors, product cuda.Array[float64]
	defer factors.Free(c)
	defer product.Free(c)
	factors.Set(c, 0, values)
	product.Resize(c, len(z))
	launch := func() {
		cuda.Launch(c, 0, probe("multiply"), covering([3]int{columns, rows, 1}, [3]int{16, 16, 1}, 4), struct {
			rows, inner, columns int
			x, y, z              cuda.Pointer
		}{rows, inner, columns, factors.Pointer, factors.At(rows * inner), product.Pointer})
	}
	alone := medianSeconds(c, launch)
	product.Get(c, 0, z) // so that its pages are there
	start := time.Now()
	factors.Set(c, 0, values)
	launch()
	product.Get(c, 0, z)
	whole := time.Since(start).Seconds()

	var want mat.Dense
	want.Mul(mat.NewDense(rows, inner, values[:rows*inner]), mat.NewDense(inner, columns, values[rows*inner:]))
	// No factor is above 1, so this bounds the rounding of both sums.
	bound := 0x1p-52 * float64(inner) * float64(inner)
	if !slices.EqualFunc(z, want.RawMatrix().Data, func(a, b float64) bool { return math.Abs(a-b) <= bound }) {
		c.Fail(errors.New("the matrix product differs from gonum's"))
	}
	operations := 2e-9 * float64(rows) * float64(inner) * float64(columns)
	return ifSound(c, &Arithmetic{fmt.Sprintf("%dx%dx%d", rows, inner, columns), operations / alone, operations / whole})
}

// covering returns enough blocks for a size, if a thread takes some items along each axis.
func covering(size, block [3]int, each int) cuda.Shape {
	s := cuda.Shape{Block: block}
	for d := range size {
		s.Grid[d] = (size[d]-1)/(block[d]*each) + 1
	}
	return s
}

// medianSeconds times a launch by events, after one to warm up.
func medianSeconds(c *cuda.Calls, launch func()) float64 {
	launch()
	var times [5]float64
	for n := range times {
		times[n] = c.Seconds(0, launch)
	}
	slices.Sort(times[:])
	return times[len(times)/2]
}

func ifSound[T any](c *cuda.Calls, result *T) *T {
	if c.Err() != nil {
		return nil
	}
	return result
}

// noise returns values from -1 to 1.
func noise(n int) []float64 {
	values, rng := make([]float64, n), rand.New(rand.NewPCG(1, uint64(n)))
	for i := range values {
		values[i] = 2*rng.Float64() - 1
	}
	return values
}
