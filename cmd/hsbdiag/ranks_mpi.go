//go:build mpi

package main

import "github.com/hsbdiag/hsbdiag/mpp/mpi"

// whyUnjoined says why the tasks of a launcher are not the ranks of one job, and gives the remedy.
const whyUnjoined = "MPI does not join them; " +
	"use the mpirun of the Open MPI that hsbdiag-mpi was built with, or srun --mpi=pmix"

var startRanks = mpi.Run
