package field

import (
	"cmp"

	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
)

// A Period is a stretch of model time. An instant has Start == End.
type Period struct {
	Start, End calendar.Time
}

// IsInstant reports whether the period has no length.
func (p Period) IsInstant() bool { return p.Start == p.End }

// Middle returns the time half way through.
func (p Period) Middle() calendar.Time { return p.Start + (p.End-p.Start)/2 }

// Seconds returns the length of the period.
func (p Period) Seconds() float64 { return (p.End - p.Start).Seconds() }

// Overlap returns the seconds that two periods share.
func (p Period) Overlap(other Period) float64 {
	return max(0, Period{max(p.Start, other.Start), min(p.End, other.End)}.Seconds())
}

// Compare orders periods by their middles, and then by their starts.
func (p Period) Compare(other Period) int {
	return cmp.Or(cmp.Compare(p.Middle(), other.Middle()), cmp.Compare(p.Start, other.Start))
}
