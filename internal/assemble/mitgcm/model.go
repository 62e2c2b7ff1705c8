// Package mitgcm knows MITgcm: its diagnostics, dumps, pickups and grid, in MDS or in the NetCDF of its package mnc,
// and its parameter files and standard output.
package mitgcm

import (
	"path/filepath"
	"regexp"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// Model returns MITgcm, for a catalog.
func Model() *assemble.Model {
	return &assemble.Model{
		Detect:  detect,
		Files:   assemble.FileRules{Mesh: gridFileName, Subfolders: foldersOfMNC},
		Headers: headerRules,

		Names: names, Processes: processes,
		Longitudes: []string{"XC"}, Latitudes: []string{"YC"},
		Constants: defaultConstants,
		Advice:    advice(),

		SharesFluxes: true, ClosesLinearSurface: true,

		Setup:   readSetup,
		Prepare: prepare,
		Sort:    sortDataset,
		Mesh:    readMesh,
		Copies:  findTopology,
		Output:  adjustOutput,
		Request: request,
	}
}

// defaultConstants are the defaults of rhoConst and HeatCapacity_Cp.
var defaultConstants = hsb.Constants{Rho0: 999.8, Cp: 3994}

var (
	gridFileName = regexp.MustCompile(`^(RAC|hFacC|DRF|XC|YC|DXG|DYG)(\.\d{3}\.\d{3})?(\.data|\.meta)?$`)
	mncFolder    = regexp.MustCompile(`^mnc.*_\d{4}$`)
)

// foldersOfMNC returns those that the package mnc has made within a folder, one for each process.
func foldersOfMNC(folder string, listings *assemble.Listings) (folders []string) {
	entries, _ := listings.ReadDir(folder) // An error is reported when its files are looked for.
	for _, entry := range entries {
		if entry.IsDir() && mncFolder.MatchString(entry.Name()) {
			folders = append(folders, filepath.Join(folder, entry.Name()))
		}
	}
	return folders
}

func detect(in *assemble.Input) bool {
	return slices.ContainsFunc(in.Sets, func(d *assemble.Dataset) bool { return d.Marks[isOwn] })
}

func sortDataset(_ *assemble.Input, d *assemble.Dataset) (use assemble.Use, reason string) {
	switch {
	case !d.Marks[isOwn]:
		return assemble.Skipped, "not written by MITgcm"
	case d.Marks[isUndated]:
		return assemble.Skipped, "it gives a step and no time, and the time step is not known; " +
			"give that in the settings (time-step: SECONDS)"
	case d.Marks[lacksLevels] && len(d.Vars) == 0:
		return assemble.Skipped, "only some of the levels"
	case len(d.Vars) == 0 || d.Lists[stepList] == nil && d.Lists[timesList] == nil && d.Vars[geothermalFlux] == nil:
		return assemble.AsMesh, ""
	}
	return assemble.AsOutput, ""
}

func advice() ocean.Advice {
	a := ocean.PlainAdvice()
	a.Model = "MITgcm"
	a.Parameters = "file data"
	a.Log = "standard output (output.txt or STDOUT.0000)"
	a.LinearSurface = "nonlinFreeSurf = 0"
	a.RestThickness = "hFacC and DRF"
	a.Positions = "XC and YC"
	a.Restart = "pickup"
	a.StateFiles = "dumps or diagnostics"
	a.MeshFiles = "RAC, hFacC and DRF, or grid.t001.nc"
	a.Areas = "RAC"
	a.Thicknesses = "hFacC and DRF"
	a.DefaultConstant = "MITgcm's default, not the run's own"

	a.AddToOutput = "add %s to data.diagnostics, as a mean"
	a.WriteSnapshots = "add snapshots of THETA, SALT and ETAN to data.diagnostics, with timePhase = 0"
	a.AlignSnapshots = "set timePhase = 0 for the snapshots in data.diagnostics"
	a.WriteFloat64 = "write them as float64 (writeBinaryPrec = 64 in data)"
	a.WriteAllFloat64 = "write them all as float64 (writeBinaryPrec = 64 in data)"
	a.WriteTransports = "add them to data.diagnostics (hsbdiag xios --transports prints the lines)"
	a.WriteTrends = "leave out --trends, as those of MITgcm are not read"

	a.UnknownProcesses = ocean.Gap{
		Term: "parameters", Why: "no parameter file says which fluxes the run had",
		Remedy: "put its standard output (output.txt or STDOUT.0000), or data and data.pkg, beside the files",
	}
	a.NoTransports.Why += " (ADVx_TH, DFxE_TH and the like)"
	a.NoTransports.Remedy = "add them to data.diagnostics"
	return a
}
