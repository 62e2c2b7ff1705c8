// Package catalog lists the formats and the models that hsbdiag reads. It is the
// only place that names them all.
package catalog

import (
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/assemble/cf"
	"github.com/hsbdiag/hsbdiag/internal/assemble/mitgcm"
	"github.com/hsbdiag/hsbdiag/internal/assemble/mom6"
	"github.com/hsbdiag/hsbdiag/internal/assemble/nemo"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/mds"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
	"github.com/hsbdiag/hsbdiag/internal/store/served"
)

// Default returns the catalog of the command and of the public packages.
func Default() assemble.Catalog {
	return assemble.Catalog{
		Formats: []store.Format{served.Beside(netcdf.Format(), served.Folder()), mds.Format()},
		Models:  []*assemble.Model{nemo.Model(), mom6.Model(), mitgcm.Model(), cf.Model(nemo.Model())},
	}
}

// Libraries names the versions of the libraries that the formats are read with.
func Libraries() string { return netcdf.Libraries() }
