package hsb

import (
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/mpp"
)

type field = domain.Field[float64]

// An ocean is a model's setting, its state at the start and after one step,
// and the forcing between the two.
type ocean[F domain.Float] struct {
	Config
	start, end State[F]
	forcing    Forcing[F]
}

// eachField visits the fields of a State or a Forcing, but for the stretch and those that the model names.
func eachField[F domain.Float, T State[F] | Forcing[F]](of *T, visit func(name string, f *domain.Field[F])) {
	for member, v := range reflect.ValueOf(of).Elem().Fields() {
		if f, isField := v.Addr().Interface().(*domain.Field[F]); isField && member.Name != "Stretch" {
			visit(member.Name, f)
		}
	}
}

// eachField visits the fields of both states and of the forcing.
func (o *ocean[F]) eachField(visit func(name string, f *domain.Field[F])) {
	eachField(&o.start, visit)
	eachField(&o.end, visit)
	eachField(&o.forcing, visit)
}

func is3D(name string) bool {
	switch name {
	case "Thickness", "Temperature", "Salinity", "Upwelling", "TemperatureBefore", "SalinityBefore":
		return true
	}
	return false
}

// roughOcean has land in its south-west, cavities, holes and a dry last level.
// Every field is present, with magnitudes over 12 decades and junk where dry.
func roughOcean[F domain.Float](g domain.Grid, linear bool) ocean[F] {
	rng := rand.New(rand.NewPCG(1, uint64(g.Cells())))
	var o ocean[F]
	o.Area = domain.NewField(g.Surface(), math.NaN())
	o.Mask = domain.NewMask(g)
	o.LinearSurface = linear
	for c := range g.Columns() {
		i, j := c%g.Nx, c/g.Nx
		southWest := i < g.Nx/2 && j < g.Ny/2
		if southWest || c > 0 && rng.IntN(8) == 0 {
			continue
		}
		o.Area.Data[c] = 1e6 * (1 + rng.Float64())
		top := rng.IntN(2) * rng.IntN(g.Nz-1) // Half of the columns lie under ice.
		bottom := top + rng.IntN(g.Nz-1-top)
		for k := top; k <= bottom; k++ {
			o.Mask.Set(i, j, k, true)
			if rng.IntN(8) == 7 {
				k++ // This leaves a hole.
			}
		}
	}
	junk := []float64{math.NaN(), 1e20, 7}
	o.eachField(func(name string, f *domain.Field[F]) {
		*f = domain.NewField[F](g.Surface(), 0)
		if is3D(name) {
			*f = domain.NewField[F](g, 0)
		}
		for n := range f.Data {
			i, j, k := n%g.Nx, n/g.Nx%g.Ny, n/g.Columns()
			value := math.Ldexp(rng.NormFloat64(), rng.IntN(40)-30)
			if !o.Mask.WetColumn(i, j) || is3D(name) && !o.Mask.Wet(i, j, k) {
				value = junk[rng.IntN(len(junk))]
			} else if name == "Thickness" {
				value = math.Abs(value)
			}
			f.Data[n] = F(value)
		}
	})
	return o
}

// pond has three columns, of 2, 4 and 8 km2: one open with two wet levels, one
// of land, and one under ice with only its second level wet. Cells are 10 m
// thick, at 5 degC and 30 psu; the sea level is 0 and there is no forcing.
func pond(sum Summation, linear bool) ocean[float64] {
	g := domain.Grid{Nx: 3, Ny: 1, Nz: 3}
	state := func() State[float64] {
		return State[float64]{
			Thickness:   domain.NewField(g, 10.0),
			Temperature: domain.NewField(g, 5.0),
			Salinity:    domain.NewField(g, 30.0),
			SSH:         row(0, 0, 0),
		}
	}
	return ocean[float64]{start: state(), end: state(), Config: Config{
		Area: row(2e6, 4e6, 8e6), Mask: domain.MaskOf(row(1, 0, 0, 1, 0, 1, 0, 0, 0)),
		LinearSurface: linear, Summation: sum, Constants: Constants{Rho0: 1000, Cp: 4000},
	}}
}

// row returns a field of the pond, three values to a level.
func row(values ...float64) field {
	return field{Grid: domain.Grid{Nx: 3, Ny: 1, Nz: len(values) / 3}, Data: values}
}

// part returns what a rank holds of o, with NaN in its halo.
func (o ocean[F]) part(s domain.Subdomain, comm mpp.Comm) ocean[F] {
	o.Area = withHalo(o.Area, s)
	o.Mask = o.Mask.Sub(s.Outer)
	o.Interior = s.Interior(o.Interior)
	o.Comm = comm
	o.eachField(func(_ string, f *domain.Field[F]) { *f = withHalo(*f, s) })
	return o
}

