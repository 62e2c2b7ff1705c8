package catalog

import (
	"path/filepath"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/mpp"
)

func TestFilesThatNoModelClaimsAreStillRead(t *testing.T) {
	o := testfiles.NewOcean(domain.Grid{Nx: 8, Ny: 6, Nz: 4}, 1)
	o.Output.Add("areacello", []store.Dim{o.Y, o.X}, 1e8)
	dir := t.TempDir()
	hasNativeMesh := func() bool {
		run, err := assemble.Open(t.Context(), []string{dir}, assemble.Options{Catalog: Default(), Comm: mpp.Single{}})
		if err != nil {
			t.Fatal(err)
		}
		defer run.Close()
		return run.Series[0].Mesh.Native
	}
	o.Output.Save(t, filepath.Join(dir, "output.nc"))
	if hasNativeMesh() {
		t.Error("output alone has a model's own mesh")
	}
	o.Mesh.Save(t, filepath.Join(dir, "mesh_mask.nc"))
	if !hasNativeMesh() {
		t.Error("a mesh_mask is not read as a model's own mesh")
	}
}
