package hdf5

import (
	"math"
	"slices"
)

// A Class is a kind of value.
type Class int

// These are the classes that are told apart.
const (
	Other         Class = iota // such as a compound or an enumeration
	Signed                     // an integer
	Unsigned                   // an integer
	Float                      // of up to 8 bytes
	FixedString                // of Size bytes
	String                     // of any length
	ReferenceList              // the addresses of any number of objects
)

// A Type says how values are stored.
type Type struct {
	Class     Class
	Size      int // [bytes]
	BigEndian bool

	bits bitFields
}

// bitFields says where the parts of a number lie [bits]. An integer has only an offset and a precision.
type bitFields struct {
	offset, precision                                      int
	sign, exponent, exponentWidth, mantissa, mantissaWidth int
	bias                                                   int
}

// ieee has the fields of IEEE's floats, by their size [bytes].
var ieee = map[int]bitFields{
	4: {precision: 32, sign: 31, exponent: 23, exponentWidth: 8, mantissaWidth: 23, bias: 127},
	8: {precision: 64, sign: 63, exponent: 52, exponentWidth: 11, mantissaWidth: 52, bias: 1023},
}

// These are HDF5's own numbers for classes.
const (
	classInteger   = 0
	classFloat     = 1
	classString    = 3
	classReference = 7
	classVarying   = 9
	lastClass      = 11
)

// parseType parses a datatype message.
func parseType(b *block) Type {
	const flagBigEndian, flagSigned, flagVAX = 1 << 0, 1 << 3, 1 << 6
	const newestVersion = 5
	first, flags := b.number(1), b.number(3)
	class, version := first&0xf, first>>4
	t := Type{Size: b.number(4)}
	b.require(version >= 1 && version <= newestVersion && class <= lastClass && t.Size > 0)
	switch class {
	case classInteger, classFloat:
		t.BigEndian = flags&flagBigEndian != 0
		t.bits.offset, t.bits.precision = b.number(2), b.number(2)
		b.require(t.bits.precision > 0 && t.bits.offset+t.bits.precision <= 8*t.Size)
		b.require(t.Size <= 16)
		switch {
		case t.Size > 8, class == classFloat && flags&flagVAX != 0:
		case class == classFloat:
			t.Class = Float
			t.parseFloatFields(b, flags)
		case flags&flagSigned != 0:
			t.Class = Signed
		default:
			t.Class = Unsigned
		}
	case classString:
		t.Class = FixedString
	case classVarying:
		const ofCharacters, ofObjects = 1, 0
		itemClass, itemKind := b.number(1)&0xf, b.number(1)&0xf
		if flags&0xf == ofCharacters {
			t.Class = String
		} else if itemClass == classReference && itemKind == ofObjects {
			t.Class = ReferenceList
		}
	}
	return t
}

func (t *Type) parseFloatFields(b *block, flags int) {
	const impliedLeadingBit = 2
	f := &t.bits
	f.sign = flags >> 8 & 0xff
	f.exponent, f.exponentWidth, f.mantissa, f.mantissaWidth = b.number(1), b.number(1), b.number(1), b.number(1)
	f.bias = b.number(4)
	// The mantissa, the exponent and the sign follow one another.
	b.require(flags>>4&3 == impliedLeadingBit && f.exponentWidth > 0 && f.mantissaWidth > 0)
	b.require(f.mantissa+f.mantissaWidth == f.exponent && f.exponent+f.exponentWidth == f.sign)
	b.require(f.sign < f.offset+f.precision)
}

// Numeric reports whether values of the type are numbers.
func (t Type) Numeric() bool { return t.Class == Signed || t.Class == Unsigned || t.Class == Float }

// Standard reports whether the bytes of a value can be used as they are, once they are in the processor's order.
func (t Type) Standard() bool {
	switch t.Class {
	case Signed, Unsigned:
		return t.bits == bitFields{precision: 8 * t.Size} && t.Size&(t.Size-1) == 0
	case Float:
		return t.bits == ieee[t.Size]
	default:
		return t.Class == FixedString && t.Size == 1
	}
}

// parseNumber reads a value of a numeric type.
func (t Type) parseNumber(b *block) float64 {
	value := b.part(b.what, t.Size)
	if t.BigEndian {
		value.data = slices.Clone(value.data)
		slices.Reverse(value.data)
	}
	raw := value.unsigned(t.Size)
	field := func(start, width int) uint64 { return raw >> start & (1<<width - 1) }
	f := t.bits
	switch {
	case !b.ok():
		return 0
	case t.Class == Unsigned:
		return float64(field(f.offset, f.precision))
	case t.Class == Signed:
		return float64(int64(raw>>f.offset) << (64 - f.precision) >> (64 - f.precision))
	case f == ieee[4]:
		return float64(math.Float32frombits(uint32(raw)))
	case f == ieee[8]:
		return math.Float64frombits(raw)
	}

	exponent, mantissa := field(f.exponent, f.exponentWidth), field(f.mantissa, f.mantissaWidth)
	sign := 1 - 2*int(field(f.sign, 1))
	switch {
	case exponent == 1<<f.exponentWidth-1 && mantissa == 0:
		return math.Inf(sign)
	case exponent == 1<<f.exponentWidth-1:
		return math.NaN()
	case exponent > 0:
		mantissa |= 1 << f.mantissaWidth
	}
	return math.Copysign(math.Ldexp(float64(mantissa), max(1, int(exponent))-f.bias-f.mantissaWidth), float64(sign))
}

// Unlimited is the greatest length of a dimension that can grow without end.
const Unlimited = -1

// A Space is the shape of a dataset or of an attribute.
type Space struct {
	Shape    []int
	MaxShape []int // how far each dimension can grow
	Empty    bool  // whether there is no value at all; a scalar has no shape, but is not empty
}

// parseSpace parses a dataspace message.
func parseSpace(b *block) (s Space) {
	const hasMaxShape, null, maxRank = 1 << 0, 2, 32
	version, rank, flags, kind := b.number(1), b.number(1), b.number(1), b.number(1)
	b.require((version == 1 || version == 2) && rank <= maxRank)
	if version == 1 {
		b.skip(4)
	}
	s.Empty = version == 2 && kind == null
	for range rank {
		s.Shape = append(s.Shape, b.length())
	}
	s.MaxShape = slices.Clone(s.Shape)
	if flags&hasMaxShape == 0 {
		return s
	}
	for d, length := range s.Shape {
		most := b.unsigned(b.reader.lengthBytes)
		s.MaxShape[d] = int(min(most, maxNumber))
		if most == allOnes(b.reader.lengthBytes) {
			s.MaxShape[d] = Unlimited
		}
		b.require(uint64(length) <= most)
	}
	return s
}
