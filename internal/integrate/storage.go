package integrate

import (
	"context"
	"math"
	"slices"
	"unsafe"

	"github.com/hsbdiag/hsbdiag/internal/cache"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A Factor is one of the stored fields of a state that an amount is made of.
type Factor int

// The factors.
const (
	OfTracer Factor = iota
	OfThickness
	OfSSH
	NumFactors
)

// Storage says how finely a state was stored, and what that has done to its amounts.
type Storage struct {
	Tracers        []field.Evidence // by quantity
	Lowest         []float64        // the lowest sampled value of each tracer of any size, by quantity
	Thickness, SSH field.Evidence
	// OwnQuantities is how many of the quantities are the ocean's own. Those come first.
	OwnQuantities int
	// ThicknessError is the largest error of a thickness, as a share of that thickness.
	ThicknessError float64
	Amounts        []AmountStorage // by quantity
}

// AmountStorage is what storage has done to one amount.
type AmountStorage struct {
	Rounding [NumFactors]Rounding

	// The rest come of comparing the state with the one before it.

	// Shared holds for both states. See [Rounding.With].
	Shared [NumFactors]Rounding
	// Moved is the sum of the magnitudes of the changes in the cells.
	Moved float64
}

// Evidence returns that of one factor of a quantity.
func (s *Storage) Evidence(q *ocean.Quantity, f Factor) field.Evidence {
	return [NumFactors]field.Evidence{s.Tracers[q.Index], s.Thickness, s.SSH}[f]
}

// OfOcean returns the evidence of the ocean's own tracers, and then that of the sea level. Those share their files.
func (s *Storage) OfOcean() []field.Evidence {
	return append(slices.Clone(s.Tracers[:s.OwnQuantities]), s.SSH)
}

// A Sample is what a state holds in some of its cells and columns.
type Sample struct {
	sites     *sampleSites
	mesh      *ocean.Mesh
	storage   *Storage
	origin    cache.Key // what it was taken from; unknown unless there is a cache
	weighted  bool
	thickness []float64   // [m]; 0 where the state has no water
	stored    []float64   // the numbers that the thicknesses were made from
	ssh       []float64   // nil if the state has no sea level
	tracers   [][]float64 // by quantity; nil for the volume, and for one that is absent
	carried   [][]float64 // the same for the tracers that the sea level carries
}

// readSample reads the global tallies, which are one for each pair.
func (j *stateJob) readSample(tallies []*tally) *Sample {
	quantities, cells, columns := len(j.summer.run.Quantities), len(j.sites.cells.list), len(j.sites.columns.list)
	s := &Sample{
		sites: j.sites, mesh: j.basin.mesh, weighted: j.state.Weighted,
		tracers: make([][]float64, quantities), carried: make([][]float64, quantities),
	}
	for n, pair := range j.pairs {
		integers := tallies[n].integers
		values := unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(integers))), len(integers))
		ofCells := func(row int) []float64 { return values[row*cells:][:cells] }
		ofColumns := func(row int) []float64 { return values[numCellRows*cells+row*columns:][:columns] }
		for row, q := range pair.quantities {
			s.tracers[q.Index], s.carried[q.Index] = ofCells(row), ofColumns(row)
		}
		s.thickness, s.stored = ofCells(thicknessRow), ofCells(storedRow)
		if j.state.SSH.Present() {
			s.ssh = ofColumns(sshRow)
		}
	}
	return s
}

// Detached returns a copy that does not keep the samples of other states in memory.
func (s *Sample) Detached() *Sample {
	c := *s
	c.thickness, c.stored, c.ssh = slices.Clone(s.thickness), slices.Clone(s.stored), slices.Clone(s.ssh)
	c.tracers, c.carried = nil, nil
	for q := range s.tracers {
		c.tracers = append(c.tracers, slices.Clone(s.tracers[q]))
		c.carried = append(c.carried, slices.Clone(s.carried[q]))
	}
	return &c
}

