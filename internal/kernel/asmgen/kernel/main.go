// Command kernel writes the vector twins of the column kernel.
package main

import (
	. "github.com/mmcloughlin/avo/build"
)

func main() {
	ConstraintExpr("!purego")
	for _, wide := range []bool{false, true} {
		for _, single := range []bool{false, true} {
			for _, weighted := range []bool{false, true} {
				variant{wide, single, weighted}.generate()
			}
		}
	}
	weigh()
	extract()
	read()
	Generate()
}
