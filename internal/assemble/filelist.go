package assemble

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/output"
	"github.com/hsbdiag/hsbdiag/internal/sys/parallel"
)

// A fileList turns paths into files. It gives each file once, however it is reached.
type fileList struct {
	run      *ocean.Run // for its warnings and its list of what was skipped
	catalog  Catalog
	listings *Listings
	seen     map[string]bool // by the absolute path, with links followed
	dirs     map[string]bool // all in which files were looked for
	folders  []string        // those of them that a path names
	named    map[string]bool // the files that a path names, other than through their directory
	saved    []string        // the results that were saved as JSON or CSV
}

func newFileList(in *Input, c Catalog) *fileList {
	return &fileList{
		run: in.Run, catalog: c, listings: in.Listings,
		seen: map[string]bool{}, dirs: map[string]bool{}, named: map[string]bool{},
	}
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
	return files, nil
}

func (l *fileList) nothingFound(paths []string) error {
	return fmt.Errorf("%s: there is no %s there; give the directory that holds the run's files",
		strings.Join(paths, ", "), l.catalog.describeFormats())
}

// expand lists the files that a directory, a file or a pattern stands for.
func (l *fileList) expand(path string) (files []string, err error) {
	matches := []string{filepath.Clean(path)}
	if _, err := os.Stat(path); err != nil {
		matches = l.glob(path)
		if len(matches) == 0 || !strings.ContainsAny(path, "*?[") {
			return nil, fmt.Errorf("%s: %w; give a run directory, a %s file or a pattern",
				path, errors.Unwrap(err), l.catalog.Formats[0].Name)
		}
	}
	for _, match := range matches {
		found, dir := []string{l.catalog.mainFile(match)}, filepath.Dir(match)
		if info, err := os.Stat(match); err == nil && info.IsDir() {
			if isZarrStore(match) {
				return nil, fmt.Errorf("%s is a Zarr store, which the command does not read; "+
					"use the Python package, as in hsbdiag.run(%q)", match, match)
			}
			dir = match
			l.folders = append(l.folders, dir)
			found, err = l.filesOfJob(dir)
			if err != nil {
				return nil, err
			}
			l.noteSavedText(dir)
		} else {
			l.named[found[0]] = true
		}
		if output.IsSavedText(match) {
			l.saved = append(l.saved, match)
			continue
		}
		l.dirs[dir] = true
		files = append(files, found...)
	}
	return files, nil
}

func isZarrStore(dir string) bool {
	return slices.ContainsFunc([]string{".zgroup", "zarr.json"}, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}

// filesOfJob lists the files of a directory, and of those within it that a model writes a part of a job's files to.
func (l *fileList) filesOfJob(dir string) (files []string, err error) {
	for _, folder := range append([]string{dir}, l.catalog.subfoldersOf(dir, l.listings)...) {
		more, err := l.filesIn(folder)
		if err != nil {
			return nil, err
		}
		l.dirs[folder] = true
		files = append(files, more...)
	}
	return files, nil
}

// filesIn lists the files of a directory whose names show a known format.
func (l *fileList) filesIn(dir string) (files []string, err error) {
	entries, err := l.listings.ReadDir(dir)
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
				l.run.Warnings.Add("%s is a link to nothing, and is left out; "+
					"restore the file that it points to, or remove the link", path)
				continue
			}
		}
		files = append(files, l.catalog.mainFile(path))
	}
	return files, nil
}

// unseen returns those of some files that it has not returned before, in order of name.
func (l *fileList) unseen(files []string) (unseen []string) {
	slices.Sort(files)
	for n, target := range parallel.Map(l.run.Threads, files, trueTarget) {
		if !l.seen[target] {
			unseen = append(unseen, files[n])
		}
		l.seen[target] = true
	}
	return unseen
}

// trueTarget returns the absolute path that a path leads to, through any links.
func trueTarget(path string) string {
	target, _ := filepath.Abs(path) // If this fails, so will opening the file.
	if resolved, err := filepath.EvalSymlinks(target); err == nil {
		return resolved
	}
	return target
}

// neighbours lists the likely meshes in some directories, and one restart in each.
func (l *fileList) neighbours(dirs []string) (files []string) {
	for _, dir := range dirs {
		all, _ := l.filesIn(dir) // A directory that cannot be listed has none.
		named := func(rule func(name string) bool) []bool {
			return parallel.Map(l.run.Threads, all, func(path string) bool { return rule(filepath.Base(path)) })
		}
		firstRestart, isMesh := slices.Index(named(l.catalog.namesRestart), true), named(l.catalog.namesMesh)
		for n, path := range all {
			if n == firstRestart || isMesh[n] {
				files = append(files, path)
			}
		}
	}
	return files
}
