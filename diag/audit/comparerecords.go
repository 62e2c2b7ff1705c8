package audit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A recordPair is a record that both sides have.
type recordPair struct {
	a, b    *Record
	end     calendar.Time
	elapsed float64 // since the start of the series [s]
	// sameStart says that their series begin with the same record.
	sameStart bool
	// budgetsDiffer says that the first intervals of their series are known to start at different times.
	budgetsDiffer bool
}

// A recordID is what two records must share to be compared.
type recordID struct{ source, time, periodStart, region, layer string }

func idOf(r *Record) recordID { return recordID{r.Source, r.Time, r.PeriodStart, r.Region, r.Layer} }

// A recordIndex finds the records of one side.
type recordIndex struct {
	byID          map[recordID]*Record
	firstOfSeries map[string]*Record
}

func indexRecords(records []Record) recordIndex {
	index := recordIndex{map[recordID]*Record{}, map[string]*Record{}}
	for n := range records {
		r := &records[n]
		index.byID[idOf(r)] = r
		if index.firstOfSeries[r.Source] == nil {
			index.firstOfSeries[r.Source] = r
		}
	}
	return index
}

// timeOf reads the first of some dates that is not "", in a record's calendar. It gives 0 if there is none.
func timeOf(r *Record, dates ...string) calendar.Time {
	c, _ := calendar.Parse(r.Calendar)
	date, _ := calendar.ParseDate(cmp.Or(dates...))
	t, _ := c.Time(date)
	return t
}

// matchRecords pairs the records of the series whose names hold some text, in the order
// in which the model wrote them. It notes those that only one side has.
func (c *Comparison) matchRecords(a, b Side, from string) (pairs []recordPair) {
	inA, inB := indexRecords(a.Result.Records), indexRecords(b.Result.Records)
	c.noteUnmatched(a, inB, from)
	c.noteUnmatched(b, inA, from)
	for n := range a.Result.Records {
		r := &a.Result.Records[n]
		other := inB.byID[idOf(r)]
		if other == nil || !strings.Contains(r.Source, from) {
			continue
		}
		firstA, firstB := inA.firstOfSeries[r.Source], inB.firstOfSeries[r.Source]
		startA, startB := firstA.IntervalStart, firstB.IntervalStart
		pair := recordPair{
			a: r, b: other, end: timeOf(r, r.PeriodEnd, r.Time),
			sameStart: idOf(firstA) == idOf(firstB), budgetsDiffer: startA != startB && startA != "" && startB != "",
		}
		pair.elapsed = (pair.end - timeOf(firstA, firstA.PeriodStart, startA, firstA.Time)).Seconds()
		if pair.elapsed == 0 { // A first record is allowed as much as the second.
			rest := a.Result.Records[n:]
			isLater := func(o Record) bool { return o.Source == r.Source && o.Time != r.Time }
			if next := slices.IndexFunc(rest, isLater); next >= 0 {
				pair.elapsed = (timeOf(r, rest[next].Time) - pair.end).Seconds()
			}
		}
		pairs = append(pairs, pair)
	}
	// Of records that end together, an instant comes first. It places a difference better than a mean does.
	slices.SortStableFunc(pairs, func(p, q recordPair) int {
		return cmp.Or(cmp.Compare(p.end, q.end), cmp.Compare(len(p.a.PeriodEnd), len(q.a.PeriodEnd)))
	})
	return pairs
}

// noteUnmatched counts and names the records of one side that the other lacks.
func (c *Comparison) noteUnmatched(side Side, other recordIndex, from string) {
	timesOf := map[string][]string{}
	var names []string
	for n := range side.Result.Records {
		r := &side.Result.Records[n]
		if !strings.Contains(r.Source, from) || other.byID[idOf(r)] != nil {
			continue
		}
		c.Unmatched++
		name := r.Source
		if whole := (recordID{r.Source, r.Time, r.PeriodStart, Global, AllDepths}); other.byID[whole] != nil {
			name += " in the region " + r.Region
			if r.Layer != AllDepths {
				name += ", by layer"
			}
			c.Warnings = ocean.AppendNew(c.Warnings, "only one side has some regions or layers; "+
				"give the --region, --regions and --layers that it was saved with")
		}
		if timesOf[name] == nil {
			names = append(names, name)
		}
		timesOf[name] = append(timesOf[name], r.Time)
	}
	for _, name := range names {
		if times := timesOf[name]; len(times) == 1 {
			c.leaveOut("%s at %s is only in %s", name, times[0], side.Name)
		} else {
			c.leaveOut("%d records of %s, from %s to %s, are only in %s",
				len(times), name, times[0], times[len(times)-1], side.Name)
		}
	}
}
