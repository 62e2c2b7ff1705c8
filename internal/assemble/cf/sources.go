package cf

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
)

// A misfit is a variable that could have been a part of a mesh, and the reason why it is not.
type misfit struct {
	variable *field.Variable
	kind     misfitKind
	how      string
}

type misfitKind int

// The kinds of misfit, from the least suspicious.
const (
	fits         misfitKind = iota
	ofAnotherRun            // Its identity is that of another model or grid.
	onOtherLevels
	ofAnotherSize
	misplaced // It has the right size, but its columns lie elsewhere.
)

// A sourceFinder chooses the datasets that hold the parts of a series' mesh.
type sourceFinder struct {
	in     *assemble.Input
	sample *assemble.SeriesSample
	grid   *assemble.GridReference

	sets []*assemble.Dataset // those that have been chosen, the best first
	// areaMisfit is the likeliest area, if there were some but none fits.
	areaMisfit misfit
}

// findSources starts from the mesh that the user named and the series' own files. For each part that
// those lack, it adds the likeliest other dataset that belongs with the series.
func findSources(in *assemble.Input, sample *assemble.SeriesSample) (*sourceFinder, error) {
	grid, err := assemble.NewGridReference(in, sample.Set, sample.Variable(), nil)
	if err != nil {
		return nil, err
	}
	isBroken := func(d *assemble.Dataset) bool { return d.Err != nil }
	own := slices.DeleteFunc(slices.Concat([]*assemble.Dataset{sample.Set}, sample.Stream.Sets), isBroken)
	f := &sourceFinder{in: in, sample: sample, grid: grid, sets: slices.Concat(in.NamedMesh, own)}
	others := slices.DeleteFunc(slices.DeleteFunc(in.Around(), in.HasTracer), isBroken)
	others = f.nearestFirst(others)

	names := in.Names
	areas := slices.Concat([]string{WidthX, WidthY}, names.Of(assemble.Area))
	for _, part := range []meshPart{
		{names: []string{WidthX}}, {names: []string{WidthY}}, {names: names.Of(assemble.Area)},
		{names: names.Of(assemble.Mask), hasLevels: true},
		{names: []string{names.Mapped(assemble.Mask), wetColumns}}, {names: []string{seaShare}, isOptional: true},
		{names: []string{"tmaskutil"}},
		{names: names.Of(assemble.Thickness), hasLevels: true, mustBeStatic: true},
		{names: names.Of(assemble.CellVolume), hasLevels: true, mustBeStatic: true},
		{names: in.Model.Latitudes, isOptional: true},
		{names: names.Of(assemble.CellVolume), hasLevels: true, isOptional: true}, // Any record can give the areas.
	} {
		if err := f.checkNamedMesh(part); err != nil {
			return nil, err
		}
		switch likeliest, err := f.add(part, others); {
		case err != nil:
			return nil, err
		case likeliest.kind == fits || part.isOptional:
		case slices.Contains(areas, part.names[0]):
			f.areaMisfit = cmp.Or(f.areaMisfit, likeliest)
		case likeliest.kind == misplaced:
			return nil, grid.Refusal(likeliest.variable, likeliest.how)
		case likeliest.kind != ofAnotherRun:
			in.Warn("%s: variable %s is not used with %s, as %s; to have it used, put it on the grid of the tracers",
				likeliest.variable.Path, likeliest.variable.Name, sample.Stream.SeriesName, likeliest.how)
		}
	}
	for _, d := range others {
		if d.Lists[levelThicknesses] != nil && d.ConflictWith(sample.Set, true) == "" && !slices.Contains(f.sets, d) {
			f.sets = append(f.sets, d)
		}
	}
	return f, nil
}

// A meshPart is one of the variables that a mesh may be made of.
type meshPart struct {
	names        []string // best first
	hasLevels    bool
	mustBeStatic bool
	isOptional   bool // whether one that does not fit is passed over without a word
}

// in returns the part under one of its names, or nil if a dataset does not have it.
func (p meshPart) in(d *assemble.Dataset, name string) *field.Variable {
	v := assemble.LookUp([]*assemble.Dataset{d}, name)
	if v == nil || p.mustBeStatic && !v.Static() || p.hasLevels && !v.HasLevels() {
		return nil
	}
	return v
}

// nearestFirst puts first the datasets that are known to be of the series' own simulation, and of those the
// ones in its directory. It cuts each to the series' cells.
func (f *sourceFinder) nearestFirst(sets []*assemble.Dataset) (sorted []*assemble.Dataset) {
	own := f.sample.Set
	byDistance := map[int][]*assemble.Dataset{}
	for _, d := range sets {
		distance := 2 * d.Identity.Distance(own.Identity)
		if filepath.Dir(d.Path) != filepath.Dir(own.Path) {
			distance++
		}
		byDistance[distance] = append(byDistance[distance], d.CutTo(f.sample.Variable()))
	}
	for _, distance := range slices.Sorted(maps.Keys(byDistance)) {
		sorted = append(sorted, byDistance[distance]...)
	}
	return sorted
}

// add makes sure that the chosen datasets have a part, if any fits. Otherwise it returns the most suspicious misfit.
func (f *sourceFinder) add(part meshPart, others []*assemble.Dataset) (worst misfit, err error) {
	for _, name := range part.names {
		if slices.ContainsFunc(f.sets, func(d *assemble.Dataset) bool { return part.in(d, name) != nil }) {
			return misfit{}, nil
		}
		for _, d := range others {
			v := part.in(d, name)
			if v == nil {
				continue
			}
			found := misfit{v, ofAnotherRun, d.ConflictWith(f.sample.Set, true)}
			if found.how == "" {
				found, err = f.judge(d, v)
			}
			if err != nil || found.kind == fits {
				f.in.NoteUnlabelled(d, f.sample.Stream)
				f.sets = append(f.sets, d)
				return misfit{}, err
			}
			if found.kind > worst.kind {
				worst = found
			}
		}
	}
	return worst, nil
}

// judge compares the coordinates of a variable with the series'.
func (f *sourceFinder) judge(d *assemble.Dataset, v *field.Variable) (misfit, error) {
	tracer := f.sample.Variable()
	if how := v.LevelsDiffer(tracer); how != "" {
		return misfit{v, onOtherLevels, how}, nil
	}
	if !v.FitTo(tracer.Grid) {
		return misfit{v, ofAnotherSize, fmt.Sprintf("its size is %v against %v", v.Grid, tracer.Grid)}, nil
	}
	how, err := f.grid.Misplaced(d, v)
	if how == "" {
		return misfit{}, err
	}
	return misfit{v, misplaced, how}, err
}

// checkNamedMesh takes the user's word for the identity of a mesh, but not for its coordinates.
func (f *sourceFinder) checkNamedMesh(part meshPart) error {
	for _, d := range f.in.NamedMesh {
		for _, name := range part.names {
			v := part.in(d, name)
			if v == nil || d.Err != nil || part.isOptional {
				continue
			}
			found, err := f.judge(d, v)
			canBeReordered := slices.Contains(f.in.Names.Of(assemble.Area), name) && f.columnsWithin(v) != nil
			if found.kind != fits && found.kind != ofAnotherSize && !canBeReordered {
				return f.grid.Refusal(v, found.how)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *sourceFinder) columnsWithin(v *field.Variable) []int {
	return columnsWithin(f.sample.Variable(), v)
}
