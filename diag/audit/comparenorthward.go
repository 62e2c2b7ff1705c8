package audit

import (
	"fmt"
	"strings"
)

// compareTransports sets First if the northward transports differ. They draw on a whole series, so they are compared
// only where both sides have them for one latitude and one period, and only if the bits must be the same.
func (c *Comparison) compareTransports(a, b *Result, from string) {
	type place struct {
		source, start, end string
		latitude           float64
	}
	inB := map[place]NorthwardTransport{}
	for _, t := range b.NorthwardTransport {
		inB[place{t.Source, t.Start, t.End, t.Latitude}] = t
	}
	const unmatched = "the northward transport, where only one side has it for a latitude and a period"
	for _, t := range a.NorthwardTransport {
		at := place{t.Source, t.Start, t.End, t.Latitude}
		other, found := inB[at]
		delete(inB, at)
		if !c.Exact || !strings.Contains(t.Source, from) {
			continue
		}
		var differences []ValueDifference
		compare := func(key string, x, y *float64) {
			if !found || (x == nil) != (y == nil) {
				c.leaveOut(unmatched)
			} else if x != nil && *x != *y {
				differences = append(differences, ValueDifference{Key: key, A: *x, B: *y, Difference: *y - *x})
			}
		}
		compare("northward heat_W", t.Heat, other.Heat)
		compare("northward salt_kg_s", t.Salt, other.Salt)
		if differences != nil && c.First == nil {
			c.First = &Divergence{
				Source: t.Source, Region: fmt.Sprintf("south of %g", t.Latitude), Layer: AllDepths, Time: t.End,
				Values: differences, Fields: []FieldDifference{},
			}
		}
	}
	for at := range inB {
		if c.Exact && strings.Contains(at.source, from) {
			c.leaveOut(unmatched)
		}
	}
}
