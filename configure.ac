AC_INIT([icelatch], [0.2.0])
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
   libmicrohttpd libsystemd libcurl avro-c zlib libzstd snappy gnutls libsasl2 krb5 krb5-gssapi
   libpq >= 14 libcrypto cjose])
# The libraries' headers are not ours to keep free of warnings.
DEPENDENCIES_CFLAGS=`echo " $DEPENDENCIES_CFLAGS" | sed 's/ -I/ -isystem /g'`

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings fatal])])
WARNING_CFLAGS="-Wall -Wextra -Wno-unused-parameter -Wshadow -Wmissing-prototypes -Wvla"
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

AC_ARG_ENABLE([thread-sanitizer],
  [AS_HELP_STRING([--enable-thread-sanitizer], [build for the tests under ThreadSanitizer])])
AM_CONDITIONAL([THREAD_SANITIZER], [test "$enable_thread_sanitizer" = yes])
AS_IF([test "$enable_thread_sanitizer" = yes], [CFLAGS="$CFLAGS -fsanitize=thread"])

# HARDEN(VARIABLE, FLAGS) adds the flags if a program builds with them and gets no warning. They
# come before the user's, which therefore win.
AC_DEFUN([HARDEN], [
  AC_MSG_CHECKING([whether $CC takes $2])
  user_cflags=$CFLAGS
  CFLAGS="-Werror $HARDENING_CFLAGS $HARDENING_LDFLAGS $2 $CFLAGS"
  AC_LINK_IFELSE([AC_LANG_SOURCE([[#include <string.h>
      int main(void) { return (int)strlen(""); }]])],
    [$1="$$1 $2"; AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])])
  CFLAGS=$user_cflags])

AC_ARG_ENABLE([hardening],
  [AS_HELP_STRING([--disable-hardening], [leave hardening to the compiler's defaults and CFLAGS])])
AS_IF([test "$enable_hardening" != no], [
  HARDEN([HARDENING_CFLAGS], [-fPIE])
  HARDEN([HARDENING_CFLAGS], [-fstack-protector-strong])
  HARDEN([HARDENING_CFLAGS], [-fstack-clash-protection])
  HARDEN([HARDENING_CFLAGS], [-fcf-protection])
  HARDEN([HARDENING_CFLAGS], [-Wformat -Werror=format-security])
  HARDEN([HARDENING_LDFLAGS], [-pie])
  HARDEN([HARDENING_LDFLAGS], [-Wl,-z,relro,-z,now])
  HARDEN([HARDENING_LDFLAGS], [-Wl,-z,noexecstack])
  # Fortified functions need the optimiser, and hide their calls from the sanitizers.
  AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#ifndef __OPTIMIZE__
      #error
      #endif
      int optimised;]])],
    [AS_CASE(["$CPPFLAGS $CFLAGS"], [*-fsanitize=*|*_FORTIFY_SOURCE*], [], [
      HARDEN([HARDENING_CFLAGS], [-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=3])
      AS_CASE([$HARDENING_CFLAGS], [*_FORTIFY_SOURCE*], [],
        [HARDEN([HARDENING_CFLAGS], [-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2])])])])])
AC_SUBST([HARDENING_CFLAGS])
AC_SUBST([HARDENING_LDFLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
