package main

// #include "report.h"
import "C"

import (
	"cmp"
	"errors"
	"math"
	"unsafe"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/command/capi"
	"github.com/hsbdiag/hsbdiag/internal/sys/version"
)

var errNull = errors.New("hsb: a pointer for a result is NULL")

// borrow returns a C string without copying it, for the length of the call.
func borrow(s *C.char) string {
	n := 0
	for s != nil && *(*byte)(unsafe.Add(unsafe.Pointer(s), n)) != 0 {
		n++
	}
	return unsafe.String((*byte)(unsafe.Pointer(s)), n)
}

func array(a *C.hsb_array) (to capi.Array) {
	if a != nil {
		to.Values, to.Precision = a.values, int(a.precision)
		for d, n := range a.shape {
			to.Shape[d] = int(n)
		}
	}
	return to
}

func state(s *C.hsb_state) capi.State {
	if s == nil {
		return capi.State{}
	}
	return capi.State{
		E3t: array(&s.e3t), TS: array(&s.ts), Temperature: array(&s.temperature), Salinity: array(&s.salinity),
		SSH: array(&s.ssh), WW: array(&s.ww), Kmm: int(s.Kmm), Kbb: int(s.Kbb),
	}
}

//export hsbGoVersion
func hsbGoVersion(r C.report) { tell(r, version.String()) }

//export hsbGoCreate
func hsbGoCreate(r C.report, id *C.uintptr_t, jpi, jpj, jpk, halo, ranks C.int) C.int {
	if id == nil {
		return statusOf(r, errNull)
	}
	m, err := capi.New(domain.Grid{Nx: int(jpi), Ny: int(jpj), Nz: int(jpk)}, int(halo), int(ranks))
	handles.Lock()
	defer handles.Unlock()
	handles.last++
	*id, handles.byID[handles.last] = handles.last, &handle{Model: m}
	return statusOf(r, err)
}

//export hsbGoDestroy
func hsbGoDestroy(r C.report, id C.uintptr_t) C.int {
	if id == 0 {
		return C.HSB_OK
	}
	return with(r, id, func(h *handle) error {
		h.useThreads(0)
		C.free(h.memory)
		h.memory, h.size, h.lent = nil, 0, nil
		handles.Lock()
		defer handles.Unlock()
		delete(handles.byID, id)
		return h.Close()
	})
}

//export hsbGoSet
func hsbGoSet(r C.report, id C.uintptr_t, name *C.char, value C.double) C.int {
	return with(r, id, func(h *handle) error { return h.Set(C.GoString(name), float64(value)) })
}

//export hsbGoUseGPU
func hsbGoUseGPU(r C.report, id C.uintptr_t, ordinal C.int, stream C.uintptr_t) C.int {
	return with(r, id, func(h *handle) error { return h.UseGPU(int(ordinal), uintptr(stream)) })
}

//export hsbGoPut
func hsbGoPut(r C.report, id C.uintptr_t, name *C.char, a *C.hsb_array) C.int {
	return with(r, id, func(h *handle) error { return h.Put(borrow(name), array(a)) })
}

//export hsbGoStart
func hsbGoStart(r C.report, id C.uintptr_t, s *C.hsb_state) C.int {
	return with(r, id, func(h *handle) error {
		h.useThreads(h.Threads())
		h.summing = true
		return h.Start(state(s))
	})
}

//export hsbGoStep
func hsbGoStep(r C.report, id C.uintptr_t, dt C.double, s *C.hsb_state) C.int {
	return with(r, id, func(h *handle) error {
		h.summing = true
		return h.Step(float64(dt), state(s))
	})
}

//export hsbGoIntegers
func hsbGoIntegers(r C.report, id C.uintptr_t, sums **C.int64_t, count *C.int) C.int {
	if sums == nil || count == nil {
		return statusOf(r, errNull)
	}
	*sums, *count = nil, 0
	return with(r, id, func(h *handle) error {
		words, err := h.Integers()
		if err == nil && h.lent == nil {
			h.lent = unsafe.Slice((*int64)(h.reserve(8*len(words))), len(words))
			copy(h.lent, words)
		}
		*sums, *count = (*C.int64_t)(unsafe.SliceData(h.lent)), C.int(len(h.lent))
		return err
	})
}

//export hsbGoFinish
func hsbGoFinish(r C.report, id C.uintptr_t) C.int {
	return with(r, id, func(h *handle) error {
		words, err := h.Integers()
		copy(words, h.lent)
		h.lent = nil
		return cmp.Or(err, h.Finish())
	})
}

//export hsbGoGet
func hsbGoGet(r C.report, id C.uintptr_t, name *C.char, value *C.double) C.int {
	if value == nil {
		return statusOf(r, errNull)
	}
	*value = C.double(math.NaN())
	return with(r, id, func(h *handle) error {
		x, err := h.Get(borrow(name))
		if err == nil {
			*value = C.double(x)
		}
		return err
	})
}

//export hsbGoSave
func hsbGoSave(r C.report, id C.uintptr_t, path *C.char) C.int {
	return with(r, id, func(h *handle) error { return h.Save(C.GoString(path)) })
}

//export hsbGoLoad
func hsbGoLoad(r C.report, id C.uintptr_t, path *C.char) C.int {
	return with(r, id, func(h *handle) error { return h.Load(C.GoString(path)) })
}

//export hsbGoCheckpoint
func hsbGoCheckpoint(r C.report, id C.uintptr_t, bytes *unsafe.Pointer, size *C.size_t) C.int {
	if bytes == nil || size == nil {
		return statusOf(r, errNull)
	}
	*bytes, *size = nil, 0
	return with(r, id, func(h *handle) error {
		data, err := h.Checkpoint()
		if err == nil {
			*bytes, *size = h.reserve(len(data)), C.size_t(len(data))
			copy(unsafe.Slice((*byte)(*bytes), len(data)), data)
		}
		return err
	})
}

//export hsbGoRestore
func hsbGoRestore(r C.report, id C.uintptr_t, bytes unsafe.Pointer, size C.size_t) C.int {
	return with(r, id, func(h *handle) error { return h.Restore(unsafe.Slice((*byte)(bytes), size)) })
}
