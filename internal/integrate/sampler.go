package integrate

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/internal/kernel/steady"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A sampler feeds one band into the sketch of a tally. See rounding.go for the method.
type sampler struct {
	*sketchPlan
	block    *kernel.Block
	tally    *tally
	counters [numCounters]int64
	columns  []sampledColumn
}

type sampledColumn struct {
	index               int // in the band
	squares, magnitudes [numLanes]float64
}

// The same number in different fields must not fall into one bucket, so each adds its own to the hash.
const (
	ofTracer = iota + 1
	ofThickness
	ofSSH
)

func (p *sketchPlan) newSampler(work *workspace, t *tally) *sampler {
	s := &sampler{sketchPlan: p, block: &work.block, tally: t}
	box := work.box
	for j := range box.Ny() {
		for i := range box.Nx() {
			c, position := j*box.Nx()+i, uint64(box.J0+j)<<32|uint64(box.I0+i)
			if s.block.WetColumn(c) && steady.Mix(position)&uint64(p.thinning-1) == 0 {
				s.columns = append(s.columns, sampledColumn{index: c})
			}
		}
	}
	return s
}

// spacing returns the distance between the stored values around x.
func spacing(p field.Precision, x float64) float64 {
	if !p.Single {
		return p.Step
	}
	const exponentBits = 0x7ff << 52
	powerOfTwo := math.Float64frombits(math.Float64bits(x-p.Shift) & exponentBits)
	return max(p.Step, powerOfTwo*0x1p-23)
}

// add enters a term, which is the weight of a value times its spacing.
func (s *sampler) add(c *sampledColumn, lane int, ofField uint64, value, term float64) {
	if term == 0 {
		return
	}
	c.squares[lane] += float64(term * term)
	c.magnitudes[lane] += math.Abs(term)
	units := term / s.unit
	if !(math.Abs(units) < 0x1p40) {
		s.counters[countOverflow]++
		return
	}
	hash := steady.Mix(math.Float64bits(value) + ofField)
	sign, bucket := int64(hash)>>63|1, int(hash)&(s.buckets-1)
	atomic.AddInt64(&s.tally.integers[lane*s.buckets+bucket], sign*int64(math.RoundToEven(units)))
}

// sample enters the sampled columns of a slab.
func sample[F domain.Float](s *sampler, slab kernel.Slab[F]) {
	areas := s.block.Area()
	for n := range s.columns {
		c := &s.columns[n]
		for level := range slab.Levels {
			if s.allFloat64 && !slices.Contains(s.counters[countWide:countOverflow], 0) {
				return // Every field has shown that it never was float32.
			}
			if s.block.Wet(c.index, slab.First+level) {
				at := level*slab.Stride + c.index
				tracers := [2]float64{float64(slab.Temperature[at]), float64(slab.Salinity[at])}
				s.addCell(c, areas[c.index], float64(slab.Thickness[at]), tracers, slab.Weighted)
			}
		}
	}
}

func (s *sampler) addCell(c *sampledColumn, area, thickness float64, tracers [2]float64, weighted bool) {
	thicknessTerm := area * spacing(s.thickness, thickness)
	if !s.volumeFromSSH {
		s.add(c, volumeLane, ofThickness, thickness, thicknessTerm)
	}
	// The thickness of an initial state may well be exact, and yet come from a float32 file.
	s.count(volumeLane, thickness, s.thickness.Single && !weighted)
	for lane, x := range tracers {
		term := area * spacing(s.tracers[lane], x)
		if !weighted {
			term *= thickness
			s.add(c, lane, ofThickness, thickness, thicknessTerm*x)
		}
		s.add(c, lane, ofTracer, x, term)
		s.count(lane, x-s.tracers[lane].Shift, s.tracers[lane].Single)
	}
}

// count notes whether a value could have been a float32.
func (s *sampler) count(lane int, x float64, mayBeFloat32 bool) {
	if !mayBeFloat32 || float64(float32(x)) != x {
		s.counters[countWide+lane] = 1
	}
	s.counters[countValues+lane]++
	s.counters[countOdd+lane] += int64(math.Float32bits(float32(x)) & 1)
}

// finish enters the sea level, which may be nil, and adds the band's sums to the tally.
// It takes the running sums of the columns before they are reduced.
func (s *sampler) finish(running *kernel.Columns, ssh []float64) {
	if ssh != nil {
		s.addSeaLevel(running, ssh)
	}
	for n, count := range s.counters {
		atomic.AddInt64(&s.tally.integers[numLanes*s.buckets+n], count)
	}
	var sums [numSketchSums]mpp.Exact
	for _, c := range s.columns {
		for lane := range numLanes {
			sums[2*lane].Add(c.squares[lane])
			sums[2*lane+1].Add(c.magnitudes[lane])
		}
	}
	s.tally.merge(firstSketchSum, sums[:])
}

func (s *sampler) addSeaLevel(running *kernel.Columns, ssh []float64) {
	depths, _ := running.Values(kernel.Volume)
	for n := range s.columns {
		c := &s.columns[n]
		term := s.block.Area()[c.index] * spacing(s.ssh, ssh[c.index])
		s.add(c, volumeLane, ofSSH, ssh[c.index], term)
		if !s.sshMovesTracers {
			continue
		}
		for lane, sum := range tracerSums {
			amounts, _ := running.Values(sum)
			s.add(c, lane, ofSSH, ssh[c.index], term*(amounts[c.index]/depths[c.index]))
		}
	}
}
