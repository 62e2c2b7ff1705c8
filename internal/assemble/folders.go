package assemble

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// This file searches the folders below a path.

// foldersBelow returns a folder and all those under it, parents first. It follows links, but enters no folder twice
// and no hidden one. At each folder, a function may leave out some of those that it holds.
func foldersBelow(top string, choose func(parent string, names []string) []string) (folders []string) {
	entered := map[string]bool{}
	var enter func(folder string)
	enter = func(folder string) {
		target, err := filepath.EvalSymlinks(folder)
		if err != nil || entered[target] {
			return
		}
		entered[target] = true
		folders = append(folders, folder)
		for _, name := range choose(folder, subfoldersOf(folder)) {
			enter(filepath.Join(folder, name))
		}
	}
	enter(top)
	return folders
}

// subfoldersOf returns the names of the folders in one. A folder that cannot be listed has none.
func subfoldersOf(folder string) (names []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		isFolder := entry.IsDir()
		if entry.Type()&fs.ModeSymlink != 0 {
			info, err := os.Stat(filepath.Join(folder, entry.Name()))
			isFolder = err == nil && info.IsDir()
		}
		if isFolder && !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names
}

// glob is [filepath.Glob] for a pattern in which ** stands for any number of folders. A malformed
// pattern matches nothing.
func glob(pattern string) (matches []string) {
	parts := strings.Split(pattern, string(filepath.Separator))
	at := slices.Index(parts, "**")
	if at < 0 {
		matches, _ = filepath.Glob(pattern)
		return matches
	}
	start := strings.Join(append(parts[:at:at], "."), string(filepath.Separator))
	rest := filepath.Join(parts[at+1:]...)
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)
	for _, top := range glob(filepath.Clean(start)) {
		for _, folder := range foldersBelow(top, func(_ string, names []string) []string { return names }) {
			matches = append(matches, glob(filepath.Join(literal.Replace(folder), rest))...)
		}
	}
	return matches
}

// hasPathWithin reports whether some other path that was given lies below a folder.
func (l *fileList) hasPathWithin(folder string) bool {
	top, _ := filepath.Abs(folder) // If this fails, so does all else.
	for dir := range l.dirs {
		if other, _ := filepath.Abs(dir); strings.HasPrefix(other, top+string(filepath.Separator)) {
			return true
		}
	}
	return false
}

// searchBelow lists the files in all the folders under some others.
func (l *fileList) searchBelow(tops []string) (files []string) {
	for _, top := range tops {
		for _, folder := range foldersBelow(top, l.newestVersion) {
			if folder == top {
				continue
			}
			found, err := l.filesIn(folder)
			if err != nil {
				l.run.Warnings.Add("a folder is left out, as it cannot be listed: %v", err)
				l.run.NotChecked = append(l.run.NotChecked, "the folder "+folder+", which cannot be listed")
				continue
			}
			l.dirs[folder] = true
			files = append(files, found...)
		}
	}
	return files
}

// versionName matches the folder of one version of a data set in a CMIP tree.
var versionName = regexp.MustCompile(`^v\d{8}$`)

// newestVersion keeps only the newest of the versions among some folders, which are in order of name. Archives
// keep the same files under "files" and "latest" too.
func (l *fileList) newestVersion(parent string, names []string) []string {
	var newest string
	for _, name := range names {
		if versionName.MatchString(name) {
			newest = name
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		isOlder := versionName.MatchString(name) && name != newest
		if isOlder {
			l.run.Skipped.Add(filepath.Join(parent, name), "an older version than %s", newest)
		}
		return isOlder || newest != "" && (name == "files" || name == "latest")
	})
}
