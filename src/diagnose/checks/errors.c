/* Error counters: which point at a bad cable, and which are the noise of any fabric. */
#include "diagnose/checks/checks.h"
#include "diagnose/checks/falls.h"
#include "diagnose/checks/usual_counts.h"
#include "diagnose/hosts.h"
#include "diagnose/incidents/incident_words.h"
#include "diagnose/physical_errors.h"
#include "fabric/names.h"
#include "fabric/past.h"
#include "fabric/port.h"
#include "live/agents.h"
#include "store/recording/replay_drops.h"

#define STILL_RISING_US (60 * SECOND)
#define ERROR_COUNTERS (COUNTER_BIT(COUNTER_COUNT) - COUNTER_BIT(COUNTER_XMIT_DISCARDS))

#define PER_BIT_ERRORS (COUNTER_BIT(COUNTER_SYMBOL_ERRORS) | COUNTER_BIT(COUNTER_RCV_ERRORS))
enum { SPREAD_OF_RESTARTS = 10, HOST_RESTARTS_TOLERATED = 100 };

/*
 * A count stands out from `least` on, if it is also `factor` times that of the median cable. From
 * `ceiling` on, or once it is saturated, no peer excuses it.
 */
static const struct count_rule {
	enum counter counter;
	enum finding_kind kind;
	double least, factor, ceiling;
	const char *noun;
} count_rules[] = {
	{ COUNTER_LINK_RECOVERIES, FINDING_ERRORS_HIGH, 10, 10, 100, "link error recoveries" },
	{ COUNTER_SYMBOL_ERRORS, FINDING_ERRORS_HIGH, 100, 100, 1e4, "symbol errors" },
	{ COUNTER_RCV_ERRORS, FINDING_ERRORS_HIGH, 100, 100, 1e4, "receive errors" },
	{ COUNTER_LINK_INTEGRITY_ERRORS, FINDING_ERRORS_HIGH, 10, 10, 15, "link integrity errors" },
	{ COUNTER_BUFFER_OVERRUNS, FINDING_ERRORS_HIGH, 10, 10, 15, "buffer overruns" },
	{ COUNTER_LINK_DOWNED, FINDING_LINK_DOWNS_HIGH, 10, 10, 100, "link-down events" },
	{ COUNTER_XMIT_DISCARDS, FINDING_DISCARDS_HIGH, 1000, 100, 1e6, "discarded packets" },
	{ COUNTER_XMIT_CONSTRAINT_ERRORS, FINDING_DISCARDS_HIGH, 1000, 100, 1e6,
	  "outbound partition violations" },
	{ COUNTER_RCV_CONSTRAINT_ERRORS, FINDING_DISCARDS_HIGH, 1000, 100, 1e6,
	  "inbound partition violations" },
	{ COUNTER_VL15_DROPPED, FINDING_DISCARDS_HIGH, 1000, 100, 1e6,
	  "dropped management packets" },
};

/* What a rise means, for the counters of lost packets. The first that applies names the finding. */
static const struct loss_rule {
	uint32_t counters;
	const char *what, *cause;
} loss_rules[] = {
	{ COUNTER_BIT(COUNTER_XMIT_DISCARDS), "packets are being discarded", NULL },
	{ COUNTER_BIT(COUNTER_VL15_DROPPED) | COUNTER_BIT(COUNTER_QP1_DROPPED),
	  "management packets are being dropped",
	  "The SM or a monitor sends them faster than this node takes them." },
	{ COUNTER_BIT(COUNTER_XMIT_CONSTRAINT_ERRORS) | COUNTER_BIT(COUNTER_RCV_CONSTRAINT_ERRORS),
	  "packets are being dropped for their partition",
	  "A sender uses a P_Key that this port does not have: see `partitions`." },
	{ COUNTER_BIT(COUNTER_RELAY_ERRORS), "packets that cannot be forwarded are being dropped",
	  "They are for a LID that is gone, or that has no route." },
	{ COUNTER_BIT(COUNTER_REMOTE_PHYSICAL_ERRORS), "damaged packets are arriving",
	  "A link earlier on their path damaged them." },
};

