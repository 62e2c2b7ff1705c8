package inflate

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
)

var setNames = map[instructionSet]string{avx2: "AVX2", avx512: "AVX-512"}

var guard = bytes.Repeat([]byte{0xa5}, 2*Slack)

// guarded copies data to a slice that has the given slack, and puts guard bytes before the data and after the slack.
// The function that it returns reports whether the guard bytes are untouched.
func guarded(data []byte, slack int) (_ []byte, intact func() bool) {
	all := slices.Concat(guard, data, guard[:slack], guard)
	end := len(guard) + len(data)
	return all[len(guard) : end : end+slack], func() bool {
		return bytes.HasPrefix(all, guard) && bytes.HasSuffix(all, guard)
	}
}

// isolated copies data to an allocation of its own, which ends where the slack ends. Guard bytes show only writes.
// With this slice, go test -asan also shows any read before the data or after the slack.
func isolated(data []byte) []byte {
	return append(make([]byte, 0, len(data)+Slack), data...)
}

// checkAgainstLibrary checks all that must hold for any input at all.
func checkAgainstLibrary(t *testing.T, stream []byte, size int) {
	t.Helper()
	want := make([]byte, size)
	libraryErr := decodeWithLibrary(want, stream)
	src := isolated(stream)
	for set := avx2; set <= bestSet; set++ {
		guardedDst, intact := guarded(make([]byte, size), Slack)
		for _, dst := range [][]byte{guardedDst, isolated(make([]byte, size))} {
			accepted := decodeFast(set, dst, src)
			if accepted && (libraryErr != nil || !bytes.Equal(dst, want)) {
				t.Fatalf("%s accepts %x, but libdeflate differs (%v)", setNames[set], stream, libraryErr)
			}
		}
		if !intact() {
			t.Fatalf("%s writes out of bounds for %x", setNames[set], stream)
		}
	}
	dst, _ := guarded(make([]byte, size), Slack)
	if err := Zlib(dst, src); !errors.Is(err, libraryErr) || err == nil && !bytes.Equal(dst, want) {
		t.Fatalf("Zlib (%v) and libdeflate (%v) differ for %x", err, libraryErr, stream)
	}
}

func TestFastDecoderTakesValidStreams(t *testing.T) {
	if bestSet == none {
		t.Skip("there is no fast decoder for this processor")
	}
	random := rand.New(rand.NewPCG(1, 1))
	for _, s := range slices.Concat(compressedSamples(random, 150_000), contrivedSamples(random, 200, 2000)) {
		src := isolated(s.stream)
		for set := avx2; set <= bestSet; set++ {
			guardedDst, intact := guarded(make([]byte, len(s.data)), Slack)
			for _, dst := range [][]byte{guardedDst, isolated(make([]byte, len(s.data)))} {
				accepted := decodeFast(set, dst, src)
				right := bytes.Equal(dst, s.data)
				if !accepted || !right || !intact() {
					t.Errorf("%s, %s: accepted %t, right %t, within bounds %t",
						s.name, setNames[set], accepted, right, intact())
				}
			}
		}
	}
}

func TestSlackIsOptional(t *testing.T) {
	data := shuffledField(rand.New(rand.NewPCG(2, 2)), 5000, 0)
	stream := deflate(data, 1)
	for _, dstSlack := range []int{0, Slack - 1, Slack} {
		for _, srcSlack := range []int{0, Slack - 1, Slack} {
			dst, intact := guarded(make([]byte, len(data)), dstSlack)
			src, _ := guarded(stream, srcSlack)
			if err := Zlib(dst, src); err != nil || !bytes.Equal(dst, data) || !intact() {
				t.Errorf("slack of %d and %d: error %v, within bounds %t", dstSlack, srcSlack, err, intact())
			}
			if ran := decodeFast(bestSet, dst, src); ran && min(dstSlack, srcSlack) < Slack {
				t.Errorf("slack of %d and %d: the fast decoder ran", dstSlack, srcSlack)
			}
		}
	}
}

func TestOutputMustBeExactlyFull(t *testing.T) {
	data := shuffledField(rand.New(rand.NewPCG(3, 3)), 5000, 0)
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
	data := shuffledField(rand.New(rand.NewPCG(4, 4)), 5000, 0)
	src, _ := guarded(append(deflate(data, 1), 1, 2, 3), Slack)
	dst, intact := guarded(make([]byte, len(data)), Slack)
	if err := Zlib(dst, src); err != nil || !bytes.Equal(dst, data) || !intact() {
		t.Errorf("error %v, within bounds %t", err, intact())
	}
}

func TestDamagedStreamsGetTheLibrarysVerdict(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for _, s := range slices.Concat(compressedSamples(random, 5000), contrivedSamples(random, 30, 300)) {
		checkAgainstLibrary(t, append(slices.Clone(s.stream), 0), len(s.data))
		for range 20 {
			checkAgainstLibrary(t, s.stream[:random.IntN(len(s.stream))], len(s.data))
			checkAgainstLibrary(t, s.stream, random.IntN(len(s.data)+1))
			// One bit is flipped in the headers, and then one anywhere.
			for _, within := range []int{min(80, len(s.stream)), len(s.stream)} {
				flipped := slices.Clone(s.stream)
				flipped[random.IntN(within)] ^= 1 << random.IntN(8)
				checkAgainstLibrary(t, flipped, len(s.data))
			}
		}
	}
}

func FuzzZlib(f *testing.F) {
	random := rand.New(rand.NewPCG(5, 5))
	for _, s := range slices.Concat(compressedSamples(random, 1000), contrivedSamples(random, 20, 100)) {
		f.Add(s.stream, uint16(len(s.data)))
	}
	f.Fuzz(func(t *testing.T, stream []byte, size uint16) { checkAgainstLibrary(t, stream, int(size)) })
}

// BenchmarkZlib decodes one level of a 1° grid.
func BenchmarkZlib(b *testing.B) {
	data := shuffledField(rand.New(rand.NewPCG(6, 6)), 362*332, 1e20)
	src, _ := guarded(deflate(data, 6), Slack)
	dst, _ := guarded(data, Slack)
	measure := func(name string, decode func() bool) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(dst)))
			for b.Loop() {
				if decoded := decode(); !decoded {
					b.Fatal("not decoded")
				}
			}
		})
	}
	measure("libdeflate", func() bool { return decodeWithLibrary(dst, src) == nil })
	for set := avx2; set <= bestSet; set++ {
		measure(setNames[set], func() bool { return decodeFast(set, dst, src) })
	}
}
