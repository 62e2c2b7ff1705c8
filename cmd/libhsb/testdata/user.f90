! This program uses each form of the Fortran module, in both precisions where they differ.
program user
   use, intrinsic :: iso_fortran_env, only: int8, real32, real64
   use hsb
   implicit none

   ! There are 2x2 inner columns of 1e6 m2. At time level 2, cells are 10 m thick, at 5 degC and 30 psu.
   real(real32) :: e3t(4, 4, 3, 2) = 1, ts(4, 4, 3, 2, 2) = 2, ssh(4, 4, 2) = 0, wide(8, 4, 3) = 7
   real(real64) :: ones(4, 4, 3) = 1
   type(hsb_budget) :: b
   integer :: status
   integer(int8), allocatable :: bytes(:)
   real(real32) :: r3t(4, 4, 2) = 0.5
   real(real64) :: pair(2), dye(4, 4, 3, 1) = 2
   character(:), allocatable :: table

   e3t(:, :, :, 2) = 10
   ts(:, :, :, 1, 2) = 5
   ts(:, :, :, 2, 2) = 30

   call create()
   call hsb_set(b, 'linssh', .true.)
   call hsb_set(b, 'threads', 2)
   call hsb_start(b, e3t, ts, ssh, 2)
   call expect('mean_salinity', 30d0)
   call hsb_step(b, 60.0, e3t, ts, ssh, 2, ww=real(ones, real32), Kbb=1)
   call expect('frc_wn_t', -60*4d6*2)
   call hsb_step(b, 60.0, e3t(:, :, :, 2), ts, ssh, 1)
   call expect('heat_J', 12d7*2*4d6)
   call hsb_put(b, 'qns', 50*ssh(2:3, 2:3, 1) + 90)
   call hsb_step(b, 60.0, e3t(:, :, :, 2), wide(::2, :, :), ts(:, :, :, 2, 2), ssh(:, :, 1))
   call expect('mean_temperature', 7d0)
   call hsb_put(b, 'qns', ssh(:, :, 1))
   call hsb_step(b, 60.0, e3t, ts, ssh, 3, status=status)
   if (status /= HSB_BAD_CALL) error stop 'a wrong level was taken'
   if (index(hsb_message(), 'Kmm is 3') == 0) error stop 'a wrong level was not named'
   call hsb_finish(b, status)
   call hsb_put(b, 'qns', ssh(:, :, 1))
   call hsb_step(b, 60.0, e3t, ts, ssh, 2)
   call expect('bgfrchfx', 90d0/4)
   call hsb_destroy(b)

   call create()
   call hsb_start(b, [1.0, 2.0, 5.0], ts, ssh, 2, r3t=r3t)
   call expect('volume_m3', 4d6*8*1.5d0)
   call hsb_put(b, 'qns', ssh(:, :, 1) + 90)
   call hsb_add_fluxes(b, 60.0)
   call hsb_put(b, 'qns', ssh(:, :, 1))
   call hsb_step(b, 60.0, e3t(:, :, :, 2), ts, ssh, 2, r3t=r3t)
   call expect('volume_m3', 12d7*1.5d0)
   call hsb_checkpoint(b, bytes)
   call hsb_destroy(b)
   call create()
   call hsb_restore(b, bytes)
   call hsb_start(b, e3t, ts, ssh, 2, r3t=r3t)
   call expect('bgfrchfx', 45d0)
   call hsb_destroy(b)

   ! The sunlight warms the 3 m of water by 0.25 K/s, of which its flux explains only 0.125 K/s.
   call create()
   call hsb_set(b, 'max_operators', 2)
   call hsb_add_tracer(b, 'dye')
   call hsb_add_input(b, 'west', 'dye', .true.)
   call hsb_start(b, ones, ones, ones, tr=dye)
   call expect('dye.content', 24d6)
   call hsb_put(b, 'qsr', 15d5*ones(:, :, 1))
   call hsb_mark_tendency(b, 'sun', ones, ones/4, 0*ones)
   call hsb_mark_state(b, 'solver', [1d0, 1d0, 1d0], 3*ones, ones)
   call hsb_put(b, 'west', 5*ones(:, :, 1))
   call hsb_step(b, 8d0, ones, 3*ones, ones, tr=dye)
   call expect('sun.heat_source_W_m2', 15d5)
   call hsb_get_many(b, 'solver.heat_peak_W_m2 dye.unexplained', pair)
   if (any(abs(pair - [0d0, -160d0]) > 0)) error stop 'a wrong pair'
   call hsb_line(b, table)
   if (index(table, '  1.4400000000000000e+14 ') /= 1) error stop 'a wrong line'
   call hsb_operators(b, table)
   if (index(table, 'solver') == 0) error stop 'an operator is not in the table'
   call hsb_destroy(b)

   call create()
   call hsb_use_gpu(b, 99, status=status)
   if (status /= HSB_GPU) error stop 'a wrong GPU was taken'
   call hsb_destroy(b)

   call create()
   call hsb_start(b, 3*ones, 4*ones, 5*ones)
   call expect('salt_kg', 36d6*5)
   call hsb_put(b, 'qsn', ones(:, :, 1))
   call hsb_step(b, 60d0, ones, ones, ones)
   call hsb_finish(b)
   print *, 'not stopped'

contains

   subroutine create()
      call hsb_create(b, 4, 4, 3, 1, 1)
      call hsb_put(b, 'tmask', ones)
      call hsb_put(b, 'e1e2t', 1d6*ones(:, :, 1))
      call hsb_set(b, 'rho0', 1000d0)
      call hsb_set(b, 'cp', 4000.0)
   end subroutine

   subroutine expect(name, want)
      character(*), intent(in) :: name
      real(real64), intent(in) :: want
      real(real64) :: got
      call hsb_finish(b)
      call hsb_get(b, name, got)
      if (.not. abs(got - want) <= 1d-15*abs(want)) then
         print *, name, got, want
         error stop 'a wrong result'
      end if
   end subroutine

end program
