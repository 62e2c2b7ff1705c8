package hsb

import (
	"errors"
	"maps"
	"math"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/mpp"
)

func checkError(t *testing.T, err error, mention string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), mention) {
		t.Errorf("got the error %v, want one that says %q", err, mention)
	}
}

// badSettings spoil a pond. The key is part of the error that New must give.
var badSettings = map[string]func(o *ocean[float64]){
	"Mask is missing":           func(o *ocean[float64]) { o.Mask = nil },
	"Area is 0x0x0":             func(o *ocean[float64]) { o.Area = field{} },
	"Area is -1 in":             func(o *ocean[float64]) { o.Area.Data[2] = -1 },
	"Area is 1e+20 in":          func(o *ocean[float64]) { o.Area.Data[0] = 1e20 },
	"Interior is 3x1x3":         func(o *ocean[float64]) { o.Interior = o.Mask },
	"Salinity is missing":       func(o *ocean[float64]) { o.start.Salinity = field{} },
	"SSH is missing":            func(o *ocean[float64]) { o.start.SSH = field{} },
	"Thickness is 3x1x1":        func(o *ocean[float64]) { o.start.Thickness = o.Area },
	"Thickness is 3x1x3 with 8": func(o *ocean[float64]) { o.start.Thickness.Data = make([]float64, 8) },
	"Temperature is NaN":        func(o *ocean[float64]) { o.start.Temperature.Data[0] = math.NaN() },
	"rho0 (-1)":                 func(o *ocean[float64]) { o.Constants.Rho0 = -1 },
	`no back end "abacus"`:      func(o *ocean[float64]) { o.Backend = "abacus" },
}

func TestNewTellsEveryRankOfBadInput(t *testing.T) {
	forBothForms(t, func(t *testing.T, sum Summation) {
		for mention, spoil := range badSettings {
			var errs [3]error
			err := mpp.Run(len(errs), func(comm mpp.Comm) error {
				o := pond(sum, true)
				o.Comm = comm
				if comm.Rank() == 1 {
					spoil(&o)
				}
				_, errs[comm.Rank()] = New(o.Config, o.start)
				return nil
			})
			checkError(t, errs[1], mention)
			if err != nil || !errors.Is(errs[0], ErrOtherRank) || !errors.Is(errs[2], ErrOtherRank) {
				t.Errorf("%s: the ranks got %v, and Run %v", mention, errs, err)
			}
		}
	})
}

func TestNewRefusesWhatItCannotSum(t *testing.T) {
	for mention, spoil := range map[string]func(c *Config){
		"no rank has a wet": func(c *Config) { c.Interior = domain.MaskOf(row(0, 1, 0)) },
		"summation must be": func(c *Config) { c.Summation = "kahan" },
		"add a dry level": func(c *Config) {
			c.Summation = DDPDD
			c.Mask.Set(0, 0, 2, true)
		},
	} {
		o := pond(Exact, false)
		spoil(&o.Config)
		_, err := New(o.Config, o.start)
		checkError(t, err, mention)
	}
}

func TestRefusalsLeaveTheBudgetAsItWas(t *testing.T) {
	forBothForms(t, func(t *testing.T, sum Summation) {
		o := stirredPond(sum, true)
		b := o.budget(t)
		o.step(t, b)
		for _, step := range []float64{0, -1, math.NaN(), math.Inf(1)} {
			checkError(t, b.Step(step, o.end, o.forcing), "time step")
		}
		checkError(t, b.Step(dt, State[float64]{SSH: o.end.SSH}, o.forcing), "Thickness is missing")
		checkError(t, b.Step(dt, o.end, Forcing[float64]{Runoff: o.end.Salinity}), "Runoff is 3x1x3")
		checkError(t, b.Step(dt, o.end, Forcing[float64]{Upwelling: o.end.Salinity}), "TemperatureBefore is missing")
		badSun := Forcing[float64]{Solar: row(1, 1, math.NaN())}
		checkError(t, b.Step(dt, o.end, badSun), "Solar is NaN in the wet cell i=3, j=1, k=1")
		checkError(t, b.Remask(o.Area, nil), "3x1x3")
		checkError(t, b.Remask(o.Area, domain.MaskOf(o.Area)), "3x1x3")
		checkError(t, b.Remask(row(1, 1, math.NaN()), o.Mask), "Area is NaN")
		o.step(t, b)
		if got, want := b.Ledger(), o.ledger(t, 2); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	})
}