// measureStorage samples each job of a batch, and returns its storage. The previous sample may be nil.
func (s *Summer) measureStorage(
	ctx context.Context, batch []*stateJob, tallies [][]*tally, previous *Sample,
) ([]*Storage, error) {
	storages := make([]*Storage, len(batch))
	if batch[0].sites == nil {
		return storages, nil
	}
	areas, err := s.AreaEvidence(ctx, batch[0].basin.mesh)
	if err != nil {
		return nil, err
	}
	isAreaRounded := slices.ContainsFunc(areas, func(e field.Evidence) bool { return e.Precision().Rounded() })
	err = s.onThreads(ctx, len(batch), func(n int) {
		j := batch[n]
		j.sample = j.readSample(tallies[n])
		j.sample.examine(j)
		storages[n] = j.sample.storage
	})
	if err != nil || !batch[0].want.Rounding {
		return storages, err
	}
	return storages, s.onThreads(ctx, len(batch), func(n int) {
		before := previous
		if n > 0 {
			before = batch[n-1].sample
		}
		batch[n].sample.estimate(batch[n], before, isAreaRounded)
	})
}

// examine finds the precision of each field.
func (s *Sample) examine(j *stateJob) {
	state, quantities := j.state, len(s.tracers)
	s.storage = &Storage{
		Tracers: make([]field.Evidence, quantities), Lowest: make([]float64, quantities),
		Amounts: make([]AmountStorage, quantities), OwnQuantities: len(j.summer.run.Quantities.Of(ocean.Own)),
	}
	for _, q := range j.tracers() {
		s.storage.Tracers[q.Index] = state.Tracers.Of(q).Examine(s.tracers[q.Index])
		if values := s.tracers[q.Index]; q.Tracer.AnySize && len(values) > 0 {
			s.storage.Lowest[q.Index] = slices.Min(values)
		}
	}
	if s.ssh != nil {
		s.storage.SSH = state.SSH.Examine(s.ssh)
	}
	declared := state.Thickness.ProfilePrecision
	for _, f := range state.Thickness.Fields() {
		if f.Present() {
			declared = declared.Coarser(f.Precision())
		}
	}
	s.storage.Thickness = field.Examine(declared, s.stored)
	if precision := s.storage.Thickness.Precision(); precision.Rounded() {
		bound := boundFor(precision)
		thinnest := math.Inf(1)
		for _, x := range s.stored {
			if x > 0 && x < thinnest {
				thinnest = x
			}
		}
		s.storage.ThicknessError = bound.relative + bound.fixed/thinnest
	}
}

// estimate finds what the precision does to each amount. The state before may be nil.
func (s *Sample) estimate(j *stateJob, before *Sample, isAreaRounded bool) {
	thicknessVaries := j.state.Thickness.Stored().Present() && !j.want.Linear
	var groups *groupTable
	for _, q := range append(j.tracers(), j.volume()) {
		if !j.summer.run.Quantities.NeedBudgetOf(q) {
			continue
		}
		amount := &s.storage.Amounts[q.Index]
		isComparable := before != nil && (q.Tracer == nil || before.tracers[q.Index] != nil)
		for f := range NumFactors {
			isRounded := s.storage.Evidence(q, f).Precision().Rounded()
			wasRounded := isComparable && before.storage.Evidence(q, f).Precision().Rounded()
			if !isRounded && !wasRounded || f == OfThickness && !thicknessVaries && !s.weighted {
				continue
			}
			now := s.valuesOf(q, f)
			if now == nil {
				continue
			}
			s.weigh(now, q, f)
			if groups == nil {
				groups = takeGroupTable()
				defer groups.release()
			}
			if isRounded {
				amount.Rounding[f] = now.rounding(groups)
			}
			if !isComparable {
				continue
			}
			if then := before.valuesOf(q, f); then != nil {
				amount.Shared[f] = now.sharedWith(then, groups)
			}
		}
		// The initial state of a budget may yet show that the mesh was rounded.
		if isComparable && (isAreaRounded || s.storage.ThicknessError > 0 || j.state.Budget != nil) {
			amount.Moved = s.movedSince(before, q)
		}
	}
}

