AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src -I$(srcdir) \
	$(UMAD_CFLAGS) $(MAD_CFLAGS) $(JSON_CFLAGS) $(ZLIB_CFLAGS) $(PCAP_CFLAGS) \
	$(SQLITE_CFLAGS) $(CMOCKA_CFLAGS)
AM_CFLAGS = -std=c11 -Wall -Wextra -Wno-missing-field-initializers
ENGINE_LIBS = libengine.a $(MAD_LIBS) $(UMAD_LIBS) $(JSON_LIBS) $(ZLIB_LIBS) $(PCAP_LIBS) \
	$(SQLITE_LIBS) -lm
ARFLAGS = cr

noinst_LIBRARIES = libengine.a

bin_PROGRAMS = ibscope
ibscope_CPPFLAGS = $(AM_CPPFLAGS) $(CURSES_CFLAGS) $(READLINE_CFLAGS)
ibscope_LDADD = $(ENGINE_LIBS) $(READLINE_LIBS) $(CURSES_LIBS)

include sources.am

dist_man_MANS = doc/ibscope.1
dist_doc_DATA = README.md CHANGELOG.md
manualdir = $(docdir)/doc
install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(manualdir)'
	$(INSTALL_DATA) $(srcdir)/doc/*.md $(srcdir)/doc/*.svg '$(DESTDIR)$(manualdir)'
uninstall-local:
	rm -rf '$(DESTDIR)$(manualdir)'

unitdir = $(prefix)/lib/systemd/system
unit_DATA = ibscope-record.service
CLEANFILES = $(unit_DATA)
ibscope-record.service: packaging/ibscope-record.service Makefile
	$(AM_V_GEN)sed 's|/usr/bin/|$(bindir)/|' '$(srcdir)/packaging/$@' >$@

dist_pkgdata_SCRIPTS = packaging/ibscope-health-check

bashdir = $(datadir)/bash-completion/completions
dist_bash_DATA = doc/completion/ibscope
zshdir = $(datadir)/zsh/site-functions
dist_zsh_DATA = doc/completion/_ibscope

# Whole folders, so that headers need no list.
EXTRA_DIST = src ui quickstart .ci .clang-format .clang-tidy .flake8 doc packaging tests

# Automake merges the build's folders into the source's.
dist-hook:
	chmod -R u+w '$(distdir)'
	find '$(distdir)' \( -name .deps -o -name .dirstamp -o -name '*.o' -o -name __pycache__ \) \
		-prune -exec rm -r {} +

include tests/tests.am
