AC_INIT([ibscope], [0.2.0])
AC_CONFIG_SRCDIR([ui/main.c])
AC_CONFIG_AUX_DIR([.autotools])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_SYS_LARGEFILE

dnl IBSCOPE_LIBRARY(VARIABLE, pkg-config name, Debian package, Fedora package)
missing=
AC_DEFUN([IBSCOPE_LIBRARY], [PKG_CHECK_MODULES([$1], [$2], [], [missing="$missing
  $2: install $3 (apt) or $4 (dnf)"])])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"],
      [AC_MSG_ERROR([pkg-config is missing: install pkg-config (apt) or pkgconf (dnf)])])
IBSCOPE_LIBRARY([UMAD], [libibumad], [libibumad-dev], [rdma-core-devel])
IBSCOPE_LIBRARY([MAD], [libibmad], [libibmad-dev], [rdma-core-devel])
IBSCOPE_LIBRARY([JSON], [json-c >= 0.13], [libjson-c-dev], [json-c-devel])
IBSCOPE_LIBRARY([ZLIB], [zlib], [zlib1g-dev], [zlib-devel])
IBSCOPE_LIBRARY([SQLITE], [sqlite3 >= 3.26], [libsqlite3-dev], [sqlite-devel])
IBSCOPE_LIBRARY([PCAP], [libpcap], [libpcap-dev], [libpcap-devel])
IBSCOPE_LIBRARY([CURSES], [ncursesw], [libncurses-dev], [ncurses-devel])
dnl Before version 8, readline has no pkg-config file.
AC_CHECK_LIB([readline], [rl_callback_sigcleanup], [AC_SUBST([READLINE_LIBS], [-lreadline])],
	     [missing="$missing
  readline: install libreadline-dev (apt) or readline-devel (dnf)"], [$CURSES_LIBS])
AS_IF([test -n "$missing"], [AC_MSG_ERROR([libraries are missing:$missing])])

dnl Only the tests need cmocka, and they fail to link without it.
PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [CMOCKA_LIBS=-lcmocka])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
