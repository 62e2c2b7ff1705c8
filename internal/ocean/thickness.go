package ocean

import (
	"fmt"

	"github.com/hsbdiag/hsbdiag/internal/field"
)

// A Thickness says how to get the thickness of each cell. It is the product of the parts that it has.
type Thickness struct {
	Cells   field.Field // may be absent
	PerArea bool        // whether Cells holds volumes, to be divided by the area

	Profile          []float64       // a value for each level, or nil
	ProfileSource    string          // names the file and variable of the profile, for a message
	ProfilePrecision field.Precision // as its file declares it
	Bottom           field.Field     // if present, it replaces the profile in the last cell of each column

	Stretch bool // whether to multiply by 1 + ssh / depth, with the mesh's RestDepth

	Varies        bool // whether the result follows the sea level
	FromDepthAxis bool // whether the profile was derived from a depth axis
}

// AsRead reports whether Cells is all there is to the thickness.
func (t *Thickness) AsRead() bool { return t.Profile == nil && !t.PerArea && !t.Stretch }

// Fields lists what is read for the thickness. Some may be absent.
func (t *Thickness) Fields() []field.Field { return []field.Field{t.Cells, t.Bottom} }

// Stored returns the field that a varying thickness is read from. It is absent for a
// thickness that is fixed, or is rebuilt from the sea level.
func (t *Thickness) Stored() field.Field {
	if t.Varies && !t.Stretch {
		return t.Cells
	}
	return field.Field{}
}

// Locate names a wet cell for a message, with the file and variable that give its thickness.
func (t *Thickness) Locate(i, j, k int) string {
	if t.Cells.Present() {
		return t.Cells.Locate(i, j, k)
	}
	return fmt.Sprintf("%s: the wet cell i=%d, j=%d, k=%d", t.ProfileSource, i+1, j+1, k+1)
}

// FillError reports that the thickness of a wet cell is the fill value x.
func (t *Thickness) FillError(i, j, k int, x float64) error {
	var hint string
	if t.Cells.Present() {
		hint = t.Cells.Var.MaskingHint
	}
	return field.FillError(t.Locate(i, j, k), x, hint)
}

// Check returns an error if x, which is the thickness of a wet cell, is a fill value or is negative [m].
func (t *Thickness) Check(i, j, k int, x float64) error {
	switch {
	case field.IsFill(x):
		return t.FillError(i, j, k, x)
	case x < 0:
		return fmt.Errorf("%s has a negative thickness, of %.6g m; check that the mesh is this run's (--mesh), "+
			"and that the model did not blow up", t.Locate(i, j, k), x)
	}
	return nil
}
