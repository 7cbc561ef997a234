#include "job/missing_hosts.h"

#include "fabric/port.h"

void
report_missing_hosts(struct job *job, const char *missing)
{
	size_t unnamed = 0;

	if (job->fabric)
		each_node (node, job->fabric)
			unnamed +=
				node->type == NODE_CA && !node->host && !is_aggregation_node(node);
	report_note(&job->report, "not on the fabric: %s", missing);
	if (unnamed)
		report_note(&job->report, "%s adapter%s no host's name, and may belong there",
			    format_count(unnamed).text, unnamed == 1 ? " has" : "s have");
	job->report.partial = true;
}
