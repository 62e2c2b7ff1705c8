package main

// #include "textbuffer.h"
import "C"

import (
	"math"
	"unsafe"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/command/capi"
	"github.com/hsbdiag/hsbdiag/internal/sys/version"
)

// The functions in entry.c call those in this file, and give each a buffer for the text of an error.

// viewString returns a C string without copying it. The result is valid only during the call from C.
func viewString(s *C.char) string {
	n := 0
	for s != nil && *(*byte)(unsafe.Add(unsafe.Pointer(s), n)) != 0 {
		n++
	}
	return unsafe.String((*byte)(unsafe.Pointer(s)), n)
}

func goArray(a *C.hsb_array) capi.Array {
	if a == nil {
		return capi.Array{}
	}
	array := capi.Array{Values: a.values, Precision: int(a.precision)}
	for dim, length := range a.shape {
		array.Shape[dim] = int(length)
	}
	return array
}

func goState(s *C.hsb_state, more *C.hsb_more) capi.State {
	if s == nil {
		return capi.State{}
	}
	if more == nil {
		more = &C.hsb_more{}
	}
	return capi.State{
		E3t:         goArray(&s.e3t),
		TS:          goArray(&s.ts),
		Temperature: goArray(&s.temperature),
		Salinity:    goArray(&s.salinity),
		SSH:         goArray(&s.ssh),
		WW:          goArray(&s.ww),
		R3t:         goArray(&more.r3t),
		TR:          goArray(&more.tr),
		Kmm:         int(s.Kmm),
		Kbb:         int(s.Kbb),
	}
}

//export hsbGoVersion
func hsbGoVersion(buffer C.text_buffer) { writeText(buffer, version.String()) }

//export hsbGoCreate
func hsbGoCreate(message C.text_buffer, id *C.uintptr_t, jpi, jpj, jpk, halo, ranks C.int) C.int {
	if id == nil {
		return statusOf(message, errNull)
	}
	m, err := capi.New(domain.Grid{Nx: int(jpi), Ny: int(jpj), Nz: int(jpk)}, int(halo), int(ranks))
	*id = addHandle(m)
	return statusOf(message, err)
}

//export hsbGoDestroy
func hsbGoDestroy(message C.text_buffer, id C.uintptr_t) C.int {
	if id == 0 {
		return C.HSB_OK
	}
	return withHandle(message, id, func(h *handle) error {
		h.useThreads(0)
		h.freeMemory()
		handles.Lock()
		defer handles.Unlock()
		delete(handles.byID, id)
		return h.Close()
	})
}

//export hsbGoSet
func hsbGoSet(message C.text_buffer, id C.uintptr_t, name *C.char, value C.double) C.int {
	return withHandle(message, id, func(h *handle) error { return h.Set(C.GoString(name), float64(value)) })
}

//export hsbGoUseGPU
func hsbGoUseGPU(message C.text_buffer, id C.uintptr_t, ordinal C.int, stream C.uintptr_t) C.int {
	return withHandle(message, id, func(h *handle) error { return h.UseGPU(int(ordinal), uintptr(stream)) })
}

//export hsbGoPut
func hsbGoPut(message C.text_buffer, id C.uintptr_t, name *C.char, a *C.hsb_array) C.int {
	return withHandle(message, id, func(h *handle) error { return h.Put(viewString(name), goArray(a)) })
}

//export hsbGoStart
func hsbGoStart(message C.text_buffer, id C.uintptr_t, s *C.hsb_state, more *C.hsb_more) C.int {
	return withHandle(message, id, func(h *handle) error {
		h.useThreads(h.Threads())
		h.summing = true
		return h.Start(goState(s, more))
	})
}

//export hsbGoStep
func hsbGoStep(message C.text_buffer, id C.uintptr_t, dt C.double, s *C.hsb_state, more *C.hsb_more) C.int {
	return withHandle(message, id, func(h *handle) error {
		h.summing = true
		return h.Step(float64(dt), goState(s, more))
	})
}

//export hsbGoAddFluxes
func hsbGoAddFluxes(message C.text_buffer, id C.uintptr_t, dt C.double, s *C.hsb_state) C.int {
	return withHandle(message, id, func(h *handle) error { return h.AddFluxes(float64(dt), goState(s, nil)) })
}

//export hsbGoMark
func hsbGoMark(
	message C.text_buffer, id C.uintptr_t, name *C.char, s *C.hsb_state, more *C.hsb_more, isState C.int,
) C.int {
	return withHandle(message, id, func(h *handle) error {
		return h.Mark(viewString(name), goState(s, more), isState != 0)
	})
}

//export hsbGoAddTracer
func hsbGoAddTracer(message C.text_buffer, id C.uintptr_t, name *C.char) C.int {
	return withHandle(message, id, func(h *handle) error { return h.AddTracer(C.GoString(name)) })
}

