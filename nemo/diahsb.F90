! The heat, salt and volume budgets of NEMO 4.2 and 5.0, from the exact sums of hsbdiag.
!
! Copy this file into MY_SRC, where it takes the place of NEMO's module of the same name, and link with -lhsb.
! hsbdiag's docs/nemo.md describes the namelist, the outputs and the marks. Its hsb.h describes the calls.
!
! This is one module in one file, because NEMO's build tool must find a source for each module that is used.

#include "do_loop_substitute.h90"
#if defined T2D
#  define NEMO_5
#endif
#if defined key_agrif
#  error "hsbdiag's diahsb.F90 cannot be built with key_agrif; take it out of MY_SRC, and use hsbdiag check"
#endif

! INNER is a rank's own points. STORED is the points of an array that goes into a restart.
#define INNER Nis0:Nie0,Njs0:Nje0
#if defined NEMO_5
#  define STORED INNER
#else
#  define STORED 1:jpi,1:jpj
#endif

MODULE diahsb
   USE, INTRINSIC :: iso_c_binding
   USE par_kind,       ONLY : wp, dp
   USE par_oce,        ONLY : jpi, jpj, jpk, jpnij, nn_hls, Nis0, Nie0, Njs0, Nje0, jp_tem, jp_sal
   USE oce,            ONLY : ts, ssh, ww
   USE dom_oce,        ONLY : tmask, tmask_i, e1e2t, mikt, rn_Dt, rDt, l_1st_euler, ln_tile
   USE phycst,         ONLY : rho0, rcp
   USE sbc_oce,        ONLY : emp, rnf, qns, qsr, sfx, ln_rnf, nn_ice
   USE sbcrnf,         ONLY : rnf_tsc, ln_rnf_sal
   USE isf_oce,        ONLY : ln_isf, ln_isfcpl, fwfisf_cav, fwfisf_par, risf_cav_tsc, risf_par_tsc
   USE traqsr,         ONLY : ln_traqsr
   USE trabbc,         ONLY : ln_trabbc, qgh_trd0
   USE tradmp,         ONLY : ln_tradmp
   USE bdy_oce,        ONLY : ln_bdy
   USE iom,            ONLY : iom_put, iom_get, iom_rstput, iom_varid, jpdom_auto, jpdom_unknown
   USE in_out_manager, ONLY : lwp, lwm, numout, numond, numnam_cfg, numror, numrow, nstop, ln_timing, &
      &                       nit000, nitend, nitrst, lrst_oce, ln_rstart
   USE lib_mpp,        ONLY : ctl_stop, ctl_warn, ctl_opn
   USE timing,         ONLY : timing_start, timing_stop
#if ! defined key_mpi_off
   USE lib_mpp,        ONLY : mpi_comm_oce
   USE mpi
#endif
#if defined key_asminc
   USE asminc,         ONLY : ln_asmiau
#endif
#if defined NEMO_5
   USE lib_mpp,        ONLY : ln_mppdelay
   USE dom_oce,        ONLY : is_linear => lk_linssh
#else
   USE dom_oce,        ONLY : is_linear => ln_linssh
#endif

   ! The thickness is the array that the build really holds. The macro e3t needs it under its own name too.
#if defined key_vco_1d
   USE dom_oce,        ONLY : e3t_1d, thickness => e3t_1d
#elif defined NEMO_5
   USE dom_oce,        ONLY : e3t_3d, thickness => e3t_3d
#elif defined key_qco || defined key_linssh
   USE dom_oce,        ONLY : e3t_0, thickness => e3t_0
#else
   USE dom_oce,        ONLY : e3t, thickness => e3t
#endif
#if defined key_qco
   USE dom_oce,        ONLY : r3t
#endif

   IMPLICIT NONE
   PRIVATE
   PUBLIC :: dia_hsb_init, dia_hsb, dia_hsb_mark, dia_hsb_mark_state

   ! NEMO 5.0 calls dia_hsb if l_diahsb is set, and NEMO 4.2 if ln_diahsb is.
   LOGICAL, PUBLIC :: l_diahsb      = .FALSE.
   LOGICAL, PUBLIC :: l_diahsb_init = .FALSE.   ! whether the budget begins with this job

   ! These are the entries of the namelist group namhsb.
   LOGICAL, PUBLIC :: ln_diahsb = .TRUE.
   INTEGER  :: nn_hsb_every      = 1           ! the number of steps between two sums of the state
   REAL(dp) :: rn_hsb_heat_tol   = 1.e-6_dp    ! [W m-2]
   REAL(dp) :: rn_hsb_salt_tol   = 1.e-9_dp    ! [g m-2 s-1]
   REAL(dp) :: rn_hsb_volume_tol = 1.e-3_dp    ! [mm yr-1]
   LOGICAL  :: ln_hsb_stop       = .FALSE.     ! whether a failure stops the model
   LOGICAL  :: ln_hsb_operators  = .FALSE.     ! whether the marks are used

#if defined key_RK3
   LOGICAL, PARAMETER :: is_leapfrog = .FALSE.
#else
   LOGICAL, PARAMETER :: is_leapfrog = .TRUE.
