//go:build mpi

package main

import "github.com/hsbdiag/hsbdiag/mpp/mpi"

const whyApart = "MPI does not join them; use the mpirun of the Open MPI that hsbdiag-mpi was built with, or srun --mpi=pmix"

var startRanks = mpi.Run
