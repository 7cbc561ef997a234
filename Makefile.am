AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src -I$(srcdir) \
	$(UMAD_CFLAGS) $(MAD_CFLAGS) $(JSON_CFLAGS) $(ZLIB_CFLAGS) $(PCAP_CFLAGS) $(CMOCKA_CFLAGS)
AM_CFLAGS = -std=c11
ENGINE_LIBS = libengine.a $(MAD_LIBS) $(UMAD_LIBS) $(JSON_LIBS) $(ZLIB_LIBS) $(PCAP_LIBS) -lm
ARFLAGS = cr

noinst_LIBRARIES = libengine.a
libengine_a_SOURCES = \
	src/base/clock.c src/base/clock.h \
	src/base/error.c src/base/error.h \
	src/base/file.c src/base/file.h \
	src/base/map.c src/base/map.h \
	src/base/memory.c src/base/memory.h \
	src/base/parse.c src/base/parse.h \
	src/base/text.c src/base/text.h \
	src/base/units.c src/base/units.h \
	src/mad/bits.h \
	src/mad/borrowed.c src/mad/borrowed.h \
	src/mad/field.c src/mad/field.h \
	src/mad/header.h \
	src/mad/link.c src/mad/link.h \
	src/mad/pma.c src/mad/pma.h \
	src/mad/pma_detail.c \
	src/mad/smp.h \
	src/mad/smp_node.c \
	src/mad/smp_port.c \
	src/mad/smp_tables.c \
	src/print/csv.c \
	src/print/escape.c src/print/escape.h \
	src/print/json.c src/print/json.h \
	src/print/look.h \
	src/print/plain.c \
	src/print/render.c src/print/render.h \
	src/print/report.c src/print/report.h \
	src/print/table.c src/print/table.h \
	src/print/tree.c src/print/tree.h \
	src/transport/demo.c src/transport/demo.h \
	src/transport/demo_agents.c \
	src/transport/demo_sa.c \
	src/transport/demo_traffic.c \
	src/transport/demo_world.c src/transport/demo_world.h \
	src/transport/local_port.c src/transport/local_port.h \
	src/transport/redirect.c src/transport/redirect.h \
	src/transport/request.c src/transport/request.h \
	src/transport/scheduler.c src/transport/scheduler.h \
	src/transport/trace.c src/transport/trace.h \
	src/transport/transport.h \
	src/transport/umad.c src/transport/umad.h \
	src/fabric/ask.c \
	src/fabric/blocks.c src/fabric/blocks.h \
	src/fabric/counters.c src/fabric/counters.h \
	src/fabric/discover.c src/fabric/discover.h \
	src/fabric/doubt.c src/fabric/doubt.h \
	src/fabric/event.c src/fabric/event.h \
	src/fabric/fabric.c src/fabric/fabric.h \
	src/fabric/filter.c \
	src/fabric/follow.c src/fabric/follow.h \
	src/fabric/meter.c \
	src/fabric/name_map.c src/fabric/name_map.h \
	src/fabric/names.c src/fabric/names.h \
	src/fabric/port.c src/fabric/port.h \
	src/fabric/probe.c \
	src/fabric/reach.c src/fabric/reach.h \
	src/fabric/record.c src/fabric/record.h \
	src/fabric/target.c src/fabric/target.h \
	src/fabric/traffic.c src/fabric/traffic.h \
	src/fabric/watch.c src/fabric/watch.h \
	src/store/prometheus.c src/store/prometheus.h \
	src/command/cells.c src/command/cells.h \
	src/command/command.h \
	src/command/complete.c src/command/complete.h \
	src/command/counters.c \
	src/command/events.c \
	src/command/export.c \
	src/command/help.c \
	src/command/inventory.c \
	src/command/job.c \
	src/command/options.c src/command/options.h \
	src/command/ports.c \
	src/command/session.c src/command/session.h \
	src/command/settings.c src/command/settings.h \
	src/command/show.c src/command/show.h \
	src/command/show_counters.c \
	src/command/show_entries.c \
	src/command/show_fields.c \
	src/command/show_forwarding.c \
	src/command/show_port_tables.c \
	src/command/sweep.c src/command/sweep.h \
	src/command/table.c \
	src/command/top.c src/command/top.h \
	src/command/top_ranking.c \
	src/command/top_table.c

