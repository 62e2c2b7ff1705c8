package assemble

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// One top folder may hold several experiments, each in folders of its own and with its own parameter files and mesh.
// Like a nest, each then gets an [Input] of its own.

// splitByExperiment returns an input for each experiment that has folders of its own. Folders that are nobody's
// serve all. It returns nil unless there are several such experiments, and no others.
func splitByExperiment(in *Input, c Catalog) (parts []*Input) {
	foldersOf := foldersOfExperiments(in, c)
	if len(foldersOf) < 2 {
		return nil
	}
	// A folder is an experiment's own if it, or the nearest folder above it that holds any states, has only its states.
	holders := map[string][]string{}
	for experiment, folders := range foldersOf {
		for _, folder := range folders {
			for _, above := range foldersAbove(folder) {
				holders[above] = ocean.AppendNew(holders[above], experiment)
			}
		}
	}
	ownerOf := func(folder string) string {
		for _, above := range foldersAbove(folder) {
			if names := holders[above]; len(names) == 1 {
				return names[0]
			} else if len(names) > 1 {
				break
			}
		}
		return ""
	}
	for _, experiment := range slices.Sorted(maps.Keys(foldersOf)) {
		isShared := func(folder string) bool { return ownerOf(folder) != experiment }
		if slices.ContainsFunc(foldersOf[experiment], isShared) {
			return nil
		}
		isOthers := func(folder string) bool { return ownerOf(folder) != "" && isShared(folder) }
		liesInOthers := func(d *Dataset) bool { return isOthers(filepath.Dir(d.Path)) }
		part := *in
		part.experiment = experiment
		part.Dirs = slices.DeleteFunc(slices.Clone(in.Dirs), isOthers)
		part.Sets = slices.DeleteFunc(slices.Clone(in.Sets), liesInOthers)
		part.Beside = slices.DeleteFunc(slices.Clone(in.Beside), liesInOthers)
		parts = append(parts, &part)
	}
	return parts
}

// foldersAbove returns a folder and all that it lies in, the nearest first.
func foldersAbove(folder string) (above []string) {
	folder, _ = filepath.Abs(folder) // If this fails, so does all else.
	for above = []string{folder}; folder != filepath.Dir(folder); above = append(above, folder) {
		folder = filepath.Dir(folder)
	}
	return above
}

// foldersOfExperiments returns the folders that hold the states of each experiment that the names of the files show.
// Legs that follow one another are one experiment. An archive has none, as its experiments share their fixed fields.
func foldersOfExperiments(in *Input, c Catalog) map[string][]string {
	var restarts, outputs []*Dataset
	for _, d := range in.Sets {
		if use := in.useOf(d); use == AsRestart {
			restarts = append(restarts, d)
		} else if use == AsOutput && in.HasTracer(d) && !c.namesInput(d.Name) && d.Identity == (Identity{}) {
			outputs = append(outputs, d)
		}
	}
	streams := joinLegs(in.Names, GroupByName(outputs, func(d *Dataset) StreamName { return d.streamName(c) }))
	if restarts != nil {
		streams = append(streams, joinRestartsOfLegs(in.Model.Restarts(in, restarts), streams)...)
	}
	foldersOf := map[string][]string{}
	for _, s := range streams {
		for _, d := range s.Sets {
			if s.Experiment != "" {
				foldersOf[s.Experiment] = append(foldersOf[s.Experiment], filepath.Dir(d.Path))
			}
		}
	}
	return foldersOf
}

// readSetupsOfExperiments makes the input that of the first experiment which the settings may choose, and
// puts the others among its parts.
func readSetupsOfExperiments(in *Input, parts []*Input) error {
	isChosen := func(part *Input) bool {
		return in.Settings.From != "" && strings.HasPrefix(in.Settings.From, part.experiment+"_") ||
			part.experiment == in.Settings.From
	}
	if at := slices.IndexFunc(parts, isChosen); at > 0 {
		parts[0], parts[at] = parts[at], parts[0]
	}
	*in = *parts[0]
	parts[0] = in
	for _, part := range parts {
		if err := readSetup(part); err != nil {
			return err
		}
		first, own := in.Setup, part.Setup
		compare := func(name string, a, b Fact[float64]) error {
			if !a.Known() || !b.Known() || a.Value == b.Value {
				return nil
			}
			return fmt.Errorf("the experiments %s and %s differ in their %s (%.15g against %.15g), so they cannot "+
				"be read together; give the folder of one", in.experiment, part.experiment, name, a.Value, b.Value)
		}
		if err := cmp.Or(compare("rho0", first.Rho0, own.Rho0), compare("cp", first.Cp, own.Cp)); err != nil {
			return err
		}
		first.Rho0.Learn(own.Rho0.Value, own.Rho0.Source)
		first.Cp.Learn(own.Cp.Value, own.Cp.Source)
	}
	in.parts = parts[1:]
	return nil
}
