package assemble

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/output"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/sys/memory"
	"github.com/hsbdiag/hsbdiag/internal/sys/parallel"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
)

// A headerReader reads headers before the model is known. So it keeps what any model of the catalog may want.
type headerReader struct {
	in       *Input
	catalog  Catalog
	names    *Vocabulary     // of all the models together
	wanted   map[string]bool // the fields to keep, and whether each should have levels
	rules    HeaderRules     // the lists of all the models together
	dialects []field.Dialect

	isSharing bool // whether other ranks are reading headers too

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
func (r *headerReader) readAll(paths []string, mayLeaveOut func(path string) bool) ([]*Dataset, error) {
	files, err := r.readFiles(paths)
	if err != nil {
		return nil, err
	}
	var headers []*Header
	for _, file := range files {
		switch path, h, err := file.path, file.header, file.err; {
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
	return joinTiles(headers, r.rules.SameInAllTiles, r.in.Run.Threads), nil
}

// A headerFile is a file, and what has come of reading its header.
type headerFile struct {
	path   string
	header *Header
	err    error
}

func stillUnread(files []headerFile) (unread []*headerFile) {
	for n := range files {
		if files[n].header == nil && files[n].err == nil {
			unread = append(unread, &files[n])
		}
	}
	return unread
}

func (r *headerReader) readFiles(paths []string) ([]headerFile, error) {
	defer memory.ExpectGarbage()()
	files := make([]headerFile, len(paths))
	for n, path := range paths {
		files[n].path = path
	}
	if r.isSharing {
		readers, err := team.Count(r.in.Run.Comm, true)
		if err != nil {
			return nil, err
		}
		if readers == r.in.Run.Comm.Size() {
			return files, r.readShared(files)
		}
	}
	return files, r.readEach(stillUnread(files), r.read)
}

// readEach fills in some files, on all threads. It fails only if the work is cancelled.
func (r *headerReader) readEach(files []*headerFile, read func(path string) (*Header, error)) error {
	var done atomic.Int64
	return parallel.For(r.in.Context, r.in.Run.Threads, len(files), func(_, n int) error {
		r.in.progress("reading headers", float64(done.Add(1)-1)/float64(len(files)))
		files[n].header, files[n].err = read(files[n].path)
		return nil
	})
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
