package result

import "github.com/hsbdiag/hsbdiag/diag/audit"

// A label is one of the texts of a record.
type label struct {
	key    string
	isTime bool
	of     func(*audit.Record) *string
}

// labels lists them in order.
var labels = []label{
	{"source", false, func(r *audit.Record) *string { return &r.Source }},
	{"time", true, func(r *audit.Record) *string { return &r.Time }},
	{"calendar", false, func(r *audit.Record) *string { return &r.Calendar }},
	{"region", false, func(r *audit.Record) *string { return &r.Region }},
	{"layer", false, func(r *audit.Record) *string { return &r.Layer }},
	{"period_start", true, func(r *audit.Record) *string { return &r.PeriodStart }},
	{"period_end", true, func(r *audit.Record) *string { return &r.PeriodEnd }},
	{"interval_start", true, func(r *audit.Record) *string { return &r.IntervalStart }},
}
