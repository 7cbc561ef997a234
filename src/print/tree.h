/* Decoded bytes: items that know their value, their meaning and their bits. */
#pragma once

#include "base/memory.h"
#include "mad/bits.h"
#include "mad/field.h"
#include "print/look.h"

enum item_kind {
	ITEM_GROUP,  /* a heading over the items that follow */
	ITEM_FIELD,  /* bits of the tree's bytes */
	ITEM_REMARK, /* something worked out from several fields, such as the true link speed */
};

struct item {
	enum item_kind kind;
	const char *name;
	const char *group;	   /* the name of the heading above */
	const struct field *field; /* ITEM_FIELD only */
	const char *text;	   /* replaces what the field would say; may be NULL */
	const char *meaning;	   /* words that follow the field's value; may be NULL */
	const char *was;	   /* in a Set, the value that it replaces; NULL if that stays */
	const char *help;	   /* may be NULL */
	uint32_t bit, bits;	   /* within the tree's bytes; bits is 0 if it has none */
	enum tone tone;
	struct jump jump;
	bool has_own_words; /* its name or its meaning was made for this tree alone */
	bool names_itself;  /* the name of the jump's place is not to be added */
	bool is_rate;	    /* of the cable that it leads along */
	bool mismatch;	    /* the far end has another value, and should not */
	bool is_header;	    /* a heading over what comes before a MAD's payload */
	bool is_undecoded;  /* a heading over bytes that have no fields */
};

/*
 * All zeroes is an empty tree. Strings handed to it must be static or in its arena. So must fields,
 * and only those of bytes, paths and strings may be in the arena.
 */
struct tree {
	VEC(struct item) items;
	VEC(const char *) notes; /* damage, assumptions, and what was recognised */
	struct arena arena;
	struct arena
		spare; /* the one before, so that a tree that is used again allocates nothing */
	struct text scratch; /* the same for its builder */
	uint8_t *bytes;	     /* the tree's own copy; keys are zeroed as their fields are added */
	size_t size;
	const uint8_t *known; /* a mask over the bytes; NULL if all are known */

	bool show_keys;		   /* set before adding fields */
	const struct namer *namer; /* or NULL; set before adding fields */

	bool is_mad; /* else a bare attribute, without class and method */
	uint8_t class, method;
	uint16_t attribute;	  /* of a bare one too, or 0 if it has no ID */
	const char *summary;	  /* one line; may be NULL */
	size_t smp_class_end;	  /* of the summary's first words, if they only say "SMP" */
	size_t path_at, path_end; /* of a directed route in the summary */
	const char *group;	  /* the latest heading */
};

/* Empties the tree and gives it a copy of the bytes. It keeps show_keys and namer. */
void tree_start(struct tree *tree, const uint8_t *bytes, size_t size);
void tree_free(struct tree *tree);

/* The items that these return stay valid until the next one is added. */
struct item *tree_add_group(struct tree *tree, const char *name, unsigned bit, unsigned bits);
struct item *tree_add_remark(struct tree *tree, const char *name, const char *format, ...)
	PRINTF_LIKE(3);
/* A remark whose text is static or in the arena already. */
struct item *tree_add_text(struct tree *tree, const char *name, const char *text);
/* Adds the field at base_bit + field->bit. Returns NULL if the bytes end before it does. */
struct item *tree_add_field(struct tree *tree, const struct field *field, unsigned base_bit);
/* Returns false if the bytes ended before some field did. */
bool tree_add_layout(struct tree *tree, const struct layout *layout, unsigned base_bit);
/*
 * Adds the fields of `count` entries that stand `step` bits apart, and returns the first item. The
 * caller has checked that the bytes hold them all.
 */
struct item *tree_add_entries(struct tree *tree, const struct layout *entry, unsigned base_bit,
			      unsigned step, size_t count);
void tree_add_note(struct tree *tree, const char *format, ...) PRINTF_LIKE(2);

/* Writes the names of places into the items, so that the tree can outlive its namer. */
void tree_keep_names(struct tree *tree);

bool item_is_known(const struct tree *tree, const struct item *item);
bool item_is_hidden(const struct tree *tree, const struct item *item); /* a key, without -K */

/* A field of up to 64 bits. */
static inline uint64_t
item_value(const struct tree *tree, const struct item *item)
{
	/* The tree's bytes have a spare word after them, so one load does for most fields. */
	if (item->bit % 8 + item->bits <= 64)
		return bits_get(tree->bytes + item->bit / 8, 0, 64) << item->bit % 8 >>
		       (64 - item->bits);
	return bits_get(tree->bytes, item->bit, item->bits);
}

/* Adds what the item says, not yet escaped. */
void item_format(struct text *out, const struct tree *tree, const struct item *item);

static inline bool
item_may_name_place(const struct tree *tree, const struct item *item)
{
	return tree->namer && item->jump.kind != JUMP_NONE && !item->names_itself;
}

/* The name of the node that the item leads to, or NULL. */
const char *item_place(const struct tree *tree, const struct item *item);
const char *item_short_place(const struct tree *tree, const struct item *item); /* if it has one */
/* Adds that and then the place, as people see it. */
void item_describe(struct text *out, const struct tree *tree, const struct item *item);
