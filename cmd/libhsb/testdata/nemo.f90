! This module stands in for the variables of NEMO that the calls in docs/embedding.md use.
module nemo
   use hsb
   implicit none
   integer, parameter :: dp = kind(1d0), jp_tem = 1, jp_sal = 2, MPI_INTEGER8 = 1, MPI_SUM = 2
   integer :: jpi, jpj, jpk, nn_hls, jpnij, nit000, nitrst, numout, mpi_comm_oce, MPI_IN_PLACE
   logical :: ln_linssh, ln_rstart, ln_rnf, ln_rnf_sal, ln_trabbc, ln_isfcav_mlt, ln_isfpar_mlt, ln_traqsr, lwp, lwm
   real(dp) :: rho0, rcp, rn_Dt
   real(dp), allocatable, dimension(:,:) :: tmask_i, e1e2t, emp, qns, qsr, sfx, rnf, qgh_trd0, fwfisf_cav, fwfisf_par
   real(dp), allocatable, dimension(:,:,:) :: tmask, ssh, rnf_tsc, risf_cav_tsc, risf_par_tsc
   real(dp), allocatable :: e3t(:,:,:,:), ts(:,:,:,:,:)
   type(hsb_budget) :: budget
contains
   include 'calls.inc'
end module
