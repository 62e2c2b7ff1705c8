package hsb

import (
	"math"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/mpp"
)

func checkValues(t *testing.T, name string, got []float64, want ...float64) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s is %v, want %v", name, got, want)
	}
}

func TestTermsAreChangesCellByCell(t *testing.T) {
	nan := math.NaN()
	// Column 0 stays wet, column 1 opens, and column 2 dries. The last level is
	// left out even though it is marked wet.
	initial := NewInitial(row(2, nan, 4), domain.MaskOf(row(1, 0, 1, 1, 0, 0)), State[float64]{
		Thickness:   row(10, nan, 20, 1, nan, nan),
		Temperature: row(3, nan, 5, 1, nan, nan),
		Salinity:    row(30, nan, 31, 1, nan, nan),
	})
	area := row(3, 5, nan)
	mask := domain.MaskOf(row(1, 1, 0, 1, 1, 0))
	now := State[float64]{
		Thickness:   row(11, 7, nan, 9, 9, 9),
		Temperature: row(4, -1, nan, 9, 9, 9),
		Salinity:    row(32, 33, nan, 9, 9, 9),
	}

	w := NewWork(mask.Grid())
	Terms(w, area, mask, now, initial)
	checkValues(t, "Volume", w.Volume.Data, 33, 35, 0, 0, 0, 0)
	checkValues(t, "VolumeChange", w.VolumeChange.Data, 33-2*10, 35, -4*20, 0, 0, 0)
	checkValues(t, "HeatChange", w.HeatChange.Data, 33*4-2*10*3, -35, -4*20*5, 0, 0, 0)
	checkValues(t, "SaltChange", w.SaltChange.Data, 33*32-2*10*30, 35*33, -4*20*31, 0, 0, 0)

	Terms(w, area, mask, now, Initial{})
	checkValues(t, "HeatChange from an empty ocean", w.HeatChange.Data, 33*4, -35, 0, 0, 0, 0)
}

func TestFilterZeroesWholeColumns(t *testing.T) {
	f := row(1, math.NaN(), 3, 4, 5, 6)
	Filter(f, domain.MaskOf(row(1, 0, 1)))
	checkValues(t, "the field", f.Data, 1, 0, 3, 4, 0, 6)
}

func TestFlattenAppendsAllButTheLastLevel(t *testing.T) {
	checkValues(t, "the list", Flatten([]float64{-1}, row(1, 2, 3, 4, 5, 6, 7, 8, 9)), -1, 1, 2, 3, 4, 5, 6)
}

func TestSumKeepsWhatPlainAdditionLoses(t *testing.T) {
	got := Sum(mpp.DoubleDouble{Hi: 2}, []float64{0x1p80, 1, -0x1p80, 0x1p-70})
	checkValues(t, "the sum", []float64{got.Hi, got.Lo}, 3, 0x1p-70)
}

func TestStagesPanicOnTheWrongGrid(t *testing.T) {
	o := pond(DDPDD, false)
	other := domain.NewField(domain.Grid{Nx: 1, Ny: 3, Nz: 1}, 1.0)
	for name, stage := range map[string]func(){
		"NewInitial": func() { NewInitial(other, o.Mask, o.start) },
		"Terms":      func() { Terms(NewWork(o.Mask.Grid()), other, o.Mask, o.start, Initial{}) },
		"Filter":     func() { Filter(o.Area, domain.MaskOf(other)) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			stage()
		})
	}
}

func TestStagedAgreesWithFusedToRoundOff(t *testing.T) {
	g := domain.Grid{Nx: 14, Ny: 11, Nz: 12}
	topology := domain.Topology{CyclicX: true, Fold: domain.FoldT}
	inputs := func(l Ledger) []float64 {
		in := l.Inputs
		return []float64{in.Volume.Hi, in.Heat.Hi, in.Salt.Hi, in.AdvectedHeat.Hi, in.AdvectedSalt.Hi}
	}
	agree := func(a, b float64) bool { return math.Abs(a-b) <= 1e-13*math.Abs(b) }
	for _, linear := range []bool{false, true} {
		o := roughOcean[float64](g, linear)
		o.Interior = topology.Interior(g)
		fused := o.ledger(t, 1)
		start, end := o.trueContents(o.start), o.trueContents(o.end)
		o.Summation = DDPDD
		onManyRanks := o.ledgers(t, topology, domain.Layout{Ni: 4, Nj: 3, Halo: 1}, nil)
		for _, staged := range append(onManyRanks, o.ledger(t, 1)) {
			for n := range end {
				// Each term is rounded a few times, and the sum adds almost no error to that.
				bound := 0x1p-51 * (start[n].size + end[n].size)
				contentError := end[n].errorOf(list(staged.Now)[n])
				changeError := math.Abs(list(staged.Change)[n].Hi - list(fused.Change)[n].Hi)
				if contentError > bound || !(changeError <= bound) {
					t.Fatalf("content %d is off by %g and its change by %g, where %g is allowed",
						n, contentError, changeError, bound)
				}
			}
			if !slices.EqualFunc(inputs(staged), inputs(fused), agree) {
				t.Fatalf("the inputs are %v, want %v", inputs(staged), inputs(fused))
			}
		}
	}
}
