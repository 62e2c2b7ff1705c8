// Package mom6 knows MOM6: its diagnostics, parameter files, geometry, restarts and own totals, and the pieces in
// which FMS writes them.
package mom6

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/assemble/cf"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// Model returns MOM6, for a catalog.
func Model() *assemble.Model {
	return &assemble.Model{
		Detect:  detect,
		Files:   assemble.FileRules{Subfolders: restartFolder},
		Headers: headerRules,

		Names: names, Conventions: conventions, Processes: processes, Trends: trends,
		Longitudes: cf.Longitudes, Latitudes: cf.Latitudes,
		Constants: defaultConstants,
		Advice:    advice(),

		SharesFluxes: true,

		Setup:    readSetup,
		Prepare:  prepare,
		Sort:     sortDataset,
		Mesh:     readMesh,
		Copies:   findTopology,
		Output:   adjustOutput,
		Complete: completeOutput,
		Totals:   findTotals,
		Request:  request,
	}
}

// defaultConstants are the defaults of RHO_0 and C_P.
var defaultConstants = hsb.Constants{Rho0: 1035, Cp: 3991.86795711963}

// detect looks for a file that MOM6 has written through FMS, or for one on its axes beside its parameters.
func detect(in *assemble.Input) bool {
	hasParameters := in.ParameterFolders(holdsParameters) != nil
	return slices.ContainsFunc(slices.Concat(in.Sets, in.NamedMesh), func(d *assemble.Dataset) bool {
		return d.Marks[isFromFMS] || hasParameters && (d.Marks[hasOwnAxes] || holdsTotals(d))
	})
}

// restartFolder returns the folder that a job has left its restarts in, if it has.
func restartFolder(folder string, listings *assemble.Listings) []string {
	folder = filepath.Join(folder, "RESTART")
	entries, _ := listings.ReadDir(folder) // Most folders have none.
	if slices.ContainsFunc(entries, func(e os.DirEntry) bool { return strings.Contains(e.Name(), "MOM.res") }) {
		return []string{folder}
	}
	return nil
}

func sortDataset(in *assemble.Input, d *assemble.Dataset) (use assemble.Use, reason string) {
	switch {
	case holdsTotals(d):
		return assemble.AsPart, ""
	case !d.Marks[hasOwnAxes] && in.HasTracer(d):
		return assemble.Skipped, "not on the axes of MOM6, so an input or the output of another model"
	case !d.Marks[isRestart]:
		return assemble.AsOutput, ""
	case d.Vars["Temp"] != nil && isPart(in, d.Vars["Temp"]):
		return assemble.Skipped, "a part of a restart, whose land cannot be told from its water"
	case findGeometry(in, d.Vars["Temp"]) == nil:
		return assemble.Skipped, "a restart, which has values on land, and so needs ocean_geometry.nc; " +
			"give that with --mesh"
	}
	return assemble.AsOutput, ""
}

func advice() ocean.Advice {
	a := ocean.PlainAdvice()
	a.Model = "MOM6"
	a.Parameters = allParameters
	a.Log = allParameters
	a.Positions = "geolon and geolat"
	a.Restart = "restart (MOM.res.nc, with ocean_geometry.nc)"
	a.StateFiles = "history files"
	a.MeshFiles = "ocean_geometry.nc or the static file"
	a.Areas = "areacello or Ah"
	a.Thicknesses = "thkcello, h or masscello"
	a.DefaultConstant = "MOM6's default, not the run's own"

	a.AddToOutput = "add %s to diag_table, as a mean"
	a.WriteMesh = "add ocean_geometry.nc"
	a.WriteSnapshots = "add snapshots of thetao, so and masscello to diag_table"
	a.WriteFloat64 = "write them as float64, with 1 in the last column of diag_table"
	a.WriteAllFloat64 = "write them all as float64, with 1 in the last column of diag_table"
	a.WriteTransports = "add them to diag_table (hsbdiag xios --transports prints the lines)"
	a.WriteTrends = "add the tendencies to diag_table (hsbdiag xios --trends prints the lines)"
	a.MendTransports += " (with neutral diffusion, the diffusive ones are taken to be halved, as MOM6 of 2025 has them)"

	a.UnknownProcesses = ocean.Gap{
		Term: "parameters", Why: "no parameter file says which fluxes the run had",
		Remedy: "put " + allParameters + " beside the files, " +
			"or list the processes in the settings (processes: {geothermal: false})",
	}
	a.NoTransports.Why += " (T_adx_2d, T_diffx_2d and the like)"
	a.NoTransports.Remedy = "add them to diag_table"
	return a
}
