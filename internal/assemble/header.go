package assemble

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/output"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/sys/parallel"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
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

var rankSuffix = regexp.MustCompile(`_(\d{1,8})$`)

// CutRankSuffix splits a stem such as "restart_0003" into its name and its number.
func CutRankSuffix(stem string) (name string, number int, found bool) {
	match := rankSuffix.FindStringSubmatch(stem)
	if match == nil {
		return stem, 0, false
	}
	number, _ = strconv.Atoi(match[1]) // It has at most eight digits.
	return strings.TrimSuffix(stem, match[0]), number, true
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

// A headerReader reads headers before the model is known. So it keeps what any model of the catalog may want.
type headerReader struct {
	in       *Input
	catalog  Catalog
	names    *Vocabulary     // of all the models together
	wanted   map[string]bool // the fields to keep, and whether each should have levels
	rules    HeaderRules     // the lists of all the models together
	dialects []field.Dialect

	saved  []string     // the files that were left out as results
	unread []unreadFile // the files that could not be read, and may matter
	files  []string     // all that have been read
	facts  []team.Fact  // of those files, if there are other ranks to compare with
}

func newHeaderReader(in *Input, c Catalog) (*headerReader, error) {
	r := &headerReader{in: in, catalog: c, wanted: map[string]bool{}}
	all := &Model{}
	for _, m := range c.Models {
		all.Names = mergeNames(all.Names, m.Names)
		r.rules.Lists = append(r.rules.Lists, m.Headers.Lists...)
		r.rules.Totals = append(r.rules.Totals, m.Headers.Totals...)
		r.rules.Attrs = append(r.rules.Attrs, m.Headers.Attrs...)
		r.rules.SameInAllTiles = append(r.rules.SameInAllTiles, m.Headers.SameInAllTiles...)
		r.dialects = append(r.dialects, m.Headers.Dialect)
		for _, name := range m.Headers.Flat {
			r.wanted[name] = false
		}
		for _, name := range m.Headers.WithLevels {
			r.wanted[name] = true
		}
		for _, name := range m.Headers.OfIce {
			if in.Settings.Ice {
				r.wanted[name] = true
			}
		}
		for _, row := range m.Trends {
			for _, name := range row.names() {
				r.wanted[name] = !row.AtSurface
			}
		}
	}
	names, err := newVocabulary(all, mappingsOf(in.Settings))
	if err != nil {
		return nil, err
	}
	r.names = names
	for _, row := range names.rows {
		for _, name := range row.Names {
			r.wanted[name] = row.HasLevels
		}
	}
	return r, nil
}

// mergeNames returns a table that has the rows and names of two others.
func mergeNames(table, more []Row) []Row {
	for _, row := range more {
		at := slices.IndexFunc(table, func(other Row) bool { return other.Role == row.Role })
		if at < 0 {
			row.Names = slices.Concat([]string{labelledKey(row.Role)}, row.Names)
			table = append(table, row)
			continue
		}
		table[at].Names = append(table[at].Names, row.Names...)
		table[at].StandardNames = slices.Concat(table[at].StandardNames, row.StandardNames)
	}
	return table
}

// readAll reads some files on all threads, and joins their tiles.
// A file that cannot be read is left out with a warning if mayLeaveOut says so. One that may be an input is put
// aside until the setup is known. Saved results are always left out.
func (r *headerReader) readAll(files []string, mayLeaveOut func(path string) bool) ([]*Dataset, error) {
	all, errs := make([]*Header, len(files)), make([]error, len(files))
	var done atomic.Int64
	err := parallel.For(r.in.Context, r.in.Run.Threads, len(files), func(_, n int) error {
		r.in.progress("reading headers", float64(done.Add(1)-1)/float64(len(files)))
		all[n], errs[n] = r.read(files[n])
		return nil
	})
	if err != nil {
		return nil, err
	}
	var headers []*Header
	for n, path := range files {
		switch h, err := all[n], errs[n]; {
		case errors.Is(err, store.ErrOtherFormat) && !r.in.named[path]:
		case err != nil && !mayLeaveOut(path):
			if !r.putAside(path, err) {
				return nil, err
			}
		case err != nil:
			r.in.Warn("left out, as it cannot be read: %v", err)
		case h.isResult():
			r.saved = append(r.saved, path)
		default:
			headers = append(headers, h)
			r.files = append(r.files, path)
			if r.in.Run.Comm.Size() > 1 {
				r.facts = append(r.facts, h.fact())
			}
		}
	}
	return joinTiles(headers, r.rules.SameInAllTiles), nil
}

func (h *Header) isResult() bool { return strings.HasPrefix(h.Attrs.Text("source"), output.ResultMark) }

// open opens a file, and returns a scanner for it.
func (r *headerReader) open(path string) (*store.Dataset, *field.Scanner, error) {
	format, _ := r.catalog.formatOf(path)
	file, err := format.Open(path, r.in.Run.Pool)
	if err == nil {
		file, err = r.flatten(file)
	}
	if err == nil {
		file, err = r.restate(file)
	}
	if err != nil {
		return nil, nil, err
	}
	return file, field.NewScanner(file, r.dialects, r.in.Settings.Calendar), nil
}

// restate lets each model put a file in the usual terms. It closes the file if one cannot.
func (r *headerReader) restate(file *store.Dataset) (*store.Dataset, error) {
	for _, m := range r.catalog.Models {
		if m.Headers.Restate == nil {
			continue
		}
		view, err := m.Headers.Restate(file)
		if err != nil {
			_ = file.Close() // The first error is the one to report.
			return nil, err
		}
		file = view
	}
	return file, nil
}

func (r *headerReader) read(path string) (h *Header, err error) {
	file, scanner, err := r.open(path)
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, file.Close()) }()

	h = &Header{
		Path: path, Attrs: store.Attrs{"source": file.Attrs["source"]},
		Vars: map[string]*field.Variable{}, Lists: map[string][]float64{}, Marks: map[string]bool{},
		ListPrecisions: map[string]field.Precision{}, stem: r.catalog.stem(path), stamp: file.Stamp(),
	}
	if h.isResult() {
		return h, nil
	}
	for _, name := range slices.Concat(r.rules.Attrs, originAttrs) {
		if attr, found := file.Attrs[name]; found {
			h.Attrs[name] = attr
		}
	}
	scan := headerScan{headerReader: r, header: h, file: file, scanner: scanner}
	return h, scan.run()
}
