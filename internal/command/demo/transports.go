package demo

import (
	"context"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
)

// tracerSums hold how much of a tracer has passed one face of each column, summed over
// depth and over some steps. The units are those of the tracer, times m3.
type tracerSums struct {
	advected, mixed []float64
}

// add adds one step's flow through a face of column c. The tracer is here in the cell
// of that column, and there in the cell beyond the face.
func (s *tracerSums) add(c int, face faceFlow, here, there float64) {
	s.advected[c] += float64(max(face.advected, 0)*here) + float64(min(face.advected, 0)*there)
	s.mixed[c] += float64(face.mixed * (here - there))
}

// faceSums are the sums for the east faces, or for the north faces.
type faceSums struct {
	heat tracerSums // [degC m3]
	salt tracerSums // [psu m3]
}

// transports are the lateral terms that close the budget of a column.
type transports struct {
	east, north faceSums
}

func newTransports(columns int) *transports {
	t := &transports{}
	for _, sums := range t.all() {
		sums.advected = make([]float64, columns)
		sums.mixed = make([]float64, columns)
	}
	return t
}

func (t *transports) all() []*tracerSums {
	return []*tracerSums{&t.east.heat, &t.east.salt, &t.north.heat, &t.north.salt}
}

func (t *transports) reset() {
	for _, sums := range t.all() {
		clear(sums.advected)
		clear(sums.mixed)
	}
}

// add adds what the step from a state will move. These are the terms of M, face by face.
func (t *transports) add(ctx context.Context, threads int, f *flow, state hsb.State[float64]) error {
	return forBatches(ctx, threads, f.Columns(), func(first, end int) {
		for k := range f.Nz {
			thickness := state.Thickness.Level(k).Data
			temperature := state.Temperature.Level(k).Data
			salinity := state.Salinity.Level(k).Data
			addFace := func(sums *faceSums, c, next int, face faceFlow) {
				// The flow moves a share of a cell at rest, so a thicker cell gives more.
				stretch := thickness[c] / f.restThickness(c, k)
				nextStretch := thickness[next] / f.restThickness(next, k)
				sums.heat.add(c, face, float64(stretch*temperature[c]), float64(nextStretch*temperature[next]))
				sums.salt.add(c, face, float64(stretch*salinity[c]), float64(nextStretch*salinity[next]))
			}
			for c := first; c < end; c++ {
				if !f.wet(c, k) {
					continue
				}
				if east := f.eastOf(c); f.wet(east, k) {
					addFace(&t.east, c, east, f.eastFace(c, east, k))
				}
				if north := c + f.Nx; f.wet(north, k) {
					addFace(&t.north, c, north, f.northFace(c, f.westOf(c), k))
				}
			}
		}
	})
}
