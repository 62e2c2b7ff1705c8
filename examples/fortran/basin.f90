! A toy ocean under MPI, with NEMO's array shapes and halos, that keeps its budget
! with libhsb. Neighbouring cells trade water, and the surface is heated and rained on.
!
!    mpirun -n 4 basin [LAST_STEP [RESTART]]
!
! With RESTART, it resumes from that file if there is one, and writes it at the end.
! What it prints has the same bits on any number of ranks, with or without a restart.
program basin
   use, intrinsic :: iso_fortran_env, only: wp => real64, int64
   use mpi_f08
   use hsb
   implicit none

   integer, parameter :: ni = 48, nj = 36, jpk = 8, jpt = 2, halo = 2
   real(wp), parameter :: dt = 3600                ! the time step [s]
   real(wp), parameter :: rho0 = 1026              ! the reference density [kg m-3]
   real(wp), parameter :: cp = 3991.86795711963_wp ! the heat capacity [J kg-1 K-1]

   type(MPI_Comm) :: comm
   type(hsb_budget) :: budget
   integer :: rank, ranks, jpi, jpj, i0, j0 ! i0 + i is a global index
   integer :: Kbb = 2, Kmm = 1              ! the time levels before and now
   integer :: kt = 0, last = 48             ! the current step and the last step
   character(1024) :: restart = ''
   logical :: resumed = .false.
   real(wp), allocatable :: tmask(:,:,:)  ! 1 in wet cells, and 0 in dry ones
   real(wp), allocatable :: area(:,:)     ! the area of a column [m2]
   real(wp), allocatable :: depth(:,:)    ! the depth of a column at rest [m]
   real(wp), allocatable :: e3t(:,:,:,:)  ! the thickness of a cell [m]
   real(wp), allocatable :: ts(:,:,:,:,:) ! temperature [degC] and salinity [g kg-1]
   real(wp), allocatable :: ssh(:,:,:)    ! the height of the sea surface [m]
   real(wp), allocatable :: qns(:,:)      ! the heat flux into the ocean, with no halo [W m-2]
   real(wp), allocatable :: emp(:,:)      ! evaporation minus precipitation, with no halo [kg m-2 s-1]

   call MPI_Init()
   call read_arguments()
   call decompose()
   call set_up()
   if (restart /= '') inquire (file=restart, exist=resumed)
   if (resumed) call read_restart()

   call hsb_create(budget, jpi, jpj, jpk, halo, ranks)
   call hsb_put(budget, 'tmask', tmask)
   call hsb_put(budget, 'e1e2t', area)
   if (resumed) call hsb_load(budget, trim(restart)//'.hsb')
   call hsb_start(budget, e3t, ts, ssh, Kmm)
   call global_sum()

   do while (kt < last)
      call step()
      call hsb_put(budget, 'qns', qns)
      call hsb_put(budget, 'emp', emp)
      call hsb_step(budget, dt, e3t, ts, ssh, Kmm)
      call global_sum()
   end do

   if (restart /= '') then
      call write_restart()
      if (rank == 0) call hsb_save(budget, trim(restart)//'.hsb')
   end if
   if (rank == 0) call show([character(21) :: 'volume_m3', 'heat_J', 'salt_kg', 'bgfrchfx', 'bgfrcvol', &
                             'heat_residual_W_m2', 'salt_residual_g_m2_s', 'volume_residual_mm_yr'])
   call hsb_destroy(budget)
   call MPI_Finalize()

contains

   ! This is the only reduction of a step. If any rank had an error, all of them stop here.
   subroutine global_sum()
      integer(int64), pointer :: sums(:)
      call hsb_integers(budget, sums)
      call MPI_Allreduce(MPI_IN_PLACE, sums, size(sums), MPI_INTEGER8, MPI_SUM, comm)
      call hsb_finish(budget)
   end subroutine

   subroutine show(names)
      character(*), intent(in) :: names(:)
      real(wp) :: x
      integer :: n
      do n = 1, size(names)
         call hsb_get(budget, names(n), x)
         print '(a, es26.17e3)', names(n), x
      end do
   end subroutine

   ! The rest is the model.

   subroutine read_arguments()
      character(32) :: text
      if (command_argument_count() > 0) then
         call get_command_argument(1, text)
         read (text, *) last
      end if
      if (command_argument_count() > 1) call get_command_argument(2, restart)
   end subroutine

   subroutine decompose()
      integer :: parts(2), place(2)
      call MPI_Comm_size(MPI_COMM_WORLD, ranks)
      parts = 0
      call MPI_Dims_create(ranks, 2, parts)
      if (any([ni, nj]/parts < halo)) error stop 'too many ranks for this grid'
      call MPI_Cart_create(MPI_COMM_WORLD, 2, parts, [.true., .false.], .false., comm)
      call MPI_Comm_rank(comm, rank)
      call MPI_Cart_coords(comm, rank, 2, place)
      i0 = ni*place(1)/parts(1) - halo
      j0 = nj*place(2)/parts(2) - halo
      jpi = ni*(place(1) + 1)/parts(1) - i0 + halo
      jpj = nj*(place(2) + 1)/parts(2) - j0 + halo
   end subroutine

   ! The basin is a channel with an island and a shelf. The last level is dry, as in NEMO.
   subroutine set_up()
      integer :: i, j, k, x, y, bottom
      allocate (tmask(jpi, jpj, jpk), area(jpi, jpj), e3t(jpi, jpj, jpk, jpt), ts(jpi, jpj, jpk, 2, jpt), &
                ssh(jpi, jpj, jpt), qns(jpi - 2*halo, jpj - 2*halo), emp(jpi - 2*halo, jpj - 2*halo), source=0.0_wp)
      do j = 1, jpj
         do i = 1, jpi
            x = modulo(i0 + i - 1, ni) + 1
            y = j0 + j
            bottom = min(jpk - 1, y - 1, nj - y, ((x - 12)**2 + (y - 18)**2)/20 - 1)
            area(i, j) = 1e10_wp - 1e8_wp*y
            do k = 1, bottom
               tmask(i, j, k) = 1
               e3t(i, j, k, :) = 20*k
               ts(i, j, k, 1, :) = (28 - 0.6_wp*y)/k
               ts(i, j, k, 2, :) = 34 + 0.03_wp*x + 0.1_wp*k
            end do
         end do
      end do
      depth = sum(e3t(:, :, :, Kmm), dim=3)
   end subroutine

   subroutine step()
      real(wp), parameter :: mixing = 2e8_wp ! the area whose water crosses a face in a step [m2]
      integer, parameter :: di(4) = [1, -1, 0, 0], dj(4) = [0, 0, 1, -1]
      real(wp) :: new_content(0:2) ! thickness, and thickness times each tracer
      integer :: i, j, k, n
      kt = kt + 1
      Kbb = Kmm
      Kmm = 3 - Kbb
      do k = 1, jpk - 1
         do j = 1 + halo, jpj - halo
            do i = 1 + halo, jpi - halo
               if (tmask(i, j, k) < 1) cycle
               new_content = content(i, j, k)
               do n = 1, 4
                  if (tmask(i + di(n), j + dj(n), k) < 1) cycle
                  new_content = new_content + (content(i + di(n), j + dj(n), k) - content(i, j, k))*(mixing/area(i, j))
               end do
               if (k == 1) then
                  qns(i - halo, j - halo) = 40*(18 - ts(i, j, 1, 1, Kbb)) + 10*mod(kt, 24)
                  emp(i - halo, j - halo) = 1e-6_wp*(30 - (j0 + j))
                  new_content = new_content + dt/rho0*[-emp(i - halo, j - halo), qns(i - halo, j - halo)/cp, 0.0_wp]
               end if
               e3t(i, j, k, Kmm) = new_content(0)
               ts(i, j, k, :, Kmm) = new_content(1:)/new_content(0)
            end do
         end do
      end do
      call fill_halos()
   end subroutine

   function content(i, j, k)
      integer, intent(in) :: i, j, k
      real(wp) :: content(0:2)
      content = e3t(i, j, k, Kbb)*[1.0_wp, ts(i, j, k, :, Kbb)]
   end function

   subroutine fill_halos()
      call exchange(e3t(:, :, :, Kmm))
      call exchange(ts(:, :, :, 1, Kmm))
      call exchange(ts(:, :, :, 2, Kmm))
      ssh(:, :, Kmm) = sum(e3t(:, :, :, Kmm), dim=3) - depth
   end subroutine

   subroutine exchange(field)
      real(wp), intent(inout) :: field(:,:,:)
      call shift(field(jpi - 2*halo + 1:jpi - halo, :, :), field(:halo, :, :), 0, 1)
      call shift(field(halo + 1:2*halo, :, :), field(jpi - halo + 1:, :, :), 0, -1)
      call shift(field(:, jpj - 2*halo + 1:jpj - halo, :), field(:, :halo, :), 1, 1)
      call shift(field(:, halo + 1:2*halo, :), field(:, jpj - halo + 1:, :), 1, -1)
   end subroutine

   subroutine shift(edge, rim, axis, direction)
      real(wp), intent(in) :: edge(:,:,:)
      real(wp), intent(inout) :: rim(:,:,:)
      integer, intent(in) :: axis, direction
      real(wp) :: buffer(size(rim, 1), size(rim, 2), jpk)
      integer :: from, to
      buffer = edge
      call MPI_Cart_shift(comm, axis, direction, from, to)
      call MPI_Sendrecv_replace(buffer, size(buffer), MPI_REAL8, to, 0, from, 0, comm, MPI_STATUS_IGNORE)
      if (from /= MPI_PROC_NULL) rim = buffer
   end subroutine

   subroutine write_restart()
      real(wp), allocatable :: global(:,:,:,:)
      integer :: unit
      allocate (global(ni, nj, jpk, 0:2), source=0.0_wp)
      associate (mine => global(i0 + halo + 1:i0 + jpi - halo, j0 + halo + 1:j0 + jpj - halo, :, :))
         mine(:, :, :, 1) = e3t(halo + 1:jpi - halo, halo + 1:jpj - halo, :, Kmm)
         mine(:, :, :, 2:) = ts(halo + 1:jpi - halo, halo + 1:jpj - halo, :, :, Kmm)
      end associate
      call MPI_Allreduce(MPI_IN_PLACE, global, size(global), MPI_REAL8, MPI_SUM, comm)
      if (rank /= 0) return
      open (newunit=unit, file=restart, access='stream', status='replace')
      write (unit) kt, global
      close (unit)
   end subroutine

   subroutine read_restart()
      real(wp), allocatable :: global(:,:,:,:)
      integer :: unit
      allocate (global(ni, nj, jpk, 0:2))
      open (newunit=unit, file=restart, access='stream', status='old', action='read')
      read (unit) kt, global
      close (unit)
      associate (mine => global(i0 + halo + 1:i0 + jpi - halo, j0 + halo + 1:j0 + jpj - halo, :, :))
         e3t(halo + 1:jpi - halo, halo + 1:jpj - halo, :, Kmm) = mine(:, :, :, 1)
         ts(halo + 1:jpi - halo, halo + 1:jpj - halo, :, :, Kmm) = mine(:, :, :, 2:)
      end associate
      call fill_halos()
   end subroutine

end program
