// Command libhsb is the C library, built with -buildmode=c-shared. hsb.h is its
// interface, and hsb.f90 the Fortran module over that.
package main

// #cgo LDFLAGS: -lm
// #include "report.h"
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"unsafe"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/diag/hsb/cuda"
	"github.com/hsbdiag/hsbdiag/internal/command/capi"
)

func main() {}

func init() { runtime.GOMAXPROCS(1) }

// A handle is a model, and the C memory that it hands out.
type handle struct {
	*capi.Model
	busy    sync.Mutex
	summing bool // the call must leave a sum under way
	threads int
	memory  unsafe.Pointer
	size    int
	lent    []int64 // in memory, until the sum is finished
}

var handles = struct {
	sync.Mutex
	byID    map[C.uintptr_t]*handle
	last    C.uintptr_t
	threads int // of them all
}{byID: map[C.uintptr_t]*handle{}}

// reserve returns C memory that is good until the next time.
func (h *handle) reserve(size int) unsafe.Pointer {
	if size > h.size {
		C.free(h.memory)
		h.memory, h.size = C.malloc(C.size_t(size)), size
	}
	return h.memory
}

// useThreads keeps the runtime to the threads that the budgets have asked for.
func (h *handle) useThreads(n int) {
	handles.Lock()
	defer handles.Unlock()
	handles.threads, h.threads = handles.threads+n-h.threads, n
	runtime.GOMAXPROCS(max(handles.threads, 1))
}

var errInternal = errors.New("hsb: a pointer is bad, or the library is at fault")

// with runs a call on a handle, and turns its error or panic into a status.
func with(r C.report, id C.uintptr_t, call func(*handle) error) (status C.int) {
	handles.Lock()
	h := handles.byID[id]
	handles.Unlock()
	if h == nil {
		return statusOf(r, errors.New("hsb: the budget was never created, or has been destroyed"))
	}
	h.busy.Lock()
	defer h.busy.Unlock()
	debug.SetPanicOnFault(true)
	defer func() {
		if cause := recover(); cause != nil {
			if status = statusOf(r, h.Fail(fmt.Errorf("%w: %v", errInternal, cause))); h.summing {
				h.Abandon()
			}
		}
		h.summing = false
	}()
	return statusOf(r, call(h))
}

func statusOf(r C.report, err error) C.int {
	if err == nil {
		return C.HSB_OK
	}
	tell(r, err.Error())
	_, badCell := errors.AsType[*hsb.CellError](err)
	switch {
	case badCell:
		return C.HSB_BAD_CELL
	case errors.Is(err, hsb.ErrOtherRank):
		return C.HSB_OTHER_RANK
	case errors.Is(err, hsb.ErrCheckpoint), errors.Is(err, capi.ErrUnsaved):
		return C.HSB_BAD_CHECKPOINT
	case errors.Is(err, cuda.ErrDevice):
		return C.HSB_GPU
	case errors.Is(err, errInternal):
		return C.HSB_INTERNAL
	}
	return C.HSB_BAD_CALL
}

func tell(r C.report, text string) {
	if room := unsafe.Slice((*byte)(unsafe.Pointer(r.text)), r.size); len(room) > 0 {
		room[copy(room[:len(room)-1], text)] = 0
	}
}
