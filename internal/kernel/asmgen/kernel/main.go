// Command kernel writes the vector versions of the functions in portable.go, in AVX2 and AVX-512.
package main

import (
	. "github.com/mmcloughlin/avo/build"

	"github.com/hsbdiag/hsbdiag/internal/kernel/asmgen/slab"
)

func main() {
	ConstraintExpr("!purego")
	for _, avx512 := range []bool{false, true} {
		for _, single := range []bool{false, true} {
			for _, form := range slab.Forms {
				variant{avx512: avx512, single: single, form: form}.generate()
			}
		}
	}
	for _, form := range []slab.Form{slab.Plain, slab.Stretched, slab.Profile} {
		generateExactDepths(form)
	}
	weigh()
	extract()
	read()
	Generate()
}
