package netcdf

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/storetest"
)

// A fileStyle is one way to store the variables that the suite of formats asks for.
type fileStyle struct {
	kind    Kind
	chunked bool
	filters VarSpec // Only its filters and its byte order are used.
}

func (s fileStyle) make(t *testing.T, pool *store.Pool, attrs store.Attrs, vars []storetest.Variable) *store.Dataset {
	var specs []VarSpec
	for _, v := range vars {
		var spec VarSpec
		if s.chunked && len(v.Dims) > 0 {
			spec = s.filters
			spec.Chunk = v.Chunks
			spec.BigEndian = spec.BigEndian && v.Type.Numeric()
		}
		spec.Name = v.Name
		spec.Type = v.Type
		spec.Dims = v.Dims
		spec.Attrs = v.Attrs
		specs = append(specs, spec)
	}
	path := filepath.Join(t.TempDir(), "suite.nc")
	w, err := Create(path, s.kind, attrs, specs)
	check(t, err)
	for _, v := range vars {
		if v.Type == store.Char {
			w.PutStrings(v.Name, v.Rows)
		} else {
			w.Put(v.Name, v.Values)
		}
	}
	check(t, w.Close())
	dataset, err := Format().Open(path, pool)
	check(t, err)
	return dataset
}

func TestEveryStoragePassesTheSuiteOfFormats(t *testing.T) {
	inChunks := func(filters VarSpec) fileStyle { return fileStyle{kind: NetCDF4, chunked: true, filters: filters} }
	for name, subject := range map[string]storetest.Subject{
		"classic":               {Make: fileStyle{kind: Classic}.make, Types: classicTypes},
		"offset64":              {Make: fileStyle{kind: Offset64}.make, Types: classicTypes},
		"cdf5":                  {Make: fileStyle{kind: CDF5}.make},
		"contiguous":            {Make: fileStyle{kind: NetCDF4}.make},
		"chunked":               {Make: inChunks(VarSpec{}).make},
		"deflated":              {Make: inChunks(VarSpec{Deflate: 1}).make, Decodes: true},
		"shuffled":              {Make: inChunks(VarSpec{Shuffle: true, BigEndian: true}).make, Decodes: true},
		"deflated and shuffled": {Make: inChunks(VarSpec{Deflate: 1, Shuffle: true}).make, Decodes: true},
		"with checksums":        {Make: inChunks(VarSpec{Checksum: true}).make, Decodes: true},
	} {
		t.Run(name, func(t *testing.T) { storetest.Run(t, subject) })
	}
	t.Run("through HDF5", func(t *testing.T) {
		leaveChecksumsToLibrary(t)
		storetest.Run(t, storetest.Subject{Make: inChunks(VarSpec{Checksum: true}).make, Decodes: true})
	})
}

func TestFormatKnowsItsNames(t *testing.T) {
	format := Format()
	for name, stem := range map[string]string{
		"a.nc": "a", "dir/a.b.NC4": "dir/a.b", "a.cdf": "a", "a.netcdf": "a", "a.nc.0012": "a",
		"a.nc.12": "a.nc.12", "a.nc.gz": "a.nc.gz", "a.data": "a.data",
	} {
		if format.Stem(name) != stem || format.Match(name) != (name != stem) {
			t.Errorf("%s has the stem %q, and Match gives %t", name, format.Stem(name), format.Match(name))
		}
	}
}

func TestFormatKnowsItsFirstBytes(t *testing.T) {
	for name, kind := range kinds {
		if path, _ := sample(t, kind); !Format().Recognise(path) {
			t.Errorf("a file of the kind %s is not recognised", name)
		}
	}
	dir := t.TempDir()
	text := filepath.Join(dir, "text.nc")
	check(t, os.WriteFile(text, []byte("text"), 0o600))
	for _, path := range []string{dir, text, filepath.Join(dir, "absent.nc")} {
		if Format().Recognise(path) {
			t.Errorf("%s is recognised", path)
		}
	}
}
