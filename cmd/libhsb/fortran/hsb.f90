! This is the Fortran 2008 interface of libhsb: `use hsb`. hsb.h says what each call does,
! and lists the names that hsb_set, hsb_put and hsb_get take.
!
! Every subroutine has an optional argument, status=. Without it, an error prints
! its message and stops the program. Errors in giving the budget something wait
! for hsb_finish, so that all ranks stop together.

module hsb_base
   use, intrinsic :: iso_c_binding
   use, intrinsic :: iso_fortran_env, only: error_unit
   implicit none

   integer, parameter :: HSB_OK = 0, HSB_BAD_CALL = 1, HSB_BAD_CELL = 2, HSB_OTHER_RANK = 3, &
                         HSB_BAD_CHECKPOINT = 4, HSB_INTERNAL = 5, HSB_GPU = 6

   type :: hsb_budget
      type(c_ptr) :: handle = c_null_ptr
   end type

   type, bind(c) :: hsb_array
      type(c_ptr) :: values = c_null_ptr
      integer(c_int) :: precision = 0, shape(5) = 0
   end type

   type, bind(c) :: hsb_state
      type(hsb_array) :: e3t, ts, temperature, salinity, ssh, ww
      integer(c_int) :: Kmm = 1, Kbb = 0
   end type

   type, bind(c) :: hsb_more
      type(hsb_array) :: r3t, tr
   end type

   interface
      type(c_ptr) function c_message() bind(c, name='hsb_message')
         import
      end function
      type(c_ptr) function c_version() bind(c, name='hsb_version')
         import
      end function
      integer(c_size_t) function c_strlen(text) bind(c, name='strlen')
         import
         type(c_ptr), value :: text
      end function
      integer(c_int) function c_create(handle, jpi, jpj, jpk, halo, ranks) bind(c, name='hsb_create')
         import
         type(c_ptr), intent(out) :: handle
         integer(c_int), value :: jpi, jpj, jpk, halo, ranks
      end function
      integer(c_int) function c_destroy(handle) bind(c, name='hsb_destroy')
         import
         type(c_ptr), value :: handle
      end function
      integer(c_int) function c_set(handle, name, x) bind(c, name='hsb_set')
         import
         type(c_ptr), value :: handle
         character(kind=c_char), intent(in) :: name(*)
         real(c_double), value :: x
      end function
      integer(c_int) function c_use_gpu(handle, ordinal, stream) bind(c, name='hsb_use_gpu')
         import
         type(c_ptr), value :: handle, stream
         integer(c_int), value :: ordinal
      end function
      integer(c_int) function c_put(handle, name, array) bind(c, name='hsb_put')
         import
         type(c_ptr), value :: handle
         character(kind=c_char), intent(in) :: name(*)
         type(hsb_array), intent(in) :: array
      end function
      integer(c_int) function c_add_tracer(handle, name) bind(c, name='hsb_add_tracer')
         import
         type(c_ptr), value :: handle
         character(kind=c_char), intent(in) :: name(*)
      end function
      integer(c_int) function c_add_input(handle, name, quantity, is_transport) bind(c, name='hsb_add_input')
         import
         type(c_ptr), value :: handle
         character(kind=c_char), intent(in) :: name(*), quantity(*)
         integer(c_int), value :: is_transport
      end function
      integer(c_int) function c_start(handle, state, more) bind(c, name='hsb_start_with')
         import
         type(c_ptr), value :: handle
         type(hsb_state), intent(in) :: state
         type(hsb_more), intent(in) :: more
      end function
      integer(c_int) function c_step(handle, dt, state, more) bind(c, name='hsb_step_with')
         import
         type(c_ptr), value :: handle
         real(c_double), value :: dt
         type(hsb_state), intent(in) :: state
         type(hsb_more), intent(in) :: more
      end function
      integer(c_int) function c_add_fluxes(handle, dt, state) bind(c, name='hsb_add_fluxes')
         import
         type(c_ptr), value :: handle
         real(c_double), value :: dt
         type(hsb_state), intent(in) :: state
      end function
      integer(c_int) function c_mark_tendency(handle, name, state, more) bind(c, name='hsb_mark_tendency')
         import
         type(c_ptr), value :: handle
         character(kind=c_char), intent(in) :: name(*)
         type(hsb_state), intent(in) :: state
         type(hsb_more), intent(in) :: more
      end function
      integer(c_int) function c_mark_state(handle, name, state, more) bind(c, name='hsb_mark_state')
         import
         type(c_ptr), value :: handle
         character(kind=c_char), intent(in) :: name(*)
         type(hsb_state), intent(in) :: state
         type(hsb_more), intent(in) :: more
      end function
      integer(c_int) function c_operators(handle, text) bind(c, name='hsb_operators')
         import
         type(c_ptr), value :: handle
         type(c_ptr), intent(out) :: text
      end function
      integer(c_int) function c_line(handle, text) bind(c, name='hsb_line')
         import
         type(c_ptr), value :: handle
         type(c_ptr), intent(out) :: text
      end function
      integer(c_int) function c_get_many(handle, names, values, count) bind(c, name='hsb_get_many')
         import
         type(c_ptr), value :: handle
         character(kind=c_char), intent(in) :: names(*)
         real(c_double), intent(out) :: values(*)
         integer(c_int), value :: count
      end function
      integer(c_int) function c_checkpoint(handle, bytes, count) bind(c, name='hsb_checkpoint')
         import
         type(c_ptr), value :: handle
         type(c_ptr), intent(out) :: bytes
         integer(c_size_t), intent(out) :: count
      end function
      integer(c_int) function c_restore(handle, bytes, count) bind(c, name='hsb_restore')
         import
         type(c_ptr), value :: handle
         integer(c_int8_t), intent(in) :: bytes(*)
         integer(c_size_t), value :: count
      end function
      integer(c_int) function c_integers(handle, sums, count) bind(c, name='hsb_integers')
         import
         type(c_ptr), value :: handle
         type(c_ptr), intent(out) :: sums
         integer(c_int), intent(out) :: count
      end function
      integer(c_int) function c_finish(handle) bind(c, name='hsb_finish')
         import
         type(c_ptr), value :: handle
      end function
      integer(c_int) function c_get(handle, name, x) bind(c, name='hsb_get')
         import
         type(c_ptr), value :: handle
         character(kind=c_char), intent(in) :: name(*)
         real(c_double), intent(out) :: x
      end function
      integer(c_int) function c_save(handle, path) bind(c, name='hsb_save')
         import
         type(c_ptr), value :: handle
         character(kind=c_char), intent(in) :: path(*)
      end function
      integer(c_int) function c_load(handle, path) bind(c, name='hsb_load')
         import
         type(c_ptr), value :: handle
         character(kind=c_char), intent(in) :: path(*)
      end function
   end interface

   interface hsb_set
      module procedure set_real32, set_real64, set_integer, set_logical
   end interface

