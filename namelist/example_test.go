package namelist_test

import (
	"fmt"
	"log"

	"github.com/hsbdiag/hsbdiag/namelist"
)

func Example() {
	n, err := namelist.Parse("namelist_cfg", []byte(`&namdom
   rn_Dt = 1.8d3   ! half an hour
/
&nambbc
   rn_geoflx_cst = 0,05
/`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(n.Float("namdom", "rn_Dt"))
	fmt.Println(n.Bool("namdom", "ln_linssh"))
	_, _, err = n.Float("nambbc", "rn_geoflx_cst")
	fmt.Println(err)
	// Output:
	// 1800 true <nil>
	// false false <nil>
	// namelist_cfg:5: rn_geoflx_cst has several values: give one, and write decimals with a point, not a comma
}
