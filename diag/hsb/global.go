package hsb

import (
	"errors"
	"fmt"
	"math"

	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/internal/kernel/steady"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// ErrOtherRank is returned on the ranks whose input was good when another's
// was not. The ranks stay in step, and the budget is unchanged on all of them.
var ErrOtherRank = errors.New("hsb: another rank has bad input")

var (
	errRanksDiffer = errors.New("hsb: the ranks differ in their time step, constants, settings, optional arrays, " +
		"marks, checkpoint or restart; give all the same")
	errSpoiltIntegers = errors.New("hsb: the integers are not the sum of those that the ranks were given; " +
		"add them as 64-bit integers, and change them in no other way")
)

// stepSums holds the kernel's terms of a step, summed over the ranks.
type stepSums = [kernel.NumTerms]mpp.DoubleDouble

// The first sum has no forcing. So its terms from firstRestartTerm on are free to hold a restart's initial contents.
const firstRestartTerm = kernel.NumContentTerms

// contentsOf returns the contents that stand at the start of some terms.
func contentsOf(terms []mpp.DoubleDouble) Contents {
	return Contents{
		Area:          terms[kernel.TermArea],
		Volume:        terms[kernel.TermVolume],
		Heat:          terms[kernel.TermHeat],
		Salt:          terms[kernel.TermSalt],
		SurfaceVolume: terms[kernel.TermSurfaceVolume],
		SurfaceHeat:   terms[kernel.TermSurfaceHeat],
		SurfaceSalt:   terms[kernel.TermSurfaceSalt],
	}
}

// The integers of a global sum start with these words. The terms follow.
const (
	wordRanks       = iota // Each rank adds 1.
	wordFailures           // Each rank that refused its input adds 1.
	wordFingerprint        // Each rank adds a hash of what the ranks must agree on.
	headWords
)

// A globalSum joins the sums of the ranks in one array of integers.
type globalSum struct {
	comm            mpp.Comm // This is nil if the model adds the integers itself.
	ranks           int
	asDoubleDoubles bool // whether the terms are added with DDPDD, and not as integers

	words       []int64
	fingerprint int64 // this rank's own
	sums        []mpp.DoubleDouble
}

func newGlobalSum(c Config, terms int) globalSum {
	g := globalSum{
		ranks: c.Ranks, words: make([]int64, headWords+terms*mpp.ShortWords), sums: make([]mpp.DoubleDouble, terms),
	}
	if c.Ranks == 0 {
		g.comm = c.Comm
		if g.comm == nil {
			g.comm = mpp.Single{}
		}
		g.ranks, g.asDoubleDoubles = g.comm.Size(), c.Summation == DDPDD
	}
	return g
}

// pack turns a rank's sums into integers. They are the terms of each group in turn.
// If the rank has failed, it does not read them.
func (g *globalSum) pack(fingerprint uint64, failed bool, groups ...[]mpp.Exact) {
	g.fingerprint = int64(fingerprint >> 32) // Half of the bits leave room for the sum over the ranks.
	g.words[wordRanks] = 1
	g.words[wordFingerprint] = g.fingerprint
	if failed {
		g.words[wordFailures] = 1
		clear(g.words[headWords:])
		return
	}
	g.words[wordFailures] = 0
	term := 0
	for _, group := range groups {
		for n := range group {
			if !group[n].PutShort(g.wordsOf(term)) { // The values that the kernel accepts cannot make such a sum.
				g.words[wordFailures] = 1
			}
			if g.asDoubleDoubles {
				g.sums[term] = group[n].DoubleDouble()
			}
			term++
		}
	}
}

// wordsOf returns the integers of a term.
func (g *globalSum) wordsOf(term int) *[mpp.ShortWords]int64 {
	return (*[mpp.ShortWords]int64)(g.words[headWords+term*mpp.ShortWords:])
}

// total returns the terms, summed over the ranks.
func (g *globalSum) total() ([]mpp.DoubleDouble, error) {
	if g.comm != nil {
		if err := g.comm.SumIntegers(g.words); err != nil {
			return nil, err
		}
	}
	if err := g.checkHead(); err != nil {
		return nil, err
	}
	if g.asDoubleDoubles {
		return g.sums, g.comm.SumDoubleDoubles(g.sums)
	}
	var sum mpp.Exact
	for t := range g.sums {
		if *g.wordsOf(t) == [mpp.ShortWords]int64{} {
			g.sums[t] = mpp.DoubleDouble{}
			continue
		}
		if err := sum.SetShort(g.wordsOf(t), g.ranks); err != nil {
			return nil, errSpoiltIntegers
		}
		g.sums[t] = sum.DoubleDouble()
	}
	return g.sums, nil
}

// checkHead checks that every rank has added its integers once, that none has failed, and that all agree.
func (g *globalSum) checkHead() error {
	ranks := g.words[wordRanks]
	switch {
	case ranks != int64(g.ranks):
		return fmt.Errorf("hsb: the integers are the sum of %d ranks, but the budget has %d; "+
			"add them over all ranks, once, as 64-bit integers", ranks, g.ranks)
	case g.words[wordFailures] != 0:
		return ErrOtherRank
	case g.words[wordFingerprint] != ranks*g.fingerprint:
		return errRanksDiffer
	}
	return nil
}

// oneIf returns a condition as a number that can be hashed.
func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// hashOf mixes some values into a hash.
func hashOf(hash uint64, values ...float64) uint64 {
	const increment = 0x9e3779b97f4a7c15 // SplitMix64 adds this, so that a hash of 0 does not stay 0.
	for _, v := range values {
		hash = steady.Mix(hash + math.Float64bits(v) + increment)
	}
	return hash
}

// hashOfName mixes a name into a hash.
func hashOfName(hash uint64, name string) uint64 {
	for _, letter := range name {
		hash = hashOf(hash, float64(letter))
	}
	return hashOf(hash, 0)
}
