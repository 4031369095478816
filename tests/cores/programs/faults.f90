! Writes through a null pointer, or with an argument past the end of an array.
program faults
  implicit none
  integer, pointer :: nowhere => null()
  integer :: cells(3)

  if (command_argument_count() == 0) then
    call store(nowhere)
  else
    cells(3 + command_argument_count()) = 1
  end if
contains
  subroutine store(cell)
    integer :: cell
    cell = 1
  end subroutine store
end program faults
