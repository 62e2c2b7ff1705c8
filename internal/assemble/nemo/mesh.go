package nemo

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/assemble/cf"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/sweep"
)

// readMesh reads NEMO's own mesh for a series. If there is none, it takes what the other files have.
func readMesh(in *assemble.Input, sample *assemble.SeriesSample) (*ocean.Mesh, error) {
	sets, err := chooseMesh(in, sample)
	if err != nil {
		return nil, err
	}
	if sets == nil {
		return cf.ReadMesh(in, sample)
	}
	return in.SharedMesh(sets[0], func() (*ocean.Mesh, error) { return readOwnMesh(in, sets, sample) })
}

func readOwnMesh(in *assemble.Input, sets []*assemble.Dataset, sample *assemble.SeriesSample) (*ocean.Mesh, error) {
	d, err := assemble.NewMeshDraft(in, sets, sample)
	if err != nil {
		return nil, err
	}
	var labels []string
	for _, set := range sets {
		labels = append(labels, set.Label())
	}
	d.Name = strings.Join(labels, " + ")
	d.Native, d.CellsStretch, d.StartsAtSurface = true, true, true

	for _, step := range []func(*assemble.MeshDraft) error{findGrid, findPositions, readArea, readWetCells} {
		if err := step(d); err != nil {
			return nil, err
		}
	}
	d.RestErr = findRestThickness(d)
	m, err := d.Finish()
	if err != nil {
		return nil, err
	}
	countWetPivots(d)
	return m, nil
}

func missingFromMesh(d *assemble.MeshDraft, name string) error {
	return fmt.Errorf("%s: variable %s is missing; give a complete mesh_mask or domain_cfg with --mesh", d.Name, name)
}

// storedMask returns the mesh's tmask. A domain_cfg has none.
func storedMask(d *assemble.MeshDraft) *field.Variable {
	return d.LookUp(d.In.Names.Of(assemble.Mask)...)
}

func findGrid(d *assemble.MeshDraft) error {
	top, bottom := d.LookUp("top_level"), d.LookUp("bottom_level")
	cells, profile := d.LookUp("e3t_0"), assemble.LookUpList(d.Sets, "e3t_1d")
	var g domain.Grid
	switch mask := storedMask(d); {
	case mask != nil:
		g = mask.Grid
	case top == nil && bottom == nil:
		return missingFromMesh(d, "tmask")
	case top == nil || bottom == nil:
		return missingFromMesh(d, "top_level or bottom_level")
	case cells != nil:
		g = domain.Grid{Nx: top.Grid.Nx, Ny: top.Grid.Ny, Nz: cells.Grid.Nz}
	case profile != nil:
		g = domain.Grid{Nx: top.Grid.Nx, Ny: top.Grid.Ny, Nz: len(profile)}
	default:
		return missingFromMesh(d, "e3t_0")
	}
	if err := d.SetGrid(g); err != nil {
		return err
	}
	return d.CheckSizes(top, bottom, d.LookUp("tmaskutil"))
}

func findPositions(d *assemble.MeshDraft) error {
	lon, lat := d.LookUp("glamt", "nav_lon"), d.LookUp("gphit", "nav_lat")
	d.Lon, d.Lat = lon.Field(0), lat.Field(0)
	return d.CheckSizes(lon, lat)
}

func readArea(d *assemble.MeshDraft) error {
	switch found, err := cf.ReadStoredArea(d); {
	case found || err != nil:
		return err
	case d.LookUp(cf.WidthX) == nil:
		return missingFromMesh(d, cf.WidthX)
	}
	return missingFromMesh(d, cf.WidthY)
}

func readWetCells(d *assemble.MeshDraft) (err error) {
	if mask := storedMask(d); mask != nil {
		d.Choices.Add("mask", "%s", mask.Name)
		d.Wet, err = d.ReadMask(mask, d.Grid)
		return err
	}
	d.Choices.Add("mask", "top_level and bottom_level")
	d.Wet = domain.NewMask(d.Grid)
	// The levels are counted from 1, and the top level of land is 0.
	mark := func(box domain.Box, levels [][]float64) {
		for c, top := range levels[0] {
			bottom := min(levels[1][c], float64(d.Nz))
			for level := int(top); top >= 1 && float64(level) <= bottom; level++ {
				d.Wet.Set(box.I0+c%box.Nx(), box.J0+c/box.Nx(), level-1, true)
			}
		}
	}
	levels := []field.Field{d.LookUp("top_level").Field(0), d.LookUp("bottom_level").Field(0)}
	return d.In.Sweeper.FillMask(d.In.Context, d.Wet, sweep.Surface(levels, mark))
}

// findRestThickness goes by the shapes of the variables, since their names have changed meaning between versions.
func findRestThickness(d *assemble.MeshDraft) error {
	for _, name := range []string{"e3t_0", "e3t_ps", "e3t"} {
		v := d.LookUp(name)
		isOfTheMesh := v != nil && (name != "e3t" || v.Operation == field.Unlabelled) // Output may share its file.
		if isOfTheMesh && v.HasLevels() && (v.Grid.Columns() > 1 || d.Columns() == 1) {
			d.Rest = ocean.Thickness{Cells: v.Field(0)}
			d.RestName = name
			return d.CheckSizes(v)
		}
	}
	for _, name := range []string{"e3t_1d", "e3t_0", "e3t"} {
		profile := assemble.LookUpList(d.Sets, name)
		if len(profile) != d.Nz {
			continue
		}
		d.Rest = ocean.Thickness{Profile: profile, ProfileSource: d.Name + ": variable " + name}
		for _, set := range d.Sets {
			d.Rest.ProfilePrecision = d.Rest.ProfilePrecision.Coarser(set.ListPrecisions[name])
		}
		d.RestName = name
		if partial := d.LookUp("e3t_ps"); partial != nil {
			d.Rest.Bottom = partial.Field(0)
			d.RestName += ", with e3t_ps in the bottom cell"
			return d.CheckSizes(partial)
		}
		if hasUnevenLevels(d.Sets) {
			break // A profile would be wrong.
		}
		return nil
	}
	return missingFromMesh(d, "e3t_0")
}

// hasUnevenLevels reports whether a mesh says that it has partial cells, or levels that follow the terrain.
func hasUnevenLevels(sets []*assemble.Dataset) bool {
	switches := slices.Concat(assemble.LookUpList(sets, "ln_zps"), assemble.LookUpList(sets, "ln_sco"))
	coordinate := sets[0].Attrs.Text("VertCoord")
	return slices.Contains(switches, 1) || coordinate == "zps" || coordinate == "sco"
}

func countWetPivots(d *assemble.MeshDraft) {
	if d.Topology.Fold != domain.FoldT {
		return
	}
	columns, j := d.Topology.Pivots(d.Grid)
	for _, i := range columns {
		if d.Wet.WetColumn(i, j) {
			d.WetPivots++
		}
	}
	if d.WetPivots > 0 {
		d.In.Warn("%s has water at a pivot of its T fold (i=%d or %d, j=%d). A pivot is half a cell, but NEMO's "+
			"weights, which are kept here, count it whole or not at all, so the budget will not close; "+
			"put land on the pivots", d.Name, columns[0]+1, columns[1]+1, j+1)
	}
}
