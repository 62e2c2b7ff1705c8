// Command libhsb is the C library, built with -buildmode=c-shared. hsb.h is its
// interface, and hsb.f90 is the Fortran module that calls it.
package main

// #cgo LDFLAGS: -lm
// #cgo linux LDFLAGS: -Wl,--wrap=pthread_create
// #include "textbuffer.h"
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

// The library uses one thread until a budget asks for more.
func init() { limitRuntime() }

// A handle is a model, and the C memory that it hands out.
type handle struct {
	*capi.Model
	busy    sync.Mutex // This is held during each call.
	summing bool       // whether the present call must leave a sum under way, even if it panics
	threads int        // this budget's part of handles.threads

	memory     unsafe.Pointer
	memorySize int     // [bytes]
	integers   []int64 // The caller adds these over the ranks. They lie in memory until the sum is finished.
}

// handles holds every budget. C knows a budget by its number, which is never used again.
var handles = struct {
	sync.Mutex
	byID    map[C.uintptr_t]*handle
	lastID  C.uintptr_t
	threads int // the sum of the threads that all budgets have asked for
	callers int // the most threads of the model that have been seen to use the library
}{byID: map[C.uintptr_t]*handle{}}

var (
	errInternal = errors.New("hsb: a pointer is bad, or the library is at fault")
	errNoBudget = errors.New("hsb: the budget was never created, or has been destroyed")
	errNull     = errors.New("hsb: a pointer for a result is NULL")
	errCount    = errors.New("hsb: the count of values is negative")
)

// addHandle returns the number of a new handle.
func addHandle(m *capi.Model) C.uintptr_t {
	handles.Lock()
	defer handles.Unlock()
	handles.lastID++
	handles.byID[handles.lastID] = &handle{Model: m}
	return handles.lastID
}

// reserve returns C memory that is valid until the next call of reserve.
func (h *handle) reserve(size int) unsafe.Pointer {
	if size > h.memorySize {
		C.free(h.memory)
		h.memory = C.malloc(C.size_t(size))
		h.memorySize = size
	}
	return h.memory
}

func (h *handle) freeMemory() {
	C.free(h.memory)
	h.memory = nil
	h.memorySize = 0
	h.integers = nil
}

// useThreads limits Go's runtime to the threads that the budgets have asked for, of which this one asks for n.
func (h *handle) useThreads(n int) {
	handles.Lock()
	defer handles.Unlock()
	handles.threads += n - h.threads
	h.threads = n
	limitRuntime()
}

// limitRuntime sets how many threads may run Go code at once. The caller must hold the lock of handles.
//
// A thread of the model still counts as one of those after its call, until Go's monitor notices that it has left, and
// monitor_linux.c makes that slow. So the limit allows for every such thread, and for one that has not called yet.
func limitRuntime() { runtime.GOMAXPROCS(handles.threads + handles.callers + 1) }

// withHandle makes a call on a handle, and turns its error or its panic into a status.
func withHandle(message C.text_buffer, id C.uintptr_t, call func(*handle) error) (status C.int) {
	handles.Lock()
	h := handles.byID[id]
	if callers := int(message.callers); callers > handles.callers {
		handles.callers = callers
		limitRuntime()
	}
	handles.Unlock()
	if h == nil {
		return statusOf(message, errNoBudget)
	}
	h.busy.Lock()
	defer h.busy.Unlock()
	debug.SetPanicOnFault(true)
	defer func() {
		if cause := recover(); cause != nil {
			err := h.Fail(fmt.Errorf("%w: %v", errInternal, cause))
			status = statusOf(message, err)
			if h.summing {
				h.Abandon()
			}
		}
		h.summing = false
	}()
	return statusOf(message, call(h))
}

// statusOf returns the status for an error, and writes the error's text into message.
func statusOf(message C.text_buffer, err error) C.int {
	if err == nil {
		return C.HSB_OK
	}
	writeText(message, err.Error())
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

// writeText writes as much of a text as fits into a buffer, and ends it with a zero byte.
func writeText(buffer C.text_buffer, text string) {
	room := unsafe.Slice((*byte)(unsafe.Pointer(buffer.text)), buffer.size)
	if len(room) == 0 {
		return
	}
	length := copy(room[:len(room)-1], text)
	room[length] = 0
}
