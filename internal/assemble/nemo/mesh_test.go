package nemo

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// configuration returns a domain_cfg in which the first two levels are wet, right up to the edges.
func configuration() *testfiles.File {
	f := newScene().mesh().Drop("tmask")
	f.Add("top_level", surfaceDims, 1)
	f.Add("bottom_level", surfaceDims, 2)
	return f
}

func TestTheBestMeshIsChosen(t *testing.T) {
	mesh := newScene().mesh()
	type files = map[string]*testfiles.File
	for want, meshes := range map[string]files{
		"my_mesh_mask.nc":   {"my_mesh_mask.nc": mesh, "domain_cfg.nc": configuration()},
		"domain_cfg_out.nc": {"domain_cfg_out.nc": configuration(), "domain_cfg.nc": configuration()},
		"domain_cfg.nc":     {"mask.nc": mesh.Copy().Drop("e1t"), "domain_cfg.nc": configuration()},
		"mesh_mask.nc":      {"a_mesh_mask.nc": mesh, "mesh_mask.nc": mesh},
		"z_mesh_mask.nc":    {"1_mesh_mask.nc": mesh, "z_mesh_mask.nc": mesh},
		"b_mesh_mask.nc":    {"a_mesh_mask.nc": mesh.Slice("x", 0, 6), "b_mesh_mask.nc": mesh},
		"mesh_zgr.nc": {
			"mask.nc":     mesh.Copy().Drop("e1t", "e2t", "e3t_0"),
			"mesh_hgr.nc": mesh.Copy().Keep(), "mesh_zgr.nc": mesh.Copy().Drop("e1t", "e2t", "tmask"),
		},
	} {
		meshes[outputName] = newScene().output()
		wantEqual(t, "mesh", filepath.Base(scene{files: meshes}.open(t, "").Meshes[0].Name), want)
	}
	rivals := scene{files: files{"a_mesh_mask.nc": mesh, "b_mesh_mask.nc": mesh, outputName: newScene().output()}}
	rivals.wantRefusal(t, "", "could each be the mesh")
}

func TestSeriesShareTheirMeshAndAMeshMayStandAlone(t *testing.T) {
	s := newScene()
	s.files["A_5d_grid_T.nc"] = s.output()
	run := s.open(t, "")
	wantEqual(t, "shared", len(run.Meshes) == 1 && run.Series[0].Mesh == run.Series[1].Mesh, true)

	run = scene{files: map[string]*testfiles.File{meshName: s.mesh()}}.open(t, "")
	wantEqual(t, "alone", len(run.Meshes) == 1 && run.NoSeries != nil, true)
}

func TestTheClosedEdgesOfADomainCfgAreLand(t *testing.T) {
	s := scene{files: map[string]*testfiles.File{"domain_cfg.nc": configuration()}}
	wantEqual(t, "closed", s.open(t, "").Meshes[0].Mask.Count(), 2*(grid.Nx-2)*(grid.Ny-2))
	s.files["domain_cfg.nc"].Set("Iperio", 1)
	wantEqual(t, "cyclic", s.open(t, "").Meshes[0].Mask.Count(), 2*grid.Nx*(grid.Ny-2))
}

func TestAProfileOfThicknessServesOnlyEvenLevels(t *testing.T) {
	s := newScene()
	s.output().Drop("e3t")
	s.mesh().Drop("e3t_0").Add("e3t_1d", cellDims[:1], 10)
	wantEqual(t, "even", s.open(t, "").Meshes[0].RestName, "e3t_1d")
	s.mesh().Set("VertCoord", "zps")
	s.wantRefusal(t, "", "variable e3t_0 is missing")
	s.mesh().Add("e3t_ps", surfaceDims, 4)
	wantEqual(t, "partial", s.open(t, "").Meshes[0].RestName, "e3t_1d, with e3t_ps in the bottom cell")
}

func TestAMeshOfAnotherPlaceIsRefused(t *testing.T) {
	s := newScene()
	s.mesh().Add("gphit", surfaceDims, 60)
	latitudes := s.output().Add("nav_lat", surfaceDims, -1)
	s.open(t, "") // One number everywhere is a blank, and says nothing.
	for c := range latitudes.Values {
		latitudes.Values[c] = float64(c / grid.Nx)
	}
	s.wantRefusal(t, "", "so that mesh is not this run's")
}

// allWet has water everywhere, and a mesh that says nothing of its edges. No two of its columns
// have the same temperature, except where original gives them the same answer.
func allWet(original func(i, j int) (int, int)) scene {
	s := newScene()
	s.mesh().Attrs = store.Attrs{}
	s.mesh().Var("tmask").Map(func(float64) float64 { return 1 })
	s.output().Var("so").Map(func(float64) float64 { return 35 })
	temperatures := s.output().Var("thetao").Values
	for n := range temperatures {
		i, j := original(n%grid.Nx, n/grid.Nx%grid.Ny)
		temperatures[n] = 1 + float64(j*grid.Nx+i)/8
	}
	return s
}

func distinct(i, j int) (int, int) { return i, j }

// copiesOf returns the column that each column repeats, by the rules of NEMO's lbc_lnk.
func copiesOf(topology domain.Topology) func(i, j int) (int, int) {
	nx, ny := grid.Nx, grid.Ny
	wrap := func(index, length int) int { return (index-1+length-2)%(length-2) + 1 }
	return func(i, j int) (int, int) {
		foldRow := topology.Inner(grid).J1 - 1
		switch {
		case topology.Fold == domain.FoldT && (j > foldRow || j == foldRow && i > nx/2):
			i, j = nx-i, 2*foldRow-j
		case topology.Fold == domain.FoldF && j > foldRow:
			i, j = nx-1-i, foldRow
		}
		if topology.CyclicX {
			i = wrap(i, nx)
		}
		if topology.CyclicY {
			j = wrap(j, ny)
		}
		return i, j
	}
}

