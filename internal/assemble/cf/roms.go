package cf

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// ROMS and CROCO have the same grid, and the same names for it.

// axisOfROMS returns nil unless a file has their levels. Their surfaces are on an axis of their own.
func axisOfROMS(file *store.Dataset) *parametricAxis {
	levels := file.Var("s_rho")
	if levels == nil || len(levels.Dims) != 1 {
		return nil
	}
	axis := &parametricAxis{
		file: file, dim: levels.Dims[0], form: romsFirstForm,
		terms: map[string]string{"s": "s_w", "C": "Cs_w", "depth_c": "hc", "eta": "zeta", "depth": "h"},
	}
	attrs, _ := levels.Attrs() // Attributes that cannot be read name no form.
	transform := file.Var("Vtransform")
	switch {
	case transform != nil:
		if number, _ := transform.Floats(); slices.Contains(number, 2) { // Closing the file reports any error.
			axis.form = romsSecondForm
		}
	case heightFormulas[attrs.Text("standard_name")] != nil && file.Var("Cs_w") == nil:
		return nil // It is read by its formula_terms.
	case attrs.Text("standard_name") == romsSecondForm || file.Attrs.Text("VertCoordType") == "NEW":
		axis.form = romsSecondForm
	case attrs.Text("standard_name") == "" && file.Attrs.Text("VertCoordType") == "":
		axis.terms["form"] = "Vtransform" // Nothing says which, so it is missing.
	}
	return axis
}

// surfacesOfLevels returns the two surfaces of each level, by their places on an axis of their own. It goes by the
// values of s, since a tool may have reversed or cut either axis. It returns nil if those do not show the places.
func (p *parametricAxis) surfacesOfLevels() ([]int, error) {
	centresVar, surfacesVar := p.file.Var(p.dim.Name), p.file.Var(p.terms["s"])
	if centresVar == nil || surfacesVar == nil || len(surfacesVar.Dims) != 1 || surfacesVar.Dims[0] == p.dim {
		return nil, nil
	}
	centres, centresErr := field.Values(centresVar)
	surfaces, surfacesErr := field.Values(surfacesVar)
	isNoShare := func(s float64) bool { return !(-1 <= s && s <= 0) }
	if err := cmp.Or(centresErr, surfacesErr); err != nil || slices.ContainsFunc(centres, isNoShare) {
		return nil, err
	}
	var places []int
	isTaken := map[int]bool{}
	for k, centre := range centres {
		for n := 1; n < len(surfaces) && len(places) == 2*k; n++ {
			if (surfaces[n-1]-centre)*(surfaces[n]-centre) < 0 && !isTaken[n] {
				places, isTaken[n] = append(places, n-1, n), true
			}
		}
		if len(places) == 2*k {
			return nil, fmt.Errorf("its level at %g has no surfaces of its own in %s", centre, surfacesVar.Name)
		}
	}
	return places, nil
}

// addROMS adds the area, and a mask with levels.
func (r *restatement) addROMS() error {
	alongX, errX := r.plane("pm")
	alongY, errY := r.plane("pn")
	mask, errMask := r.plane("mask_rho")
	if err := cmp.Or(errX, errY, errMask); err != nil {
		return err
	}
	levels := r.file.Var("s_rho")
	if levels != nil && len(levels.Dims) == 1 {
		r.attrs[foreignGrid] = store.Text("ROMS or CROCO")
		if mask.Present() {
			r.added = append(r.added, deriveLike(r.file.Var(mask.Name()), levels.Dims[0], field.Derivation{
				Name: derivedMask, Path: r.file.Path,
				Formula: func(r *field.Reader, _, _ int, box domain.Box, dst []float64) error {
					return field.Read(r, mask, box, 0, 1, dst)
				},
			}))
		}
	}
	if !alongX.Present() || !alongY.Present() || alongX.Var.Grid != alongY.Var.Grid {
		return nil
	}
	r.attrs[foreignGrid] = store.Text("ROMS or CROCO")
	r.added = append(r.added, deriveLike(r.file.Var("pm"), store.Dim{}, field.Derivation{
		Name: areaOfROMS, Path: r.file.Path, Sources: []field.Field{alongX, alongY},
		Formula: func(r *field.Reader, _, _ int, box domain.Box, areas []float64) error {
			other := field.Buffer[float64](r, field.Scratch, len(areas))
			err := cmp.Or(field.Read(r, alongX, box, 0, 1, areas), field.Read(r, alongY, box, 0, 1, other))
			for c := range areas {
				areas[c] = 1 / (areas[c] * other[c])
			}
			return err
		},
	}))
	return nil
}
