package kernel

import (
	"errors"
	"fmt"
)

// An ISA is an instruction set that the kernel is written for.
type ISA int

// Portable is plain Go. Each kind of processor numbers its own instruction sets from 1, with the fastest last.
const Portable ISA = 0

// All returns the instruction sets that this build has code for. Those up to [Best] run on this processor.
func All() (all []ISA) {
	for isa := range isaNames {
		all = append(all, ISA(isa))
	}
	return all
}

// Best returns the fastest instruction set of this processor. All the slower ones work too.
func Best() ISA { return best }

func (isa ISA) String() string { return isaNames[isa] }

var errNoVectors = errors.New(
	"the simd back end needs an x86-64 processor with AVX2 and FMA, or a 64-bit Arm processor; choose auto or go")

// Choose returns the instruction set that a back end runs on this processor.
func Choose(backend string) (ISA, error) {
	switch backend {
	case "", "auto":
		return best, nil
	case "go":
		return Portable, nil
	case "simd":
		if best == Portable {
			return Portable, errNoVectors
		}
		return best, nil
	}
	return Portable, fmt.Errorf("there is no back end %q; choose auto, go or simd", backend)
}
