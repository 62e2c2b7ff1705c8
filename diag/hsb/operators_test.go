package hsb

import (
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
)

// markedStep submits a step of the pond from one temperature to another.
// Sunlight is exact, mixing adds the leak [degC s-1], the solver adds 2^-10 K, and 2^-12 K follow the last mark.
func markedStep(t *testing.T, b *Budget[float64], from, leak float64) (to float64) {
	t.Helper()
	o := pond(Exact, false)
	uniform := func(temperature, salinity float64) State[float64] {
		s, g := o.end, o.Mask.Grid()
		s.Temperature, s.Salinity = domain.NewField(g, temperature), domain.NewField(g, salinity)
		return s
	}
	const warming = 0x1p-14 // [degC s-1]
	sun := Forcing[float64]{Solar: row(warming*wattsPerWarming, 0, warming*wattsPerWarming)}
	to = from + (warming+leak)*dt + 0x1p-10
	must(t,
		b.MarkTendency("sunlight", uniform(warming, 0), sun),
		b.MarkTendency("mixing", uniform(warming+leak, 0), Forcing[float64]{}),
		b.MarkState("solver", uniform(to, 30), Forcing[float64]{}),
		b.Submit(dt, uniform(to+0x1p-12, 30), sun))
	return to + 0x1p-12
}

// wattsPerWarming is the flux that warms the pond, which is 12 m deep on average, by 1 K a second [W m-2].
const wattsPerWarming = 12 * rhoCp

func TestTheTableGivesEachOperatorItsOwnSource(t *testing.T) {
	o := pond(Exact, false)
	o.MaxOperators = 3
	b := o.budget(t)
	temperature := markedStep(t, b, 5, 0x1p-20)
	must(t, b.Collect())
	markedStep(t, b, temperature, -3*0x1p-20)
	must(t, b.Collect())

	heat := func(warming float64) Rates { return Rates{Heat: warming * wattsPerWarming} }
	want := OperatorTable{
		{Name: "sunlight", Input: heat(0x1p-14)},
		{Name: "mixing", Source: heat(-0x1p-20), Peak: heat(-3 * 0x1p-20)},
		{Name: "solver", Source: heat(0x1p-10 / dt), Peak: heat(0x1p-10 / dt)},
		{Name: Unmarked, Source: heat(0x1p-12 / dt), Peak: heat(0x1p-12 / dt)},
	}
	if got := b.Operators(); !slices.Equal(got, want) {
		t.Errorf("got\n%v, want\n%v", got, want)
	}
}

func TestRanksMustMakeTheSameMarks(t *testing.T) {
	o := stirredPond(Exact, true)
	budgets := threePonds(t, Exact, func(_ int, o *ocean[float64]) { o.MaxOperators = 1 })
	must(t, addIntegers(budgets)...)
	for rank, b := range budgets {
		must(t, b.MarkState([]string{"a", "a", "b"}[rank], o.end, Forcing[float64]{}), b.Submit(dt, o.end, o.forcing))
	}
	for _, err := range addIntegers(budgets) {
		checkError(t, err, "ranks differ")
	}
}

func TestAFailedMarkFailsItsStepAndNoOther(t *testing.T) {
	o := pond(Exact, false)
	o.MaxOperators = 1
	b := o.budget(t)
	must(t, b.MarkTendency("first", o.end, o.forcing))
	checkError(t, b.MarkTendency("second", o.end, o.forcing), "raise MaxOperators")
	checkError(t, b.Step(dt, o.end, o.forcing), "raise MaxOperators")
	must(t, b.MarkState("first", o.end, o.forcing), b.Step(dt, o.end, o.forcing))
	if got := b.Operators(); !slices.Equal(got, OperatorTable{{Name: "first"}, {Name: Unmarked}}) {
		t.Errorf("the failed step has left\n%v", got)
	}
}
