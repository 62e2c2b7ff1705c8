// Package cf reads files that no model's own package claims, by the CF conventions.
// That covers CMIP archives, products on regular grids, and the output of MOM6 and MITgcm.
//
// Other models' packages build on it. They take the rows of their tracers from
// [Row], the units of their fluxes from its tables, and a mesh for output that
// comes with none from [ReadMesh].
package cf

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// Model returns the model of last resort, which claims any files.
//
// CF does not say what a model's constants are, which fluxes make up its budget, or
// which columns are copies. For those, and for its advice, this takes the assumed model's.
func Model(assumed *assemble.Model) *assemble.Model {
	return &assemble.Model{
		Detect: func(*assemble.Input) bool { return true },
		Files:  assemble.FileRules{Mesh: meshFileName},
		Headers: assemble.HeaderRules{
			Flat:    slices.Concat(Longitudes, Latitudes),
			Lists:   []string{levelThicknesses},
			Dialect: field.Dialect{NominalAxes: hasNominalAxes},
			Examine: markArchived,
			Place:   refuseFMSPieces,
		},
		Mesh: ReadMesh,

		Further: assumed.Further, Names: assumed.Names, Conventions: assumed.Conventions,
		Longitudes: assumed.Longitudes, Latitudes: assumed.Latitudes,
		Processes: assumed.Processes, Constants: assumed.Constants, Copies: assumed.Copies,
		Advice: assumed.Advice, Faults: assumed.Faults, Request: assumed.Request,
	}
}

// meshFileName matches the files that hold the fixed fields of CMIP, MOM6 and MITgcm.
var meshFileName = regexp.MustCompile(`(?i)areacello|_o?fx_|static|^(ocean_)?grid\.|geometry`)

// markArchived recognises the files that CMOR has written for CMIP.
func markArchived(h *assemble.Header, file *store.Dataset) {
	h.Archived = file.Attrs.Text("mip_era") != "" || file.Attrs.Text("cmor_version") != ""
}

// hasNominalAxes recognises MOM's tripolar grid, whose axes are labelled in degrees.
func hasNominalAxes(attrs store.Attrs, x store.Dim) bool {
	isMOMAxis := x.Name == "xh" || x.Name == "xt_ocean"
	return strings.Contains(attrs.Text("coordinates"), "geolon") ||
		isMOMAxis && strings.Contains(attrs.Text("cell_measures"), "area")
}

// refuseFMSPieces keeps one rank's piece of a MOM file from being read as a whole ocean.
func refuseFMSPieces(h *assemble.Header, file *store.Dataset) error {
	pieces, _ := file.Attrs.Number("NumFilesInSet")
	if pieces > 1 && len(h.Vars) > 0 && !strings.HasSuffix(h.Path, ".nc") {
		return fmt.Errorf("%s: it is one of %g pieces written by FMS, which are not read in place; "+
			"join them with mppnccombine", h.Path, pieces)
	}
	return nil
}
