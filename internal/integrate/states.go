package integrate

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/sweep"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// The exact sums of a pair of tracers. The first three are in the kernel's order.
const (
	sumVolume = iota
	sumFirst
	sumSecond
	sumSurfaceVolume
	sumSurfaceFirst
	sumSurfaceSecond
	numContentSums

	// The sums of any parts come next in a tally.
	firstPartSum = numContentSums
)

// tracerSums are the kernel's sums for the two tracers of a pair.
var tracerSums = [2]kernel.Sum{kernel.Heat, kernel.Salt}

// A tracerPair is up to two tracers that go through the kernel together. Each pair of a state has a tally.
type tracerPair struct {
	quantities []*ocean.Quantity // none, one or two
	fields     [2]field.Field
}

// A stateJob sums one state.
type stateJob struct {
	summer *Summer
	basin  *Basin
	state  *ocean.State
	want   Want
	pairs  []tracerPair // at least one, which also gives the volume
	held   *holdingJob  // nil unless the state has holdings
	notes  cellNotes
	sites  *sampleSites // nil unless a sample is wanted
	sample *Sample      // what the state holds at those sites, once it has been summed

	// Only a rank that works on the state has these planes before the totals are due.
	allocated sync.Once
	columns   *ColumnValues
	maps      ContentMaps
}

func (s *Summer) newStateJob(basin *Basin, state *ocean.State, want Want) *stateJob {
	j := &stateJob{summer: s, basin: basin, state: state, want: want}
	for _, family := range []ocean.Family{ocean.Own, ocean.Passive} {
		for quantities := range slices.Chunk(j.tracers().Of(family), 2) {
			pair := tracerPair{quantities: quantities}
			for lane, q := range quantities {
				pair.fields[lane] = state.Tracers.Of(q)
			}
			j.pairs = append(j.pairs, pair)
		}
	}
	if state.Holdings != nil {
		j.held = newHoldingJob(j)
	}
	if j.pairs == nil {
		j.pairs = []tracerPair{{}}
	}
	return j
}

// tracers returns the quantities whose tracers the state has.
func (j *stateJob) tracers() ocean.Quantities {
	isAbsent := func(q *ocean.Quantity) bool { return !j.state.Has(q) }
	return slices.DeleteFunc(j.summer.run.Quantities.WithTracers(), isAbsent)
}

func (j *stateJob) volume() *ocean.Quantity { return j.summer.run.Quantities.Named(ocean.Volume) }

// pairsInAPass is how many pairs of tracers are summed together. Any more take further passes, each of which reads
// the thickness again. That keeps the memory from growing with the number of tracers.
const pairsInAPass = 3

// jobs returns those that sum the state. Their tallies are one for each pair, and then one for any holdings.
func (j *stateJob) jobs() (jobs []job) {
	passes := (len(j.pairs) + pairsInAPass - 1) / pairsInAPass
	for n := range passes {
		jobs = append(jobs, j.jobOfPairs(n*len(j.pairs)/passes, (n+1)*len(j.pairs)/passes))
	}
	if j.held != nil {
		jobs = append(jobs, j.held.job())
	}
	return jobs
}

// jobOfPairs sums the pairs from first up to end.
func (j *stateJob) jobOfPairs(first, end int) job {
	var sizes []tallySize
	var tracers []field.Field
	for _, pair := range j.pairs[first:end] {
		tracers = append(tracers, pair.fields[:]...)
		size := tallySize{exact: firstPartSum}
		if j.summer.staged() {
			size.staged = sumSecond + 1
		}
		if j.sites != nil {
			size.integers = j.sites.integers()
		}
		if j.want.Parts != nil {
			size.exact += j.want.Parts.numSums()
		}
		sizes = append(sizes, size)
	}
	begin, addDryLevels := beginStateBand[float64], withDryLevels[float64]
	if j.state.FitsFloat32(tracers) {
		begin, addDryLevels = beginStateBand[float32], withDryLevels[float32]
	}
	pass := func(sub *subdomain, tallies []tally) sweep.Pass {
		sums := sweep.Pass{
			Fields: slices.Concat(
				tracers, j.state.Thickness.Fields(), []field.Field{j.state.SSH}, j.state.SurfaceTracers),
			FurtherSums: end - first - 1,
			Depth:       func(box domain.Box) int { return sub.mask.Depth(sub.local(box)) },
			Begin: func(r *field.Reader, box domain.Box) (sweep.Band, error) {
				j.allocated.Do(j.allocatePlanes)
				return begin(j, first, sub, tallies, r, box)
			},
		}
		if !j.want.CheckMask || j.state.Weighted { // A weighted tracer cannot show sea water on land.
			return sums
		}
		for n := first; n < end; n++ {
			if j.pairs[n].showsLand() {
				return addDryLevels(j, &j.pairs[n], sums)
			}
		}
		return sums
	}
	return job{sizes: sizes, pass: pass}
}

