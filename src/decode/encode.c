#include "decode/encode.h"

#include <arpa/inet.h>
#include <string.h>
#include <strings.h>

#include "base/parse.h"
#include "decode/mad.h"
#include "mad/bits.h"

enum { MOST_NAMES_SUGGESTED = 6, MASK_BITS = 64 };

/* How well a field fits a name, worst first. */
enum fit { NO_FIT, LOOSE_IN_HEADER, LOOSE_IN_PAYLOAD, EXACT_IN_HEADER, EXACT_IN_PAYLOAD };

struct encoder {
	struct encoded *mad;
	const struct mad_class *class;
	const struct payload *payload; /* or NULL */
	size_t data_at;
	struct tree tree; /* of the bytes so far */
	bool hops_given;
	bool is_query; /* each field that is set also sets its bit of the component mask */
	struct error *err;
};

static bool
find_method(const struct mad_class *class, const char *word, uint64_t *method)
{
	if (parse_number(word, UINT8_MAX, method))
		return true;
	for (*method = 0; *method <= UINT8_MAX; ++*method) {
		const char *name = method_name(class, (uint8_t)*method);

		if (name && same_name(word, name, strlen(name)))
			return true;
	}
	return false;
}

static bool
find_attribute(struct encoder *e, const char *word, uint64_t *id)
{
	if (parse_number(word, UINT16_MAX, id)) {
		e->payload = class_payload(e->class, (uint16_t)*id);
		return true;
	}
	e->payload = class_payload_named(e->class, word);
	if (e->payload) {
		*id = payload_head(e->payload)->id;
		return true;
	}
	for (*id = 0; *id <= UINT8_MAX; ++*id) {
		const char *name = attribute_name(e->class, (uint16_t)*id);

		if (name && same_name(word, name, strlen(name)))
			return true;
	}
	return false;
}

static void
fill_defaults(struct encoder *e)
{
	uint8_t *mad = e->mad->bytes;
	const struct mad_class *class = e->class;
	unsigned lid_size = class->base_version == BASE_OMNI_PATH ? 4 : 2;

	mad[0] = class->base_version;
	mad[2] = class->version;
	if (class->paths_at) {
		memset(mad + BIT_OF(SMP_DR_SLID) / 8, 0xff, 2 * (size_t)lid_size);
		bits_set(mad, MAD_STATUS_WORD, mad[3] & METHOD_RESPONSE ? STATUS_RETURNING : 0);
	}
	if (class->oui)
		bits_set(mad, VENDOR_OUI, class->oui);
	if (class->data_at == SA_DATA_AT && e->payload && mad[3] & METHOD_RESPONSE)
		bits_set(mad, SA_ATTRIBUTE_OFFSET, (payload_head(e->payload)->size + 7U) / 8);
}

static bool
start(struct encoder *e, const char *class_word, const char *method_word,
      const char *attribute_word)
{
	uint64_t method, id;
	uint8_t number;

	e->class = class_named(class_word, &number);
	if (!e->class)
		return fail(e->err, ERROR_INPUT,
			    "no class is called \"%s\"; try smp, dr, sa, pma, cm, cc or a number",
			    class_word);
	if (!find_method(e->class, method_word, &method))
		return fail(e->err, ERROR_INPUT,
			    "the class has no method \"%s\"; try get, set, getresp or a number",
			    method_word);
	if (!find_attribute(e, attribute_word, &id))
		return fail(e->err, ERROR_INPUT,
			    "the class has no attribute \"%s\"; give its number", attribute_word);
	*e->mad = (struct encoded){ { 0, number, 0, (uint8_t)method }, OMNI_PATH_MAD_SIZE };
	if (e->class->base_version != BASE_OMNI_PATH)
		e->mad->size = MAD_SIZE;
	e->data_at = payload_offset(e->class, e->payload);
	bits_set(e->mad->bytes, MAD_ATTRIBUTE, id);
	fill_defaults(e);
	return true;
}

