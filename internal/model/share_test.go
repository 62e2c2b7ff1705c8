package model_test

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/model"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/mpp"
	"github.com/hsbdiag/hsbdiag/namelist"
)

func TestPlanesThatShareChunksAreReadOneAtATime(t *testing.T) {
	const ranks = 4
	for recordsInChunk, want := range map[int]float64{1: ranks, ranks: 1} {
		o, dir := testfiles.NewOcean(domain.Grid{Nx: 8, Ny: 8, Nz: 3}, ranks), t.TempDir()
		o.Mesh.Save(t, filepath.Join(dir, "mesh_mask.nc"))
		o.Output.SaveAs(t, filepath.Join(dir, "grid_T.nc"), testfiles.Storage{Format: netcdf.NetCDF4, Chunk: map[string]int{"time": recordsInChunk, "y": 2}, Deflate: 1})
		run, err := model.Open(t.Context(), mpp.Single{}, []string{dir}, namelist.Settings{}, nil)
		if err != nil {
			t.Fatal(err)
		}
		var fields []model.Field
		for _, s := range run.Series[0].States {
			fields = append(fields, s.Temperature)
		}
		if err := mpp.Run(ranks, func(comm mpp.Comm) error {
			s, held, most := model.NewSweeper(1), 0.0, 0.0
			s.Comm, s.Progress = comm, func(passes float64) { held += passes }
			err := s.Planes(t.Context(), o.Grid, fields, func([]float64) error {
				held, most = held-1, max(most, held)
				return nil
			})
			if math.Round(most) != want {
				t.Errorf("with %d records to a chunk, %v planes are read at once, want %v", recordsInChunk, most, want)
			}
			return err
		}); err != nil {
			t.Error(err)
		}
		run.Close()
	}
}
