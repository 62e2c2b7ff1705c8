package audit

import (
	"maps"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// This file gives records the bg* outputs, which package hsb defines for heat, salt and volume.

// ledger sets the change between two points against some inputs.
func (s *summedSeries) ledger(start, now *point, inputs hsb.Inputs) hsb.Ledger {
	contentsOf := func(p *point) hsb.Contents {
		heat, salt := p.Of(s.Quantities.Named(ocean.Heat)), p.Of(s.Quantities.Named(ocean.Salt))
		return hsb.Contents{
			Area: p.Area, Volume: p.Volume.Cells, Heat: heat.Cells, Salt: salt.Cells,
			SurfaceVolume: p.Volume.Surface, SurfaceHeat: heat.Surface, SurfaceSalt: salt.Surface,
		}
	}
	return hsb.Ledger{
		Constants: s.run.Constants, LinearSurface: s.Linear,
		Now: contentsOf(now), Change: contentsOf(now).Sub(contentsOf(start)),
		Inputs: inputs, Elapsed: (now.time - start.time).Seconds(),
	}
}

// addRestartDrift gives the record of a restart all the outputs, from the model's own inputs.
func (s *summedSeries) addRestartDrift(record *Record, p *point) {
	input := func(name string) ocean.BudgetInput { return p.input(s.Quantities.Named(name)) }
	heat, salt := input(ocean.Heat), input(ocean.Salt)
	ledger := s.ledger(p.initial, p, hsb.Inputs{
		Volume: input(ocean.Volume).Amount, Heat: heat.Amount, Salt: salt.Amount,
		AdvectedHeat: heat.Advected, AdvectedSalt: salt.Advected,
	})
	ledger.Elapsed = float64(p.step) * p.state.Budget.StepSeconds // The model counts from step 0.
	maps.Insert(record.Values, ledger.Drift().All())
}

// addStreamDrift gives a record the outputs of one quantity, from its input since the first record.
func (s *summedSeries) addStreamDrift(record *Record, p *point, q *ocean.Quantity, input mpp.DoubleDouble) {
	ledger := s.ledger(s.points[0], p, hsb.Inputs{Heat: input, Salt: input, Volume: input})
	isUnknown := map[string]bool{
		"bgvolssh": !p.state.SSH.Present(),
		"bgvole3t": !p.state.Thickness.Varies,
		"bgheatfx": ledger.Elapsed == 0,
		"bgfrchfx": ledger.Elapsed == 0,
	}
	for key, value := range ledger.Drift().All() {
		isOfQuantity := func(c Column) bool { return c.Key == key && c.Quantity == q.Name }
		if slices.ContainsFunc(driftColumns, isOfQuantity) && !isUnknown[key] {
			record.Values[key] = value
		}
	}
}
