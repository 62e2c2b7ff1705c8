package assemble

import (
	"fmt"
	"strings"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A MeshDraft is a mesh while a model is reading it. The model gives it a name, calls
// SetGrid, and sets its area, its thickness at rest and Wet. Finish does the rest.
type MeshDraft struct {
	*ocean.Mesh
	In     *Input
	Sets   []*Dataset    // that it is read from
	Sample *SeriesSample // of the series that it is for, or nil

	Wet *domain.Mask // the wet cells, copies included
}

// NewMeshDraft starts on a mesh that is read from some datasets.
func NewMeshDraft(in *Input, sets []*Dataset, sample *SeriesSample) (*MeshDraft, error) {
	for _, d := range sets {
		if d.Err != nil {
			return nil, d.Err
		}
	}
	in.progress("reading the mesh", 0)
	return &MeshDraft{Mesh: &ocean.Mesh{}, In: in, Sets: sets, Sample: sample}, nil
}

// SetGrid gives the mesh its size, and reserves the memory that a mesh of that size keeps.
// It must come before anything of that size is allocated.
func (d *MeshDraft) SetGrid(g domain.Grid) error {
	d.Grid = g
	const planes = 3 // the area, the depth at rest and one flux
	maskBytes := (g.Nz + domain.LevelsPerByte - 1) / domain.LevelsPerByte
	return d.In.Run.Reserve(d.Mesh, planes*ocean.PlaneBytes+2*maskBytes, "")
}

// LookUp returns the variable with the first of some names that the mesh's datasets have, or nil.
func (d *MeshDraft) LookUp(names ...string) *field.Variable { return LookUp(d.Sets, names...) }

// CheckSizes returns an error if any of some variables, which may be nil, does not lie on the mesh's grid.
func (d *MeshDraft) CheckSizes(vars ...*field.Variable) error {
	for _, v := range vars {
		if v != nil && !v.FitTo(d.Grid) {
			return v.Errorf("its size is %v, but the rest of the mesh is %v; "+
				"give a mesh whose parts belong together with --mesh",
				v.Grid, d.Grid)
		}
	}
	return nil
}

// ReadMask returns the mask of a grid that is wet where the first record of a variable is positive.
func (d *MeshDraft) ReadMask(v *field.Variable, g domain.Grid) (*domain.Mask, error) {
	return d.In.Sweeper.ReadMask(d.In.Context, g, v.Field(0))
}

// TopologyRemedy says how the settings give a topology.
const TopologyRemedy = "state it in the settings (topology: {cyclic: x, fold: T, halo: true})"

// GivenTopology returns the topology that the settings give, if they give one.
func (d *MeshDraft) GivenTopology() (topology domain.Topology, given bool) {
	t := d.In.Settings.Topology
	if t == nil {
		return domain.Topology{}, false
	}
	return domain.Topology{
		CyclicX: strings.Contains(t.Cyclic, "x"), CyclicY: strings.Contains(t.Cyclic, "y"),
		Fold: FoldNamed(t.Fold), Rim: t.Halo,
	}, true
}

// FoldNamed returns the fold about "T" or "F" points, and no fold for any other name.
func FoldNamed(name string) domain.Fold {
	return map[string]domain.Fold{"T": domain.FoldT, "F": domain.FoldF}[name]
}

// Finish leaves out the columns that are copies, checks the mesh and adds it to the run.
func (d *MeshDraft) Finish() (*ocean.Mesh, error) {
	findCopies := d.In.Model.Copies
	if findCopies == nil {
		findCopies = CopiesFromSettings
	}
	how, err := findCopies(d)
	if err != nil {
		return nil, err
	}
	d.Choices.Add("topology", "%v (%s)", d.Topology, how)

	d.Mask = d.Wet
	if hasCopies := d.Interior.Count() < d.Columns(); hasCopies {
		d.Mask = d.Wet.Within(d.Interior)
	}
	d.Surface = d.Mask.Columns()
	if d.Surface.Count() == 0 {
		return nil, fmt.Errorf("%s: the mesh has no wet cell; give the run's own with --mesh", d.Name)
	}
	if err := d.checkAreas(); err != nil {
		return nil, err
	}
	if d.RestErr == nil && !d.Rest.Cells.Present() && d.Rest.Profile == nil {
		d.RestErr = fmt.Errorf("%s: the mesh has no cell thickness; add the file that has one or, %s",
			d.Name, Thickness.Remedy())
	}
	d.In.meshSets[d.Mesh] = d.Sets
	d.In.Run.Meshes = append(d.In.Run.Meshes, d.Mesh)
	return d.Mesh, nil
}

// CopiesFromSettings is a [Model.Copies] that leaves out only the columns that the settings say are copies.
func CopiesFromSettings(d *MeshDraft) (how string, err error) {
	topology, given := d.GivenTopology()
	d.Topology = topology
	d.Interior = topology.Interior(d.Grid)
	if given {
		return FromSettings, nil
	}
	return "every column is counted", nil
}

// AreaChoice is the subject of the choice that says where a mesh's area comes from.
const AreaChoice = "area"

// AreaSource says where the area of the mesh comes from, or returns "".
func (d *MeshDraft) AreaSource() (source string) {
	for _, choice := range d.Choices {
		if choice.What == AreaChoice {
			source = choice.How
		}
	}
	return source
}

// earthArea is a little more than the surface of the Earth [m2].
const earthArea = 5.2e14

// checkAreas needs each wet column to have an area, and the ocean to fit on the Earth. A model's own
// mesh, or areas whose units the settings state, may be of an idealised ocean that does not.
func (d *MeshDraft) checkAreas() error {
	var total float64
	for c, wet := range d.Surface.Packed(0) {
		if wet == 0 {
			continue
		}
		area := d.Area.Data[c]
		if !(area > 0 && area < 2*earthArea) {
			return fmt.Errorf("%s: the area%s of the wet column i=%d, j=%d is %g m2, which no cell can have; "+
				"give the run's own mesh with --mesh", d.Name, inBrackets(d.AreaSource()), c%d.Nx+1, c/d.Nx+1, area)
		}
		total += area
	}
	if total <= earthArea || d.In.Names.GivenUnits(Area) != "" {
		return nil
	}
	fault := fmt.Sprintf("%s: the area%s of its wet columns is %.3g m2, which is more than the Earth has",
		d.Name, inBrackets(d.AreaSource()), total)
	if d.Native {
		d.In.Warn("%s; it is used as it is, which is right only for an idealised ocean", fault)
		return nil
	}
	return fmt.Errorf("%s; %s", fault, AreaUnitsRemedy)
}

// AreaUnitsRemedy says how the settings give the units of the area.
const AreaUnitsRemedy = "correct its units, or state them in the settings (variables: {area: {units: m2}})"