//export hsbGoAddInput
func hsbGoAddInput(message C.text_buffer, id C.uintptr_t, name, quantity *C.char, isTransport C.int) C.int {
	in := hsb.NamedInput{Name: C.GoString(name), Quantity: C.GoString(quantity), IsTransport: isTransport != 0}
	return withHandle(message, id, func(h *handle) error { return h.AddInput(in) })
}

//export hsbGoIntegers
func hsbGoIntegers(message C.text_buffer, id C.uintptr_t, sums **C.int64_t, count *C.int) C.int {
	if sums == nil || count == nil {
		return statusOf(message, errNull)
	}
	*sums, *count = nil, 0
	return withHandle(message, id, func(h *handle) error {
		words, err := h.Integers()
		if err == nil && h.integers == nil {
			h.integers = unsafe.Slice((*int64)(h.reserve(8*len(words))), len(words))
			copy(h.integers, words)
		}
		*sums = (*C.int64_t)(unsafe.SliceData(h.integers))
		*count = C.int(len(h.integers))
		return err
	})
}

//export hsbGoFinish
func hsbGoFinish(message C.text_buffer, id C.uintptr_t) C.int {
	return withHandle(message, id, func(h *handle) error {
		words, err := h.Integers()
		copy(words, h.integers) // If the caller has not asked for the integers, they stay as they are.
		h.integers = nil
		if err != nil {
			return err
		}
		return h.Finish()
	})
}

//export hsbGoGet
func hsbGoGet(message C.text_buffer, id C.uintptr_t, name *C.char, value *C.double) C.int {
	if value == nil {
		return statusOf(message, errNull)
	}
	*value = C.double(math.NaN())
	return withHandle(message, id, func(h *handle) error {
		x, err := h.Get(viewString(name))
		if err == nil {
			*value = C.double(x)
		}
		return err
	})
}

//export hsbGoGetMany
func hsbGoGetMany(message C.text_buffer, id C.uintptr_t, names *C.char, first *C.double, count C.int) C.int {
	if first == nil {
		return statusOf(message, errNull)
	}
	if count < 0 {
		return statusOf(message, errCount)
	}
	values := unsafe.Slice((*float64)(first), count)
	for n := range values {
		values[n] = math.NaN()
	}
	return withHandle(message, id, func(h *handle) error { return h.GetMany(viewString(names), values) })
}

//export hsbGoOperators
func hsbGoOperators(message C.text_buffer, id C.uintptr_t, text **C.char) C.int {
	return giveText(message, id, text, (*capi.Model).OperatorTable)
}

//export hsbGoLine
func hsbGoLine(message C.text_buffer, id C.uintptr_t, text **C.char) C.int {
	return giveText(message, id, text, (*capi.Model).Line)
}

// giveText leaves a text of the model's in the C memory of its handle.
func giveText(message C.text_buffer, id C.uintptr_t, text **C.char, get func(*capi.Model) ([]byte, error)) C.int {
	if text == nil {
		return statusOf(message, errNull)
	}
	*text = nil
	return withHandle(message, id, func(h *handle) error {
		letters, err := get(h.Model)
		if err == nil {
			*text = (*C.char)(h.reserve(len(letters) + 1))
			room := unsafe.Slice((*byte)(unsafe.Pointer(*text)), len(letters)+1)
			room[copy(room, letters)] = 0
		}
		return err
	})
}

//export hsbGoSave
func hsbGoSave(message C.text_buffer, id C.uintptr_t, path *C.char) C.int {
	return withHandle(message, id, func(h *handle) error { return h.Save(C.GoString(path)) })
}

//export hsbGoLoad
func hsbGoLoad(message C.text_buffer, id C.uintptr_t, path *C.char) C.int {
	return withHandle(message, id, func(h *handle) error { return h.Load(C.GoString(path)) })
}

//export hsbGoCheckpoint
func hsbGoCheckpoint(message C.text_buffer, id C.uintptr_t, bytes *unsafe.Pointer, size *C.size_t) C.int {
	if bytes == nil || size == nil {
		return statusOf(message, errNull)
	}
	*bytes, *size = nil, 0
	return withHandle(message, id, func(h *handle) error {
		data, err := h.Checkpoint()
		if err == nil {
			*bytes = h.reserve(len(data))
			*size = C.size_t(len(data))
			copy(unsafe.Slice((*byte)(*bytes), len(data)), data)
		}
		return err
	})
}

//export hsbGoRestore
func hsbGoRestore(message C.text_buffer, id C.uintptr_t, bytes unsafe.Pointer, size C.size_t) C.int {
	return withHandle(message, id, func(h *handle) error { return h.Restore(unsafe.Slice((*byte)(bytes), size)) })
}
