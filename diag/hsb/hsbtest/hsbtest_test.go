package hsbtest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/diag/hsb/hsbtest"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A pond is one level of water, 10 m deep, that is heated and rained on.
type pond struct {
	hsb.State[float64]
	forcing hsb.Forcing[float64]
}

// ledger takes one step of 1000 s with 100 W/m2 and 1 mm of rain at 0 degC, and
// then lets a fault change the state.
func ledger(fault func(*pond)) hsb.Ledger { return ledgerOf(true, fault) }

func ledgerOf(seaLevel bool, fault func(*pond)) hsb.Ledger {
	g := domain.Grid{Nx: 3, Ny: 2, Nz: 1}
	field := func(x float64) domain.Field[float64] { return domain.NewField(g, x) }
	state := func(thickness, temperature, salinity, ssh float64) hsb.State[float64] {
		return hsb.State[float64]{
			Thickness: field(thickness), Temperature: field(temperature), Salinity: field(salinity), SSH: field(ssh),
		}
	}
	p := pond{State: state(10, 5, 30, 0)}
	if !seaLevel {
		p.SSH = domain.Field[float64]{}
	}
	constants := hsb.Constants{Rho0: 1000, Cp: 4000}
	config := hsb.Config{Area: field(1e6), Mask: domain.MaskOf(field(1)), Constants: constants}
	budget, err := hsb.New(config, p.State)
	if err != nil {
		panic(err)
	}
	p.State = state(10.001, 50.025/10.001, 300/10.001, 0.001)
	p.forcing = hsb.Forcing[float64]{NonSolar: field(100), Evaporation: field(-0.001)}
	fault(&p)
	if err := budget.Step(1000, p.State, p.forcing); err != nil {
		panic(err)
	}
	return budget.Ledger()
}

// A log stands in for a *testing.T.
type log struct{ strings.Builder }

func (*log) Helper()                             {}
func (l *log) Errorf(format string, args ...any) { _, _ = fmt.Fprintf(l, format, args...) }

func TestEachFaultFailsItsOwnQuantity(t *testing.T) {
	for want, fault := range map[string]func(*pond){
		"":       func(*pond) {},
		"heat":   func(p *pond) { p.Temperature.Data[0] += 1e-9 },
		"salt":   func(p *pond) { p.Salinity.Data[0] += 1e-9 },
		"volume": func(p *pond) { p.SSH.Data[0] += 1e-9 },
		"volume, cell volume": func(p *pond) {
			p.forcing.Evaporation.Data[0] = 0
		},
	} {
		var l log
		ok := hsbtest.Conserves(&l, ledger(fault))
		first, _, _ := strings.Cut(l.String(), "\n")
		if _, got, _ := strings.Cut(first, " s: "); got != want || ok != (want == "") {
			t.Errorf("got %v and %q, want a failure in %q", ok, l.String(), want)
		}
	}
}

func TestALooseToleranceOrNoSeaLevelStillPasses(t *testing.T) {
	slightlyWarm := ledger(func(p *pond) { p.Temperature.Data[0] += 1e-9 })
	hsbtest.ConservesWithin(t, slightlyWarm, hsb.Rates{Heat: 1e-5, Salt: 1e-9, Volume: 1e-3})
	hsbtest.Conserves(t, ledgerOf(false, func(p *pond) { p.SSH = domain.Field[float64]{} }))
}

func TestABudgetThatNeverSteppedDoesNotPass(t *testing.T) {
	if hsbtest.Conserves(&log{}, hsb.Ledger{}) {
		t.Error("it passed")
	}
}

func TestALeakyOperatorIsNamedEvenIfItsMeanIsZero(t *testing.T) {
	table := hsb.OperatorTable{{Name: "advection", Peak: hsb.Rates{Heat: 1e-9}}, {Name: hsb.Unmarked}}
	hsbtest.OperatorsConserve(t, table, hsb.DefaultTolerance())
	var l log
	table = append(table, hsb.Operator{Name: "mixing", Peak: hsb.Rates{Salt: -1e-6}})
	if hsbtest.OperatorsConserve(&l, table, hsb.DefaultTolerance()) || !strings.Contains(l.String(), "by mixing\n") {
		t.Error(l.String())
	}
	if hsbtest.OperatorsConserve(&log{}, nil, hsb.DefaultTolerance()) {
		t.Error("no marks passed")
	}
}

func TestATracerIsJudgedAgainstItsContent(t *testing.T) {
	amount := func(x float64) mpp.DoubleDouble { return mpp.DoubleDouble{Hi: x} }
	dye := hsb.TracerLedger{Name: "dye", Now: amount(1000), Change: amount(3), Input: amount(2), Elapsed: 1}
	hsbtest.TracerConserves(t, dye, 2e-3)
	if hsbtest.TracerConserves(&log{}, dye, 5e-4) || hsbtest.TracerConserves(&log{}, hsb.TracerLedger{}, 1) {
		t.Error("it passed")
	}
}

func ExampleConserves() {
	var t log // A model's test would use its *testing.T.
	hsbtest.Conserves(&t, ledger(func(p *pond) { p.forcing.NonSolar = domain.NewField(p.SSH.Grid, 90.0) }))
	fmt.Println(strings.Join(strings.Split(t.String(), "\n")[:3], "\n"))
	// Output:
	// not conserved over 1000 s: heat
	//                             change         input    residual  tolerance
	// heat         W/m2              100            90          10      1e-06  fail
}
