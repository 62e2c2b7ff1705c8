package integrate

import (
	"math"
	"math/bits"
	"sync"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/kernel/steady"
)

// This file estimates, from a sample, how far rounding has moved an amount.
//
// A value that is stored with spacing q is off by up to q/2, with variance q^2/12, and moves an amount by its
// weight w. The errors of two cells are independent, with three exceptions.
//
// Equal stored values may well have been equal before, as in a uniform deep ocean, so they share one error:
//
//	variance = sum over distinct values of (sum of w q)^2 / 12
//
// A run often starts from values that storage holds exactly. Cells that have changed alike since then share one
// error too. Those that have changed by less than half a spacing have all lost their change, so cells that are
// the same in two neighbouring states count at their worst. Of the other changes, only a peak in their histogram
// does harm, since a smooth spread over several spacings leaves errors that cancel. With h(m) the sum of w q over
// the cells that have changed by m spacings:
//
//	variance = sum over m of (h(m) - h(m-1))^2 / 24
//
// Digits may have been cut off and not rounded. That moves both states of an interval nearly alike, and the
// difference counts.
//
// A large grid is sampled at one cell in f. The squares of single terms then count f times, and the products
// of pairs f^2 times.

// Rounding is the error of an amount that storage may have caused.
type Rounding struct {
	Variance float64
	Bias     float64 // the most that the errors which do not average out can be
	Worst    float64 // the most that all errors can be, if values were rounded to the nearest
	Lean     float64 // the mean error, if digits were cut off
}

// Plus returns the error of an amount that has the errors of two independent fields.
func (r Rounding) Plus(other Rounding) Rounding {
	return Rounding{r.Variance + other.Variance, r.Bias + other.Bias, r.Worst + other.Worst, r.Lean + other.Lean}
}

// With raises an error to what the comparison with a neighbouring state has shown.
func (r Rounding) With(shared Rounding) Rounding {
	r.Variance = max(r.Variance, min(shared.Variance, r.Worst*r.Worst))
	r.Bias = max(r.Bias, min(shared.Bias, r.Worst))
	return r
}

// Between returns the error of the difference of two states. That is the bias and five standard
// deviations, or the worst case if that is less. If digits were cut off far more in one state than in the
// other, nothing cancels, and it is the worst case.
func (r Rounding) Between(other Rounding) float64 {
	worst, lean := r.Worst+other.Worst, math.Abs(r.Lean-other.Lean)
	if lean > worst/4 {
		return worst + lean
	}
	likely := r.Bias + other.Bias + float64(5*math.Sqrt(r.Variance+other.Variance))
	return min(likely, worst) + lean
}

// An errorBound bounds the error of a stored value x by fixed + relative |x|.
type errorBound struct{ fixed, relative float64 }

func boundFor(p field.Precision) errorBound { return errorBound{p.Worst(1, 0), p.Worst(0, 1)} }

// of returns the bound for a stored value x times a factor.
func (e errorBound) of(x, factor float64) float64 {
	return float64((float64(math.Abs(x)*e.relative) + e.fixed) * math.Abs(factor))
}

// sampledValues are the sampled values of one field, as they enter one amount.
type sampledValues struct {
	sites     *sites
	precision field.Precision
	values    []float64
	spacings  []float64 // around each value
	weights   []float64 // of each value, for all the cells that its site stands for
	divisors  []float64 // the thicknesses, if the values have been multiplied by them
}

// rounding returns the error of a state by itself.
func (t *sampledValues) rounding(groups *groupTable) (r Rounding) {
	groups.reset(len(t.values))
	mayLean := t.precision.Quantised()
	for n, x := range t.values {
		term := float64(t.weights[n] * t.spacings[n])
		groups.add(math.Float64bits(x), term)
		r.Worst += math.Abs(term) / 2
		if mayLean {
			r.Lean += float64(term * t.precision.Lean(x))
		}
	}
	r.Variance = groups.sumOfSquares(t.sites.each) / 12
	return r
}

