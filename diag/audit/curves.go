package audit

import (
	"math"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// section takes the means of each level from the series' profile.
func (s *summedSeries) section() *Section {
	section := &Section{Source: s.Name, Calendar: s.Calendar.String()}
	var parts []int // of the levels that have water
	for k, level := range s.division.Profile.Layers {
		if !math.IsNaN(level.Depth) {
			section.Depths = append(section.Depths, level.Depth)
			parts = append(parts, s.division.Profile.Part(k, 0))
		}
	}
	for _, p := range s.points {
		section.Times = append(section.Times, s.Date(p.time))
	}
	for _, q := range s.Quantities.WithTracers() {
		tracer := SectionTracer{Name: q.Tracer.Name, Quantity: q.Name, Units: string(q.Tracer.Units)}
		if allHave(s.points, q) {
			tracer.Means = s.meansOf(q, parts)
		}
		section.Tracers = append(section.Tracers, tracer)
	}
	return section
}

// meansOf returns, for each point, the mean of a tracer in each of some parts.
func (s *summedSeries) meansOf(q *ocean.Quantity, parts []int) [][]float64 {
	means := make([][]float64, len(s.points))
	for n, p := range s.points {
		for _, part := range parts {
			contents := p.Parts[part]
			means[n] = append(means[n], contents.Of(q).Cells.Div(contents.Volume.Cells.Hi).Hi)
		}
	}
	return means
}