struct counted_port {
	struct port *port;
	double sum;
};

typedef VEC(struct counted_port) counted_list;

struct errors {
	struct usual_counts usual;
	counted_list few, old;
	cause_list causes;  /* why some ports' counters could not be judged */
	bool any_has_risen; /* of the counts that made no finding */
	size_t ports, read, read_twice;
};

static void
add_rise(struct text *out, const struct fabric *fabric, uint64_t rise)
{
	text_printf(out, " (+%s", format_count(rise).text);
	if (fabric_has_span(fabric))
		text_printf(out, " since %s", format_date(fabric->baseline_us).text);
	text_add(out, ")");
}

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
			add_rise(&list, checkup->fabric, port->meter->grown[counter]);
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

static bool
had_drops_lately(const struct checkup *checkup, const struct port *port)
{
	struct recording *recording = recording_of(checkup->fabric);
	int64_t rose_us = recording ? recording_drops_rose_us(recording, port, STILL_RISING_US)
				    : port->meter->drops_rose_us;

	return rose_us && fabric_now(checkup->fabric) - rose_us < STILL_RISING_US;
}

/* Errors come in bursts, so they count as rising for a while after the last. */
static uint32_t
rising_among(const struct checkup *checkup, const struct port *port, uint32_t counters)
{
	const struct meter *meter = port->meter;
	uint32_t rising = 0;

	if (!meter)
		return 0;
	if (!fabric_has_rates(checkup->fabric) || fabric_has_span(checkup->fabric))
		return meter->risen & counters;
	if (meter->errors_rose_us &&
	    fabric_now(checkup->fabric) - meter->errors_rose_us < STILL_RISING_US)
		rising = meter->risen & PHYSICAL_ERRORS;
	if (meter->risen & counters & UNUSUAL_DROPS && had_drops_lately(checkup, port))
		rising |= meter->risen & UNUSUAL_DROPS;
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
		if (port_counter_rate(port, counter) > 0)
			rising |= COUNTER_BIT(counter);
	return rising & counters;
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
	enum error_verdict verdict = physical_errors_judge(reading, counters);
	struct finding *finding;

	if (rising) {
		double rise = counts_sum(port->meter->grown, rising);

		finding = finding_add(
			findings, FINDING_ERRORS_RISING,
			rise > FEW_ERRORS ? SEVERITY_ERROR : SEVERITY_WARNING, "physical errors %s",
			fabric_has_span(checkup->fabric) ? "have risen" : "are rising");
	} else if (verdict == ERRORS_SATURATED) {
		finding = finding_add(findings, FINDING_ERRORS_SATURATED, SEVERITY_WARNING,
				      "an error counter is saturated");
	} else if (verdict == ERRORS_OVERFLOWED) {
		finding = finding_add(findings, FINDING_ERRORS_HIGH, SEVERITY_WARNING,
				      "%s has overflowed", name_of_highest(reading, counters));
	} else if (verdict == ERRORS_OVER_BIT_RATE) {
		finding = finding_add(findings, FINDING_ERRORS_HIGH, SEVERITY_WARNING,
				      "%s physical errors in %s received",
				      format_scaled(counts_sum(reading->values, counters)).text,
				      format_bytes(bytes_received(reading)).text);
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
		if (2 * link_downs_of(*link) >= link_downs_of(port))
			alike++;
	}
	vec_free(&links);

	bool are_three_quarters = alike * 4 >= others * 3;

	return alike > 1 && are_three_quarters;
}

/* Negative if the port has no peer links that were read. */
static double
usual_for(struct errors *errors, const struct port *port, enum counter counter)
{
	return port->peer ? usual_count(&errors->usual, cable_class_of(port), counter) : -1;
}

