package assemble

import (
	"fmt"
	"math"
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
			return v.Errorf("it is %v, but the rest of the mesh is %v; "+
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
		findCopies = copiesFromSettings
	}
	how, err := findCopies(d)
	if err != nil {
		return nil, err
	}
	if d.Regular != nil && d.In.Settings.Topology == nil {
		d.leaveOutRepeatedLongitudes()
	}
	d.Choices.Add("topology", "%v (%s)", d.Topology, how)

	d.Mask = d.Wet.Within(d.Interior)
	d.Surface = d.Mask.Columns()
	if d.Surface.Count() == 0 {
		return nil, fmt.Errorf("%s: the mesh has no wet cell; give the run's own with --mesh", d.Name)
	}
	if err := d.checkAreas(); err != nil {
		return nil, err
	}
	if d.RestErr == nil && !d.Rest.Cells.Present() && d.Rest.Profile == nil {
		d.RestErr = fmt.Errorf("%s: the mesh has no cell thickness; add the file that has one, or, %s",
			d.Name, Thickness.Remedy())
	}
	d.In.Run.Meshes = append(d.In.Run.Meshes, d.Mesh)
	return d.Mesh, nil
}

func copiesFromSettings(d *MeshDraft) (how string, err error) {
	topology, given := d.GivenTopology()
	d.Topology = topology
	d.Interior = topology.Interior(d.Grid)
	if given {
		return FromSettings, nil
	}
	return "every column is counted", nil
}

// leaveOutRepeatedLongitudes drops the columns of a regular grid that have come round to its first longitude again.
func (d *MeshDraft) leaveOutRepeatedLongitudes() {
	lon := d.Regular.Lon.Centres
	for i := 1; i < d.Nx; i++ {
		if repeats := math.Abs(lon[i]-lon[0]) > 360-math.Abs(lon[1]-lon[0])/2; !repeats {
			continue
		}
		d.In.Warn("%s repeats its first longitudes at the end, and each is counted once", d.Name)
		for j := range d.Ny {
			d.Interior.Set(i, j, 0, false)
		}
	}
}

// AreaChoice is the subject of the choice that says where a mesh's area comes from.
const AreaChoice = "area"

func (d *MeshDraft) checkAreas() error {
	const largerThanEarth = 1e15 // [m2]
	for c, wet := range d.Surface.Packed(0) {
		area := d.Area.Data[c]
		if wet == 0 || area > 0 && area < largerThanEarth {
			continue
		}
		var source string
		for _, choice := range d.Choices {
			if choice.What == AreaChoice {
				source = choice.How
			}
		}
		return fmt.Errorf("%s: the area%s of the wet column i=%d, j=%d is %g; give a sound mesh with --mesh",
			d.Name, inBrackets(source), c%d.Nx+1, c/d.Nx+1, area)
	}
	return nil
}
