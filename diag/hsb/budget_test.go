package hsb

import (
	"math"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
)

func TestEachFluxHasItsSignAndFactor(t *testing.T) {
	// There are two steps. The flux is 3 in one wet column and 0.5 in the other, and the density is 1000.
	const mass = 2 * dt * (2e6*3 + 8e6*0.5) / 1000
	water, heat, salt := [3]float64{mass, 0, 0}, [3]float64{0, mass / 4000, 0}, [3]float64{0, 0, mass}
	wants := map[string][3]float64{
		"Evaporation": {-mass, 0, 0}, "Runoff": water, "CavityMelt": water, "ShelfMelt": water,
		"NonSolar": heat, "Solar": heat, "RunoffHeat": heat, "CavityHeat": heat, "ShelfHeat": heat, "Geothermal": heat,
		"Salt": salt, "RunoffSalt": salt, "ShelfSalt": salt,
		"DilutionHeat": {0, mass, 0}, "DilutionSalt": salt,
	}
	forBothForms(t, func(t *testing.T, sum Summation) {
		o := pond(sum, true)
		eachField(&o.forcing, func(name string, f *field) {
			if is3D(name) {
				return
			}
			o.forcing.DilutionHeat, o.forcing.DilutionSalt = row(0, 0, 0), row(0, 0, 0)
			*f = row(3, math.NaN(), 0.5)
			in := o.ledger(t, 2).Inputs
			if got := [3]float64{in.Volume.Hi, in.Heat.Hi, in.Salt.Hi}; got != wants[name] || got == [3]float64{} {
				t.Errorf("%s brings volume, heat and salt of %v, want %v", name, got, wants[name])
			}
			*f = field{}
		})
	})
}

func TestRemaskShowsAsChange(t *testing.T) {
	for name, c := range map[string]struct {
		area, mask field
		newArea    float64 // the area that the ocean gains [m2]
		newCells   float64 // the sum of the areas of the cells that it gains [m2]
	}{
		"a column dries":  {row(2e6, 4e6, math.NaN()), row(1, 0, 0, 1, 0, 0, 0, 0, 0), -8e6, -8e6},
		"a column opens":  {row(2e6, 4e6, 8e6), row(1, 1, 0, 1, 1, 1, 0, 0, 0), 4e6, 2 * 4e6},
		"the ice thins":   {row(2e6, 4e6, 8e6), row(1, 0, 1, 1, 0, 1, 0, 0, 0), 0, 8e6},
		"a column widens": {row(3e6, 4e6, 8e6), row(1, 0, 0, 1, 0, 1, 0, 0, 0), 1e6, 2 * 1e6},
		"two levels dry":  {row(2e6, 4e6, 8e6), row(0, 0, 0, 0, 0, 1, 0, 0, 0), -2e6, -2 * 2e6},
	} {
		for _, sum := range []Summation{Exact, DDPDD} {
			o := pond(sum, false)
			b := o.budget(t)
			o.step(t, b)
			if err := b.Remask(c.area, domain.MaskOf(c.mask)); err != nil {
				t.Fatal(err)
			}
			o.step(t, b)
			l := b.Ledger()
			volume := 10 * c.newCells
			got := [...]float64{l.Change.Area.Hi, l.Change.Volume.Hi, l.Change.Heat.Hi, l.Change.Salt.Hi, l.Now.Heat.Hi}
			want := [...]float64{c.newArea, volume, 5 * volume, 30 * volume, 5 * (12e7 + volume)}
			if got != want {
				t.Errorf("%s, %s: got %v, want %v", name, sum, got, want)
			}
		}
	}
}

func TestBudgetKeepsItsOwnCopyOfTheGrid(t *testing.T) {
	forBothForms(t, func(t *testing.T, sum Summation) {
		o := pond(sum, false)
		o.Interior = domain.MaskOf(row(1, 1, 0))
		b := o.budget(t)
		o.Interior.Set(2, 0, 0, true)
		if err := b.Remask(o.Area, o.Mask); err != nil {
			t.Fatal(err)
		}
		o.Mask.Set(0, 0, 0, false)
		clear(o.Area.Data)
		clear(o.start.Temperature.Data)
		o.step(t, b)
		if l := b.Ledger(); l.Now.Volume.Hi != 4e7 || l.Change != (Contents{}) {
			t.Errorf("the volume is %g, want 4e7; the change is %+v", l.Now.Volume.Hi, l.Change)
		}
	})
}

func TestStepAllocatesNothing(t *testing.T) {
	for _, c := range []Config{
		{},
		{Threads: 3},
		{LinearSurface: true},
		{LinearSurface: true, Threads: 3},
		{Backend: Go},
		{LinearSurface: true, Summation: DDPDD},
	} {
		o := roughOcean[float32](domain.Grid{Nx: 13, Ny: 9, Nz: 10}, c.LinearSurface)
		o.Threads = c.Threads
		o.Backend = c.Backend
		o.Summation = c.Summation
		b := o.budget(t)
		if n := testing.AllocsPerRun(100, func() { o.step(t, b) }); n != 0 {
			t.Errorf("%+v: %g allocations a step", c, n)
		}
	}
}
