package mom6

import (
	"fmt"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
)

func parsed(text string) *parameters {
	p := &parameters{values: map[string]parameter{}}
	p.parse("MOM_input", text)
	return p
}

func TestParametersAreReadInEverySyntax(t *testing.T) {
	p := parsed("RHO_0 = 1000.0 ! as in /*.nc\r\n#override RHO_0 = 1.028D3\n#define C_P 3925\n#define SPONGE\n" +
		"#undef BOUSSINESQ\n/* DT = 5\n */\n! ICE_SHELF = True\nFRAZIL=.true.\n")
	got := fmt.Sprint(p.number("RHO_0", 0), p.number("C_P", 0), p.number("DT", 7), p.isOn("SPONGE", false),
		p.isOn("BOUSSINESQ", true), p.isOn("ICE_SHELF", false), p.isOn("FRAZIL", false), p.err)
	if want := "1028 3925 7 true false false true <nil>"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDatesAreNoPartOfTheNameOfAStream(t *testing.T) {
	for _, name := range []string{"19000101.ocean_5d", "ocean_5d__1900_01", "ocean_5d_0001", "ocean_5d.1900-01"} {
		if got := kindOf(&assemble.Dataset{Header: &assemble.Header{}, Name: name}); got != "ocean_5d" {
			t.Errorf("%s is of the stream %s", name, got)
		}
	}
}

func FuzzALastAssignmentWins(f *testing.F) {
	f.Add("#override RHO_0 = 1 ! a\n#define X")
	f.Fuzz(func(t *testing.T, text string) {
		p := parsed(text + "\nRHO_0 = 1028\n")
		if got := p.number("RHO_0", 0); got != 1028 {
			t.Errorf("got %g", got)
		}
		learnProcesses(assemble.NewSetup(), p)
	})
}