// area returns the area that a site stands for [m2].
func (s *Sample) area(of *sites, n int) float64 {
	at := of.list[n]
	return of.each * s.mesh.Area.Data[int(at.j)*s.mesh.Nx+int(at.i)]
}

// valuesOf returns the values of one factor of a quantity, with no weights. It is nil if the amount has no such factor.
func (s *Sample) valuesOf(q *ocean.Quantity, f Factor) *sampledValues {
	t := &sampledValues{sites: &s.sites.cells, precision: s.storage.Evidence(q, f).Precision()}
	isCarried := func(x float64) bool { return x != 0 }
	switch {
	case f == OfTracer && s.weighted:
		t.values, t.divisors = s.tracers[q.Index], s.thickness
	case f == OfTracer:
		t.values = s.tracers[q.Index]
	case f == OfThickness && (q.Tracer == nil && s.ssh == nil || q.Tracer != nil && !s.weighted):
		t.values = s.stored
	case f == OfSSH && (q.Tracer == nil || slices.ContainsFunc(s.carried[q.Index], isCarried)):
		t.sites, t.values = &s.sites.columns, s.ssh
	}
	if t.values == nil {
		return nil
	}
	t.spacings = t.precision.Spacings(t.values)
	return t
}

// weigh gives the values of one factor their weights.
func (s *Sample) weigh(t *sampledValues, q *ocean.Quantity, f Factor) {
	t.weights = make([]float64, len(t.values))
	for n := range t.weights {
		weight := s.area(t.sites, n)
		switch {
		case f == OfTracer && !s.weighted:
			weight *= s.thickness[n]
		case f == OfThickness && s.stored[n] == 0:
			weight = 0
		case f == OfThickness:
			weight = weight * s.content(q, n) / s.stored[n]
		case f == OfSSH && q.Tracer != nil:
			weight *= s.carried[q.Index][n]
		}
		t.weights[n] = weight
	}
}

// content returns the amount of a quantity in a sampled cell, for each square metre.
func (s *Sample) content(q *ocean.Quantity, n int) float64 {
	switch {
	case q.Tracer == nil:
		return s.thickness[n]
	case s.weighted:
		return s.tracers[q.Index][n]
	}
	return float64(s.thickness[n] * s.tracers[q.Index][n])
}

// movedSince sums the magnitudes of the changes in the cells, and in the layer of the sea level.
func (s *Sample) movedSince(before *Sample, q *ocean.Quantity) (moved float64) {
	for n := range s.thickness {
		moved += float64(s.area(&s.sites.cells, n) * math.Abs(s.content(q, n)-before.content(q, n)))
	}
	for n := range min(len(s.ssh), len(before.ssh)) {
		carried := 1.0
		if q.Tracer != nil {
			carried = s.carried[q.Index][n]
		}
		moved += float64(s.area(&s.sites.columns, n) * math.Abs(carried*(s.ssh[n]-before.ssh[n])))
	}
	return moved
}

// Unlike returns the sampled cell in which a tracer of two states differs most, of those in which it differs by
// more than some function allows. It returns nil if there is none, or if the samples cannot be compared.
func (s *Sample) Unlike(other *Sample, q *ocean.Quantity, allowed func(a, b float64) float64) *CellDifference {
	a, b, list := s.tracers[q.Index], other.tracers[q.Index], s.sites.cells.list
	if q.Tracer == nil {
		a, b, list = s.ssh, other.ssh, s.sites.columns.list
	}
	sameSites := s.sites == other.sites || slices.Equal(s.sites.cells.list, other.sites.cells.list)
	if !sameSites || a == nil || b == nil || q.Tracer != nil && s.weighted != other.weighted {
		return nil
	}
	var largest *CellDifference
	for n, at := range list {
		size := math.Abs(b[n] - a[n])
		isWet := q.Tracer == nil || s.thickness[n] > 0 && other.thickness[n] > 0
		if isWet && size > allowed(a[n], b[n]) && (largest == nil || size > math.Abs(largest.B-largest.A)) {
			largest = &CellDifference{I: at.i, J: at.j, K: at.k, A: a[n], B: b[n]}
		}
	}
	return largest
}
