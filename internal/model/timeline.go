package model

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
)

// A stamped is a record and the time that its file gives it.
type stamped struct {
	Field
	period Period
	set    *dataset
}

// timeline returns the records of the variables that pick finds, in time order.
func timeline(sets []*dataset, pick func(*dataset) *variable) (records []stamped, err error) {
	for _, d := range sets {
		v := pick(d)
		switch {
		case v == nil:
			continue
		case d.err != nil:
			return nil, d.err
		case v.records == 0:
			return nil, v.errorf("it has no records; %s", waitForIt)
		case v.clock == nil && v.records > 1:
			return nil, v.errorf("its %d records have no time coordinate with units such as \"days since 2000-01-01\"; add one", v.records)
		case v.clock == nil:
			records = append(records, stamped{Field: v.field(0), set: d})
			continue
		case v.clock.err != nil:
			return nil, v.clock.err
		}
		if len(records) > 0 && (records[0].v.clock == nil || records[0].v.clock.calendar != v.clock.calendar) {
			return nil, v.errorf("its calendar is not that of %s; name the files of one run, or set one for all (calendar: noleap)", records[0].Path())
		}
		for r, p := range v.clock.periods {
			records = append(records, stamped{v.field(r), p, d})
		}
	}
	slices.SortStableFunc(records, func(a, b stamped) int { return comparePeriods(a.period, b.period) })
	return records, nil
}

// sampling is what a record's own labels and bounds make it.
func (r stamped) sampling() Sampling {
	if r.v.operation == average || r.v.operation == unlabelled && r.period.Start != r.period.End {
		return Mean
	}
	return Snapshot
}

// anchors are the times that the records of one state share. A weighted mean is
// stamped with the end of its period.
func (r stamped) anchors() []calendar.Time { return []calendar.Time{r.period.Middle(), r.period.End} }

// A partner finds, for the lead tracer's records, those of another variable.
type partner struct {
	records []stamped
	at      [2]map[calendar.Time][]int // by each anchor
}

func newPartner(records []stamped) *partner {
	p := &partner{records: records, at: [2]map[calendar.Time][]int{{}, {}}}
	for n, r := range records {
		for a, t := range r.anchors() {
			p.at[a][t] = append(p.at[a][t], n)
		}
	}
	return p
}

// match prefers a record from the lead's own file.
func (p *partner) match(lead stamped, sampling Sampling) (stamped, bool) {
	candidates := p.at[0][lead.period.Middle()]
	if sampling == WeightedMean && lead.period.Start == lead.period.End && p.at[1][lead.period.End] != nil {
		candidates = p.at[1][lead.period.End]
	}
	if len(candidates) == 0 {
		return stamped{}, false
	}
	own := slices.IndexFunc(candidates, func(n int) bool { return p.records[n].set == lead.set })
	return p.records[candidates[max(own, 0)]], true
}
