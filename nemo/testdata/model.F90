#include "do_loop_substitute.h90"
#include "domzgr_substitute.h90"
#define OWN Nis0:Nie0,Njs0:Nje0

! This is a model of separate columns, which calls diahsb.F90 as NEMO does. Its halos are NaN, and its last row is a copy,
! as along a fold. It reads namelist_cfg and restart.in, and writes restart.out.
! On one rank it prints its own budget, from sums in quadruple precision.
program model
   use, intrinsic :: ieee_arithmetic
   use, intrinsic :: iso_fortran_env, only: real128
   use oce
   use dom_oce
   use phycst
   use sbc_oce
   use sbcrnf
   use isf_oce
   use traqsr
   use trabbc
   use bdy_oce
   use lib_mpp
   use iom
   use timing
   use diahsb
#if ! defined key_mpi_off
   use mpi
#endif
   implicit none

#if defined key_RK3
   logical, parameter :: is_leapfrog = .false.
#else
   logical, parameter :: is_leapfrog = .true.
#endif
#if defined key_linssh
   logical, parameter :: is_linear = .true.
#else
   logical, parameter :: is_linear = .false.
#endif
   integer, parameter :: volume = 3
   real(wp) :: leak = 0      ! what tra_ldf adds [W m-2]
   integer :: spoilt_at = 0  ! the step at which the last rank gets NaN
   logical :: has_processes = .true.
   namelist /nammodel/ leak, spoilt_at, has_processes, nit000, nitend, nitrst, ln_bdy, ln_tile

   integer :: before = 1, now = 2, after = 3, kt, rank = 0
   real(wp) :: nan
   ! These are the fluxes of temperature and salinity by four operators, and of water [m s-1].
   real(wp), allocatable :: fluxes(:,:,:,:), earlier(:,:,:,:), water(:,:), earlier_water(:,:)
   real(real128) :: at_start(6), inputs(5) = 0

#if ! defined key_mpi_off
   integer :: status

   call mpi_init(status)
   mpi_comm_oce = MPI_COMM_WORLD
   call mpi_comm_rank(mpi_comm_oce, rank, status)
   call mpi_comm_size(mpi_comm_oce, jpnij, status)
#endif
   call read_namelist()
   call make_grid()
   if (ln_rstart) call read_restart()
   at_start = contents()
   call dia_hsb_init(now)
   do kt = nit000, nitend
      if (nstop > 0) exit
      call step()
   end do
   if (jpnij == 1 .and. nstop == 0) call print_own_budget()
   if (open_timers /= 0) error stop 'a timer was not stopped'
   print '(a,i0,a,i0)', 'ended after step ', kt - 1, ' with nstop = ', nstop
#if ! defined key_mpi_off
   call mpi_finalize(status)
#endif

