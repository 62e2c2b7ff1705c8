// Package cf reads files that no model's own package claims, by the CF conventions.
// That covers CMIP archives, products on regular grids, and the contents of POP, ROMS and CROCO.
//
// Other models' packages build on it. They take the rows of their tracers from
// [Row], the units of their fluxes from its tables, and a mesh for output that
// comes with none from [ReadMesh].
package cf

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// Model returns the model of last resort, which claims any files.
//
// It takes another model's names of variables and processes, so that it knows those in files that have lost
// all other signs of that model, and so that the settings have the same keys. It takes none of its conventions.
func Model(named *assemble.Model) *assemble.Model {
	return &assemble.Model{
		Detect: func(*assemble.Input) bool { return true },
		Files:  assemble.FileRules{Mesh: meshFileName},
		Headers: assemble.HeaderRules{
			Flat:       slices.Concat(Longitudes, Latitudes, []string{wetColumns, seaShare}),
			WithLevels: []string{formulaThickness},
			Lists:      []string{levelThicknesses, "rho_sw", "cp_sw", "rho0"},
			Attrs:      []string{foreignGrid, whyNoThickness},
			Restate:    restate,
			Dialect:    field.Dialect{NominalAxes: hasNominalAxes},
			Examine:    examine,
		},
		Constants: defaultConstants,
		Advice:    advice(),
		Setup:     learnConstants,
		Prepare:   useFormulas,
		Mesh:      ReadMesh,
		Copies:    FindCopies,
		Output:    AdjustForeignOutput,

		Further: named.Further, Names: named.Names, Conventions: named.Conventions,
		Longitudes: named.Longitudes, Latitudes: named.Latitudes,
		Processes: named.Processes, Request: named.Request, Ice: named.Ice,
	}
}

// defaultConstants are a usual density of sea water, and the heat capacity of TEOS-10.
var defaultConstants = hsb.Constants{Rho0: 1026, Cp: 3991.86795711963}

func advice() ocean.Advice {
	a := ocean.PlainAdvice()
	a.SignHint = "CMIP6 has water fluxes inward, but some models write them outward"
	a.UnknownProcesses.Remedy = "list the processes in the settings (processes: {runoff: false})"
	return a
}

// AdjustForeignOutput is an [assemble.Model.Output] for a series that may be from any model.
func AdjustForeignOutput(o *assemble.Output) error {
	SettleRunoffHeat(o)
	o.OnlyContents = onlyContents(o)
	if !o.TracerRecords[0].Set.Recognised {
		o.NoteDefaultConstants()
	}
	return nil
}

// NamesItsModel reports whether a dataset says that it is from some model, which may be any.
func NamesItsModel(d *assemble.Dataset) bool { return d.Identity.Source != "" || d.Marks[isFromMOM6] }

// meshFileName matches the files that hold the fixed fields of CMIP, MOM6 and MITgcm.
var meshFileName = regexp.MustCompile(`(?i)areacello|_o?fx_|static|^(ocean_)?grid\.|geometry`)

// examine recognises the files that CMOR has written for CMIP, and reads which simulation a file is of.
func examine(h *assemble.Header, file *store.Dataset) {
	h.Archived = file.Attrs.Text("mip_era") != "" || file.Attrs.Text("cmor_version") != ""
	h.Identity = identityOf(h.Stem(), file.Attrs)
	h.Lineage = lineageOf(h.Identity, file)
	markMOM6(h, file)
}

// hasNominalAxes recognises MOM's tripolar grid, whose axes are labelled in degrees.
func hasNominalAxes(attrs store.Attrs, x store.Dim) bool {
	isMOMAxis := x.Name == "xh" || x.Name == "xt_ocean"
	return strings.Contains(attrs.Text("coordinates"), "geolon") ||
		isMOMAxis && strings.Contains(attrs.Text("cell_measures"), "area")
}
