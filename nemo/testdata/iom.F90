! This stands in for NEMO's input and output. A restart is text, with a line for each variable: its name, and its values
! on the whole grid. As in NEMO, a variable must be defined a step before it is written.
module iom
   use par_oce
   use in_out_manager
   use lib_mpp
#if ! defined key_mpi_off
   use mpi
#endif
   implicit none
   private
   public :: iom_put, iom_get, iom_rstput, iom_varid
   integer, parameter, public :: jpdom_auto = 1, jpdom_unknown = 2
   character(:), allocatable :: defined

   interface iom_get
      module procedure get_0d, get_1d, get_2d, get_3d
   end interface
   interface iom_rstput
      module procedure put_0d, put_1d, put_2d, put_3d
   end interface

contains

   subroutine iom_put(name, x)
      character(*), intent(in) :: name
      real(dp), intent(in) :: x
      if (lwp) print '(3a,es25.16e3)', 'iom_put ', name, ' ', x
   end subroutine

   ! This leaves the file at the variable's line.
   integer function iom_varid(unit, name, ldstop)
      integer, intent(in) :: unit
      character(*), intent(in) :: name
      logical, intent(in) :: ldstop
      character(32) :: found
      integer :: status
      rewind (unit)
      iom_varid = -1
      do while (iom_varid < 0)
         read (unit, *, iostat=status) found
         if (status /= 0 .and. ldstop) error stop 'a variable is not in the restart'
         if (status /= 0) return
         if (found == name) iom_varid = 1
      end do
      backspace (unit)
   end function

   subroutine get_1d(unit, kind_of_array, name, x)
      integer, intent(in) :: unit, kind_of_array
      character(*), intent(in) :: name
      real(dp), intent(out) :: x(:)
      character(32) :: found
      if (kind_of_array /= jpdom_unknown) error stop 'a list is not on the grid'
      if (iom_varid(unit, name, .true.) > 0) read (unit, *) found, x
   end subroutine

   subroutine get_0d(unit, name, x)
      integer, intent(in) :: unit
      character(*), intent(in) :: name
      real(dp), intent(out) :: x
      real(dp) :: list(1)
      call get_1d(unit, jpdom_unknown, name, list)
      x = list(1)
   end subroutine

   subroutine get_2d(unit, kind_of_array, name, x)
      integer, intent(in) :: unit, kind_of_array
      character(*), intent(in) :: name
      real(wp), intent(out) :: x(:,:)
      real(wp) :: level(size(x, 1), size(x, 2), 1)
      call get_3d(unit, kind_of_array, name, level)
      x = level(:,:,1)
   end subroutine

   subroutine get_3d(unit, kind_of_array, name, x)
      integer, intent(in) :: unit, kind_of_array
      character(*), intent(in) :: name
      real(wp), intent(out) :: x(:,:,:)
      real(dp) :: list(all_columns*all_rows*size(x, 3)), whole(all_columns, all_rows, size(x, 3))
      integer :: halo, rows
      if (kind_of_array /= jpdom_auto) error stop 'a field is on the grid'
      call get_1d(unit, jpdom_unknown, name, list)
      whole = reshape(list, shape(whole))
      halo = (size(x, 1) - all_columns)/2
      rows = size(x, 2) - 2*halo
      x = 0
      x(halo + 1:halo + all_columns, halo + 1:halo + rows, :) = real(whole(:, rows_before + 1:rows_before + rows, :), wp)
   end subroutine

   subroutine put_1d(step, written_at, unit, name, x)
      integer, intent(in) :: step, written_at, unit
      character(*), intent(in) :: name
      real(dp), intent(in) :: x(:)
      if (.not. allocated(defined)) defined = ' '
      if (step /= written_at) then
         defined = defined//name//' '
      else if (index(defined, ' '//name//' ') == 0) then
         error stop 'a variable was not defined a step before it was written'
      else if (lwm) then
         write (unit, '(a,*(1x,g0))') name, x
      end if
   end subroutine

   subroutine put_0d(step, written_at, unit, name, x)
      integer, intent(in) :: step, written_at, unit
      character(*), intent(in) :: name
      real(dp), intent(in) :: x
      call put_1d(step, written_at, unit, name, [x])
   end subroutine

   subroutine put_2d(step, written_at, unit, name, x)
      integer, intent(in) :: step, written_at, unit
      character(*), intent(in) :: name
      real(wp), intent(in) :: x(:,:)
      call put_3d(step, written_at, unit, name, reshape(x, [shape(x), 1]))
   end subroutine

   subroutine put_3d(step, written_at, unit, name, x)
      integer, intent(in) :: step, written_at, unit
      character(*), intent(in) :: name
      real(wp), intent(in) :: x(:,:,:)
      real(dp) :: whole(all_columns, all_rows, size(x, 3))
      integer :: halo, rows, status
      halo = (size(x, 1) - all_columns)/2
      rows = size(x, 2) - 2*halo
      whole = 0
      whole(:, rows_before + 1:rows_before + rows, :) = x(halo + 1:halo + all_columns, halo + 1:halo + rows, :)
      status = 0
#if ! defined key_mpi_off
      call mpi_allreduce(MPI_IN_PLACE, whole, size(whole), MPI_DOUBLE_PRECISION, MPI_SUM, mpi_comm_oce, status)
#endif
      if (status == 0) call put_1d(step, written_at, unit, name, [whole])
   end subroutine

end module
