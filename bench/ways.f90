! Times a step of libhsb beside the two ways in which NEMO takes its budget, all
! on one core and on the same arrays, and checks that they agree. The rounds
! alternate, so that a busy machine slows all three alike.

module ways
   use, intrinsic :: iso_fortran_env, only: wp => real64
   implicit none

   integer, parameter :: halo = 2, Kmm = 2
   ! The sums: changes of volume, heat and salt, the volume, and then the 2-D ones.
   integer, parameter :: deep = 4, flat = 5

   integer :: jpi, jpj, jpk
   real(wp), allocatable :: e3t(:,:,:,:), ts(:,:,:,:,:), ssh(:,:,:), tmask(:,:,:), area(:,:), flux(:,:,:)
   real(wp), allocatable :: e3t0(:,:,:), heat0(:,:,:), salt0(:,:,:), mask0(:,:,:), area0(:,:), ssh0(:,:), inner(:,:)
   real(wp), allocatable :: cells(:,:,:,:), columns(:,:,:)

contains

   ! Up to NEMO 4.2: a work array for each 3-D sum, and DDPDD over every cell.
   subroutine sum_cells(sums)
      complex(wp), intent(out) :: sums(deep + flat)
      integer :: k, n
      do k = 1, jpk - 1
         call fill(cells(:, :, k, 1), cells(:, :, k, 2), cells(:, :, k, 3), cells(:, :, k, 4), k)
      end do
      sums = 0
      do n = 1, deep
         do k = 1, jpk - 1
            call ddpdd(sums(n), cells(:, :, k, n))
         end do
      end do
      call sum_surface(sums(deep + 1:))
   end subroutine

   subroutine fill(dv, dh, ds, v, k)
      real(wp), intent(out), dimension(jpi, jpj) :: dv, dh, ds, v
      integer, intent(in) :: k
      integer :: i, j
      do j = 1 + halo, jpj - halo
         !GCC$ ivdep
         do i = 1 + halo, jpi - halo
            v(i, j) = area(i, j)*e3t(i, j, k, Kmm)*tmask(i, j, k)
            dv(i, j) = v(i, j) - area0(i, j)*e3t0(i, j, k)*mask0(i, j, k)
            dh(i, j) = area(i, j)*e3t(i, j, k, Kmm)*ts(i, j, k, 1, Kmm) - area0(i, j)*heat0(i, j, k)
            ds(i, j) = area(i, j)*e3t(i, j, k, Kmm)*ts(i, j, k, 2, Kmm) - area0(i, j)*salt0(i, j, k)
         end do
      end do
   end subroutine

   ! NEMO 5.0: plain sums down each column, and DDPDD over the columns.
   subroutine sum_columns(sums)
      complex(wp), intent(out) :: sums(deep + flat)
      integer :: k, n
      columns = 0
      do k = 1, jpk - 1
         call accumulate(columns(:, :, 1), columns(:, :, 2), columns(:, :, 3), columns(:, :, 4), k)
      end do
      sums = 0
      do n = 1, deep
         call ddpdd(sums(n), columns(:, :, n))
      end do
      call sum_surface(sums(deep + 1:))
   end subroutine

   subroutine accumulate(dv, dh, ds, v, k)
      real(wp), intent(inout), dimension(jpi, jpj) :: dv, dh, ds, v
      integer, intent(in) :: k
      real(wp) :: volume
      integer :: i, j
      do j = 1 + halo, jpj - halo
         !GCC$ ivdep
         do i = 1 + halo, jpi - halo
            volume = area(i, j)*e3t(i, j, k, Kmm)
            v(i, j) = v(i, j) + volume*tmask(i, j, k)
            dv(i, j) = dv(i, j) + (volume*tmask(i, j, k) - area0(i, j)*e3t0(i, j, k)*mask0(i, j, k))
            dh(i, j) = dh(i, j) + (volume*ts(i, j, k, 1, Kmm) - area0(i, j)*heat0(i, j, k))
            ds(i, j) = ds(i, j) + (volume*ts(i, j, k, 2, Kmm) - area0(i, j)*salt0(i, j, k))
         end do
      end do
   end subroutine

   subroutine sum_surface(sums)
      complex(wp), intent(inout) :: sums(flat)
      integer :: n
      columns(:, :, 1) = area*ssh(:, :, Kmm) - area0*ssh0
      call ddpdd(sums(1), columns(:, :, 1))
      do n = 2, flat
         columns(:, :, 1) = area*flux(:, :, n - 1)
         call ddpdd(sums(n), columns(:, :, 1))
      end do
   end subroutine

   ! Adds the inner points of a level to a double-double, by Knuth's two-sum.
   subroutine ddpdd(total, terms)
      complex(wp), intent(inout) :: total
      real(wp), intent(in) :: terms(jpi, jpj)
      real(wp) :: hi, lo, x, s, taken
      integer :: i, j
      hi = real(total)
      lo = aimag(total)
      do j = 1 + halo, jpj - halo
         do i = 1 + halo, jpi - halo
            x = terms(i, j)*inner(i, j)
            s = hi + x
            taken = s - hi
            lo = ((x - taken) + (hi - (s - taken))) + lo
            hi = s + lo
            lo = lo - (hi - s)
         end do
      end do
      total = cmplx(hi, lo, wp)
   end subroutine

