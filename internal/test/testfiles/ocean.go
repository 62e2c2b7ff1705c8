package testfiles

import (
	"math"
	"math/big"
	"math/rand/v2"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// An Ocean is a made-up closed basin, in the files that NEMO 5 would write. Those are a mesh_mask, and daily snapshots
// of thetao, so and e3t. The basin has a rim of land, an island, cavities and partial cells. Its south-west quarter
// is all land. Every field fits float32, and the tracers are 0 on land.
type Ocean struct {
	domain.Grid
	Mesh, Output *File
	T, Z, Y, X   store.Dim // the dimensions of the output
}

// NewOcean makes an ocean. The same arguments always give the same ocean.
func NewOcean(g domain.Grid, records int) *Ocean {
	o := &Ocean{
		Grid:   g,
		Mesh:   New().Set("Iperio", 0).Set("Jperio", 0).Set("NFold", 0),
		Output: New(),
		T:      store.Dim{Name: "time", Len: records, Unlimited: true},
		Z:      store.Dim{Name: "z", Len: g.Nz},
		Y:      store.Dim{Name: "y", Len: g.Ny},
		X:      store.Dim{Name: "x", Len: g.Nx},
	}
	random := rand.New(rand.NewPCG(1, 2))
	o.addMesh(random)
	o.addOutput(random)
	return o
}

// between returns a function for [Var.Map] that gives random float32 values in a range.
func between(random *rand.Rand, least, most float64) func(float64) float64 {
	return func(float64) float64 { return float64(float32(least + (most-least)*random.Float64())) }
}

func (o *Ocean) addMesh(random *rand.Rand) {
	surface := []store.Dim{o.Y, o.X}
	cells := []store.Dim{o.Z, o.Y, o.X}
	o.Mesh.Add("e1t", surface, 0).Map(between(random, 1e4, 2e4))
	o.Mesh.Add("e2t", surface, 0).Map(between(random, 1e4, 2e4))
	o.Mesh.Add("e3t_0", cells, 0).Map(between(random, 5, 50))
	mask := o.Mesh.Add("tmask", cells, 0).Retype(store.Int8)
	for j := 1; j < o.Ny-1; j++ {
		for i := 1; i < o.Nx-1; i++ {
			top := random.IntN(8) / 7 // One column in eight is a cavity, whose first level is dry.
			bottom := 2 + random.IntN(o.Nz-2)
			isSouthWest := i < o.Nx/2 && j < o.Ny/2
			isIsland := i == o.Nx-3 && j == 2
			if isSouthWest || isIsland {
				continue
			}
			for k := top; k < bottom; k++ {
				*mask.At(k, j, i) = 1
			}
		}
	}
}

func (o *Ocean) addOutput(random *rand.Rand) {
	time := o.Output.Add("time", []store.Dim{o.T}, 0).Set("units", "days since 2001-01-01").Set("calendar", "noleap")
	for n := range time.Values {
		time.Values[n] = float64(n + 1)
	}
	depth := o.Output.Add("z", []store.Dim{o.Z}, 0).Set("units", "m")
	for k := range depth.Values {
		depth.Values[k] = float64(10*k + 5)
	}
	dims := []store.Dim{o.T, o.Z, o.Y, o.X}
	o.Output.Add("thetao", dims, 0).Set("units", "degC").Map(between(random, -2, 30))
	o.Output.Add("so", dims, 0).Set("units", "1e-3").Map(between(random, 30, 38))
	o.Output.Add("e3t", dims, 0).Set("units", "m").Map(between(random, 5, 50))
	o.SetLand(0, "thetao", "so")
}

// SetLand puts a value in the dry cells of the named variables of the output.
func (o *Ocean) SetLand(value float64, names ...string) {
	mask := o.Mesh.Var("tmask").Values
	for _, name := range names {
		values := o.Output.Var(name).Values
		for n := range values {
			if mask[n%len(mask)] == 0 {
				values[n] = value
			}
		}
	}
}

// Integrals are sums over the wet cells. A cell's area A is the float64 product of e1t and e2t.
type Integrals struct {
	Volume float64 // the sum of A e3t [m3]
	Heat   float64 // the sum of A e3t T [degC m3]
	Salt   float64 // the sum of A e3t S [1e-3 m3]
}

// Integrals returns the integrals of each record. It sums without error, and rounds once.
func (o *Ocean) Integrals() []Integrals {
	all := make([]Integrals, len(o.Output.Var("e3t").Values)/len(o.Mesh.Var("tmask").Values))
	for record := range all {
		all[record] = o.integrate(record)
	}
	return all
}

func (o *Ocean) integrate(record int) Integrals {
	mask := o.Mesh.Var("tmask").Values
	e1t, e2t := o.Mesh.Var("e1t").Values, o.Mesh.Var("e2t").Values
	inRecord := func(name string) []float64 { return o.Output.Var(name).Values[record*len(mask):] }
	thickness, temperature, salinity := inRecord("e3t"), inRecord("thetao"), inRecord("so")

	exact := func() *big.Float { return new(big.Float).SetPrec(512) }
	volume, heat, salt := exact(), exact(), exact()
	area, cellVolume, factor, term := exact(), exact(), exact(), exact()
	for cell, wet := range mask {
		if wet == 0 {
			continue
		}
		column := cell % len(e1t)
		area.SetFloat64(e1t[column] * e2t[column])
		cellVolume.Mul(area, factor.SetFloat64(thickness[cell]))
		volume.Add(volume, cellVolume)
		term.Mul(cellVolume, factor.SetFloat64(temperature[cell]))
		heat.Add(heat, term)
		term.Mul(cellVolume, factor.SetFloat64(salinity[cell]))
		salt.Add(salt, term)
	}
	var sums Integrals
	sums.Volume, _ = volume.Float64()
	sums.Heat, _ = heat.Float64()
	sums.Salt, _ = salt.Float64()
	return sums
}

// Near reports whether got differs from want by no more than the given share of want.
func Near(got, want, share float64) bool { return math.Abs(got-want) <= share*math.Abs(want) }
