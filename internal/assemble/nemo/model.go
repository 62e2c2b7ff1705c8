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
			Input: func(stem string) bool { return isInputName(assemble.NewSetup(), stem) },
		},
		Headers: headerRules,

		Names: names, Conventions: conventions,
		Longitudes: append(slices.Clone(outputLongitudes), "glamt"),
		Latitudes:  append(slices.Clone(outputLatitudes), "gphit"),
		Processes:  processes,
		Constants:  hsb.NEMO(),
		Advice:     advice(),
		Faults:     faults,

		Ice: iceRules, PassiveProcess: passiveTracers, Trends: trends,

		MarkNests: markNests,
		IsInput:   func(in *assemble.Input, stem string) bool { return isInputName(in.Setup, stem) },

		Setup:    readSetup,
		Sort:     sortDataset,
		Restarts: groupRestarts,
		Mesh:     readMesh,
		Copies:   findCopies,
		Sampling: findWeightedMeans,
		Output:   adjustOutput,
		Rim:      findRim,
		Request:  request,

		AdjustTerms: noteUnwrittenTerms,
	}
}

// detect looks for a namelist, a log, a restart, a mesh, or a variable that XIOS or IOIPSL has labelled.
func detect(in *assemble.Input) bool {
	hasOwnText := func(dir string) bool {
		return slices.ContainsFunc(ownTexts, func(name string) bool { return firstFile(dir, "", name) != "" })
	}
	isOwn := func(d *assemble.Dataset) bool {
		for _, v := range d.Vars {
			if v.Writer != "" || v.SampledOncePerRecord {
				return true
			}
		}
		return isRestart(d) || isMesh(d)
	}
	return slices.ContainsFunc(in.Dirs, hasOwnText) ||
		slices.ContainsFunc(slices.Concat(in.NamedMesh, in.Around()), isOwn)
}

// dumpFileName matches the states that NEMO writes at its start, or when it crashes.
var dumpFileName = regexp.MustCompile(`(^|_)output\.(init|abort)`)

func isMesh(d *assemble.Dataset) bool { return meshKindOf(d) != notMesh }

func sortDataset(in *assemble.Input, d *assemble.Dataset) (use assemble.Use, reason string) {
	switch {
	case in.IsFurther && in.NamedMesh == nil && !slices.ContainsFunc(in.Around(), isMesh):
		return assemble.Skipped, "its nest has no mesh (" + in.Nest + "mesh_mask.nc)"
	case isRestart(d):
		return assemble.AsRestart, ""
	case isIceRestart(d) && in.Settings.Ice, isPassiveRestart(d) && in.Settings.WantedTracers() != nil:
		return assemble.AsPart, ""
	case !in.HasTracer(d) && isMesh(d):
		return assemble.AsMesh, ""
	}
	if reason := whyInput(d); reason != "" {
		return assemble.Skipped, reason
	}
	return assemble.AsOutput, ""
}
