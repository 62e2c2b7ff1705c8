// Package slab lists the forms of a slab. The generators write a kernel for each of them.
package slab

// A Form says what the arrays of a slab hold. It is also part of the name of a function.
type Form string

// These are the forms.
const (
	Plain     Form = ""
	Weighted  Form = "Weighted"  // The tracers have been multiplied by the thickness already.
	Stretched Form = "Stretched" // The thickness is that at rest, and each column has a stretch.
	Profile   Form = "Profile"   // The same, with one thickness for each level.
)

// Forms lists them all, in the order in which their kernels are written.
var Forms = []Form{Plain, Weighted, Stretched, Profile}

// Stretches reports whether each column has a stretch.
func (f Form) Stretches() bool { return f == Stretched || f == Profile }
