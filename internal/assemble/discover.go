package assemble

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/namelist"
)

// discover reads the header of every file that may matter, and fills in the datasets of the input.
func discover(in *Input, paths []string, headers *headerReader) error {
	c := headers.catalog
	list := newFileList(in, c)
	in.named = list.named
	named, err := list.expandAll(paths)
	if err != nil {
		return cmp.Or(reportSaved(in, list.saved), err)
	}
	if in.Settings.Mesh != "" {
		in.NamedMesh, err = readNamedMesh(in, headers)
		if err != nil {
			return err
		}
	}
	mayLeaveOut := func(path string) bool { return isUnwanted(in.Settings, c, path) }
	in.Sets, err = headers.readAll(list.unseen(named), mayLeaveOut)
	if err != nil {
		return err
	}
	below := list.unseen(list.searchBelow(foldersWithoutSeries(list, in.Sets, headers)))
	further, err := headers.readAll(below, mayLeaveOut)
	if err != nil {
		return err
	}
	in.Sets = append(in.Sets, further...)
	list.noteUnreadSubfolders()
	in.Dirs = slices.Sorted(maps.Keys(list.dirs))
	if len(named)+len(below) == 0 {
		return cmp.Or(reportSaved(in, list.saved), list.nothingFound(paths))
	}
	if err := reportSaved(in, slices.Concat(list.saved, headers.saved)); err != nil {
		return err
	}
	isNotNeeded := func(path string) bool { return in.Settings.Mesh != "" || !c.namesMesh(filepath.Base(path)) }
	in.Beside, err = headers.readAll(list.unseen(list.neighbours(in.Dirs)), isNotNeeded)
	return err
}

// foldersWithoutSeries returns those of the folders among the paths that hold no state of the ocean themselves.
// It leaves out any that another path lies in, since the user has then chosen among its parts.
func foldersWithoutSeries(list *fileList, sets []*Dataset, headers *headerReader) []string {
	c := headers.catalog
	hasOutput, hasRestarts, hasMesh := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, d := range sets {
		folder := filepath.Dir(d.Path)
		hasMesh[folder] = hasMesh[folder] || c.namesMesh(d.Name)
		switch {
		case c.namesInput(d.Name) || c.namesDump(d.Name):
		case c.namesRestart(filepath.Base(d.Path)):
			hasRestarts[folder] = true
		case headers.names.firstTracer(d.Header) != nil || d.whyNoTracer != "":
			hasOutput[folder] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(list.folders), func(folder string) bool {
		// Restarts are no series without a mesh.
		hasSeries := hasOutput[folder] || hasRestarts[folder] && (hasMesh[folder] || headers.in.NamedMesh != nil)
		return hasSeries || list.hasPathWithin(folder)
	})
}

// isUnwanted reports whether the settings show that a file is not wanted, so that it
// does not matter if it cannot be read.
func isUnwanted(settings namelist.Settings, c Catalog, path string) bool {
	switch name := filepath.Base(path); {
	case c.namesDump(name):
		return true
	case c.namesMesh(name):
		return settings.Mesh != ""
	}
	stem := c.stem(path)
	return !strings.Contains(stem, settings.From) && !strings.Contains(parseName(stem, nil).Kind, settings.From)
}

// An unreadFile is a file whose header could not be read.
type unreadFile struct {
	path string
	err  error
}

// putAside keeps the error of a file that may prove to be one of the model's inputs, and reports whether it did.
func (r *headerReader) putAside(path string, err error) bool {
	name := filepath.Base(path)
	if r.in.Context.Err() != nil || r.catalog.namesMesh(name) || r.catalog.namesRestart(name) {
		return false
	}
	r.unread = append(r.unread, unreadFile{path, err})
	return true
}

// checkUnread returns the error of the first file that was put aside and is no input of the model.
func checkUnread(in *Input, r *headerReader) error {
	canTell := len(in.Sets) > 0 && in.Setup != nil && in.Model.IsInput != nil
	for _, f := range r.unread {
		isInput := func(grid *Input) bool { return in.Model.IsInput(grid, r.catalog.stem(f.path)) }
		if !canTell || !isInput(in) && !slices.ContainsFunc(in.parts, isInput) {
			return f.err
		}
		in.Run.Skipped.Add(f.path, "an input of the model, which cannot be read")
	}
	return nil
}

// readNamedMesh reads the mesh that the settings name. One rank's file, or one part of
// a mesh, stands for all of them.
func readNamedMesh(in *Input, headers *headerReader) ([]*Dataset, error) {
	c := headers.catalog
	list := newFileList(in, c)
	files, err := list.expand(in.Settings.Mesh)
	if err != nil {
		return nil, fmt.Errorf("--mesh %w", err)
	}
	if len(files) == 1 {
		named, err := headers.read(files[0])
		if err != nil {
			return nil, err
		}
		mesh, isPart := c.meshPart(named.Stem())
		others, _ := list.filesIn(filepath.Dir(files[0])) // The named file is read even if this fails.
		for _, path := range others {
			stem, _, isTile := CutRankSuffix(c.stem(path))
			otherMesh, otherIsPart := c.meshPart(stem)
			if otherMesh == mesh && otherIsPart == isPart && isTile == named.Rank.Tiled && (isTile || isPart) {
				files = append(files, path)
			}
		}
	}
	sets, err := headers.readAll(list.unseen(files), func(string) bool { return false })
	return sets, cmp.Or(checkUnread(in, headers), err)
}
