package assemble

import (
	"cmp"
	"fmt"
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
func (l *fileList) foldersBelow(top string, choose func(parent string, names []string) []string) (folders []string) {
	entered := map[string]bool{}
	var enter func(folder string)
	enter = func(folder string) {
		target, err := filepath.EvalSymlinks(folder)
		if err != nil || entered[target] {
			return
		}
		entered[target] = true
		folders = append(folders, folder)
		for _, name := range choose(folder, l.subfoldersOf(folder)) {
			enter(filepath.Join(folder, name))
		}
	}
	enter(top)
	return folders
}

// subfoldersOf returns the names of the folders in one. A folder that cannot be listed has none.
func (l *fileList) subfoldersOf(folder string) (names []string) {
	entries, _ := l.listings.ReadDir(folder)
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
func (l *fileList) glob(pattern string) (matches []string) {
	parts := strings.Split(pattern, string(filepath.Separator))
	at := slices.Index(parts, "**")
	if at < 0 {
		matches, _ = filepath.Glob(pattern)
		return matches
	}
	start := strings.Join(append(parts[:at:at], "."), string(filepath.Separator))
	rest := filepath.Join(parts[at+1:]...)
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)
	for _, top := range l.glob(filepath.Clean(start)) {
		for _, folder := range l.foldersBelow(top, func(_ string, names []string) []string { return names }) {
			matches = append(matches, l.glob(filepath.Join(literal.Replace(folder), rest))...)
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
		for _, folder := range l.foldersBelow(top, l.newestVersion) {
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

var (
	// versionName matches the folder of one version of a data set in a CMIP tree. It is a date, or else a count.
	versionName = regexp.MustCompile(`^v(\d{8}|\d{1,2})$`)
	// memberName matches the folder of a member of an ensemble, which the versions lie under.
	memberName = regexp.MustCompile(`r\d+i\d+p\d+`)
)

// newestVersion keeps only the newest of the versions among some folders, of those that hold any file. Archives
// keep the same files under "files" and "latest" too.
func (l *fileList) newestVersion(parent string, names []string) []string {
	isVersion := func(name string) bool {
		return versionName.MatchString(name) && (len(name) > len("v99") || memberName.MatchString(parent))
	}
	var newest string
	for _, name := range names {
		isNewer := cmp.Or(cmp.Compare(len(name), len(newest)), cmp.Compare(name, newest)) > 0
		if isVersion(name) && isNewer && l.holdsAny(filepath.Join(parent, name), func(string) bool { return true }) {
			newest = name
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		isOther := newest != "" && isVersion(name) && name != newest
		if isOther {
			l.run.Skipped.Add(filepath.Join(parent, name), "an older version than %s, or an empty one", newest)
		}
		return isOther || newest != "" && (name == "files" || name == "latest")
	})
}

// holdsAny reports whether the name of any file in a folder, or a few folders below it, passes a test.
func (l *fileList) holdsAny(folder string, passes func(name string) bool) bool {
	const mostLevels = 3
	var search func(folder string, levels int) bool
	search = func(folder string, levels int) bool {
		entries, _ := l.listings.ReadDir(folder) // A folder that cannot be listed shows none.
		for _, entry := range entries {
			if l.catalog.hasKnownName(entry.Name()) && passes(entry.Name()) {
				return true
			}
		}
		return levels > 1 && slices.ContainsFunc(l.subfoldersOf(folder), func(name string) bool {
			return search(filepath.Join(folder, name), levels-1)
		})
	}
	return search(folder, mostLevels)
}

// unreadSubfolders returns those in a folder that no path reaches, and whose files are named like a run's states.
func (l *fileList) unreadSubfolders(folder string) (unread []string) {
	isState := func(name string) bool {
		stem := l.catalog.stem(name)
		return (l.catalog.namesRestart(name) || parseName(stem, nil).Frequency != "") && !l.catalog.namesInput(stem)
	}
	for _, name := range l.subfoldersOf(folder) {
		if path := filepath.Join(folder, name); !l.dirs[path] && !l.hasPathWithin(path) && l.holdsAny(path, isState) {
			unread = append(unread, path)
		}
	}
	return unread
}

// noteUnreadSubfolders names the output that lies below the folders which were not searched.
func (l *fileList) noteUnreadSubfolders() {
	const mostNamed = 3
	for _, folder := range l.folders {
		unread := l.unreadSubfolders(folder)
		if unread == nil || l.hasPathWithin(folder) {
			continue
		}
		names := firstFew(unread, mostNamed)
		why := fmt.Sprintf("%s has a series of its own; to read them too, give '%s'",
			folder, filepath.Join(folder, "**"))
		l.run.NotChecked = append(l.run.NotChecked, "the files in "+names+", as "+why)
		l.run.Warnings.Add("the files in %s are left out, as %s", names, why)
	}
}
