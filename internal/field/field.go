package field

import (
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/sys/parallel"
)

// A Field is one record of a variable. Reading it gives Factor times each value, plus
// Shift. The zero Field is one that is absent.
type Field struct {
	Var           *Variable
	Record        int
	Factor, Shift float64
}

// Present reports whether there is such a field.
func (f Field) Present() bool { return f.Var != nil }

// Name returns the variable's name.
func (f Field) Name() string { return f.Var.Name }

// Path returns the file, or a pattern for the files of the tiles.
func (f Field) Path() string { return f.Var.Path }

// Unconverted returns the field in its file's own units.
func (f Field) Unconverted() Field { return f.Var.Field(f.Record) }

func (f Field) converts() bool { return f.Factor != 1 || f.Shift != 0 }

// FitsFloat32 reports whether float32 holds the field's values exactly.
func (f Field) FitsFloat32() bool {
	isWider := func(t Tile) bool { return t.scaled() || t.Array.Type != store.Float32 }
	return !f.converts() && !slices.ContainsFunc(f.Var.Tiles, isWider)
}

// Locate names a wet cell for a message, with the file, variable and record that hold it.
func (f Field) Locate(i, j, k int) string {
	path := f.Var.Path
	for tile := range f.Var.Within(ColumnAt(i, j)) {
		path = tile.Array.Path
	}
	cell := fmt.Sprintf("i=%d, j=%d", i+1, j+1)
	if f.Var.HasLevels() {
		cell += fmt.Sprintf(", k=%d", k+1)
	}
	if f.Var.Records > 1 {
		cell += fmt.Sprintf(" of record %d", f.Record+1)
	}
	return fmt.Sprintf("%s: variable %s: the wet cell %s", path, f.Var.Name, cell)
}

// ColumnAt returns the box of one column.
func ColumnAt(i, j int) domain.Box { return domain.Box{I0: i, I1: i + 1, J0: j, J1: j + 1} }

// CheckUnchanged makes sure that the files of some fields are as they were when their
// headers were read. An open file goes on giving whatever a writer puts in its place.
func CheckUnchanged(box domain.Box, fields []Field, threads int) error {
	var arrays []*store.Array // one for each file
	checked := map[*store.File]bool{}
	for _, f := range fields {
		if !f.Present() {
			continue
		}
		for tile := range f.Var.Within(box) {
			if file := tile.Array.File(); file != nil && !checked[file] {
				arrays, checked[file] = append(arrays, tile.Array), true
			}
		}
	}
	changed := parallel.Map(threads, arrays, func(a *store.Array) bool { return a.File().Changed() })
	if at := slices.Index(changed, true); at >= 0 {
		return fmt.Errorf("%s: the file changed while it was being read; %s", arrays[at].Path, WaitForTheModel)
	}
	return nil
}