func TestTheTopologyIsFoundFromWhichEdgesRepeatOthers(t *testing.T) {
	for _, want := range []domain.Topology{
		{},
		{CyclicX: true, Rim: true},
		{CyclicY: true, Rim: true},
		{CyclicX: true, Fold: domain.FoldT, Rim: true},
		{CyclicX: true, Fold: domain.FoldF, Rim: true},
		{Fold: domain.FoldT},
	} {
		m := allWet(copiesOf(want)).open(t, "").Meshes[0]
		wantEqual(t, "topology", m.Topology, want)
		wantEqual(t, fmt.Sprint(want, ": columns"), m.Surface.Count(), want.Interior(grid).Count())
		wantEqual(t, fmt.Sprint(want, ": wet pivots"), m.WetPivots == 2, want.Fold == domain.FoldT)
	}
}

func TestAnEvenOceanShowsNoCopies(t *testing.T) {
	run := allWet(func(int, int) (int, int) { return 0, 0 }).open(t, "")
	wantEqual(t, "topology", run.Meshes[0].Topology, domain.Topology{})
	wantWarning(t, run, "too even to tell")
}

func TestTheHaloOfJperioIsBelievedOnlyIfTheEdgesAreCopies(t *testing.T) {
	withHalo := domain.Topology{CyclicX: true, Rim: true}
	const text = "&namcfg jperio = 1 /"
	wantEqual(t, "copies", allWet(copiesOf(withHalo)).withNamelist(text).open(t, "").Meshes[0].Topology, withHalo)
	run := allWet(distinct).withNamelist(text).open(t, "")
	wantWarning(t, run, "its edges are no copies")
	wantEqual(t, "none", run.Meshes[0].Topology, domain.Topology{CyclicX: true})
}

func TestTheSettingsComeBeforeTheAttributesOfTheMesh(t *testing.T) {
	s := allWet(distinct)
	s.mesh().Set("Iperio", 1).Set("NFold", 1).Set("NFtype", "F")
	wantEqual(t, "attributes", s.open(t, "").Meshes[0].Topology, domain.Topology{CyclicX: true, Fold: domain.FoldF})
	wantEqual(t, "settings", s.open(t, "topology: {cyclic: y}").Meshes[0].Topology, domain.Topology{CyclicY: true})
	s.mesh().Set("NFtype", "-")
	s.wantRefusal(t, "", "NFtype is neither T nor F")
}

func TestOnlyTheColumnsThatNEMOSumsCount(t *testing.T) {
	s := allWet(distinct)
	*s.mesh().Add("tmaskutil", surfaceDims, 1).At(3, 4) = 0
	wantEqual(t, "columns", s.open(t, "").Meshes[0].Surface.Count(), grid.Columns()-1)
}

// wantWholeTemperature compares the temperature of a run's first state with that of a whole file, on the first level.
func wantWholeTemperature(t *testing.T, run *ocean.Run, whole *testfiles.File) {
	t.Helper()
	s := run.Series[0]
	plane, err := field.ReadPlane(run.NewReader(), s.States[0].FirstTracer(), grid)
	if err != nil {
		t.Fatal(err)
	}
	if want := whole.Var("thetao").Values[:grid.Columns()]; !slices.Equal(plane.Data, want) {
		t.Errorf("the temperature is %v, want %v", plane.Data, want)
	}
}

func TestTilesArePlacedByTheirDomainAttributes(t *testing.T) {
	// The south-west quarter is land, and has no rank.
	boxes := []domain.Box{{I0: 6, I1: 12, J1: 4}, {I1: 6, J0: 4, J1: 8}, {I0: 6, I1: 12, J0: 4, J1: 8}}
	whole := newScene().output()
	tiled := func() scene {
		s := scene{files: whole.Tiles("A_1d_grid_T", grid, 1, boxes)}
		s.files[meshName] = newScene().mesh()
		return s
	}
	wantWholeTemperature(t, tiled().open(t, ""), whole)

	for phrase, spoil := range map[string]func(*testfiles.File){
		"DOMAIN_position_first is missing": func(f *testfiles.File) { f.Set("DOMAIN_position_first", -1, 1) },
		"DOMAIN_number is missing":         func(f *testfiles.File) { delete(f.Attrs, "DOMAIN_number") },
		"do not agree with the file's":     func(f *testfiles.File) { f.Set("DOMAIN_position_last", 3, 3) },
	} {
		s := tiled()
		spoil(s.files["A_1d_grid_T_0001.nc"])
		s.wantRefusal(t, "", phrase)
	}

	rebuilt := newScene()
	rebuilt.output().Attrs = tiled().files["A_1d_grid_T_0000.nc"].Attrs
	wantWholeTemperature(t, rebuilt.open(t, ""), whole)
}

func TestTilesOfXIOSArePlacedByTheirOffsets(t *testing.T) {
	s := newScene()
	whole := s.output()
	delete(s.files, outputName)
	for rank := range 2 {
		tile := whole.Slice("y", 4*rank, 4*rank+4)
		tile.Set("ibegin", 0).Set("jbegin", 4*rank).Set("ni", grid.Nx).Set("nj", 4)
		s.files[fmt.Sprintf("A_1d_grid_T_%d.nc", rank)] = tile
	}
	wantWholeTemperature(t, s.open(t, ""), whole)
	delete(s.files, "A_1d_grid_T_1.nc")
	s.wantRefusal(t, "", "no file holds the wet column")
}
