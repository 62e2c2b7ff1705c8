package store_test

import (
	"errors"
	"os"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/storetest"
)

func TestUnwrittenChunksAndWhatLiesBeyondTheExtentAreFill(t *testing.T) {
	const fill, columns = -5, 6
	for _, how := range []storage{rawChunks, shuffledChunks} {
		v := noise([]int{5, columns}, []int{2, 3})
		dataset, layouts := writeRaw(t, newPool(t), how, v)
		layouts[0].Fill = fill
		layouts[0].Extent = []int{3, columns}
		if how == rawChunks {
			layouts[0].Locator.(*storedChunks).absent = []int64{1}
		} else {
			layouts[0].Decoder.(*storedChunks).absent = []int64{1}
		}
		for n := range v.Values {
			if row, column := n/columns, n%columns; row >= 3 || row < 2 && column >= 3 {
				v.Values[n] = fill
			}
		}
		a, err := dataset.Var("v").Array()
		check(t, err)
		storetest.ExpectValues(t, a, v.Values, 40)
	}
}

func TestOnlySmallGapsAreReadWithTheValues(t *testing.T) {
	const rows, valueBytes = 8, 4
	for _, c := range []struct{ rowLength, wantValues int }{
		{rowLength: 10, wantValues: (rows-1)*10 + 2},
		{rowLength: 10_000, wantValues: rows * 2},
	} {
		pool := newPool(t)
		v := noise([]int{rows, c.rowLength}, nil)
		a := writeArray(t, pool, flat, v)
		twoColumns := store.Selection{Count: [store.MaxRank]int{rows, 2}, Stride: [store.MaxRank]int{2, 1}}
		storetest.ExpectBox[float32](t, &store.Reader{}, a, twoColumns, rows*2, v.Values)
		if got, want := pool.BytesRead(), int64(c.wantValues*valueBytes); got != want {
			t.Errorf("with rows of %d, %d bytes were read, want %d", c.rowLength, got, want)
		}
	}
}

func TestReadingAllocatesNothing(t *testing.T) {
	for _, how := range storages {
		v := noise([]int{4, 6, 50}, []int{2, 4, 50})
		a := writeArray(t, newPool(t), how, v)
		r := &store.Reader{}
		narrow := make([]float32, len(v.Values))
		wide := make([]float64, len(v.Values))
		allocations := testing.AllocsPerRun(5, func() {
			check(t, store.Read(r, a, a.All(), narrow))
			check(t, store.Read(r, a, a.All(), wide))
		})
		if allocations != 0 {
			t.Errorf("%s: two reads make %v allocations", how, allocations)
		}
	}
}

func TestDataPastTheEndOfTheFileIsCorrupt(t *testing.T) {
	for _, how := range storages {
		a := writeArray(t, newPool(t), how, noise([]int{4, 6}, []int{2, 3}))
		check(t, readAll(&store.Reader{}, a)) // The pool now has the file open.
		check(t, os.Truncate(a.Path, 50))
		err := readAll(&store.Reader{}, a)
		storetest.ExpectError(t, err, a.Path, "variable v", "past the end")
		if !errors.Is(err, store.ErrCorrupt) {
			t.Errorf("%s: got %v", how, err)
		}
	}
}
