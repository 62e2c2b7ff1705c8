package assemble

import (
	"fmt"
	"maps"
	"path/filepath"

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
	if h.Rank.Naming != nil {
		return h.Rank.Naming
	}
	stem, extension := h.Stem(), filepath.Ext(h.Path)
	return &RankNaming{
		Folder: h.folderOfRanks(), Stem: stem, Pattern: stem + "_*" + extension,
		NameOf: func(rank int) string { return fmt.Sprintf("%s_%04d%s", stem, rank, extension) },
	}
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
