package nemo

import (
	"fmt"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// findCopies works out which columns of a mesh are copies of others, as NEMO lays out its halos and its fold.
func findCopies(d *assemble.MeshDraft) (how string, err error) {
	summed, summedName, err := summedColumns(d)
	if err != nil {
		return "", err
	}
	edges := &edgeTester{mesh: d, summed: summed}
	how, err = declaredTopology(d, edges)
	if err != nil {
		return "", err
	}
	isDeclared := how != ""
	if !isDeclared {
		how = inferTopology(d, edges)
	}
	if edges.err != nil {
		return "", edges.err
	}

	topology := d.Topology
	d.Interior = topology.Interior(d.Grid)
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

// summedColumns returns the model's own record of the columns that it sums, or nil.
func summedColumns(d *assemble.MeshDraft) (columns *domain.Mask, name string, err error) {
	v := d.LookUp("tmaskutil", "wet")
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
func declaredTopology(d *assemble.MeshDraft, edges *edgeTester) (how string, err error) {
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
	return topologyFromJperio(d, jperio, edges)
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
func topologyFromJperio(d *assemble.MeshDraft, jperio assemble.Fact[int], edges *edgeTester) (how string, err error) {
	t, err := domain.Perio(jperio.Value)
	if err != nil {
		return "", fmt.Errorf("%s: %w; %s", d.Name, err, assemble.TopologyRemedy)
	}
	d.Topology = t
	refuted := t.CyclicX && edges.test(haloInX) == noCopies ||
		t.CyclicY && edges.test(haloInY) == noCopies ||
		t.Fold == domain.FoldT && edges.test(tFoldWithHalo) == noCopies ||
		t.Fold == domain.FoldF && edges.test(fFoldWithHalo) == noCopies
	if !refuted {
		return jperio.Source, nil
	}
	d.Topology.Rim = false
	if edges.summed == nil {
		d.In.Warn("%s has jperio = %d, but its edges are no copies, so it is read as having no halo, "+
			"as from NEMO 4.2; if that is wrong, %s", d.Name, jperio.Value, assemble.TopologyRemedy)
	}
	return jperio.Source + ", but the edges are no copies", nil
}

// inferTopology goes by which edges repeat others.
func inferTopology(d *assemble.MeshDraft, edges *edgeTester) (how string) {
	if d.Regular != nil {
		return "a regular grid"
	}
	t := domain.Topology{CyclicX: edges.test(haloInX) == copies, CyclicY: edges.test(haloInY) == copies}
	t.Rim = t.CyclicX || t.CyclicY
	switch {
	case edges.test(tFoldWithHalo) == copies:
		t.Fold, t.Rim = domain.FoldT, true
	case edges.test(fFoldWithHalo) == copies:
		t.Fold, t.Rim = domain.FoldF, true
	case !t.Rim && edges.test(tFoldWithoutHalo) == copies:
		t.Fold = domain.FoldT
	}
	d.Topology = t
	switch {
	case edges.summed != nil: // The model has said which columns count.
	case t != domain.Topology{}:
		d.In.Warn("%s does not say how its edges join, but some repeat others exactly, so it is taken as %v and "+
			"each point is counted once; if that is wrong, %s", d.Name, t, assemble.TopologyRemedy)
	case d.Native && (edges.test(haloInX) == tooEven || edges.test(tFoldWithoutHalo) == tooEven):
		d.In.Warn("%s does not say how its edges join, and its values are too even to tell, so every column is "+
			"counted; if it has a halo or a fold, %s", d.Name, assemble.TopologyRemedy)
	}
	return "from which edges repeat others"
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
			"a mesh_mask has the mask that the run used", d.Name, closed)
	}
}
