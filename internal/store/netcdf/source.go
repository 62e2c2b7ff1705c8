package netcdf

import (
	"container/list"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/hsbdiag/hsbdiag/internal/iocount"
)

// A run may have thousands of files, so only the most recently used stay open.
const maxIdleFiles = 96

// A source is a file on disk, opened and closed as its arrays are read.
type source struct {
	path string
	info os.FileInfo

	// Guarded by idle's lock.
	file  *os.File
	users int
	place *list.Element
}

// idle lists the sources that are open but not in use, oldest first.
var idle struct {
	sync.Mutex
	sources list.List
}

var errChanged = errors.New("the file changed while it was being read; run again")

// absolute returns a path that libnetcdf cannot take for a URL, which it would
// fetch. [filepath.Abs] will not do: it drops a ".." along with the name before
// it, which leads to another file if that name is a link.
func absolute(path string) (string, error) {
	dir, name := filepath.Split(path)
	if !filepath.IsAbs(dir) {
		here, err := os.Getwd()
		if err != nil {
			return "", err
		}
		dir = here + string(filepath.Separator) + dir
	}
	dir, err := filepath.EvalSymlinks(dir)
	return filepath.Join(dir, name), err
}

// unchanged checks that the path still leads to the file whose header was read.
// Call it after each opening by name.
func (s *source) unchanged() error {
	now, err := os.Stat(s.path)
	if err != nil || !os.SameFile(now, s.info) || now.Size() != s.info.Size() || !now.ModTime().Equal(s.info.ModTime()) {
		return errChanged
	}
	return nil
}

// use calls f with the file open.
func (s *source) use(f func(*os.File) error) error {
	file, err := s.acquire()
	if err != nil {
		return err
	}
	defer s.release()
	return f(file)
}

func (s *source) acquire() (*os.File, error) {
	idle.Lock()
	defer idle.Unlock()
	if s.file == nil {
		file, err := os.Open(s.path)
		if err != nil {
			return nil, err
		}
		if err := s.unchanged(); err != nil {
			return nil, errors.Join(err, file.Close())
		}
		s.file = file
	} else if s.users == 0 {
		idle.sources.Remove(s.place)
	}
	s.users++
	return s.file, nil
}

func (s *source) release() {
	idle.Lock()
	defer idle.Unlock()
	if s.users--; s.users == 0 {
		s.place = idle.sources.PushBack(s)
		closeIdle(maxIdleFiles)
	}
}

func closeIdle(keep int) {
	for idle.sources.Len() > keep {
		s := idle.sources.Remove(idle.sources.Front()).(*source)
		_ = s.file.Close() // only read from
		s.file = nil
	}
}

func readFull(f *os.File, dst []byte, address int64) error {
	iocount.Bytes.Add(int64(len(dst)))
	_, err := f.ReadAt(dst, address)
	if errors.Is(err, io.EOF) {
		return corrupt("its data runs past the end of the file")
	}
	return err
}

// Release closes the files that were kept open for arrays. Any that is needed
// again is reopened.
func Release() {
	idle.Lock()
	closeIdle(0)
	idle.Unlock()
	_ = call(func() error {
		closeLibraryFiles(0)
		return nil
	})
}
