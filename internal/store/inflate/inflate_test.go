package inflate

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/adler32"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

var setNames = map[instructionSet]string{avx2: "AVX2", avx512: "AVX-512"}

type sample struct {
	name         string
	data, stream []byte
}

func deflate(data []byte, level int) []byte {
	var b bytes.Buffer
	w, _ := zlib.NewWriterLevel(&b, level) // neither a valid level nor a Buffer fails
	_, _ = w.Write(data)
	_ = w.Close()
	return b.Bytes()
}

// field returns n shuffled float32s: a smooth ocean with noise, and some land.
func field(r *rand.Rand, n int, land float32) []byte {
	b := make([]byte, 4*n)
	for i := range n {
		x, y := float64(i%362), float64(i/362)
		v := float32(12 + 10*math.Cos(y/100) + math.Sin(x/40) + 0.01*r.NormFloat64())
		if math.Sin(x/31)*math.Cos(y/23)+0.4*math.Sin(x/7+y/11) > 0.35 {
			v = land
		}
		for plane := range 4 {
			b[plane*n+i] = byte(math.Float32bits(v) >> (8 * plane))
		}
	}
	return b
}

// compressed returns streams from compress/zlib at every level.
func compressed(r *rand.Rand, size int) (samples []sample) {
	noise := make([]byte, size)
	for i := range noise {
		noise[i] = byte(r.Uint32())
	}
	var periodic []byte
	for period := 1; len(periodic) < size; period++ {
		periodic = append(periodic, bytes.Repeat(noise[period:2*period], 2+r.IntN(600)/period)...)
	}
	for _, s := range []sample{
		{name: "empty"},
		{name: "text", data: []byte("salt and heat, salt and heat")},
		{name: "zeros", data: make([]byte, size)},
		{name: "noise", data: noise},
		{name: "periodic", data: periodic},
		{name: "field", data: field(r, size/4, 1e20)},
	} {
		for level := zlib.HuffmanOnly; level <= zlib.BestCompression; level++ {
			samples = append(samples, sample{fmt.Sprint(s.name, " at level ", level), s.data, deflate(s.data, level)})
		}
	}
	return samples
}

// A writer writes streams that are valid but that no compressor would choose.
type writer struct {
	*rand.Rand
	sample
	used int // [bits]
}

func (w *writer) put(v, n int) {
	for i := range n {
		if w.used%8 == 0 {
			w.stream = append(w.stream, 0)
		}
		w.stream[w.used/8] |= byte(v >> i & 1 << (w.used % 8))
		w.used++
	}
}

// encoder returns a function that writes a symbol in the code with the lengths.
func (w *writer) encoder(lengths []int) func(symbol int) {
	codes, next := make([]int, len(lengths)), uint16(0)
	for n := 1; n <= 15; n++ {
		next *= 2
		for symbol, length := range lengths {
			if length == n {
				codes[symbol] = int(bits.Reverse16(next) >> (16 - n))
				next++
			}
		}
	}
	return func(symbol int) { w.put(codes[symbol], lengths[symbol]) }
}

// grow splits the codes of a complete code at random until there are n.
func (w *writer) grow(lengths []int, n int) []int {
	for deep := w.IntN(2) == 0; len(lengths) < n; {
		i := w.IntN(len(lengths))
		if deep && w.IntN(4) > 0 {
			i = len(lengths) - 1
		}
		if lengths[i] < 15 {
			lengths[i]++
			lengths = append(lengths, lengths[i])
		}
	}
	w.Shuffle(n, func(i, j int) { lengths[i], lengths[j] = lengths[j], lengths[i] })
	return lengths
}

func repeat(length, n int) []int { return slices.Repeat([]int{length}, n) }

