#include "command/diagnose/routes_qos.h"

#include "fabric/names.h"
#include "job/cells.h"

static bool
has_one_vl(const struct credit_loop *loop)
{
	vec_each (port, &loop->ports)
		if (arbitration_vl_count(*port) != 1)
			return false;
	return true;
}

static void
add_cables(struct text *out, const struct credit_loop *loop)
{
	vec_each (port, &loop->ports) {
		text_separate(out, ", then ");
		add_cable_phrase(out, *port);
	}
}

static void
report_loop(struct findings *findings, const struct credit_loop *loop)
{
	struct finding *finding = finding_add(findings, FINDING_CREDIT_LOOP, SEVERITY_ERROR,
					      "a credit loop can deadlock the fabric");
	struct text evidence = { 0 };

	finding->place = arena_printf(&findings->arena, "%zu cables, from %s on", loop->ports.count,
				      port_phrase(loop->ports.items[0]).text);
	vec_each (port, &loop->ports) {
		finding_add_end(finding, *port);
		if ((*port)->peer)
			finding_add_end(finding, (*port)->peer);
	}
	add_cables(&evidence, loop);
	text_add(&evidence, ". There may be others. ");
	if (has_one_vl(loop)) {
		text_add(&evidence,
			 "These cables have one data VL, so no SL-to-VL mapping can help");
	} else {
		text_add(&evidence, "The SA's SLs and the SL-to-VL tables put this traffic on VL ");
		sl_add_set(&evidence, loop->vls);
	}
	finding_explain(findings, finding, "%s.", evidence.data);
	text_free(&evidence);
}

static const char *
why_undecided(const struct job *job, enum vl_verdict verdict)
{
	bool is_live = fabric_can_ask(job->fabric);

	if (verdict == VL_TOO_MANY_PATHS)
		return "learning every path's SL would load the SA too much";
	if (verdict == VL_NO_SLS)
		return is_live ? "the SA did not give the paths' SLs"
			       : "this file does not hold the paths' SLs";
	return is_live ? "some SL-to-VL tables could not be read"
		       : "this file lacks SL-to-VL tables";
}

/* It makes the answer partial: there is a loop unless something that we could not see breaks it. */
static void
skip_loops(struct job *job, struct findings *findings, const struct vl_search *search)
{
	struct text cables = { 0 };

	add_cables(&cables, search->suspect);
	findings_skip(findings, "credit loops", true,
		      "The routes have one unless VLs keep its traffic apart, as lash, dfsssp, nue "
		      "and torus-2QoS do, but %s. It would be: %s.",
		      why_undecided(job, search->verdict), cables.data);
	text_free(&cables);
}

static enum run
seek_loop(struct job *job, struct vl_search *search, struct audit *audit)
{
	if (!audit->loop.ports.count)
		return RUN_DONE;
	if (has_one_vl(&audit->loop)) {
		report_loop(&audit->findings, &audit->loop);
		return RUN_DONE;
	}
	search->forwarding = &audit->forwarding;
	search->suspect = &audit->loop;
	vl_search_advance(search, slice_begin(), &job->need);
	if (search->verdict == VL_UNDECIDED) {
		snprintf(job->progress, sizeof job->progress, "learning the paths' SLs, %s so far",
			 format_count(job->fabric->sa_paths.count).text);
		return job->need.waiting ? RUN_WAITING : RUN_BUSY;
	}
	if (search->verdict == VL_LOOP)
		report_loop(&audit->findings, &search->loop);
	else if (search->verdict != VL_NO_LOOP)
		skip_loops(job, &audit->findings, search);
	return RUN_DONE;
}

static enum run
visit_nodes(struct job *job, struct routes_qos *qos, want_fn *visit, const char *what)
{
	return read_nodes(job, &qos->progress, &job->fabric->nodes, visit, &qos->levels, what);
}

static enum run
learn_partitions(struct job *job, struct routes_qos *qos, struct forwarding *forwarding)
{
	if (!forwarding || forwarding->revision != job->fabric->revision) {
		forwarding = &qos->current;
		forwarding_renew(forwarding, job->fabric);
	}
	sl_audit_learn(&qos->levels, forwarding, qos->search.sls, &job->need);
	return job->need.waiting ? RUN_WAITING : RUN_DONE;
}

static enum run
run_stage(struct job *job, struct routes_qos *qos, struct forwarding *forwarding)
{
	switch (qos->stage) {
	case QOS_READING_TABLES:
		return visit_nodes(job, qos, sl_audit_want_tables, "QoS tables");
	case QOS_JUDGING:
		return visit_nodes(job, qos, sl_audit_judge, "QoS tables");
	case QOS_READING_KEYS:
		return visit_nodes(job, qos, sl_audit_want_keys, "P_Keys");
	case QOS_ADDING_KEYS:
		return visit_nodes(job, qos, sl_audit_add_keys, "P_Keys");
	default:
		return learn_partitions(job, qos, forwarding);
	}
}

/* Which SLs are in use matters only once some SL is found blocked. The ports are then seen again.
 */
