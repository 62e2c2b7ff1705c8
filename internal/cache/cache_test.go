package cache

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// place returns an address in the one group that these tests use.
func place(slot, key byte) Address { return Address{Group: Key{1}, Slot: Key{slot}, Key: Key{key}} }

// saveTwo returns a directory that holds the values of the fixture, and the path of their file.
func saveTwo(t *testing.T) (dir, path string) {
	dir = filepath.Join(t.TempDir(), "not", "yet", "made")
	c := New(dir)
	c.Put(place(2, 20), []byte("second"))
	c.Put(place(1, 10), []byte("first"))
	must(t, c.Save())
	return dir, c.pathOf(Key{1})
}

func expect(t *testing.T, c *Cache, at Address, want string) {
	t.Helper()
	if got := string(c.Get(at)); got != want {
		t.Errorf("slot %d with key %d holds %q, want %q", at.Slot[0], at.Key[0], got, want)
	}
}

func TestVersionOneIsReadAndWritten(t *testing.T) {
	c := New("testdata/version-1")
	expect(t, c, place(1, 10), "first")
	expect(t, c, place(2, 20), "second")
	_, path := saveTwo(t)
	written, _ := os.ReadFile(path)
	if fixture, _ := os.ReadFile(c.pathOf(Key{1})); !bytes.Equal(written, fixture) {
		t.Error("the format has changed, so it needs a new version and a new fixture")
	}
}

func TestANewValueTakesThePlaceOfTheOld(t *testing.T) {
	dir, _ := saveTwo(t)
	c := New(dir)
	expect(t, c, place(1, 11), "")
	c.Put(place(1, 11), []byte("changed"))
	for range 2 { // The values are the same before they are saved, and after.
		expect(t, c, place(1, 10), "")
		expect(t, c, place(1, 11), "changed")
		expect(t, c, place(2, 20), "second")
		must(t, c.Save())
	}
}

func TestAFileThatCannotBeTrustedIsRebuilt(t *testing.T) {
	dir, path := saveTwo(t)
	sound, _ := os.ReadFile(path)
	withChecksum := func(content []byte) []byte {
		checksum := sha256.Sum256(content)
		return slices.Concat(content, checksum[:])
	}
	body := sound[:len(sound)-sha256.Size]
	later := withChecksum(bytes.Replace(body, []byte("cache 1"), []byte("cache 2"), 1))
	unusable := [][]byte{withChecksum(body[:len(body)-1]), withChecksum(body[:len(heading)+5]), later}
	for n := range sound {
		flipped := slices.Clone(sound)
		flipped[n] ^= 1
		unusable = append(unusable, sound[:n], flipped)
	}
	for n, content := range unusable {
		if entries := decodeGroup(content); len(entries) > 0 {
			t.Errorf("case %d gives %v", n, entries)
		}
	}

	must(t, os.WriteFile(path, later, 0o644))
	c := New(dir)
	expect(t, c, place(1, 10), "")
	c.Put(place(1, 10), []byte("again"))
	must(t, c.Save())
	expect(t, New(dir), place(1, 10), "again")
}

func TestJobsThatShareADirectoryNeverSeeAPartOfAFile(t *testing.T) {
	dir, _ := saveTwo(t)
	var jobs sync.WaitGroup
	for job := range byte(4) {
		jobs.Go(func() {
			for round := range byte(10) {
				c := New(dir)
				expect(t, c, place(1, 10), "first")
				c.Put(place(3+job, round), bytes.Repeat([]byte{job}, 1<<16))
				if err := c.Save(); err != nil {
					t.Error(err)
				}
			}
		})
	}
	jobs.Wait()
	if files, _ := os.ReadDir(dir); len(files) != 1 {
		t.Errorf("the directory holds %v", files)
	}
}

func TestALongJobSavesAsItGoes(t *testing.T) {
	dir := t.TempDir()
	c := New(dir)
	c.lastSave = time.Now().Add(-2 * saveEvery)
	c.Put(place(1, 10), []byte("first"))
	expect(t, New(dir), place(1, 10), "first")
}

