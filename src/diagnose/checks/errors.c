/* Error counters: which point at a bad cable, and which are the noise of any fabric. */
#include "diagnose/checks/checks.h"
#include "diagnose/checks/usual_counts.h"
#include "diagnose/hosts.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "live/agents.h"

#define STILL_RISING_US (60 * SECOND)
#define MOST_ERRORS_A_BIT 1e-12 /* the bit error rate that the specification allows */
#define ERROR_COUNTERS (COUNTER_BIT(COUNTER_COUNT) - COUNTER_BIT(COUNTER_XMIT_DISCARDS))

#define PER_BIT_ERRORS (COUNTER_BIT(COUNTER_SYMBOL_ERRORS) | COUNTER_BIT(COUNTER_RCV_ERRORS))
enum { FEW_ERRORS = 10, SPREAD_OF_RESTARTS = 10 };

/* A count stands out from `least` on, if it is also `factor` times that of the median cable. */
static const struct outlier_rule {
	enum counter counter;
	enum finding_kind kind;
	double least, factor;
	const char *noun;
} outlier_rules[] = {
	{ COUNTER_LINK_RECOVERIES, FINDING_ERRORS_HIGH, 10, 10, "link error recoveries" },
	{ COUNTER_SYMBOL_ERRORS, FINDING_ERRORS_HIGH, 100, 100, "symbol errors" },
	{ COUNTER_RCV_ERRORS, FINDING_ERRORS_HIGH, 100, 100, "receive errors" },
	{ COUNTER_LINK_INTEGRITY_ERRORS, FINDING_ERRORS_HIGH, 10, 10, "link integrity errors" },
	{ COUNTER_BUFFER_OVERRUNS, FINDING_ERRORS_HIGH, 10, 10, "buffer overruns" },
	{ COUNTER_LINK_DOWNED, FINDING_LINK_DOWNS_HIGH, 10, 10, "link-down events" },
	{ COUNTER_XMIT_DISCARDS, FINDING_DISCARDS_HIGH, 1000, 100, "discarded packets" },
	{ COUNTER_XMIT_CONSTRAINT_ERRORS, FINDING_DISCARDS_HIGH, 1000, 100,
	  "outbound partition violations" },
	{ COUNTER_RCV_CONSTRAINT_ERRORS, FINDING_DISCARDS_HIGH, 1000, 100,
	  "inbound partition violations" },
};

struct counted_port {
	struct port *port;
	double sum;
};

typedef VEC(struct counted_port) counted_list;

struct errors {
	struct usual_counts usual;
	counted_list few, old;
	cause_list causes; /* why some ports' counters could not be judged */
	size_t ports, read, read_twice;
};

static struct finding *
report(struct checkup *checkup, struct port *port, const struct reading *reading, uint32_t counters,
       struct finding *finding)
{
	struct text list = { 0 };

	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
		if (!(counters & COUNTER_BIT(counter)))
			continue;
		text_separate(&list, ", ");
		text_printf(&list, "%s %s%s", counter_name(counter),
			    format_count(reading->values[counter]).text,
			    reading->saturated & COUNTER_BIT(counter) ? " or more" : "");
		if (port->meter && port->meter->grown[counter])
			text_printf(&list, " (+%s)",
				    format_count(port->meter->grown[counter]).text);
		if (checkup->thresholds->given & COUNTER_BIT(counter))
			text_printf(&list, " (threshold %s)",
				    format_count(checkup->thresholds->most[counter]).text);
		/* Nothing could be worse than an overflowed count, once it was acknowledged. */
		if ((double)reading->values[counter] <= MOST_BELIEVABLE_ERRORS)
			finding->weight += (double)reading->values[counter];
	}
	finding_explain(&checkup->findings, finding, "%s has %s.", port_phrase(port).text,
			text_string(&list));
	text_free(&list);
	return finding_at_cable(&checkup->findings, finding, port);
}

