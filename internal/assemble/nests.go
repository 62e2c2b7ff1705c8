package assemble

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A model may run finer grids inside its outermost one, and write the files of all into one directory. Each
// such nest has a setup and a mesh of its own. It gets an [Input] of its own, which holds only its datasets.

// readSetups reads the setup of each grid that has states among the files. The input itself becomes that of the
// first grid, and the inputs of the others are put among its parts.
func readSetups(in *Input, c Catalog) error {
	in.Setup = NewSetup() // The datasets are sorted to find the experiments, before any setup has been read.
	if in.Model.MarkNests != nil {
		in.Model.MarkNests(in)
	}
	whole, grids := *in, gridsOf(in, c)
	if len(grids) == 1 && grids[0] == "" {
		if parts := splitByExperiment(whole.within(""), c); parts != nil {
			return readSetupsOfExperiments(in, parts)
		}
	}
	for _, d := range whole.Sets {
		if !slices.Contains(grids, d.Nest) {
			in.Run.Skipped.Add(d.Label(), "of another grid, which has no series among the files")
		}
	}
	*in = *whole.within(grids[0])
	if err := readSetup(in); err != nil {
		return err
	}
	for _, name := range grids[1:] {
		nest := whole.within(name)
		nest.IsFurther = true
		// A mesh that the user names is that of the first grid, unless its name or a choice of series says otherwise.
		if len(nest.NamedMesh) > 0 && !strings.HasPrefix(nest.NamedMesh[0].Name, name) && in.Settings.From == "" {
			nest.NamedMesh = nil
		}
		if err := readSetup(nest); err != nil {
			return err
		}
		in.parts = append(in.parts, nest)
	}
	return nil
}

// gridsOf returns the names of the grids that have states. If none has, it returns the first
// that has a mesh, or else any file.
func gridsOf(in *Input, c Catalog) (grids []string) {
	for _, d := range in.Sets {
		if in.HasTracer(d) || slices.ContainsFunc(d.Paths, c.namesRestart) {
			grids = append(grids, d.Nest)
		}
	}
	slices.Sort(grids)
	switch {
	case grids != nil:
		return slices.Compact(grids)
	case len(in.Sets) == 0:
		return []string{""}
	}
	candidates := slices.DeleteFunc(slices.Clone(in.Sets), func(d *Dataset) bool { return !c.namesMesh(d.Name) })
	if len(candidates) == 0 {
		candidates = in.Sets
	}
	return []string{slices.MinFunc(candidates, func(a, b *Dataset) int { return strings.Compare(a.Nest, b.Nest) }).Nest}
}

// within returns a copy of the input that has only the datasets of one grid.
func (in *Input) within(nest string) *Input {
	isOfAnother := func(d *Dataset) bool { return d.Nest != nest }
	part := *in
	part.Nest = nest
	part.Sets = slices.DeleteFunc(slices.Clone(in.Sets), isOfAnother)
	part.Beside = slices.DeleteFunc(slices.Clone(in.Beside), isOfAnother)
	return &part
}

// streamsOfAllGrids returns the streams that will be series, with those of the first grid first.
func streamsOfAllGrids(in *Input, c Catalog) []*Stream {
	streams := sortIntoStreams(in, c)
	for _, nest := range in.parts {
		files := cmp.Or(nest.Nest, nest.experiment+"_") + "*"
		if nest.Setup.TimeStep.Known() {
			in.Run.Choices.Add("time step of "+files, "%g s (%s)",
				nest.Setup.TimeStep.Value, nest.Setup.TimeStep.Source)
		}
		in.Run.Choices.Add("processes of "+files, "%s", nest.Setup.describeProcesses())
		for _, stream := range sortIntoStreams(nest, c) {
			markAsNested(stream, nest.Nest)
			streams = append(streams, stream)
		}
	}
	if in.parts != nil {
		nameSeries(streams)
	}
	return streams
}

// markAsNested makes a stream's series say which nest it is of.
func markAsNested(stream *Stream, nest string) {
	read := stream.Read
	stream.Read = func(s *Stream) (*ocean.Series, error) {
		series, err := read(s)
		if err == nil {
			series.Nest = nest
		}
		return series, err
	}
}
