package model

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	// meshLike picks the files beside a named one that are worth opening.
	meshLike = regexp.MustCompile(`(?i)mesh|(^|[_.-])mask[_.]|domain_?cfg|areacello|_o?fx_|static|^(ocean_)?grid\.|geometry`)
	// notSeries are the states that NEMO dumps at its start or when it crashes.
	notSeries = regexp.MustCompile(`(^|_)output\.(init|abort)`)
)

// A listing is a set of files, each taken once however it is reached.
type listing struct {
	seen map[string]bool
	dirs []string
}

// expand lists the files that a PATH stands for.
func (o *opener) expand(l *listing, path string) ([]string, error) {
	matches := []string{filepath.Clean(path)}
	if _, err := os.Stat(path); err != nil {
		if matches, _ = filepath.Glob(path); len(matches) == 0 || !strings.ContainsAny(path, "*?[") {
			return nil, fmt.Errorf("%s: %w; give a run directory, a NetCDF file or a pattern", path, errors.Unwrap(err))
		}
	}
	var files []string
	for _, m := range matches {
		found, dir := []string{m}, filepath.Dir(m)
		if info, err := os.Stat(m); err == nil && info.IsDir() {
			if found, err = o.netCDFFilesIn(m); err != nil {
				return nil, err
			}
			dir = m
		}
		if !slices.Contains(l.dirs, dir) {
			l.dirs = append(l.dirs, dir)
		}
		files = append(files, found...)
	}
	return files, nil
}

func (o *opener) netCDFFilesIn(dir string) (files []string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		path := filepath.Join(dir, e.Name())
		if !extension.MatchString(e.Name()) || strings.HasPrefix(e.Name(), ".") || e.IsDir() {
			continue
		}
		if e.Type()&fs.ModeSymlink != 0 {
			if _, err := os.Stat(path); err != nil {
				o.warn("%s is a link to nothing, and is left out", path)
				continue
			}
		}
		files = append(files, path)
	}
	return files, nil
}

// fresh returns the files that the listing has not had, in order of name.
func (l *listing) fresh(files []string) []string {
	slices.Sort(files)
	return slices.DeleteFunc(files, func(path string) bool {
		target, _ := filepath.Abs(path)
		if resolved, err := filepath.EvalSymlinks(target); err == nil {
			target = resolved
		}
		had := l.seen[target]
		l.seen[target] = true
		return had
	})
}

// discover reads the namelists and the header of every file that may matter.
func (o *opener) discover(paths []string) error {
	l := &listing{seen: map[string]bool{}}
	var named []string
	for _, path := range paths {
		files, err := o.expand(l, path)
		if err != nil {
			return err
		}
		named = append(named, files...)
	}
	// A pattern such as run/* takes in more than NetCDF.
	if slices.ContainsFunc(named, extension.MatchString) {
		named = slices.DeleteFunc(named, func(path string) bool { return !extension.MatchString(path) && !isNetCDF(path) })
	}
	if len(named) == 0 {
		return fmt.Errorf("%s: there is no NetCDF file (*.nc) there; give the directory that holds the run's files", strings.Join(paths, ", "))
	}
	slices.Sort(l.dirs)
	if err := o.readSetup(l.dirs); err != nil {
		return err
	}

	var err error
	if o.settings.Mesh != "" {
		if o.meshSets, err = o.readNamedMesh(); err != nil {
			return err
		}
	}
	if o.sets, err = o.readDatasets(l.fresh(named), o.mayLeaveOut); err != nil {
		return err
	}
	o.beside, err = o.readDatasets(l.fresh(o.neighbours(l.dirs)), func(path string) bool {
		return o.settings.Mesh != "" || !meshLike.MatchString(filepath.Base(path))
	})
	return err
}

func isNetCDF(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return true // so that the reason is reported
	}
	defer func() { _ = f.Close() }() // only read from
	var magic [4]byte
	_, _ = f.Read(magic[:])
	return string(magic[:3]) == "CDF" || string(magic[1:]) == "HDF"
}

// neighbours lists the likely meshes in the directories, and one restart in
// each, which tells the time scheme.
func (o *opener) neighbours(dirs []string) (files []string) {
	for _, dir := range dirs {
		all, _ := o.netCDFFilesIn(dir) // an unlistable directory has none
		hasRestart := false
		for _, path := range all {
			name := filepath.Base(path)
			isRestart := !hasRestart && oceanRestartName.MatchString(name)
			if hasRestart = hasRestart || isRestart; isRestart || meshLike.MatchString(name) {
				files = append(files, path)
			}
		}
	}
	return files
}

var oceanRestartName = regexp.MustCompile(`restart(_oce|_out)?(_\d+)?\.nc`)

func (o *opener) readNamedMesh() ([]*dataset, error) {
	l := &listing{seen: map[string]bool{}}
	files, err := o.expand(l, o.settings.Mesh)
	if err != nil {
		return nil, fmt.Errorf("--mesh %w", err)
	}
	// One rank's file, or one of NEMO 3.6's three, stands for them all.
	if len(files) == 1 {
		family := func(path string) string {
			stem := rankSuffix.ReplaceAllString(extension.ReplaceAllString(filepath.Base(path), ""), "")
			return meshPart.ReplaceAllString(stem, "${1}part")
		}
		first, err := readHeader(files[0], o.Pool, o.voc, o.settings.Calendar)
		if err != nil {
			return nil, err
		}
		all, _ := o.netCDFFilesIn(l.dirs[0])
		for _, path := range all {
			isTile := rankSuffix.MatchString(extension.ReplaceAllString(path, ""))
			if family(path) == family(files[0]) && isTile == first.rank.tiled && (isTile || isMeshPart(first.stem())) {
				files = append(files, path)
			}
		}
	}
	return o.readDatasets(l.fresh(files), func(string) bool { return false })
}

// mayLeaveOut reports whether the settings show that a file is not wanted, so
// that it does not matter if it cannot be read.
func (o *opener) mayLeaveOut(path string) bool {
	name := filepath.Base(path)
	switch {
	case notSeries.MatchString(name):
		return true
	case meshLike.MatchString(name):
		return o.settings.Mesh != ""
	}
	stem := extension.ReplaceAllString(name, "")
	return !strings.Contains(stem, o.settings.From) && !strings.Contains(parseName(stem, nil).stream, o.settings.From)
}

func (o *opener) readDatasets(files []string, mayLeaveOut func(path string) bool) ([]*dataset, error) {
	var headers []*header
	for n, path := range files {
		if err := o.ctx.Err(); err != nil {
			return nil, err
		}
		o.progress("reading headers", float64(n)/float64(len(files)))
		h, err := readHeader(path, o.Pool, o.voc, o.settings.Calendar)
		switch {
		case err != nil && !mayLeaveOut(path):
			return nil, err
		case err != nil:
			o.warn("left out, as it cannot be read: %v", err)
		case !h.isResult():
			if headers, o.Files = append(headers, h), append(o.Files, path); o.comm.Size() > 1 {
				o.facts = append(o.facts, h.fact())
			}
		}
	}
	return joinTiles(headers), nil
}