/* Errors come in bursts, so they count as rising for a while after the last. */
static uint32_t
rising_among(const struct checkup *checkup, const struct port *port, uint32_t counters)
{
	const struct meter *meter = port->meter;
	uint32_t rising = 0;

	if (!meter)
		return 0;
	if (!fabric_has_rates(checkup->fabric))
		return meter->risen & counters;
	if (meter->errors_rose_us &&
	    fabric_now(checkup->fabric) - meter->errors_rose_us < STILL_RISING_US)
		rising = meter->risen & PHYSICAL_ERRORS;
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
		if (port_counter_rate(port, counter) > 0)
			rising |= COUNTER_BIT(counter);
	return rising & counters;
}

static double
sum_of(const uint64_t *values, uint32_t counters)
{
	double sum = 0;

	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
		sum += counters & COUNTER_BIT(counter) ? (double)values[counter] : 0;
	return sum;
}

/* Negative if unknown. */
static double
bytes_received(const struct reading *reading)
{
	return reading->present & ~reading->saturated & COUNTER_BIT(COUNTER_RCV_DATA)
		       ? (double)reading->values[COUNTER_RCV_DATA] * OCTETS_PER_DATA_UNIT
		       : -1;
}

static const char *
name_of_highest(const struct reading *reading, uint32_t counters)
{
	enum counter highest = COUNTER_COUNT;

	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
		if (counters & COUNTER_BIT(counter) &&
		    (highest == COUNTER_COUNT ||
		     reading->values[counter] > reading->values[highest]))
			highest = counter;
	return counter_name(highest);
}

/* Returns whether they made a finding. */
static bool
check_physical(struct checkup *checkup, struct port *port, const struct reading *reading,
	       uint32_t counters)
{
	struct findings *findings = &checkup->findings;
	uint32_t rising = rising_among(checkup, port, counters);
	double count = sum_of(reading->values, counters), bytes = bytes_received(reading);
	struct finding *finding;

	if (rising) {
		double rise = sum_of(port->meter->grown, rising);

		finding = finding_add(findings, FINDING_ERRORS_RISING,
				      rise > FEW_ERRORS ? SEVERITY_ERROR : SEVERITY_WARNING,
				      "physical errors are rising");
	} else if (counters & reading->saturated) {
		finding = finding_add(findings, FINDING_ERRORS_SATURATED, SEVERITY_WARNING,
				      "an error counter is saturated");
	} else if (count > MOST_BELIEVABLE_ERRORS) {
		finding = finding_add(findings, FINDING_ERRORS_HIGH, SEVERITY_WARNING,
				      "%s has overflowed", name_of_highest(reading, counters));
	} else if (count > FEW_ERRORS && bytes >= 0 && count > bytes * 8 * MOST_ERRORS_A_BIT) {
		finding = finding_add(findings, FINDING_ERRORS_HIGH, SEVERITY_WARNING,
				      "%s physical errors in %s received",
				      format_scaled(count).text, format_bytes(bytes).text);
	} else {
		return false;
	}
	report(checkup, port, reading, counters, finding);
	return true;
}

static double
link_downs_of(const struct port *port)
{
	struct reading near, far;

	port_reading(port, &near);
	port_reading(port->peer, &far);
	return (double)MAX(near.values[COUNTER_LINK_DOWNED], far.values[COUNTER_LINK_DOWNED]);
}

/* A restart takes all the links of a switch or a host down, so most have about the same count. */
static bool
has_restarted(struct checkup *checkup, const struct port *port)
{
	port_list links = { 0 };
	size_t others = 0, alike = 0;

	if (is_switch(port->node))
		each_port (link, port->node)
			vec_push(&links, link);
	else if (port->node->host)
		host_ports(checkup->fabric, port->node->host, &links);
	vec_each (link, &links) {
		if (!(*link)->peer || *link == port)
			continue;
		others++;
		alike += 2 * link_downs_of(*link) >= link_downs_of(port);
	}
	vec_free(&links);
	return alike > 1 && alike * 4 >= others * 3;
}

