package assemble

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"maps"
	"regexp"
	"slices"
	"sync"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
)

// This file lets MPI ranks share the headers of tiles.
//
// Every rank reads the first file of each dataset. The other tiles are dealt out. Nearly always they differ from the
// first only in where they lie, and that is all that a rank tells the others. Every rank reads any file that differs
// in more, or that is faulty, so all come to the same outcome as one rank alone.

// A tileNote is what a rank tells the others of a tile.
type tileNote struct {
	Stamp  string
	Number int
	Places map[string]field.TilePlace // by the key of each variable
}

// lastNumber matches the last run of digits in a path, which tells the tiles of a dataset apart.
// It passes over the 4 of the extension .nc4.
var lastNumber = regexp.MustCompile(`\d+(\D*4?)$`)

// readShared is readEach for ranks that all call it.
func (r *headerReader) readShared(files []headerFile) error {
	firstOf, firstByName := map[string]*headerFile{}, map[string]*headerFile{}
	var firsts, tiles []*headerFile
	for n := range files {
		name := lastNumber.ReplaceAllString(files[n].path, "$1")
		if firstByName[name] == nil {
			firstByName[name], firsts = &files[n], append(firsts, &files[n])
		} else {
			firstOf[files[n].path] = firstByName[name]
		}
	}
	err := r.readEach(firsts, r.read)
	for n := range files {
		if first := firstOf[files[n].path]; err == nil && first != nil && first.err == nil && first.header.Rank.Tiled {
			tiles = append(tiles, &files[n])
		}
	}

	// Neighbours go to one rank, which is likely to be given their values to sum as well.
	comm := r.in.Run.Comm
	own := tiles[len(tiles)*comm.Rank()/comm.Size() : len(tiles)*(comm.Rank()+1)/comm.Size()]
	err = cmp.Or(err, r.readEach(own, r.read))
	notes := map[string]tileNote{}
	for _, tile := range own {
		if err != nil || tile.err != nil {
			continue
		}
		if note, isAlike := noteOf(tile.header, firstOf[tile.path].header); isAlike {
			notes[tile.path] = note
		}
	}
	if err := cmp.Or(r.exchangeNotes(notes), err); err != nil {
		return err
	}
	return r.readEach(stillUnread(files), func(path string) (*Header, error) {
		if note, isNoted := notes[path]; isNoted && firstOf[path] != nil && firstOf[path].err == nil {
			if h := r.headerFromNote(path, note, firstOf[path].header); h != nil {
				return h, nil
			}
		}
		return r.read(path)
	})
}

// exchangeNotes adds those of the other ranks.
func (r *headerReader) exchangeNotes(notes map[string]tileNote) error {
	var own bytes.Buffer
	encodingErr := gob.NewEncoder(&own).Encode(notes)
	byRank, err := team.Gather(r.in.Run.Comm, own.Bytes())
	for _, encoded := range byRank {
		err = cmp.Or(err, gob.NewDecoder(bytes.NewReader(encoded)).Decode(&notes))
	}
	return cmp.Or(encodingErr, err)
}

// noteOf reports false unless a tile is joined to a first one, and is like that in all but its place.
func noteOf(h, first *Header) (note tileNote, isAlike bool) {
	isJoined := h.Rank.Tiled && h.Rank.Total == first.Rank.Total && h.Rank.Number > first.Rank.Number &&
		h.Stem() == first.Stem() && h.naming().Folder == first.naming().Folder
	if !isJoined || len(h.Vars) != len(first.Vars) || !maps.EqualFunc(h.Lists, first.Lists, slices.Equal) {
		return note, false
	}
	note = tileNote{Stamp: h.stamp, Number: h.Rank.Number, Places: map[string]field.TilePlace{}}
	for key, v := range h.Vars {
		if first.Vars[key] == nil {
			return note, false
		}
		note.Places[key], isAlike = v.PlaceBeside(first.Vars[key])
		if !isAlike {
			return note, false
		}
	}
	return note, isAlike
}

// headerFromNote returns nil unless this rank sees the file that the note is of. It does not open the file.
func (r *headerReader) headerFromNote(path string, note tileNote, first *Header) *Header {
	file, err := store.NewFile(path, r.in.Run.Pool)
	if err != nil || file.Stamp() != note.Stamp || len(note.Places) != len(first.Vars) {
		return nil
	}
	h := *first
	h.Path, h.stem, h.stamp, h.Rank.Number = path, r.catalog.stem(path), note.Stamp, note.Number
	h.Vars = map[string]*field.Variable{}
	readHeader := sync.OnceValues(func() (*Header, error) { return r.read(path) })
	for key, v := range first.Vars {
		place, isNoted := note.Places[key]
		if !isNoted {
			return nil
		}
		open := func() (*store.Array, error) {
			own, err := readHeader()
			if err != nil || own.Vars[key] == nil {
				return nil, cmp.Or(err, store.ErrChanged)
			}
			return own.Vars[key].Tiles[0].Array, nil
		}
		h.Vars[key] = v.MovedTo(place, v.Tiles[0].Array.Deferred(path, file, place.Shapes, open))
	}
	return &h
}

// whileSharing lets the ranks share the headers that some work reads. Before each reading, they count how many have
// come to it. Ranks that see different folders, or that fail, may not all come equally often. So one that has
// finished goes on answering that count until all have.
func (r *headerReader) whileSharing(work func() error) error {
	r.isSharing = r.in.Run.Comm.Size() > 1
	workErr := work()
	for r.isSharing {
		readers, err := team.Count(r.in.Run.Comm, false)
		r.isSharing, workErr = readers > 0 && err == nil, cmp.Or(workErr, err)
	}
	return workErr
}
