// Package nemo knows NEMO, from version 3.6 to 5.0: its names, namelists, meshes and
// restarts, the output of XIOS and IOIPSL, and the ways in which it does not conserve.
package nemo

import (
	"regexp"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/assemble"
)

// Model returns NEMO, for a catalog.
func Model() *assemble.Model {
	return &assemble.Model{
		Detect: detect,
		Files: assemble.FileRules{
			Mesh: meshFileName, Restart: restartFileName, Dump: dumpFileName, MeshPart: meshPart,
		},
		Headers: headerRules,

		Names: names, Conventions: conventions,
		Longitudes: append(slices.Clone(outputLongitudes), "glamt"),
		Latitudes:  append(slices.Clone(outputLatitudes), "gphit"),
		Processes:  processes,
		Constants:  hsb.NEMO(),
		Advice:     advice(),
		Faults:     faults,

		Setup:    readSetup,
		Sort:     sortDataset,
		Restarts: groupRestarts,
		Mesh:     readMesh,
		Copies:   findCopies,
		Sampling: findWeightedMeans,
		Output:   adjustOutput,
		Request:  request,
	}
}

// detect looks for a namelist, a log, a restart, a mesh, or a variable that XIOS or IOIPSL has labelled.
func detect(in *assemble.Input) bool {
	hasOwnText := func(dir string) bool { return namelistsIn(dir) != nil || logIn(dir) != "" }
	isOwn := func(d *assemble.Dataset) bool {
		for _, v := range d.Vars {
			if v.Writer != "" || v.SampledOncePerRecord {
				return true
			}
		}
		return isRestart(d) || meshKindOf(d) != notMesh
	}
	return slices.ContainsFunc(in.Dirs, hasOwnText) ||
		slices.ContainsFunc(slices.Concat(in.NamedMesh, in.Around()), isOwn)
}

// dumpFileName matches the states that NEMO writes at its start, or when it crashes.
var dumpFileName = regexp.MustCompile(`(^|_)output\.(init|abort)`)

func sortDataset(in *assemble.Input, d *assemble.Dataset) (use assemble.Use, reason string) {
	switch {
	case isRestart(d):
		return assemble.AsRestart, ""
	case len(in.Sets) > 1 && isInputFile(in.Setup, d):
		return assemble.Skipped, "the namelist has it as an input"
	case !in.HasTracer(d) && meshKindOf(d) != notMesh:
		return assemble.AsMesh, ""
	}
	return assemble.AsOutput, ""
}

var nestPrefix = regexp.MustCompile(`^\d{1,2}_`)

// nestOf returns the prefix of the files of an AGRIF zoom, such as "1_", or "".
func nestOf(d *assemble.Dataset) string { return nestPrefix.FindString(d.Name) }
