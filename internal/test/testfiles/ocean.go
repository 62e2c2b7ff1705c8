package testfiles

import (
	"math"
	"math/big"
	"math/rand/v2"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// An Ocean is a made-up closed basin in the files that NEMO 5 would write: a
// mesh_mask, and daily snapshots of thetao, so and e3t. It has a land rim, an
// island, cavities and partial cells, and its south-west quarter is all land.
// Every field fits float32, and the tracers are 0 on land.
type Ocean struct {
	domain.Grid
	Mesh, Output *File
	T, Z, Y, X   store.Dim // of the output
}

// NewOcean returns the same ocean for the same arguments.
func NewOcean(g domain.Grid, records int) *Ocean {
	o := &Ocean{
		Grid: g, Mesh: New().Set("Iperio", 0).Set("Jperio", 0).Set("NFold", 0), Output: New(),
		T: store.Dim{Name: "time", Len: records, Unlimited: true}, Z: store.Dim{Name: "z", Len: g.Nz},
		Y: store.Dim{Name: "y", Len: g.Ny}, X: store.Dim{Name: "x", Len: g.Nx},
	}
	random := rand.New(rand.NewPCG(1, 2))
	between := func(least, most float64) func(float64) float64 {
		return func(float64) float64 { return float64(float32(least + (most-least)*random.Float64())) }
	}
	flat, deep, all := []store.Dim{o.Y, o.X}, []store.Dim{o.Z, o.Y, o.X}, []store.Dim{o.T, o.Z, o.Y, o.X}
	o.Mesh.Add("e1t", flat, 0).Map(between(1e4, 2e4))
	o.Mesh.Add("e2t", flat, 0).Map(between(1e4, 2e4))
	o.Mesh.Add("e3t_0", deep, 0).Map(between(5, 50))
	mask := o.Mesh.Add("tmask", deep, 0).Retype(store.Int8)
	for j := 1; j < g.Ny-1; j++ {
		for i := 1; i < g.Nx-1; i++ {
			top, bottom := random.IntN(8)/7, 2+random.IntN(g.Nz-2)
			for k := top; k < bottom && (i >= g.Nx/2 || j >= g.Ny/2) && (i != g.Nx-3 || j != 2); k++ {
				*mask.At(k, j, i) = 1
			}
		}
	}

	time, depth := o.Output.Add("time", all[:1], 0), o.Output.Add("z", deep[:1], 0)
	time.Set("units", "days since 2001-01-01").Set("calendar", "noleap")
	for n := range records {
		time.Values[n] = float64(n + 1)
	}
	for k := range g.Nz {
		depth.Set("units", "m").Values[k] = float64(10*k + 5)
	}
	o.Output.Add("thetao", all, 0).Set("units", "degC").Map(between(-2, 30))
	o.Output.Add("so", all, 0).Set("units", "1e-3").Map(between(30, 38))
	o.Output.Add("e3t", all, 0).Set("units", "m").Map(between(5, 50))
	o.SetLand(0, "thetao", "so")
	return o
}

// SetLand puts a value in the dry cells of variables of the output.
func (o *Ocean) SetLand(value float64, names ...string) {
	mask := o.Mesh.Var("tmask").Values
	for _, name := range names {
		for n, values := 0, o.Output.Var(name).Values; n < len(values); n++ {
			if mask[n%len(mask)] == 0 {
				values[n] = value
			}
		}
	}
}

// Integrals are the sums over wet cells of A e3t, A e3t T and A e3t S.
type Integrals struct {
	Volume, Heat, Salt float64
}

// Integrals sums each record without error, and rounds once. A is the float64
// product of e1t and e2t.
func (o *Ocean) Integrals() []Integrals {
	mask, e1t, e2t := o.Mesh.Var("tmask").Values, o.Mesh.Var("e1t").Values, o.Mesh.Var("e2t").Values
	e3t, tracers := o.Output.Var("e3t").Values, [][]float64{o.Output.Var("thetao").Values, o.Output.Var("so").Values}
	exact := func() *big.Float { return new(big.Float).SetPrec(512) }
	all := make([]Integrals, len(e3t)/len(mask))
	for record := range all {
		sums, volume, term, x := [...]*big.Float{exact(), exact(), exact()}, exact(), exact(), exact()
		for cell, wet := range mask {
			if wet == 0 {
				continue
			}
			at, column := record*len(mask)+cell, cell%len(e1t)
			volume.Mul(term.SetFloat64(e1t[column]*e2t[column]), x.SetFloat64(e3t[at]))
			sums[0].Add(sums[0], volume)
			for n, tracer := range tracers {
				sums[n+1].Add(sums[n+1], term.Mul(volume, x.SetFloat64(tracer[at])))
			}
		}
		for n, into := range []*float64{&all[record].Volume, &all[record].Heat, &all[record].Salt} {
			*into, _ = sums[n].Float64()
		}
	}
	return all
}

// Near reports whether got is within a share of want.
func Near(got, want, share float64) bool { return math.Abs(got-want) <= share*math.Abs(want) }
