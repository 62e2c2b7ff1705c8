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
		digest, rng := sha256.New(), rand.NewPCG(1, 2)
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
	flat := func(scale float64) domain.Field[F] { return noise[F](rng, g.Surface(), scale) }
	deep := func(scale float64) domain.Field[F] { return noise[F](rng, g, scale) }
	state := func() hsb.State[F] {
		return hsb.State[F]{Thickness: deep(100), Temperature: deep(30), Salinity: deep(40), SSH: flat(1)}
	}
	mask := domain.NewMask(g)
	for c := range g.Columns() {
		for k := range c % g.Nz {
			mask.Set(c%g.Nx, c/g.Nx, k, true)
		}
	}
	b, err := hsb.New(hsb.Config{Area: noise[float64](rng, g.Surface(), 1e9), Mask: mask, LinearSurface: linear, Summation: sum}, state())
	if err != nil {
		t.Fatal(err)
	}
	for range 3 {
		forcing := hsb.Forcing[F]{
			Evaporation: flat(1e-4), Runoff: flat(1e-4), CavityMelt: flat(1e-4), ShelfMelt: flat(1e-4),
			NonSolar: flat(-300), Solar: flat(300), RunoffHeat: flat(10), CavityHeat: flat(10), ShelfHeat: flat(10), Geothermal: flat(0.1),
			Salt: flat(1e-3), RunoffSalt: flat(1e-3), ShelfSalt: flat(1e-3),
		}
		if linear {
			forcing.DilutionHeat, forcing.DilutionSalt = flat(1e-3), flat(1e-3)
			forcing.Upwelling, forcing.TemperatureBefore, forcing.SalinityBefore = deep(1e-6), deep(30), deep(40)
		}
		if err := b.Step(1234.5, state(), forcing); err != nil {
			t.Fatal(err)
		}
		l := b.Ledger()
		_, _ = fmt.Fprintf(w, "%x %x %x %x %x %x\n", l.Now, l.Change, l.Inputs, l.Residual(), l.Joules(l.Now.Heat), l.Kilograms(l.Now.Salt))
		for _, x := range l.Drift().All() {
			_, _ = fmt.Fprintf(w, "%x\n", x)
		}
	}
}