end module

program compare
   use, intrinsic :: iso_fortran_env, only: int64
   use hsb
   use ways
   implicit none

   type(hsb_budget) :: budget

   print '(a)', 'microseconds a step, and times as long as libhsb; medians of rounds taken in turn'
   print '(a14, a12, 2a22)', 'inner cells', 'libhsb', 'DDPDD over cells', 'columns, then DDPDD'
   call measure(362, 332, 75, 15, 1)
   call measure(40, 40, 75, 101, 5)
   call measure(2, 2, 2, 101, 200)

contains

   subroutine measure(ni, nj, nk, rounds, calls)
      integer, intent(in) :: ni, nj, nk, rounds, calls
      real(wp) :: seconds(rounds, 3), heat(2)
      complex(wp) :: sums(deep + flat, 2:3)
      integer(int64) :: start, finish, rate
      character(14) :: label
      integer :: round, way, n

      call set_up(ni, nj, nk)
      call hsb_get(budget, 'heat_J', heat(1))
      ts(:, :, :, 1, Kmm) = ts(:, :, :, 1, Kmm) + tmask
      do round = 1, rounds
         do way = 1, 3
            call system_clock(start, rate)
            do n = 1, calls
               if (way == 1) call step()
               if (way == 2) call sum_cells(sums(:, 2))
               if (way == 3) call sum_columns(sums(:, 3))
            end do
            call system_clock(finish)
            seconds(round, way) = real(finish - start, wp)/rate/calls
         end do
      end do
      call hsb_get(budget, 'heat_J', heat(2))
      if (.not. all(abs(real(sums(2, :))*1026*3991.86795711963_wp/(heat(2) - heat(1)) - 1) < 1e-12_wp)) error stop 'they differ'

      write (label, '(i0, "x", i0, "x", i0)') ni, nj, nk
      print '(a14, f12.1, 2(f14.1, f7.2, "x"))', trim(label), 1e6*median(seconds(:, 1)), &
         (1e6*median(seconds(:, way)), median(seconds(:, way)/seconds(:, 1)), way=2, 3)
      call hsb_destroy(budget)
      deallocate (e3t, ts, ssh, tmask, area, flux, cells, columns, inner)
   end subroutine

   ! All that a model does at a step, but for the call to MPI.
   subroutine step()
      character(3), parameter :: names(flat - 1) = ['emp', 'qns', 'qsr', 'sfx']
      integer(int64), pointer :: integers(:)
      real(wp) :: drift
      integer :: n
      do n = 1, size(names)
         call hsb_put(budget, names(n), flux(:, :, n))
      end do
      call hsb_step(budget, 3600.0_wp, e3t, ts, ssh, Kmm)
      call hsb_integers(budget, integers)
      call hsb_finish(budget)
      call hsb_get(budget, 'bgtemper', drift)
   end subroutine

   ! Every level but the last is wet. Land would only help libhsb, which skips it.
   subroutine set_up(ni, nj, nk)
      integer, intent(in) :: ni, nj, nk
      jpi = ni + 2*halo
      jpj = nj + 2*halo
      jpk = nk
      allocate (e3t(jpi, jpj, jpk, 2), ts(jpi, jpj, jpk, 2, 2), ssh(jpi, jpj, 2), area(jpi, jpj), flux(jpi, jpj, flat - 1))
      allocate (tmask(jpi, jpj, jpk), cells(jpi, jpj, jpk, deep), columns(jpi, jpj, deep), inner(jpi, jpj), source=1.0_wp)
      call random_number(e3t)
      call random_number(ts)
      call random_number(ssh)
      call random_number(area)
      call random_number(flux)
      tmask(:, :, jpk) = 0
      area = 1e9_wp*(1 + area)
      e3t = 50 + 10*e3t
      ts(:, :, :, 1, Kmm) = 25*ts(:, :, :, 1, Kmm)*tmask
      ts(:, :, :, 2, Kmm) = (34 + ts(:, :, :, 2, Kmm))*tmask
      e3t0 = e3t(:, :, :, Kmm)
      heat0 = e3t0*ts(:, :, :, 1, Kmm)
      salt0 = e3t0*ts(:, :, :, 2, Kmm)
      mask0 = tmask
      area0 = area
      ssh0 = ssh(:, :, Kmm)

      call hsb_create(budget, jpi, jpj, jpk, halo, 1)
      call hsb_put(budget, 'tmask', tmask)
      call hsb_put(budget, 'e1e2t', area)
      call hsb_start(budget, e3t, ts, ssh, Kmm)
      call hsb_finish(budget)
   end subroutine

   real(wp) function median(x)
      real(wp), intent(in) :: x(:)
      integer :: n
      median = minval(x, mask=[(2*count(x <= x(n)) > size(x), n=1, size(x))])
   end function

end program