// plain returns a value and its spacing, without any thickness that it has been multiplied by.
func (t *sampledValues) plain(n int) (x, spacing float64) {
	x, spacing = t.values[n], t.spacings[n]
	if t.divisors != nil && t.divisors[n] > 0 {
		return x / t.divisors[n], spacing / t.divisors[n]
	}
	return x, spacing
}

// sharedWith returns the errors that cells share because they have changed alike between two states.
func (t *sampledValues) sharedWith(before *sampledValues, groups *groupTable) (r Rounding) {
	type change struct {
		spacings int64
		term     float64
		level    uint64
	}
	changes := make([]change, 0, len(t.values))
	for n := range t.values {
		x, spacing := t.plain(n)
		then, spacingThen := before.plain(n)
		spacing = max(spacing, spacingThen)
		term := float64(t.weights[n] * spacing)
		if t.divisors != nil {
			term *= t.divisors[n]
		}
		switch spacings := (x - then) / spacing; {
		case math.Abs(spacings) <= 0.5:
			r.Bias += math.Abs(term) / 2
		case math.Abs(spacings) < 0x1p40:
			changes = append(changes, change{int64(math.RoundToEven(spacings)), term, uint64(t.sites.list[n].k)})
		}
	}
	// The peaks of single levels can hide in the histogram of all levels together.
	for _, levelFactor := range []uint64{0, 1 << 44} {
		groups.reset(2 * len(changes))
		for _, c := range changes {
			key := uint64(c.spacings) + c.level*levelFactor
			groups.add(key, c.term)
			groups.add(key+1, -c.term)
		}
		r.Variance = max(r.Variance, groups.sumOfSquares(t.sites.each)/24)
	}
	return r
}

// A groupTable sums terms by key. It is a hash table that keeps its groups in the order in which they began,
// so that sums over them have the same bits every time.
type groupTable struct {
	slots  []int32 // the number of a group plus 1, or 0
	groups []group
}

type group struct {
	key                 uint64
	sum, squares, pairs float64 // pairs is the sum of the squares of the products of two terms
}

var groupTables = sync.Pool{New: func() any { return new(groupTable) }}

func takeGroupTable() *groupTable { return groupTables.Get().(*groupTable) }

func (t *groupTable) release() { groupTables.Put(t) }

// reset empties the table, and makes room for some number of keys.
func (t *groupTable) reset(keys int) {
	size := 2 << bits.Len(uint(keys))
	if size > cap(t.slots) {
		t.slots = make([]int32, size)
	}
	t.slots, t.groups = t.slots[:size], t.groups[:0]
	clear(t.slots)
}

func (t *groupTable) add(key uint64, term float64) {
	last := uint64(len(t.slots) - 1)
	at := steady.Mix(key) & last
	for t.slots[at] != 0 && t.groups[t.slots[at]-1].key != key {
		at = (at + 1) & last
	}
	square := float64(term * term)
	if t.slots[at] == 0 {
		t.groups = append(t.groups, group{key: key, sum: term, squares: square})
		t.slots[at] = int32(len(t.groups))
		return
	}
	g := &t.groups[t.slots[at]-1]
	g.sum += term
	g.pairs += float64(g.squares * square)
	g.squares += square
}

// sumOfSquares estimates the sum of the squares of the groups' sums over a whole grid, from terms that each stand
// for some number of cells. A sample sees few pairs, so one standard deviation of their sum is added. That is at
// least one pair, which stands for those that the sample has missed.
func (t *groupTable) sumOfSquares(each float64) float64 {
	var all, singles, pairs float64
	for _, g := range t.groups {
		all += float64(g.sum * g.sum)
		singles += g.squares
		pairs += g.pairs
	}
	if singles == 0 {
		return 0
	}
	deviation := 2 * math.Sqrt(pairs)
	if pairs == 0 {
		deviation = 2 * singles / float64(len(t.groups))
	}
	return singles/each + max(0, all-singles+float64(deviation*(1-1/each)))
}
