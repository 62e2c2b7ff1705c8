! These stand in for NEMO's modules. They have only the names that diahsb.F90 uses, with NEMO's types and shapes.

module par_kind
   integer, parameter :: dp = kind(1d0)
#if defined key_single
   integer, parameter :: wp = kind(1.0)
#else
   integer, parameter :: wp = dp
#endif
end module

module par_oce
   use par_kind
   integer, parameter :: jp_tem = 1, jp_sal = 2
   integer :: jpi, jpj, jpk = 4, jpnij = 1, nn_hls = 2, Nis0, Nie0, Njs0, Nje0
   ! NEMO has no such names. The ranks split the rows, and this one's first row follows rows_before others.
   integer, parameter :: all_columns = 5, all_rows = 4
   integer :: rows_before = 0
end module

module oce
   use par_oce
   real(wp), allocatable :: ts(:,:,:,:,:), ssh(:,:,:), ww(:,:,:)
end module

module dom_oce
   use par_oce
   real(wp), allocatable :: tmask(:,:,:), tmask_i(:,:), e1e2t(:,:), r3t(:,:,:), e3t_1d(:), e3t(:,:,:,:)
   integer, allocatable :: mikt(:,:)
   real(wp) :: rn_Dt = 1800, rDt
   logical :: l_1st_euler, ln_tile = .false.
#if defined STAND_IN_5
   real(wp), allocatable :: e3t_3d(:,:,:)
   logical :: lk_linssh
#else
   real(wp), allocatable :: e3t_0(:,:,:)
   logical :: ln_linssh
#endif
end module

module phycst
   use par_kind
   real(wp) :: rho0 = 1020, rcp = 3990
end module

module sbc_oce
   use par_kind
   real(wp), allocatable, dimension(:,:) :: emp, rnf, qns, qsr, sfx
   logical :: ln_rnf = .true.
   integer :: nn_ice = 0
end module

module sbcrnf
   use par_kind
   real(wp), allocatable :: rnf_tsc(:,:,:)
   logical :: ln_rnf_sal = .true.
end module

module isf_oce
   use par_kind
   real(wp), allocatable :: fwfisf_cav(:,:), fwfisf_par(:,:), risf_cav_tsc(:,:,:), risf_par_tsc(:,:,:)
   logical :: ln_isf = .true., ln_isfcpl = .false.
end module

module traqsr
   logical :: ln_traqsr = .true.
end module

module trabbc
   use par_kind
   real(wp), allocatable :: qgh_trd0(:,:)
   logical :: ln_trabbc = .true.
end module

module tradmp
   logical :: ln_tradmp = .false.
end module

module bdy_oce
   logical :: ln_bdy = .false.
end module

module in_out_manager
   character(:), allocatable :: numnam_cfg
   logical :: lwp = .true., lwm = .true., ln_timing = .true., lrst_oce = .false., ln_rstart = .false.
   integer :: numout = 6, numond = 20, numror = 21, numrow = 22, nstop = 0, nit000 = 1, nitend = 8, nitrst = 4
end module

module timing
   integer :: open_timers = 0
contains
   subroutine timing_start(name)
      character(*), intent(in) :: name
      open_timers = open_timers + len(name)
   end subroutine
   subroutine timing_stop(name)
      character(*), intent(in) :: name
      open_timers = open_timers - len(name)
   end subroutine
end module

module lib_mpp
   use in_out_manager
   integer :: mpi_comm_oce
#if defined STAND_IN_5
   logical :: ln_mppdelay = .true.
#endif
contains
   subroutine ctl_stop(text)
      character(*), intent(in) :: text
      print '(2a)', 'ERROR ', text
      nstop = nstop + 1
   end subroutine
   subroutine ctl_warn(text)
      character(*), intent(in) :: text
      if (lwp) print '(2a)', 'WARNING ', text
   end subroutine
   subroutine ctl_opn(unit, path, status, form, access, record_length, log_unit, prints)
      integer, intent(out) :: unit
      character(*), intent(in) :: path, status, form, access
      integer, intent(in) :: record_length, log_unit
      logical, intent(in) :: prints
      open (newunit=unit, file=path, status=status, form=form, access=access)
      if (prints) write (log_unit, *) path, record_length
   end subroutine
end module
