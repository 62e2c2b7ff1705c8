package audit

import (
	"math"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/internal/model"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// This file estimates how far storage as float32, or packed, has moved a
// state's contents.
//
// A value stored with spacing q is off by up to q/2, with variance q^2/12, and
// moves a content by its weight w. Equal stored values may well have been equal
// before, as in a uniform deep ocean, so they share one error:
//
//	variance = sum over distinct values of (sum of w q)^2 / 12
//
// Finding the distinct values would cost more than the budget does. Instead a
// hash of a value's bits picks a bucket and a sign for its w q. Equal values
// pile up, the signs make other collisions cancel on average, and the squared
// buckets estimate the sum above (a count sketch). Buckets are integers, so the
// estimate does not depend on the layout.
//
// A large grid is sampled at one column in f, chosen by position. The squares of
// single terms then count f times, and the products of pairs f^2 times.

// rounding is the error of a state's contents that storage may have caused.
type rounding struct {
	variance amounts
	worst    amounts
}

// The exact sums of a sketch: of squares and of magnitudes, for each quantity.
const numSketchSums = 2 * int(model.NumQuantities)

// The fields whose values show whether they were float32 once: the two tracers, by
// quantity, and the thickness.
const (
	thicknessWitness = 2
	numWitnesses     = 3
)

// Counters that follow the buckets. The first three are one for each witness.
const (
	countValues = iota * numWitnesses // values looked at
	countOdd                          // of them, those that use float32's last bit
	countWide                         // bands that have seen a value that float32 cannot hold
	countOverflow
	numCounters = countOverflow + 1
)

const (
	sampledColumns = 1024
	maxThinning    = 64
	maxBuckets     = 1 << 14
)

// A sketchPlan is how a state is sampled.
type sketchPlan struct {
	tracers        [2]model.Precision
	thickness, ssh model.Precision
	sshMovesCells  bool // the sea level carries heat and salt that no stored thickness does
	volumeFromSSH  bool
	// upcast is set if all is stored as float64. It may still have been float32
	// once, which the values will show.
	upcast bool

	thinning, buckets int
	unit              float64 // what 1 in a bucket stands for
}

func newSketchPlan(o *basin, s *model.State, linear bool) *sketchPlan {
	stored := s.Thickness.Stored()
	if linear {
		stored = model.Field{}
	}
	p := &sketchPlan{volumeFromSSH: s.SSH.Present(), sshMovesCells: linear || s.Thickness.Varies() && !stored.Present(), upcast: true}
	fields := []model.Field{s.Temperature, s.Salinity, stored, s.SSH}
	precisions := []*model.Precision{&p.tracers[0], &p.tracers[1], &p.thickness, &p.ssh}
	p.unit = 0x1p-38
	for n, f := range fields {
		if f.Present() {
			*precisions[n] = f.Precision()
			p.upcast = p.upcast && !precisions[n].Single && precisions[n].Step == 0
			if precisions[n].Step > 0 {
				p.unit = 0x1p-24
			}
		}
	}
	for n, f := range fields {
		precisions[n].Single = precisions[n].Single || p.upcast && f.Present()
	}
	p.unit *= o.area.Hi / float64(max(o.columns, 1))
	p.thinning = min(1<<bits.Len(uint(o.columns/sampledColumns/2)), maxThinning)
	p.buckets = min(1<<bits.Len(uint(4*o.columns/p.thinning*o.mesh.Nz)), maxBuckets)
	return p
}

func (p *sketchPlan) integers() int { return int(model.NumQuantities)*p.buckets + numCounters }

// spacing returns the gap between the stored values around x.
func spacing(p model.Precision, x float64) float64 {
	if !p.Single {
		return p.Step
	}
	const exponent = 0x7ff << 52
	return max(p.Step, math.Float64frombits(math.Float64bits(x-p.Shift)&exponent)*0x1p-23)
}

// mix is the finaliser of the SplitMix64 generator.
func mix(h uint64) uint64 {
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}

// A sampler feeds one band into a rank's sketch.
type sampler struct {
	*sketchPlan
	block    *kernel.Block
	shared   []int64 // the buckets and counters
	counters [numCounters]int64
	columns  []sampledColumn
}

type sampledColumn struct {
	at                  int
	squares, magnitudes amounts
}

func (p *sketchPlan) newSampler(b *kernel.Block, box domain.Box, shared []int64) *sampler {
	s := &sampler{sketchPlan: p, block: b, shared: shared}
	for j := range box.Ny() {
		for i := range box.Nx() {
			if c := j*box.Nx() + i; b.WetColumn(c) && mix(uint64(box.J0+j)<<32|uint64(box.I0+i))&uint64(p.thinning-1) == 0 {
				s.columns = append(s.columns, sampledColumn{at: c})
			}
		}
	}
	return s
}

// add enters the weight times the spacing of a value of one of four fields.
func (s *sampler) add(c *sampledColumn, q model.Quantity, field uint64, value, term float64) {
	if term == 0 {
		return
	}
	c.squares[q] += float64(term * term)
	c.magnitudes[q] += math.Abs(term)
	units := term / s.unit
	if !(math.Abs(units) < 0x1p40) {
		s.counters[countOverflow]++
		return
	}
	h := mix(math.Float64bits(value) + field)
	sign := int64(h)>>63 | 1
	atomic.AddInt64(&s.shared[int(q)*s.buckets+int(h)&(s.buckets-1)], sign*int64(math.RoundToEven(units)))
}

func sample[F domain.Float](s *sampler, slab kernel.Slab[F]) {
	area := s.block.Area()
	for n := range s.columns {
		c := &s.columns[n]
		for l := range slab.Levels {
			if s.upcast && !slices.Contains(s.counters[countWide:countOverflow], 0) {
				return
			}
			if !s.block.Wet(c.at, slab.First+l) {
				continue
			}
			at := l*slab.Stride + c.at
			e := float64(slab.Thickness[at])
			thicknessTerm := area[c.at] * spacing(s.thickness, e)
			if !s.volumeFromSSH {
				s.add(c, model.Volume, 2, e, thicknessTerm)
			}
			// An initial thickness may well be exact and yet come from a float32 file.
			s.classify(thicknessWitness, e, s.thickness.Single && !slab.Weighted)
			for q, x := range [...]float64{model.Heat: float64(slab.Temperature[at]), model.Salt: float64(slab.Salinity[at])} {
				term := area[c.at] * spacing(s.tracers[q], x)
				if !slab.Weighted {
					term *= e
					s.add(c, model.Quantity(q), 2, e, thicknessTerm*x)
				}
				s.add(c, model.Quantity(q), 1, x, term)
				s.classify(q, x-s.tracers[q].Shift, s.tracers[q].Single)
			}
		}
	}
}

func (s *sampler) classify(witness int, x float64, stored bool) {
	if !stored || float64(float32(x)) != x {
		s.counters[countWide+witness] = 1
	}
	s.counters[countValues+witness]++
	s.counters[countOdd+witness] += int64(math.Float32bits(float32(x)) & 1)
}

// finish adds the sea level, given the columns' sums before they are reduced.
func (s *sampler) finish(sums *kernel.Columns, ssh []float64) {
	depth, _ := sums.Values(kernel.Volume)
	heat, _ := sums.Values(kernel.Heat)
	salt, _ := sums.Values(kernel.Salt)
	for n := 0; n < len(s.columns) && ssh != nil; n++ {
		c := &s.columns[n]
		term := s.block.Area()[c.at] * spacing(s.ssh, ssh[c.at])
		if s.add(c, model.Volume, 3, ssh[c.at], term); s.sshMovesCells {
			s.add(c, model.Heat, 3, ssh[c.at], term*(heat[c.at]/depth[c.at]))
			s.add(c, model.Salt, 3, ssh[c.at], term*(salt[c.at]/depth[c.at]))
		}
	}
	for n, count := range s.counters {
		atomic.AddInt64(&s.shared[len(s.shared)-numCounters+n], count)
	}
}

func (s *sampler) mergeInto(sums []mpp.Exact) {
	for _, c := range s.columns {
		for q := range model.NumQuantities {
			sums[2*q].Add(c.squares[q])
			sums[2*q+1].Add(c.magnitudes[q])
		}
	}
}

// estimate reads the global sketch.
func (p *sketchPlan) estimate(sums []mpp.Exact, integers []int64) (r rounding) {
	counters := integers[len(integers)-numCounters:]
	// Round numbers fit float32 too, but seldom need its last bit.
	narrow := func(witness int) bool {
		odd := counters[countOdd+witness]
		return counters[countWide+witness] == 0 && odd > 0 && odd >= counters[countValues+witness]/16
	}
	heat, salt := narrow(int(model.Heat)), narrow(int(model.Salt))
	f := float64(p.thinning)
	for q := range model.NumQuantities {
		if p.upcast && !narrow(thicknessWitness) && ![...]bool{heat, salt, heat || salt}[q] {
			continue
		}
		var grouped mpp.Exact
		for _, n := range integers[int(q)*p.buckets:][:p.buckets] {
			if x := float64(n) * p.unit; n != 0 {
				grouped.Add(x * x)
			}
		}
		singles := sums[2*q].Float64()
		pairs := max(0, grouped.Float64()-singles)
		r.variance[q] = (float64(f*singles) + float64(f*f*pairs)) / 12
		if r.worst[q] = f * sums[2*q+1].Float64() / 2; counters[countOverflow] > 0 {
			r.variance[q] = r.worst[q] * r.worst[q]
		}
	}
	return r
}

// between returns the error of the difference of two states: five standard
// deviations, or the worst case if that is less.
func (r rounding) between(o rounding, q model.Quantity) float64 {
	return min(5*math.Sqrt(r.variance[q]+o.variance[q]), r.worst[q]+o.worst[q])
}

// worstRounding is the most that storage can have done to the heat or salt of
// some water: half a unit in the last place of both factors in every cell.
func (p *point) worstRounding(q model.Quantity, content, volume float64) float64 {
	const coldest = 2 // below 0 degC, by which sum(|e T|) can exceed the content
	precision := []model.Field{p.state.Temperature, p.state.Salinity}[q].Precision()
	relative := 0x1p-52
	if p.rounding.worst[q] > 0 || precision.Single {
		relative = 0x1p-23
	}
	magnitude := math.Abs(content) + float64(volume*(2*coldest+math.Abs(precision.Shift)))
	return float64(relative*magnitude) + float64(volume*precision.Step/2)
}