bin_PROGRAMS = ibscope
ibscope_CPPFLAGS = $(AM_CPPFLAGS) $(CURSES_CFLAGS) $(READLINE_CFLAGS)
ibscope_LDADD = $(ENGINE_LIBS) $(READLINE_LIBS) $(CURSES_LIBS)
ibscope_SOURCES = \
	ui/actions.c \
	ui/batch.c ui/batch.h \
	ui/chrome.c \
	ui/commands.c \
	ui/complete.c \
	ui/draw.c ui/draw.h \
	ui/explorer.c ui/explorer.h \
	ui/heat_map.c ui/heat_map.h \
	ui/keyboard.c ui/keyboard.h \
	ui/keys.c ui/keys.h \
	ui/main.c \
	ui/navigate.c \
	ui/node_tree.c ui/node_tree.h \
	ui/node_tree_draw.c \
	ui/page.c ui/page.h \
	ui/pane.c ui/pane.h \
	ui/pane_bytes.c \
	ui/pane_draw.c \
	ui/pane_lines.c \
	ui/pane_marks.c \
	ui/prompt.c ui/prompt.h \
	ui/terminal.c ui/terminal.h \
	ui/theme.c ui/theme.h \
	ui/traffic_strip.c ui/traffic_strip.h \
	ui/troubles.c \
	ui/view_fabric.c ui/view_fabric.h \
	ui/view_fabric_draw.c \
	ui/view_fabric_search.c \
	ui/view_pages.c \
	ui/view_top.c

check_PROGRAMS = unit-tests
unit_tests_LDADD = $(ENGINE_LIBS) $(CMOCKA_LIBS)
unit_tests_SOURCES = \
	tests/unit/main.c \
	tests/unit/suite.h \
	tests/unit/test_meter.c \
	tests/unit/test_watch.c

dist_man_MANS = doc/ibscope.1
dist_doc_DATA = README.md
manualdir = $(docdir)/doc
dist_manual_DATA = \
	doc/architecture.md \
	doc/commands.md \
	doc/decoding.md \
	doc/diagnosis.md \
	doc/explorer.md \
	doc/explorer.svg \
	doc/from-infiniband-diags.md \
	doc/installing.md \
	doc/json.md \
	doc/snapshots.md \
	doc/tour.md \
	doc/watching.md
bashdir = $(datadir)/bash-completion/completions
dist_bash_DATA = doc/completion/ibscope
zshdir = $(datadir)/zsh/site-functions
dist_zsh_DATA = doc/completion/_ibscope

EXTRA_DIST = quickstart .ci .clang-format .clang-tidy .flake8 doc/make-picture doc/packaging tests

# Automake merges the build's folder "tests" into the source's.
dist-hook:
	chmod -R u+w '$(distdir)/tests'
	find '$(distdir)/tests' \( -name .deps -o -name .dirstamp -o -name '*.o' -o -name __pycache__ \) \
		-prune -exec rm -r {} +

# Debian's packages of pytest are for its own Python, which need not be the first on the PATH.
PYTHON = /usr/bin/python3
check-local: ibscope$(EXEEXT) $(check_PROGRAMS)
	IBSCOPE_BUILD='$(abs_builddir)' PYTHONDONTWRITEBYTECODE=1 \
		$(PYTHON) -m pytest $(srcdir)/tests $(PYTEST_FLAGS)

include src/decode/module.am
include src/store/module.am
include src/diagnose/module.am
include tests/module.am
