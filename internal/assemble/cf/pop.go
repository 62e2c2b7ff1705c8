package cf

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// addPOP adds the thickness and the mask of POP. Its column has KMT cells, each as thick as dz. With partial
// cells, the last is as thick as DZBC.
func (r *restatement) addPOP() error {
	profile := r.file.Var("dz")
	if profile == nil || r.file.Var("KMT") == nil {
		return nil
	}
	levels := slices.DeleteFunc(slices.Clone(profile.Dims), isTime)
	if len(levels) != 1 {
		return nil
	}
	counts, countErr := r.plane("KMT")
	bottom, bottomErr := r.plane("DZBC")
	thicknesses, err := steadyValues(profile)
	if err != nil {
		return fmt.Errorf("%s: %w", r.file.Path, err)
	}
	if err := cmp.Or(countErr, bottomErr); err != nil || !counts.Present() {
		return err
	}
	r.attrs[foreignGrid] = store.Text("POP")
	attrs, _ := profile.Attrs() // They were read with its values.
	toMetres, isLength := field.LengthUnits.Factor(attrs.Text("units"))
	if !isLength {
		return fmt.Errorf("%s: variable dz: its units %q are not those of a length; label it in cm or m",
			r.file.Path, attrs.Text("units"))
	}
	bottom.Factor = toMetres
	formula := func(r *field.Reader, _, k int, box domain.Box, dst []float64) error {
		last := field.Buffer[float64](r, field.Scratch, len(dst))
		err := field.Read(r, counts, box, 0, 1, dst)
		if bottom.Present() && err == nil {
			err = field.Read(r, bottom, box, 0, 1, last)
		}
		for c, count := range dst {
			switch {
			case !(count > float64(k)) || field.IsFill(count):
				dst[c] = 0
			case count == float64(k+1) && bottom.Present():
				dst[c] = last[c]
			default:
				dst[c] = thicknesses[k] * toMetres
			}
		}
		return err
	}
	for _, name := range []string{formulaThickness, derivedMask} {
		derivation := field.Derivation{Name: name, Path: r.file.Path, Formula: formula}
		r.added = append(r.added, deriveLike(r.file.Var("KMT"), levels[0], derivation))
	}
	return nil
}
