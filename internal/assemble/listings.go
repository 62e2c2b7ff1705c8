package assemble

import (
	"io/fs"
	"os"
)

// Listings reads each folder once, since one may hold a file for each of many thousand ranks. The zero value is
// ready for use. It is not safe for concurrent use.
type Listings struct {
	byFolder map[string]listing
}

type listing struct {
	entries []fs.DirEntry
	err     error
}

// ReadDir is [os.ReadDir]. The entries are in order of name, and must not be changed.
func (l *Listings) ReadDir(folder string) ([]fs.DirEntry, error) {
	found, isKnown := l.byFolder[folder]
	if !isKnown {
		found.entries, found.err = os.ReadDir(folder)
		if l.byFolder == nil {
			l.byFolder = map[string]listing{}
		}
		l.byFolder[folder] = found
	}
	return found.entries, found.err
}
