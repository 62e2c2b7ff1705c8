package mds

import (
	"encoding/binary"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/storetest"
)

const soundMeta = ` nDims = [   2 ];
 dimList = [
    6,    4,    6,
    2,    1,    2
 ];
 dataprec = [ 'float32' ];
 nrecords = [          2 ];
 timeStepNumber = [         48 ];
 timeInterval = [  0.000000000000E+00  8.640000000000E+04 ];
 /* a comment */
 nFlds = [    2 ];
 fldList = {
 'TFLUX   ' 'SFLUX   '
 };
`

func bigEndian(t testing.TB, valueType store.Type, values []float64) (data []byte) {
	t.Helper()
	for _, x := range values {
		if valueType == store.Float32 {
			data = binary.BigEndian.AppendUint32(data, math.Float32bits(float32(x)))
		} else {
			data = binary.BigEndian.AppendUint64(data, math.Float64bits(x))
		}
	}
	return data
}

// writePair writes a .meta file, and a .data file of float32 that counts from 0.
func writePair(t testing.TB, stem, meta string, count int) string {
	t.Helper()
	values := make([]float64, count)
	for n := range values {
		values[n] = float64(n)
	}
	stem = filepath.Join(t.TempDir(), stem)
	err := errors.Join(os.WriteFile(stem+".meta", []byte(meta), 0o644),
		os.WriteFile(stem+".data", bigEndian(t, store.Float32, values), 0o644))
	if err != nil {
		t.Fatal(err)
	}
	return stem + ".data"
}

func openFile(t testing.TB, path string) (*store.Dataset, error) {
	pool := store.NewPool()
	t.Cleanup(pool.Close)
	return Format().Open(path, pool)
}

// The suite asks for shapes that no .meta file can state, so it is given the driver alone.
func TestTheDriverPassesTheSuiteOfFormats(t *testing.T) {
	storetest.Run(t, storetest.Subject{
		Types: []store.Type{store.Float32, store.Float64}, NoAttrs: true, NoText: true,
		Make: func(t *testing.T, pool *store.Pool, _ store.Attrs, vars []storetest.Variable) *store.Dataset {
			var data []byte
			var headers []*store.Var
			d := &driver{}
			for _, v := range vars {
				headers = append(headers, &store.Var{Name: v.Name, Type: v.Type, Dims: v.Dims})
				d.addresses = append(d.addresses, int64(len(data)))
				data = append(data, bigEndian(t, v.Type, v.Values)...)
			}
			path := filepath.Join(t.TempDir(), "all.data")
			if err := os.WriteFile(path, data, 0o644); err != nil {
				t.Fatal(err)
			}
			file, err := store.NewFile(path, pool)
			if err != nil {
				t.Fatal(err)
			}
			return store.NewDataset(path, file, nil, headers, d)
		},
	})
}

func TestEachNameHasItsOwnRecords(t *testing.T) {
	asPickup := strings.NewReplacer("[          2 ]", "[ 4 ]", "TFLUX", "Theta", "SFLUX", "EtaN")
	unnamed, _, _ := strings.Cut(soundMeta, "nFlds")
	for _, c := range []struct {
		meta, name   string
		count, first int
		shape        []int
	}{
		{soundMeta, "SFLUX", 12, 6, []int{2, 3}},
		{asPickup.Replace(soundMeta), "Theta", 24, 0, []int{3, 2, 3}},
		{asPickup.Replace(soundMeta), "EtaN", 24, 18, []int{2, 3}},
		{unnamed, "flux", 12, 0, []int{2, 2, 3}},
	} {
		dataset, err := openFile(t, writePair(t, "flux.0000000048.002.001", c.meta, c.count))
		if err != nil {
			t.Fatal(err)
		}
		v := dataset.Var(c.name)
		values, err := v.Floats()
		if err != nil || !slices.Equal(v.Shape(), c.shape) || values[0] != float64(c.first) {
			t.Errorf("%s is %v, with %v and the error %v", c.name, v.Shape(), values, err)
		}
	}
}

func TestADamagedPairIsRefusedByName(t *testing.T) {
	for _, edit := range [][2]string{
		{"[   2 ]", "[ 3 ]"}, {"[   2 ]", "[ 9 ]"}, {"6,    4,", "6, 7,"}, {"6,    4,", "6, 0,"},
		{"float32", "float16"}, {"float32", "float64"}, {"48 ]", "4x ]"},
		{"0.000000000000E+00", "9e9"}, {"'SFLUX   '", ""}, {" };", ""},
		{"nrecords", "nrecord"}, {soundMeta, ""},
	} {
		_, err := openFile(t, writePair(t, "flux", strings.Replace(soundMeta, edit[0], edit[1], 1), 12))
		if !errors.Is(err, store.ErrCorrupt) || !strings.Contains(err.Error(), "flux.meta") {
			t.Errorf("%q for %q gives the error %v", edit[1], edit[0], err)
		}
	}
}

func TestHalfAPairIsOfAnotherFormatOnlyIfNothingShowsOtherwise(t *testing.T) {
	for _, c := range []struct {
		stem, lost string
		isOther    bool
	}{{"bathy", ".meta", true}, {"RAC", ".data", false}, {"T.0000000048", ".meta", false}} {
		path := writePair(t, c.stem, soundMeta, 12)
		if err := os.Remove(strings.TrimSuffix(path, ".data") + c.lost); err != nil {
			t.Fatal(err)
		}
		_, err := openFile(t, path)
		if err == nil || errors.Is(err, store.ErrOtherFormat) != c.isOther || !strings.Contains(err.Error(), c.stem) {
			t.Errorf("%+v gives the error %v", c, err)
		}
	}
}

func FuzzAcceptedVariablesFillTheFileExactly(f *testing.F) {
	f.Add(soundMeta)
	f.Add(strings.NewReplacer("[          2 ]", "[ 4 ]", "SFLUX", "EtaN").Replace(soundMeta))
	f.Fuzz(func(t *testing.T, text string) {
		m, err := parseMeta(text)
		if err != nil || store.Product(m.recordBytes(), int64(m.records)) > 1<<50 {
			return
		}
		var bytes int64
		for _, v := range m.dataset("a.data", nil).Vars {
			bytes += store.Product(v.Shape()...) * int64(v.Type.Size())
		}
		if want := m.recordBytes() * int64(m.records); bytes != want {
			t.Errorf("the variables have %d bytes, and the file %d", bytes, want)
		}
	})
}
