AC_INIT([icelatch], [0.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AM_PATH_PYTHON([3.8])
AC_PATH_PROG([THRIFT], [thrift])
AS_IF([test -z "$THRIFT"], [AC_MSG_ERROR([thrift was not found; install thrift-compiler])])

PKG_CHECK_MODULES([DEPENDENCIES],
  [glib-2.0 >= 2.72 gio-2.0 thrift_c_glib mysqlclient sqlite3 >= 3.35 jansson expat
   libmicrohttpd libsystemd libcurl avro-c zlib libzstd snappy])
# The libraries' headers are not ours to keep free of warnings.
DEPENDENCIES_CFLAGS=`echo " $DEPENDENCIES_CFLAGS" | sed 's/ -I/ -isystem /g'`

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings fatal])])
WARNING_CFLAGS="-Wall -Wextra -Wno-unused-parameter -Wshadow -Wmissing-prototypes -Wvla"
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
