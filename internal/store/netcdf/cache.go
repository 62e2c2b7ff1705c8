package netcdf

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/iocount"
	"github.com/hsbdiag/hsbdiag/internal/store/inflate"
)

// A Cache holds decoded chunks for a group of Readers to share. Its user says
// which, so that each is decoded once and memory is known in advance. The zero
// value is empty.
type Cache struct {
	held  map[Chunk]*decoded
	spare [][]byte
}

// decoded is a chunk that has been inflated. It stays shuffled, since that is
// undone more cheaply for just the rows that are wanted.
type decoded struct {
	data     []byte
	shape    [MaxRank]int
	ready    bool
	absent   bool
	shuffled bool
}

// Hold drops every chunk but the given ones. It returns those that are still to
// be loaded, largest first, which Readers may then do concurrently. No Reader
// may be in use during the call.
func (c *Cache) Hold(chunks []Chunk) (missing []Chunk) {
	held := make(map[Chunk]*decoded, len(chunks))
	for _, chunk := range chunks {
		if d := c.held[chunk]; d != nil && d.ready {
			held[chunk] = d
			delete(c.held, chunk)
		} else if held[chunk] == nil {
			held[chunk], missing = &decoded{}, append(missing, chunk)
		}
	}
	for _, d := range c.held {
		c.spare = append(c.spare, d.data)
	}
	c.held = held

	// The largest buffers go to the largest chunks, and are replaced if too small.
	slices.SortStableFunc(missing, func(a, b Chunk) int { return cmp.Compare(b.Bytes(), a.Bytes()) })
	slices.SortFunc(c.spare, func(a, b []byte) int { return cmp.Compare(cap(a), cap(b)) })
	for _, chunk := range missing[:min(len(missing), len(c.spare))] {
		last := len(c.spare) - 1
		held[chunk].data, c.spare[last], c.spare = c.spare[last], nil, c.spare[:last]
	}
	return missing
}

// Load decodes a chunk that [Cache.Hold] returned.
func (r *Reader) Load(c Chunk) error {
	if err := r.decode(c, r.Cache.held[c]); err != nil {
		return c.array.wrap(err)
	}
	return nil
}

// decoded returns a chunk from the cache, or else decodes it on the spot.
func (r *Reader) decoded(c Chunk) (*decoded, error) {
	if r.Cache != nil {
		if d := r.Cache.held[c]; d != nil && d.ready {
			return d, nil
		}
	}
	if r.ownChunk == c && r.own.ready {
		return &r.own, nil
	}
	r.ownChunk = c
	return &r.own, r.decode(c, &r.own)
}

func (r *Reader) decode(c Chunk, d *decoded) (err error) {
	a := c.array
	*d = decoded{data: d.data}
	iocount.Chunks.Add(1)
	defer func() { d.ready = err == nil }()
	if a.storage == viaLibrary {
		start, count := c.box()
		d.shape, d.data = count, resized(d.data, c.Bytes())
		return a.source.readThroughLibrary(a.id, start[:len(a.Shape)], count[:len(a.Shape)], d.data)
	}

	place, written, err := a.locate(c)
	if d.absent = !written; d.absent {
		return err
	}
	copy(d.shape[:], a.chunk)
	d.data, d.shuffled = resized(d.data, c.Bytes()), a.applied(filterShuffle, place)
	if !a.applied(filterDeflate, place) {
		return a.source.use(func(f *os.File) error { return readFull(f, d.data, place.address) })
	}
	if n := int(place.bytes) + inflate.Slack; n > cap(r.deflated) {
		r.deflated = make([]byte, n+n/8) // with room for the next to be larger
	}
	in := r.deflated[:place.bytes]
	if err := a.source.use(func(f *os.File) error { return readFull(f, in, place.address) }); err != nil {
		return err
	}
	if err = inflate.Zlib(d.data, in); errors.Is(err, inflate.ErrCorrupt) {
		return corrupt(fmt.Sprintf("the chunk at byte %d does not inflate", place.address))
	}
	return err
}

// maxDeflateRatio is the most that deflate can compress.
const maxDeflateRatio = 1032

// locate looks a chunk up in the index.
func (a *Array) locate(c Chunk) (place chunkLocation, written bool, err error) {
	index, err := a.index()
	place, written = index.find(c.number)
	fits := int(place.bytes) == c.Bytes()
	if a.applied(filterDeflate, place) {
		fits = int(place.bytes) >= c.Bytes()/maxDeflateRatio
	}
	if written && !fits {
		return place, false, corrupt(fmt.Sprintf("the chunk at byte %d has the wrong size", place.address))
	}
	return place, written, err
}

func (a *Array) applied(filter int, place chunkLocation) bool {
	n := slices.Index(a.filters, filter)
	return n >= 0 && place.skipped>>n&1 == 0
}

// resized returns n bytes, with the room after them that inflating needs.
func resized(b []byte, n int) []byte {
	if cap(b) < n+inflate.Slack {
		return make([]byte, n, n+inflate.Slack)
	}
	return b[:n]
}