/* `name` is "Name" or "Group.Name". */
static enum fit
fit_of(const struct encoder *e, const struct item *item, const char *name)
{
	static const char *const short_names[][2] = {
		{ "modifier", "AttributeModifier" },
		{ "mod", "AttributeModifier" },
		{ "tid", "TransactionID" },
		{ "path", "InitialPath" },
	};
	const char *dot = strrchr(name, '.');

	if (item->kind != ITEM_FIELD ||
	    (dot && !same_name(item->group, name, (size_t)(dot - name))))
		return NO_FIT;
	if (dot)
		name = dot + 1;
	for (size_t i = 0; i < COUNT(short_names); i++)
		if (!strcasecmp(name, short_names[i][0]) && !strcmp(item->name, short_names[i][1]))
			return LOOSE_IN_HEADER;
	if (!same_name(item->name, name, strlen(name)))
		return NO_FIT;

	bool in_payload = item->bit >= e->data_at * 8 && item->field->show != SHOW_PATH;

	if (!strcasecmp(item->name, name))
		return in_payload ? EXACT_IN_PAYLOAD : EXACT_IN_HEADER;
	return in_payload ? LOOSE_IN_PAYLOAD : LOOSE_IN_HEADER;
}

static void
list_fields(struct encoder *e)
{
	decode_found(&e->tree, &(struct found){ e->mad->bytes, e->mad->size, .payload = e->payload,
						.every_field = true });
}

static const struct item *
find_field(struct encoder *e, const char *name)
{
	const struct item *best = NULL;
	enum fit best_fit = NO_FIT;

	list_fields(e);
	vec_each (item, &e->tree.items) {
		enum fit fit = fit_of(e, item, name);

		if (fit > best_fit) {
			best = item;
			best_fit = fit;
		}
	}
	return best;
}

static const struct name *
find_name(const struct name *names, const char *word, size_t length)
{
	for (; names && names->name; names++)
		if (same_name(names->name, word, length))
			return names;
	return NULL;
}

/* "IsSM,IsTrapSupported", or "1X or 4X". */
static bool
parse_flags(const struct name *names, const char *words, uint64_t *value)
{
	static const char separators[] = ",|+ ";

	*value = 0;
	for (words += strspn(words, separators); *words; words += strspn(words, separators)) {
		size_t length = strcspn(words, separators);
		const struct name *bit = find_name(names, words, length);

		if (bit)
			*value |= UINT64_C(1) << bit->value;
		else if (!same_name("or", words, length))
			return false;
		words += length;
	}
	return *value != 0;
}

static bool
parse_components(const struct payload *payload, const char *words, uint64_t *mask)
{
	struct name names[MASK_BITS + 1] = { 0 };
	char *list = xstrdup(payload && payload->components ? payload->components : ""),
	     *rest = list;

	for (uint32_t bit = 0; bit < MASK_BITS && rest; bit++)
		names[bit] = (struct name){ bit, strsep(&rest, " ") };

	bool ok = parse_flags(names, words, mask);

	free(list);
	return ok;
}

static bool
parse_value(const struct encoder *e, const struct item *item, const char *word, uint64_t *value)
{
	const struct field *field = item->field;
	const struct name *name = find_name(field->names, word, strlen(word));
	struct in_addr address;

	if (parse_number(word, all_ones(field->bits), value))
		return true;
	if (field->show == SHOW_FLAGS || field->show == SHOW_CHOICES)
		return parse_flags(field->names, word, value);
	if (!strcmp(field->name, "ComponentMask"))
		return parse_components(e->payload, word, value);
	if (field->bits == 32 && inet_pton(AF_INET, word, &address) == 1) {
		*value = ntohl(address.s_addr);
		return true;
	}
	if (!name)
		return field->bits == 64 && parse_guid(word, value);
	*value = name->value;
	return *value <= all_ones(field->bits);
}

