package assemble

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/output"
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
	in.Dirs = slices.Sorted(slices.Values(list.dirs))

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
	if err := reportSaved(in, slices.Concat(list.saved, headers.saved)); err != nil {
		return err
	}
	isNotNeeded := func(path string) bool { return in.Settings.Mesh != "" || !c.namesMesh(filepath.Base(path)) }
	in.Beside, err = headers.readAll(list.unseen(list.neighbours(in.Dirs)), isNotNeeded)
	return err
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
		if !canTell || !isInput(in) && !slices.ContainsFunc(in.nests, isInput) {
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
		others, _ := list.filesIn(list.dirs[0]) // The named file is read even if its directory cannot be listed.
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

// A fileList turns paths into files. It gives each file once, however it is reached.
type fileList struct {
	warnings *ocean.Warnings
	catalog  Catalog
	seen     map[string]bool // by the absolute path, with links followed
	dirs     []string
	named    map[string]bool // the files that a path names, other than through their directory
	saved    []string        // the results that were saved as JSON or CSV
}

func newFileList(in *Input, c Catalog) *fileList {
	return &fileList{warnings: &in.Run.Warnings, catalog: c, seen: map[string]bool{}, named: map[string]bool{}}
}

func (l *fileList) expandAll(paths []string) (files []string, err error) {
	for _, path := range paths {
		more, err := l.expand(path)
		if err != nil {
			return nil, err
		}
		files = append(files, more...)
	}
	// A pattern such as run/* takes in logs and other text too.
	if slices.ContainsFunc(files, l.catalog.hasKnownName) {
		files = slices.DeleteFunc(files, func(path string) bool {
			_, known := l.catalog.formatOf(path)
			return !known
		})
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s: there is no %s there; give the directory that holds the run's files",
			strings.Join(paths, ", "), l.catalog.describeFormats())
	}
	return files, nil
}

// expand lists the files that a directory, a file or a pattern stands for.
func (l *fileList) expand(path string) (files []string, err error) {
	matches := []string{filepath.Clean(path)}
	if _, err := os.Stat(path); err != nil {
		matches, _ = filepath.Glob(path) // A malformed pattern matches nothing.
		if len(matches) == 0 || !strings.ContainsAny(path, "*?[") {
			return nil, fmt.Errorf("%s: %w; give a run directory, a %s file or a pattern",
				path, errors.Unwrap(err), l.catalog.Formats[0].Name)
		}
	}
	for _, match := range matches {
		found, dir := []string{match}, filepath.Dir(match)
		if info, err := os.Stat(match); err == nil && info.IsDir() {
			dir = match
			found, err = l.filesIn(dir)
			if err != nil {
				return nil, err
			}
			l.noteSavedText(dir)
		} else {
			l.named[match] = true
		}
		if output.IsSavedText(match) {
			l.saved = append(l.saved, match)
			continue
		}
		if !slices.Contains(l.dirs, dir) {
			l.dirs = append(l.dirs, dir)
		}
		files = append(files, found...)
	}
	return files, nil
}

// filesIn lists the files of a directory whose names show a known format.
func (l *fileList) filesIn(dir string) (files []string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if !l.catalog.hasKnownName(path) || strings.HasPrefix(entry.Name(), ".") || entry.IsDir() {
			continue
		}
		if entry.Type()&fs.ModeSymlink != 0 {
			if _, err := os.Stat(path); err != nil {
				l.warnings.Add("%s is a link to nothing, and is left out", path)
				continue
			}
		}
		files = append(files, path)
	}
	return files, nil
}

// unseen returns those of some files that it has not returned before, in order of name.
func (l *fileList) unseen(files []string) (unseen []string) {
	slices.Sort(files)
	for _, path := range files {
		target, _ := filepath.Abs(path) // If this fails, so will opening the file.
		if resolved, err := filepath.EvalSymlinks(target); err == nil {
			target = resolved
		}
		if !l.seen[target] {
			unseen = append(unseen, path)
		}
		l.seen[target] = true
	}
	return unseen
}

// neighbours lists the likely meshes in some directories, and one restart in each.
func (l *fileList) neighbours(dirs []string) (files []string) {
	for _, dir := range dirs {
		all, _ := l.filesIn(dir) // A directory that cannot be listed has none.
		firstRestart := slices.IndexFunc(all, func(path string) bool {
			return l.catalog.namesRestart(filepath.Base(path))
		})
		for n, path := range all {
			if n == firstRestart || l.catalog.namesMesh(filepath.Base(path)) {
				files = append(files, path)
			}
		}
	}
	return files
}
