package integrate

import (
	"math"
	"math/bits"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// This file estimates how far storage as float32, or packed, has moved a state's contents.
//
// A value that is stored with spacing q is off by up to q/2, with variance q^2/12, and moves
// a content by its weight w. Equal stored values may well have been equal before, as in a
// uniform deep ocean, so they share one error:
//
//	variance = sum over distinct values of (sum of w q)^2 / 12
//
// Finding the distinct values would cost more than the budget does. Instead a hash of a
// value's bits picks a bucket and a sign for its w q. Equal values pile up, the signs make
// other collisions cancel on average, and the squares of the buckets estimate the sum above.
// That is a count sketch. The buckets are integers, so the estimate does not depend on the layout.
//
// A large grid is sampled at one column in f, chosen by its position. The squares of single
// terms then count f times, and the products of pairs f^2 times.

// Rounding is the error of one quantity's amount that storage may have caused.
type Rounding struct {
	Variance float64
	Worst    float64 // the most that it can be
}

// Between returns the error of the difference of two states. That is five standard
// deviations, or the worst case if that is less.
func (r Rounding) Between(other Rounding) float64 {
	return min(5*math.Sqrt(r.Variance+other.Variance), r.Worst+other.Worst)
}

// A sketch has three lanes. The first two are the tracers of a pair.
const (
	volumeLane = 2 // of the volume, and of the thickness that makes it
	numLanes   = 3

	// Each lane has two exact sums: of the squares of its terms, and of their magnitudes.
	numSketchSums = 2 * numLanes
)

// The counters follow the buckets in a tally. The first three are one for each lane. They
// show whether a field that is stored as float64 was float32 once.
const (
	countValues   = iota * numLanes // how many values were looked at
	countOdd                        // how many of them use the last bit of float32
	countWide                       // how many bands saw a value that float32 cannot hold
	countOverflow                   // how many terms were too large for a bucket
	numCounters   = countOverflow + 1
)

const (
	sampledColumns = 1024 // at least, if the grid has so many
	maxThinning    = 64
	maxBuckets     = 1 << 14
)

// A sketchPlan says how a pair of tracers is sampled.
type sketchPlan struct {
	tracers        [2]field.Precision
	thickness, ssh field.Precision
	// sshMovesTracers says that the sea level carries tracers that no stored thickness does.
	sshMovesTracers bool
	volumeFromSSH   bool
	// allFloat64 says that nothing is stored more coarsely. The fields are then sampled as if
	// they were float32, and their values show whether they were.
	allFloat64 bool

	thinning int     // one column in this many is sampled
	buckets  int     // in each lane
	unit     float64 // what 1 in a bucket stands for
}

func newSketchPlan(b *Basin, state *ocean.State, tracers [2]field.Field, linear bool) *sketchPlan {
	thickness := state.Thickness.Stored()
	if linear { // The cells are the same in every state, and so are their errors.
		thickness = field.Field{}
	}
	fields := []field.Field{tracers[0], tracers[1], thickness, state.SSH}
	isRounded := func(f field.Field) bool { return f.Present() && f.Precision().Rounded() }
	p := &sketchPlan{
		volumeFromSSH:   state.SSH.Present(),
		sshMovesTracers: linear || state.Thickness.Varies && !thickness.Present(),
		allFloat64:      !slices.ContainsFunc(fields, isRounded),
		unit:            0x1p-38,
	}
	for n, precision := range []*field.Precision{&p.tracers[0], &p.tracers[1], &p.thickness, &p.ssh} {
		if !fields[n].Present() {
			continue
		}
		*precision = fields[n].Precision()
		precision.Single = precision.Single || p.allFloat64
		if precision.Step > 0 { // Packed values are much further apart.
			p.unit = 0x1p-24
		}
	}
	p.unit *= b.Area.Hi / float64(max(b.Columns, 1))
	p.thinning = min(1<<bits.Len(uint(b.Columns/sampledColumns/2)), maxThinning)
	p.buckets = min(1<<bits.Len(uint(4*b.Columns/p.thinning*b.mesh.Nz)), maxBuckets)
	return p
}

func (p *sketchPlan) integers() int { return numLanes*p.buckets + numCounters }

// estimate reads the global sketch.
func (p *sketchPlan) estimate(sums []mpp.Exact, integers []int64) (byLane [numLanes]Rounding) {
	counters := integers[numLanes*p.buckets:]
	// Round numbers fit float32 too, but seldom need its last bit.
	wasFloat32 := func(lane int) bool {
		odd := counters[countOdd+lane]
		return counters[countWide+lane] == 0 && odd > 0 && odd >= counters[countValues+lane]/16
	}
	tracerWasFloat32 := [numLanes]bool{wasFloat32(0), wasFloat32(1), wasFloat32(0) || wasFloat32(1)}
	f := float64(p.thinning)
	for lane := range numLanes {
		if p.allFloat64 && !wasFloat32(volumeLane) && !tracerWasFloat32[lane] {
			continue
		}
		var squaredBuckets mpp.Exact
		for _, count := range integers[lane*p.buckets:][:p.buckets] {
			if x := float64(count) * p.unit; count != 0 {
				squaredBuckets.Add(x * x)
			}
		}
		singles := sums[2*lane].Float64()
		pairs := max(0, squaredBuckets.Float64()-singles)
		r := &byLane[lane]
		r.Variance = (float64(f*singles) + float64(f*f*pairs)) / 12
		r.Worst = f * sums[2*lane+1].Float64() / 2
		if counters[countOverflow] > 0 {
			r.Variance = r.Worst * r.Worst
		}
	}
	return byLane
}
