package demo

import (
	"context"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
)

// A crossing is what has passed one face of each column, summed over depth and
// over some steps: heat [degC m3] and then salt [psu m3].
type crossing struct {
	carried, mixed [2][]float64
}

// transports are the crossings that close the budget of a column.
type transports struct {
	east, north crossing
}

func newTransports(columns int) *transports {
	t := &transports{}
	for _, sum := range t.sums() {
		*sum = make([]float64, columns)
	}
	return t
}

func (t *transports) sums() (all []*[]float64) {
	for _, x := range []*crossing{&t.east, &t.north} {
		all = append(all, &x.carried[0], &x.carried[1], &x.mixed[0], &x.mixed[1])
	}
	return all
}

func (t *transports) reset() {
	for _, sum := range t.sums() {
		clear(*sum)
	}
}

// add enters what the step from state s will move: the terms of M, by face.
func (t *transports) add(ctx context.Context, threads int, f *flow, s hsb.State[float64]) error {
	return forRuns(ctx, threads, f.Columns(), func(first, end int) {
		for k := range f.Nz {
			h, tracers := s.Thickness.Level(k).Data, [2][]float64{s.Temperature.Level(k).Data, s.Salinity.Level(k).Data}
			cross := func(x *crossing, c, next int, a face) {
				swollen, nextSwollen := h[c]/f.rest(c, k), h[next]/f.rest(next, k)
				for q, tracer := range tracers {
					here, there := float64(swollen*tracer[c]), float64(nextSwollen*tracer[next])
					x.carried[q][c] += float64(max(a.carried, 0)*here) + float64(min(a.carried, 0)*there)
					x.mixed[q][c] += float64(a.mixed * (here - there))
				}
			}
			for c := first; c < end; c++ {
				if !f.wet(c, k) {
					continue
				}
				if east := f.eastOf(c); f.wet(east, k) {
					cross(&t.east, c, east, f.eastFace(c, east, k))
				}
				if north := c + f.Nx; f.wet(north, k) {
					cross(&t.north, c, north, f.northFace(c, f.westOf(c), k))
				}
			}
		}
	})
}