#endif

   ! ---- The C interface ----

   INTEGER(c_int), PARAMETER :: HSB_OK = 0, HSB_BAD_CELL = 2, HSB_OTHER_RANK = 3

   TYPE, BIND(c) :: hsb_array
      TYPE(c_ptr)    :: values = c_null_ptr
      INTEGER(c_int) :: precision = 0, lengths(5) = 0
   END TYPE hsb_array

   TYPE, BIND(c) :: hsb_state
      TYPE(hsb_array) :: thickness, tracers, temperature, salinity, sea_level, upwelling
      INTEGER(c_int)  :: now = 1, before = 0
   END TYPE hsb_state

   TYPE, BIND(c) :: hsb_more
      TYPE(hsb_array) :: stretch, passive_tracers
   END TYPE hsb_more

   INTERFACE
      TYPE(c_ptr) FUNCTION hsb_message() BIND(c)
         IMPORT
      END FUNCTION hsb_message
      TYPE(c_ptr) FUNCTION hsb_version() BIND(c)
         IMPORT
      END FUNCTION hsb_version
      INTEGER(c_size_t) FUNCTION strlen( text ) BIND(c)
         IMPORT
         TYPE(c_ptr), VALUE :: text
      END FUNCTION strlen
      INTEGER(c_int) FUNCTION hsb_create( budget, columns, rows, levels, halo, ranks ) BIND(c)
         IMPORT
         TYPE(c_ptr), INTENT(out) :: budget
         INTEGER(c_int), VALUE :: columns, rows, levels, halo, ranks
      END FUNCTION hsb_create
      INTEGER(c_int) FUNCTION hsb_set( budget, name, number ) BIND(c)
         IMPORT
         TYPE(c_ptr), VALUE :: budget
         CHARACTER(kind=c_char), INTENT(in) :: name(*)
         REAL(c_double), VALUE :: number
      END FUNCTION hsb_set
      INTEGER(c_int) FUNCTION hsb_put( budget, name, array ) BIND(c)
         IMPORT
         TYPE(c_ptr), VALUE :: budget
         CHARACTER(kind=c_char), INTENT(in) :: name(*)
         TYPE(hsb_array), INTENT(in) :: array
      END FUNCTION hsb_put
      INTEGER(c_int) FUNCTION hsb_start_with( budget, state, more ) BIND(c)
         IMPORT
         TYPE(c_ptr), VALUE :: budget
         TYPE(hsb_state), INTENT(in) :: state
         TYPE(hsb_more), INTENT(in) :: more
      END FUNCTION hsb_start_with
      INTEGER(c_int) FUNCTION hsb_step_with( budget, seconds, state, more ) BIND(c)
         IMPORT
         TYPE(c_ptr), VALUE :: budget
         REAL(c_double), VALUE :: seconds
         TYPE(hsb_state), INTENT(in) :: state
         TYPE(hsb_more), INTENT(in) :: more
      END FUNCTION hsb_step_with
      INTEGER(c_int) FUNCTION hsb_add_fluxes( budget, seconds, state ) BIND(c)
         IMPORT
         TYPE(c_ptr), VALUE :: budget
         REAL(c_double), VALUE :: seconds
         TYPE(hsb_state), INTENT(in) :: state
      END FUNCTION hsb_add_fluxes
      INTEGER(c_int) FUNCTION hsb_mark_tendency( budget, name, state, more ) BIND(c)
         IMPORT
         TYPE(c_ptr), VALUE :: budget
         CHARACTER(kind=c_char), INTENT(in) :: name(*)
         TYPE(hsb_state), INTENT(in) :: state
         TYPE(hsb_more), INTENT(in) :: more
      END FUNCTION hsb_mark_tendency
      INTEGER(c_int) FUNCTION hsb_mark_state( budget, name, state, more ) BIND(c)
         IMPORT
         TYPE(c_ptr), VALUE :: budget
         CHARACTER(kind=c_char), INTENT(in) :: name(*)
         TYPE(hsb_state), INTENT(in) :: state
         TYPE(hsb_more), INTENT(in) :: more
      END FUNCTION hsb_mark_state
      INTEGER(c_int) FUNCTION hsb_operators( budget, text ) BIND(c)
         IMPORT
         TYPE(c_ptr), VALUE :: budget
         TYPE(c_ptr), INTENT(out) :: text
      END FUNCTION hsb_operators
      INTEGER(c_int) FUNCTION hsb_line( budget, text ) BIND(c)
         IMPORT
         TYPE(c_ptr), VALUE :: budget
         TYPE(c_ptr), INTENT(out) :: text
      END FUNCTION hsb_line
      INTEGER(c_int) FUNCTION hsb_integers( budget, sums, length ) BIND(c)
         IMPORT
         TYPE(c_ptr), VALUE :: budget
         TYPE(c_ptr), INTENT(out) :: sums
         INTEGER(c_int), INTENT(out) :: length
      END FUNCTION hsb_integers
      INTEGER(c_int) FUNCTION hsb_finish( budget ) BIND(c)
         IMPORT
         TYPE(c_ptr), VALUE :: budget
      END FUNCTION hsb_finish
      INTEGER(c_int) FUNCTION hsb_get_many( budget, names, values, length ) BIND(c)
         IMPORT
         TYPE(c_ptr), VALUE :: budget
         CHARACTER(kind=c_char), INTENT(in) :: names(*)
         REAL(c_double), INTENT(out) :: values(*)
         INTEGER(c_int), VALUE :: length
      END FUNCTION hsb_get_many
      INTEGER(c_int) FUNCTION hsb_checkpoint( budget, bytes, length ) BIND(c)
         IMPORT
         TYPE(c_ptr), VALUE :: budget
         TYPE(c_ptr), INTENT(out) :: bytes
         INTEGER(c_size_t), INTENT(out) :: length
      END FUNCTION hsb_checkpoint
      INTEGER(c_int) FUNCTION hsb_restore( budget, bytes, length ) BIND(c)
         IMPORT
         TYPE(c_ptr), VALUE :: budget
         CHARACTER(kind=c_char), INTENT(in) :: bytes(*)
         INTEGER(c_size_t), VALUE :: length
      END FUNCTION hsb_restore
   END INTERFACE

   TYPE(c_ptr) :: budget = c_null_ptr
   ! A call that fails also makes the next hsb_finish fail, on every rank. So only the status of that is tested.
   INTEGER(c_int) :: untested

   ! ---- The results ----

   ! The last two names need a linear free surface. Otherwise bgvole3t takes their place.
   CHARACTER(len=14), PARAMETER :: result_names(21) = [ CHARACTER(len=14) :: &
      & 'heat_J', 'salt_kg', 'volume_m3', 'area_m2', 'frc_t', 'frc_s', 'frc_v', 'frc_wn_t', 'frc_wn_s', &
      & 'bgheatco', 'bgsaltco', 'bgvolssh', 'bgtemper', 'bgsaline', 'bgheatfx', &
      & 'bgfrctem', 'bgfrcsal', 'bgfrcvol', 'bgfrchfx', 'bgmistem', 'bgmissal' ]
   ! These are places in that list. A group of three has heat, salt and volume.
   INTEGER, PARAMETER :: contents(3) = [1, 2, 3], area = 4, first_frc = 5, first_bg = 10, drifts(3) = [10, 11, 12], &
      &                  misfits(2) = [20, 21]
   CHARACTER(len=14), ALLOCATABLE :: names(:)     ! those of this run's free surface
   CHARACTER(len=:),  ALLOCATABLE :: names_in_c
   REAL(dp),          ALLOCATABLE :: results(:)   ! at the last sum of the state

   ! budget.stat has no heading, so that the files of several jobs can be joined. Its format is named in ocean.output.
   INTEGER, PARAMETER :: stat_format = 1
   INTEGER :: stat_unit

   ! ---- The verdict, which is on this job's steps alone ----

   CHARACTER(len=6), PARAMETER :: quantities(3) = [ 'heat  ', 'salt  ', 'volume' ]
   CHARACTER(len=6), PARAMETER :: rate_units(3) = [ 'W/m2  ', 'g/m2/s', 'mm/yr ' ]
   CHARACTER(len=9) :: uncounted(3)     ! a switch that brings an input which the budget lacks, if one is on
   REAL(dp)         :: first_drifts(3)  ! at the start of the job
   INTEGER          :: failed_at(3) = 0 ! the step of each quantity's first failure, or 0
   REAL(dp)         :: failed_with(3)   ! the residual at that step

   ! ---- The fluxes ----

   ! These operators apply a flux of heat or salt.
   CHARACTER(len=7), PARAMETER :: flux_operators(4) = [ 'tra_sbc', 'tra_qsr', 'tra_isf', 'tra_bbc' ]
   INTEGER, PARAMETER :: by_surface = 1, by_sunlight = 2, by_ice_shelf = 3, by_sea_floor = 4
   INTEGER, PARAMETER :: most_operators = 24

   REAL(wp), ALLOCATABLE, TARGET :: heat_flux(:,:)    ! into the ocean [W m-2]
   REAL(wp), ALLOCATABLE, TARGET :: salt_flux(:,:)    ! into the ocean [g m-2 s-1]
   REAL(wp), ALLOCATABLE, TARGET :: water_flux(:,:)   ! into the ocean [kg m-2 s-1]
   REAL(wp), ALLOCATABLE :: top_tracers(:,:,:)        ! those of level 1 before the step, with a linear free surface

   ! The marks need these with leapfrog.
   REAL(wp), ALLOCATABLE         :: earlier_fluxes(:,:,:,:)   ! of heat and salt by each operator, a step ago
   REAL(wp), ALLOCATABLE, TARGET :: applied(:,:,:,:)          ! the tendency that a state amounts to [K s-1, psu s-1]
   LOGICAL :: has_stepped = .FALSE., has_marks = .FALSE.

   ! ---- The restart ----

   ! NEMO's own budget keeps its initial state under these names. The last two 2-D ones need a linear free surface.
   CHARACTER(len=14), PARAMETER :: names_2d(4) = [ CHARACTER(len=14) :: &
      & 'surf_ini', 'ssh_ini', 'ssh_hc_loc_ini', 'ssh_sc_loc_ini' ]
   CHARACTER(len=14), PARAMETER :: names_3d(4) = [ CHARACTER(len=14) :: &
      & 'tmask_ini', 'e3t_ini', 'hc_loc_ini', 'sc_loc_ini' ]
   REAL(wp), ALLOCATABLE, TARGET :: initial_2d(:,:,:), initial_3d(:,:,:,:)
   INTEGER :: last_frc   ! the place among the results of the last scalar that goes with them

   ! Format 1 has the scalars hsb_format, hsb_bytes, and hsb_001 onward. Each of those is a whole number that holds six
   ! bytes of the library's checkpoint, lowest first.
   INTEGER, PARAMETER :: restart_format = 1, bytes_per_word = 6, most_words = 999
   CHARACTER(len=:), ALLOCATABLE :: checkpoint

