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

// A GPU describes a card, and what the probes found. The host has checked the result of each probe.
type GPU struct {
	cuda.Info
	Geometry   *Geometry   `json:"geometry,omitempty"`
	Bandwidth  *Bandwidth  `json:"bandwidth,omitempty"`
	Arithmetic *Arithmetic `json:"arithmetic,omitempty"`
	Problem    string      `json:"problem,omitempty"` // the error that stopped the probes
}

const float64Bytes = 8

// examineGPU runs the probes. Their sizes follow the card, so that they fill it and are still quick.
func examineGPU(d *cuda.Device) *GPU {
	g := &GPU{}
	err := d.Do(func(c *cuda.Calls) {
		g.Info = c.Info()
		g.Geometry = countThreads(c, cuda.Shape{Grid: [3]int{7, 5, 3}, Block: [3]int{8, 4, 2}})
		g.Bandwidth = measureBandwidth(c, bandwidthGrid(g.Info))
		g.Arithmetic = multiply(c, 15*g.Processors+7, 15*g.Processors+13, 15*g.Processors+2)
	})
	if err != nil {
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

// countThreads launches a shape, and checks that the threads saw that shape.
func countThreads(c *cuda.Calls, shape cuda.Shape) *Geometry {
	var onDevice cuda.Array[int64]
	defer onDevice.Free(c)
	var found [9]int64 // The struct Census in probes.cu gives the order.
	onDevice.Set(c, 0, found[:])
	cuda.Launch(c, 0, probe("count_threads"), shape, onDevice.Pointer)
	onDevice.Get(c, 0, found[:])
	got := Geometry{
		Threads:    int(found[0]),
		Grid:       [3]int{int(found[1]), int(found[2]), int(found[3])},
		Block:      [3]int{int(found[4]), int(found[5]), int(found[6])},
		HighestSum: int(found[7]),
		LowestSum:  int(^found[8]),
	}

	want := Geometry{Threads: 1, Grid: shape.Grid, Block: shape.Block}
	for axis := range 3 {
		threads := shape.Grid[axis] * shape.Block[axis]
		want.Threads *= threads
		want.HighestSum += threads - 1
	}
	if got != want {
		c.Fail(fmt.Errorf("a launch of %+v was seen as %+v", want, got))
	}
	return nilIfFailed(c, &got)
}

// Bandwidth is the rate of reading two time levels and writing their midpoint.
type Bandwidth struct {
	State  string  `json:"state"`
	ThreeD float64 `json:"indexed_3d_GB_s"`
	Flat   float64 `json:"indexed_flat_GB_s"`
}

const (
	// bandwidthFields is the number of fields in a time level of the bandwidth probe.
	bandwidthFields = 2
	// bandwidthBytesPerCell counts the two time levels and their midpoint.
	bandwidthBytesPerCell = 3 * bandwidthFields * float64Bytes
)

// bandwidthGrid returns a grid of an odd size that takes at most half of a card's free memory.
func bandwidthGrid(card cuda.Info) domain.Grid {
	g := domain.Grid{Nx: 8*card.Processors + 3, Ny: 4*card.Processors + 1, Nz: 75}
	for g.Ny > 1 && bandwidthBytesPerCell*g.Cells() > card.FreeBytes/2 {
		g.Ny /= 2
	}
	return g
}

// midpointArgs has the layout of Midpoint in probes.cu.
type midpointArgs struct {
	domain.Grid
	fields          int
	state, midpoint cuda.Pointer
}

// measureBandwidth times the two midpoint kernels, and checks their values.
func measureBandwidth(c *cuda.Calls, g domain.Grid) *Bandwidth {
	if c.Err() != nil {
		return nil
	}
	allFields := domain.Grid{Nx: g.Nx, Ny: g.Ny, Nz: g.Nz * bandwidthFields}
	n := allFields.Cells()
	values := noise(2 * n)
	var state, midpoint cuda.Array[float64]
	defer state.Free(c)
	defer midpoint.Free(c)
	state.Set(c, 0, values)
	midpoint.Resize(c, n)
	args := midpointArgs{Grid: g, fields: bandwidthFields, state: state.Pointer, midpoint: midpoint.Pointer}

	// The expected midpoint overwrites the host's copy of the first time level.
	want := domain.Field[float64]{Grid: allFields, Data: values[:n]}
	domain.Midpoint(want, want, domain.Field[float64]{Grid: allFields, Data: values[n:]})
	got := make([]float64, n)

	gigabytesPerSecond := func(kernel string, shape cuda.Shape) float64 {
		midpoint.Zero(c, 0)
		seconds := medianSeconds(c, func() { cuda.Launch(c, 0, probe(kernel), shape, args) })
		midpoint.Get(c, 0, got)
		if !slices.Equal(got, want.Data) {
			c.Fail(errors.New("the kernel " + kernel + " gives wrong values"))
		}
		return bandwidthBytesPerCell * float64(g.Cells()) / seconds / 1e9
	}
	threeD := gigabytesPerSecond("midpoint_3d", coveringShape([3]int{g.Nx, g.Ny, g.Nz}, [3]int{64, 2, 2}, 1))
	flat := gigabytesPerSecond("midpoint_flat", cuda.Threads(n))
	return nilIfFailed(c, &Bandwidth{State: fmt.Sprintf("%vx%d", g, bandwidthFields), ThreeD: threeD, Flat: flat})
}

// Arithmetic is the rate of a float64 matrix product.
type Arithmetic struct {
	Size          string  `json:"size"`
	Kernel        float64 `json:"GFLOP_s"`
	WithTransfers float64 `json:"with_transfers_GFLOP_s"`
}

// productArgs has the layout of Product in probes.cu.
type productArgs struct {
	rows, inner, columns int
	x, y, z              cuda.Pointer
}

// multiply times the product of a rows x inner and an inner x columns matrix, and checks its values.
func multiply(c *cuda.Calls, rows, inner, columns int) *Arithmetic {
	if c.Err() != nil {
		return nil
	}
	values := noise(rows*inner + inner*columns)
	got := make([]float64, rows*columns)
	var factors, product cuda.Array[float64]
	defer factors.Free(c)
	defer product.Free(c)
	factors.Set(c, 0, values)
	product.Resize(c, len(got))
	shape := coveringShape([3]int{columns, rows, 1}, [3]int{16, 16, 1}, 4)
	launch := func() {
		cuda.Launch(c, 0, probe("multiply"), shape, productArgs{
			rows: rows, inner: inner, columns: columns,
			x: factors.Pointer, y: factors.At(rows * inner), z: product.Pointer,
		})
	}
	kernelSeconds := medianSeconds(c, launch)

	product.Get(c, 0, got) // This maps the pages of got, so that the next copy is timed without that.
	start := time.Now()
	factors.Set(c, 0, values)
	launch()
	product.Get(c, 0, got)
	totalSeconds := time.Since(start).Seconds()

	x := mat.NewDense(rows, inner, values[:rows*inner])
	y := mat.NewDense(inner, columns, values[rows*inner:])
	if !isProduct(got, x, y) {
		c.Fail(errors.New("the matrix product differs from gonum's"))
	}
	gigaflop := 2e-9 * float64(rows) * float64(inner) * float64(columns)
	return nilIfFailed(c, &Arithmetic{
		Size:          fmt.Sprintf("%dx%dx%d", rows, inner, columns),
		Kernel:        gigaflop / kernelSeconds,
		WithTransfers: gigaflop / totalSeconds,
	})
}

// isProduct reports whether z is x y, to within rounding. No value of x or y may be above 1 in size.
func isProduct(z []float64, x, y *mat.Dense) bool {
	var want mat.Dense
	want.Mul(x, y)
	_, inner := x.Dims()
	bound := 0x1p-52 * float64(inner) * float64(inner) // This bounds the rounding of both sums.
	return slices.EqualFunc(z, want.RawMatrix().Data, func(a, b float64) bool { return math.Abs(a-b) <= bound })
}

// coveringShape returns enough blocks for a size, if a thread takes perThread items along each axis.
func coveringShape(size, block [3]int, perThread int) cuda.Shape {
	shape := cuda.Shape{Block: block}
	for axis := range size {
		shape.Grid[axis] = (size[axis]-1)/(block[axis]*perThread) + 1
	}
	return shape
}

// medianSeconds times a launch with the GPU's events. It launches once beforehand, to warm up.
func medianSeconds(c *cuda.Calls, launch func()) float64 {
	launch()
	var times [5]float64
	for n := range times {
		times[n] = c.Seconds(0, launch)
	}
	slices.Sort(times[:])
	return times[len(times)/2]
}

// nilIfFailed returns result, unless a call has failed.
func nilIfFailed[T any](c *cuda.Calls, result *T) *T {
	if c.Err() != nil {
		return nil
	}
	return result
}

// noise returns values from -1 to 1.
func noise(n int) []float64 {
	values := make([]float64, n)
	rng := rand.New(rand.NewPCG(1, uint64(n)))
	for i := range values {
		values[i] = 2*rng.Float64() - 1
	}
	return values
}