contains

   subroutine read_namelist()
      integer :: unit, bytes
      open (newunit=unit, file='namelist_cfg', access='stream', action='read')
      inquire (unit, size=bytes)
      allocate (character(bytes) :: numnam_cfg)
      read (unit) numnam_cfg
      read (numnam_cfg, nammodel)
      lwp = rank == 0
      lwm = lwp
      ln_rstart = nit000 > 1
      l_1st_euler = .not. ln_rstart
      ln_rnf = has_processes
      ln_isf = has_processes
      ln_trabbc = has_processes
      open (numond, status='scratch')
      if (ln_rstart) open (numror, file='restart.in', action='read')
      if (lwm) open (numrow, file='restart.out')
   end subroutine

   ! The first column is land, and the last lies under ice. An array of a process that is off is not allocated.
   subroutine make_grid()
      real(wp), allocatable :: at_rest(:,:,:)
      integer :: i, j, k
      nan = ieee_value(nan, ieee_quiet_nan)
      rows_before = rank*all_rows/jpnij
      Nis0 = nn_hls + 1
      Njs0 = nn_hls + 1
      Nie0 = nn_hls + all_columns
      Nje0 = nn_hls + (rank + 1)*all_rows/jpnij - rows_before
      jpi = Nie0 + nn_hls
      jpj = Nje0 + nn_hls
      allocate (ts(jpi,jpj,jpk,2,3), ssh(jpi,jpj,3), ww(jpi,jpj,jpk), at_rest(jpi,jpj,jpk), source=nan)
      allocate (e1e2t(jpi,jpj), emp(jpi,jpj), qns(FLUX_POINTS), qsr(FLUX_POINTS), sfx(FLUX_POINTS), source=nan)
      if (has_processes) allocate (rnf(jpi,jpj), fwfisf_cav(jpi,jpj), fwfisf_par(jpi,jpj), qgh_trd0(jpi,jpj), &
         rnf_tsc(FLUX_POINTS,2), risf_cav_tsc(FLUX_POINTS,2), risf_par_tsc(FLUX_POINTS,2), source=nan)
      allocate (tmask(jpi,jpj,jpk), tmask_i(jpi,jpj), fluxes(OWN,2,4), earlier(OWN,2,4), water(OWN), &
                earlier_water(OWN), source=0._wp)
      allocate (mikt(jpi,jpj), source=1)
      mikt(Nie0,:) = 2
      e3t_1d = [(10*k/3._wp, k=1, jpk)]
      do concurrent(i=Nis0:Nie0, j=Njs0:Nje0)
         e1e2t(i,j) = 1e8_wp*(i + row(j))/7
         if (i > Nis0) tmask(i,j,mikt(i,j):jpk - 1) = 1
         if (i > Nis0 .and. row(j) < all_rows) tmask_i(i,j) = 1
         at_rest(i,j,:) = e3t_1d + i/9._wp
         ssh(i,j,:) = row(j)/30._wp
         do k = 1, jpk
            ts(i,j,k,:,:) = spread([20 - k - i/3._wp, 34 + k/7._wp + row(j)], 2, 3)
         end do
      end do
#if defined STAND_IN_5
      lk_linssh = is_linear
#  if ! defined key_vco_1d
      e3t_3d = at_rest
#  endif
#else
      ln_linssh = is_linear
      e3t_0 = at_rest
#endif
#if defined key_qco
      allocate (r3t(jpi,jpj,3), source=nan)
#elif ! defined key_linssh
      e3t = spread(at_rest, 4, 3)
#endif
      do k = 1, 3
         call follow_sea_level(k)
      end do
   end subroutine

   pure integer function row(j)
      integer, intent(in) :: j
      row = rows_before + j - nn_hls
   end function

   subroutine follow_sea_level(level)
      integer, intent(in) :: level
      real(wp) :: stretch
      integer :: i, j, k
      do concurrent(i=Nis0:Nie0, j=Njs0:Nje0)
         stretch = ssh(i,j,level)/max(1._wp, sum([(e3t_0(i,j,k)*tmask(i,j,k), k=1, jpk)]))
#if defined key_qco
         r3t(i,j,level) = stretch
#elif ! defined key_linssh
         e3t(i,j,:,level) = e3t_0(i,j,:)*(1 + stretch)
