package ocean_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/mpp"
)

func TestUnitsAreShownWithSlashesAndKeyedWithUnderscores(t *testing.T) {
	for units, want := range map[ocean.Units][2]string{
		"J":                                  {"J", "J"},
		"1e-3":                               {"psu", "psu"},
		"W m-2":                              {"W/m2", "W_m2"},
		"g m-2 s-1":                          {"g/m2/s", "g_m2_s"},
		"degC m3":                            {"degC m3", "degC_m3"},
		"1e-6":                               {"1e-6", "1e-6"},
		"1e-3 kg m-2":                        {"1e-3 kg/m2", "1e-3_kg_m2"},
		ocean.Units("m3").Per(ocean.PerYear): {"m3/yr", "m3_yr"},
	} {
		if got := [2]string{units.Text(), units.Key()}; got != want {
			t.Errorf("%s: got %q, want %q", units, got, want)
		}
	}
}

func TestARateOverTimeLosesItsUnitOfTime(t *testing.T) {
	for rate, want := range map[ocean.Units]struct {
		units   ocean.Units
		seconds float64
	}{
		"W m-2": {"J m-2", 1}, "g m-2 s-1": {"g m-2", 1}, "mm Julian_year-1": {"mm", 365.25 * 86400}, "Sv": {"Sv s", 1},
	} {
		if units, seconds := rate.OverTime(); units != want.units || seconds != want.seconds {
			t.Errorf("%s: got %s and %v, want %v", rate, units, seconds, want)
		}
	}
}

func TestConversionsHaveTheBitsOfTheEmbeddedBudget(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	list := ocean.NewQuantities()
	heat, salt, volume := list.Named(ocean.Heat), list.Named(ocean.Salt), list.Named(ocean.Volume)
	for range 2000 {
		c := hsb.Constants{Rho0: 1000 + 40*random.Float64(), Cp: 3900 + 200*random.Float64()}
		amount := mpp.DoubleDouble{Hi: math.Ldexp(random.NormFloat64(), random.IntN(70))}.Div(3)
		area, seconds := 1e14*random.Float64(), 1e7*random.Float64()

		got := [3]float64{heat.Content.Apply(c, amount), salt.Content.Apply(c, amount), volume.Content.Apply(c, amount)}
		if want := [3]float64{c.Joules(amount), c.Kilograms(amount), amount.Hi}; got != want {
			t.Fatalf("the contents are %v, want %v", got, want)
		}
		rateOf := func(q *ocean.Quantity) float64 { return q.RateOf(c, amount, area, seconds) }
		rates := hsb.Rates{Heat: rateOf(heat), Salt: rateOf(salt), Volume: rateOf(volume)}
		if want := c.Rates(amount, amount, amount, area, seconds); rates != want {
			t.Fatalf("the rates are %v, want %v", rates, want)
		}
		factors := [3]float64{heat.Content.Factor(c), salt.Content.Factor(c), volume.Rate.Factor(c)}
		if want := [3]float64{c.Rho0 * c.Cp, c.Rho0 / 1000, 1000 * hsb.Year}; factors != want {
			t.Fatalf("the factors are %v, want %v", factors, want)
		}
	}
}