static bool
stands_out(struct checkup *checkup, const struct port *port, const struct count_rule *rule,
	   double count)
{
	struct errors *errors = checkup->state;
	double usual = usual_for(errors, port, rule->counter), factor = rule->factor;

	if (count < rule->least || usual < 0)
		return false;
	/* What a link discards while it is down depends on the traffic of that moment. */
	if (rule->counter == COUNTER_XMIT_DISCARDS &&
	    usual_for(errors, port, COUNTER_LINK_DOWNED) > 0)
		factor *= SPREAD_OF_RESTARTS;
	if (count < usual * factor)
		return false;
	return rule->counter != COUNTER_LINK_DOWNED ||
	       usual_count(&errors->usual, CABLE_TO_HOST, COUNTER_LINK_DOWNED) <= 0 ||
	       !(has_restarted(checkup, port) || has_restarted(checkup, port->peer));
}

static double
ceiling_for(struct errors *errors, const struct port *port, const struct count_rule *rule)
{
	bool is_between_switches = port->peer && cable_class_of(port) == CABLE_BETWEEN_SWITCHES;

	if (rule->counter == COUNTER_LINK_DOWNED && !is_between_switches)
		return rule->ceiling + HOST_RESTARTS_TOLERATED;
	/* Only peers can show that many physical errors are usual here. */
	if (rule->kind == FINDING_ERRORS_HIGH && usual_for(errors, port, rule->counter) < 0)
		return rule->least;
	return rule->ceiling;
}

/* Returns the counters that made a finding. */
static uint32_t
check_totals(struct checkup *checkup, struct port *port, const struct reading *reading,
	     uint32_t counters)
{
	struct errors *errors = checkup->state;
	struct findings *findings = &checkup->findings;
	uint32_t reported = 0;

	/* Where the traffic is known, the bit error rate has been the judge of these. */
	if (bytes_received(reading) >= 0)
		counters &= ~PER_BIT_ERRORS;
	for (const struct count_rule *rule = count_rules; rule < count_rules + COUNT(count_rules);
	     rule++) {
		uint64_t count = reading->values[rule->counter];
		uint32_t bit = COUNTER_BIT(rule->counter);
		struct finding *finding;

		if (!(counters & bit))
			continue;

		double usual = usual_for(errors, port, rule->counter);

		if (stands_out(checkup, port, rule, (double)count))
			finding = finding_add(findings, rule->kind, SEVERITY_WARNING,
					      "%s %s, where peer links typically have %s",
					      format_count(count).text, rule->noun,
					      usual ? format_count((uint64_t)usual).text : "none");
		else if (reading->saturated & bit)
			finding = finding_add(findings, rule->kind, SEVERITY_WARNING,
					      "%s %s or more, which fills the counter",
					      format_count(count).text, rule->noun);
		else if ((double)count >= ceiling_for(errors, port, rule))
			finding = finding_add(
				findings, rule->kind, SEVERITY_WARNING,
				"%s %s, where the limit is %s", format_count(count).text,
				rule->noun,
				format_count((uint64_t)ceiling_for(errors, port, rule)).text);
		else
			continue;
		report(checkup, port, reading, bit, finding);
		reported |= bit;
	}
	return reported;
}

/*
 * Packets for a switch or host that has gone, our own among them, are dropped where they enter
 * the fabric, and those that waited for it at its own links. That is no fault of those ports.
 */
static uint32_t
explained_by_outage(const struct checkup *checkup, const struct port *port)
{
	if (!checkup->fresh_outage)
		return 0;
	if (falls_is_starting(checkup, port->node) ||
	    (port->peer && falls_is_starting(checkup, port->peer->node)))
		return COUNTER_BIT(COUNTER_RELAY_ERRORS) | COUNTER_BIT(COUNTER_XMIT_DISCARDS);
	return COUNTER_BIT(COUNTER_RELAY_ERRORS);
}

