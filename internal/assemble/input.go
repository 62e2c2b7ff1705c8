package assemble

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/sweep"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// An Input is a run while it is being put together. It is what a [Model] works on.
type Input struct {
	Context  context.Context
	Settings namelist.Settings
	Run      *ocean.Run // as far as it is known

	Listings  *Listings  // of the folders that have been looked in
	Dirs      []string   // the directories of the paths, in order of name
	Sets      []*Dataset // the datasets at the paths
	Beside    []*Dataset // likely meshes and restarts in the same directories
	NamedMesh []*Dataset // the datasets that the user named as the mesh

	// These are set once the model is known.
	Model *Model
	Names *Vocabulary
	Setup *Setup
	Nest  string // the grid that the datasets and the setup are of; see [Header.Nest]
	// IsFurther says that the grid is not the first of those that have series.
	IsFurther bool

	// All ranks must make the same reads with these.
	Reader  *field.Reader
	Sweeper *sweep.Sweeper

	passive    map[*ocean.Quantity]*passiveTracer
	named      map[string]bool   // the files that the paths name, other than through their directory
	termFiles  map[Role]*Dataset // the files that the settings name for some terms
	parts      []*Input          // those of the other grids or experiments that have series
	experiment string            // "" unless the folders hold several
	headers    *headerReader
	progress   Progress
	meshes     map[*Dataset]*ocean.Mesh
	meshSets   map[*ocean.Mesh][]*Dataset
	streams    []*Stream // all that can be series, chosen or not
}

// Progress is told how far a stage of the work has come, from 0 to 1. It may be
// called from any goroutine.
type Progress func(stage string, done float64)

// Warn records a warning about the run.
func (in *Input) Warn(format string, args ...any) { in.Run.Warnings.Add(format, args...) }

// Scheme returns the time scheme of the input's experiment. A nest has that of its parent.
func (in *Input) Scheme() ocean.Scheme {
	if in.IsFurther {
		return in.Run.Scheme
	}
	return in.Setup.Scheme.Value
}

// Around returns the datasets at the paths, and then those beside them.
func (in *Input) Around() []*Dataset { return slices.Concat(in.Sets, in.Beside) }

// IsNamed reports whether the paths name a dataset's file, and not only its directory.
func (in *Input) IsNamed(d *Dataset) bool { return in.named[d.Path] }

// ParameterFolders returns those that may hold the run's parameter files, given a test for one that does. They are the
// folders of the paths or, if none of those passes, the ones just above them.
func (in *Input) ParameterFolders(holdsAny func(folder string) bool) []string {
	var above []string
	for _, dir := range in.Dirs {
		above = append(above, filepath.Join(dir, ".."))
	}
	for _, folders := range [][]string{in.Dirs, slices.Compact(above)} {
		found := slices.DeleteFunc(slices.Clone(folders), func(f string) bool { return !holdsAny(f) })
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

// CheckTiles returns the error of the first dataset whose tiles make no whole, unless the settings choose a series.
func (in *Input) CheckTiles() error {
	for _, d := range slices.Concat(in.NamedMesh, in.Sets) {
		if d.Err != nil && len(d.Vars) > 0 && in.Settings.From == "" {
			return d.Err
		}
	}
	return nil
}

// HasTracer reports whether a dataset has the tracer of any quantity, with levels.
func (in *Input) HasTracer(d *Dataset) bool { return in.Names.firstTracer(d.Header) != nil }

// SetsOf returns the datasets that a mesh was read from.
func (in *Input) SetsOf(m *ocean.Mesh) []*Dataset { return in.meshSets[m] }

// SharedMesh builds the mesh of a dataset when it is first asked for, so that several series can share it.
func (in *Input) SharedMesh(d *Dataset, build func() (*ocean.Mesh, error)) (*ocean.Mesh, error) {
	if in.meshes[d] == nil {
		m, err := build()
		if err != nil {
			return nil, err
		}
		in.meshes[d] = m
	}
	return in.meshes[d], nil
}
