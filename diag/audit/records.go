package audit

import (
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/keys"
	"github.com/hsbdiag/hsbdiag/internal/model"
	"github.com/hsbdiag/hsbdiag/mpp"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// driftKeys says which of NEMO's outputs need which quantity's inputs.
var driftKeys = [model.NumQuantities][]string{
	{"bgfrctem", "bgfrchfx", "bgtemper", "bgheatco", "bgheatfx"},
	{"bgfrcsal", "bgsaline", "bgsaltco"},
	{"bgfrcvol", "bgvolssh", "bgvole3t"},
}

func (b *book) records() []Record {
	records := make([]Record, len(b.points))
	for n, p := range b.points {
		r := Record{Source: b.Name, Region: Global, Layer: AllDepths, Time: b.Date(p.time), Values: b.contents(p, b.points[0])}
		if b.Dated {
			r.Calendar = b.Calendar.String()
		}
		if period := p.state.Period; period.Start != period.End {
			r.PeriodStart, r.PeriodEnd = b.Date(period.Start), b.Date(period.End)
		}
		if p.initial != nil {
			ledger := b.ledger(p, p.initial, p.inputs)
			ledger.Elapsed = float64(p.step) * p.state.Budget.StepSeconds // as NEMO has it
			for name, value := range ledger.Drift().All() {
				r.Values[name] = value
			}
		}
		records[n] = r
	}

	// A stream's drift runs from its first record for as long as its inputs do.
	var since [model.NumQuantities]mpp.DoubleDouble
	unbroken := [...]bool{b.inflows != nil, b.inflows != nil, b.inflows != nil}
	n := 0
	for _, in := range b.intervals() {
		for b.points[n] != in.to {
			n++
		}
		r := &records[n]
		for q := range model.NumQuantities {
			bal := b.balance(in, q)
			if bal.Known() && in.timed() {
				r.IntervalStart = b.Date(in.from.time)
				r.Values[keys.Input[q]], r.Values[keys.Residual[q]], r.Values[keys.Uncertainty[q]] = bal.Input, bal.Residual, bal.Uncertainty
			}
			lacking := slices.ContainsFunc(bal.Gaps, func(g Gap) bool { return g.Certain && !g.open })
			if unbroken[q] = unbroken[q] && !lacking; unbroken[q] {
				if since[q] = mpp.Total(since[q], bal.input); n == 1 {
					b.addDrift(&records[0], b.points[0], q, mpp.DoubleDouble{})
				}
				b.addDrift(r, in.to, q, since[q])
			}
		}
	}
	b.addTrends(records, b.points[0].Area.Hi)
	return records
}

// allRecords returns, for each time, the global record and then those of each
// region and layer.
func (b *book) allRecords(s namelist.Settings) (all []Record) {
	byPart := [][]Record{b.records()}
	for region := 0; b.division != nil && region < len(b.division.regions); region++ {
		for _, l := range b.division.asked(s) {
			for layer := range l.layers {
				if l.part(layer, region) > 0 {
					byPart = append(byPart, b.partRecords(byPart[0], l, layer, region))
				}
			}
		}
	}
	for n := range b.points {
		for _, records := range byPart {
			all = append(all, records[n])
		}
	}
	return all
}

func (b *book) partRecords(global []Record, l *layering, layer, region int) []Record {
	records, part := slices.Clone(global), l.part(layer, region)
	for n, p := range b.points {
		r := &records[n]
		r.Region, r.Layer, r.IntervalStart = b.division.regions[region], l.layers[layer].Name, ""
		if r.Values = b.contents(p.part(part), b.points[0].part(part)); l.byLevel && !math.IsNaN(l.layers[layer].Depth) {
			r.Values[KeyDepth] = l.layers[layer].Depth
		}
	}
	area := b.ocean.area.Hi
	if region > 0 {
		area = b.points[0].parts[region].Area.Hi
	}
	b.addTrends(records, area)
	// Only streams have fluxes by column, and each of their points but the first ends an interval.
	for q := range model.NumQuantities {
		for n := 1; n < len(b.points) && l.first == 0 && b.inflows != nil; n++ {
			b.addRegionBudget(&records[n], interval{b.points[n-1], b.points[n]}, q, region)
		}
	}
	return records
}

func (b *book) contents(p, first *point) map[string]float64 {
	values := map[string]float64{KeyArea: p.Area.Hi, KeyVolume: p.Volume.Hi}
	if p.step != model.NoStep {
		values[KeyStep] = float64(p.step)
	}
	change := p.Sub(first.Contents)
	values[keys.Change[model.Volume]] = change.Volume.Hi
	mean := func(key string, content mpp.DoubleDouble) {
		if p.Volume.Hi > 0 {
			values[key] = content.Div(p.Volume.Hi).Hi
		}
	}
	if p.has(model.Heat) {
		mean(KeyMeanTemperature, p.Heat)
		values[KeyHeat], values[keys.Change[model.Heat]] = b.constants.Joules(p.Heat), b.constants.Joules(change.Heat)
	}
	if p.has(model.Salt) {
		mean(KeyMeanSalinity, p.Salt)
		values[KeyFreshWater] = mpp.Total(p.Volume, p.Salt.Div(b.reference).Neg()).Hi
		values[KeySalt], values[keys.Change[model.Salt]] = b.constants.Kilograms(p.Salt), b.constants.Kilograms(change.Salt)
	}
	return values
}

func (b *book) ledger(p, start *point, inputs hsb.Inputs) hsb.Ledger {
	return hsb.Ledger{
		Constants: b.constants, LinearSurface: b.Linear,
		Now: p.Contents, Change: p.Sub(start.Contents), Inputs: inputs, Elapsed: (p.time - start.time).Seconds(),
	}
}

// addDrift gives a stream's record NEMO's outputs for one quantity.
func (b *book) addDrift(r *Record, p *point, q model.Quantity, input mpp.DoubleDouble) {
	ledger := b.ledger(p, b.points[0], hsb.Inputs{Heat: input, Salt: input, Volume: input})
	unknown := map[string]bool{
		"bgvolssh": !p.state.SSH.Present(), "bgvole3t": !p.state.Thickness.Varies(),
		"bgheatfx": ledger.Elapsed == 0, "bgfrchfx": ledger.Elapsed == 0,
	}
	for name, value := range ledger.Drift().All() {
		if slices.Contains(driftKeys[q], name) && !unknown[name] {
			r.Values[name] = value
		}
	}
}