// block writes a fixed or dynamic block of random symbols.
func (w *writer) block(last, symbols int) {
	w.put(last, 1)
	litlens, dists := slices.Concat(repeat(8, 144), repeat(9, 112), repeat(7, 24), repeat(8, 8)), repeat(5, 30)
	if kind := w.IntN(5); kind == 0 {
		w.put(1, 2)
	} else {
		sevens := w.IntN(14)
		litlens = [][]int{
			{1, 1}, // any code
			slices.Concat(repeat(7, sevens), repeat(8, 256-2*sevens)), // noise
			slices.Concat(repeat(8, 226), repeat(9, 60)),
			slices.Concat(repeat(7, 8), repeat(8, 202), repeat(9, 76)), // more nines than a run takes
		}[kind-1]
		litlens, dists = w.grow(litlens, 286), w.grow([]int{1, 1}, 30)
		w.put(2, 2)
		w.put(286-257, 5)
		w.put(30-1, 5)
		w.put(19-4, 4)
		w.put(0, 3*3) // no repeats, and 4 bits for each length
		for range 16 {
			w.put(4, 3)
		}
		putLength := w.encoder(repeat(4, 16))
		for _, n := range slices.Concat(litlens, dists) {
			putLength(n)
		}
	}
	putLitlen, putDist := w.encoder(litlens), w.encoder(dists)
	matchOdds, favoured := 1<<w.IntN(9), 8+w.IntN(3)
	for range symbols {
		lengthSymbol, distSymbol := w.IntN(29), w.IntN(30)
		length, lengthBits := base(lengthSymbol, 4, 3)
		if lengthSymbol == 28 {
			length, lengthBits = 258, 0
		}
		dist, distBits := base(distSymbol, 2, 1)
		moreLength, moreDist := w.IntN(1<<lengthBits), w.IntN(1<<distBits)
		if w.IntN(matchOdds) > 0 || dist+moreDist > len(w.data) {
			literal := w.IntN(256)
			for try := 0; try < 30 && litlens[literal] != favoured; try++ {
				literal = w.IntN(256)
			}
			putLitlen(literal)
			w.data = append(w.data, byte(literal))
			continue
		}
		putLitlen(257 + lengthSymbol)
		w.put(moreLength, lengthBits)
		putDist(distSymbol)
		w.put(moreDist, distBits)
		for range length + moreLength {
			w.data = append(w.data, w.data[len(w.data)-dist-moreDist])
		}
	}
	putLitlen(256)
}

// base gives the tables of RFC 1951, section 3.2.5, in which symbols with the
// same number of extra bits come in groups.
func base(symbol, group, least int) (value, extraBits int) {
	if symbol < 2*group {
		return least + symbol, 0
	}
	extraBits = symbol/group - 1
	return least + (group+symbol%group)<<extraBits, extraBits
}

// contrived returns n streams with codes of up to 15 bits and all kinds of match.
func contrived(r *rand.Rand, n, symbols int) (samples []sample) {
	for i := range n {
		w := writer{Rand: r}
		w.put(0x0178, 16)
		w.block(0, r.IntN(symbols))
		w.block(1, r.IntN(symbols))
		stream := binary.BigEndian.AppendUint32(w.stream, adler32.Checksum(w.data))
		samples = append(samples, sample{fmt.Sprint("contrived stream ", i), w.data, stream})
	}
	return samples
}

var guard = bytes.Repeat([]byte{0xa5}, 2*Slack)

// guarded copies b to a slice with some slack, and returns a test of whether
// the bytes before it and beyond the slack are untouched.
func guarded(b []byte, slack int) (_ []byte, intact func() bool) {
	all := slices.Concat(guard, b, guard[:slack], guard)
	end := len(guard) + len(b)
	return all[len(guard) : end : end+slack], func() bool {
		return bytes.HasPrefix(all, guard) && bytes.HasSuffix(all, guard)
	}
}

// checkAgainstLibrary checks all that must hold for any input whatever.
func checkAgainstLibrary(t *testing.T, stream []byte, size int) {
	t.Helper()
	want := make([]byte, size)
	verdict := library(want, stream)
	src, _ := guarded(stream, Slack)
	for set := avx2; set <= best; set++ {
		dst, intact := guarded(make([]byte, size), Slack)
		if fast(set, dst, src) && (verdict != nil || !bytes.Equal(dst, want)) {
			t.Fatalf("%s accepts %x, but libdeflate differs (%v)", setNames[set], stream, verdict)
		}
		if !intact() {
			t.Fatalf("%s writes out of bounds for %x", setNames[set], stream)
		}
	}
	dst, _ := guarded(make([]byte, size), Slack)
	if err := Zlib(dst, src); !errors.Is(err, verdict) || err == nil && !bytes.Equal(dst, want) {
		t.Fatalf("Zlib (%v) and libdeflate (%v) differ for %x", err, verdict, stream)
	}
}

