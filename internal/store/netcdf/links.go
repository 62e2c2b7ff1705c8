package netcdf

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/hdf5"
)

// A member is an object of an HDF5 file, as it was reached from the root.
type member struct {
	*hdf5.Object
	file     *hdf5File
	path     string // from the root of the file that was opened, with no slash before it
	external bool   // whether the way to it leads through another file
}

type hdf5File struct {
	*hdf5.File
	path string
}

// An objectID tells objects apart, however they are reached.
type objectID struct {
	file    *hdf5File
	address int64
}

func (m member) id() objectID { return objectID{m.file, m.Address} }

// A linkFollower finds the objects that links lead to. NetCDF's own links are addresses, but HDF5's tools can also
// make links that are paths, even into other files.
type linkFollower struct {
	files  []*hdf5File
	opened []*os.File // the other files
	steps  int        // how many paths have been followed for the present link
}

// maxLinkSteps is HDF5's own limit on a chain of links.
const maxLinkSteps = 16

// openRoot returns the root group of a file.
func (l *linkFollower) openRoot(name string, f *os.File, size int64) (member, error) {
	opened, err := hdf5.Open(f, size)
	switch {
	case errors.Is(err, hdf5.ErrNotHDF5):
		return member{}, fmt.Errorf("not NetCDF, or %w", store.ErrCorrupt)
	case err != nil:
		return member{}, err
	case opened.OpenForWriting && usesLocks():
		return member{}, fmt.Errorf("%w, or if it has stopped, run h5clear -s on the file", errBeingWritten)
	}
	file := &hdf5File{opened, name}
	l.files = append(l.files, file)
	return file.root()
}

func (f *hdf5File) root() (member, error) {
	root, err := f.Object(f.Root)
	if err == nil && !root.IsGroup {
		err = store.Corruptf("it has no list of variables")
	}
	return member{Object: root, file: f}, err
}

// follow returns the member of a group that a link leads to.
func (l *linkFollower) follow(group member, link hdf5.Link) (member, error) {
	l.steps = 0
	m, err := l.target(group, link)
	m.path = path.Join(group.path, link.Name)
	m.external = group.external || m.file != group.file
	if err != nil && link.Address == hdf5.NoAddress {
		err = fmt.Errorf("%s is a link to %s: %w", m.path, strings.TrimSpace(link.Path+" "+link.File), err)
	}
	return m, err
}

func (l *linkFollower) target(group member, link hdf5.Link) (m member, err error) {
	if link.Address != hdf5.NoAddress {
		object, err := group.file.Object(link.Address)
		return member{Object: object, file: group.file}, err
	}
	l.steps++
	switch {
	case l.steps > maxLinkSteps:
		err = errors.New("its links go round in a circle; remove one")
	case link.File != "":
		m, err = l.openOther(group.file.path, link.File)
	case path.IsAbs(link.Path):
		m, err = group.file.root()
	default:
		m = group
	}
	for name := range strings.SplitSeq(link.Path, "/") {
		if err != nil || name == "" || name == "." {
			continue
		}
		at := slices.IndexFunc(m.Links, func(next hdf5.Link) bool { return next.Name == name })
		if at < 0 {
			return m, errors.New("there is no such object; mend or remove the link")
		}
		m, err = l.target(m, m.Links[at])
	}
	return m, err
}

// openOther returns the root of a file that a link names. It looks where HDF5 looks: at an absolute name, then beside
// the file that holds the link, and then in the working directory.
func (l *linkFollower) openOther(from, name string) (member, error) {
	var places []string
	if filepath.IsAbs(name) {
		places, name = []string{name}, filepath.Base(name)
	}
	for _, place := range append(places, filepath.Join(filepath.Dir(from), name), name) {
		if at := slices.IndexFunc(l.files, func(f *hdf5File) bool { return f.path == place }); at >= 0 {
			return l.files[at].root()
		}
		info, err := os.Stat(place)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		f, err := os.Open(place)
		if err != nil {
			continue
		}
		l.opened = append(l.opened, f)
		return l.openRoot(place, f, info.Size())
	}
	return member{}, errors.New("that file cannot be opened; put it beside this one")
}

func (l *linkFollower) close() {
	for _, f := range l.files {
		f.Close()
	}
	for _, f := range l.opened {
		_ = f.Close() // The file was only read.
	}
}
