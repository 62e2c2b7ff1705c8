package assemble

import (
	"strconv"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// A Header is what is kept of a file once it has been closed.
type Header struct {
	Path  string
	Attrs store.Attrs // the global attributes that some model asks for
	Vars  map[string]*field.Variable
	Lists map[string][]float64
	// ListPrecisions holds that of each list whose type or attributes show that it was rounded.
	ListPrecisions map[string]field.Precision
	Totals         map[string]*field.Total // nil if it has none
	Rank           Rank
	// PassiveNames are those of the passive tracers that it shows itself to hold, in the order of the file.
	PassiveNames []string

	// A model's [HeaderRules] may set the rest.

	// Marks holds whatever a model wants to remember of the file, under names of its own.
	Marks map[string]bool
	// Identity says which simulation the file is of, as far as its attributes or its name show.
	Identity Identity
	// Lineage says where that simulation left its parent.
	Lineage ocean.Lineage
	// Recognised says that the file shows itself to be from the model whose table of names is used.
	Recognised bool
	// Nest is the prefix of the files of the finer grid that the file is of, or "" for the outermost grid.
	Nest string
	// OnlyByName says that no variable is to be taken for a tracer because of its labels.
	OnlyByName bool
	// OriginalNames are the names that the file says it was written under.
	OriginalNames []string
	// Stream names the stream that the file is of. If its Kind is "", the file's name is parsed for that.
	Stream StreamName

	// Archived says that the file was rewritten for an archive. Its name then says all
	// there is to say, and its sea level has had its mean removed.
	Archived bool

	whyNoTracer string // what is wrong with a variable that has a tracer's name, or ""
	stem        string // the file's name, less its extension
	stamp       string // says which version of the file was read
}

// A Rank places a file among those that were written for each rank of one dataset.
type Rank struct {
	Tiled  bool // whether it is such a file at all
	Number int
	Total  int // 0 if the files do not say

	// Naming is nil if the files lie in one folder, and their names end in the rank, as in "restart_0003.nc".
	Naming *RankNaming
}

// A RankNaming says how the files of one dataset are named.
type RankNaming struct {
	Folder, Stem string                // that they share
	Pattern      string                // that matches all their names
	NameOf       func(rank int) string // with its extension
}

// CutRankSuffix splits a stem such as "restart_0003" into its name and its number.
func CutRankSuffix(stem string) (name string, number int, found bool) {
	const mostDigits = 8
	start := strings.TrimRight(stem, "0123456789")
	digits := stem[len(start):]
	name, found = strings.CutSuffix(start, "_")
	if !found || digits == "" || len(digits) > mostDigits {
		return stem, 0, false
	}
	number, _ = strconv.Atoi(digits) // So few digits always fit.
	return name, number, true
}

// Stem returns the file's name, less its extension and, for a tile, the number of its rank.
func (h *Header) Stem() string {
	if !h.Rank.Tiled {
		return h.stem
	}
	if h.Rank.Naming != nil {
		return h.Rank.Naming.Stem
	}
	name, _, _ := CutRankSuffix(h.stem)
	return name
}

// labelledKey is the key of a variable that has a role because of its labels, and not its name.
// No variable can have that name.
func labelledKey(role Role) string { return "/" + string(role) }

// nameLabelledVariables files each variable that was found by its labels under the best name of its role.
func (h *Header) nameLabelledVariables(v *Vocabulary) {
	for _, row := range v.rows {
		key := labelledKey(row.Role)
		if labelled := h.Vars[key]; labelled != nil && len(row.Names) > 0 {
			h.Vars[row.Names[0]] = labelled
			delete(h.Vars, key)
		}
	}
}
