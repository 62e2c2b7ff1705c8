package field

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// A Precision says how finely a field's values were stored. The zero value is that of float64.
// Several kinds of rounding may apply at once, and the coarsest counts.
type Precision struct {
	Single bool    // whether they were float32
	Bits   int     // the significant bits that were kept, the leading one included, or 0
	Digits int     // the significant decimal digits that were kept, or 0
	Step   float64 // the fixed distance between values, or 0
	// Shift and Scale say what was rounded, which is (value - Shift) / Scale. A Scale of 0 stands for 1.
	Shift, Scale float64
	// Offset is the value that the steps of a packing count from.
	Offset float64
}

const float32Bits = 24

// Rounded reports whether storage has lost more than float64 does.
func (p Precision) Rounded() bool { return p.Single || p.Quantised() }

// Quantised reports whether something other than the type float32 has rounded the values.
func (p Precision) Quantised() bool { return p.Bits > 0 || p.Digits > 0 || p.Step > 0 }

func (p Precision) scale() float64 { return cmp.Or(math.Abs(p.Scale), 1) }

// Spacing returns the distance between the stored values around x. It is 0 for float64.
func (p Precision) Spacing(x float64) float64 {
	stored := math.Abs(x - p.Shift)
	if p.Scale != 0 {
		stored /= math.Abs(p.Scale)
	}
	var spacing float64
	if p.Bits > 0 {
		spacing = bitSpacing(stored, p.Bits)
	}
	if p.Digits > 0 {
		spacing = max(spacing, digitSpacing(stored, p.Digits))
	}
	spacing = max(float64(spacing*p.scale()), p.Step)
	if p.Single { // That is a rounding of its own, before or after any other.
		spacing += float64(bitSpacing(stored, float32Bits) * p.scale())
	}
	return spacing
}

// Spacings returns [Precision.Spacing] for each of some values. It is quick for plain float32, the usual case.
func (p Precision) Spacings(values []float64) []float64 {
	spacings := make([]float64, len(values))
	if isPlain := p == (Precision{Single: true}); isPlain {
		for n, x := range values {
			spacings[n] = bitSpacing(x, float32Bits)
		}
		return spacings
	}
	for n, x := range values {
		spacings[n] = p.Spacing(x)
	}
	return spacings
}

// Relative returns a ratio r such that the spacing around any x is at most Step + r |x - Shift|.
func (p Precision) Relative() (ratio float64) {
	if p.Bits > 0 {
		ratio = math.Ldexp(1, 1-p.Bits)
	}
	if p.Digits > 0 {
		ratio = max(ratio, math.Pow10(1-p.Digits))
	}
	if p.Single {
		ratio += 0x1p-23
	}
	return ratio
}

// Worst returns the most that storage can have moved a sum of weights times values. It takes the sum of the
// weights, and that of the weights times the magnitudes of the values. Digits may have been cut off, but a type
// rounds to the nearest value.
func (p Precision) Worst(weight, magnitude float64) float64 {
	relative := p.Relative()
	if p.Single {
		relative -= 0x1p-24
	}
	return float64(p.Step*weight) + float64(relative*(magnitude+float64(math.Abs(p.Shift)*weight)))
}

// Lean returns how far a stored value x lies above the true one on average, in spacings, if digits were cut
// off and not rounded. Neither attributes nor values show for sure which was done.
func (p Precision) Lean(x float64) float64 {
	if !p.Quantised() || x == p.Offset {
		return 0
	}
	lean := math.Copysign(0.5, p.Offset-x)
	if p.Step == 0 && endsInOnes(x-p.Shift) {
		return -lean
	}
	return lean
}

// endsInOnes reports whether the last bits of x are all set, in float64 or else in float32.
func endsInOnes(x float64) bool {
	const last64, last32 = 0xff, 0x7
	return math.Float64bits(x)&last64 == last64 || FitsFloat32(x) && math.Float32bits(float32(x))&last32 == last32
}

// FitsFloat32 reports whether float32 holds x exactly.
func FitsFloat32(x float64) bool { return float64(float32(x)) == x }

// Coarser returns a precision that is nowhere finer than two others of one field.
func (p Precision) Coarser(other Precision) Precision {
	if !other.Rounded() {
		return p
	}
	// Relative roundings about different origins cannot be joined. The one further from 0 is the coarser.
	if other.Relative() > 0 && (p.Relative() == 0 || math.Abs(other.Shift) > math.Abs(p.Shift)) {
		p.Shift, p.Scale = other.Shift, other.Scale
	}
	p.Single = p.Single || other.Single
	p.Bits, p.Digits = fewest(p.Bits, other.Bits), fewest(p.Digits, other.Digits)
	if other.Step > p.Step || !p.Quantised() {
		p.Step, p.Offset = other.Step, other.Offset
	}
	return p
}

