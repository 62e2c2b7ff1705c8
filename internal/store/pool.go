package store

import (
	"container/list"
	"errors"
	"maps"
	"math"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
)

// A run may have thousands of files, so only the most recently used stay open.
const (
	maxIdleFiles    = 96 // that are open while nothing reads them
	maxLibraryFiles = 16 // that one format's library holds open
)

// A Pool holds the open files of one run, and counts what is read from them. It is safe for concurrent use.
//
// A pool leaves most of the process's descriptors to others. It closes idle files once it has a quarter of them open,
// and it allows a library one descriptor in 32. So two runs can be open at once under a limit of 256.
type Pool struct {
	descriptorLimit int // of the process, when the pool was made

	mu        sync.Mutex
	closed    bool
	open      list.List // of *File, with the least recently used first
	idle      int       // the number of open files that have no user
	libraries map[string]LibraryFiles

	bytesRead, chunksDecoded atomic.Int64
}

// LibraryFiles are the files that a format's library holds open for one pool.
type LibraryFiles interface {
	// CloseAll closes the files. It may be called while they are being read.
	CloseAll()
}

// NewPool returns a pool with no open files.
func NewPool() *Pool {
	p := &Pool{descriptorLimit: math.MaxInt32, libraries: map[string]LibraryFiles{}}
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err == nil {
		p.descriptorLimit = int(min(limit.Cur, math.MaxInt32))
	}
	return p
}

// Close closes the pool's files. A file that is being read is closed when that read ends. The arrays can still be
// read afterwards, but slowly, because each read then opens its file and closes it again.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closed = true
	libraries := maps.Clone(p.libraries)
	p.unlockAndCloseSurplus()

	for _, files := range libraries {
		files.CloseAll()
	}
}

// BytesRead returns how many stored bytes of arrays have been read. It leaves out what a format's library reads,
// and the small variables that are read whole.
func (p *Pool) BytesRead() int64 { return p.bytesRead.Load() }

// ChunksDecoded returns how many chunks have been decoded. With it, tests show that nothing is decoded twice.
func (p *Pool) ChunksDecoded() int64 { return p.chunksDecoded.Load() }

// LibraryFiles is called by a format that reads through a library. It returns the pool's list of the files that this
// library holds open. The first call for a format makes the list with create.
func (p *Pool) LibraryFiles(format string, create func() LibraryFiles) LibraryFiles {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.libraries[format] == nil {
		p.libraries[format] = create()
	}
	return p.libraries[format]
}

// MaxLibraryFiles returns how many files a library may leave open after a read. It is 0 once the pool is closed.
func (p *Pool) MaxLibraryFiles() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return 0
	}
	return min(maxLibraryFiles, max(1, p.descriptorLimit/32))
}

// acquire returns the descriptor of a file, which stays open until the matching call to release.
func (p *Pool) acquire(f *File) (*os.File, error) {
	// Opening may take long on a shared file system, so only those who want the same file wait for it.
	f.opening.Lock()
	defer f.opening.Unlock()
	if descriptor := p.acquireIfOpen(f); descriptor != nil {
		return descriptor, nil
	}
	descriptor, err := os.Open(f.path)
	if err != nil {
		return nil, err
	}
	if err := f.CheckSame(); err != nil {
		return nil, errors.Join(err, descriptor.Close())
	}
	p.mu.Lock()
	defer p.unlockAndCloseSurplus()
	f.descriptor = descriptor
	f.users = 1
	f.place = p.open.PushBack(f)
	return descriptor, nil
}

func (p *Pool) acquireIfOpen(f *File) *os.File {
	p.mu.Lock()
	defer p.mu.Unlock()
	if f.descriptor != nil {
		if f.users == 0 {
			p.idle--
		}
		f.users++
	}
	return f.descriptor
}

func (p *Pool) release(f *File) {
	p.mu.Lock()
	defer p.unlockAndCloseSurplus()
	f.users--
	if f.users == 0 {
		p.idle++
		p.open.MoveToBack(f.place)
	}
}

// unlockAndCloseSurplus closes the least recently used idle files, until the pool is within its limits. It lets go of
// the lock first, so that other threads need not wait for the file system.
func (p *Pool) unlockAndCloseSurplus() {
	var surplus []*os.File
	next := p.open.Front()
	for p.hasSurplus() {
		f := next.Value.(*File)
		next = next.Next()
		if f.users > 0 {
			continue
		}
		surplus = append(surplus, f.descriptor)
		f.descriptor = nil
		p.open.Remove(f.place)
		f.place = nil
		p.idle--
	}
	p.mu.Unlock()
	for _, descriptor := range surplus {
		_ = descriptor.Close() // The file was only read, so nothing can be lost.
	}
}

// hasSurplus reports whether an idle file should be closed.
func (p *Pool) hasSurplus() bool {
	if p.idle == 0 {
		return false
	}
	return p.closed || p.idle > maxIdleFiles || p.open.Len() > max(1, p.descriptorLimit/4)
}
