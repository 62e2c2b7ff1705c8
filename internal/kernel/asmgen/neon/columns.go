package main

import (
	"fmt"
	"math"

	"github.com/hsbdiag/hsbdiag/internal/kernel/asmgen/slab"
)

// The first registers hold the fields of kernel.pass, in order. The others are named for what they hold.
const (
	rows        = "R1"
	rowBytes    = "R2"
	wet         = "R3"
	columnsLeft = "R4"
	strideBytes = "R8"
	firstLevel  = "R9"
	levels      = "R10"
	passBits    = "R11"
	stretch     = "R12"

	passFields = 12

	scratch    = "R13"
	levelsLeft = "R14"
)

var (
	arrays  = [3]string{"R5", "R6", "R7"}    // thickness, temperature and salinity
	atLevel = [3]string{"R15", "R16", "R17"} // the same at the present level
)

// Four columns of float64 take two vectors, which are called their halves. Vectors 0 to 11 are the running sums.
var (
	thickness = [2]vector{12, 13}
	tracer    = [2]vector{14, 15}
	isWet     = [2]vector{16, 17} // all bits or none, in lanes as wide as the stored values
	factor    = [2]vector{18, 19} // 1 + stretch
)

const (
	mask vector = 20 + iota // The sign of each 32-bit lane says whether the present level is wet.
	signs
	ones
	// The peaks are in the precision of the arrays.
	thickest
	thinnest
	tracerPeak
	zeroOrNaN // A lane becomes NaN if a sum is not finite.
	// These are s, t and u of a two-sum.
	rounded
	taken
	lost
)

// sum returns one half of a row of the running sums.
func sum(row, half int) vector { return vector(2*row + half) }

// A generator writes one version of addPortable.
type generator struct {
	assembly
	single bool // whether the arrays are float32
	form   slab.Form
}

func (g *generator) name() string { return fmt.Sprint("add", g.form, 8*g.valueBytes()) }

func (g *generator) valueBytes() int {
	if g.single {
		return 4
	}
	return 8
}

// storedHalves returns how many vectors hold four stored values.
func (g *generator) storedHalves() int { return g.valueBytes() / 4 }

func (g *generator) generate() string {
	fmt.Fprintf(&g.text, "\nTEXT ·%s(SB), NOSPLIT, $0-32\n", g.name())
	g.prepare()

	g.label("columns")
	g.line("MOVWU (%s), %s", wet, scratch)
	g.line("TSTW %s, %s", passBits, scratch)
	g.line("BEQ next")
	g.beginColumns()

	g.label("levels")
	g.addLevel()
	g.line("SUB $1, %s", levelsLeft)
	g.line("CBNZ %s, levels", levelsLeft)
	g.endColumns()

	g.label("next")
	g.moveToNextColumns()
	g.line("CBNZ %s, columns", columnsLeft)
	g.returnPeaks()
	return g.text.String()
}

func (g *generator) prepare() {
	g.line("MOVD p+0(FP), R0")
	for field := range passFields {
		g.line("MOVD %d(R0), R%d", 8*field, field+1)
	}
	for _, v := range []vector{thickest, thinnest, tracerPeak, zeroOrNaN} {
		g.line("VEOR %v.B16, %[1]v.B16, %[1]v.B16", v)
	}
	g.line("MOVD $0x80000000, %s", scratch)
	g.line("VDUP %s, %v.S4", scratch, signs)
	if g.form.Stretches() {
		bits := math.Float64bits(1)
		if g.single {
			bits = uint64(math.Float32bits(1)) * (1<<32 + 1)
		}
		g.line("MOVD $%#x, %s", bits, scratch)
		g.line("VDUP %s, %v.D2", scratch, ones)
	}
}

// beginColumns takes the four bytes of the mask in the scratch register. The uppermost of a byte's levels is in its
// highest bit. The shift by the first level moves bits from one byte into the low end of the next, where they are
// never looked at.
func (g *generator) beginColumns() {
	g.line("LSLW %s, %s", firstLevel, scratch)
	g.line("VMOV %s, %v.S[0]", scratch, mask)
	g.line("VZIP1 %v.B16, %[1]v.B16, %[1]v.B16", mask)
	g.line("VZIP1 %v.H8, %[1]v.H8, %[1]v.H8", mask)
	g.eachRow(func(first, second vector) {
		g.line("VLD1.P (%s)(%s), [%v.D2, %v.D2]", scratch, rowBytes, first, second)
	})
	for n, array := range arrays {
		g.line("MOVD %s, %s", array, atLevel[n])
	}
	g.line("MOVD %s, %s", levels, levelsLeft)
	if g.form.Stretches() {
		g.line("VLD1 (%s), %s", stretch, g.stored(factor))
		for half := range g.storedHalves() {
			g.apply(fadd, g.single, factor[half], factor[half], ones)
		}
	}
}

func (g *generator) eachRow(move func(first, second vector)) {
	g.line("MOVD %s, %s", rows, scratch)
	for row := range 6 {
		move(sum(row, 0), sum(row, 1))
	}
}

// stored returns the list of registers that four stored values are loaded into.
func (g *generator) stored(x [2]vector) string {
	if g.single {
		return fmt.Sprintf("[%v.S4]", x[0])
	}
	return fmt.Sprintf("[%v.D2, %v.D2]", x[0], x[1])
}

