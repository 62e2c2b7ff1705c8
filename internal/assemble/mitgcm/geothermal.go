package mitgcm

import (
	"cmp"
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
	p := jobs[0]
	path, valueType := p.text("data", geothermalFlux), store.Float32
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.folder, path)
	}
	if p.number("readBinaryPrec", 32) == 64 {
		valueType = store.Float64
	}
	row := in.Names.Row(geothermalHeat)
	row.IfMissing = ocean.Gap{
		Why: "the geothermal heat is in no diagnostic, and " + path + " is missing", Remedy: "restore it",
	}
	if !isFile(path) {
		return nil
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
			row.IfMissing = ocean.Gap{Why: "the heat in " + path + " changes in time", Remedy: "keep it steady"}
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