func TestAFailureToWriteIsReportedOnce(t *testing.T) {
	_, file := saveTwo(t)
	c := New(file)
	c.Put(place(1, 10), []byte("first"))
	if err := c.Save(); err == nil || !strings.Contains(err.Error(), "not a directory") {
		t.Errorf("got %v", err)
	}
	must(t, c.Save())
}

func TestAKeyCoversEveryField(t *testing.T) {
	type facts struct {
		hidden  float64
		Pointer *int
		Call    func()
	}
	keyOf := func(f facts) Key { return NewDigest("test").Add(f).Key() }
	seen := map[Key]bool{}
	for _, x := range []float64{0, math.Copysign(0, -1), 1, math.Nextafter(1, 2)} {
		key := keyOf(facts{hidden: x})
		if !key.Known() || seen[key] {
			t.Errorf("%v has no key of its own", x)
		}
		seen[key] = true
	}
	unknown := []Key{
		keyOf(facts{Pointer: new(1)}), keyOf(facts{Call: func() {}}),
		NewDigest("test").Add(&facts{}).Key(), NewDigest("test").AddKeys(Key{}).Key(),
	}
	if n := slices.IndexFunc(unknown, Key.Known); n >= 0 {
		t.Errorf("key %d is known, though it stands for something that was not described", n)
	}
}

func TestAFileKeyChangesThoughTheSizeAndTheTimeAreKept(t *testing.T) {
	path, then := filepath.Join(t.TempDir(), "a.nc"), time.Unix(1e9, 0)
	seen := map[Key]bool{}
	for n := range 5 {
		must(t, os.WriteFile(path, fmt.Append(nil, n), 0o644))
		must(t, os.Chtimes(path, then, then))
		key, settled := FileKey(path)
		time.Sleep(time.Until(settled))
		if again, _ := FileKey(path); again != key || !key.Known() || seen[key] {
			t.Errorf("content %d has no key of its own", n)
		}
		seen[key] = true
	}
	if key, _ := FileKey(path + ".absent"); key.Known() {
		t.Error("an absent file has a key")
	}
}

func TestAnotherBuildHasAnotherKey(t *testing.T) {
	_, one := saveTwo(t)
	_, other := saveTwo(t)
	own, foreign := &debug.BuildInfo{Main: debug.Module{Path: modulePath}}, &debug.BuildInfo{}
	library := &debug.BuildInfo{Main: own.Main, Settings: []debug.BuildSetting{{Key: "-buildmode", Value: "c-shared"}}}
	if programKey("v1", own, one) != programKey("v1", library, other) {
		t.Error("two programs of one release do not share their totals")
	}
	for name, keys := range map[string][2]Key{
		"releases":       {programKey("v1", own, one), programKey("v2", own, one)},
		"edited sources": {programKey("v1-dirty", own, one), programKey("v1-dirty", own, other)},
		"no version":     {programKey("(devel)", own, one), programKey("(devel)", own, other)},
		"other programs": {programKey("v1", foreign, one), programKey("v1", foreign, other)},
	} {
		if keys[0] == keys[1] {
			t.Errorf("%s have one key", name)
		}
	}
	if programKey("(devel)", library, one).Known() {
		t.Error("a library of no version has a key")
	}
}

func TestOnlyWhatComesBackWholeIsEncoded(t *testing.T) {
	type value struct {
		X      float64
		Planes [][]float64
		hidden int
	}
	sound := value{X: math.Nextafter(1, 2), Planes: [][]float64{nil, {math.Copysign(0, -1), math.Inf(1)}}}
	if got := Decode[value](Encode(sound)); got == nil || fmt.Sprint(*got) != fmt.Sprint(sound) {
		t.Errorf("got %v, want %v", got, sound)
	}
	for _, lossy := range []value{{hidden: 1}, {X: math.Copysign(0, -1)}} {
		if Encode(lossy) != nil {
			t.Errorf("%v is encoded", lossy)
		}
	}
}
