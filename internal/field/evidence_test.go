package field_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/field"
)

func single(x float64) float64 { return float64(float32(x)) }

// A rounder rounds the value at some place in an array.
type rounder func(at int, x float64) float64

func each(f func(float64) float64) rounder { return func(_ int, x float64) float64 { return f(x) } }

// lastBits replaces the last bits of a float64 by those of one of some patterns, which take turns.
func lastBits(count int, patterns ...uint64) rounder {
	mask := uint64(1)<<count - 1
	return func(at int, x float64) float64 {
		return math.Float64frombits(math.Float64bits(x)&^mask | patterns[at%len(patterns)]&mask)
	}
}

func toStep(step, origin float64) func(float64) float64 {
	return func(x float64) float64 { return math.Round((x-origin)/step)*step + origin }
}

// granularStep is the power of two below the spacing of 5 decimal digits.
func granularStep(x float64) float64 {
	return math.Exp2(math.Floor((math.Floor(math.Log10(math.Abs(x))) + 1 - 5) * math.Log2(10)))
}

func roundersFor(least, most float64) map[string]rounder {
	const ones = math.MaxUint64
	short, decimals := toStep((most-least)/65534, (most+least)/2), math.Pow10(4-int(math.Floor(math.Log10(most))))
	far := 12.1 * math.Exp2(math.Ceil(math.Log2(most))) // as 273.15 is from a temperature
	return map[string]rounder{
		"float32":                 each(single),
		"float32 times 1026":      each(func(x float64) float64 { return single(x/1026) * 1026 }),
		"float32 less a constant": each(func(x float64) float64 { return single(x+far) - far }),
		"float32 there and back":  each(func(x float64) float64 { return single(x) + far - far }),
		"shaved":                  lastBits(36, 0),
		"shaved a little":         lastBits(9, 0),
		"set":                     lastBits(36, ones),
		"groomed":                 lastBits(30, 0, ones),
		"half shaved":             lastBits(40, 1<<39),
		"groomed float32":         lastBits(35, 0, 0x3f<<29),
		"granular":                each(func(x float64) float64 { return toStep(granularStep(x), 0)(x) }),
		"digit rounded": each(func(x float64) float64 {
			return toStep(granularStep(x), granularStep(x)/2)(x)
		}),
		"decimals":            each(func(x float64) float64 { return math.Round(x*decimals) / decimals }),
		"decimals in float32": each(func(x float64) float64 { return single(math.Round(x*decimals) / decimals) }),
		"binary step":         each(toStep(granularStep(most), 0)),
		"printed": each(func(x float64) float64 {
			read, _ := strconv.ParseFloat(fmt.Sprintf("%.8g", x), 64)
			return read
		}),
		"unpacked":            each(short),
		"unpacked to float32": each(func(x float64) float64 { return single(short(x)) }),
	}
}

// These are ranges of temperature, salinity, sea level and the flux of water.
var ranges = [][2]float64{{-1.9, 29}, {4, 22}, {34.1, 36.9}, {-1.2, 0.9}, {-8e-5, 5e-5}}

func randomValues(random *rand.Rand, count int, limits [2]float64) []float64 {
	values := make([]float64, count)
	for n := range values {
		// A value comes of several operations, so that it is on no ladder of the generator's.
		values[n] = limits[0] + (limits[1]-limits[0])*math.Sin(random.Float64()*math.Pi/2)
	}
	return values
}

func TestValuesShowHowTheyWereRounded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, limits := range ranges {
		for name, round := range roundersFor(limits[0], limits[1]) {
			for range 5 {
				exact := randomValues(random, 8192, limits)
				stored := make([]float64, len(exact))
				for n, x := range exact {
					stored[n] = round(n, x)
				}
				if few := field.Examine(field.Precision{}, stored[:256]); few.Finding != field.Sure {
					t.Errorf("%s in %v: a few values give %+v", name, limits, few)
				}
				evidence := field.Examine(field.Precision{}, stored)
				var lost, allowed float64 // as sums of squares
				for n, x := range stored {
					spacing := evidence.Precision().Spacing(x)
					off := x - exact[n] - evidence.Precision().Lean(x)*spacing
					lost += min(off*off, (x-exact[n])*(x-exact[n]))
					allowed += spacing * spacing / 12
				}
				if ratio := math.Sqrt(lost / allowed); !(ratio < 1.1 && ratio > 0.1) {
					t.Errorf("%s in %v: the errors are %.2g of what %+v allows", name, limits, ratio, evidence)
				}
			}
		}
	}
}

func TestFullValuesLieOnNoLadder(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for trial := range 3000 {
		values := randomValues(random, []int{3, 10, 30, 256, 2000}[trial/len(ranges)%5], ranges[trial%len(ranges)])
		if e := field.Examine(field.Precision{}, values); !e.Exact() {
			t.Errorf("%d values of float64 give %+v", len(values), e)
		}
		for n, x := range values {
			values[n] = single(x)
		}
		if e := field.Examine(field.Precision{Single: true}, values); e.Precision().Quantised() && len(values) > 10 {
			t.Errorf("%d values of float32 give %+v", len(values), e)
		}
	}
}

func TestRoundNumbersOfAModelAreNoProofOfRounding(t *testing.T) {
	for want, lists := range map[field.Finding][][]float64{
		field.Silent:  {nil, {0, 0}, {10}, {35, 35}, {106000}, {34.7}, {0.0864}, {10, 20, 50}, {math.NaN(), 1e20}},
		field.Plain:   {{20, 19.5, 19, 18.5, 18, 17, 15, 12, 8.5}},
		field.Suspect: {{single(10.1)}, {34.725, 34.811}},
	} {
		for _, values := range lists {
			if e := field.Examine(field.Precision{}, values); e.Finding != want {
				t.Errorf("%v gives %+v, want the finding %d", values, e, want)
			}
		}
	}
}

func BenchmarkExamine(b *testing.B) {
	values := randomValues(rand.New(rand.NewPCG(5, 6)), 256, ranges[0])
	for b.Loop() {
		field.Examine(field.Precision{}, values)
	}
}
