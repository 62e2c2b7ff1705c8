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

// Upload frees the old matrix and copies a new one to the GPU. If [Matrix.Validate]
// refuses the new matrix, Upload fails with that error and keeps the old one.
func (o *Operator) Upload(c *cuda.Calls, s cuda.Stream, m *Matrix) {
	c.Fail(m.Validate())
	if c.Err() != nil {
		return
	}
	c.Wait(s)
	o.rows = 0
	o.hackOffsets.Free(c)
	o.diagOffsets.Free(c)
	o.values.Free(c)
	o.hackOffsets.Set(c, s, m.HackOffsets)
	o.diagOffsets.Set(c, s, m.DiagOffsets)
	o.values.Set(c, s, m.Values)
	if c.Err() == nil {
		o.rows = m.Rows
	}
}

// productArgs has the layout of Product in mul.cu.
type productArgs struct {
	rows                                   int
	hackOffsets, diagOffsets, values, x, y cuda.Pointer
}

// Mul starts y = A x on a stream. The result has the bits of [Matrix.Mul].
func (o *Operator) Mul(c *cuda.Calls, s cuda.Stream, y, x cuda.Array[float64]) {
	if o.rows == 0 || x.Len != o.rows || y.Len != o.rows || x.Pointer == y.Pointer {
		c.Fail(fmt.Errorf("hdiag: the GPU has a matrix of %d rows, "+
			"and needs two vectors of that length, not of %d and %d", o.rows, y.Len, x.Len))
	}
	cuda.Launch(c, s, mulKernel, cuda.Threads(o.rows), productArgs{
		rows:        o.rows,
		hackOffsets: o.hackOffsets.Pointer,
		diagOffsets: o.diagOffsets.Pointer,
		values:      o.values.Pointer,
		x:           x.Pointer,
		y:           y.Pointer,
	})
}
