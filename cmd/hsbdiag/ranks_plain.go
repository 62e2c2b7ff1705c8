//go:build !mpi

package main

import (
	"context"

	"github.com/hsbdiag/hsbdiag/mpp"
)

const whyApart = "this binary has no MPI; use hsbdiag-mpi (make build-mpi)"

func startRanks(_ context.Context, body func(mpp.Comm) error) error { return body(mpp.Single{}) }
