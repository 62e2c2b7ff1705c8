package audit_test

import (
	"fmt"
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
