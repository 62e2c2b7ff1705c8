package audit_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// The ocean's south-west quarter is land, and so wide that whole bands lie in it.
func TestWaterFarInsideTheMeshsLandIsNoticedOnAnyThreads(t *testing.T) {
	for _, level := range []int{0, 2} {
		ocean := testfiles.NewOcean(domain.Grid{Nx: 160, Ny: 140, Nz: 4}, 1)
		*ocean.Output.Var("so").At(0, level, 3, 3) = 35
		dir := saveInSmallChunks(t, ocean)
		for _, threads := range []int{1, 3, 16} {
			result := audittest.Run(t, fmt.Sprint("threads: ", threads), dir)
			audittest.Warned(t, result.Warnings, "so has sea water in cells that the mesh")
		}
	}
}

func TestATileThatWasLeftOutDoesNotHideThatLandIsFlooded(t *testing.T) {
	g, dir := domain.Grid{Nx: 40, Ny: 30, Nz: 4}, t.TempDir()
	ocean := testfiles.NewOcean(g, 1)
	ocean.SetLand(35, "so")
	ocean.Mesh.Save(t, filepath.Join(dir, "mesh_mask.nc"))
	withWater := []domain.Box{{I0: 20, I1: 40, J1: 15}, {I1: 20, J0: 15, J1: 30}, {I0: 20, I1: 40, J0: 15, J1: 30}}
	for name, tile := range ocean.Output.Tiles("grid_T", g, 0, withWater) {
		tile.Save(t, filepath.Join(dir, name))
	}
	if warnings := fmt.Sprint(audittest.Run(t, "", dir).Warnings); strings.Contains(warnings, "sea water") {
		t.Error(warnings)
	}
}
