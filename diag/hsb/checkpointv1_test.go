package hsb

import (
	"bytes"
	"os"
	"testing"
)

// unevenPond has no round numbers, so both halves of every number in its checkpoint are in use.
func unevenPond() ocean[float64] {
	o := stirredPond(Exact, true)
	o.Constants = Constants{Rho0: 1026.3, Cp: 3991.7}
	o.Area = row(2e6/3, 0, 8e6/7)
	o.start.SSH = row(0.1, 0, -0.3)
	o.end.SSH = row(0.7, 0, 0.9)
	o.end.Thickness = row(10.1, 0, 0, 10.2, 0, 10.3, 0, 0, 0)
	o.forcing.Upwelling = row(0.3, 0, 0, 0, 0, -0.7, 0, 0, 0)
	o.forcing.TemperatureBefore = o.start.Temperature
	o.forcing.SalinityBefore = o.end.Salinity
	return o
}

// Each file is the checkpoint of an ocean after one step, as the first release wrote it.
// Every later release must write the same bytes, and must resume from them.
func TestVersion1CheckpointsKeepTheirBytes(t *testing.T) {
	for path, o := range map[string]ocean[float64]{
		"testdata/pond-v1.hsb":        stirredPond(Exact, true),
		"testdata/uneven-pond-v1.hsb": unevenPond(),
	} {
		released, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		b := o.budget(t)
		o.step(t, b)
		if written := checkpointOf(t, b); !bytes.Equal(written, released) {
			t.Errorf("the checkpoint is\n%x, but %s holds\n%x", written, path, released)
		}

		o.start = o.end
		o.Checkpoint = released
		if got := o.ledger(t, 0); got != b.Ledger() {
			t.Errorf("%s resumes as %+v, want %+v", path, got, b.Ledger())
		}
	}
}