contains

   function hsb_message() result(text)
      character(:), allocatable :: text
      text = from_c(c_message())
   end function

   function hsb_version() result(text)
      character(:), allocatable :: text
      text = from_c(c_version())
   end function

   subroutine hsb_create(budget, jpi, jpj, jpk, halo, ranks, status)
      type(hsb_budget), intent(out) :: budget
      integer, intent(in) :: jpi, jpj, jpk, halo, ranks
      integer, intent(out), optional :: status
      call give_status(c_create(budget%handle, int(jpi, c_int), int(jpj, c_int), int(jpk, c_int), &
                                int(halo, c_int), int(ranks, c_int)), status)
   end subroutine

   subroutine hsb_destroy(budget, status)
      type(hsb_budget), intent(inout) :: budget
      integer, intent(out), optional :: status
      call give_status_or_stop(c_destroy(budget%handle), status)
      budget%handle = c_null_ptr
   end subroutine

   subroutine set_real64(budget, name, x, status)
      type(hsb_budget), intent(in) :: budget
      character(*), intent(in) :: name
      real(c_double), intent(in) :: x
      integer, intent(out), optional :: status
      call give_status(c_set(budget%handle, to_c(name), x), status)
   end subroutine

   subroutine set_real32(budget, name, x, status)
      type(hsb_budget), intent(in) :: budget
      character(*), intent(in) :: name
      real(c_float), intent(in) :: x
      integer, intent(out), optional :: status
      call set_real64(budget, name, real(x, c_double), status)
   end subroutine

   subroutine set_integer(budget, name, n, status)
      type(hsb_budget), intent(in) :: budget
      character(*), intent(in) :: name
      integer, intent(in) :: n
      integer, intent(out), optional :: status
      call set_real64(budget, name, real(n, c_double), status)
   end subroutine

   subroutine set_logical(budget, name, on, status)
      type(hsb_budget), intent(in) :: budget
      character(*), intent(in) :: name
      logical, intent(in) :: on
      integer, intent(out), optional :: status
      call set_integer(budget, name, merge(1, 0, on), status)
   end subroutine

   subroutine hsb_use_gpu(budget, ordinal, stream, status)
      type(hsb_budget), intent(in) :: budget
      integer, intent(in) :: ordinal
      integer(c_intptr_t), intent(in), optional :: stream
      integer, intent(out), optional :: status
      type(c_ptr) :: address
      address = c_null_ptr
      if (present(stream)) address = transfer(stream, address)
      call give_status(c_use_gpu(budget%handle, int(ordinal, c_int), address), status)
   end subroutine

   subroutine hsb_add_tracer(budget, name, status)
      type(hsb_budget), intent(in) :: budget
      character(*), intent(in) :: name
      integer, intent(out), optional :: status
      call give_status(c_add_tracer(budget%handle, to_c(name)), status)
   end subroutine

   subroutine hsb_add_input(budget, name, quantity, is_transport, status)
      type(hsb_budget), intent(in) :: budget
      character(*), intent(in) :: name, quantity
      logical, intent(in) :: is_transport
      integer, intent(out), optional :: status
      call give_status(c_add_input(budget%handle, to_c(name), to_c(quantity), merge(1_c_int, 0_c_int, is_transport)), &
                       status)
   end subroutine

   ! The model must replace sums by their total over the ranks, with MPI_INTEGER8, MPI_SUM and MPI_IN_PLACE.
   subroutine hsb_integers(budget, sums, status)
      type(hsb_budget), intent(in) :: budget
      integer(c_int64_t), pointer, intent(out) :: sums(:)
      integer, intent(out), optional :: status
      integer(c_int64_t), target, save :: none(0)
      type(c_ptr) :: address
      integer(c_int) :: count
      call give_status_or_stop(c_integers(budget%handle, address, count), status)
      sums => none
      if (count > 0) call c_f_pointer(address, sums, [count])
   end subroutine

   subroutine hsb_finish(budget, status)
      type(hsb_budget), intent(in) :: budget
      integer, intent(out), optional :: status
      call give_status_or_stop(c_finish(budget%handle), status)
   end subroutine

   subroutine hsb_get(budget, name, x, status)
      type(hsb_budget), intent(in) :: budget
      character(*), intent(in) :: name
      real(c_double), intent(out) :: x
      integer, intent(out), optional :: status
      call give_status_or_stop(c_get(budget%handle, to_c(name), x), status)
   end subroutine

   subroutine hsb_get_many(budget, names, values, status)
      type(hsb_budget), intent(in) :: budget
      character(*), intent(in) :: names
      real(c_double), intent(out) :: values(:)
      integer, intent(out), optional :: status
      call give_status_or_stop(c_get_many(budget%handle, to_c(names), values, int(size(values), c_int)), status)
   end subroutine

   ! Each line of the text ends with new_line('a').
   subroutine hsb_operators(budget, text, status)
      type(hsb_budget), intent(in) :: budget
      character(:), allocatable, intent(out) :: text
      integer, intent(out), optional :: status
      type(c_ptr) :: address
      call give_status_or_stop(c_operators(budget%handle, address), status)
      text = from_c(address)
   end subroutine

   subroutine hsb_line(budget, text, status)
      type(hsb_budget), intent(in) :: budget
      character(:), allocatable, intent(out) :: text
      integer, intent(out), optional :: status
      type(c_ptr) :: address
      call give_status_or_stop(c_line(budget%handle, address), status)
      text = from_c(address)
   end subroutine

   subroutine hsb_checkpoint(budget, bytes, status)
      type(hsb_budget), intent(in) :: budget
      integer(c_int8_t), allocatable, intent(out) :: bytes(:)
      integer, intent(out), optional :: status
      integer(c_int8_t), pointer :: own(:)
      type(c_ptr) :: address
      integer(c_size_t) :: count
      call give_status_or_stop(c_checkpoint(budget%handle, address, count), status)
      allocate (bytes(count))
      if (count == 0) return
      call c_f_pointer(address, own, [count])
      bytes(:) = own
   end subroutine

   subroutine hsb_restore(budget, bytes, status)
      type(hsb_budget), intent(in) :: budget
      integer(c_int8_t), intent(in) :: bytes(:)
      integer, intent(out), optional :: status
      call give_status(c_restore(budget%handle, bytes, int(size(bytes), c_size_t)), status)
   end subroutine

   subroutine hsb_save(budget, path, status)
      type(hsb_budget), intent(in) :: budget
      character(*), intent(in) :: path
      integer, intent(out), optional :: status
      call give_status_or_stop(c_save(budget%handle, to_c(path)), status)
   end subroutine

   subroutine hsb_load(budget, path, status)
      type(hsb_budget), intent(in) :: budget
      character(*), intent(in) :: path
      integer, intent(out), optional :: status
      call give_status(c_load(budget%handle, to_c(path)), status)
   end subroutine

   ! This starts the budget if there is no dt, and otherwise takes a step.
   subroutine submit(budget, state, more, dt, status)
      type(hsb_budget), intent(in) :: budget
      type(hsb_state), intent(in) :: state
      type(hsb_more), intent(in) :: more
      real(c_double), intent(in), optional :: dt
      integer, intent(out), optional :: status
      if (present(dt)) then
         call give_status(c_step(budget%handle, dt, state, more), status)
      else
         call give_status(c_start(budget%handle, state, more), status)
      end if
   end subroutine

   ! This is for the calls whose errors hsb_finish reports again, so it never stops the program.
   subroutine give_status(code, status)
      integer(c_int), intent(in) :: code
      integer, intent(out), optional :: status
      if (present(status)) status = code
   end subroutine

   ! If the caller has not asked for the status, an error stops the program.
   subroutine give_status_or_stop(code, status)
      integer(c_int), intent(in) :: code
      integer, intent(out), optional :: status
      if (present(status)) then
         status = code
      else if (code /= HSB_OK) then
         write (error_unit, '(a)') hsb_message()
         flush (error_unit)
         error stop 2
      end if
   end subroutine

   function to_c(text)
      character(*), intent(in) :: text
      character(len_trim(text) + 1, c_char) :: to_c
      to_c = trim(text)//c_null_char
   end function

   function from_c(address) result(text)
      type(c_ptr), intent(in) :: address
      character(:), allocatable :: text
      character(kind=c_char), pointer :: letters(:)
      text = ''
      if (.not. c_associated(address)) return
      call c_f_pointer(address, letters, [c_strlen(address)])
      text = transfer(letters, repeat(' ', size(letters)))
   end function

end module

module hsb_real32
   use hsb_base
   implicit none
   integer, parameter, private :: wp = c_float
   include 'hsb_arrays.inc'
end module

module hsb_real64
   use hsb_base
   implicit none
   integer, parameter, private :: wp = c_double
   include 'hsb_arrays.inc'
end module

module hsb
   use hsb_base, only: hsb_budget, hsb_message, hsb_version, hsb_create, hsb_destroy, hsb_set, &
                       hsb_integers, hsb_finish, hsb_get, hsb_save, hsb_load, hsb_use_gpu, &
                       hsb_add_tracer, hsb_add_input, hsb_get_many, hsb_line, hsb_operators, &
                       hsb_checkpoint, hsb_restore, &
                       HSB_OK, HSB_BAD_CALL, HSB_BAD_CELL, HSB_OTHER_RANK, HSB_BAD_CHECKPOINT, HSB_INTERNAL, HSB_GPU
   use hsb_real32
   use hsb_real64
   implicit none
end module
