package netcdf

import (
	"os"
	"path/filepath"
	"regexp"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

const formatName = "NetCDF"

// extension matches the end of a NetCDF file's name. Some models put the number of a tile after it.
var extension = regexp.MustCompile(`(?i)\.(nc4?|cdf|netcdf)(\.\d{4,})?$`)

// Format returns the NetCDF format, which covers every [Kind] of file.
func Format() store.Format {
	return store.Format{
		Name:      formatName,
		Pattern:   "*.nc",
		Match:     func(path string) bool { return extension.MatchString(filepath.Base(path)) },
		Stem:      func(name string) string { return extension.ReplaceAllString(name, "") },
		Recognise: hasSignature,
		Open:      func(path string, pool *store.Pool) (*store.Dataset, error) { return open(path, pool, false) },
	}
}

// Open opens a single file, outside any run. Closing the dataset closes all that was opened for it. Its arrays can
// still be read after that, but each read then opens the file again.
func Open(path string) (*store.Dataset, error) {
	pool := store.NewPool()
	dataset, err := open(path, pool, true)
	if err != nil {
		pool.Close()
	}
	return dataset, err
}

// hasSignature reports whether a file starts as a classic or an HDF5 file does. It also reports true for a file that
// cannot be opened, so that the caller tries to open it and reports the reason.
func hasSignature(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return true
	}
	defer func() { _ = f.Close() }() // The file was only read.
	var signature [4]byte
	_, _ = f.Read(signature[:]) // A failed read leaves zeros, which match nothing.
	return string(signature[:3]) == classicSignature || string(signature[1:]) == "HDF"
}