static bool
parse_bytes(const char *word, uint8_t *bytes, size_t room)
{
	size_t size = 0;

	if (!strncasecmp(word, "0x", 2))
		word += 2;
	for (word += strspn(word, " :"); *word; word += 2 + strspn(word + 2, " :")) {
		if (size == room || hex_value(word[0]) < 0 || hex_value(word[1]) < 0)
			return false;
		bytes[size++] = (uint8_t)(hex_value(word[0]) * 16 + hex_value(word[1]));
	}
	return size > 0;
}

/* Returns how many ports there are, or 0. */
static size_t
parse_path(const char *word, uint8_t *ports, size_t room)
{
	char *list = xstrdup(word), *rest = list;
	size_t count = 0;
	uint64_t port;

	while (rest) {
		if (count == room || !parse_number(strsep(&rest, ","), UINT8_MAX, &port)) {
			count = 0;
			break;
		}
		ports[count++] = (uint8_t)port;
	}
	free(list);
	return count;
}

static bool
set_wide(struct encoder *e, const struct item *item, const char *word)
{
	uint8_t *bytes = memset(e->mad->bytes + item->bit / 8, 0, item->bits / 8);
	size_t room = item->bits / 8, count;

	if (item->field->show == SHOW_GID && inet_pton(AF_INET6, word, bytes) == 1)
		return true;
	if (item->field->show == SHOW_STRING) {
		memcpy(bytes, word, strnlen(word, room));
		return strlen(word) <= room;
	}
	if (item->field->show != SHOW_PATH || !strncasecmp(word, "0x", 2))
		return parse_bytes(word, bytes, room);
	count = parse_path(word, bytes, room);
	if (count && item->bit / 8 == e->class->paths_at && !e->hops_given)
		bits_set(e->mad->bytes, SMP_HOP_COUNT, count - 1);
	return count > 0;
}

static bool
refuse_value(const struct encoder *e, const struct item *item, const char *word)
{
	const struct field *field = item->field;
	struct text takes = { 0 };

	if (field->bits <= 64)
		text_printf(&takes, "a number up to %llu",
			    (unsigned long long)all_ones(field->bits));
	else if (field->show == SHOW_GID)
		text_add(&takes, "a GID such as fe80::1");
	else if (field->show == SHOW_PATH)
		text_add(&takes, "ports such as 0,1,7");
	else
		text_printf(&takes, "up to %u bytes of %s", field->bits / 8U,
			    field->show == SHOW_STRING ? "text" : "hex");
	for (size_t i = 0; field->names && field->names[i].name && i < MOST_NAMES_SUGGESTED; i++)
		text_printf(&takes, "%s%s", i ? ", " : ", or a name such as ",
			    field->names[i].name);
	error_set(e->err, ERROR_INPUT, "%s cannot be \"%s\": it takes %s", item->name, word,
		  takes.data);
	text_free(&takes);
	return false;
}

static bool
set_field(struct encoder *e, const struct item *item, const char *word)
{
	uint64_t value;

	if (item->bits > 64)
		return set_wide(e, item, word) || refuse_value(e, item, word);
	if (!parse_value(e, item, word, &value))
		return refuse_value(e, item, word);
	bits_set(e->mad->bytes, item->bit, item->bits, field_number(item->field, value));
	if (item->bit == BIT_OF(SMP_HOP_COUNT))
		e->hops_given = true;
	return true;
}

static bool
add_component(struct encoder *e, const struct item *item)
{
	uint64_t bit;

	if (item->bit < e->data_at * 8 || !parse_components(e->payload, item->name, &bit))
		return fail(e->err, ERROR_INPUT, "the SA cannot choose a %s by %s; it can by: %s",
			    payload_head(e->payload)->name, item->name,
			    e->payload->components ? e->payload->components : "nothing");
	bits_set(e->mad->bytes, SA_COMPONENT_MASK,
		 bits_get(e->mad->bytes, SA_COMPONENT_MASK) | bit);
	return true;
}

