package audit

import (
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A recorder makes the records of one series.
type recorder struct {
	*summedSeries
	products
	referenceSalinity float64                 // of the fresh-water content [psu]
	keys              []map[ColumnKind]string // by quantity
}

func newRecorder(s *summedSeries, wanted products, referenceSalinity float64) *recorder {
	r := &recorder{summedSeries: s, products: wanted, referenceSalinity: referenceSalinity}
	others := slices.Concat(
		heatTrendFluxColumns, productColumns(s.Quantities, KindAnomaly), productColumns(s.Quantities, KindDedrifted))
	for _, q := range s.Quantities {
		keys := map[ColumnKind]string{}
		for _, c := range slices.Concat(columnsOf(q, s.run.Constants), others) {
			if c.Quantity == q.Name {
				keys[c.Kind] = c.Key
			}
		}
		r.keys = append(r.keys, keys)
	}
	return r
}

// key returns that of one of a quantity's numbers, or "" if it has no such number.
func (r *recorder) key(q *ocean.Quantity, kind ColumnKind) string { return r.keys[q.Index][kind] }

// allRecords returns, for each time, the record of the whole ocean and then those of each region and layer.
func (r *recorder) allRecords() (all []Record) {
	if r.isLeftOut {
		return nil
	}
	global := r.globalRecords()
	var byPart [][]Record
	if r.division != nil {
		for region := range r.division.Regions {
			for _, layering := range r.division.Asked {
				for layer := range layering.Layers {
					if layering.Part(layer, region) > 0 {
						byPart = append(byPart, r.partRecords(global, layering, layer, region))
					}
				}
			}
		}
	}
	byPart = slices.Insert(byPart, 0, r.finish(global, 0, r.points[0].Area.Hi))
	for n := range byPart[0] {
		for _, records := range byPart {
			all = append(all, records[n])
		}
	}
	return all
}

// history returns the points of one part. Part 0 is the whole ocean.
func (s *summedSeries) history(part int) []*point {
	if part == 0 {
		return s.points
	}
	points := make([]*point, len(s.points))
	for n, p := range s.points {
		points[n] = p.part(part)
	}
	return points
}

// finish takes the records of one part's stored states, and the area of its region [m2]. It puts any
// annual means in their place, and adds all that draws on the whole series.
func (r *recorder) finish(records []Record, part int, area float64) []Record {
	stored := r.history(part)
	shown := stored
	if r.years != nil {
		shown = meanPoints(r.years, stored, r.Quantities)
		records = r.annualRecords(records, shown)
	}
	r.addTrends(records, shown, area)
	if r.base != nil {
		r.addAnomalies(records, shown, stored)
	}
	if r.control != nil {
		r.addDedrifted(records, shown, part)
	}
	if r.run.ConservesMass {
		r.replaceVolumes(records, shown)
	}
	return records
}

func (r *recorder) globalRecords() []Record {
	records := make([]Record, len(r.points))
	recordOf, firsts := map[*point]*Record{}, r.firstPoints(r.points)
	for n, p := range r.points {
		record := &records[n]
		*record = Record{
			Source: r.Name, Region: Global, Layer: AllDepths, Calendar: r.CalendarName(), Time: r.Date(p.time),
			Values: r.contents(p, firsts),
		}
		if period := p.state.Period; !period.IsInstant() {
			record.PeriodStart, record.PeriodEnd = r.Date(period.Start), r.Date(period.End)
		}
		if p.initial != nil {
			r.addRestartDrift(record, p)
		}
		recordOf[p] = record
	}
	for _, q := range r.Quantities.Judged() {
		if r.Has(q) {
			r.addBudgets(recordOf, q)
		}
	}
	return records
}

// addBudgets gives each record the budget of the interval that ends at it. In a series with terms,
// it also adds the drift since the first record, for as long as the inputs are known.
func (r *recorder) addBudgets(recordOf map[*point]*Record, q *ocean.Quantity) {
	var inputSinceStart mpp.DoubleDouble
	inputsAreUnbroken := q.Family == ocean.Own && r.HasOwnFluxes()
	for n, in := range r.intervalsOf(q) {
		record, b := recordOf[in.to], r.balance(in, q)
		// A record has one interval. That of the ocean comes first, and another quantity may lack its start.
		start := r.Date(in.from.time)
		if b.Known() && in.hasKnownStart() && (record.IntervalStart == "" || record.IntervalStart == start) {
			record.IntervalStart = start
			record.Values[r.key(q, KindInput)] = b.Input
			record.Values[r.key(q, KindResidual)] = b.Residual
			record.Values[r.key(q, KindUncertainty)] = b.Uncertainty
		}
		// The model's own drift leaves out what it has no term for, so an open budget does not break it.
		if slices.ContainsFunc(b.Gaps, func(g Gap) bool { return g.Certain && !g.open }) {
			inputsAreUnbroken = false
		}
		if !inputsAreUnbroken {
			continue
		}
		if n == 0 {
			r.addStreamDrift(recordOf[in.from], in.from, q, inputSinceStart)
		}
		inputSinceStart = mpp.Total(inputSinceStart, b.inputAmount)
		r.addStreamDrift(record, in.to, q, inputSinceStart)
	}
}

// partRecords returns the records of one layer of one region. It takes those of the whole ocean's
// stored states, for their times.
func (r *recorder) partRecords(global []Record, layering *integrate.Layering, layer, region int) []Record {
	records, part := slices.Clone(global), layering.Part(layer, region)
	history := r.history(part)
	firsts := r.firstPoints(history)
	for n, p := range history {
		record := &records[n]
		record.Region = r.division.Regions[region]
		record.Layer = layering.Layers[layer].Name
		record.IntervalStart = ""
		record.Values = r.contents(p, firsts)
		if depth := layering.Layers[layer].Depth; layering.ByLevel && !math.IsNaN(depth) {
			record.Values[KeyDepth] = depth
		}
	}
	area := r.basin.Area.Hi
	if region > 0 {
		area = r.points[0].Parts[region].Area.Hi
	}

	// Only a series with terms has fluxes by column.
	if layering.IsWholeDepth() && r.inflows != nil {
		for _, in := range r.intervals() {
			n, _ := stateAt(r.points, timeOfPoint, in.to.time)
			for _, q := range r.Quantities {
				r.addRegionBudget(&records[n], in, q, region)
			}
		}
	}
	records = r.finish(records, part, area)
	for _, q := range r.Quantities {
		if layering.IsWholeDepth() || q.IsInCells() {
			continue
		}
		for _, record := range records { // What lies on top of the columns is in no layer.
			for _, key := range r.keys[q.Index] {
				delete(record.Values, key)
			}
		}
	}
	return records
}

// firstPoints returns, for each quantity, the first of some points that has it, or nil.
func (r *recorder) firstPoints(points []*point) []*point {
	firsts := make([]*point, len(r.Quantities))
	for _, q := range r.Quantities {
		if at := slices.IndexFunc(points, func(p *point) bool { return p.state.Has(q) }); at >= 0 {
			firsts[q.Index] = points[at]
		}
	}
	return firsts
}

// contents returns what a point holds, and how that has changed since the first point of each quantity.
func (r *recorder) contents(p *point, firsts []*point) map[string]float64 {
	values := map[string]float64{KeyArea: p.Area.Hi}
	if p.step != ocean.NoStep {
		values[KeyStep] = float64(p.step)
	}
	volume := p.Volume.Cells
	for _, q := range r.Quantities {
		if !p.state.Has(q) {
			continue
		}
		amount := p.Of(q).Cells
		values[r.key(q, KindContent)] = q.Content.Apply(r.run.Constants, amount)
		values[r.key(q, KindChange)] = q.Content.Apply(r.run.Constants, less(amount, firsts[q.Index].Of(q).Cells))
		if q.Tracer != nil && volume.Hi > 0 {
			values[r.key(q, KindMean)] = amount.Div(volume.Hi).Hi
		}
		if q.Name == ocean.Salt {
			values[KeyFreshWater] = less(volume, amount.Div(r.referenceSalinity)).Hi
		}
	}
	return values
}
