package integrate

import (
	"cmp"
	"context"
	"errors"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// This file is for one of several processes that fill a cache between them, as the workers of a Dask cluster do.

var errPartIsDone = errors.New("this process has summed its part of the records, and gives no result")

// share returns nil unless several processes sum the sequence.
func (c *cachedSequence) share() *store.Share {
	if len(c.states) == 0 || !mainField(c.states[0]).Present() {
		return nil
	}
	return mainField(c.states[0]).Var.Tiles[0].Array.Layout().Share
}

// keepPart puts the totals of one part of the states in the cache. It always returns an error, which ends the work.
func (c *cachedSequence) keepPart(ctx context.Context, share *store.Share) error {
	first, end := len(c.states)*share.Part/share.Parts, len(c.states)*(share.Part+1)/share.Parts
	if first == end {
		return errPartIsDone
	}
	err := c.read(ctx, c.firstNeighbour(first), end, func(n int, j *stateJob, t *Totals) error {
		if n >= first { // Any state before has been read without its own neighbour.
			keep(c.summer.cache, c.addresses[n], j.saved(t))
		}
		return nil
	})
	return cmp.Or(err, errPartIsDone)
}
