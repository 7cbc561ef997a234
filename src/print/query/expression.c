#include "print/query/expression.h"

#include <strings.h>

#define BLANKS " \t\r\n"
#define OPERATOR_SIGNS "=!<>~"

struct parser {
	struct expression *expression;
	const char *text, *at;
	unsigned depth;
	struct error *err;
};

static unsigned
column_of(const struct parser *parser)
{
	return (unsigned)(parser->at - parser->text) + 1;
}

static void
skip_blanks(struct parser *parser)
{
	parser->at += strspn(parser->at, BLANKS);
}

static size_t
word_length(const char *at)
{
	return strcspn(at, BLANKS OPERATOR_SIGNS "()'\"");
}

static bool
fail_expecting(struct parser *parser, const char *expected)
{
	if (!*parser->at)
		return fail(parser->err, ERROR_INPUT, "column %u: expected %s at the end",
			    column_of(parser), expected);
	return fail(parser->err, ERROR_INPUT, "column %u: expected %s, not \"%.*s\"",
		    column_of(parser), expected, (int)MIN(strcspn(parser->at, BLANKS), 40),
		    parser->at);
}

static bool
take_keyword(struct parser *parser, const char *keyword)
{
	skip_blanks(parser);

	size_t length = word_length(parser->at);

	if (length != strlen(keyword) || strncasecmp(parser->at, keyword, length))
		return false;
	parser->at += length;
	return true;
}

static const char *
take_text(struct parser *parser, size_t length)
{
	const char *text = arena_prefix(&parser->expression->arena, parser->at, length);

	parser->at += length;
	return text;
}

static bool
parse_relation(struct parser *parser, enum relation *relation)
{
	static const struct {
		const char *sign;
		enum relation relation;
	} signs[] = { { "=", EQUAL },	 { "==", EQUAL },  { "!=", NOT_EQUAL }, { "<", LESS },
		      { "<=", AT_MOST }, { ">", GREATER }, { ">=", AT_LEAST },	{ "~", CONTAINS } };

	skip_blanks(parser);

	size_t length = strspn(parser->at, OPERATOR_SIGNS);

	for (size_t i = 0; i < COUNT(signs); i++) {
		if (length == strlen(signs[i].sign) &&
		    !strncmp(parser->at, signs[i].sign, length)) {
			*relation = signs[i].relation;
			parser->at += length;
			return true;
		}
	}
	return fail_expecting(parser, "one of = != < <= > >= ~");
}

static bool
parse_value(struct parser *parser, struct comparison *comparison)
{
	skip_blanks(parser);
	comparison->value_column = column_of(parser);
	comparison->is_quoted = *parser->at == '"' || *parser->at == '\'';
	if (!comparison->is_quoted) {
		if (!word_length(parser->at))
			return fail_expecting(parser, "a value");
		comparison->value = take_text(parser, word_length(parser->at));
		return true;
	}

	const char *closing = strchr(parser->at + 1, *parser->at);

	if (!closing)
		return fail(parser->err, ERROR_INPUT, "column %u: this quote is not closed",
			    column_of(parser));
	parser->at++;
	comparison->value = take_text(parser, (size_t)(closing - parser->at));
	parser->at++;
	return true;
}

static struct term *
new_term(struct parser *parser, enum term_kind kind, struct term *operands)
{
	struct term *term = arena_alloc(&parser->expression->arena, sizeof *term);

	term->kind = kind;
	term->operands = operands;
	return term;
}

/* This and the other functions that return a term return NULL on failure. */
static struct term *
parse_comparison(struct parser *parser)
{
	struct comparison comparison = { .field_column = column_of(parser) };

	if (!word_length(parser->at)) {
		fail_expecting(parser, "a field");
		return NULL;
	}
	comparison.field = take_text(parser, word_length(parser->at));
	if (!parse_relation(parser, &comparison.relation) || !parse_value(parser, &comparison))
		return NULL;

	struct term *term = new_term(parser, TERM_COMPARISON, NULL);

	term->comparison = parser->expression->comparisons.count;
	vec_push(&parser->expression->comparisons, comparison);
	return term;
}

static struct term *parse_operand(struct parser *parser);
static struct term *parse_alternatives(struct parser *parser);

static struct term *
parse_deeper(struct parser *parser, struct term *(*parse)(struct parser *parser))
{
	if (parser->depth == DEEPEST_NESTING) {
		error_set(parser->err, ERROR_INPUT,
			  "column %u: parentheses and `not` nest at most %d deep",
			  column_of(parser), DEEPEST_NESTING);
		return NULL;
	}
	parser->depth++;

	struct term *term = parse(parser);

	parser->depth--;
	return term;
}

static struct term *
parse_operand(struct parser *parser)
{
	if (take_keyword(parser, "not")) {
		struct term *operand = parse_deeper(parser, parse_operand);

		return operand ? new_term(parser, TERM_NOT, operand) : NULL;
	}
	if (*parser->at != '(')
		return parse_comparison(parser);
	parser->at++;

	struct term *inner = parse_deeper(parser, parse_alternatives);

	if (!inner)
		return NULL;
	if (*parser->at != ')') {
		fail_expecting(parser, "`and`, `or` or `)`");
		return NULL;
	}
	parser->at++;
	return inner;
}

static struct term *
parse_joined(struct parser *parser, const char *keyword, enum term_kind kind,
	     struct term *(*parse_one)(struct parser *parser))
{
	struct term *first = parse_one(parser), *last = first;

	while (last && take_keyword(parser, keyword)) {
		last->next = parse_one(parser);
		last = last->next;
	}
	return last ? new_term(parser, kind, first) : NULL;
}

static struct term *
parse_requirements(struct parser *parser)
{
	return parse_joined(parser, "and", TERM_AND, parse_operand);
}

/* `and` binds more tightly than `or`. */
static struct term *
parse_alternatives(struct parser *parser)
{
	return parse_joined(parser, "or", TERM_OR, parse_requirements);
}

bool
expression_parse(struct expression *expression, const char *text, struct error *err)
{
	struct parser parser = { expression, text, text, 0, err };

	if (strlen(text) > LONGEST_EXPRESSION)
		return fail(err, ERROR_INPUT, "an expression has at most %d bytes",
			    LONGEST_EXPRESSION);
	expression->top = parse_alternatives(&parser);
	if (expression->top && !*parser.at)
		return true;
	if (expression->top)
		fail_expecting(&parser, "`and` or `or` (quote a value that has spaces)");
	expression_free(expression);
	return false;
}

void
expression_free(struct expression *expression)
{
	vec_free(&expression->comparisons);
	arena_free(&expression->arena);
	expression->top = NULL;
}

bool
looks_like_expression(const char *text)
{
	return strpbrk(text, "=<>~");
}

static bool
term_holds(const struct term *term, bool (*compare)(void *context, size_t index), void *context)
{
	if (term->kind == TERM_COMPARISON)
		return compare(context, term->comparison);
	if (term->kind == TERM_NOT)
		return !term_holds(term->operands, compare, context);
	for (const struct term *operand = term->operands; operand; operand = operand->next) {
		bool holds = term_holds(operand, compare, context);

		if (holds && term->kind == TERM_OR)
			return true;
		if (!holds && term->kind == TERM_AND)
			return false;
	}
	return term->kind == TERM_AND;
}

bool
expression_holds(const struct expression *expression, bool (*compare)(void *context, size_t index),
		 void *context)
{
	return !expression->top || term_holds(expression->top, compare, context);
}
