package audittest

import (
	"reflect"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// RunOf returns the run inside an audit, which the public API does not show. Its pool
// counts what has been read, and its account holds the memory that is reserved.
func RunOf(a *audit.Audit) *ocean.Run {
	return (*ocean.Run)(reflect.ValueOf(a).Elem().FieldByName("run").UnsafePointer())
}
