package nemo

import (
	"fmt"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/assemble/cf"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// findCopies works out which columns of a mesh are copies of others, as NEMO lays out its halos and its fold.
func findCopies(d *assemble.MeshDraft) (how string, err error) {
	summed, summedName, err := summedColumns(d)
	if err != nil {
		return "", err
	}
	edges := cf.NewEdgeTester(d, summed)
	how, err = declaredTopology(d, edges, summed != nil)
	if err != nil {
		return "", err
	}
	isDeclared := how != ""
	switch {
	case isDeclared:
		d.Interior = d.Topology.Interior(d.Grid)
	case d.Regular != nil || !d.Native && summed == nil && !isRawOutput(d.Sample):
		return cf.FindCopies(d)
	default:
		how = edges.Infer()
	}
	if err := edges.Err(); err != nil {
		return "", err
	}
	if !isDeclared && !d.Native { // Tools that round values may leave a copy unlike its original.
		if _, err := cf.LeaveOutRepeatedPositions(d); err != nil {
			return "", err
		}
	}

	if isDeclared && d.In.Settings.Topology == nil && wasCut(d, edges, summed) {
		d.Topology = domain.Topology{}
		d.Interior = d.Topology.Interior(d.Grid)
		how += ", but the mesh is a part that was cut from that grid"
	}

	topology := d.Topology
	if summed != nil && d.In.Settings.Topology == nil {
		d.Interior = domain.MaskWhere(d.Grid.Surface(), func(i, j, _ int) bool {
			return d.Interior.Wet(i, j, 0) && (summed.Wet(i, j, 0) || !d.Wet.WetColumn(i, j))
		})
		how += "; only the columns of " + summedName + " count"
	} else if topology.Fold == domain.FoldF && !topology.Rim && d.Sets[0].Marks[hasXYCoordinates] {
		d.Interior.Set(d.Nx/2, d.Ny-1, 0, false)
		d.Interior.Set(d.Nx-1, d.Ny-1, 0, false)
		how += "; less the two points of the fold that NEMO 4.2 leaves out"
	}

	isWrittenByRun := d.Native && storedMask(d) != nil
	if d.Native && !isWrittenByRun && isDeclared {
		closeEdges(d)
	}
	// Any version can read the domain_cfg of a closed basin, so that alone shows no halo.
	d.StoresHalos = topology.Rim && (isWrittenByRun || topology != domain.Topology{Rim: true})
	return how, nil
}

// wasCut reports whether a mesh states a halo or a fold that it does not have, as a part of a larger mesh does.
// NEMO's record of the columns that it sums, which may be nil, shows that best.
func wasCut(d *assemble.MeshDraft, edges *cf.EdgeTester, summed *domain.Mask) bool {
	if summed == nil {
		return d.Topology.Fold == domain.FoldT && !d.Topology.Rim && edges.RefutesByMask(cf.TFoldWithoutHalo)
	}
	const pivots = 2 // Some versions count these.
	leftOut := 0
	for c := range d.Columns() {
		if i, j := c%d.Nx, c/d.Nx; !d.Interior.Wet(i, j, 0) && summed.Wet(i, j, 0) && d.Wet.WetColumn(i, j) {
			leftOut++
		}
	}
	return leftOut > pivots
}

// isRawOutput reports whether a series is as NEMO wrote it.
func isRawOutput(sample *assemble.SeriesSample) bool {
	return isRestart(sample.Set) || sample.Variable().Writer != "" && !sample.Set.Archived
}

// summedColumns returns the model's own record of the columns that it sums, or nil.
func summedColumns(d *assemble.MeshDraft) (columns *domain.Mask, name string, err error) {
	v := d.LookUp("tmaskutil")
	for _, set := range d.In.Sets {
		area := fieldOf(set, "surf_ini").Var
		coastMoves := set.Vars["tmask"] != nil // Only then does a restart have a mask of its own.
		if v == nil && d.Native && area != nil && set.Err == nil && !coastMoves && area.FitTo(d.Grid) {
			v = area
		}
	}
	if v == nil || !v.FitTo(d.Grid) {
		return nil, "", nil
	}
	columns, err = d.ReadMask(v, d.Grid.Surface())
	return columns, v.Name, err
}

// declaredTopology takes the topology that the settings or the files state. It returns "" if none does.
func declaredTopology(d *assemble.MeshDraft, edges *cf.EdgeTester, hasSummed bool) (how string, err error) {
	if topology, given := d.GivenTopology(); given {
		d.Topology = topology
		return assemble.FromSettings, nil
	}
	if attrs := d.Sets[0].Attrs; attrs["Iperio"].Numbers != nil {
		return "the attributes Iperio, Jperio and NFold", topologyFromAttrs(d, attrs)
	}
	var jperio assemble.Fact[int]
	if list := assemble.LookUpList(d.Sets, "jperio"); list != nil {
		jperio.Learn(int(list[0]), "jperio")
	} else if d.Native {
		jperio = d.In.Setup.Switches[periodicity]
	}
	if !jperio.Known() {
		return "", nil
	}
	return topologyFromJperio(d, jperio, edges, hasSummed)
}

func topologyFromAttrs(d *assemble.MeshDraft, attrs store.Attrs) error {
	isOn := func(name string) bool {
		value, _ := attrs.Number(name)
		return value != 0
	}
	d.Topology = domain.Topology{CyclicX: isOn("Iperio"), CyclicY: isOn("Jperio")}
	if !isOn("NFold") {
		return nil
	}
	d.Topology.Fold = assemble.FoldNamed(attrs.Text("NFtype"))
	if d.Topology.Fold == domain.NoFold {
		return fmt.Errorf("%s: it has a north fold, but its attribute NFtype is neither T nor F; %s",
			d.Name, assemble.TopologyRemedy)
	}
	return nil
}

// topologyFromJperio believes in the halo of jperio only if the edges do not speak against
// it. From 4.2 on, NEMO reads a file with jperio as having no halo.
func topologyFromJperio(
	d *assemble.MeshDraft, jperio assemble.Fact[int], edges *cf.EdgeTester, hasSummed bool,
) (how string, err error) {
	t, err := domain.Perio(jperio.Value)
	if err != nil {
		return "", fmt.Errorf("%s: %w; %s", d.Name, err, assemble.TopologyRemedy)
	}
	d.Topology = t
	refuted := t.CyclicX && edges.Refutes(cf.HaloInX) ||
		t.CyclicY && edges.Refutes(cf.HaloInY) ||
		t.Fold == domain.FoldT && edges.Refutes(cf.TFoldWithHalo) ||
		t.Fold == domain.FoldF && edges.Refutes(cf.FFoldWithHalo)
	if !refuted {
		return jperio.Source, nil
	}
	d.Topology.Rim = false
	if !hasSummed {
		d.In.Warn("%s has jperio = %d, but its edges are no copies, so it is read as having no halo, "+
			"as from NEMO 4.2; if that is wrong, %s", d.Name, jperio.Value, assemble.TopologyRemedy)
	}
	return jperio.Source + ", but the edges are no copies", nil
}

// closeEdges turns the wet columns on closed edges to land, as NEMO does when it reads a domain_cfg.
func closeEdges(d *assemble.MeshDraft) {
	t, closed := d.Topology, 0
	for j := range d.Ny {
		for i := range d.Nx {
			onClosedX := !t.CyclicX && (i == 0 || i == d.Nx-1)
			onClosedY := !t.CyclicY && (j == 0 || j == d.Ny-1 && t.Fold == domain.NoFold)
			if (onClosedX || onClosedY) && d.Interior.Wet(i, j, 0) && d.Wet.WetColumn(i, j) {
				d.Interior.Set(i, j, 0, false)
				closed++
			}
		}
	}
	if closed > 0 {
		d.In.Warn("%s has %d wet columns on closed edges, which NEMO turns to land, so they are left out; "+
			"to be sure of the mask that the run used, give its mesh_mask with --mesh", d.Name, closed)
	}
}
