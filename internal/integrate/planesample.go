package integrate

import (
	"context"
	"slices"
	"sync"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/sweep"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
)

// A planeSample holds some values of a 2-D field. The grid is cut into stretches, in array order, and each gives
// its first wet value that is not 0. So a flux that is 0 nearly everywhere, as runoff is, is sampled too.
type planeSample struct {
	wet    *domain.Mask // the columns that are sampled
	field  field.Field
	length int // of a stretch [columns]

	mu      sync.Mutex
	columns []int // that each stretch has given
	values  []float64
}

func newPlaneSample(b *Basin, f field.Field) *planeSample { return newSampleWithin(b.surface, f) }

func newSampleWithin(columns *domain.Mask, f field.Field) *planeSample {
	sample := newSampleOf(columns.Grid().Columns(), f)
	sample.wet = columns
	return sample
}

// newSampleOf returns a sample of some number of values, which are given one by one.
func newSampleOf(count int, f field.Field) *planeSample {
	stretches := 128
	if f.Precision().Single { // It takes more values to see a ladder through the rounding of float32.
		stretches = 1024
	}
	return &planeSample{
		field: f, length: (count + stretches - 1) / stretches,
		columns: make([]int, stretches), values: make([]float64, stretches),
	}
}

// offer keeps a value that is not 0, if its column comes first in its stretch.
func (p *planeSample) offer(column int, x float64) {
	if n := column / p.length; p.values[n] == 0 || column < p.columns[n] {
		p.columns[n], p.values[n] = column, x
	}
}

// takeOne looks at the value of one column. It is safe for concurrent use.
func (p *planeSample) takeOne(column int, x float64) {
	if x != 0 {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.offer(column, x)
	}
}

// take looks at the values of a box. It is safe for concurrent use.
func (p *planeSample) take(box domain.Box, values []float64) {
	wet := p.wet.Packed(0)
	next := 0 // the first column whose stretch has given nothing in this box
	for j := range box.Ny() {
		first, row := p.wet.Grid().Index(box.I0, box.J0+j, 0), values[j*box.Nx():][:box.Nx()]
		for i := max(0, next-first); i < len(row); i++ {
			if row[i] == 0 || wet[first+i] == 0 {
				continue
			}
			p.takeOne(first+i, row[i])
			next = ((first+i)/p.length + 1) * p.length
			i = next - first - 1
		}
	}
}

func (p *planeSample) examine() field.Evidence { return p.field.Examine(p.values) }

// examinePlanes gives every MPI rank what all have sampled, and returns the evidence of each sample.
func (s *Summer) examinePlanes(ctx context.Context, samples []*planeSample) ([]field.Evidence, error) {
	if s.run.Comm.Size() > 1 {
		var own []float64 // the number of a sample, a column and its value, in turn
		for n, sample := range samples {
			for at, x := range sample.values {
				if x != 0 {
					own = append(own, float64(n), float64(sample.columns[at]), x)
				}
			}
		}
		all, err := team.Gather(s.run.Comm, own)
		if err != nil {
			return nil, err
		}
		for entry := range slices.Chunk(slices.Concat(all...), 3) {
			samples[int(entry[0])].offer(int(entry[1]), entry[2])
		}
	}
	evidence := make([]field.Evidence, len(samples))
	return evidence, s.onThreads(ctx, len(samples), func(n int) { evidence[n] = samples[n].examine() })
}

// AreaEvidence returns the evidence of each of a mesh's AreaFactors.
func (s *Summer) AreaEvidence(ctx context.Context, m *ocean.Mesh) ([]field.Evidence, error) {
	if evidence, known := s.areas[m]; known {
		return evidence, nil
	}
	samples := make([]*planeSample, len(m.AreaFactors))
	for n, f := range m.AreaFactors {
		samples[n] = newSampleWithin(m.Surface, f)
	}
	if len(samples) == 1 { // The values are in memory.
		samples[0].take(m.Box(), m.Area.Data)
	} else if len(samples) > 1 {
		pass := sweep.Surface(m.AreaFactors, func(box domain.Box, values [][]float64) {
			for n, sample := range samples {
				sample.take(box, values[n])
			}
		})
		err := s.withSweeper(func(sweeper *sweep.Sweeper) error { return sweeper.Run(ctx, m.Box(), pass) })
		if err != nil {
			return nil, err
		}
	}
	evidence, err := s.examinePlanes(ctx, samples)
	for n := range evidence {
		if evidence[n].Finding == field.Plain { // A regular grid has no more widths than rows, so those must do.
			evidence[n].Finding = field.Suspect
		}
	}
	s.areas[m] = evidence
	return evidence, err
}
