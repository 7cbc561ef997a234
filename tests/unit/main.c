/* usage: unit-tests [--list | SUITE [TEST]] */
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "tests/unit/suite.h"

struct suite {
	const char *name;
	const struct CMUnitTest *tests;
	size_t count;
};

static VEC(struct suite) suites;

void
suite_register(const char *name, const struct CMUnitTest *tests, size_t count)
{
	vec_push(&suites, (struct suite){ name, tests, count });
}

int
main(int argc, char **argv)
{
	bool list = argc > 1 && !strcmp(argv[1], "--list");
	int failed = 0, run = 0;

	vec_each (suite, &suites) {
		for (size_t i = 0; i < suite->count; i++) {
			const struct CMUnitTest *test = &suite->tests[i];

			if (list) {
				printf("%s %s\n", suite->name, test->name);
			} else if ((argc < 2 || !strcmp(argv[1], suite->name)) &&
				   (argc < 3 || !strcmp(argv[2], test->name))) {
				failed += _cmocka_run_group_tests(suite->name, test, 1, NULL, NULL);
				run++;
			}
		}
	}
	return failed || (!list && !run);
}
