! This is the part of hsb.f90 that takes arrays. It is included once for each kind wp.
! A state has one of three forms, whose procedures end in _levels, _one_e3t and _plain:
!
!    e3t(jpi,jpj,jpk,jpt), ts(jpi,jpj,jpk,2,jpt), ssh(jpi,jpj,jpt), Kmm
!    e3t(jpi,jpj,jpk),     ts(jpi,jpj,jpk,2,jpt), ssh(jpi,jpj,jpt), Kmm
!    e3t(jpi,jpj,jpk),     temperature(jpi,jpj,jpk), salinity(jpi,jpj,jpk), ssh(jpi,jpj)
!
! Contiguous arrays, and sections such as ts(:,:,:,1,Kmm), are read in place.

   private
   public :: hsb_put, hsb_start, hsb_step

   interface hsb_put
      module procedure put_2d, put_3d
   end interface
   interface hsb_start
      module procedure start_levels, start_one_e3t, start_plain
   end interface
   interface hsb_step
      module procedure step_levels, step_one_e3t, step_plain
   end interface

contains

   subroutine put_2d(budget, name, values, status)
      type(hsb_budget), intent(in) :: budget
      character(*), intent(in) :: name
      real(wp), intent(in), contiguous, target :: values(:,:)
      integer, intent(out), optional :: status
      call give_status(c_put(budget%handle, to_c(name), describe(values, shape(values))), status)
   end subroutine

   subroutine put_3d(budget, name, values, status)
      type(hsb_budget), intent(in) :: budget
      character(*), intent(in) :: name
      real(wp), intent(in), contiguous, target :: values(:,:,:)
      integer, intent(out), optional :: status
      call give_status(c_put(budget%handle, to_c(name), describe(values, shape(values))), status)
   end subroutine

   subroutine start_levels(budget, e3t, ts, ssh, Kmm, status)
      type(hsb_budget), intent(in) :: budget
      real(wp), intent(in), contiguous, target :: e3t(:,:,:,:), ts(:,:,:,:,:), ssh(:,:,:)
      integer, intent(in) :: Kmm
      integer, intent(out), optional :: status
      call submit(budget, state_at_level(describe(e3t, shape(e3t)), ts, ssh, Kmm), status=status)
   end subroutine

   subroutine step_levels(budget, dt, e3t, ts, ssh, Kmm, ww, Kbb, status)
      type(hsb_budget), intent(in) :: budget
      real(wp), intent(in) :: dt
      real(wp), intent(in), contiguous, target :: e3t(:,:,:,:), ts(:,:,:,:,:), ssh(:,:,:)
      integer, intent(in) :: Kmm
      real(wp), intent(in), contiguous, target, optional :: ww(:,:,:)
      integer, intent(in), optional :: Kbb
      integer, intent(out), optional :: status
      call submit(budget, state_at_level(describe(e3t, shape(e3t)), ts, ssh, Kmm, ww, Kbb), real(dt, c_double), status)
   end subroutine

   subroutine start_one_e3t(budget, e3t, ts, ssh, Kmm, status)
      type(hsb_budget), intent(in) :: budget
      real(wp), intent(in), contiguous, target :: e3t(:,:,:), ts(:,:,:,:,:), ssh(:,:,:)
      integer, intent(in) :: Kmm
      integer, intent(out), optional :: status
      call submit(budget, state_at_level(describe(e3t, shape(e3t)), ts, ssh, Kmm), status=status)
   end subroutine

   subroutine step_one_e3t(budget, dt, e3t, ts, ssh, Kmm, ww, Kbb, status)
      type(hsb_budget), intent(in) :: budget
      real(wp), intent(in) :: dt
      real(wp), intent(in), contiguous, target :: e3t(:,:,:), ts(:,:,:,:,:), ssh(:,:,:)
      integer, intent(in) :: Kmm
      real(wp), intent(in), contiguous, target, optional :: ww(:,:,:)
      integer, intent(in), optional :: Kbb
      integer, intent(out), optional :: status
      call submit(budget, state_at_level(describe(e3t, shape(e3t)), ts, ssh, Kmm, ww, Kbb), real(dt, c_double), status)
   end subroutine

   subroutine start_plain(budget, e3t, temperature, salinity, ssh, status)
      type(hsb_budget), intent(in) :: budget
      real(wp), intent(in), contiguous, target :: e3t(:,:,:), temperature(:,:,:), salinity(:,:,:)
      real(wp), intent(in), contiguous, target, optional :: ssh(:,:)
      integer, intent(out), optional :: status
      call submit(budget, plain_state(e3t, temperature, salinity, ssh), status=status)
   end subroutine

   subroutine step_plain(budget, dt, e3t, temperature, salinity, ssh, status)
      type(hsb_budget), intent(in) :: budget
      real(wp), intent(in) :: dt
      real(wp), intent(in), contiguous, target :: e3t(:,:,:), temperature(:,:,:), salinity(:,:,:)
      real(wp), intent(in), contiguous, target, optional :: ssh(:,:)
      integer, intent(out), optional :: status
      call submit(budget, plain_state(e3t, temperature, salinity, ssh), real(dt, c_double), status)
   end subroutine

   type(hsb_state) function state_at_level(e3t, ts, ssh, Kmm, ww, Kbb) result(state)
      type(hsb_array), intent(in) :: e3t
      real(wp), intent(in), contiguous, target :: ts(:,:,:,:,:), ssh(:,:,:)
      integer, intent(in) :: Kmm
      real(wp), intent(in), contiguous, target, optional :: ww(:,:,:)
      integer, intent(in), optional :: Kbb
      state%e3t = e3t
      state%ts = describe(ts, shape(ts))
      state%ssh = describe(ssh, shape(ssh))
      state%Kmm = Kmm
      if (present(ww)) state%ww = describe(ww, shape(ww))
      if (present(Kbb)) state%Kbb = Kbb
   end function

   type(hsb_state) function plain_state(e3t, temperature, salinity, ssh) result(state)
      real(wp), intent(in), contiguous, target :: e3t(:,:,:), temperature(:,:,:), salinity(:,:,:)
      real(wp), intent(in), contiguous, target, optional :: ssh(:,:)
      state%e3t = describe(e3t, shape(e3t))
      state%temperature = describe(temperature, shape(temperature))
      state%salinity = describe(salinity, shape(salinity))
      if (present(ssh)) state%ssh = describe(ssh, shape(ssh))
   end function

   type(hsb_array) function describe(values, lengths) result(array)
      real(wp), intent(in), target :: values(*)
      integer, intent(in) :: lengths(:)
      if (all(lengths > 0)) array%values = c_loc(values(1))
      array%precision = storage_size(1.0_wp)/8
      array%shape(:size(lengths)) = lengths
   end function
