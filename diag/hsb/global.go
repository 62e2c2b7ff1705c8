package hsb

import (
	"errors"
	"fmt"
	"math"

	"github.com/hsbdiag/hsbdiag/internal/kernel/terms"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// ErrOtherRank is returned on the ranks whose input was good when another's
// was not. The ranks stay in step, and the budget is unchanged on all of them.
var ErrOtherRank = errors.New("hsb: another rank has bad input")

// The integers of a global sum start with these words. The terms follow.
const (
	wordRanks = iota
	wordFailures
	wordFingerprint
	headWords

	numWords = headWords + int(terms.Count)*mpp.ExactWords
)

// A globalSum joins the sums of the ranks in one array of integers.
type globalSum struct {
	comm  mpp.Comm // nil if the model adds the integers
	ranks int
	pairs bool // the terms meet as double-doubles

	words       [numWords]int64
	fingerprint int64
	sums        sums
}

func newGlobalSum(c Config) globalSum {
	if c.Ranks != 0 {
		return globalSum{ranks: c.Ranks}
	}
	if c.Comm == nil {
		c.Comm = mpp.Single{}
	}
	return globalSum{comm: c.Comm, ranks: c.Comm.Size(), pairs: c.Summation == DDPDD}
}

// pack turns a rank's sums into integers.
func (g *globalSum) pack(local *terms.Sums, fingerprint uint64, failed bool) {
	g.fingerprint = int64(fingerprint >> 32)
	g.words[wordRanks], g.words[wordFailures], g.words[wordFingerprint] = 1, 0, g.fingerprint
	if failed {
		clear(g.words[headWords:])
		g.words[wordFailures] = 1
		return
	}
	for t := range local {
		if *g.term(t) = local[t].Integers(); g.pairs {
			g.sums[t] = local[t].DoubleDouble()
		}
	}
}

func (g *globalSum) term(t int) *[mpp.ExactWords]int64 {
	return (*[mpp.ExactWords]int64)(g.words[headWords+t*mpp.ExactWords:])
}

// total returns the terms, summed over the ranks.
func (g *globalSum) total() (*sums, error) {
	if g.comm != nil {
		if err := g.comm.SumIntegers(g.words[:]); err != nil {
			return nil, err
		}
	}
	switch ranks := g.words[wordRanks]; {
	case ranks != int64(g.ranks):
		return nil, fmt.Errorf("hsb: the integers are the sum of %d ranks, but the budget has %d; add them over all ranks, once, as 64-bit integers", ranks, g.ranks)
	case g.words[wordFailures] != 0:
		return nil, ErrOtherRank
	case g.words[wordFingerprint] != ranks*g.fingerprint:
		return nil, errors.New("hsb: the ranks differ in their time step, constants, settings, optional arrays, checkpoint or restart; give all the same")
	}
	if g.pairs {
		return &g.sums, g.comm.SumDoubleDoubles(g.sums[:])
	}
	var sum mpp.Exact
	for t := range g.sums {
		if sum.SetIntegers(*g.term(t)) != nil {
			return nil, errors.New("hsb: the integers are no sum of the ranks' own; add them as 64-bit integers, and change them in no other way")
		}
		g.sums[t] = sum.DoubleDouble()
	}
	return &g.sums, nil
}

func asNumber(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// hashOf mixes some values into a hash, with the finaliser of SplitMix64.
func hashOf(h uint64, values ...float64) uint64 {
	for _, v := range values {
		h += math.Float64bits(v) + 0x9e3779b97f4a7c15
		h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
		h = (h ^ h>>27) * 0x94d049bb133111eb
		h ^= h >> 31
	}
	return h
}