/* Returns the counters that made a finding. */
static uint32_t
check_outliers(struct checkup *checkup, struct port *port, const struct reading *reading,
	       uint32_t counters)
{
	struct errors *errors = checkup->state;
	enum cable_class class = cable_class_of(port);
	uint32_t reported = 0;

	/* Where the traffic is known, the bit error rate has been the judge of these. */
	if (bytes_received(reading) >= 0)
		counters &= ~PER_BIT_ERRORS;
	for (const struct outlier_rule *rule = outlier_rules;
	     rule < outlier_rules + COUNT(outlier_rules); rule++) {
		double count = (double)reading->values[rule->counter], factor = rule->factor;

		if (!(counters & COUNTER_BIT(rule->counter)) || count < rule->least)
			continue;

		double usual = usual_count(&errors->usual, class, rule->counter);

		/* What a link discards while it is down depends on the traffic of that moment. */
		if (rule->counter == COUNTER_XMIT_DISCARDS &&
		    usual_count(&errors->usual, class, COUNTER_LINK_DOWNED) > 0)
			factor *= SPREAD_OF_RESTARTS;
		if (usual < 0 || count < usual * factor)
			continue;
		if (rule->counter == COUNTER_LINK_DOWNED &&
		    usual_count(&errors->usual, CABLE_TO_HOST, COUNTER_LINK_DOWNED) > 0 &&
		    (has_restarted(checkup, port) || has_restarted(checkup, port->peer)))
			continue;
		report(checkup, port, reading, COUNTER_BIT(rule->counter),
		       finding_add(&checkup->findings, rule->kind, SEVERITY_WARNING,
				   "%s %s, where peer links typically have %s",
				   format_count((uint64_t)count).text, rule->noun,
				   usual ? format_count((uint64_t)usual).text : "none"));
		reported |= COUNTER_BIT(rule->counter);
	}
	return reported;
}

static void
check_reading(struct checkup *checkup, struct port *port, const struct reading *reading)
{
	struct errors *errors = checkup->state;
	const struct thresholds *thresholds = checkup->thresholds;
	uint32_t counted = 0;

	/* What the site tolerates is not looked at further. A stuck counter may be any higher. */
	for (enum counter counter = COUNTER_XMIT_WAIT; counter < COUNTER_COUNT; counter++)
		if (reading->values[counter] > thresholds->most[counter] ||
		    reading->saturated & PHYSICAL_ERRORS & COUNTER_BIT(counter))
			counted |= COUNTER_BIT(counter);
	/* ibdiagnet's totals may be those of its first reading. */
	if (port->meter && !fabric_has_rates(checkup->fabric))
		counted |= port->meter->risen & ~thresholds->given;
	counted &= ERROR_COUNTERS | thresholds->given;
	if (!counted)
		return;
	if (check_physical(checkup, port, reading, counted & PHYSICAL_ERRORS))
		counted &= ~PHYSICAL_ERRORS;
	if (rising_among(checkup, port, counted & COUNTER_BIT(COUNTER_XMIT_DISCARDS))) {
		report(checkup, port, reading, COUNTER_BIT(COUNTER_XMIT_DISCARDS),
		       finding_add(&checkup->findings, FINDING_DISCARDS, SEVERITY_WARNING,
				   "packets are being discarded"));
		counted &= ~COUNTER_BIT(COUNTER_XMIT_DISCARDS);
	}
	if (port->peer)
		counted &= ~check_outliers(checkup, port, reading, counted & ~thresholds->given);
	if (counted & thresholds->given)
		report(checkup, port, reading, counted & thresholds->given,
		       finding_add(&checkup->findings, FINDING_OVER_THRESHOLD, SEVERITY_WARNING,
				   "error counters above the site's thresholds"));
	else if (counted & PHYSICAL_ERRORS)
		vec_push(&errors->few,
			 (struct counted_port){ port, sum_of(reading->values, PHYSICAL_ERRORS) });
	else if (counted)
		vec_push(&errors->old,
			 (struct counted_port){ port, sum_of(reading->values, counted) });
}

