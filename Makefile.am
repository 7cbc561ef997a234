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
	src/base/slice.h \
	src/base/text.c src/base/text.h \
	src/base/units.c src/base/units.h \
	src/mad/bits.h \
	src/mad/borrowed.c src/mad/borrowed.h \
	src/mad/catalog.c src/mad/catalog.h \
	src/mad/cm_payloads.c \
	src/mad/congestion_payloads.c \
	src/mad/families.h \
	src/mad/field.c src/mad/field.h \
	src/mad/header.h \
	src/mad/headers.c \
	src/mad/link.c src/mad/link.h \
	src/mad/notice.c \
	src/mad/omni_path_payloads.c \
	src/mad/pma.c src/mad/pma.h \
	src/mad/pma_detail.c \
	src/mad/pma_payloads.c \
	src/mad/sa_payloads.c \
	src/mad/smp.h \
	src/mad/smp_node.c \
	src/mad/smp_payloads.c \
	src/mad/smp_port.c \
	src/mad/smp_tables.c \
	src/mad/vendor_payloads.c \
	src/print/csv.c \
	src/print/escape.c src/print/escape.h \
	src/print/json.c src/print/json.h \
	src/print/look.h \
	src/print/plain.c \
	src/print/render.c src/print/render.h \
	src/print/report.c src/print/report.h \
	src/print/table.c src/print/table.h \
	src/print/tree.c src/print/tree.h \
	src/decode/assemble.c \
	src/decode/capture.c src/decode/capture.h \
	src/decode/clean.c src/decode/clean.h \
	src/decode/decoder.h \
	src/decode/dump.c src/decode/dump.h \
	src/decode/encode.c src/decode/encode.h \
	src/decode/feed.c src/decode/feed.h \
	src/decode/frame.c src/decode/frame.h \
	src/decode/guess.c \
	src/decode/literal.c src/decode/literal.h \
	src/decode/logged.c src/decode/logged.h \
	src/decode/mad.c src/decode/mad.h \
	src/decode/paste.c src/decode/paste.h \
	src/decode/payload.c \
	src/decode/records.c \
	src/decode/row.c src/decode/row.h \
	src/decode/slip.c src/decode/slip.h \
	src/decode/summary.c \
	src/decode/token.c src/decode/token.h \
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
	src/fabric/sa.c src/fabric/sa.h \
	src/fabric/target.c src/fabric/target.h \
	src/fabric/traffic.c src/fabric/traffic.h \
	src/fabric/watch.c src/fabric/watch.h \
	src/store/db_csv.c src/store/db_csv.h \
	src/store/db_csv_sections.c \
	src/store/export_ibnetdiscover.c src/store/export_ibnetdiscover.h \
	src/store/forwarding_text.c \
	src/store/import.c src/store/import.h \
	src/store/limits.h \
	src/store/open.c src/store/open.h \
	src/store/port_list.c \
	src/store/prometheus.c src/store/prometheus.h \
	src/store/scan.c src/store/scan.h \
	src/store/sketch.c src/store/sketch.h \
	src/store/snapshot.h \
	src/store/snapshot_format.h \
	src/store/snapshot_read.c \
	src/store/snapshot_write.c \
	src/store/topology_text.c \
	src/diagnose/audit.c src/diagnose/audit.h \
	src/diagnose/audit_dead_ends.c \
	src/diagnose/audit_uplinks.c \
	src/diagnose/check_congestion.c \
	src/diagnose/check_errors.c \
	src/diagnose/check_hosts.c \
	src/diagnose/check_identity.c \
	src/diagnose/check_links.c \
	src/diagnose/check_managers.c \
	src/diagnose/check_rates.c \
	src/diagnose/check_uplinks.c \
	src/diagnose/checks.h \
	src/diagnose/checkup.c src/diagnose/checkup.h \
	src/diagnose/credit_loop.c src/diagnose/credit_loop.h \
	src/diagnose/diff.c src/diagnose/diff.h \
	src/diagnose/diff_cables.c \
	src/diagnose/diff_contents.c \
	src/diagnose/diff_findings.c src/diagnose/diff_findings.h \
	src/diagnose/diff_nodes.c \
	src/diagnose/diff_parts.h \
	src/diagnose/finding.c src/diagnose/finding.h \
	src/diagnose/finding_words.c \
	src/diagnose/forwarding.c src/diagnose/forwarding.h \
	src/diagnose/hosts.c src/diagnose/hosts.h \
	src/diagnose/impact.c src/diagnose/impact.h \
	src/diagnose/managers.c src/diagnose/managers.h \
	src/diagnose/multicast.c src/diagnose/multicast.h \
	src/diagnose/partitions.c src/diagnose/partitions.h \
	src/diagnose/path.c src/diagnose/path.h \
	src/diagnose/thresholds.c src/diagnose/thresholds.h \
	src/diagnose/tiers.c src/diagnose/tiers.h \
	src/command/cells.c src/command/cells.h \
	src/command/command.h \
	src/command/complete.c src/command/complete.h \
	src/command/counters.c \
	src/command/decode.c src/command/decode.h \
	src/command/decode_list.c \
	src/command/diagnosing.c src/command/diagnosing.h \
	src/command/diff.c \
	src/command/encode.c \
	src/command/events.c \
	src/command/export.c \
	src/command/export_dot.c src/command/export_dot.h \
	src/command/findings_table.c \
	src/command/gather.c src/command/gather.h \
	src/command/help.c \
	src/command/impact.c \
	src/command/inventory.c \
	src/command/job.c \
	src/command/managers.c \
	src/command/multicast.c \
	src/command/options.c src/command/options.h \
	src/command/partitions.c \
	src/command/ports.c \
	src/command/problems.c src/command/problems.h \
	src/command/route.c src/command/route.h \
	src/command/route_table.c \
	src/command/routes.c \
	src/command/save.c \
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
	src/command/top_table.c \
	src/command/trace.c src/command/trace.h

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
	doc/performance.md \
	doc/sending.md \
	doc/snapshots.md \
	doc/tour.md \
	doc/watching.md
bashdir = $(datadir)/bash-completion/completions
dist_bash_DATA = doc/completion/ibscope
zshdir = $(datadir)/zsh/site-functions
dist_zsh_DATA = doc/completion/_ibscope

EXTRA_DIST = quickstart .ci .clang-format .clang-tidy .flake8 doc/make-picture doc/packaging tests

include tests/tests.am