#  include "domzgr_substitute.h90"

CONTAINS

   ! ==== The routines that NEMO calls ====

   SUBROUTINE dia_hsb_init( Kmm )
      INTEGER, INTENT(in) :: Kmm   ! the time level of the state

      IF(lwp) WRITE(numout,'(/,1x,2a)') 'dia_hsb_init : heat, salt and volume budgets by ', from_c( hsb_version() )
      CALL read_namelist
      l_diahsb = ln_diahsb
      IF( .NOT. l_diahsb ) RETURN
      CALL allocate_arrays

      untested = hsb_create( budget, jpi, jpj, jpk, nn_hls, jpnij )
      CALL set( 'rho0', REAL( rho0, dp ) )
      CALL set( 'cp', REAL( rcp, dp ) )
      IF( is_linear ) CALL set( 'linssh', 1._dp )
      IF( ln_hsb_operators ) CALL set( 'max_operators', REAL( most_operators, dp ) )
      CALL put( 'tmask', tmask, SHAPE( tmask ) )
      CALL put( 'tmask_i', tmask_i, SHAPE( tmask_i ) )
      CALL put( 'e1e2t', e1e2t, SHAPE( e1e2t ) )

      l_diahsb_init = .NOT. restart_has_budget()
      IF( l_diahsb_init ) THEN
         IF(lwp) WRITE(numout,*) '   The budget begins with this job.'
         CALL keep_initial_state( Kmm )
      ELSE
         CALL read_restart
      ENDIF
      untested = hsb_start_with( budget, state_at( Kmm ), stretch() )
      CALL finish_sum( nit000 - 1 )
      IF( .NOT. l_diahsb ) RETURN

      first_drifts = results(drifts)
      CALL find_uncounted_inputs
      CALL take_checkpoint   ! A restart's variables are defined a step early, so their number must be known.
      IF( is_linear ) top_tracers(:,:,:) = ts(INNER,1,:,Kmm)
      IF(lwp) WRITE(numout,'(4x,a,i0,a)') 'The file budget.stat has format ', stat_format, '.'
      IF(lwm) CALL ctl_opn( stat_unit, 'budget.stat', 'REPLACE', 'FORMATTED', 'SEQUENTIAL', -1, numout, .FALSE. )
   END SUBROUTINE dia_hsb_init


   SUBROUTINE dia_hsb( kt, Kbb, Kmm )
      INTEGER, INTENT(in) :: kt         ! the step that has just been taken
      INTEGER, INTENT(in) :: Kbb, Kmm   ! the time levels of the tracers that ww carries, and of the new state
      TYPE(hsb_state) :: state
      LOGICAL :: has_line, sums_state

      IF( ln_timing ) CALL timing_start( 'dia_hsb' )
      CALL put_fluxes_of_step
      state = state_at( Kmm )
      IF( is_linear ) THEN
         state%upwelling = described( ww, SHAPE( ww ) )
         state%before = Kbb
         top_tracers(:,:,:) = ts(INNER,1,:,Kmm)
      ENDIF

      has_line = MOD( kt, nn_hsb_every ) == 0
      sums_state = has_line .OR. ln_hsb_operators .OR. kt == nitend .OR. ( lrst_oce .AND. kt == nitrst )
      IF( sums_state ) THEN
         untested = hsb_step_with( budget, REAL( rn_Dt, dp ), state, stretch() )
         CALL finish_sum( kt )
         IF( l_diahsb .AND. lwm .AND. has_line ) CALL write_line( kt )
      ELSE
         untested = hsb_add_fluxes( budget, REAL( rn_Dt, dp ), state )
      ENDIF
      has_stepped = .TRUE.

      IF( l_diahsb ) THEN
         CALL send_outputs
         IF( lrst_oce   ) CALL write_restart( kt )
         IF( sums_state ) CALL judge( kt )   ! This comes last, since it may turn the budget off.
      ELSEIF( lrst_oce .AND. kt == nitrst ) THEN
         CALL spoil_restart( kt )
      ENDIF
      IF( ln_timing ) CALL timing_stop( 'dia_hsb' )
   END SUBROUTINE dia_hsb


   ! Call this after a routine that adds to the tendency of the tracers. With RK3, call it only in stage 3.
   SUBROUTINE dia_hsb_mark( operator, Kmm, Krhs )
      CHARACTER(len=*), INTENT(in) :: operator   ! the name of that routine
      INTEGER,          INTENT(in) :: Kmm, Krhs  ! the time levels of the thickness that weighs it, and of the tendency
      TYPE(hsb_state) :: tendency

      has_marks = .TRUE.
      IF( .NOT. ( l_diahsb .AND. ln_hsb_operators ) ) RETURN
      tendency = state_at( Kmm )
      tendency%tracers = described( ts(:,:,:,:,Krhs), SHAPE( ts(:,:,:,:,Krhs) ) )
      CALL mark( operator, tendency, .FALSE. )
   END SUBROUTINE dia_hsb_mark


   ! Call this after a routine that makes or changes the new tracers, such as tra_zdf.
   SUBROUTINE dia_hsb_mark_state( operator, Kbb, Kmm, Kaa )
      CHARACTER(len=*), INTENT(in) :: operator
      INTEGER,          INTENT(in) :: Kbb, Kmm, Kaa   ! the time levels before, now and after
      TYPE(hsb_state) :: tendency
      INTEGER :: ji, jj, jk

      has_marks = .TRUE.
      IF( .NOT. ( l_diahsb .AND. ln_hsb_operators ) ) RETURN
      IF( .NOT. is_leapfrog ) THEN
         CALL mark( operator, state_at( Kaa ), .TRUE. )
         RETURN
      ENDIF
      ! Leapfrog does not start from the state that the budget last saw. So it marks the tendency that has been applied.
      DO jk = 1, jpk
         DO jj = Njs0, Nje0
            DO ji = Nis0, Nie0
               IF( tmask(ji,jj,jk) == 0._wp ) CYCLE
               applied(ji,jj,jk,:) = ( e3t(ji,jj,jk,Kaa) * ts(ji,jj,jk,:,Kaa)     &
                  &                  - e3t(ji,jj,jk,Kbb) * ts(ji,jj,jk,:,Kbb) ) / ( rDt * e3t(ji,jj,jk,Kmm) )
            END DO
         END DO
      END DO
      tendency = state_at( Kmm )
      tendency%tracers = described( applied, SHAPE( applied ) )
      CALL mark( operator, tendency, .FALSE. )
   END SUBROUTINE dia_hsb_mark_state


   ! ==== Setting up ====

   ! The group is optional. That in the namelist_ref of NEMO 4.2 turns the budget off, so it is not read.
   SUBROUTINE read_namelist
      NAMELIST/namhsb/ ln_diahsb, nn_hsb_every, rn_hsb_heat_tol, rn_hsb_salt_tol, rn_hsb_volume_tol, &
         &             ln_hsb_stop, ln_hsb_operators
      CHARACTER(len=200) :: cause
      INTEGER :: start, status

      status = 0
      start = INDEX( in_lower_case( numnam_cfg ), '&namhsb' )
      IF( start > 0 ) READ( numnam_cfg(start:), namhsb, IOSTAT = status, IOMSG = cause )
      IF( status /= 0 ) THEN
         CALL give_up( 'namhsb in namelist_cfg cannot be read: '//TRIM( cause ) )
      ELSEIF( nn_hsb_every < 1 ) THEN
         CALL give_up( 'nn_hsb_every in namhsb must be at least 1' )
      ELSEIF( .NOT. ALL( [ rn_hsb_heat_tol, rn_hsb_salt_tol, rn_hsb_volume_tol ] >= 0._dp ) ) THEN
         CALL give_up( 'the tolerances in namhsb must not be negative' )
      ELSEIF( ln_diahsb .AND. ln_hsb_operators .AND. ln_tile ) THEN
         CALL give_up( 'ln_hsb_operators cannot sum within a tile; set ln_tile = .false.' )
      ENDIF
      IF(lwm) WRITE( numond, namhsb )
   END SUBROUTINE read_namelist


   SUBROUTINE allocate_arrays
      INTEGER :: jn

      IF( is_linear ) THEN
         names = result_names
         ALLOCATE( top_tracers(INNER,2) )
      ELSE
         names = [ CHARACTER(len=14) :: result_names(:misfits(1)-1), 'bgvole3t' ]
      ENDIF
      names_in_c = ''
      DO jn = 1, SIZE( names )
         names_in_c = names_in_c//TRIM( names(jn) )//' '
      END DO
      names_in_c = names_in_c//c_null_char
      last_frc = first_frc + MERGE( 4, 2, is_linear )

      ALLOCATE( results(SIZE( names )), heat_flux(INNER), salt_flux(INNER), water_flux(INNER) )
      ALLOCATE( initial_2d(STORED,MERGE( 4, 2, is_linear )), initial_3d(STORED,jpk,4), SOURCE = 0._wp )
      IF( ln_hsb_operators .AND. is_leapfrog ) &
         & ALLOCATE( earlier_fluxes(INNER,2,SIZE( flux_operators )), applied(jpi,jpj,jpk,2), SOURCE = 0._wp )
   END SUBROUTINE allocate_arrays


   SUBROUTINE find_uncounted_inputs
      uncounted = ''
      IF( nn_ice == 1 ) uncounted(1)   = 'nn_ice=1'
      IF( ln_tradmp   ) uncounted(1:2) = 'ln_tradmp'
#if defined key_asminc
      IF( ln_asmiau   ) uncounted      = 'ln_asmiau'
#endif
      IF( ln_isf .AND. ln_isfcpl ) uncounted = 'ln_isfcpl'
      IF( ln_bdy      ) uncounted      = 'ln_bdy'
   END SUBROUTINE find_uncounted_inputs


   ! ==== The sums ====

   TYPE(hsb_state) FUNCTION state_at( level ) RESULT( state )
      INTEGER, INTENT(in) :: level

      state%thickness = described( thickness, SHAPE( thickness ) )
      state%tracers   = described( ts, SHAPE( ts ) )
      state%sea_level = described( ssh, SHAPE( ssh ) )
      state%now       = level
   END FUNCTION state_at


   TYPE(hsb_more) FUNCTION stretch() RESULT( more )
      more = hsb_more( hsb_array(), hsb_array() )
#if defined key_qco
      more%stretch = described( r3t, SHAPE( r3t ) )
#endif
   END FUNCTION stretch


   ! Each column's fluxes are added up here, as the library then has only three fields to copy and sum.
   SUBROUTINE put_fluxes_of_step
      INTEGER :: operator

      heat_flux(:,:) = 0._wp
      salt_flux(:,:) = 0._wp
      DO operator = 1, SIZE( flux_operators )
         CALL add_fluxes_of( operator )
      END DO
      water_flux(:,:) = - emp(INNER)
      IF( ln_rnf ) water_flux(:,:) = water_flux + rnf(INNER)
      IF( ln_isf ) water_flux(:,:) = water_flux + fwfisf_cav(INNER) + fwfisf_par(INNER)
      CALL put( 'qns', heat_flux, SHAPE( heat_flux ) )
      CALL put( 'sfx', salt_flux, SHAPE( salt_flux ) )
      CALL put( 'rnf', water_flux, SHAPE( water_flux ) )
   END SUBROUTINE put_fluxes_of_step


   ! This adds the fluxes of one of the flux_operators to heat_flux and salt_flux.
   SUBROUTINE add_fluxes_of( operator )
      INTEGER, INTENT(in) :: operator

      SELECT CASE( operator )
      CASE( by_surface )
         heat_flux(:,:) = heat_flux + qns(INNER)
         salt_flux(:,:) = salt_flux + sfx(INNER)
         IF( is_linear ) THEN   ! The cells cannot shrink, so water that leaves concentrates the tracers.
            heat_flux(:,:) = heat_flux + rcp * emp(INNER) * top_tracers(:,:,jp_tem)
            salt_flux(:,:) = salt_flux +       emp(INNER) * top_tracers(:,:,jp_sal)
         ENDIF
         IF( ln_rnf )                  heat_flux(:,:) = heat_flux + rho0 * rcp * rnf_tsc(INNER,jp_tem)
         IF( ln_rnf .AND. ln_rnf_sal ) salt_flux(:,:) = salt_flux + rho0 *       rnf_tsc(INNER,jp_sal)
      CASE( by_sunlight )       ! Without ln_traqsr, NEMO has moved the sunlight into qns.
         IF( ln_traqsr ) heat_flux(:,:) = heat_flux + qsr(INNER)
      CASE( by_ice_shelf )
         IF( ln_isf ) heat_flux(:,:) = heat_flux &
            &                        + rho0 * rcp * ( risf_cav_tsc(INNER,jp_tem) + risf_par_tsc(INNER,jp_tem) )
      CASE( by_sea_floor )
         IF( ln_trabbc ) heat_flux(:,:) = heat_flux + rho0 * rcp * qgh_trd0(INNER)
      END SELECT
   END SUBROUTINE add_fluxes_of


   ! This gives the library a mark, with the operator's own fluxes. A name such as tra_sbc_RK3 counts as tra_sbc.
   SUBROUTINE mark( name, cells, is_state )
      CHARACTER(len=*), INTENT(in) :: name
      TYPE(hsb_state),  INTENT(in) :: cells
      LOGICAL,          INTENT(in) :: is_state
      INTEGER :: operator

      heat_flux(:,:) = 0._wp
      salt_flux(:,:) = 0._wp
      DO operator = 1, SIZE( flux_operators )
         IF( INDEX( in_lower_case( name ), flux_operators(operator) ) /= 1 ) CYCLE
         CALL add_fluxes_of( operator )
         IF( is_leapfrog ) THEN
            CALL average_with_earlier( heat_flux, earlier_fluxes(:,:,1,operator) )
            CALL average_with_earlier( salt_flux, earlier_fluxes(:,:,2,operator) )
         ENDIF
      END DO
      IF( is_leapfrog .AND. .NOT. has_stepped ) RETURN   ! The fluxes of the step before the job are not known.

      CALL put( 'qns', heat_flux, SHAPE( heat_flux ) )
      CALL put( 'sfx', salt_flux, SHAPE( salt_flux ) )
      IF( is_state ) THEN
         untested = hsb_mark_state( budget, TRIM( name )//c_null_char, cells, stretch() )
      ELSE
         untested = hsb_mark_tendency( budget, TRIM( name )//c_null_char, cells, stretch() )
      ENDIF
   END SUBROUTINE mark


   ! Leapfrog applies the mean of two steps' fluxes. This leaves that mean in flux, and this step's own in earlier.
   ELEMENTAL SUBROUTINE average_with_earlier( flux, earlier )
      REAL(wp), INTENT(inout) :: flux, earlier
      REAL(wp) :: mean

      mean = 0.5_wp * ( flux + earlier )
      earlier = flux
      flux = mean
   END SUBROUTINE average_with_earlier


   ! This adds up the sums of the ranks, and fetches the results. If any rank has an error, all give up.
   SUBROUTINE finish_sum( kt )
      INTEGER, INTENT(in) :: kt
      INTEGER(c_int) :: status
#if ! defined key_mpi_off
      INTEGER(c_int64_t), POINTER, CONTIGUOUS :: sums(:)
      TYPE(c_ptr)    :: address
      INTEGER(c_int) :: length
      INTEGER        :: mpi_failure

      IF( jpnij > 1 ) THEN
         untested = hsb_integers( budget, address, length )
         CALL C_F_POINTER( address, sums, [ length ] )
         CALL mpi_allreduce( MPI_IN_PLACE, sums, length, MPI_INTEGER8, MPI_SUM, mpi_comm_oce, mpi_failure )
      ENDIF
#endif
      status = hsb_finish( budget )
      IF( status == HSB_OK ) status = hsb_get_many( budget, names_in_c, results, SIZE( results ) )
      IF( status == HSB_OK ) RETURN

      IF( status == HSB_BAD_CELL ) THEN
         CALL give_up( 'at step '//as_text( kt )//', '//from_c( hsb_message() )//'. The place is in this rank''s ' &
            & //'array, and qns, sfx and rnf stand for all the fluxes of heat, salt and water' )
      ELSEIF( kt < nit000 .AND. .NOT. l_diahsb_init ) THEN
         CALL give_up( 'the budget in the restart cannot be resumed: '//from_c( hsb_message() ) &
            & //'. To begin a new one, remove frc_v from the restart', is_quiet = status == HSB_OTHER_RANK )
      ELSE
         CALL give_up( 'at step '//as_text( kt )//', '//from_c( hsb_message() ), is_quiet = status == HSB_OTHER_RANK )
      ENDIF
   END SUBROUTINE finish_sum


   ! This turns the budget off, and makes NEMO stop at the end of the step. Every rank must call it.
   SUBROUTINE give_up( cause, is_quiet )
      CHARACTER(len=*),  INTENT(in) :: cause
      LOGICAL, OPTIONAL, INTENT(in) :: is_quiet   ! whether to leave the message to the first rank
      LOGICAL :: speaks

      l_diahsb  = .FALSE.
      ln_diahsb = .FALSE.
      speaks = .TRUE.
      IF( PRESENT( is_quiet ) ) speaks = lwp .OR. .NOT. is_quiet
      IF( speaks ) THEN
         CALL ctl_stop( 'dia_hsb: '//cause )
      ELSE
         nstop = nstop + 1   ! ctl_stop would open a log file for each rank.
      ENDIF
   END SUBROUTINE give_up


   ! ==== The outputs and the verdict ====

   ! XIOS expects a value at every step, so it gets the latest between two sums of the state.
   SUBROUTINE send_outputs
      INTEGER :: jn

      DO jn = first_bg, SIZE( names )
         CALL iom_put( names(jn)(:8), results(jn) )
      END DO
   END SUBROUTINE send_outputs


   ! The library formats the numbers, which takes it a fraction of the time that Fortran needs.
   SUBROUTINE write_line( kt )
      INTEGER, INTENT(in) :: kt
      TYPE(c_ptr) :: address

      untested = hsb_line( budget, address )
      WRITE( stat_unit, '(i10,a)' ) kt, from_c( address )
   END SUBROUTINE write_line


   ! This returns the mean residuals of this job up to step kt, and how much of them the model's rounding excuses.
   SUBROUTINE find_residuals( kt, residual, rounding )
      INTEGER,  INTENT(in)  :: kt
      REAL(dp), INTENT(out) :: residual(3), rounding(3)   ! in the rate_units
      REAL(dp), PARAMETER :: mm_per_year = 1000._dp * 365.25_dp * 86400._dp   ! in 1 m/s
      REAL(dp), PARAMETER :: sea_level_range = 10._dp                          ! [m]
      REAL(dp), PARAMETER :: rounding_of_step = 16 * EPSILON( 1._wp )          ! GYRE loses a fifth of this share.
      REAL(dp) :: content(3), area_times_step

      area_times_step = results(area) * rn_Dt
      residual = ( results(drifts) - first_drifts ) * [ 1.e20_dp, 1.e9_dp * rho0, 1.e9_dp * mm_per_year ] &
         &     / ( area_times_step * ( kt - nit000 + 1 ) )

      ! One kelvin is added for an ocean near 0 degC.
      content = results(contents)
      rounding = [ ABS( content(1) ) + rho0 * rcp * content(3), 1000._dp * ABS( content(2) ), &
         &         sea_level_range * results(area) * mm_per_year ] * rounding_of_step / area_times_step
   END SUBROUTINE find_residuals


   SUBROUTINE judge( kt )
      INTEGER, INTENT(in) :: kt
      REAL(dp) :: residual(3), rounding(3)
      LOGICAL  :: fails(3), must_stop

      CALL find_residuals( kt, residual, rounding )
      fails = ABS( residual ) - rounding > tolerances() .AND. uncounted == '' .AND. failed_at == 0
      WHERE( fails )
         failed_at = kt
         failed_with = residual
      END WHERE
      must_stop = ln_hsb_stop .AND. ANY( fails )
      IF( lwp .AND. ( kt == nitend .OR. must_stop ) ) CALL print_summary( kt )
      IF( lwm .AND. ( kt == nitend .OR. kt == nitrst .OR. ANY( fails ) ) ) FLUSH( stat_unit )
      IF( must_stop ) THEN
         CALL give_up( failure_text( fails, kt )//'; ln_hsb_stop ends the run', is_quiet = .TRUE. )
      ELSEIF( ANY( fails ) ) THEN
         CALL ctl_warn( 'dia_hsb: '//failure_text( fails, kt ) )
      ENDIF
   END SUBROUTINE judge


   FUNCTION tolerances()
      REAL(dp) :: tolerances(3)

      tolerances = [ rn_hsb_heat_tol, rn_hsb_salt_tol, rn_hsb_volume_tol ]
   END FUNCTION tolerances


   FUNCTION failure_text( fails, kt ) RESULT( text )
      LOGICAL, INTENT(in) :: fails(3)
      INTEGER, INTENT(in) :: kt
      CHARACTER(len=:), ALLOCATABLE :: text
      INTEGER :: jq

      text = 'not conserved at step '//as_text( kt )//':'
      DO jq = 1, 3
         IF( fails(jq) ) text = text//' '//TRIM( quantities(jq) )
      END DO
   END FUNCTION failure_text


   SUBROUTINE print_summary( kt )
      INTEGER, INTENT(in) :: kt
      REAL(dp) :: residual(3), rounding(3), tolerance(3)
      CHARACTER(len=:), ALLOCATABLE :: verdict
      CHARACTER(len=10) :: number
      INTEGER :: jn

      WRITE(numout,'(/,1x,a,i0)') 'dia_hsb : drifts since the budget began, at step ', kt
      WRITE(numout,'(4x,a8,es25.16e3)') ( names(jn), results(jn), jn = first_bg, SIZE( names ) )

      WRITE(numout,'(/,1x,a,i0,a,i0)') 'dia_hsb : verdict on steps ', nit000, ' to ', kt
      WRITE(numout,'(4x,a8,3a11)') '', 'residual', 'rounding', 'tolerance'
      CALL find_residuals( kt, residual, rounding )
      tolerance = tolerances()
      DO jn = 1, 3
         IF( uncounted(jn) /= '' ) THEN
            verdict = 'UNDECIDED, as the budget does not count the input of '//TRIM( uncounted(jn) )
         ELSEIF( failed_at(jn) > 0 ) THEN
            WRITE( number, '(es10.2)' ) failed_with(jn)
            verdict = 'FAIL, first at step '//as_text( failed_at(jn) )//' with '//TRIM( ADJUSTL( number ) )
         ELSEIF( ABS( residual(jn) ) <= tolerance(jn) ) THEN
            verdict = 'PASS'
         ELSE
            verdict = 'UNDECIDED, as the rounding of the model could explain the residual'
         ENDIF
         WRITE(numout,'(4x,a6,2x,3es11.2,2x,a6,2x,a)') &
            & quantities(jn), residual(jn), rounding(jn), tolerance(jn), rate_units(jn), verdict
      END DO
      IF( ANY( failed_at(1:2) > 0 ) ) THEN
         IF( is_linear ) WRITE(numout,*) '   A linear free surface does not conserve heat or salt.'
         IF( ln_isf    ) WRITE(numout,*) '   NEMO does not apply the melt of ice shelves exactly.'
         IF( wp /= dp  ) WRITE(numout,*) '   With key_single, NEMO itself drifts by more than the rounding of one step.'
      ENDIF
      CALL print_operators
   END SUBROUTINE print_summary


   SUBROUTINE print_operators
      CHARACTER(len=:), ALLOCATABLE :: table
      TYPE(c_ptr) :: address
      INTEGER :: line_end

      IF( has_marks .AND. .NOT. ln_hsb_operators ) THEN
         WRITE(numout,*) '   For the table of operators, set ln_hsb_operators = .true. in namhsb.'
      ELSEIF( ln_hsb_operators .AND. .NOT. has_marks ) THEN
         WRITE(numout,*) '   There is no table of operators, as the step has no call of dia_hsb_mark.'
      ELSEIF( ln_hsb_operators ) THEN
         WRITE(numout,'(/,1x,a)') 'dia_hsb : what each operator adds beyond its own flux'
         untested = hsb_operators( budget, address )
         table = from_c( address )
         DO WHILE( LEN( table ) > 0 )
            line_end = INDEX( table, c_new_line )
            WRITE(numout,'(4x,a)') table(:line_end-1)
            table = table(line_end+1:)
         END DO
      ENDIF
      WRITE(numout,*)
   END SUBROUTINE print_operators


   ! ==== The restart ====

   LOGICAL FUNCTION is_in_restart( name )
      CHARACTER(len=*), INTENT(in) :: name

      is_in_restart = iom_varid( numror, TRIM( name ), ldstop = .FALSE. ) > 0
   END FUNCTION is_in_restart


   ! As in NEMO's own budget, leapfrog begins a new one with an Euler step.
   LOGICAL FUNCTION restart_has_budget()
      CHARACTER(len=14), ALLOCATABLE :: needed(:)
      INTEGER :: jn

      restart_has_budget = .FALSE.
      IF( .NOT. ln_rstart ) RETURN
      IF( is_leapfrog ) THEN
         IF( l_1st_euler ) RETURN
      ENDIF
      needed = [ CHARACTER(len=14) :: names(first_frc:last_frc), names_2d(:SIZE( initial_2d, 3 )), names_3d ]
      DO jn = 1, SIZE( needed )
         IF( is_in_restart( needed(jn) ) ) CYCLE
         IF(lwp) WRITE(numout,*) '   The restart has no ', TRIM( needed(jn) ), '.'
         RETURN
      END DO
      restart_has_budget = .TRUE.
      IF( is_linear .AND. .NOT. is_leapfrog ) restart_has_budget = is_in_restart( 'hsb_format' )
      IF( lwp .AND. .NOT. restart_has_budget ) WRITE(numout,*) &
         & '   The restart has the budget of NEMO itself, which lacks qns and sfx with RK3 and a linear free surface.'
   END FUNCTION restart_has_budget


   ! The library needs none of these arrays. They are kept so that NEMO's own budget can resume from a restart.
   SUBROUTINE keep_initial_state( Kmm )
      INTEGER, INTENT(in) :: Kmm
      INTEGER :: ji, jj, jk

      DO jj = Njs0, Nje0
         DO ji = Nis0, Nie0
            initial_2d(ji,jj,1:2) = [ e1e2t(ji,jj) * tmask_i(ji,jj), ssh(ji,jj,Kmm) ]
            IF( is_linear ) initial_2d(ji,jj,3:4) = ssh(ji,jj,Kmm) * ts(ji,jj,mikt(ji,jj),:,Kmm)
            DO jk = 1, jpk
               IF( tmask(ji,jj,jk) == 0._wp ) CYCLE
               initial_3d(ji,jj,jk,1:2) = [ 1._wp, e3t(ji,jj,jk,Kmm) ]
               initial_3d(ji,jj,jk,3:4) = initial_3d(ji,jj,jk,2) * ts(ji,jj,jk,:,Kmm)
            END DO
         END DO
      END DO
   END SUBROUTINE keep_initial_state


   SUBROUTINE read_restart
      INTEGER :: jn

      DO jn = 1, SIZE( initial_2d, 3 )
         CALL iom_get( numror, jpdom_auto, TRIM( names_2d(jn) ), initial_2d(:,:,jn) )
      END DO
      DO jn = 1, SIZE( names_3d )
         CALL iom_get( numror, jpdom_auto, TRIM( names_3d(jn) ), initial_3d(:,:,:,jn) )
      END DO
      IF( is_in_restart( 'hsb_format' ) ) THEN
         IF(lwp) WRITE(numout,*) '   The budget resumes from its checkpoint in the restart.'
         CALL resume_from_checkpoint
      ELSE
         IF(lwp) WRITE(numout,*) '   The budget carries on from that of NEMO itself in the restart.'
         CALL resume_from_nemo
      ENDIF
   END SUBROUTINE read_restart


   ! The library checks the bytes. If they cannot even be unpacked, it gets none, and refuses those.
   SUBROUTINE resume_from_checkpoint
      REAL(dp) :: stored_format, bytes, word
      INTEGER :: jn

      CALL iom_get( numror, 'hsb_format', stored_format )
      CALL iom_get( numror, 'hsb_bytes', bytes )
      IF( stored_format /= restart_format .OR. .NOT. ( bytes >= 0 .AND. bytes <= most_words * bytes_per_word ) ) THEN
         CALL ctl_stop( 'dia_hsb: hsb_format or hsb_bytes in the restart is damaged, or is from a later hsbdiag' )
         bytes = 0
      ENDIF
      checkpoint = ''
      DO jn = 0, NINT( bytes ) - 1
         IF( MOD( jn, bytes_per_word ) == 0 ) THEN
            word = 0
            IF( is_in_restart( word_name( jn ) ) ) CALL iom_get( numror, word_name( jn ), word )
            IF( .NOT. ( word >= 0 .AND. word < 256._dp**bytes_per_word ) ) word = 0
         ENDIF
         checkpoint = checkpoint//CHAR( INT( MOD( word, 256._dp ) ) )
         word = AINT( word / 256._dp )
      END DO
      CALL set( 'state_may_differ', 1._dp )   ! A restart that has been edited then shows as drift, as it does in NEMO.
      untested = hsb_restore( budget, checkpoint, LEN( checkpoint, c_size_t ) )
   END SUBROUTINE resume_from_checkpoint


   SUBROUTINE resume_from_nemo
      REAL(dp) :: total, delayed(17), pending(5)
      INTEGER :: jn

      DO jn = 1, SIZE( initial_2d, 3 )
         CALL put( TRIM( names_2d(jn) ), initial_2d(:,:,jn), SHAPE( initial_2d(:,:,jn) ) )
      END DO
      DO jn = 1, SIZE( names_3d )
         CALL put( TRIM( names_3d(jn) ), initial_3d(:,:,:,jn), SHAPE( initial_3d(:,:,:,jn) ) )
      END DO

      ! With ln_mppdelay, NEMO 5.0 has not yet added the rates of the last step. They are in a list of its own.
      delayed = 0._dp
      IF( is_in_restart( 'DELAY_re8_ocebg' ) ) CALL iom_get( numror, jpdom_unknown, 'DELAY_re8_ocebg', delayed )
      pending = [ SUM( delayed([2, 4, 6, 7, 8]) ), delayed(3) + delayed(5), delayed(1), delayed(9), delayed(10) ]
      DO jn = first_frc, last_frc
         CALL iom_get( numror, TRIM( names(jn) ), total )
         CALL set( TRIM( names(jn) ), total + pending(jn-first_frc+1) * rn_Dt )
      END DO
      CALL set( 'elapsed_s', REAL( nit000 - 1, dp ) * rn_Dt )   ! NEMO does not say when its budget began.
   END SUBROUTINE resume_from_nemo


   SUBROUTINE take_checkpoint
      TYPE(c_ptr) :: address
      INTEGER(c_size_t) :: length

      untested = hsb_checkpoint( budget, address, length )
      checkpoint = from_c( address, length )
   END SUBROUTINE take_checkpoint


   ! NEMO calls for this twice. It defines the variables a step before nitrst, and writes them at that step.
   SUBROUTINE write_restart( kt )
      INTEGER, INTENT(in) :: kt
      REAL(dp) :: word
      INTEGER :: jn, jb

      DO jn = first_frc, last_frc
         CALL iom_rstput( kt, nitrst, numrow, TRIM( names(jn) ), results(jn) )
      END DO
      DO jn = 1, SIZE( initial_2d, 3 )
         CALL iom_rstput( kt, nitrst, numrow, TRIM( names_2d(jn) ), initial_2d(:,:,jn) )
      END DO
      DO jn = 1, SIZE( names_3d )
         CALL iom_rstput( kt, nitrst, numrow, TRIM( names_3d(jn) ), initial_3d(:,:,:,jn) )
      END DO
#if defined NEMO_5
      IF( ln_mppdelay ) CALL write_delayed_sums( kt )
#endif

      IF( kt == nitrst ) CALL take_checkpoint
      CALL iom_rstput( kt, nitrst, numrow, 'hsb_format', REAL( restart_format, dp ) )
      CALL iom_rstput( kt, nitrst, numrow, 'hsb_bytes', REAL( LEN( checkpoint ), dp ) )
      DO jn = 0, LEN( checkpoint ) - 1, bytes_per_word
         word = 0._dp
         DO jb = MIN( jn + bytes_per_word, LEN( checkpoint ) ), jn + 1, -1
            word = 256._dp * word + ICHAR( checkpoint(jb:jb) )
         END DO
         CALL iom_rstput( kt, nitrst, numrow, word_name( jn ), word )
      END DO
   END SUBROUTINE write_restart


   ! After an error, the budget's variables would be left as zeros, which a reader could take for a budget.
   SUBROUTINE spoil_restart( kt )
      INTEGER, INTENT(in) :: kt
      REAL(dp), PARAMETER :: no_value = 1.e35_dp
      INTEGER :: jn

      DO jn = first_frc, last_frc
         CALL iom_rstput( kt, nitrst, numrow, TRIM( names(jn) ), no_value )
      END DO
   END SUBROUTINE spoil_restart


#if defined NEMO_5
   ! With ln_mppdelay, NEMO's own budget takes its first sums from this list, and would count a step twice without it.
   ! No rate is pending, so the first ten are 0. The rest are the changes since the start, and the volume.
   SUBROUTINE write_delayed_sums( kt )
      INTEGER, INTENT(in) :: kt
      REAL(dp) :: delayed(17), volume, change(3)

      volume = results(contents(3))
      change = results(drifts) * [ 1.e20_dp / ( rho0 * rcp ), 1.e9_dp, 1.e9_dp ] + results(first_frc:first_frc+2)
      delayed = 0._dp
      delayed(11) = change(3)
      IF( is_linear ) THEN
         delayed(12:13) = results(misfits) * volume + results(last_frc-1:last_frc)
      ELSE
         delayed(14) = results(SIZE( results )) * 1.e9_dp + results(last_frc)
      ENDIF
      delayed(15:16) = change(1:2) - delayed(12:13)
      delayed(17) = volume
      CALL iom_rstput( kt, nitrst, numrow, 'DELAY_re8_ocebg', delayed )
      CALL iom_rstput( kt, nitrst, numrow, 'DELAY_im8_ocebg', 0._dp * delayed )
   END SUBROUTINE write_delayed_sums
#endif


   ! This returns the name of the scalar that holds a byte of the checkpoint, which is counted from 0.
   CHARACTER(len=7) FUNCTION word_name( byte )
      INTEGER, INTENT(in) :: byte

      WRITE( word_name, '(a,i3.3)' ) 'hsb_', byte / bytes_per_word + 1
   END FUNCTION word_name


   ! ==== Arrays and text for C ====

   ! The values must be a whole array, or whole slices of one, so that they are passed where they lie.
   TYPE(hsb_array) FUNCTION described( values, lengths ) RESULT( array )
      REAL(wp), INTENT(in), TARGET :: values(*)
      INTEGER,  INTENT(in)         :: lengths(:)

      array%values = C_LOC( values(1) )
      array%precision = STORAGE_SIZE( 1._wp ) / 8
      array%lengths(:SIZE( lengths )) = lengths
   END FUNCTION described


   SUBROUTINE put( name, values, lengths )
      CHARACTER(len=*), INTENT(in)         :: name
      REAL(wp),         INTENT(in), TARGET :: values(*)
      INTEGER,          INTENT(in)         :: lengths(:)
      CHARACTER(len=LEN( name ) + 1) :: name_in_c

      name_in_c = name
      name_in_c(LEN( name_in_c ):) = c_null_char
      untested = hsb_put( budget, name_in_c, described( values, lengths ) )
   END SUBROUTINE put


   SUBROUTINE set( name, number )
      CHARACTER(len=*), INTENT(in) :: name
      REAL(dp),         INTENT(in) :: number

      untested = hsb_set( budget, name//c_null_char, number )
   END SUBROUTINE set


   ! This copies some bytes or, with no length, a string that ends in a zero byte.
   FUNCTION from_c( address, length ) RESULT( text )
      TYPE(c_ptr),                 INTENT(in) :: address
      INTEGER(c_size_t), OPTIONAL, INTENT(in) :: length
      CHARACTER(len=:), ALLOCATABLE :: text
      CHARACTER(kind=c_char), POINTER :: letters(:)

      IF( PRESENT( length ) ) THEN
         CALL C_F_POINTER( address, letters, [ length ] )
      ELSE
         CALL C_F_POINTER( address, letters, [ strlen( address ) ] )
      ENDIF
      text = TRANSFER( letters, REPEAT( ' ', SIZE( letters ) ) )
   END FUNCTION from_c


   FUNCTION as_text( number ) RESULT( text )
      INTEGER, INTENT(in) :: number
      CHARACTER(len=:), ALLOCATABLE :: text
      CHARACTER(len=12) :: digits

      WRITE( digits, '(i0)' ) number
      text = TRIM( digits )
   END FUNCTION as_text


   FUNCTION in_lower_case( text ) RESULT( lower )
      CHARACTER(len=*), INTENT(in) :: text
      CHARACTER(len=LEN( text )) :: lower
      INTEGER :: jn

      lower = text
      DO jn = 1, LEN( text )
         IF( text(jn:jn) >= 'A' .AND. text(jn:jn) <= 'Z' ) lower(jn:jn) = ACHAR( IACHAR( text(jn:jn) ) + 32 )
      END DO
   END FUNCTION in_lower_case

END MODULE diahsb
