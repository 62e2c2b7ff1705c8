package assemble

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field"
)

// A Dataset is one whole file, or the files of all ranks that stand for one. Its
// header is that of the first file, with variables that span them all.
type Dataset struct {
	*Header
	Name  string // the stem that its files share
	Paths []string
	// Err says why its tiles do not make a whole. Only a series or a mesh that uses it fails.
	Err error
}

// Label names the dataset in a message.
func (d *Dataset) Label() string {
	if len(d.Paths) == 1 {
		return d.Path
	}
	return filepath.Join(filepath.Dir(d.Path), d.naming().Pattern)
}

// naming returns the way in which the files of the ranks are named.
func (h *Header) naming() *RankNaming {
	stem, extension := h.Stem(), filepath.Ext(h.Path)
	return cmp.Or(h.Rank.Naming, &RankNaming{
		Folder: filepath.Dir(h.Path), Stem: stem, Pattern: stem + "_*" + extension,
		NameOf: func(rank int) string { return fmt.Sprintf("%s_%04d%s", stem, rank, extension) },
	})
}

// CutTo returns the dataset with its variables cut to the cells of another; see [field.Variable.CutTo].
func (d *Dataset) CutTo(part *field.Variable) *Dataset {
	var cutVars map[string]*field.Variable
	for name, v := range d.Vars {
		if cut := v.CutTo(part); cut != v {
			if cutVars == nil {
				cutVars = maps.Clone(d.Vars)
			}
			cutVars[name] = cut
		}
	}
	if cutVars == nil {
		return d
	}
	header, cut := *d.Header, *d
	header.Vars, cut.Header = cutVars, &header
	return &cut
}

// LookUp returns the variable with the first of some names that any of the datasets has, or nil.
func LookUp(sets []*Dataset, names ...string) *field.Variable {
	for _, name := range names {
		for _, d := range sets {
			if v := d.Vars[name]; v != nil && v.Records > 0 {
				return v
			}
		}
	}
	return nil
}

// LookUpList returns the first list of a name that any of the datasets has, or nil.
func LookUpList(sets []*Dataset, name string) []float64 {
	for _, d := range sets {
		if list := d.Lists[name]; len(list) > 0 {
			return list
		}
	}
	return nil
}

// joinTiles groups headers, which come in order of path, into datasets. The tiles of
// one dataset must agree on some lists.
func joinTiles(headers []*Header, sameLists []string) (sets []*Dataset) {
	type identity struct {
		place, stem string
		firstPeriod field.Period
	}
	groups := map[identity][]*Header{}
	var order []identity
	for _, h := range headers {
		id := identity{place: h.Path}
		if h.Rank.Tiled {
			id = identity{place: h.naming().Folder, stem: h.Stem()}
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
		sets = append(sets, newDataset(groups[id], sameLists))
	}
	return sets
}

func (h *Header) firstPeriod() field.Period {
	for _, name := range slices.Sorted(maps.Keys(h.Vars)) {
		if time := h.Vars[name].Time; time != nil && len(time.Periods) > 0 {
			return time.Periods[0]
		}
	}
	return field.Period{}
}

func newDataset(tiles []*Header, sameLists []string) *Dataset {
	slices.SortStableFunc(tiles, func(a, b *Header) int { return cmp.Compare(a.Rank.Number, b.Rank.Number) })
	d := &Dataset{Header: tiles[0], Name: tiles[0].Stem()}
	for _, h := range tiles {
		d.Paths = append(d.Paths, h.Path)
	}
	if d.Rank.Tiled {
		d.Err = d.join(tiles, sameLists)
	}
	return d
}

func (d *Dataset) join(tiles []*Header, sameLists []string) error {
	if err := d.checkRanks(tiles); err != nil {
		return err
	}
	for _, h := range tiles[1:] {
		if err := d.checkSameContents(h, sameLists); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.Vars)) {
		var others []*field.Variable
		for _, h := range tiles[1:] {
			others = append(others, h.Vars[name])
		}
		if err := d.Vars[name].Join(others, d.Label()); err != nil {
			return err
		}
	}
	return nil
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
	for _, name := range slices.Sorted(maps.Keys(other.Vars)) {
		if h.Vars[name] == nil {
			return fmt.Errorf("%s: variable %s is missing, though the other ranks have it; restore the file",
				h.Path, other.Vars[name].Name)
		}
	}
	return nil
}
