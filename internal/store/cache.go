package store

import (
	"cmp"
	"slices"
)

// A Cache holds decoded chunks for a group of Readers to share. Its user says which chunks it holds, so that each is
// decoded once and the memory is known in advance. The zero value is empty.
type Cache struct {
	held  map[Chunk]*cacheEntry
	spare [][]byte // the buffers of chunks that were dropped
}

// A cacheEntry is the place for one decoded chunk.
type cacheEntry struct {
	block Block
	ready bool // whether the chunk has been decoded without an error
}

// Hold drops every chunk but the given ones. It returns those that are still to be loaded, with the largest first.
// Readers may then load them concurrently. No Reader may be in use during the call.
func (c *Cache) Hold(chunks []Chunk) (missing []Chunk) {
	held := make(map[Chunk]*cacheEntry, len(chunks))
	for _, chunk := range chunks {
		if entry := c.held[chunk]; entry != nil && entry.ready {
			held[chunk] = entry
			delete(c.held, chunk)
		} else if held[chunk] == nil {
			held[chunk] = &cacheEntry{}
			missing = append(missing, chunk)
		}
	}
	for _, dropped := range c.held {
		c.spare = append(c.spare, dropped.block.Data)
	}
	c.held = held

	slices.SortStableFunc(missing, func(a, b Chunk) int { return cmp.Compare(b.Bytes(), a.Bytes()) })
	c.reuseBuffers(missing)
	return missing
}

// reuseBuffers gives the largest spare buffers to the first of the chunks. A decoder replaces a buffer that is too
// small.
func (c *Cache) reuseBuffers(chunks []Chunk) {
	slices.SortFunc(c.spare, func(a, b []byte) int { return cmp.Compare(cap(a), cap(b)) })
	for _, chunk := range chunks[:min(len(chunks), len(c.spare))] {
		last := len(c.spare) - 1
		c.held[chunk].block.Data = c.spare[last]
		c.spare[last] = nil
		c.spare = c.spare[:last]
	}
}

// Load decodes a chunk that [Cache.Hold] returned.
func (r *Reader) Load(c Chunk) error {
	if err := r.decode(c, r.Cache.held[c]); err != nil {
		return c.array.wrap(err)
	}
	return nil
}

// block returns a chunk from the cache. If the cache lacks the chunk, the reader decodes it into its own buffer.
func (r *Reader) block(c Chunk) (*Block, error) {
	if r.Cache != nil {
		if entry := r.Cache.held[c]; entry != nil && entry.ready {
			return &entry.block, nil
		}
	}
	if r.lastChunk == c && r.last.ready {
		return &r.last.block, nil
	}
	r.lastChunk = c
	return &r.last.block, r.decode(c, &r.last)
}

func (r *Reader) decode(c Chunk, entry *cacheEntry) error {
	if file := c.array.file; file != nil && !file.readsHeader.Load() {
		file.pool.chunksDecoded.Add(1)
	}
	*entry = cacheEntry{block: Block{Data: entry.block.Data}}
	err := c.array.layout.Decoder.Decode(c, &entry.block, &r.encoded)
	entry.ready = err == nil
	return err
}