func (g *generator) addLevel() {
	g.line("VCMTST %v.S4, %v.S4, %v.S4", signs, mask, isWet[0])
	g.line("VADD %v.S4, %[1]v.S4, %[1]v.S4", mask)
	if !g.single {
		g.line("VZIP2 %v.S4, %[1]v.S4, %v.S4", isWet[0], isWet[1])
		g.line("VZIP1 %v.S4, %[1]v.S4, %[1]v.S4", isWet[0])
	}
	g.loadThickness()
	for half, e := range thickness {
		g.addValue(sum(0, half), sum(1, half), e)
	}
	for n := 1; n < 3; n++ {
		g.loadTracer(n)
		for half, x := range tracer {
			if hi, lo := sum(2*n, half), sum(2*n+1, half); g.form == slab.Weighted {
				g.addValue(hi, lo, x)
			} else {
				g.addProduct(hi, lo, thickness[half], x)
			}
		}
	}
}

// loadThickness leaves float64, with 0 in the dry lanes. So does loadTracer.
func (g *generator) loadThickness() {
	switch {
	case g.form != slab.Profile:
		g.line("VLD1.P (%s)(%s), %s", atLevel[0], strideBytes, g.stored(thickness))
	case g.single:
		g.line("VLD1R.P 4(%s), [%v.S4]", atLevel[0], thickness[0])
	default:
		g.line("VLD1R.P 8(%s), [%v.D2]", atLevel[0], thickness[0])
		g.line("VMOV %v.B16, %v.B16", thickness[0], thickness[1])
	}
	for half, e := range thickness[:g.storedHalves()] {
		if g.form.Stretches() {
			g.apply(fmul, g.single, e, e, factor[half])
		}
		g.line("VAND %v.B16, %v.B16, %[2]v.B16", isWet[half], e)
		g.apply(fmax, g.single, thickest, thickest, e)
		g.apply(fmin, g.single, thinnest, thinnest, e)
	}
	g.widenIfSingle(thickness)
}

func (g *generator) loadTracer(array int) {
	g.line("VLD1.P (%s)(%s), %s", atLevel[array], strideBytes, g.stored(tracer))
	for half, x := range tracer[:g.storedHalves()] {
		g.line("VAND %v.B16, %v.B16, %[2]v.B16", isWet[half], x)
		g.apply(fabs, g.single, lost, x, 0)
		g.apply(fmax, g.single, tracerPeak, tracerPeak, lost)
	}
	g.widenIfSingle(tracer)
}

func (g *generator) widenIfSingle(x [2]vector) {
	if g.single {
		g.widen(x, x[0])
	}
}

// addValue and addProduct write the functions of those names in portable.go.
func (g *generator) addValue(hi, lo, a vector) {
	g.double(fadd, rounded, hi, a)
	g.finishSum(hi, lo, func() { g.double(fsub, taken, taken, a) })
}

func (g *generator) addProduct(hi, lo, a, b vector) {
	if g.single { // The product of two float32s is exact, so fusing changes nothing.
		g.line("VMOV %v.B16, %v.B16", hi, rounded)
		g.double(fmla, rounded, a, b)
	} else {
		g.double(fmul, rounded, a, b)
		g.double(fadd, rounded, hi, rounded)
	}
	g.finishSum(hi, lo, func() { g.double(fmls, taken, a, b) })
}

// finishSum completes a two-sum. NEON cannot fuse a b - t, so it takes away t - a b, which has the same bits.
func (g *generator) finishSum(hi, lo vector, takeTermFromT func()) {
	g.double(fsub, taken, rounded, hi)
	g.double(fsub, lost, rounded, taken)
	g.double(fsub, lost, hi, lost)
	takeTermFromT()
	g.double(fsub, lost, lost, taken)
	g.double(fadd, lo, lo, lost)
	g.line("VMOV %v.B16, %v.B16", rounded, hi)
}

// endColumns stores the sums. x - x is NaN if x is not finite, and otherwise has no bits set.
func (g *generator) endColumns() {
	g.eachRow(func(first, second vector) {
		g.line("VST1.P [%v.D2, %v.D2], (%s)(%s)", first, second, scratch, rowBytes)
	})
	for half := range 2 {
		g.double(fadd, lost, sum(1, half), sum(3, half))
		g.double(fadd, lost, lost, sum(5, half))
		g.double(fsub, lost, lost, lost)
		g.line("VORR %v.B16, %v.B16, %[2]v.B16", lost, zeroOrNaN)
	}
}

func (g *generator) moveToNextColumns() {
	for n, array := range arrays {
		if n > 0 || g.form != slab.Profile {
			g.line("ADD $%d, %s", 4*g.valueBytes(), array)
		}
	}
	if g.form.Stretches() {
		g.line("ADD $%d, %s", 4*g.valueBytes(), stretch)
	}
	g.line("ADD $32, %s", rows)
	g.line("ADD $4, %s", wet)
	g.line("SUB $4, %s", columnsLeft)
}

func (g *generator) returnPeaks() {
	fold := func(op operation, x vector) {
		if g.single {
			g.apply(op, true, x, x, x)
			g.widen([2]vector{x, lost}, x)
		}
		g.double(op, x, x, x)
	}
	fold(fmaxp, thickest)
	fold(fminp, thinnest)
	fold(fmaxp, tracerPeak)
	g.double(fmaxp, zeroOrNaN, zeroOrNaN, zeroOrNaN)
	g.double(fadd, tracerPeak, tracerPeak, zeroOrNaN)
	g.line("FMOVD F%d, thickest+8(FP)", thickest)
	g.line("FMOVD F%d, thinnest+16(FP)", thinnest)
	g.line("FMOVD F%d, tracers+24(FP)", tracerPeak)
	g.line("RET")
}
