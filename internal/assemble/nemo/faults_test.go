package nemo

import (
	"context"
	"errors"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// pivotEvidence has one interval, in which the pivots change by 10 and have a hundredth of an input of 200.
// So the spurious part is 10/2 - 2/2 = 4.
func pivotEvidence(t *testing.T, topology domain.Topology, wetPivots int, residual float64) *ocean.Evidence {
	m := &ocean.Mesh{Grid: grid, Topology: topology, Surface: topology.Interior(grid), WetPivots: wetPivots}
	change := func(_ context.Context, pivots *domain.Mask) (rate, shareOfArea float64, err error) {
		columns, row := topology.Pivots(grid)
		wantEqual(t, "the first pivot is summed", pivots.Wet(columns[0], row, 0), true)
		return 10, 0.01, nil
	}
	residuals := []ocean.Residual{{Residual: residual, Input: 200, ChangeIn: change}}
	return &ocean.Evidence{Series: &ocean.Series{Mesh: m}, Residuals: residuals}
}

func TestWetPivotsExplainOnlyAResidualThatFitsThem(t *testing.T) {
	plain, withHalo := domain.Topology{Fold: domain.FoldT}, domain.Topology{Fold: domain.FoldT, Rim: true}
	for name, c := range map[string]struct {
		evidence *ocean.Evidence
		phrase   string
	}{
		"exact":                 {pivotEvidence(t, plain, 2, 4), "(i=1 and 7, j=8) are wet"},
		"near":                  {pivotEvidence(t, plain, 2, 4/0.95), "removes 95% of the residual"},
		"too large":             {pivotEvidence(t, plain, 2, 5), ""},
		"of the other sign":     {pivotEvidence(t, plain, 2, -4), ""},
		"dry pivots":            {pivotEvidence(t, plain, 0, 4), ""},
		"with a halo":           {pivotEvidence(t, withHalo, 2, 79), "the other not at all"},
		"with a halo, too much": {pivotEvidence(t, withHalo, 2, 81), ""},
	} {
		cause, err := explainPivots(t.Context(), c.evidence)
		wantEqual(t, name, err, nil)
		wantPhrase(t, name, cause, c.phrase)
	}

	e, unreadable := pivotEvidence(t, plain, 2, 4), errors.New("unreadable")
	e.Residuals[0].ChangeIn = func(context.Context, *domain.Mask) (float64, float64, error) { return 0, 0, unreadable }
	if _, err := explainPivots(t.Context(), e); !errors.Is(err, unreadable) {
		t.Errorf("the error is %v", err)
	}
}

func TestMeltExplainsOnlyAResidualAsSmallAsItsFault(t *testing.T) {
	quantities := ocean.NewQuantities()
	term := func(quantity, process string, rate float64) []ocean.TermRate {
		return []ocean.TermRate{{Term: &ocean.Term{Quantity: quantities.Named(quantity), Process: process}, Rate: rate}}
	}
	heatOfMelt := term(ocean.Heat, cavityMelt, -1e4)
	heatOfRivers := term(ocean.Heat, runoff, 1e4)
	meltWater := term(ocean.Volume, shelfMelt, 1000*hsb.Year) // This is 1 m s-1, which would hold 35000 g m-2 s-1.
	const rk3, leapfrog = "RK3 then has", "half a step out of time"
	for name, c := range map[string]struct {
		quantity, process, phrase string
		scheme                    ocean.Scheme
		rates                     []ocean.TermRate
		largest                   float64 // the residual that is just explained
	}{
		"heat": {quantity: ocean.Heat, scheme: ocean.RK3, rates: heatOfMelt, largest: 2, phrase: rk3},
		"leapfrog": {
			quantity: ocean.Heat, scheme: ocean.Leapfrog, rates: heatOfMelt, largest: 102, phrase: leapfrog,
		},
		"salt":          {quantity: ocean.Salt, scheme: ocean.RK3, rates: meltWater, largest: 7, phrase: rk3},
		"only a switch": {quantity: ocean.Heat, scheme: ocean.RK3, process: iceShelf, largest: 0.1, phrase: rk3},

		"salt with leapfrog": {quantity: ocean.Salt, scheme: ocean.Leapfrog, rates: meltWater, largest: 1e-9},
		"volume":             {quantity: ocean.Volume, scheme: ocean.RK3, rates: meltWater, largest: 1e-9},
		"rivers":             {quantity: ocean.Heat, process: runoff, rates: heatOfRivers, largest: 1e-9},
	} {
		run := &ocean.Run{
			Scheme: c.scheme, Constants: hsb.Constants{Rho0: 1000}, Processes: map[string]string{c.process: "on"},
		}
		for share, phrase := range map[float64]string{0.99: c.phrase, 1.01: ""} {
			residual := ocean.Residual{
				Period: field.Period{End: 100 * calendar.Second}, Residual: share * c.largest, Input: 500,
				TermRates: func() [][]ocean.TermRate { return [][]ocean.TermRate{nil, c.rates} },
			}
			cause, err := explainMelt(t.Context(), &ocean.Evidence{
				Run: run, Series: &ocean.Series{StepSeconds: 1}, Quantity: quantities.Named(c.quantity),
				Residuals: []ocean.Residual{residual},
			})
			wantEqual(t, name, err, nil)
			wantPhrase(t, name, cause, phrase)
		}
	}
}