static void
end_stage(struct routes_qos *qos)
{
	bool must_learn = !qos->levels.knows_sls &&
			  (qos->learns_always || sl_audit_has_blockage(&qos->levels));

	qos->has_failures |= qos->progress.tally.failed > 0;
	qos->progress = (struct node_progress){ 0 };
	if (qos->stage == QOS_JUDGING && !must_learn)
		qos->stage = QOS_ENDED;
	else if (qos->stage == QOS_LEARNING)
		qos->stage = QOS_READING_TABLES;
	else
		qos->stage++;
}

static enum run
advance_levels(struct job *job, struct routes_qos *qos, struct forwarding *forwarding,
	       struct findings *findings)
{
	if (!qos->levels.fabric)
		sl_audit_begin(&qos->levels, job->fabric);

	enum run result = run_stage(job, qos, forwarding);

	if (result != RUN_DONE)
		return result;
	end_stage(qos);
	if (qos->stage != QOS_ENDED)
		return RUN_BUSY;
	sl_audit_report(&qos->levels, findings);
	if (qos->has_failures)
		findings_skip(findings, "some service levels", true,
			      "Some ports did not answer for their QoS or P_Key tables.");
	return RUN_DONE;
}

enum run
routes_qos_advance(struct job *job, struct routes_qos *qos, struct audit *audit)
{
	if (qos->stage != QOS_SEEKING_LOOP)
		return advance_levels(job, qos, &audit->forwarding, &audit->findings);

	enum run result = seek_loop(job, &qos->search, audit);

	if (result != RUN_DONE)
		return result;
	end_stage(qos);
	return RUN_BUSY;
}

static bool
has_saved_tables(const struct fabric *fabric)
{
	if (fabric_can_ask(fabric))
		return false;
	each_node (node, fabric)
		if (record_has_any(node, &sl_to_vl_table))
			return true;
	return false;
}

bool
routes_qos_judge_saved(struct job *job, struct routes_qos *qos, struct findings *findings)
{
	if (qos->stage == QOS_SEEKING_LOOP && !has_saved_tables(job->fabric))
		return true;
	if (qos->stage == QOS_SEEKING_LOOP)
		end_stage(qos);
	if (advance_levels(job, qos, NULL, findings) != RUN_DONE)
		return false;
	findings->coverage.checked[CHECKED_QOS] =
		qos->levels.checked == qos->levels.ports && !sl_audit_may_miss_sls(&qos->levels);
	return true;
}

static void
fill_facts(const struct table *table, size_t index, struct row *row)
{
	const struct routes_qos *qos = table->context;

	(void)index;
	row_list(row);
	for (unsigned sl = 0; qos->levels.checked && sl < SERVICE_LEVELS; sl++)
		if (!qos->levels.knows_sls || qos->levels.in_use >> sl & 1)
			row_list_number(row, sl);
	row_number(row, qos->levels.checked);
	row_number(row, qos->levels.ports);
	row_bool(row, qos->search.verdict == VL_NO_LOOP);
}

static void
add_loop_line(struct report *report, const struct vl_search *search)
{
	struct text sls = { 0 };

	sl_add_set(&sls, search->sls);
	report_line(report, TONE_PLAIN,
		    "The routes avoid credit loops by using SL %s%s. A program that does not ask "
		    "the SA for its SL, such as NCCL, can still deadlock them.",
		    text_string(&sls),
		    search->goes_by_switches
			    ? ", going by two pairs of hosts for each pair of switches"
			    : "");
	text_free(&sls);
}

static void
add_levels_line(struct report *report, const struct sl_audit *levels)
{
	struct text line = { 0 };

	if (levels->knows_sls) {
		text_add(&line, sl_audit_may_miss_sls(levels) ? "SLs known to be in use: "
							      : "SLs in use: ");
		sl_add_set(&line, levels->in_use);
		text_add(&line, ". Their VLs and weights were checked");
	} else {
		text_add(&line, "Every SL has a VL with a weight");
	}
	if (levels->checked == levels->ports)
		text_printf(&line, " at all %s ports", format_count(levels->ports).text);
	else
		text_printf(&line, " at %s of %s ports", format_count(levels->checked).text,
			    format_count(levels->ports).text);
	if (fabric_can_ask(levels->fabric) && !levels->reads_every_port)
		text_add(&line, ", one of each kind on each switch; `save` reads them all");
	report_line(report, TONE_DIM, "%s.", line.data);
	text_free(&line);
}

void
routes_qos_report(struct report *report, const struct routes_qos *qos)
{
	static const struct column columns[] = {
		{ "sls", NULL, 0 },
		{ "ports_checked", NULL, 0 },
		{ "ports", NULL, 0 },
		{ "avoids_loops_by_sl", NULL, 0 },
	};

	if (qos->search.verdict == VL_NO_LOOP)
		add_loop_line(report, &qos->search);
	if (qos->levels.checked)
		add_levels_line(report, &qos->levels);
	report_facts(report, (struct table){ .key = "qos",
					     COLUMNS(columns),
					     .context = (void *)qos,
					     .fill = fill_facts });
	report_only_for(report, FOR_JSON);
}

void
routes_qos_free(struct routes_qos *qos)
{
	vl_search_free(&qos->search);
	sl_audit_free(&qos->levels);
	forwarding_free(&qos->current);
}