#endif
      end do
   end subroutine

   subroutine set_fluxes()
      real(wp) :: weather(OWN)
      integer :: i, j
      do concurrent(i=Nis0:Nie0, j=Njs0:Nje0)
         weather(i,j) = (1 + mod(7*i + 3*row(j) + 5*kt, 11))/11._wp
      end do
      emp(OWN) = 1e-3_wp*(weather - 0.7_wp)*tmask(OWN,1)
      qns(OWN) = -300*weather*tmask(OWN,1)
      qsr(OWN) = 170*weather**2*tmask(OWN,1)
      sfx(OWN) = 1e-2_wp*weather*tmask(OWN,1)
      earlier = fluxes
      earlier_water = water
      fluxes(:,:,1,1) = qns(OWN)/(rho0*rcp)
      fluxes(:,:,2,1) = sfx(OWN)/rho0
      if (is_linear) fluxes(:,:,:,1) = fluxes(:,:,:,1) + spread(emp(OWN), 3, 2)*ts(OWN,1,:,now)/rho0
      fluxes(:,:,1,2) = qsr(OWN)/(rho0*rcp)
      water = -emp(OWN)/rho0
      if (.not. has_processes) return
      rnf(OWN) = 2e-4_wp*weather
      fwfisf_cav(OWN) = 3e-5_wp*weather
      fwfisf_par(OWN) = 5e-5_wp*weather
      rnf_tsc(OWN,:) = reshape([2e-6_wp*weather, 3e-7_wp*weather], shape(rnf_tsc(OWN,:)))
      risf_cav_tsc(OWN,1) = -4e-6_wp*weather
      risf_par_tsc(OWN,1) = -1e-6_wp*weather
      qgh_trd0(OWN) = 2e-8_wp
      fluxes(:,:,:,1) = fluxes(:,:,:,1) + rnf_tsc(OWN,:)
      fluxes(:,:,1,3) = risf_cav_tsc(OWN,1) + risf_par_tsc(OWN,1)
      fluxes(:,:,1,4) = qgh_trd0(OWN)
      water = water + (rnf(OWN) + fwfisf_cav(OWN) + fwfisf_par(OWN))/rho0
   end subroutine

   ! Leapfrog goes from the earlier level, with the mean of two steps' fluxes. The other scheme is one step forward.
   subroutine step()
      character(*), parameter :: operators(4) = ['tra_sbc_RK3', 'tra_qsr    ', 'tra_isf    ', 'tra_bbc    ']
      real(wp) :: mixing(OWN,2)
      integer :: from, n, i, j, k
      call set_fluxes()
      from = before
      rDt = 2*rn_Dt
      if (l_1st_euler .or. .not. is_leapfrog) then
         from = now
         rDt = rn_Dt
         earlier = fluxes
         earlier_water = water
      end if
      l_1st_euler = .false.
      ssh(OWN,after) = ssh(OWN,from) + rDt*(water + earlier_water)/2
      call follow_sea_level(after)
      ww(OWN,:) = spread(water, 3, jpk)

      ts(OWN,:,:,after) = 0
      do n = 1, size(operators)
         call add_to_tendency(operators(n), (fluxes(:,:,:,n) + earlier(:,:,:,n))/2)
      end do
      mixing(:,:,1) = leak/(rho0*rcp)
      mixing(:,:,2) = 0
      call add_to_tendency('tra_ldf', mixing)
      do concurrent(i=Nis0:Nie0, j=Njs0:Nje0, k=1:jpk)
         ts(i,j,k,:,after) = (e3t(i,j,k,from)*ts(i,j,k,:,from) + rDt*e3t(i,j,k,now)*ts(i,j,k,:,after))/e3t(i,j,k,after)
      end do
      call dia_hsb_mark_state('tra_zdf', from, now, after)
      if (kt == spoilt_at .and. rank == jpnij - 1) ts(Nie0,Njs0,3,1,after) = nan

      n = before
      before = now
      now = after
      after = n
      call add_to_own_budget()
      lrst_oce = kt == nitrst - 1 .or. kt == nitrst
#if defined STAND_IN_5
      if (l_diahsb) call dia_hsb(kt, merge(before, now, is_leapfrog), now)
#else
      if (ln_diahsb) call dia_hsb(kt, before, now)
