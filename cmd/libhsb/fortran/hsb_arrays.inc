! This is the part of hsb.f90 that takes arrays. It is included once for each kind wp.
! A state has one of these forms, whose procedures end in _levels, _one_e3t, _profile, _plain and _plain_profile:
!
!    e3t(jpi,jpj,jpk,jpt), ts(jpi,jpj,jpk,2,jpt), ssh(jpi,jpj,jpt), Kmm
!    e3t(jpi,jpj,jpk),     ts(jpi,jpj,jpk,2,jpt), ssh(jpi,jpj,jpt), Kmm
!    e3t(jpk),             ts(jpi,jpj,jpk,2,jpt), ssh(jpi,jpj,jpt), Kmm
!    e3t(jpi,jpj,jpk),     temperature(jpi,jpj,jpk), salinity(jpi,jpj,jpk), ssh(jpi,jpj)
!    e3t(jpk),             temperature(jpi,jpj,jpk), salinity(jpi,jpj,jpk), ssh(jpi,jpj)
!
! Each also takes r3t= and tr=, which have time levels if ts has. A mark takes either of the last two, with no ssh.
! Contiguous arrays, and sections such as ts(:,:,:,1,Kmm), are read in place.

   private
   public :: hsb_put, hsb_start, hsb_step, hsb_add_fluxes, hsb_mark_tendency, hsb_mark_state

   interface hsb_put
      module procedure put_2d, put_3d
   end interface
   interface hsb_start
      module procedure start_levels, start_one_e3t, start_profile, start_plain, start_plain_profile
   end interface
   interface hsb_step
      module procedure step_levels, step_one_e3t, step_profile, step_plain, step_plain_profile
   end interface
   interface hsb_add_fluxes
      module procedure add_fluxes
   end interface
   interface hsb_mark_tendency
      module procedure mark_tendency, mark_tendency_profile
   end interface
   interface hsb_mark_state
      module procedure mark_state, mark_state_profile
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

   subroutine start_levels(budget, e3t, ts, ssh, Kmm, status, r3t, tr)
      type(hsb_budget), intent(in) :: budget
      real(wp), intent(in), contiguous, target :: e3t(:,:,:,:), ts(:,:,:,:,:), ssh(:,:,:)
      integer, intent(in) :: Kmm
      integer, intent(out), optional :: status
      real(wp), intent(in), contiguous, target, optional :: r3t(:,:,:), tr(:,:,:,:,:)
      call submit(budget, state_at_level(describe(e3t, shape(e3t)), ts, ssh, Kmm), &
                  more_at_levels(r3t, tr), status=status)
   end subroutine

   subroutine step_levels(budget, dt, e3t, ts, ssh, Kmm, ww, Kbb, status, r3t, tr)
      type(hsb_budget), intent(in) :: budget
      real(wp), intent(in) :: dt
      real(wp), intent(in), contiguous, target :: e3t(:,:,:,:), ts(:,:,:,:,:), ssh(:,:,:)
      integer, intent(in) :: Kmm
      real(wp), intent(in), contiguous, target, optional :: ww(:,:,:)
      integer, intent(in), optional :: Kbb
      integer, intent(out), optional :: status
      real(wp), intent(in), contiguous, target, optional :: r3t(:,:,:), tr(:,:,:,:,:)
      call submit(budget, state_at_level(describe(e3t, shape(e3t)), ts, ssh, Kmm, ww, Kbb), &
                  more_at_levels(r3t, tr), real(dt, c_double), status)
   end subroutine

   subroutine start_one_e3t(budget, e3t, ts, ssh, Kmm, status, r3t, tr)
      type(hsb_budget), intent(in) :: budget
      real(wp), intent(in), contiguous, target :: e3t(:,:,:), ts(:,:,:,:,:), ssh(:,:,:)
      integer, intent(in) :: Kmm
      integer, intent(out), optional :: status
      real(wp), intent(in), contiguous, target, optional :: r3t(:,:,:), tr(:,:,:,:,:)
      call submit(budget, state_at_level(describe(e3t, shape(e3t)), ts, ssh, Kmm), &
                  more_at_levels(r3t, tr), status=status)
   end subroutine

   subroutine start_profile(budget, e3t, ts, ssh, Kmm, status, r3t, tr)
      type(hsb_budget), intent(in) :: budget
      real(wp), intent(in), contiguous, target :: e3t(:), ts(:,:,:,:,:), ssh(:,:,:)
      integer, intent(in) :: Kmm
      integer, intent(out), optional :: status
      real(wp), intent(in), contiguous, target, optional :: r3t(:,:,:), tr(:,:,:,:,:)
      call submit(budget, state_at_level(describe(e3t, shape(e3t)), ts, ssh, Kmm), &
                  more_at_levels(r3t, tr), status=status)
   end subroutine

   subroutine step_one_e3t(budget, dt, e3t, ts, ssh, Kmm, ww, Kbb, status, r3t, tr)
      type(hsb_budget), intent(in) :: budget
      real(wp), intent(in) :: dt
      real(wp), intent(in), contiguous, target :: e3t(:,:,:), ts(:,:,:,:,:), ssh(:,:,:)
      integer, intent(in) :: Kmm
      real(wp), intent(in), contiguous, target, optional :: ww(:,:,:)
      integer, intent(in), optional :: Kbb
      integer, intent(out), optional :: status
      real(wp), intent(in), contiguous, target, optional :: r3t(:,:,:), tr(:,:,:,:,:)
      call submit(budget, state_at_level(describe(e3t, shape(e3t)), ts, ssh, Kmm, ww, Kbb), &
                  more_at_levels(r3t, tr), real(dt, c_double), status)
   end subroutine

   subroutine step_profile(budget, dt, e3t, ts, ssh, Kmm, ww, Kbb, status, r3t, tr)
      type(hsb_budget), intent(in) :: budget
      real(wp), intent(in) :: dt
      real(wp), intent(in), contiguous, target :: e3t(:), ts(:,:,:,:,:), ssh(:,:,:)
      integer, intent(in) :: Kmm
      real(wp), intent(in), contiguous, target, optional :: ww(:,:,:)
      integer, intent(in), optional :: Kbb
      integer, intent(out), optional :: status
      real(wp), intent(in), contiguous, target, optional :: r3t(:,:,:), tr(:,:,:,:,:)
      call submit(budget, state_at_level(describe(e3t, shape(e3t)), ts, ssh, Kmm, ww, Kbb), &
                  more_at_levels(r3t, tr), real(dt, c_double), status)
   end subroutine

   subroutine start_plain(budget, e3t, temperature, salinity, ssh, status, r3t, tr)
      type(hsb_budget), intent(in) :: budget
      real(wp), intent(in), contiguous, target :: e3t(:,:,:), temperature(:,:,:), salinity(:,:,:)
      real(wp), intent(in), contiguous, target, optional :: ssh(:,:)
      integer, intent(out), optional :: status
      real(wp), intent(in), contiguous, target, optional :: r3t(:,:), tr(:,:,:,:)
      call submit(budget, plain_state(describe(e3t, shape(e3t)), temperature, salinity, ssh), &
                  plain_more(r3t, tr), status=status)
   end subroutine

   subroutine start_plain_profile(budget, e3t, temperature, salinity, ssh, status, r3t, tr)
      type(hsb_budget), intent(in) :: budget
      real(wp), intent(in), contiguous, target :: e3t(:), temperature(:,:,:), salinity(:,:,:)
      real(wp), intent(in), contiguous, target, optional :: ssh(:,:)
      integer, intent(out), optional :: status
      real(wp), intent(in), contiguous, target, optional :: r3t(:,:), tr(:,:,:,:)
      call submit(budget, plain_state(describe(e3t, shape(e3t)), temperature, salinity, ssh), &
                  plain_more(r3t, tr), status=status)
   end subroutine

   subroutine step_plain(budget, dt, e3t, temperature, salinity, ssh, status, r3t, tr)
      type(hsb_budget), intent(in) :: budget
      real(wp), intent(in) :: dt
      real(wp), intent(in), contiguous, target :: e3t(:,:,:), temperature(:,:,:), salinity(:,:,:)
      real(wp), intent(in), contiguous, target, optional :: ssh(:,:)
      integer, intent(out), optional :: status
      real(wp), intent(in), contiguous, target, optional :: r3t(:,:), tr(:,:,:,:)
      call submit(budget, plain_state(describe(e3t, shape(e3t)), temperature, salinity, ssh), &
                  plain_more(r3t, tr), real(dt, c_double), status)
   end subroutine

   subroutine step_plain_profile(budget, dt, e3t, temperature, salinity, ssh, status, r3t, tr)
      type(hsb_budget), intent(in) :: budget
      real(wp), intent(in) :: dt
      real(wp), intent(in), contiguous, target :: e3t(:), temperature(:,:,:), salinity(:,:,:)
      real(wp), intent(in), contiguous, target, optional :: ssh(:,:)
      integer, intent(out), optional :: status
      real(wp), intent(in), contiguous, target, optional :: r3t(:,:), tr(:,:,:,:)
      call submit(budget, plain_state(describe(e3t, shape(e3t)), temperature, salinity, ssh), &
                  plain_more(r3t, tr), real(dt, c_double), status)
   end subroutine

   subroutine add_fluxes(budget, dt, ts, ww, Kbb, status)
      type(hsb_budget), intent(in) :: budget
      real(wp), intent(in) :: dt
      real(wp), intent(in), contiguous, target, optional :: ts(:,:,:,:,:), ww(:,:,:)
      integer, intent(in), optional :: Kbb
      integer, intent(out), optional :: status
      type(hsb_state) :: state
      if (present(ts)) state%ts = describe(ts, shape(ts))
      if (present(ww)) state%ww = describe(ww, shape(ww))
      if (present(Kbb)) state%Kbb = Kbb
      call give_status(c_add_fluxes(budget%handle, real(dt, c_double), state), status)
   end subroutine

   subroutine mark_tendency(budget, name, e3t, temperature, salinity, r3t, status)
      type(hsb_budget), intent(in) :: budget
      character(*), intent(in) :: name
      real(wp), intent(in), contiguous, target :: e3t(:,:,:), temperature(:,:,:), salinity(:,:,:)
      real(wp), intent(in), contiguous, target, optional :: r3t(:,:)
      integer, intent(out), optional :: status
      call give_status(c_mark_tendency(budget%handle, to_c(name), &
                       plain_state(describe(e3t, shape(e3t)), temperature, salinity), plain_more(r3t)), status)
   end subroutine

   subroutine mark_tendency_profile(budget, name, e3t, temperature, salinity, r3t, status)
      type(hsb_budget), intent(in) :: budget
      character(*), intent(in) :: name
      real(wp), intent(in), contiguous, target :: e3t(:), temperature(:,:,:), salinity(:,:,:)
      real(wp), intent(in), contiguous, target, optional :: r3t(:,:)
      integer, intent(out), optional :: status
      call give_status(c_mark_tendency(budget%handle, to_c(name), &
                       plain_state(describe(e3t, shape(e3t)), temperature, salinity), plain_more(r3t)), status)
   end subroutine

   subroutine mark_state(budget, name, e3t, temperature, salinity, r3t, status)
      type(hsb_budget), intent(in) :: budget
      character(*), intent(in) :: name
      real(wp), intent(in), contiguous, target :: e3t(:,:,:), temperature(:,:,:), salinity(:,:,:)
      real(wp), intent(in), contiguous, target, optional :: r3t(:,:)
      integer, intent(out), optional :: status
      call give_status(c_mark_state(budget%handle, to_c(name), &
                       plain_state(describe(e3t, shape(e3t)), temperature, salinity), plain_more(r3t)), status)
   end subroutine

   subroutine mark_state_profile(budget, name, e3t, temperature, salinity, r3t, status)
      type(hsb_budget), intent(in) :: budget
      character(*), intent(in) :: name
      real(wp), intent(in), contiguous, target :: e3t(:), temperature(:,:,:), salinity(:,:,:)
      real(wp), intent(in), contiguous, target, optional :: r3t(:,:)
      integer, intent(out), optional :: status
      call give_status(c_mark_state(budget%handle, to_c(name), &
                       plain_state(describe(e3t, shape(e3t)), temperature, salinity), plain_more(r3t)), status)
   end subroutine

   type(hsb_more) function more_at_levels(r3t, tr) result(more)
      real(wp), intent(in), contiguous, target, optional :: r3t(:,:,:), tr(:,:,:,:,:)
      if (present(r3t)) more%r3t = describe(r3t, shape(r3t))
      if (present(tr)) more%tr = describe(tr, shape(tr))
   end function

   type(hsb_more) function plain_more(r3t, tr) result(more)
      real(wp), intent(in), contiguous, target, optional :: r3t(:,:), tr(:,:,:,:)
      if (present(r3t)) more%r3t = describe(r3t, shape(r3t))
      if (present(tr)) more%tr = describe(tr, shape(tr))
   end function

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
      type(hsb_array), intent(in) :: e3t
      real(wp), intent(in), contiguous, target :: temperature(:,:,:), salinity(:,:,:)
      real(wp), intent(in), contiguous, target, optional :: ssh(:,:)
      state%e3t = e3t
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