/* Returns the counters that made a finding. */
static uint32_t
check_losses(struct checkup *checkup, struct port *port, const struct reading *reading,
	     uint32_t counters)
{
	uint32_t rising = rising_among(checkup, port,
				       counters & ERROR_COUNTERS & ~PHYSICAL_ERRORS &
					       ~COUNTER_BIT(COUNTER_LINK_DOWNED));
	bool is_explained = !(rising & ~explained_by_outage(checkup, port));
	struct finding *finding = NULL;

	for (const struct loss_rule *rule = loss_rules; rule < loss_rules + COUNT(loss_rules);
	     rule++) {
		if (!(rising & rule->counters))
			continue;
		if (!finding)
			finding = finding_add(&checkup->findings, FINDING_DISCARDS,
					      is_explained ? SEVERITY_NOTE : SEVERITY_WARNING, "%s",
					      rule->what);
		if (rule->cause)
			finding_explain(&checkup->findings, finding, "%s", rule->cause);
	}
	if (finding && is_explained)
		finding_explain(&checkup->findings, finding,
				"The outage of %s may account for that.",
				incident_device_name(checkup->fresh_outage));
	if (finding)
		report(checkup, port, reading, rising, finding);
	return rising;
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

	size_t findings_before = checkup->findings.list.count;

	if (check_physical(checkup, port, reading, counted & PHYSICAL_ERRORS))
		counted &= ~PHYSICAL_ERRORS;
	counted &= ~check_losses(checkup, port, reading, counted);
	counted &= ~check_totals(checkup, port, reading, counted & ~thresholds->given);
	if (counted & thresholds->given)
		report(checkup, port, reading, counted & thresholds->given,
		       finding_add(&checkup->findings, FINDING_OVER_THRESHOLD, SEVERITY_WARNING,
				   "error counters above the site's thresholds"));
	/* The notes list all of a port's counts, and would call those of its finding low. */
	if (checkup->findings.list.count > findings_before)
		return;
	errors->any_has_risen |= port->meter && counted & port->meter->risen;
	if (counted & PHYSICAL_ERRORS)
		vec_push(&errors->few, (struct counted_port){ port, counts_sum(reading->values,
									       PHYSICAL_ERRORS) });
	else
		vec_push(&errors->old,
			 (struct counted_port){ port, counts_sum(reading->values, counted) });
}

static void
take_counts(struct checkup *checkup, struct node *node)
{
	struct errors *errors = checkup->state;

	each_port (port, node)
		if (is_first_end(port) && !is_aggregation_node(port->peer->node))
			usual_counts_add(&errors->usual, checkup->fabric, port);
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
		/* A device that is starting is no more to be read than one that is off. */
		if (trouble && port->peer &&
		    (falls_is_starting(checkup, node) ||
		     falls_is_starting(checkup, port->peer->node)))
			continue;
		errors->ports++;
		if (trouble)
			causes_add(&errors->causes, port, trouble);
		if (port_reading(port, &reading))
			check_reading(checkup, port, &reading);
		if (!trouble && reading.present)
			errors->read++;
		if (!trouble && port->meter)
			errors->read_twice++;
	}
}

static void
report_unread(struct checkup *checkup, const struct errors *errors)
{
	struct findings *findings = &checkup->findings;
	bool live = fabric_has_rates(checkup->fabric);
	size_t readable = errors->ports;

	vec_each (cause, &errors->causes) {
		/* A snapshot keeps the silence of an agent. */
		bool was_asked = live || port_agent_is_silent(cause->first);

		readable -= cause->count;
		if (cause->count == errors->ports)
			findings_skip(findings, "errors and congestion", was_asked, "%s",
				      was_asked ? cause->reason : NOT_IN_FILE);
		else
			findings_skip(findings,
				      arena_printf(&findings->arena, "errors at %s port%s",
						   format_count(cause->count).text,
						   plural(cause->count)),
				      was_asked, "%s One is %s.", cause->reason,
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

	if (first->sum != second->sum)
		return COMPARE(second->sum, first->sum);
	return compare_by_rank(&first->port, &second->port);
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
	const char *old = "link-down, discard or relay counts in the normal range";

	if (errors->any_has_risen)
		old = "link-down, discard or relay counts, some of which rose earlier";
	else if (usual_count(&errors->usual, CABLE_BETWEEN_SWITCHES, COUNTER_LINK_DOWNED) < 0)
		old = "link-down, discard or relay counts, and no peer link to compare with";
	fold(checkup, FINDING_FEW_ERRORS, &errors->few, "a low count of physical errors");
	fold(checkup, FINDING_OLD_COUNTS, &errors->old, old);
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
