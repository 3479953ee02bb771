# Finds the CUDA Toolkit. Sets CUDA_HOME, CUDA_CPPFLAGS, CUPTI_FOLDER and REAL_CUPTI, or empties them.
AC_ARG_WITH([cuda], [AS_HELP_STRING([--with-cuda@<:@=FOLDER@:>@],
  [build the collector with this CUDA Toolkit (default: $CUDA_HOME, that of nvcc, or /usr/local/cuda)])])

AS_CASE([$with_cuda],
  [no], [cuda_places=],
  [yes|""], [nvcc_path=$(command -v nvcc)
             cuda_places="$CUDA_HOME ${nvcc_path%/bin/nvcc} /usr/local/cuda"],
  [cuda_places=$with_cuda])

CUDA_HOME= CUDA_CPPFLAGS= CUPTI_FOLDER= REAL_CUPTI=
AC_MSG_CHECKING([for CUDA 12.5 or later, with CUPTI])
cuda_saved_CPPFLAGS=$CPPFLAGS
for place in $cuda_places; do
  test -f "$place/include/cuda.h" || continue
  place=$(cd "$place" && pwd)
  library=
  for folder in "$place"/extras/CUPTI/lib64 "$place"/lib64 "$place"/lib "$place"/lib/*-linux-gnu; do
    for file in "$folder"/libcupti.so.??; do
      test -f "$file" && library=$file
    done
  done
  test -n "$library" || continue
  # As a system folder, /usr/include would come before the compiler's own and break it.
  flags=
  test "$place" = /usr || flags="-isystem $place/include"
  test -d "$place/extras/CUPTI/include" && flags="$flags -isystem $place/extras/CUPTI/include"
  CPPFLAGS="$cuda_saved_CPPFLAGS $flags"
  AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#include <cupti.h>
                                      _Static_assert(CUDA_VERSION >= 12050, "too old");]])],
                    [CUDA_HOME=$place CUDA_CPPFLAGS=$flags
                     REAL_CUPTI=$library CUPTI_FOLDER=${library%/*}])
  test -z "$CUDA_HOME" || break
done
CPPFLAGS=$cuda_saved_CPPFLAGS
AC_MSG_RESULT([${CUDA_HOME:-no; tbpoint record will not work}])
AS_IF([test -z "$CUDA_HOME" && test "${with_cuda:-no}" != no],
      [AC_MSG_ERROR([no cuda.h, cupti.h and libcupti of CUDA 12.5 or later in: $cuda_places])])

AC_SUBST([CUDA_HOME])
AC_SUBST([CUDA_CPPFLAGS])
AC_SUBST([CUPTI_FOLDER])
AC_SUBST([REAL_CUPTI])
AS_IF([test -n "$CUDA_HOME"], [have_cuda=1], [have_cuda=0])
AC_DEFINE_UNQUOTED([TBP_HAVE_CUDA], [$have_cuda], [Whether the collector is built.])
AM_CONDITIONAL([HAVE_CUDA], [test -n "$CUDA_HOME"])
AM_CONDITIONAL([CAN_TEST_CUDA], [test -n "$REAL_CUPTI" && test -x "$CUDA_HOME/bin/nvcc"])
