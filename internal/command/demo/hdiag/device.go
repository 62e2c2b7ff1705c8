package hdiag

//go:generate ../../../../scripts/ptx

import (
	_ "embed" // the kernel
	"fmt"

	"github.com/hsbdiag/hsbdiag/internal/gpu/cuda"
)

//go:embed mul.ptx
var ptx string

var mulKernel = cuda.Kernel{Module: &cuda.Module{PTX: ptx}, Name: "hdiag_mul"}

// An Operator is a matrix on a GPU. The zero value has none.
type Operator struct {
	rows                     int
	hackOffsets, diagOffsets cuda.Array[int32]
	values                   cuda.Array[float64]
}

// Upload frees the old matrix and copies a new one. One that is not valid is
// refused as by [Matrix.Validate], and the old one stays.
func (o *Operator) Upload(c *cuda.Calls, s cuda.Stream, m *Matrix) {
	if c.Fail(m.Validate()); c.Err() != nil {
		return
	}
	c.Wait(s)
	o.rows = 0
	o.hackOffsets.Free(c)
	o.diagOffsets.Free(c)
	o.values.Free(c)
	o.hackOffsets.Set(c, s, m.HackOffsets)
	o.diagOffsets.Set(c, s, m.DiagOffsets)
	if o.values.Set(c, s, m.Values); c.Err() == nil {
		o.rows = m.Rows
	}
}

// Mul starts y = A x, with the bits of [Matrix.Mul].
func (o *Operator) Mul(c *cuda.Calls, s cuda.Stream, y, x cuda.Array[float64]) {
	type product struct {
		rows                                   int
		hackOffsets, diagOffsets, values, x, y cuda.Pointer
	}
	if o.rows == 0 || x.Len != o.rows || y.Len != o.rows || x.Pointer == y.Pointer {
		c.Fail(fmt.Errorf("hdiag: the GPU has a matrix of %d rows, and needs two vectors of that length, not of %d and %d", o.rows, y.Len, x.Len))
	}
	cuda.Launch(c, s, mulKernel, cuda.Threads(o.rows), product{o.rows, o.hackOffsets.Pointer, o.diagOffsets.Pointer, o.values.Pointer, x.Pointer, y.Pointer})
}
