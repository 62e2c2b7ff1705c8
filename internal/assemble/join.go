package assemble

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/sys/parallel"
)

// joinTiles groups headers, which come in order of path, into datasets. The tiles of
// one dataset must agree on some lists.
func joinTiles(headers []*Header, sameLists []string, threads int) (sets []*Dataset) {
	type identity struct {
		place, stem string
		firstPeriod field.Period
	}
	groups := map[identity][]*Header{}
	var order []identity
	for _, h := range headers {
		id := identity{place: h.Path}
		if h.Rank.Tiled {
			id = identity{place: h.folderOfRanks(), stem: h.Stem()}
			if h.Rank.Total == 0 { // Without a count of ranks, the suffix of the name may be a year.
				id.firstPeriod = h.firstPeriod()
			}
		}
		if groups[id] == nil {
			order = append(order, id)
		}
		groups[id] = append(groups[id], h)
	}
	for _, id := range order {
		sets = append(sets, newDataset(groups[id], sameLists, threads))
	}
	return sets
}

// folderOfRanks returns the folder that the files of all ranks lie in, or below.
func (h *Header) folderOfRanks() string {
	if h.Rank.Naming != nil {
		return h.Rank.Naming.Folder
	}
	return filepath.Dir(h.Path)
}

func (h *Header) firstPeriod() field.Period {
	for _, name := range slices.Sorted(maps.Keys(h.Vars)) {
		if time := h.Vars[name].Time; time != nil && len(time.Periods) > 0 {
			return time.Periods[0]
		}
	}
	return field.Period{}
}

func newDataset(tiles []*Header, sameLists []string, threads int) *Dataset {
	slices.SortStableFunc(tiles, func(a, b *Header) int { return cmp.Compare(a.Rank.Number, b.Rank.Number) })
	d := &Dataset{Header: tiles[0], Name: tiles[0].Stem()}
	for _, h := range tiles {
		d.Paths = append(d.Paths, h.Path)
	}
	if d.Rank.Tiled {
		d.Err = d.join(tiles, sameLists, threads)
	}
	return d
}

func (d *Dataset) join(tiles []*Header, sameLists []string, threads int) error {
	if err := d.checkRanks(tiles); err != nil {
		return err
	}
	check := func(h *Header) error { return d.checkSameContents(h, sameLists) }
	if err := cmp.Or(parallel.Map(threads, tiles[1:], check)...); err != nil {
		return err
	}
	joinVariable := func(name string) error {
		others := make([]*field.Variable, len(tiles)-1)
		for n, h := range tiles[1:] {
			others[n] = h.Vars[name]
		}
		return d.Vars[name].Join(others, d.Label())
	}
	return cmp.Or(parallel.Map(threads, slices.Sorted(maps.Keys(d.Vars)), joinVariable)...)
}

// checkRanks makes sure that there is one file for each rank.
func (d *Dataset) checkRanks(tiles []*Header) error {
	if d.Rank.Total == 0 && len(tiles) == 1 {
		return nil // A lone file that gives no count is judged by whether it covers the mesh.
	}
	for n := range max(d.Rank.Total, len(tiles)) {
		switch {
		case n > 0 && n < len(tiles) && tiles[n].Rank.Number == n-1:
			return fmt.Errorf("%s and %s both claim to be rank %d; move one away", tiles[n-1].Path, tiles[n].Path, n-1)
		case n >= len(tiles) || tiles[n].Rank.Number != n:
			return fmt.Errorf("%s: the file of rank %d (%s) is missing; "+
				"restore it, or name all the ranks with a directory or a pattern",
				d.Label(), n, d.naming().NameOf(n))
		case tiles[n].Rank.Total != d.Rank.Total || n == d.Rank.Total && n > 0:
			return fmt.Errorf("%s is from another decomposition than %s; move it away", tiles[n].Path, d.Path)
		}
	}
	return nil
}

// checkSameContents compares a further tile with the first.
func (d *Dataset) checkSameContents(h *Header, sameLists []string) error {
	for _, name := range sameLists {
		if !slices.Equal(h.Lists[name], d.Lists[name]) {
			return fmt.Errorf("%s: variable %s differs from that in %s, so they are not from one run; restore the file",
				h.Path, name, d.Path)
		}
	}
	return cmp.Or(checkHasVariablesOf(d.Header, h), checkHasVariablesOf(h, d.Header))
}

func checkHasVariablesOf(h, other *Header) error {
	var missing []string
	for name := range other.Vars {
		if h.Vars[name] == nil {
			missing = append(missing, name)
		}
	}
	if missing == nil {
		return nil
	}
	return fmt.Errorf("%s: variable %s is missing, though the other ranks have it; restore the file",
		h.Path, other.Vars[slices.Min(missing)].Name)
}
