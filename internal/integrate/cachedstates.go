package integrate

import (
	"context"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/cache"
)

// This file sums the states of a sequence with a cache.
//
// Some totals of a state come of comparing it with the one before: the rounding that they share, and the
// covariance. So the key of a state covers that neighbour too. If the state has to be read, the neighbour
// is read again, since its sample and its columns are too large to be kept for every state.

// A cachedSequence is a sequence with what the cache holds of each state.
type cachedSequence struct {
	*sequence
	origins   []cache.Key // of each state's sample and columns, which do not depend on its neighbours
	addresses []cache.Address
	saved     []*savedState // nil for a state that the cache lacks, or that has been handed over
}

// canUseCache is false for the columns of every state, which are too large to keep. It is also false for staged
// sums, whose last bits depend on which states are read together.
func (q *sequence) canUseCache() bool {
	return q.summer.cache != nil && !q.want.Columns && !q.summer.staged()
}

// sumWithCache is [sequence.read] for all the states, but reads only those that it must.
func (q *sequence) sumWithCache(ctx context.Context, use stateUser) error {
	c := &cachedSequence{sequence: q}
	if err := c.lookUp(ctx); err != nil {
		return err
	}
	if share := c.share(); share != nil && share.Parts > 0 {
		return c.keepPart(ctx, share)
	}
	mustRead := c.statesToRead()
	for first := 0; first < len(q.states); {
		end := first + 1
		for end < len(q.states) && mustRead[end] == mustRead[first] {
			end++
		}
		sum := c.recall
		if mustRead[first] {
			sum = c.readAndKeep
		}
		if err := sum(ctx, first, end, use); err != nil {
			return err
		}
		first = end
	}
	return nil
}

func (c *cachedSequence) lookUp(ctx context.Context) error {
	keys := c.summer.cache
	// A sample depends only on the basin, the quantities, the kind of free surface and its own state.
	water := cache.NewDigest("water").AddKeys(keys.ofBasin(c.basin), keyOfQuantities(c.summer.run.Quantities))
	waterKey := water.Add(c.want.Linear).Key()
	work, err := c.keyOfWork(ctx, waterKey)
	if err != nil {
		return err
	}
	for n, state := range c.states {
		c.origins = append(c.origins, cache.NewDigest("origin").AddKeys(waterKey, keys.ofState(state)).Key())
		sources := cache.NewDigest("neighbours").AddKeys(c.origins[c.firstNeighbour(n):]...)
		sources.Add(c.want.Covariance && c.repeatsTime(n))
		if n == 0 && c.want.Beside != nil {
			sources.Add("beside").AddKeys(c.want.Beside.origin)
		}
		c.addresses = append(c.addresses, keys.address(work, mainField(state), sources.Key()))
	}
	c.saved, err = lookUp[savedState](keys, c.addresses)
	return err
}

// keyOfWork covers all that the totals depend on, apart from the states.
func (c *cachedSequence) keyOfWork(ctx context.Context, water cache.Key) (cache.Key, error) {
	s, want := c.summer, c.want
	d := cache.NewDigest("states").AddKeys(water, want.Parts.cacheKey())
	if c.sites != nil {
		areas, err := s.AreaEvidence(ctx, c.basin.mesh)
		if err != nil {
			return cache.Key{}, err
		}
		d.Add(areas)
	}
	want.Sample = c.sites != nil
	// Maps are never kept. A saved state says for itself whether it has a sample and a check of the mask.
	want.Parts, want.Beside, want.Mapped, want.MapEndsOnly = nil, nil, nil, false
	want.NeedsSample, want.CheckMask = nil, false
	return d.Add(want).Key(), nil
}

// firstNeighbour returns the first of the states that state n is compared with, or n if there is none.
// They are all those of the time of the state before it.
func (c *cachedSequence) firstNeighbour(n int) int {
	if n == 0 || !c.want.Rounding && !c.want.Covariance {
		return n
	}
	first := n - 1
	for c.repeatsTime(first) {
		first--
	}
	return first
}

// statesToRead returns those that the cache lacks, their neighbours, and those that are to be mapped.
func (c *cachedSequence) statesToRead() []bool {
	mustRead := make([]bool, len(c.states))
	for n := range c.states {
		j := c.newJob(c.basin, n)
		mustRead[n] = j.want.Mapped != nil
		if !j.canUse(c.saved[n]) {
			c.saved[n] = nil
			first := c.firstNeighbour(n)
			copy(mustRead[first:], slices.Repeat([]bool{true}, n+1-first))
		}
	}
	return mustRead
}

// recall hands over some saved states.
func (c *cachedSequence) recall(_ context.Context, first, end int, use stateUser) error {
	for n := first; n < end; n++ {
		c.summer.meter.add(workOfState(c.basin.mesh))
		if err := c.handOverSaved(n, nil, use); err != nil {
			return err
		}
	}
	return nil
}

// readAndKeep reads some states, and keeps those that the cache lacks. Any other may have been read without
// its own neighbours, so its totals are the saved ones.
func (c *cachedSequence) readAndKeep(ctx context.Context, first, end int, use stateUser) error {
	return c.read(ctx, first, end, func(n int, j *stateJob, t *Totals) error {
		if c.saved[n] != nil {
			return c.handOverSaved(n, t.Maps, use)
		}
		keep(c.summer.cache, c.addresses[n], j.saved(t))
		t.setOrigin(c.origins[n])
		return use(n, j, t)
	})
}

func (c *cachedSequence) handOverSaved(n int, maps ContentMaps, use stateUser) error {
	j := c.newJob(c.basin, n)
	t := j.restore(c.saved[n])
	c.saved[n], t.Maps = nil, maps
	t.setOrigin(c.origins[n])
	return use(n, j, t)
}
