// Command kernel writes the vector versions of the functions in portable.go, in AVX2 and AVX-512.
package main

import (
	. "github.com/mmcloughlin/avo/build"
)

func main() {
	ConstraintExpr("!purego")
	for _, avx512 := range []bool{false, true} {
		for _, single := range []bool{false, true} {
			for _, weighted := range []bool{false, true} {
				variant{avx512: avx512, single: single, weighted: weighted}.generate()
			}
		}
	}
	weigh()
	extract()
	read()
	Generate()
}
