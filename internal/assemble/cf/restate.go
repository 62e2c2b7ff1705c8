package cf

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// This file restates the grids of some models in the usual terms, which are an area, a thickness and a mask. Their
// budgets are not known, so they give only contents.

// These attributes are added to a file that is restated.
const (
	foreignGrid    = "/grid"         // names its kind, as in "ROMS or CROCO"
	whyNoThickness = "/no thickness" // says why its formula gives none
)

// The names of the variables that are worked out.
const (
	areaOfROMS  = "1/(pm pn)"
	derivedMask = "mask by level"
)

// A restatement collects what is added to a file.
type restatement struct {
	file    *store.Dataset
	scanner *field.Scanner
	attrs   store.Attrs
	added   []*store.Var
}

func restate(file *store.Dataset) (*store.Dataset, error) {
	r := &restatement{file: file, scanner: field.NewScanner(file, nil, ""), attrs: store.Attrs{}}
	if axis := findParametricAxis(file, r.scanner); axis != nil {
		r.attrs[foreignGrid] = store.Text("a grid with an " + axis.form)
		if thickness, err := axis.thickness(r.scanner); err != nil {
			why := fmt.Sprintf("its axis %s is an %s, but %v", axis.dim.Name, axis.form, err)
			r.attrs[whyNoThickness] = store.Text(why)
		} else {
			r.added = append(r.added, thickness)
		}
	}
	if err := cmp.Or(r.addROMS(), r.addPOP()); err != nil || len(r.attrs) == 0 {
		return file, err
	}
	maps.Copy(r.attrs, file.Attrs)
	return file.View(r.attrs, slices.Concat(file.Vars, r.added)), nil
}

// plane returns the first record of a horizontal field. It is absent if the file has no such field.
func (r *restatement) plane(name string) (field.Field, error) {
	stored := r.file.Var(name)
	if stored == nil {
		return field.Field{}, nil
	}
	v, err := r.scanner.Variable(stored, false)
	if v == nil || v.HasLevels() || v.Records == 0 || v.Shape != field.Rectangle {
		return field.Field{}, err
	}
	return v.Field(0), nil
}

// steadyValues returns those of a variable that does not change. Joining files may have given it a time axis.
func steadyValues(v *store.Var) ([]float64, error) {
	values, err := field.Values(v)
	if err != nil || len(values) == 0 || len(v.Dims) == 0 || !isTime(v.Dims[0]) {
		return values, err
	}
	first := values[:len(values)/v.Dims[0].Len]
	for record := range slices.Chunk(values, len(first)) {
		if slices.Compare(record, first) != 0 {
			return nil, fmt.Errorf("%s changes in time, as if files of two grids had been joined", v.Name)
		}
	}
	return first, nil
}

func isTime(d store.Dim) bool { return strings.Contains(strings.ToLower(d.Name), "time") }

// deriveLike returns a variable that has the horizontal axes and the times of a stored one, and perhaps levels too.
func deriveLike(stored *store.Var, levels store.Dim, d field.Derivation) *store.Var {
	attrs, _ := stored.Attrs() // They were read with the field.
	d.Attrs = store.Attrs{"coordinates": attrs["coordinates"], "cell_methods": attrs["cell_methods"]}
	d.Dims[field.Z] = levels
	dims := stored.Dims
	if len(dims) == 3 || len(dims) == 2 && isTime(dims[0]) {
		d.Dims[field.T], dims = dims[0], dims[1:]
	}
	d.Dims[field.X] = dims[len(dims)-1]
	if len(dims) > 1 {
		d.Dims[field.Y] = dims[len(dims)-2]
	}
	return d.Var()
}

// onlyContents returns why a series can have no budget, or nil.
func onlyContents(o *assemble.Output) *ocean.Gap {
	tracer := o.TracerRecords[0]
	grid := cmp.Or(tracer.Set.Attrs.Text(foreignGrid), map[field.Shape]string{
		field.Panels: "a grid of several tiles", field.Unstructured: "an unstructured grid",
	}[tracer.Var.Shape])
	if grid == "" {
		return nil
	}
	return &ocean.Gap{
		Term: "fluxes", Certain: true, Open: true,
		Why:    "the files are of " + grid + ", of which only the contents are read, and no fluxes",
		Remedy: "use run for the contents, or compare for two runs",
	}
}

// useFormulas gives the datasets the thicknesses of their formulas, unless the files store some.
func useFormulas(in *assemble.Input) error {
	names := in.Names.Of(assemble.Thickness)
	storesCells := func(d *assemble.Dataset) bool {
		return in.Names.Find(d.Header, assemble.Thickness) != nil || in.Names.Find(d.Header, assemble.CellVolume) != nil
	}
	sets := slices.Concat(in.NamedMesh, in.Around())
	if len(names) == 0 || in.Names.Mapped(assemble.Thickness) != "" || slices.ContainsFunc(sets, storesCells) {
		return nil
	}
	for _, d := range sets {
		v := d.Vars[formulaThickness]
		if v == nil {
			continue
		}
		tracer := in.Names.Find(d.Header, ocean.Temperature)
		if tracer != nil && v.Records == tracer.Records && v.Time != nil {
			v.Time, v.Operation = tracer.Time, tracer.Operation // The sea level of a formula often has no labels.
		}
		d.Vars[names[0]] = v
	}
	return nil
}

// learnConstants takes those that the files of POP and ROMS state.
func learnConstants(in *assemble.Input) error {
	for _, d := range in.Sets {
		for _, c := range []struct {
			fact     *assemble.Fact[float64]
			name     string
			toMetric float64
		}{{&in.Setup.Rho0, "rho_sw", 1000}, {&in.Setup.Cp, "cp_sw", 1e-4}, {&in.Setup.Rho0, "rho0", 1}} {
			list := d.Lists[c.name]
			if len(list) == 1 && d.Attrs.Text(foreignGrid) != "" && !field.IsObviousFill(list[0]) {
				if err := assemble.LearnConstant(c.fact, c.name, list[0]*c.toMetric, d.Path); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
