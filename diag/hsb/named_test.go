package hsb

import (
	"bytes"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
)

// dyedPond has three further tracers, a flux of the first, and an open boundary that brings heat and the third.
// Its cells hold 12e7 m3.
func dyedPond(linear bool) ocean[float64] {
	o := stirredPond(Exact, linear)
	all := func(x float64) field { return domain.NewField(o.Mask.Grid(), x) }
	o.Tracers = []string{"dye", "age", "carbon"}
	o.start.Tracers, o.end.Tracers = []field{all(1), all(2), all(3)}, []field{all(1.5), all(2), all(7)}
	o.Inputs = []NamedInput{
		{Name: "dust", Quantity: "dye"},
		{Name: "west_heat", Quantity: Heat, IsTransport: true},
		{Name: "west_carbon", Quantity: "carbon", IsTransport: true},
	}
	o.forcing.Inputs = []field{row(0.25, math.NaN(), 0), row(8e6, math.NaN(), 0), row(3, 0, 4)}
	return o
}

func TestTracersAndInputsHaveTheirOwnBudgets(t *testing.T) {
	o := dyedPond(false)
	b := o.budget(t)
	must(t, b.AddFluxes(dt, o.forcing), b.Step(dt, o.end, o.forcing))
	for n, want := range [][3]float64{{18e7, 6e7, 0.25 * 2e6 * elapsed}, {24e7, 0, 0}, {84e7, 48e7, 7 * elapsed}} {
		l := b.Tracers()[n]
		if got := [3]float64{l.Now.Hi, l.Change.Hi, l.Input.Hi}; got != want || l.Unexplained() != want[1]-want[2] {
			t.Errorf("%s has the content, change and input %v, want %v", l.Name, got, want)
		}
	}
	const westHeat = 8e6 * elapsed / rhoCp
	own, all := b.InputTotals()[1].Total.Hi, b.Ledger().Inputs.Heat.Hi
	if own != westHeat || all != heatInput+westHeat {
		t.Errorf("the boundary brought %g of %g", own, all)
	}
}

func TestATracerCountsTheLayerAboveALinearSurface(t *testing.T) {
	if got := dyedPond(true).budget(t).Tracers()[2].Now.Hi; got != 3*(12e7+0.5*2e6) {
		t.Errorf("the content is %g", got)
	}
}

func TestBadTracersAndInputsAreNamed(t *testing.T) {
	for mention, spoil := range map[string]func(o *ocean[float64]){
		`"heat" is empty or taken`:      func(o *ocean[float64]) { o.Tracers[1] = Heat },
		`dust adds to "dy"`:             func(o *ocean[float64]) { o.Inputs[0].Quantity = "dy" },
		"the state has 2 further":       func(o *ocean[float64]) { o.end.Tracers = o.end.Tracers[:2] },
		"carbon is NaN in the wet cell": func(o *ocean[float64]) { o.end.Tracers[2].Data[0] = math.NaN() },
		"west_heat is 1e+20":            func(o *ocean[float64]) { o.forcing.Inputs[1].Data[0] = 1e20 },
	} {
		o := dyedPond(false)
		spoil(&o)
		b, err := New(o.Config, o.start)
		if err == nil {
			err = b.Step(dt, o.end, o.forcing)
		}
		checkError(t, err, mention)
	}
}

// The file is the checkpoint of the dyed pond after one step. Every later release must resume from it.
func TestVersion2CheckpointResumes(t *testing.T) {
	stored, err := os.ReadFile("testdata/dyed-pond-v2.hsb")
	must(t, err)
	o := dyedPond(false)
	unbroken := o.budget(t)
	o.step(t, unbroken)
	if written := checkpointOf(t, unbroken); !bytes.Equal(written, stored) {
		t.Errorf("the checkpoint is\n%x, want\n%x", written, stored)
	}
	o.step(t, unbroken)

	o.start, o.Checkpoint = o.end, stored
	resumed := o.budget(t)
	o.step(t, resumed)
	if resumed.Ledger() != unbroken.Ledger() || !slices.Equal(resumed.Tracers(), unbroken.Tracers()) ||
		!slices.Equal(resumed.InputTotals(), unbroken.InputTotals()) {
		t.Errorf("got %+v, want %+v", resumed.Tracers(), unbroken.Tracers())
	}

	o.start.Tracers[1].Data[0]++
	_, err = New(o.Config, o.start)
	checkError(t, err, "2e+07 more of age")
}
