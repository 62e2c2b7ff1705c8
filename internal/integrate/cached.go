package integrate

import (
	"time"

	"github.com/hsbdiag/hsbdiag/internal/cache"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A sharedCache is the cache of a run's ranks. Only the first rank looks at the directory, and it tells the others
// what it finds. So they agree on what is left to read, even while another job writes there.
type sharedCache struct {
	*keyMaker
	comm  mpp.Comm
	files *cache.Cache // nil on the other ranks
}

// newSharedCache returns nil if the directory is "".
func newSharedCache(dir string, comm mpp.Comm) *sharedCache {
	if dir == "" {
		return nil
	}
	c := &sharedCache{keyMaker: newKeyMaker(), comm: comm}
	if comm.Rank() == 0 {
		c.files = cache.New(dir)
	}
	return c
}

// lookUp returns the value at each address, or nil where there is none. It must come before
// the reading of any value that is then kept.
func lookUp[T any](c *sharedCache, addresses []cache.Address) ([]*T, error) {
	var lengths []int64 // [bytes]
	var joined []byte
	if c.files != nil {
		time.Sleep(time.Until(c.settled))
		for _, at := range addresses {
			var encoded []byte
			if at.Key.Known() {
				encoded = c.files.Get(at)
			}
			lengths, joined = append(lengths, int64(len(encoded))), append(joined, encoded...)
		}
	}
	lengthsByRank, err := team.Gather(c.comm, lengths)
	if err != nil {
		return nil, err
	}
	joinedByRank, err := team.Gather(c.comm, joined)
	if err != nil {
		return nil, err
	}
	values, rest := make([]*T, len(addresses)), joinedByRank[0]
	for n, length := range lengthsByRank[0] {
		values[n], rest = cache.Decode[T](rest[:length]), rest[length:]
	}
	return values, nil
}

// keep puts a value in the cache, unless its key is unknown.
func keep[T any](c *sharedCache, at cache.Address, value T) {
	if c.files == nil || !at.Key.Known() {
		return
	}
	if encoded := cache.Encode(value); encoded != nil {
		c.files.Put(at, encoded)
	}
}

// SaveCache writes the totals that are not yet in the cache's directory, if there is one. A failure
// to write is only a warning, of which a run gets one.
func (s *Summer) SaveCache() {
	if s.cache == nil {
		return
	}
	var err error
	if s.cache.files != nil {
		err = s.cache.files.Save()
	}
	err = team.Agree(s.run.Comm, err)
	if err != nil && !s.warnedOfCache {
		s.warn("the results are complete, but the cache %s has not kept them all, so the next run will read "+
			"those files again: %v", s.settings.Cache, err)
		s.warnedOfCache = true
	}
}

// Close saves what a failure or an interruption has left unsaved. It does not wait for other ranks.
func (s *Summer) Close() {
	if s.cache != nil && s.cache.files != nil {
		_ = s.cache.files.Save() // No result depends on it, and the warnings have been handed over.
	}
}
