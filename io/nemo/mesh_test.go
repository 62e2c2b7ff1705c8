package nemo

import (
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

func TestMeshHasTheValuesOfItsFile(t *testing.T) {
	file := load(t, fullRun, "mesh_mask.nc")
	mesh := readMesh(t, open(t, testfiles.Path(fullRun+"/mesh_mask.nc")))
	grid := domain.Grid{Nx: 24, Ny: 16, Nz: 7}
	if mesh.Grid != grid || mesh.Topology != (domain.Topology{CyclicX: true, Fold: domain.FoldT}) {
		t.Fatalf("the mesh is %v and %v", mesh.Grid, mesh.Topology)
	}
	isInterior := func(i, j, _ int) bool { return j < 15 || i <= 12 } // The rest of the last row is a mirror image.
	isWet := func(i, j, k int) bool { return isInterior(i, j, 0) && *file.Var("tmask").At(0, k, j, i) == 1 }
	if !reflect.DeepEqual(mesh.Interior, domain.MaskWhere(grid.Surface(), isInterior)) {
		t.Error("the interior is not the grid less the copies on the fold")
	}
	if !reflect.DeepEqual(mesh.Wet, domain.MaskWhere(grid, isWet)) {
		t.Error("the wet cells are not those of tmask in the interior")
	}
	expectWetValues(t, "the thickness", mesh.Thickness, mesh.Wet, file.Var("e3t_0").Values, 0)
	for c, area := range mesh.Area.Data {
		expectNear(t, "the area", area, file.Var("e1t").Values[c]*file.Var("e2t").Values[c], 0)
	}
	for c, wet := range mesh.Wet.Columns().Packed(0) {
		if wet != 0 {
			expectNear(t, "the longitude", mesh.Lon.Data[c], file.Var("glamt").Values[c], 0)
			expectNear(t, "the latitude", mesh.Lat.Data[c], file.Var("gphit").Values[c], 0)
		}
	}
}

func TestMeshesHaveTheModelsArea(t *testing.T) {
	for _, c := range []struct {
		run, files string
		fold       domain.Fold
		rim        bool
	}{
		{fullRun, "", domain.FoldT, false},
		{"nemo-5.0/full_T_5rank", "mesh_mask_*.nc", domain.FoldT, false},
		{"nemo-5.0/bench_T", "domain_cfg_out.nc", domain.FoldT, false},
		{"nemo-4/v42_bench_ffold_1rank", "", domain.FoldF, false},
		{haloFoldRun, "mesh_mask_*.nc", domain.FoldT, true},
		{ioipslRun, "", domain.NoFold, true},
	} {
		mesh := readMesh(t, open(t, filepath.Join(testfiles.Path(c.run), c.files)))
		if mesh.Topology.Fold != c.fold || mesh.Topology.Rim != c.rim {
			t.Errorf("%s is %v", c.run, mesh.Topology)
		}
		wet := domain.NewField(mesh.Grid.Surface(), 0.0)
		for n, levels := range mesh.Wet.Columns().Packed(0) {
			wet.Data[n] = float64(min(levels, 1))
		}
		want := modelNumbers(t, c.run, 1)["surf_tot"]
		expectNear(t, "the area of "+c.run, integral(mesh.Area, wet), want, 1e-15*want)
	}
}

func TestFillValuesOfAMesh(t *testing.T) {
	dir := testfiles.CopyRun(t, fullRun, "mesh_mask.nc")
	wet := readMesh(t, open(t, dir)).Wet
	land := slices.Index(wet.Columns().Packed(0), 0)
	sea := slices.IndexFunc(wet.Packed(0), func(levels uint8) bool { return levels&domain.LevelBit(0) != 0 })
	testfiles.Edit(t, dir, "mesh_mask.nc", func(f *testfiles.File) {
		f.Var("e1t").Values[land] = 1e20
		f.Var("e3t_0").Values[land] = math.NaN()
		f.Var("glamt").Values[sea] = 1e20
	})
	mesh := readMesh(t, open(t, dir))
	if mesh.Area.Data[land] != 0 || mesh.Thickness.Data[land] != 0 || !math.IsNaN(mesh.Lon.Data[sea]) {
		t.Errorf("got %g m2, %g m and %g degrees", mesh.Area.Data[land], mesh.Thickness.Data[land], mesh.Lon.Data[sea])
	}

	testfiles.Edit(t, dir, "mesh_mask.nc", func(f *testfiles.File) { f.Var("e3t_0").Values[sea] = 1e20 })
	_, err := open(t, dir).ReadMesh(t.Context(), "")
	expectError(t, err, "mesh_mask.nc: variable e3t_0", "fill value")
}

func TestWhatAMeshLacksIsAbsent(t *testing.T) {
	dir := testfiles.CopyRun(t, fullRun, "mesh_mask.nc")
	testfiles.Edit(t, dir, "mesh_mask.nc", func(f *testfiles.File) {
		f.Drop("e3t_0", "e3t_1d", "glamt", "gphit", "nav_lon", "nav_lat")
	})
	mesh := readMesh(t, open(t, dir))
	if mesh.Thickness.Data != nil || mesh.Lon.Data != nil || mesh.Lat.Data != nil || mesh.Wet.Count() == 0 {
		t.Errorf("the thickness is %v and the positions are %v", mesh.Thickness.Grid, mesh.Lon.Grid)
	}
}

func TestEachSeriesHasItsOwnMesh(t *testing.T) {
	restarts := testfiles.CopyRun(t, haloFoldRun)
	output := testfiles.CopyRun(t, fullRun, "mesh_mask.nc", snapshots)
	run := open(t, restarts, output)
	_, err := run.ReadMesh(t.Context(), "")
	expectError(t, err, "different meshes", "restart, 6h_budget_T")
	for series, width := range map[string]int{"restart": 20, "budget_T": 24} {
		mesh, err := run.ReadMesh(t.Context(), series)
		must(t, err)
		if mesh.Grid.Nx != width {
			t.Errorf("the mesh of %s is %v", series, mesh.Grid)
		}
	}
}
