AC_PREREQ([2.69])
AC_INIT([tbpoint], [1.1.0])
AC_CONFIG_SRCDIR([core/base/diag.h])
AC_CONFIG_AUX_DIR([.autotools])
AC_CONFIG_MACRO_DIRS([.autotools])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

dnl Each test removes any core dump, and in the source's own folder would complain of core/.
m4_divert_text([DEFAULTS], [[rm() {
    if test "$][1 $][2" = "-f core" && test -d core; then shift 2; set -- -f "$][@"; fi
    command rm "$][@"
}]])

AC_REQUIRE_AUX_FILE([tap-driver.sh])

AC_PROG_AWK
AC_PROG_CC
AM_PROG_AR
LT_INIT([disable-static])
AC_SYS_LARGEFILE

PKG_CHECK_MODULES([DEPS], [libcbor gsl jansson inih zlib liblzma libzstd sqlite3 yajl libpcre2-8])
PKG_CHECK_MODULES([CURSES], [ncursesw])
AC_SEARCH_LIBS([csv_parse], [csv], [], [AC_MSG_ERROR([libcsv is missing (Debian: libcsv-dev)])])
AC_SEARCH_LIBS([magic_buffer], [magic], [],
               [AC_MSG_ERROR([libmagic is missing (Debian: libmagic-dev)])])
AC_SEARCH_LIBS([u8_check], [unistring], [],
               [AC_MSG_ERROR([libunistring is missing (Debian: libunistring-dev)])])
AC_SEARCH_LIBS([cplus_demangle_v3], [iberty], [],
               [AC_MSG_ERROR([libiberty is missing (Debian: libiberty-dev)])])
AC_CHECK_HEADERS([libiberty/demangle.h demangle.h], [break], [], [#define HAVE_DECL_BASENAME 1])
# Whatever is in LIBS is linked into everything, and the injected library must need only libc.
DEPS_LIBS="$DEPS_LIBS $LIBS" LIBS=
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_SEARCH_LIBS([sqrt], [m])

m4_include([collectors/cupti/cuda.m4])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

dnl The system's own comes first, since that is where packaged modules are.
AC_PATH_PROG([PYTHON], [python3], [], [/usr/bin$PATH_SEPARATOR$PATH])
AM_CONDITIONAL([HAVE_PYTHON], [test -n "$PYTHON"])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARNINGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes"
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AS_IF([test "$enable_sanitizers" = yes],
      [SANITIZERS="-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_SUBST([SANITIZERS])

AC_CONFIG_FILES([Makefile core/online/tbpoint-online.pc])
AC_OUTPUT
