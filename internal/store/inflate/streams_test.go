package inflate

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"hash/adler32"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
)

// This file makes the streams that the tests decode.

// A sample is some data and a zlib stream that holds it.
type sample struct {
	name         string
	data, stream []byte
}

func deflate(data []byte, level int) []byte {
	// The level is valid and a Buffer takes everything, so none of these calls can fail.
	var stream bytes.Buffer
	w, _ := zlib.NewWriterLevel(&stream, level)
	_, _ = w.Write(data)
	_ = w.Close()
	return stream.Bytes()
}

// shuffledField returns shuffled float32 values. They are a smooth ocean with noise, and some land.
func shuffledField(random *rand.Rand, count int, land float32) []byte {
	data := make([]byte, 4*count)
	for i := range count {
		x, y := float64(i%362), float64(i/362)
		value := float32(12 + 10*math.Cos(y/100) + math.Sin(x/40) + 0.01*random.NormFloat64())
		if math.Sin(x/31)*math.Cos(y/23)+0.4*math.Sin(x/7+y/11) > 0.35 {
			value = land
		}
		for plane := range 4 {
			data[plane*count+i] = byte(math.Float32bits(value) >> (8 * plane))
		}
	}
	return data
}

// compressedSamples returns several kinds of data, each compressed by compress/zlib at every level.
func compressedSamples(random *rand.Rand, size int) (samples []sample) {
	noise := make([]byte, size)
	for i := range noise {
		noise[i] = byte(random.Uint32())
	}
	var periodic []byte
	for period := 1; len(periodic) < size; period++ {
		periodic = append(periodic, bytes.Repeat(noise[period:2*period], 2+random.IntN(600)/period)...)
	}
	for _, s := range []sample{
		{name: "empty"},
		{name: "text", data: []byte("salt and heat, salt and heat")},
		{name: "zeros", data: make([]byte, size)},
		{name: "noise", data: noise},
		{name: "periodic", data: periodic},
		{name: "field", data: shuffledField(random, size/4, 1e20)},
	} {
		for level := zlib.HuffmanOnly; level <= zlib.BestCompression; level++ {
			samples = append(samples, sample{fmt.Sprint(s.name, " at level ", level), s.data, deflate(s.data, level)})
		}
	}
	return samples
}

// contrivedSamples returns streams with codes of up to 15 bits and all kinds of match. Each has two blocks, of fewer
// than maxSymbols symbols each.
func contrivedSamples(random *rand.Rand, count, maxSymbols int) (samples []sample) {
	const zlibHeader = 0x0178
	for n := range count {
		w := streamWriter{random: random}
		w.putBits(zlibHeader, 16)
		w.putBlock(0, random.IntN(maxSymbols))
		w.putBlock(1, random.IntN(maxSymbols))
		stream := binary.BigEndian.AppendUint32(w.stream, adler32.Checksum(w.data))
		samples = append(samples, sample{fmt.Sprint("contrived stream ", n), w.data, stream})
	}
	return samples
}

// These numbers are from RFC 1951.
const (
	fixedBlock, dynamicBlock = 1, 2

	endOfBlock      = 256 // The literals come before this symbol, and the lengths of matches come after it.
	literalSymbols  = 286 // in the code that literals and lengths share
	distanceSymbols = 30
	maxCodeLength   = 15 // [bits]
)

// A streamWriter writes streams that are valid, but that no compressor would choose.
type streamWriter struct {
	random   *rand.Rand
	data     []byte // what the stream decodes to
	stream   []byte
	usedBits int
}

func (w *streamWriter) putBits(value, count int) {
	for i := range count {
		if w.usedBits%8 == 0 {
			w.stream = append(w.stream, 0)
		}
		bit := byte(value >> i & 1)
		w.stream[w.usedBits/8] |= bit << (w.usedBits % 8)
		w.usedBits++
	}
}

// encoder returns a function that writes a symbol, in the Huffman code that has the given code lengths.
func (w *streamWriter) encoder(lengths []int) func(symbol int) {
	codes := make([]int, len(lengths))
	var next uint16
	for bitCount := 1; bitCount <= maxCodeLength; bitCount++ {
		next *= 2
		for symbol, length := range lengths {
			if length == bitCount {
				codes[symbol] = int(bits.Reverse16(next) >> (16 - bitCount))
				next++
			}
		}
	}
	return func(symbol int) { w.putBits(codes[symbol], lengths[symbol]) }
}

// growCode takes the lengths of a complete code, and splits codes at random until there are enough for the symbols.
// Half of the time it prefers to split the newest code, which makes some codes very long.
func (w *streamWriter) growCode(lengths []int, symbols int) []int {
	preferNewest := w.random.IntN(2) == 0
	for len(lengths) < symbols {
		i := w.random.IntN(len(lengths))
		if preferNewest && w.random.IntN(4) > 0 {
			i = len(lengths) - 1
		}
		if lengths[i] < maxCodeLength {
			lengths[i]++
			lengths = append(lengths, lengths[i])
		}
	}
	w.random.Shuffle(symbols, func(i, j int) { lengths[i], lengths[j] = lengths[j], lengths[i] })
	return lengths
}