func TestCellErrorNamesTheCell(t *testing.T) {
	forBothForms(t, func(t *testing.T, sum Summation) {
		o := roughOcean[float32](domain.Grid{Nx: 7, Ny: 6, Nz: 12}, true)
		o.Summation = sum
		o.Threads = 3
		// Column (5, 4) becomes a cavity, wet at levels 9 and 10 only.
		const i, j = 5, 4
		o.Area.Set(i, j, 0, 1e6)
		for k := range 12 {
			o.Mask.Set(i, j, k, k == 9 || k == 10)
		}
		const tiny = 1e-9 // This is so small that its product with a fill value looks like an ordinary number.
		o.eachField(func(_ string, f *domain.Field[float32]) {
			for k := range f.Nz {
				f.Set(i, j, k, tiny)
			}
		})
		b := o.budget(t)
		spoilAt := func(level int) func(string, *domain.Field[float32]) {
			return func(name string, f *domain.Field[float32]) {
				k := min(level, f.Nz-1)
				for _, bad := range []float64{math.NaN(), math.Inf(-1), 0x1p67} {
					f.Set(i, j, k, float32(bad))
					err := b.Step(dt, o.end, o.forcing)
					checkCellError(t, err, CellError{Field: name, I: i, J: j, K: k, Value: bad})
				}
				f.Set(i, j, k, tiny)
			}
		}
		eachField(&o.end, spoilAt(10))
		eachField(&o.forcing, spoilAt(9))
	})
}

func checkCellError(t *testing.T, err error, want CellError) {
	t.Helper()
	got, ok := errors.AsType[*CellError](err)
	if !ok {
		t.Errorf("got %v, want %v", err, &want)
		return
	}
	samePlace := got.Field == want.Field && got.I == want.I && got.J == want.J && got.K == want.K
	sameValue := got.Value == want.Value || math.IsNaN(got.Value) && math.IsNaN(want.Value)
	if !samePlace || !sameValue {
		t.Errorf("got %v, want %v", err, &want)
	}
}

func TestRanksStayInStepAfterBadInput(t *testing.T) {
	forBothForms(t, func(t *testing.T, sum Summation) {
		err := mpp.Run(3, func(comm mpp.Comm) error {
			o := stirredPond(sum, false)
			o.Comm = comm
			b, err := New(o.Config, o.start)
			if err != nil {
				return err
			}
			before := b.Ledger()
			for badRank, bad := range []field{row(1e20, 0, 0), o.end.Salinity, row(0, 0, math.NaN())} {
				forcing := o.forcing
				if comm.Rank() == badRank {
					forcing.Runoff = bad
				}
				err := b.Step(dt, o.end, forcing)
				if comm.Rank() == badRank {
					checkError(t, err, "Runoff")
				} else if !errors.Is(err, ErrOtherRank) {
					t.Errorf("rank %d got %v for the input of rank %d", comm.Rank(), err, badRank)
				}
			}
			if b.Ledger() != before {
				t.Errorf("the ledger of rank %d changed", comm.Rank())
			}
			err = b.Step(dt, o.end, o.forcing)
			if got, want := b.Ledger().Inputs.Salt.Hi, 3*saltInput/2; got != want {
				t.Errorf("then rank %d took in %g of salt, want %g", comm.Rank(), got, want)
			}
			return err
		})
		if err != nil {
			t.Error(err)
		}
	})
}

func TestWhatWasNotGivenIsNotReported(t *testing.T) {
	o := pond(Exact, false)
	b := o.budget(t)
	o.end.SSH = field{}
	checkError(t, b.Step(dt, o.end, o.forcing), "or never")

	o.start.SSH = field{}
	rigid := maps.Collect(o.ledger(t, 1).Drift().All())
	if _, reported := rigid["bgvolssh"]; reported || len(rigid) != 10 {
		t.Errorf("with no sea level, the outputs are %v", rigid)
	}
	linear := maps.Collect(pond(Exact, true).ledger(t, 1).Drift().All())
	if _, reported := linear["bgmistem"]; reported || len(linear) != 10 {
		t.Errorf("with no upwelling, the outputs are %v", linear)
	}
}

func TestALinearSurfaceNeedsItsDilution(t *testing.T) {
	o := stirredPond(Exact, true)
	o.forcing.DilutionSalt = field{}
	checkError(t, o.budget(t).Step(dt, o.end, o.forcing), "give DilutionHeat and DilutionSalt")
}
