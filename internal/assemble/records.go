package assemble

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A Record is one record of a variable, with the time that its file gives it.
type Record struct {
	field.Field
	Period field.Period
	Set    *Dataset
}

func compareRecords(a, b Record) int { return a.Period.Compare(b.Period) }

// A picker chooses a variable of a dataset, or returns nil.
type picker func(*Dataset) *field.Variable

// recordsIn returns the records of the variables that pick chooses, in time order.
func recordsIn(sets []*Dataset, pick picker) (records []Record, err error) {
	for _, d := range sets {
		v := pick(d)
		switch {
		case v == nil:
			continue
		case d.Err != nil:
			return nil, d.Err
		case v.Records == 0:
			return nil, v.Errorf("it has no records; %s", field.WaitForTheModel)
		case v.Time == nil && v.Records > 1:
			return nil, v.Errorf("its %d records have no time coordinate with units such as "+
				`"days since 2000-01-01"; add one`, v.Records)
		case v.Time == nil:
			records = append(records, Record{Field: v.Field(0), Set: d})
			continue
		case v.Time.Err != nil:
			return nil, v.Time.Err
		}
		if len(records) > 0 {
			if first := records[0].Var; first.Time == nil || first.Time.Calendar != v.Time.Calendar {
				return nil, v.Errorf("its calendar is not that of %s; name the files of one run, "+
					"or give one calendar for all of them in the settings (calendar: noleap)", first.Path)
			}
		}
		for n, period := range v.Time.Periods {
			records = append(records, Record{Field: v.Field(n), Period: period, Set: d})
		}
	}
	slices.SortStableFunc(records, compareRecords)
	return records, nil
}

// sampling is what a record's own labels and bounds make it.
func (r Record) sampling() ocean.Sampling {
	if r.Var.Operation == field.Average || r.Var.Operation == field.Unlabelled && !r.Period.IsInstant() {
		return ocean.Mean
	}
	return ocean.Snapshot
}

// A recordIndex finds the record of one variable that belongs with a record of another.
type recordIndex struct {
	byMiddle, byEnd map[calendar.Time][]Record
	all             []Record
	coarseness      calendar.Time // the greatest among the records
}

func newRecordIndex(records []Record) recordIndex {
	index := recordIndex{byMiddle: map[calendar.Time][]Record{}, byEnd: map[calendar.Time][]Record{}, all: records}
	for _, r := range records {
		index.coarseness = max(index.coarseness, r.coarseness())
		index.byMiddle[r.Period.Middle()] = append(index.byMiddle[r.Period.Middle()], r)
		index.byEnd[r.Period.End] = append(index.byEnd[r.Period.End], r)
	}
	return index
}

// match returns the record of the same time as the tracer's, and prefers one from the tracer's
// own dataset. A weighted mean that has no bounds is stamped with the end of its period.
func (index recordIndex) match(tracer Record, sampling ocean.Sampling) (Record, bool) {
	candidates := index.byMiddle[tracer.Period.Middle()]
	atEnd := index.byEnd[tracer.Period.End]
	mayBeAtEnd := tracer.Period.IsInstant() &&
		(sampling == ocean.WeightedMean || sampling == ocean.Mean && tracer.Var.Operation == field.Instant)
	if mayBeAtEnd && atEnd != nil {
		candidates = atEnd
	}
	if slack := (index.coarseness + tracer.coarseness()) / 2; candidates == nil && slack > 0 {
		for _, r := range index.all {
			apart := r.Period.Middle() - tracer.Period.Middle()
			if mayBeAtEnd {
				apart = r.Period.End - tracer.Period.End
			}
			if max(apart, -apart) <= slack+1 {
				candidates = append(candidates, r)
			}
		}
	}
	if len(candidates) == 0 {
		return Record{}, false
	}
	own := slices.IndexFunc(candidates, func(r Record) bool { return r.Set == tracer.Set })
	return candidates[max(own, 0)], true
}

// widened returns the period of one of a variable's records as it is, unless it is an instant that is in
// no doubt. That becomes a period of the variable's cadence, which a snapshot ends and a mean is centred on.
func widened(p field.Period, v *field.Variable) field.Period {
	switch {
	case !p.IsInstant() || !v.Time.Sound() || v.Time.Doubts != nil:
		return p
	case v.Operation == field.Instant:
		return v.Cadence.Ending(v.Time.Calendar, p.End)
	}
	return v.Cadence.Around(v.Time.Calendar, p.End)
}

// coarseness returns the step to which the record's time was rounded, or 0 if it is exact.
func (r Record) coarseness() calendar.Time {
	if r.Var.Time == nil {
		return 0
	}
	return r.Var.Time.Coarseness
}