static void
take_counts(struct checkup *checkup, struct node *node)
{
	struct errors *errors = checkup->state;

	each_port (port, node)
		if (is_first_end(port) && !is_aggregation_node(port->peer->node))
			usual_counts_add(&errors->usual, port);
}

static void
visit(struct checkup *checkup, struct node *node)
{
	struct errors *errors = checkup->state;
	struct reading reading;

	each_port (port, node) {
		/* Outside the scope, nothing was asked. What is at hand still serves for comparing.
		 */
		if ((!port->peer && !port_has_only_counters(checkup->fabric, port)) ||
		    (!scope_has_port(checkup->findings.scope, port) &&
		     !port_reading(port, &reading)))
			continue;

		const char *trouble = counters_trouble(checkup->fabric, port);

		if (!trouble && port_reading_is_out_of_date(checkup->fabric, port))
			trouble = "Their last reading is out of date.";
		errors->ports++;
		if (trouble)
			causes_add(&errors->causes, port, trouble);
		if (port_reading(port, &reading))
			check_reading(checkup, port, &reading);
		errors->read += !trouble && reading.present;
		errors->read_twice += !trouble && port->meter;
	}
}

static void
report_unread(struct checkup *checkup, const struct errors *errors)
{
	struct findings *findings = &checkup->findings;
	bool live = fabric_has_rates(checkup->fabric);
	size_t readable = errors->ports;

	vec_each (cause, &errors->causes) {
		readable -= cause->count;
		if (cause->count == errors->ports)
			findings_skip(findings, "errors and congestion", live, "%s",
				      live ? cause->reason : NOT_IN_FILE);
		else
			findings_skip(findings,
				      arena_printf(&findings->arena, "errors at %s port%s",
						   format_count(cause->count).text,
						   plural(cause->count)),
				      live, "%s One is %s.", cause->reason,
				      port_phrase(cause->first).text);
	}
	if (!live && errors->read_twice)
		findings_skip(findings, "congestion", false,
			      "The file does not say how far apart its two readings were.");
	else if (!live && errors->read)
		findings_skip(findings, "rising errors, flapping and congestion", false,
			      "They take two readings, and this file holds one.");
	else if (checkup->watching && errors->read_twice < readable)
		findings_skip(findings, "rising errors and congestion", false,
			      "Not run yet at %s of %s ports, whose counters are read in turn.",
			      format_count(readable - errors->read_twice).text,
			      format_count(errors->ports).text);
}

static int
compare_highest_first(const void *a, const void *b)
{
	const struct counted_port *first = a, *second = b;

	return first->sum != second->sum ? COMPARE(second->sum, first->sum)
					 : compare_by_rank(&first->port, &second->port);
}

static void
fold(struct checkup *checkup, enum finding_kind kind, counted_list *counted, const char *what)
{
	port_list ports = { 0 };

	vec_sort(counted, compare_highest_first);
	vec_each (each, counted)
		vec_push(&ports, each->port);
	findings_fold(&checkup->findings, kind, &ports, what);
	vec_free(&ports);
}

static void
conclude(struct checkup *checkup)
{
	struct errors *errors = checkup->state;
	bool has_peers =
		usual_count(&errors->usual, CABLE_BETWEEN_SWITCHES, COUNTER_LINK_DOWNED) >= 0;

	fold(checkup, FINDING_FEW_ERRORS, &errors->few, "a low count of physical errors");
	fold(checkup, FINDING_OLD_COUNTS, &errors->old,
	     has_peers ? "link-down, discard or relay counts in the normal range"
		       : "link-down, discard or relay counts, and no peer link to compare with");
	report_unread(checkup, errors);
}

static void
release(void *state)
{
	struct errors *errors = state;

	usual_counts_free(&errors->usual);
	vec_free(&errors->causes);
	vec_free(&errors->few);
	vec_free(&errors->old);
}

const struct check error_check = {
	sizeof(struct errors), { take_counts, visit }, conclude, release
};
