package mitgcm

import (
	"cmp"
	"crypto/sha256"
	"os"
	"path/filepath"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/mds"
)

// addGeothermalInput adds a dataset for the file that the model read its geothermal heat from. No diagnostic has that.
func (g *grid) addGeothermalInput(in *assemble.Input, jobs []*parameters) error {
	if in.Setup.Active[geothermal] == "" || len(jobs) == 0 || in.Names.Mapped(geothermalHeat) != "" {
		return nil
	}
	row := in.Names.Row(geothermalHeat)
	for _, p := range jobs {
		if path := p.geothermalPath(); path != "" && !isFile(path) {
			row.IfMissing = ocean.Gap{
				Why:    "the geothermal heat is in no diagnostic, and " + path + " is missing",
				Remedy: "put that file back",
			}
			return nil
		}
	}
	if len(jobs) > 1 && differ(jobs, (*parameters).geothermalDigest) {
		row.IfMissing = ocean.Gap{
			Why: "the jobs differ in their geothermal heat", Remedy: "check the folder of each job by itself",
		}
		return nil
	}
	p := jobs[0]
	path, valueType := p.geothermalPath(), store.Float32
	if p.number("readBinaryPrec", 32) == 64 {
		valueType = store.Float64
	}
	file, err := mds.OpenPlanes(path, in.Run.Pool, geothermalFlux, valueType, g.Nx, g.Ny)
	if err != nil {
		return err
	}
	v, err := field.NewScanner(file, nil, "").Variable(file.Vars[0], false)
	if err := cmp.Or(err, file.Close()); err != nil {
		return err
	}
	if p.isOn("periodicExternalForcing", false) { // Otherwise the model reads only the first plane.
		if isSteady, err := hasEqualRecords(in, v); !isSteady || err != nil {
			row.IfMissing = ocean.Gap{
				Why:    "the heat in " + path + " changes in time",
				Remedy: "test conservation in a run with steady geothermal heat",
			}
			return err
		}
	}
	v.Name, v.Records = filepath.Base(path), 1
	header := &assemble.Header{
		Path: path, Vars: map[string]*field.Variable{geothermalFlux: v}, Marks: map[string]bool{isOwn: true},
		Stream: assemble.StreamName{Kind: geothermalFlux},
	}
	in.Sets = append(in.Sets, &assemble.Dataset{Header: header, Name: v.Name, Paths: []string{path}})
	in.Run.Files = append(in.Run.Files, path)
	return nil
}

// geothermalPath returns "" if the job has no geothermal heat.
func (p *parameters) geothermalPath() string {
	path := p.text("data", geothermalFlux)
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.folder, path)
}

// geothermalDigest is the same for the jobs that have the same input.
func (p *parameters) geothermalDigest() [sha256.Size]byte {
	data, _ := os.ReadFile(p.geothermalPath()) // A job with no such heat has no file.
	return sha256.Sum256(data)
}

func hasEqualRecords(in *assemble.Input, v *field.Variable) (bool, error) {
	first, err := field.ReadPlane(in.Reader, v.Field(0), v.Grid)
	for n := 1; n < v.Records && err == nil; n++ {
		var other domain.Field[float64]
		other, err = field.ReadPlane(in.Reader, v.Field(n), v.Grid)
		if !slices.Equal(first.Data, other.Data) {
			return false, err
		}
	}
	return err == nil, err
}