// ForAnyField returns the part of a precision that a tool gives to all the fields of a file alike. The step of
// a packing is no such part, since it follows from the range of its own field.
func (p Precision) ForAnyField() Precision {
	general := Precision{Single: p.Single, Bits: p.Bits, Digits: p.Digits}
	if step := p.Step / p.scale(); step == bitSpacing(step, 1) || step == digitSpacing(step, 1) {
		general.Step = step
	}
	return general
}

// fewest returns the smaller of two counts, for which 0 stands for no limit.
func fewest(a, b int) int { return min(cmp.Or(a, b), cmp.Or(b, a)) }

// Describe says what the values near x were rounded to, as in "7 digits".
func (p Precision) Describe(x float64) string {
	stored := math.Abs(x-p.Shift) / p.scale()
	text, widest := "float32", 0.0
	// An attribute's decimal words are preferred to the binary step that stands for them.
	offer := func(spacing float64, format string, args ...any) {
		if spacing > widest {
			text, widest = fmt.Sprintf(format, args...), spacing
		}
	}
	if p.Digits == 1 {
		offer(digitSpacing(stored, 1), "1 digit")
	} else if p.Digits > 0 {
		offer(digitSpacing(stored, p.Digits), "%d digits", p.Digits)
	}
	if p.Bits > 0 {
		offer(bitSpacing(stored, p.Bits), "%d bits of mantissa", p.Bits-1)
	}
	offer(p.Step/p.scale(), "steps of %.3g", p.Step/p.scale())
	return text
}

// bitSpacing returns the distance between the numbers of some significant bits, around a magnitude x.
func bitSpacing(x float64, bits int) float64 {
	const exponentBits, exponentBias = 0x7ff << 52, 1023
	powerOfTwo := math.Float64frombits(math.Float64bits(x) & exponentBits)
	return powerOfTwo * math.Float64frombits(uint64(exponentBias+1-bits)<<52)
}

// digitSpacing is bitSpacing for decimal digits.
func digitSpacing(x float64, digits int) float64 {
	if x == 0 {
		return 0
	}
	return math.Pow10(wholeDigits(x) - digits)
}

// wholeDigits returns the d for which 10^(d-1) <= x < 10^d. It takes no logarithm, whose last bit is not portable.
func wholeDigits(x float64) int {
	_, exponent := math.Frexp(x)
	const log10Of2 = 0.30102999566398
	d := int(math.Floor(float64(exponent-1)*log10Of2)) + 1
	if x >= math.Pow10(d) {
		d++
	}
	return d
}

// Precision returns the coarsest precision that the types and attributes of the field's files declare.
// [Evidence] adds what the values show.
func (f Field) Precision() Precision {
	var p Precision
	for n := range f.Var.Tiles {
		tile := &f.Var.Tiles[n]
		own := tile.precision(tile.Array.Type, f.Factor, f.Shift)
		if n == 0 {
			p = own
		}
		p = p.Coarser(own)
	}
	return p
}

// precision returns that of the values of a stored type, once they have been multiplied by a factor and shifted.
func (p *packing) precision(t store.Type, factor, shift float64) Precision {
	own, scale := p.quantised, math.Abs(p.scale*factor)
	own.Single = t == store.Float32
	if !isFloat(t) {
		own.Step = max(own.Step, 1)
	}
	own.Step *= scale
	own.Offset = float64(p.offset*factor) + shift
	own.Shift = own.Offset
	if scale != 1 && own.Relative() > 0 {
		own.Scale = scale
	}
	return own
}

// readQuantisation reads the attributes with which NCO, libnetcdf, netCDF4-python and CF (section 8.4) mark
// values whose last digits they have given up. Those of NCO and libnetcdf hold the name of the method, as in
// _QuantizeBitGroomNumberOfSignificantDigits.
func readQuantisation(attrs store.Attrs) (p Precision) {
	const mostBits, mostDigits, mostDecimals = 52, 15, 300
	for name := range attrs {
		if !strings.Contains(name, "ignificant") && !strings.HasPrefix(name, "quantization_") {
			continue
		}
		numbers := NumbersIn(attrs[name])
		if len(numbers) != 1 || !(math.Abs(numbers[0]) <= mostDecimals) {
			continue
		}
		count := int(numbers[0])
		switch plain := strings.ReplaceAll(strings.ToLower(name), "_", ""); {
		case plain == "leastsignificantdigit":
			p = p.Coarser(Precision{Step: math.Pow10(-count)})
		case count < 1:
		case plain == "quantizebruteforcenumberofsignificantdigits": // NCO 5.1 keeps far fewer than this says.
			p.Digits = 1
		case strings.HasSuffix(plain, "numberofsignificantdigits") || plain == "quantizationnsd":
			if count <= mostDigits {
				p.Digits = fewest(p.Digits, count)
			}
		case strings.HasSuffix(plain, "numberofsignificantbits") || plain == "quantizationnsb":
			if count < mostBits {
				p.Bits = fewest(p.Bits, count+1) // The attribute leaves out the leading bit.
			}
		}
	}
	return p
}
