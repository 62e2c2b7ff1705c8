package hsb

import (
	"errors"
	"math"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
)

// stretchAndFill gives one copy of a state a stretch, and fills in the thickness of the other as a model would.
func stretchAndFill[F domain.Float](s State[F], isProfile bool) (stretched, filled State[F]) {
	g := s.Temperature.Grid
	stretched, filled = s, s
	stretched.Stretch = domain.NewField[F](g.Surface(), 0)
	for c := range stretched.Stretch.Data {
		stretched.Stretch.Data[c] = F(math.Sin(float64(c)) / 7)
	}
	if isProfile {
		stretched.Thickness = domain.NewField[F](domain.Grid{Nx: 1, Ny: 1, Nz: g.Nz}, 0)
		for k := range g.Nz {
			stretched.Thickness.Data[k] = F(k+1) / 3
		}
	}
	filled.Thickness = domain.NewField[F](g, 0)
	for n := range filled.Thickness.Data {
		atRest := s.Thickness.Data[n]
		if isProfile {
			atRest = stretched.Thickness.Data[n/g.Columns()]
		}
		filled.Thickness.Data[n] = atRest * (1 + stretched.Stretch.Data[n%g.Columns()])
	}
	return stretched, filled
}

func TestAStretchGivesTheLedgerOfAFilledThickness(t *testing.T) {
	t.Run("float64", testStretch[float64])
	t.Run("float32", testStretch[float32])
}

func testStretch[F domain.Float](t *testing.T) {
	for _, isProfile := range []bool{false, true} {
		stretched := roughOcean[F](domain.Grid{Nx: 19, Ny: 7, Nz: 13}, false)
		filled := stretched
		stretched.end, filled.end = stretchAndFill(stretched.end, isProfile)
		stretched.Threads = 3
		if got, want := stretched.ledger(t, 1), filled.ledger(t, 1); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestAProfileNeedsNoStretch(t *testing.T) {
	o := pond(Exact, true)
	o.start.Thickness = field{Grid: domain.Grid{Nx: 1, Ny: 1, Nz: 3}, Data: []float64{1, 10, 100}}
	if got := o.ledger(t, 0).Now.Volume.Hi; got != 2e6*11+8e6*10 {
		t.Errorf("the volume is %g", got)
	}
}

func TestABadStretchIsNamed(t *testing.T) {
	for _, bad := range []float64{math.NaN(), -1.5, 1e20} {
		o := pond(Exact, false)
		o.start.Stretch = row(0, math.NaN(), bad)
		_, err := New(o.Config, o.start)
		if cell, ok := errors.AsType[*CellError](err); !ok || cell.Field != StretchedThickness || cell.I != 2 {
			t.Errorf("a stretch of %g gives %v", bad, err)
		}
	}
	o := pond(DDPDD, false)
	o.start.Stretch = row(0, 0, 0)
	_, err := New(o.Config, o.start)
	checkError(t, err, "use the exact summation")
}