func withHalo[F domain.Float](f domain.Field[F], s domain.Subdomain) domain.Field[F] {
	f = f.Sub(s.Outer)
	for n := range f.Data {
		if !s.Inner.Contains(s.Outer.I0+n%f.Nx, s.Outer.J0+n/f.Nx%f.Ny) {
			f.Data[n] = F(math.NaN())
		}
	}
	return f
}

// dt is the length of a step [s].
const dt = 100

func (o ocean[F]) budget(t *testing.T) *Budget[F] {
	t.Helper()
	b, err := New(o.Config, o.start)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// ledger returns the budget after some steps, each to the same end state.
func (o ocean[F]) ledger(t *testing.T, steps int) Ledger {
	t.Helper()
	b := o.budget(t)
	for range steps {
		o.step(t, b)
	}
	return b.Ledger()
}

func (o ocean[F]) step(t *testing.T, b *Budget[F]) {
	t.Helper()
	if err := b.Step(dt, o.end, o.forcing); err != nil {
		t.Fatal(err)
	}
}

// ledgers returns each rank's budget after one step on a layout.
func (o ocean[F]) ledgers(t *testing.T, topology domain.Topology, l domain.Layout, wet *domain.Mask) []Ledger {
	t.Helper()
	subs, err := domain.Decompose(o.Mask.Grid(), topology, l, wet)
	if err != nil {
		t.Fatal(err)
	}
	ledgers := make([]Ledger, len(subs))
	err = mpp.Run(len(subs), func(comm mpp.Comm) error {
		p := o.part(subs[comm.Rank()], comm)
		b, err := New(p.Config, p.start)
		if err != nil {
			return err
		}
		err = b.Step(dt, p.end, p.forcing)
		ledgers[comm.Rank()] = b.Ledger()
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return ledgers
}

func forBothForms(t *testing.T, test func(t *testing.T, sum Summation)) {
	for _, sum := range []Summation{Exact, DDPDD} {
		t.Run(string(sum), func(t *testing.T) { test(t, sum) })
	}
}

// near reports whether got is within a few roundings of want.
func near(got, want float64) bool { return math.Abs(got-want) <= 0x1p-50*math.Abs(want) }

// An integral is a true sum, and the sum of its terms' magnitudes.
type integral struct {
	sum  big.Float
	size float64
}

func (in *integral) add(factors ...float64) {
	term := big.NewFloat(1).SetPrec(1000)
	for _, f := range factors {
		term.Mul(term, big.NewFloat(f))
	}
	in.sum.Add(&in.sum, term)
	v, _ := term.Float64()
	in.size += math.Abs(v)
}

// errorOf returns how far got is from the true sum.
func (in *integral) errorOf(got mpp.DoubleDouble) float64 {
	d := new(big.Float).SetPrec(1000).Sub(&in.sum, big.NewFloat(got.Hi))
	v, _ := d.Sub(d, big.NewFloat(got.Lo)).Float64()
	return math.Abs(v)
}

// integrals holds the true value of each of the contents. The kernel's terms index it.
type integrals [kernel.NumContentTerms]integral

// trueContents integrates a state with math/big.
func (o ocean[F]) trueContents(s State[F]) *integrals {
	var sums integrals
	g := o.Mask.Grid()
	for c, area := range o.Area.Data {
		i, j := c%g.Nx, c/g.Nx
		if o.Interior != nil && !o.Interior.Wet(i, j, 0) {
			continue
		}
		ssh := float64(s.SSH.Data[c])
		atTop := true
		for k := range g.Nz {
			if !o.Mask.Wet(i, j, k) {
				continue
			}
			thickness := float64(s.Thickness.At(i, j, k))
			temperature := float64(s.Temperature.At(i, j, k))
			salinity := float64(s.Salinity.At(i, j, k))
			sums[kernel.TermVolume].add(area, thickness)
			sums[kernel.TermHeat].add(area, thickness, temperature)
			sums[kernel.TermSalt].add(area, thickness, salinity)
			if atTop {
				sums[kernel.TermArea].add(area)
				sums[kernel.TermSurfaceVolume].add(area, ssh)
			}
			if atTop && o.LinearSurface {
				sums[kernel.TermSurfaceHeat].add(area, ssh, temperature)
				sums[kernel.TermSurfaceSalt].add(area, ssh, salinity)
			}
			atTop = false
		}
	}
	return &sums
}

// list returns some contents in the order of the kernel's terms.
func list(c Contents) [kernel.NumContentTerms]mpp.DoubleDouble {
	return [...]mpp.DoubleDouble{c.Area, c.Volume, c.Heat, c.Salt, c.SurfaceVolume, c.SurfaceHeat, c.SurfaceSalt}
}