func repeat(length, count int) []int { return slices.Repeat([]int{length}, count) }

// putCodes writes the type of a block and its codes. It returns the code lengths of the literals and the distances.
func (w *streamWriter) putCodes() (literals, distances []int) {
	kind := w.random.IntN(5)
	if kind == 0 {
		w.putBits(fixedBlock, 2)
		return slices.Concat(repeat(8, 144), repeat(9, 112), repeat(7, 24), repeat(8, 8)), repeat(5, distanceSymbols)
	}
	sevens := w.random.IntN(14)
	switch kind {
	case 1: // This can grow into any code.
		literals = []int{1, 1}
	case 2: // Noise has such a code.
		literals = slices.Concat(repeat(7, sevens), repeat(8, 256-2*sevens))
	case 3:
		literals = slices.Concat(repeat(8, 226), repeat(9, 60))
	case 4: // This has more codes of 9 bits than the fast decoder takes in a run of literals.
		literals = slices.Concat(repeat(7, 8), repeat(8, 202), repeat(9, 76))
	}
	literals = w.growCode(literals, literalSymbols)
	distances = w.growCode([]int{1, 1}, distanceSymbols)

	w.putBits(dynamicBlock, 2)
	w.putBits(literalSymbols-257, 5)
	w.putBits(distanceSymbols-1, 5)
	// The code lengths have a code of their own, of 19 symbols. Its 3 symbols for repeats are not used here, and
	// each of the other 16 has 4 bits.
	w.putBits(19-4, 4)
	w.putBits(0, 3*3)
	for range 16 {
		w.putBits(4, 3)
	}
	putLength := w.encoder(repeat(4, 16))
	for _, length := range slices.Concat(literals, distances) {
		putLength(length)
	}
	return literals, distances
}

// putBlock writes a fixed or a dynamic block of random symbols. lastBit is 1 for the last block of a stream.
func (w *streamWriter) putBlock(lastBit, symbols int) {
	w.putBits(lastBit, 1)
	literals, distances := w.putCodes()
	putLiteralOrLength, putDistance := w.encoder(literals), w.encoder(distances)
	symbolsPerMatch := 1 << w.random.IntN(9)
	favouredCodeLength := 8 + w.random.IntN(3)
	for range symbols {
		length, distance := w.randomMatch()
		if w.random.IntN(symbolsPerMatch) > 0 || distance.value > len(w.data) {
			literal := w.randomLiteral(literals, favouredCodeLength)
			putLiteralOrLength(literal)
			w.data = append(w.data, byte(literal))
			continue
		}
		putLiteralOrLength(endOfBlock + 1 + length.symbol)
		w.putBits(length.extra, length.extraBits)
		putDistance(distance.symbol)
		w.putBits(distance.extra, distance.extraBits)
		for range length.value {
			w.data = append(w.data, w.data[len(w.data)-distance.value])
		}
	}
	putLiteralOrLength(endOfBlock)
}

// randomLiteral tries for a literal whose code has the favoured length.
func (w *streamWriter) randomLiteral(codeLengths []int, favoured int) int {
	literal := w.random.IntN(256)
	for try := 0; try < 30 && codeLengths[literal] != favoured; try++ {
		literal = w.random.IntN(256)
	}
	return literal
}

// A matchPart is the length or the distance of a match. It is written as a symbol and some extra bits.
type matchPart struct {
	value, symbol    int
	extra, extraBits int
}

func (w *streamWriter) randomMatch() (length, distance matchPart) {
	length = leastOfSymbol(w.random.IntN(29), 4, 3)
	if length.symbol == 28 {
		length = matchPart{symbol: 28, value: 258}
	}
	distance = leastOfSymbol(w.random.IntN(distanceSymbols), 2, 1)
	for _, part := range []*matchPart{&length, &distance} {
		part.extra = w.random.IntN(1 << part.extraBits)
		part.value += part.extra
	}
	return length, distance
}

// leastOfSymbol gives the least length or distance that a symbol stands for, by the tables of RFC 1951, section
// 3.2.5. In those tables, symbols with the same number of extra bits come in groups.
func leastOfSymbol(symbol, groupSize, firstValue int) matchPart {
	if symbol < 2*groupSize {
		return matchPart{symbol: symbol, value: firstValue + symbol}
	}
	extraBits := symbol/groupSize - 1
	value := firstValue + (groupSize+symbol%groupSize)<<extraBits
	return matchPart{symbol: symbol, value: value, extraBits: extraBits}
}
