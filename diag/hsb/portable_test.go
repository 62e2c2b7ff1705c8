package hsb_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
)

// Other tests hold the budget to math/big and to NEMO, within their bounds. This
// one holds every compiler and processor to the same last bits.
func TestEveryBuildGivesTheSameBits(t *testing.T) {
	for sum, want := range map[hsb.Summation]string{hsb.Exact: "d70fe31399d78c52", hsb.DDPDD: "e89c08599e771efd"} {
		digest := sha256.New()
		rng := rand.NewPCG(1, 2)
		for n := range 16 {
			printBudget[float64](t, digest, rng, sum, n%2 == 0)
			printBudget[float32](t, digest, rng, sum, n%2 == 0)
		}
		if got := fmt.Sprintf("%.8x", digest.Sum(nil)); got != want {
			t.Errorf("%s: the digest is %s, want %s; look for an a*b + c that lacks float64(a*b)", sum, got, want)
		}
	}
}

// noise is a field in [0, scale), made with no operation that a compiler could fuse.
func noise[F domain.Float](rng *rand.PCG, g domain.Grid, scale float64) domain.Field[F] {
	f := domain.NewField[F](g, 0)
	for n := range f.Data {
		f.Data[n] = F(float64(rng.Uint64()>>11) * 0x1p-53 * scale)
	}
	return f
}

// printBudget prints every figure of a few steps of a random ocean with every forcing.
func printBudget[F domain.Float](t *testing.T, w io.Writer, rng *rand.PCG, sum hsb.Summation, linear bool) {
	g := domain.Grid{Nx: 11, Ny: 3, Nz: 6}
	surface := func(scale float64) domain.Field[F] { return noise[F](rng, g.Surface(), scale) }
	cells := func(scale float64) domain.Field[F] { return noise[F](rng, g, scale) }
	state := func() hsb.State[F] {
		return hsb.State[F]{Thickness: cells(100), Temperature: cells(30), Salinity: cells(40), SSH: surface(1)}
	}
	mask := domain.NewMask(g)
	for c := range g.Columns() {
		for k := range c % g.Nz {
			mask.Set(c%g.Nx, c/g.Nx, k, true)
		}
	}
	area := noise[float64](rng, g.Surface(), 1e9)
	b, err := hsb.New(hsb.Config{Area: area, Mask: mask, LinearSurface: linear, Summation: sum}, state())
	if err != nil {
		t.Fatal(err)
	}
	for range 3 {
		forcing := hsb.Forcing[F]{
			Evaporation: surface(1e-4), Runoff: surface(1e-4), CavityMelt: surface(1e-4), ShelfMelt: surface(1e-4),
			NonSolar: surface(-300), Solar: surface(300),
			RunoffHeat: surface(10), CavityHeat: surface(10), ShelfHeat: surface(10), Geothermal: surface(0.1),
			Salt: surface(1e-3), RunoffSalt: surface(1e-3), ShelfSalt: surface(1e-3),
		}
		if linear {
			forcing.DilutionHeat, forcing.DilutionSalt = surface(1e-3), surface(1e-3)
			forcing.Upwelling = cells(1e-6)
			forcing.TemperatureBefore = cells(30)
			forcing.SalinityBefore = cells(40)
		}
		if err := b.Step(1234.5, state(), forcing); err != nil {
			t.Fatal(err)
		}
		l := b.Ledger()
		_, _ = fmt.Fprintf(w, "%x %x %x %x %x %x\n",
			l.Now, l.Change, l.Inputs, l.Residual(), l.Joules(l.Now.Heat), l.Kilograms(l.Now.Salt))
		for _, x := range l.Drift().All() {
			_, _ = fmt.Fprintf(w, "%x\n", x)
		}
	}
}
