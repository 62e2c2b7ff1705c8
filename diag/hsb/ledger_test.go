package hsb

import (
	"maps"
	"math"
	"testing"

	"github.com/hsbdiag/hsbdiag/mpp"
)

func checkOutputs(t *testing.T, d Drift, want map[string]float64) {
	t.Helper()
	got := maps.Collect(d.All())
	if len(got) != len(want) {
		t.Errorf("got %v, want %v", got, want)
	}
	for name, w := range want {
		if g, ok := got[name]; !ok || !near(g, w) {
			t.Errorf("%s is %g, want %g", name, g, w)
		}
	}
}

// These are the inputs of two steps of stirredPond, which has 1e7 m2 of water.
const (
	elapsed     = 2 * dt                      // [s]
	rhoCp       = 1000 * 4000.0               // [J m-3 K-1]
	volumeInput = -0.5 * 1e7 * elapsed / 1000 // [m3]
	heatInput   = 800 * 1e7 * elapsed / rhoCp // [degC m3]
	saltInput   = 2 * 1e7 * elapsed / 1000.0  // [psu m3]
)

// stirredPond warms and freshens the top cells of the two wet columns, and
// moves the sea level above them.
func stirredPond(sum Summation, linear bool) ocean[float64] {
	o := pond(sum, linear)
	o.start.SSH, o.end.SSH = row(0.5, 0, 0), row(1, math.NaN(), 0.25)
	o.end.Temperature = row(6, 0, 99, 5, 0, 7, 0, 0, 0)
	o.end.Salinity = row(29, 0, 99, 30, 0, 28, 0, 0, 0)
	o.forcing = Forcing[float64]{Evaporation: row(0.5, 0, 0.5), Solar: row(800, 0, 800), Salt: row(2, 0, 2)}
	if linear {
		o.forcing.DilutionHeat, o.forcing.DilutionSalt = row(0, 0, 0), row(0, 0, 0)
	}
	return o
}

// commonOutputs are those of either free surface, given the changes in heat
// and salt and the final volume.
func commonOutputs(heat, salt, volume float64) map[string]float64 {
	return map[string]float64{
		"bgfrcvol": volumeInput * 1e-9,
		"bgfrctem": heatInput * rhoCp * 1e-20,
		"bgfrchfx": 800,
		"bgfrcsal": saltInput * 1e-9,
		"bgtemper": (heat - heatInput) / volume,
		"bgsaline": (salt - saltInput) / volume,
		"bgheatco": (heat - heatInput) * rhoCp / 1e20,
		"bgheatfx": (heat - heatInput) * rhoCp / (1e7 * elapsed),
		"bgsaltco": (salt - saltInput) / 1e9,
		"bgvolssh": (2e6*0.5 + 8e6*0.25 - volumeInput) * 1e-9,
	}
}

func TestOutputsWithANonlinearFreeSurface(t *testing.T) {
	forBothForms(t, func(t *testing.T, sum Summation) {
		o := stirredPond(sum, false)
		o.end.Thickness = row(11, 0, 99, 10, 0, 12, 0, 0, 0)
		const volume = 2e6*1 + 8e6*2
		want := commonOutputs(2e6*(11*6-50)+8e6*(12*7-50), 2e6*(11*29-300)+8e6*(12*28-300), 12e7+volume)
		want["bgvole3t"] = (volume - volumeInput) * 1e-9
		checkOutputs(t, o.ledger(t, 2).Drift(), want)
	})
}

func TestOutputsWithALinearFreeSurface(t *testing.T) {
	forBothForms(t, func(t *testing.T, sum Summation) {
		o := stirredPond(sum, true)
		nan := math.NaN()
		atTop := func(open, cavity float64) field { return row(open, nan, nan, nan, nan, cavity, nan, nan, nan) }
		o.forcing.Upwelling = atTop(0.5, -0.25)
		o.forcing.TemperatureBefore = atTop(4, 3)
		o.forcing.SalinityBefore = atTop(31, 32)
		const (
			sshHeat, sshSalt           = 2e6*(1*6-0.5*5) + 8e6*0.25*7, 2e6*(1*29-0.5*30) + 8e6*0.25*28
			advectedHeat, advectedSalt = -elapsed * (2e6*0.5*4 - 8e6*0.25*3), -elapsed * (2e6*0.5*31 - 8e6*0.25*32)
		)
		want := commonOutputs(2e6*10*1+8e6*10*2+sshHeat, -2e6*10*1-8e6*10*2+sshSalt, 12e7)
		want["bgmistem"], want["bgmissal"] = (sshHeat-advectedHeat)/12e7, (sshSalt-advectedSalt)/12e7
		checkOutputs(t, o.ledger(t, 2).Drift(), want)
	})
}

func TestNothingHasDriftedAtTheStart(t *testing.T) {
	forBothForms(t, func(t *testing.T, sum Summation) {
		o := pond(sum, false)
		if l := o.ledger(t, 0); l.Drift() != (Drift{}) || l.Now.Heat.Hi != 5*12e7 {
			t.Errorf("the drift is %+v, and the heat %g", l.Drift(), l.Now.Heat.Hi)
		}
	})
}

func TestUnitsDefaultToNEMOs(t *testing.T) {
	o := pond(Exact, false)
	o.Constants = Constants{}
	l := o.ledger(t, 0)
	content := mpp.DoubleDouble{Hi: 3}
	if j, kg := l.Joules(content), l.Kilograms(content); !near(j, 3*1026*3991.86795711963) || !near(kg, 3*1.026) {
		t.Errorf("3 degC m3 is %g J, and 3 psu m3 is %g kg", j, kg)
	}
}

func TestTheLineHasContentsInputsAndResiduals(t *testing.T) {
	const want = "7  3.1200000000000000e+15  3.4200000000000000e+09  1.2000000000000000e+08  1.6000000000000000e+12" +
		"  4.0000000000000000e+06 -1.0000000000000000e+06  3.5920000e+05 -9.2000000e+01  6.3115200e+07"
	if got := string(stirredPond(Exact, false).ledger(t, 2).AppendLine([]byte("7"))); got != want {
		t.Errorf("got\n%s, want\n%s", got, want)
	}
}