#endif
      if (lrst_oce) call write_restart()
   end subroutine

   subroutine add_to_tendency(operator, flux)
      character(*), intent(in) :: operator
      real(wp), intent(in) :: flux(Nis0:, Njs0:, :)
      integer :: i, j, k
      do concurrent(i=Nis0:Nie0, j=Njs0:Nje0)
         k = mikt(i,j)
         ts(i,j,k,:,after) = ts(i,j,k,:,after) + flux(i,j,:)/e3t(i,j,k,now)
      end do
      call dia_hsb_mark(operator, now, after)
   end subroutine

   subroutine write_restart()
      call iom_rstput(kt, nitrst, numrow, 'tracers', reshape(ts(:,:,:,:,[before, now]), [jpi, jpj, 4*jpk]))
      call iom_rstput(kt, nitrst, numrow, 'sea_levels', ssh(:,:,[before, now]))
      call iom_rstput(kt, nitrst, numrow, 'fluxes', reshape(fluxes, [shape(water), 8]))
      call iom_rstput(kt, nitrst, numrow, 'water', water)
   end subroutine

   subroutine read_restart()
      real(wp) :: tracers(OWN,4*jpk), last_fluxes(OWN,8)
      call iom_get(numror, jpdom_auto, 'tracers', tracers)
      ts(OWN,:,:,before:now) = reshape(tracers, [shape(water), jpk, 2, 2])
      call iom_get(numror, jpdom_auto, 'sea_levels', ssh(OWN,before:now))
      call iom_get(numror, jpdom_auto, 'fluxes', last_fluxes)
      fluxes = reshape(last_fluxes, shape(fluxes))
      call iom_get(numror, jpdom_auto, 'water', water)
      call follow_sea_level(before)
      call follow_sea_level(now)
   end subroutine

   ! These are the heat, salt and volume of the cells, and then those of the layer above z = 0.
   function contents() result(sums)
      real(real128) :: sums(6), area
      integer :: i, j, k
      sums = 0
      do j = Njs0, Nje0
         do i = Nis0, Nie0
            area = e1e2t(i,j)*tmask_i(i,j)
            do k = 1, jpk
               sums(1:3) = sums(1:3) + area*tmask(i,j,k)*e3t(i,j,k,now)*[ts(i,j,k,:,now), 1._wp]
            end do
            sums(4:6) = sums(4:6) + area*ssh(i,j,now)*[ts(i,j,mikt(i,j),:,now), 1._wp]
         end do
      end do
   end function

   ! The inputs are of heat, salt and volume, and then of the heat and salt that go down through z = 0.
   subroutine add_to_own_budget()
      integer :: i, j
      do j = Njs0, Nje0
         do i = Nis0, Nie0
            inputs = inputs + real(e1e2t(i,j)*tmask_i(i,j), real128)*rn_Dt*[sum(fluxes(i,j,:,:), 2), water(i,j), &
                     -water(i,j)*ts(i,j,mikt(i,j),:,merge(before, now, is_leapfrog))]
         end do
      end do
   end subroutine

   subroutine print_own_budget()
      real(real128) :: change(6), drift(2), cells(6), to_flux
      cells = contents()
      change = cells - at_start
      drift = change(1:2) - inputs(1:2)
      if (is_linear) drift = drift + change(4:5)
      to_flux = rho0*rcp/(sum(real(e1e2t(OWN)*tmask_i(OWN), real128))*rn_Dt*(nitend - nit000 + 1))
      print '(a,es25.16e3)', 'own bgfrcvol ', inputs(volume)/1e9_dp, 'own bgfrctem ', inputs(1)*rho0*rcp/1e20_dp, &
         'own bgfrchfx ', inputs(1)*to_flux, 'own bgfrcsal ', inputs(2)/1e9_dp, &
         'own bgtemper ', drift(1)/cells(volume), 'own bgsaline ', drift(2)/cells(volume), &
         'own bgheatco ', drift(1)*rho0*rcp/1e20_dp, 'own bgheatfx ', drift(1)*to_flux, &
         'own bgsaltco ', drift(2)/1e9_dp, 'own bgvolssh ', (change(6) - inputs(volume))/1e9_dp
      if (is_linear) then
         print '(a,es25.16e3)', 'own bgmistem ', (change(4) - inputs(4))/cells(volume), &
            'own bgmissal ', (change(5) - inputs(5))/cells(volume)
      else
         print '(a,es25.16e3)', 'own bgvole3t ', (change(volume) - inputs(volume))/1e9_dp
      end if
   end subroutine

end program
