package namelist

import (
	"math"
	"testing"
)

func TestRanksAreAShapeOrACount(t *testing.T) {
	for text, want := range map[string][2]int{
		"": {1, 1}, "3x2": {3, 2}, "3 X 2": {3, 2}, "6": {6, 0}, "256x256": {256, 256},
	} {
		if ni, nj, err := (&Settings{Ranks: text}).Layout(); err != nil || [2]int{ni, nj} != want {
			t.Errorf("%q gives %d, %d, %v", text, ni, nj, err)
		}
	}
	for _, text := range []string{
		"0", "3x0", "-3x-2", "3x", "x2", "3x2x1", "2.5", "257x256", "65537", "4294967296x4294967296",
	} {
		_, _, err := (&Settings{Ranks: text}).Layout()
		expectMention(t, err, text, "3x2")
	}
}

func TestValueOutOfRangeIsRefusedByName(t *testing.T) {
	up := Mapping{Positive: "up"}
	for want, s := range map[string]Settings{
		"threads is 4097":     {Threads: maxThreads + 1},
		"rho0 is -1":          {Rho0: -1},
		"cp is NaN":           {Cp: math.NaN()},
		"time-step is +Inf":   {TimeStep: math.Inf(1)},
		"salt-tol is -1":      {HeatTol: new(0.0), SaltTol: new(-1.0)},
		"budget-start is -1":  {BudgetStart: new(-1)},
		"exact, ddpdd":        {Sum: "kahan"},
		"fold is":             {Topology: &Topology{Fold: "U"}},
		`a: positive is "up"`: {Variables: map[string]Mapping{"c": up, "a": up, "b": up}},
	} {
		expectMention(t, s.Validate(), want)
	}
}

func TestARefusalOffersZeroOnlyWhereItIsAllowed(t *testing.T) {
	for key, want := range map[string]string{"heat-tol": "from 0 to", "rim": "from 0 to", "rho0": "positive number"} {
		_, err := ParseSettings([]byte(key + ": -1"))
		expectMention(t, err, key, want)
		if _, err := ParseSettings([]byte(key + ": 0")); (err == nil) != (want == "from 0 to") {
			t.Errorf("%s: 0 gives the error %v, but the advice is %q", key, err, want)
		}
	}
}