// bytes returns the size of the job's tallies, and that of its planes.
func (j *stateJob) bytes() (tallyBytes, planeBytes int) {
	for _, job := range j.jobs() {
		for _, size := range job.sizes {
			tallyBytes += len(j.basin.subdomains) * size.bytes()
		}
	}
	planes, tracers := 0, len(j.tracers())
	if j.want.Columns {
		planes += len(j.tracers().Of(ocean.Own)) + 2 // with the volume and the depth
	}
	for _, layering := range j.want.Mapped {
		planes += tracers * len(layering.Layers)
	}
	return tallyBytes, planes * ocean.PlaneBytes * j.basin.mesh.Columns()
}

func (j *stateJob) allocatePlanes() {
	columns, quantities := j.basin.mesh.Columns(), len(j.summer.run.Quantities)
	if j.want.Columns {
		j.columns = &ColumnValues{Amounts: make([][]float64, quantities), Depth: make([]float64, columns)}
		for _, q := range append(j.tracers().Of(ocean.Own), j.volume()) {
			j.columns.Amounts[q.Index] = make([]float64, columns)
		}
	}
	if j.want.Mapped == nil {
		return
	}
	j.maps = make(ContentMaps, quantities)
	for _, q := range j.tracers() {
		for _, layering := range j.want.Mapped {
			for range layering.Layers {
				j.maps[q.Index] = append(j.maps[q.Index], slices.Repeat([]float64{math.NaN()}, columns))
			}
		}
	}
}

// sharePlanes gives every MPI rank the columns that the others have summed.
func (j *stateJob) sharePlanes() error {
	j.allocated.Do(j.allocatePlanes)
	comm := j.summer.run.Comm
	if j.columns != nil {
		for _, plane := range append(slices.Clone(j.columns.Amounts), j.columns.Depth) {
			if err := team.Merge(comm, plane, 0); err != nil {
				return err
			}
		}
	}
	for _, plane := range slices.Concat(j.maps...) {
		if err := team.Merge(comm, plane, math.NaN()); err != nil {
			return err
		}
	}
	return nil
}

// totals reads the global tallies of the state's jobs.
func (j *stateJob) totals(ctx context.Context, tallies []*tally) (*Totals, error) {
	if err := j.sharePlanes(); err != nil {
		return nil, err
	}
	t := &Totals{Columns: j.columns, Maps: j.maps}
	j.columns, j.maps = nil, nil // Otherwise the batch would keep the planes of all its states.

	t.Exact = j.contents(j.basin.Area, func(pair, sum int) mpp.DoubleDouble {
		return tallies[pair].exact[sum].DoubleDouble()
	})
	t.Contents = t.Exact
	if j.summer.staged() {
		t.Contents = j.contents(j.basin.Area, func(pair, sum int) mpp.DoubleDouble {
			if sum < sumSurfaceVolume {
				return tallies[pair].staged[sum]
			}
			return tallies[pair].exact[sum].DoubleDouble()
		})
	}
	if division := j.want.Parts; division != nil {
		for part := range division.parts {
			sumOf := func(pair, sum int) mpp.DoubleDouble { return division.sumOf(part, sum, tallies[pair]) }
			t.Parts = append(t.Parts, j.contents(division.areaOf(part, tallies[0]), sumOf))
		}
	}
	if j.held != nil {
		return t, j.held.addTo(ctx, t, tallies[len(j.pairs)])
	}
	return t, nil
}

// contents sorts the content sums of the pairs by quantity.
func (j *stateJob) contents(area mpp.DoubleDouble, sumOf func(pair, sum int) mpp.DoubleDouble) Contents {
	c := Contents{
		Area:    area,
		Volume:  Amount{Cells: sumOf(0, sumVolume), Surface: sumOf(0, sumSurfaceVolume)},
		Amounts: make([]Amount, len(j.summer.run.Quantities)),
	}
	c.Amounts[j.volume().Index] = c.Volume
	for n, pair := range j.pairs {
		for lane, q := range pair.quantities {
			c.Amounts[q.Index] = Amount{Cells: sumOf(n, sumFirst+lane), Surface: sumOf(n, sumSurfaceFirst+lane)}
		}
	}
	return c
}