func TestFastDecoderTakesValidStreams(t *testing.T) {
	if best == none {
		t.Skip("there is no fast decoder for this processor")
	}
	r := rand.New(rand.NewPCG(1, 1))
	for _, s := range slices.Concat(compressed(r, 150_000), contrived(r, 200, 2000)) {
		src, _ := guarded(s.stream, Slack)
		for set := avx2; set <= best; set++ {
			dst, intact := guarded(make([]byte, len(s.data)), Slack)
			if ok := fast(set, dst, src); !ok || !bytes.Equal(dst, s.data) || !intact() {
				t.Errorf("%s, %s: accepted %t, right %t, within bounds %t", s.name, setNames[set], ok, bytes.Equal(dst, s.data), intact())
			}
		}
	}
}

func TestSlackIsOptional(t *testing.T) {
	data := field(rand.New(rand.NewPCG(2, 2)), 5000, 0)
	stream := deflate(data, 1)
	for _, dstSlack := range []int{0, Slack - 1, Slack} {
		for _, srcSlack := range []int{0, Slack - 1, Slack} {
			dst, intact := guarded(make([]byte, len(data)), dstSlack)
			src, _ := guarded(stream, srcSlack)
			if err := Zlib(dst, src); err != nil || !bytes.Equal(dst, data) || !intact() {
				t.Errorf("slack of %d and %d: error %v, within bounds %t", dstSlack, srcSlack, err, intact())
			}
			if min(dstSlack, srcSlack) < Slack && fast(best, dst, src) {
				t.Errorf("slack of %d and %d: the fast decoder ran", dstSlack, srcSlack)
			}
		}
	}
}

func TestOutputMustBeExactlyFull(t *testing.T) {
	data := field(rand.New(rand.NewPCG(3, 3)), 5000, 0)
	src, _ := guarded(deflate(data, 1), Slack)
	for _, size := range []int{0, 1, len(data) - 1, len(data) + 1} {
		dst, intact := guarded(make([]byte, size), Slack)
		if err := Zlib(dst, src); !errors.Is(err, ErrCorrupt) || !intact() {
			t.Errorf("%d bytes into %d: error %v, within bounds %t", len(data), size, err, intact())
		}
	}
	if err := Zlib(nil, nil); !errors.Is(err, ErrCorrupt) {
		t.Errorf("no stream: error %v", err)
	}
}

func TestBytesAfterTheStreamAreIgnored(t *testing.T) {
	data := field(rand.New(rand.NewPCG(4, 4)), 5000, 0)
	src, _ := guarded(append(deflate(data, 1), 1, 2, 3), Slack)
	dst, intact := guarded(make([]byte, len(data)), Slack)
	if err := Zlib(dst, src); err != nil || !bytes.Equal(dst, data) || !intact() {
		t.Errorf("error %v, within bounds %t", err, intact())
	}
}

func TestDamagedStreamsGetTheLibrarysVerdict(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for _, s := range slices.Concat(compressed(r, 5000), contrived(r, 30, 300)) {
		checkAgainstLibrary(t, append(slices.Clone(s.stream), 0), len(s.data))
		for range 20 {
			checkAgainstLibrary(t, s.stream[:r.IntN(len(s.stream))], len(s.data))
			checkAgainstLibrary(t, s.stream, r.IntN(len(s.data)+1))
			for _, within := range []int{min(80, len(s.stream)), len(s.stream)} { // the headers, then anywhere
				flipped := slices.Clone(s.stream)
				flipped[r.IntN(within)] ^= 1 << r.IntN(8)
				checkAgainstLibrary(t, flipped, len(s.data))
			}
		}
	}
}

func FuzzZlib(f *testing.F) {
	r := rand.New(rand.NewPCG(5, 5))
	for _, s := range slices.Concat(compressed(r, 1000), contrived(r, 20, 100)) {
		f.Add(s.stream, uint16(len(s.data)))
	}
	f.Fuzz(func(t *testing.T, stream []byte, size uint16) { checkAgainstLibrary(t, stream, int(size)) })
}

// BenchmarkZlib decodes one level of a 1° grid.
func BenchmarkZlib(b *testing.B) {
	data := field(rand.New(rand.NewPCG(6, 6)), 362*332, 1e20)
	src, _ := guarded(deflate(data, 6), Slack)
	dst, _ := guarded(data, Slack)
	measure := func(name string, decode func() bool) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(dst)))
			for b.Loop() {
				if !decode() {
					b.Fatal("not decoded")
				}
			}
		})
	}
	measure("libdeflate", func() bool { return library(dst, src) == nil })
	for set := avx2; set <= best; set++ {
		measure(setNames[set], func() bool { return fast(set, dst, src) })
	}
}
