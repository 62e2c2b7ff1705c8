package audittest

import (
	"reflect"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// Pool returns the pool that holds an audit's open files and counts what it reads. The public API does not show it.
func Pool(a *audit.Audit) *store.Pool {
	run := reflect.ValueOf(a).Elem().FieldByName("run").Elem()
	return (*store.Pool)(run.FieldByName("Pool").UnsafePointer())
}