static bool
refuse_name(const struct encoder *e, const char *name)
{
	const char *nearest = NULL;

	vec_each (item, &e->tree.items)
		if (item->kind == ITEM_FIELD &&
		    (!nearest || edit_distance(name, item->name) < edit_distance(name, nearest)))
			nearest = item->name;
	return fail(e->err, ERROR_INPUT, "this MAD has no field \"%s\"; the nearest is %s", name,
		    nearest ? nearest : "Data");
}

enum outcome { ASSIGNED, NOT_FOUND, REFUSED };

static enum outcome
assign(struct encoder *e, const char *assignment)
{
	const char *equals = strchr(assignment, '=');

	if (!equals) {
		error_set(e->err, ERROR_INPUT, "\"%s\" is not FIELD=VALUE", assignment);
		return REFUSED;
	}

	char *name = xstrndup(assignment, (size_t)(equals - assignment));
	size_t room = e->class->data_size ? e->class->data_size : e->mad->size - e->data_at;
	struct field whole = { "Data", 0, (uint16_t)(room * 8), .show = SHOW_BYTES };
	struct item data = {
		.name = "Data", .field = &whole, .bit = (uint32_t)e->data_at * 8, .bits = whole.bits
	};
	const struct item *item = strcasecmp(name, "data") ? find_field(e, name) : &data;

	if (!item)
		refuse_name(e, name);
	free(name);
	if (!item)
		return NOT_FOUND;
	if (!set_field(e, item, equals + 1) || (e->is_query && !add_component(e, item)))
		return REFUSED;
	return ASSIGNED;
}

/* Tries each that is not yet done. Returns how many it assigned, or 0 if one was refused. */
static size_t
assign_pending(struct encoder *e, const char *const *assignments, bool *done, size_t count)
{
	size_t assigned = 0;

	for (size_t i = 0; i < count; i++) {
		if (done[i])
			continue;

		enum outcome outcome = assign(e, assignments[i]);

		if (outcome == REFUSED)
			return 0;
		if (outcome == ASSIGNED) {
			done[i] = true;
			assigned++;
		}
	}
	return assigned;
}

/* Some fields exist only once another is set, as a trap's details do, so those wait their turn. */
static bool
assign_all(struct encoder *e, const char *const *assignments, size_t count)
{
	bool *done = xcalloc(count, sizeof *done);
	size_t left = count, assigned;

	do {
		assigned = assign_pending(e, assignments, done, count);
		left -= assigned;
	} while (left && assigned);
	free(done);
	return !left;
}

/* An Omni-Path MAD is as long as its data needs. */
static void
trim_to_data(struct encoder *e)
{
	size_t least = e->data_at + (e->payload ? payload_head(e->payload)->size : 0);

	list_fields(e);
	vec_each (item, &e->tree.items)
		if (item->kind == ITEM_GROUP && !item->text && !item->is_undecoded)
			least = MAX(least, (item->bit + item->bits) / 8);
	while (e->mad->size > least && !e->mad->bytes[e->mad->size - 1])
		e->mad->size--;
	e->mad->size = (e->mad->size + 7) / 8 * 8;
}

bool
encode_mad(struct encoded *mad, const char *class_word, const char *method_word,
	   const char *attribute_word, const char *const *assignments, size_t count,
	   struct error *err)
{
	struct encoder e = { .mad = mad, .tree = { .show_keys = true }, .err = err };
	bool ok = start(&e, class_word, method_word, attribute_word) &&
		  assign_all(&e, assignments, count);

	if (ok && e.class->base_version == BASE_OMNI_PATH)
		trim_to_data(&e);
	tree_free(&e.tree);
	return ok;
}

bool
encode_sa_query(struct encoded *mad, const struct payload *record, const char *const *assignments,
		size_t count, struct error *err)
{
	struct encoder e = {
		.mad = mad, .tree = { .show_keys = true }, .is_query = true, .err = err
	};
	bool ok = start(&e, "sa", "get", payload_head(record)->name) &&
		  assign_all(&e, assignments, count);

	tree_free(&e.tree);
	return ok;
}
